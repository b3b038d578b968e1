"""The error explorer: filtering a run's predictions, slicing its accuracy, and attributing its errors.

Only working reviews are ever listed, so that exploring does not reveal held-out reviews.
"""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, NamedTuple, TypedDict

import numpy as np
from django.db.models import F

from analysis.context import get_run_matcher
from analysis.corpus import Corpus, get_corpus
from analysis.engine.contract import get_class_sign
from analysis.engine.evaluation.metrics import compute_wilson_interval
from analysis.engine.explanation.error_attribution import ErrorAttribution, MisleadingTerm, rank_misleading_items
from analysis.engine.explanation.keywords import Keyword, extract_keywords
from analysis.engine.methods import METHODS
from analysis.engine.scoring.analysed_texts import AnalysedTexts
from analysis.models import Run
from analysis.runs.predictions import WEIGHT_DTYPE
from annotation.models import LabelIssue
from arsa_site.core.cache import LRUCache
from lexicon.arabic.normalise import compute_search_key, compute_search_keys

# Each bin's name maps to its inclusive lower bound.
LENGTH_BINS = {"1–3": 0, "4–10": 4, "11–25": 11, "26–60": 26, "61+": 61}  # in words
CONFIDENCE_BINS = {"0–60%": 0, "60–80%": 0.6, "80–95%": 0.8, "95–100%": 0.95}
# The properties that reviews can be filtered by. Their names are also URL parameters.
FACETS = ("truth", "predicted", "decided_by", "confidence", "length", "disagreement", "cause")
BLANK_VALUE = "–"
MAX_SLICES = 30
MIN_MISLEADING_WEIGHT = 0.25  # in log odds

_NO_PREDICTION = ("", "", "", None)  # for a review that was added after the run

_explorer_cache: LRUCache[ErrorExplorer] = LRUCache(3)


class PredictionFilters(TypedDict, total=False):
    """The conditions that a listed prediction must meet. The keys are URL parameters, and a false value is ignored."""

    # The required value of each facet in FACETS.
    truth: str
    predicted: str
    decided_by: str
    confidence: str
    length: str
    disagreement: str
    cause: str

    wrong: bool  # whether to list only incorrect predictions
    noted: bool  # whether to list only predictions with a note
    surest: bool  # whether to sort by descending confidence
    term: str  # a word or entry that the review contains
    misled_by: str  # an entry's key, or a word that a model weighted, that contributed to the incorrect prediction
    rule: str  # the value of an `Effect` on any term of the review
    column: str  # an imported column, which must have `value`
    value: str
    against: Run  # the baseline run for `change`
    change: str  # "fixed" or "broken"


class RunComparison(NamedTuple):
    """One run compared with a baseline run, as boolean arrays of shape (review_count,)."""

    shared: np.ndarray  # both runs evaluated the review, against the same true label
    fixed: np.ndarray  # shared, and only the baseline is incorrect
    broken: np.ndarray  # shared, and only the baseline is correct


class SliceAccuracy(TypedDict):
    """The accuracy on the reviews that have one value of a facet or column."""

    name: str  # the value
    reviews: int
    accuracy: float
    interval: list[float] | None  # the 95% Wilson interval


def get_explorer(run: Run) -> ErrorExplorer:
    """Return the cached explorer of `run`, rebuilding it if the set of working reviews has changed.

    A label change does not require a rebuild, because the predictions store the labels at the time of the run.
    """
    corpus = get_corpus(run.dataset)

    def refresh_explorer(cached: ErrorExplorer) -> ErrorExplorer:
        return cached if np.array_equal(cached.corpus.working, corpus.working) else ErrorExplorer(run, corpus)

    cache_key = (run.pk, run.dataset.texts_cache_key)
    return _explorer_cache.get(cache_key, lambda: ErrorExplorer(run, corpus), refresh_explorer)


def _assign_bins(values: np.ndarray, lower_bound_by_bin: Mapping[str, float]) -> np.ndarray:
    """Return the name of each value's bin. The lower bounds must be in ascending order."""
    bin_indices = np.searchsorted(list(lower_bound_by_bin.values()), values, side="right") - 1
    return np.array(list(lower_bound_by_bin))[bin_indices]


