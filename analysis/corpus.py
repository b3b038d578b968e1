"""A dataset's tokens and labels as NumPy arrays, cached in memory."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Aggregate, TextField

from analysis.engine.contract import SIGN_BY_POLARITY
from analysis.engine.explanation.keywords import count_texts_by_item
from analysis.engine.scoring.incremental import UNDECIDED
from analysis.token_cache import load_token_cache, save_token_cache
from annotation.models import Dataset, Label
from arsa_site.core.cache import LRUCache
from lexicon.arabic.normalise import compute_search_keys
from lexicon.arabic.tokenise import Tokens, tokenise

_MAX_METADATA_ROWS = 20_000
_METADATA_LENGTH_LIMIT = 60  # characters, exclusive
_NO_LABEL_ID = 0

_tokens_cache: LRUCache[Tokens] = LRUCache(4)
_static_columns_cache: LRUCache[_StaticColumns] = LRUCache(4)
_corpus_cache: LRUCache[Corpus] = LRUCache(4)


@dataclass(frozen=True)
class Corpus:
    """The reviews of a dataset, as arrays of shape (review_count,) in the order of `Review.number`.

    A text index is an index into these arrays: the review's number minus 1. A review that is set aside has no label
    here and is not a working review, so no metric counts it.
    """

    dataset: Dataset
    review_ids: np.ndarray  # int64 primary keys
    true_signs: np.ndarray  # int8: POSITIVE, NEGATIVE, or UNDECIDED for any other label or none
    working: np.ndarray  # bool: neither held out nor set aside
    duplicate_keys: np.ndarray  # int64: equal for duplicate texts
    labels: np.ndarray  # str: the label's name, or "" for none

    @cached_property
    def tokens(self) -> Tokens:
        """The tokens of all reviews: from memory, else from the cache file, else by tokenising the texts."""
        return _tokens_cache.get(self.dataset.texts_cache_key, self._load_tokens)

    def _load_tokens(self) -> Tokens:
        tokens = load_token_cache(self.dataset)
        if tokens is None:
            tokens = tokenise(self.load_texts())
            save_token_cache(self.dataset, tokens)
        return tokens

    def load_texts(self) -> list[str]:
        """Return each review's text, read from the database."""
        texts = self.dataset.reviews.order_by("number").values_list("text", flat=True)
        return list(texts[: self.dataset.review_count])

    def load_column(self, name: str) -> list[str]:
        """Return each review's value in the imported column `name`, or "" if the review has none."""
        column_index = self.dataset.columns.index(name)
        rows = self.dataset.reviews.order_by("number").values_list("extra", flat=True)[: self.dataset.review_count]
        return [cells[column_index] if column_index < len(cells) else "" for cells in rows]

    @cached_property
    def working_signs(self) -> np.ndarray:
        """`true_signs`, with UNDECIDED for every review that is not a working review."""
        return np.where(self.working, self.true_signs, UNDECIDED)

    @cached_property
    def held_out_signs(self) -> np.ndarray:
        """`true_signs`, with UNDECIDED for every working review."""
        return np.where(self.working, UNDECIDED, self.true_signs)

    @cached_property
    def sign_by_label(self) -> dict[str, int]:
        """The sign of each class name: every label in the dataset, and the positive and negative polarities."""
        names, first_indices = np.unique(self.labels, return_index=True)
        return SIGN_BY_POLARITY | dict(zip(names.tolist(), self.true_signs[first_indices].tolist(), strict=True))

    @cached_property
    def spellings(self) -> np.ndarray:
        """The search key of each distinct word, as an object array indexed like `tokens.words`."""
        return np.array(compute_search_keys(self.tokens.words), object)

    def find_working_reviews_containing(self, spelling: str) -> np.ndarray:
        """Return the text indices of the working reviews that contain a word with the search key `spelling`."""
        text_indices = self.tokens.find_texts_containing(np.flatnonzero(self.spellings == spelling))
        return text_indices[self.working[text_indices]]

    @cached_property
    def review_count_by_spelling(self) -> dict[str, int]:
        """The number of working reviews that contain each search key."""
        tokens = self.tokens.select(np.flatnonzero(self.working))
        id_by_spelling: dict[str, int] = {}
        spelling_ids = np.array(
            [id_by_spelling.setdefault(spelling, len(id_by_spelling)) for spelling in self.spellings], np.int64
        )
        counts = count_texts_by_item(spelling_ids[tokens.word_ids], tokens.text_indices, len(id_by_spelling))
        return dict(zip(id_by_spelling, counts.tolist(), strict=True))

    @cached_property
    def metadata_words(self) -> set[str]:
        """The search keys of the words in short, recurring values of the imported columns, such as product names."""
        reviews = self.dataset.reviews.filter(held_out=False).order_by("number")
        rows = reviews.values_list("extra", flat=True)[:_MAX_METADATA_ROWS]
        value_counts = Counter(cell for cells in rows for cell in cells if len(cell) < _METADATA_LENGTH_LIMIT)
        recurring_values = [value for value, count in value_counts.items() if count > 1]
        return {word for search_key in compute_search_keys(recurring_values) for word in search_key.split()}


