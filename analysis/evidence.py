"""Statistics on how a lexicon's entries occur in a dataset, which the lexicon pages load through `hooks.PROVIDERS`."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, Self
from weakref import WeakKeyDictionary

import numpy as np

from analysis.context import ScoringContext
from analysis.corpus import Corpus
from analysis.engine.explanation.keywords import count_texts_by_item
from analysis.engine.scoring.incremental import NEGATIVE, POSITIVE, UNDECIDED, ScoredTexts
from annotation.models import Dataset
from lexicon.edits import Edit
from lexicon.evidence import Usage
from lexicon.models import Lexicon


class _CachedUsage(NamedTuple):
    corpus: Corpus  # a label change replaces the corpus, which invalidates the counts
    usage_by_key: dict[str, Usage]


_usage_cache: WeakKeyDictionary[ScoredTexts, _CachedUsage] = WeakKeyDictionary()


class DatasetEvidence:
    """The implementation of `lexicon.evidence.Evidence`. It counts only the dataset's working reviews."""

    def __init__(self, scoring_context: ScoringContext) -> None:
        self.scoring_context = scoring_context
        self.dataset_name = scoring_context.corpus.dataset.name

    @staticmethod
    def list_datasets() -> list[tuple[int, str]]:
        """Return the `(id, name)` of each ready dataset, newest first."""
        return list(Dataset.objects.filter_ready().order_by("-pk").values_list("pk", "name"))

    @classmethod
    def from_dataset_id(cls, dataset_id: int, lexicon: Lexicon) -> Self:
        return cls(ScoringContext.from_dataset(Dataset.objects.get(pk=dataset_id), lexicon))

    @cached_property
    def usage(self) -> Mapping[str, Usage]:
        """The review and label counts of each entry that matches a working review, by entry key."""
        scored_texts = self.scoring_context.scored_texts
        corpus = self.scoring_context.corpus
        cached = _usage_cache.get(scored_texts)
        if cached is None or cached.corpus is not corpus:
            cached = _usage_cache[scored_texts] = _CachedUsage(corpus, _compute_usage(scored_texts, corpus))
        return cached.usage_by_key

    @cached_property
    def total_usage(self) -> Usage:
        """The review and label counts of all working reviews."""
        return self.count_labels(np.flatnonzero(self.scoring_context.corpus.working))

    def count_labels(self, text_indices: np.ndarray) -> Usage:
        """Return the number of reviews in `text_indices`, and how many are labelled positive and negative."""
        return count_signs(self.scoring_context.corpus.true_signs[text_indices])

    def count_reviews_containing(self, spelling: str) -> int:
        """Return the number of working reviews that contain a word with the search key `spelling`."""
        return self.scoring_context.corpus.review_count_by_spelling.get(spelling, 0)

    def compute_effect(self, edits: Sequence[Edit]) -> tuple[int, int]:
        """Return the numbers of working reviews that `edits` would fix and would break."""
        impact = self.scoring_context.preview_edits(edits, self.scoring_context.lexicon)
        return len(impact.fixed), len(impact.broken)

    def find_reviews_matching(self, entry_key: str) -> np.ndarray:
        """Return the sorted text indices of the working reviews in which the entry `entry_key` matches."""
        occurrences = self.scoring_context.scored_texts.occurrences
        corpus = self.scoring_context.corpus
        group_ids = [group_id for keys, group_id in occurrences.group_id_by_keys.items() if entry_key in keys]
        text_indices = np.unique(corpus.tokens.text_indices[np.isin(occurrences.group_ids, group_ids)])
        return text_indices[corpus.working[text_indices]]


def count_signs(signs: np.ndarray) -> Usage:
    """Return the number of `signs`, one per review, and how many are positive and negative."""
    return Usage(len(signs), int(np.sum(signs == POSITIVE)), int(np.sum(signs == NEGATIVE)))


def _compute_usage(scored_texts: ScoredTexts, corpus: Corpus) -> dict[str, Usage]:
    """Return the review and label counts of each entry that matches a working review, by entry key.

    A group is the set of entries that tie for a token. An entry's counts are the sums over its groups.
    """
    occurrences = scored_texts.occurrences
    token_indices = np.flatnonzero(occurrences.group_ids >= 0)
    token_indices = token_indices[corpus.working.take(corpus.tokens.text_indices.take(token_indices))]
    group_ids = occurrences.group_ids.take(token_indices)
    text_indices = corpus.tokens.text_indices.take(token_indices)
    # A negated occurrence counts as a match, but not towards either label.
    signs = np.where(occurrences.multipliers.take(token_indices) > 0, corpus.true_signs.take(text_indices), UNDECIDED)
    review_counts, positive_counts, negative_counts = (
        count_texts_by_item(group_ids[selection], text_indices[selection], len(occurrences.group_id_by_keys)).tolist()
        for selection in (slice(None), signs == POSITIVE, signs == NEGATIVE)
    )

    usage_by_key: dict[str, Usage] = {}
    for entry_keys, review_count, positive_count, negative_count in zip(
        occurrences.group_id_by_keys, review_counts, positive_counts, negative_counts, strict=True
    ):
        if not review_count:
            continue
        for key in entry_keys:
            previous = usage_by_key.get(key, Usage())
            usage_by_key[key] = Usage(
                previous.review_count + review_count,
                previous.positive_count + positive_count,
                previous.negative_count + negative_count,
            )
    return usage_by_key