class ErrorExplorer:
    """A finished run's predictions. Unless stated otherwise, arrays and masks are indexed like those of `corpus`.

    Attributes:
        true_labels: The label that the run evaluated against, or "".
        predicted_labels: The predicted class, or "".
        decided_by: The part of the method that made the prediction, or "" for a review added after the run.
        confidence: The probability of the predicted class, or 0 if the method gives none.
        is_evaluated: Whether the review has both a true and a predicted label.
        is_correct, is_incorrect: Whether the review is evaluated, and the two labels are equal or different.
        is_listed: Whether the run processed the review and, if the method splits the data, predicted it.
    """

    def __init__(self, run: Run, corpus: Corpus) -> None:
        self.run = run
        self.corpus = corpus
        self._cache: LRUCache[Any] = LRUCache(12)
        rows = run.predictions.values_list("review", "true_label", "predicted_label", "decided_by", "confidence")
        prediction_by_review = {row[0]: row[1:] for row in rows}
        true_labels, predicted_labels, decided_by, confidence = zip(
            *(prediction_by_review.get(review_id, _NO_PREDICTION) for review_id in corpus.review_ids.tolist()),
            strict=True,
        )
        self.true_labels = np.array(true_labels)
        self.predicted_labels = np.array(predicted_labels)
        self.decided_by = np.array(decided_by)
        self.confidence = np.nan_to_num(np.array(confidence, float))
        self.is_evaluated = (self.true_labels != "") & (self.predicted_labels != "")
        self.is_correct = self.is_evaluated & (self.true_labels == self.predicted_labels)
        self.is_incorrect = self.is_evaluated & (self.true_labels != self.predicted_labels)
        is_split = run.method in METHODS and METHODS[run.method].needs_labels
        self.is_listed = (self.predicted_labels if is_split else self.decided_by) != ""

    @cached_property
    def analysed_texts(self) -> AnalysedTexts:
        """The reviews, analysed with the run's lexicon revisions and preset."""
        return AnalysedTexts(self.corpus.tokens, get_run_matcher(self.run))

    @cached_property
    def error_attribution(self) -> ErrorAttribution:
        """The attribution of the errors among working reviews to lexicon terms."""
        return ErrorAttribution(
            self.analysed_texts,
            self._convert_to_signs(self.true_labels),
            self.predicted_signs,
            self.is_correct & self.corpus.working,
            self.is_incorrect & self.corpus.working,
            self.confidence,
        )

    def _convert_to_signs(self, labels: np.ndarray) -> np.ndarray:
        """Return the sign of each of `labels`. A predicted class need not be a label of the run's dataset."""
        names, name_indices = np.unique(labels, return_inverse=True)
        sign_by_label = self.corpus.sign_by_label
        if set(names.tolist()) - {"", *sign_by_label}:
            training_run = self.run.applied_model.run if self.run.applied_model else self.run
            training_corpus = get_corpus(training_run.training_dataset or training_run.dataset)
            sign_by_label = training_corpus.sign_by_label | sign_by_label
        return np.array([get_class_sign(name, sign_by_label) for name in names.tolist()])[name_indices]

    @cached_property
    def predicted_signs(self) -> np.ndarray:
        """The sign of each predicted class, or UNDECIDED if it has none."""
        return self._convert_to_signs(self.predicted_labels)

    def _build_review_mask(self, review_ids: Iterable[int]) -> np.ndarray:
        return np.isin(self.corpus.review_ids, list(review_ids))

    def _load_disagreement_mask(self) -> np.ndarray:
        """Return the mask of the reviews whose annotators currently disagree."""
        reviews = self.corpus.dataset.reviews.filter(disagreement=True)
        return self._build_review_mask(reviews.values_list("pk", flat=True))

    def get_keywords(self, by_prediction: bool, limit: int) -> dict[str, tuple[list[Keyword], list[Keyword]]]:
        """Return each class's most frequent and most distinctive words in working reviews, up to `limit` of each.

        Reviews are grouped by their predicted label if `by_prediction` is true, and otherwise by their true label.
        """
        labels = np.where(self.corpus.working, self.predicted_labels if by_prediction else self.true_labels, "")
        return self._cache.get(
            ("keywords", by_prediction, limit), lambda: extract_keywords(self.analysed_texts, labels, limit)
        )

    @cached_property
    def _has_conflicting_duplicate(self) -> np.ndarray:
        """The mask of the reviews whose group of duplicates has more than one distinct true label."""
        duplicate_keys = self.corpus.duplicate_keys
        label_counts = np.zeros(len(duplicate_keys))
        for label in np.unique(self.true_labels[self.true_labels != ""]):
            label_counts += np.isin(duplicate_keys, duplicate_keys[self.true_labels == label])
        return label_counts > 1

    def _classify_errors(self) -> np.ndarray:
        """Return each review's ErrorCause value, or "" unless it is an error on a working review."""
        current_issues = LabelIssue.objects.filter(dataset=self.run.dataset_id, given_label=F("review__label"))
        has_label_issue = self._build_review_mask(current_issues.values_list("review", flat=True))
        is_disputed = self._load_disagreement_mask() | has_label_issue
        return self._cache.get(
            ("cause", np.packbits(is_disputed).tobytes()),
            lambda: self.error_attribution.classify_errors(is_disputed | self._has_conflicting_duplicate),
        )

    def get_facet_values(self, facet: str) -> np.ndarray:
        """Return each review's value of `facet`, one of FACETS, as a string."""
        match facet:
            case "truth":
                return self.true_labels
            case "predicted":
                return self.predicted_labels
            case "decided_by":
                return self.decided_by
            case "confidence":
                return _assign_bins(self.confidence, CONFIDENCE_BINS)
            case "length":
                return _assign_bins(self.analysed_texts.terms.units.word_counts, LENGTH_BINS)
            case "disagreement":
                return np.where(self._load_disagreement_mask(), "yes", "no")
            case "cause":
                return self._classify_errors()
        raise ValueError(f"facet must be one of {', '.join(FACETS)}, got {facet!r}.")

    def get_column_values(self, column: str) -> np.ndarray:
        """Return each review's stripped value in the imported column `column`, or BLANK_VALUE if it is empty."""
        return self._cache.get(
            ("column", column),
            lambda: np.array([value.strip() or BLANK_VALUE for value in self.corpus.load_column(column)], object),
        )

    def _compute_term_mask(self, term: str) -> np.ndarray:
        """Return a mask of the reviews that match an entry headed by `term`, and the working ones with that word."""
        spelling = compute_search_key(term)
        attribution = self.error_attribution
        head_spellings = np.array(compute_search_keys([entry.term for entry in attribution.entries]), object)
        is_matching_entry = head_spellings == spelling
        mask = attribution.count_terms_by_text(is_matching_entry[attribution.entry_indices]) > 0
        mask[self.corpus.find_working_reviews_containing(spelling)] = True
        return mask

    def _compute_misled_mask(self, key_or_word: str) -> np.ndarray:
        """Return a mask of the errors that the `error_count` of a MisleadingTerm with this key, or word, counts."""
        attribution = self.error_attribution
        if entry := attribution.get_entry(key_or_word):
            return attribution.compute_misled_mask(entry)
        mask = np.zeros(len(self.is_incorrect), bool)
        words = self.corpus.tokens.words
        if key_or_word in words:
            word_ids, text_indices = self._find_influential_tokens()
            mask[text_indices[word_ids == words.index(key_or_word)]] = True
        return mask & self.is_incorrect

    def compare_with(self, baseline: ErrorExplorer) -> RunComparison:
        """Return the reviews that this run fixes and breaks relative to `baseline`, a run on the same dataset."""
        shared = self.is_evaluated & baseline.is_evaluated & (self.true_labels == baseline.true_labels)
        return RunComparison(
            shared=shared,
            fixed=shared & self.is_correct & baseline.is_incorrect,
            broken=shared & self.is_incorrect & baseline.is_correct,
        )

    def compute_filter_mask(self, filters: PredictionFilters) -> np.ndarray:
        """Return the mask of the reviews that match `filters`.

        The mask includes held-out reviews, so that the caller can count them.
        """
        mask = self.is_listed.copy()
        if filters.get("wrong"):
            mask &= self.is_incorrect
        for facet in FACETS:
            if facet_value := filters.get(facet):
                mask &= self.get_facet_values(facet) == facet_value
        if filters.get("column") and filters.get("value"):
            mask &= self.get_column_values(filters["column"]) == filters["value"]
        if filters.get("term"):
            mask &= self._compute_term_mask(filters["term"])
        if filters.get("misled_by"):
            mask &= self._compute_misled_mask(filters["misled_by"])
        if filters.get("rule"):
            is_affected_term = self.analysed_texts.compute_effect_mask(filters["rule"])
            mask &= self.error_attribution.count_terms_by_text(is_affected_term) > 0
        if filters.get("noted"):
            mask &= self._build_review_mask(self.run.notes.values_list("review", flat=True))
        if filters.get("against") and filters.get("change"):
            comparison = self.compare_with(get_explorer(filters["against"]))
            mask &= comparison.fixed if filters["change"] == "fixed" else comparison.broken
        return mask

    def select_reviews(self, filters: PredictionFilters) -> np.ndarray:
        """Return the text indices of the working reviews that match `filters`, in display order.

        That is the dataset's order, or descending confidence if the filter "surest" is set.
        """
        text_indices = np.flatnonzero(self.compute_filter_mask(filters) & self.corpus.working)
        if filters.get("surest"):
            return text_indices[np.argsort(-self.confidence[text_indices], kind="stable")]
        return text_indices

    def _group_reviews(self, facet: str, column: str) -> tuple[np.ndarray, np.ndarray]:
        """Return the distinct values of `column`, or else of `facet`, and each review's index into those values."""

        def compute_groups() -> tuple[np.ndarray, np.ndarray]:
            values = self.get_column_values(column) if column else self.get_facet_values(facet)
            return np.unique(values, return_inverse=True)

        if facet == "disagreement":  # not cached, because it changes as annotators work
            return compute_groups()
        return self._cache.get(("groups", facet, column), compute_groups)

    def compute_slice_accuracies(self, facet: str, column: str, review_mask: np.ndarray) -> list[SliceAccuracy]:
        """Return the accuracy for each of the MAX_SLICES most frequent values of `column`, or else of `facet`.

        Only evaluated working reviews in `review_mask` count.
        """
        is_included = review_mask & self.is_evaluated & self.corpus.working
        values, group_indices = self._group_reviews(facet, column)
        review_counts = np.bincount(group_indices[is_included], minlength=len(values)).tolist()
        correct_counts = np.bincount(group_indices[is_included & self.is_correct], minlength=len(values)).tolist()
        groups = [
            (value, review_count, correct_count)
            for value, review_count, correct_count in zip(values.tolist(), review_counts, correct_counts, strict=True)
            if review_count
        ]
        return [
            SliceAccuracy(
                name=value,
                reviews=review_count,
                accuracy=correct_count / review_count,
                interval=compute_wilson_interval(correct_count, review_count),
            )
            for value, review_count, correct_count in sorted(groups, key=lambda group: -group[1])[:MAX_SLICES]
        ]

    @cached_property
    def token_weights(self) -> np.ndarray:
        """A linear model's weight of each token, as float16 of shape (token_count,), or 0 where none is stored."""
        bounds = self.corpus.tokens.bounds
        weights = np.zeros(len(self.corpus.tokens.word_ids), np.float16)
        index_by_review = {review_id: index for index, review_id in enumerate(self.corpus.review_ids.tolist())}
        for review_id, content in self.run.predictions.filter(weights__isnull=False).values_list("review", "weights"):
            index = index_by_review[review_id]
            review_weights = weights[bounds[index] : bounds[index + 1]]
            if content and review_weights.nbytes == len(content):  # the sizes differ if the tokens have changed
                review_weights[:] = np.frombuffer(content, WEIGHT_DTYPE)
        return weights

    def _find_influential_tokens(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the word id and text index of each token in a working review with at least MIN_MISLEADING_WEIGHT."""
        tokens = self.corpus.tokens
        is_influential = (self.token_weights >= MIN_MISLEADING_WEIGHT) & self.corpus.working[tokens.text_indices]
        token_indices = np.flatnonzero(is_influential)
        word_ids = self.analysed_texts.most_frequent_forms[tokens.word_ids[token_indices]]
        return word_ids, tokens.text_indices[token_indices]

    def rank_misleading_words(self, review_mask: np.ndarray, limit: int) -> list[MisleadingTerm]:
        """Return up to `limit` words whose model weights contributed to the most errors in `review_mask`."""
        word_ids, text_indices = self._find_influential_tokens()
        is_in_error = (self.is_incorrect & review_mask)[text_indices]
        ranking = rank_misleading_items(word_ids, text_indices, is_in_error, self.is_correct[text_indices])
        return [
            MisleadingTerm(self.corpus.tokens.words[word_id], "", error_count, correct_count)
            for word_id, error_count, correct_count in ranking[:limit]
        ]