def get_corpus(dataset: Dataset) -> Corpus:
    """Return the cached corpus of `dataset`, reloading it if the dataset's texts or labels have changed."""

    def refresh_corpus(cached: Corpus) -> Corpus:
        return cached if cached.dataset.labels_version == dataset.labels_version else _load_corpus(dataset)

    return _corpus_cache.get(dataset.texts_cache_key, lambda: _load_corpus(dataset), refresh_corpus)


class _StaticColumns(NamedTuple):
    """The review columns that labelling does not change, as int64 arrays of shape (review_count,)."""

    review_ids: np.ndarray
    held_out: np.ndarray  # 0 or 1
    duplicate_keys: np.ndarray


class _GroupConcat(Aggregate):
    """A group's integers as one comma-separated string, which is several times faster to fetch than one row each."""

    template = "group_concat(%(expressions)s)"
    output_field = TextField()

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(compiler, connection, template="string_agg(%(expressions)s::text, ',')")


def _load_corpus(dataset: Dataset) -> Corpus:
    """Return a corpus with the current labels. This runs after every label change, so other columns are cached."""
    columns = _static_columns_cache.get(dataset.texts_cache_key, lambda: _load_static_columns(dataset))
    reviews = dataset.reviews.filter(number__lte=dataset.review_count)
    review_label_ids = np.full(len(columns.review_ids), _NO_LABEL_ID, np.int64)
    numbers_by_label = reviews.exclude(label=None).values_list("label").annotate(numbers=_GroupConcat("number"))
    for label_id, numbers in numbers_by_label:
        review_label_ids[np.fromstring(numbers, np.intp, sep=",") - 1] = label_id

    working = columns.held_out == 0
    set_aside_indices = np.array(list(reviews.filter(set_aside=True).values_list("number", flat=True)), np.intp) - 1
    review_label_ids[set_aside_indices] = _NO_LABEL_ID
    working[set_aside_indices] = False

    label_rows = Label.objects.order_by("pk").values_list("pk", "name", "polarity")
    label_ids, names, polarities = zip((_NO_LABEL_ID, "", ""), *label_rows, strict=True)
    label_signs = np.array([SIGN_BY_POLARITY.get(polarity, UNDECIDED) for polarity in polarities], np.int8)
    label_indices = np.searchsorted(label_ids, review_label_ids)
    return Corpus(
        dataset=dataset,
        review_ids=columns.review_ids,
        true_signs=label_signs[label_indices],
        working=working,
        duplicate_keys=columns.duplicate_keys,
        labels=np.array(names)[label_indices],
    )


def _load_static_columns(dataset: Dataset) -> _StaticColumns:
    rows = dataset.reviews.order_by("number").values_list("pk", "held_out", "duplicate_key")[: dataset.review_count]
    table = np.fromiter(chain.from_iterable(rows), np.int64).reshape(-1, 3)
    return _StaticColumns(*table.T.copy())  # the copy makes each column contiguous
