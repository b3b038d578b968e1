"""Heuristics that attribute incorrect predictions to a likely cause, and to the lexicon entries responsible."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from analysis.engine.explanation.keywords import count_texts_by_item
from analysis.engine.scoring.analysed_texts import AnalysedTexts
from analysis.engine.scoring.features import TOTAL_SCORE_COLUMN
from analysis.engine.scoring.incremental import UNDECIDED
from analysis.engine.scoring.terms import NEGATION_EFFECTS, Effect
from arsa_site.core.messages import LabelledEnum
from arsa_site.core.messages import gettext_noop as _
from lexicon.entries import Entry

MIN_OCCURRENCES = 3  # of an entry, for it to be classified as mis-scored
MIN_OPPOSING_TERMS = 3  # in a text with no supporting term, for its label to be classified as an issue
HIGH_CONFIDENCE = 0.9  # of a prediction, at which one opposing term suffices instead


class ErrorCause(LabelledEnum):
    """The likely cause of an incorrect prediction. If several apply, the first in this order is reported."""

    LABEL_ISSUE = "doubtful", _("Label issue")
    OVERRULED = "overruled", _("Correct lexicon score overridden by the method")
    NO_TERM = "no_term", _("No known term")
    MIS_SCORED = "mis_scored", _("Incorrect term score")
    NEGATION = "negation", _("Negation")
    MIXED = "mixed", _("Mixed opinion")
    OTHER = "other", _("Other cause")


class MisleadingItem(NamedTuple):
    """An entry or a word, by id, with the numbers of texts in which it was misleading and helpful."""

    item_id: int
    error_count: int
    correct_count: int


class MisleadingTerm(NamedTuple):
    """A lexicon entry or a word that contributed to incorrect predictions."""

    name: str
    key: str  # the entry's key, or "" for a word that a trained model weighted
    error_count: int  # the incorrect predictions in which it favoured the wrong class
    correct_count: int  # the correct predictions in which it favoured the true class


def rank_misleading_items(
    item_ids: np.ndarray, text_indices: np.ndarray, is_misleading: np.ndarray, is_helpful: np.ndarray
) -> list[MisleadingItem]:
    """Return the items that were misleading in at least one text, the most harmful first.

    All four arrays have one item per occurrence of an entry or a word. Items are ranked by their error count times
    their smoothed error rate, so that a frequent item that is usually helpful ranks low.
    """
    item_count = int(item_ids.max(initial=0)) + 1
    error_counts = count_texts_by_item(item_ids[is_misleading], text_indices[is_misleading], item_count)
    correct_counts = count_texts_by_item(item_ids[is_helpful], text_indices[is_helpful], item_count)
    harm = error_counts**2 / (error_counts + correct_counts + 1)
    ranked_ids = np.argsort(-harm, kind="stable")[: np.count_nonzero(error_counts)]
    rows = zip(ranked_ids.tolist(), error_counts[ranked_ids].tolist(), correct_counts[ranked_ids].tolist(), strict=True)
    return list(map(MisleadingItem._make, rows))


@dataclass
class ErrorAttribution:
    """A method's predictions, compared with the lexicon terms of the same texts.

    The constructor's arrays have shape (text_count,). A text that is neither correct nor incorrect is ignored.

    Attributes:
        true_signs: int. The polarity of each true label, or UNDECIDED if it has none.
        predicted_signs: int. The polarity of each prediction, or UNDECIDED if it has none.
        confidence: float. The probability of each predicted class.
        entries: The distinct entries that the terms match, in order of first occurrence.
        entry_indices: int, shape (term_count,). The index of each term's entry in `entries`.
        text_indices: int32, shape (term_count,). The index of each term's text, ascending.
        term_signs: int32, shape (term_count,). The sign of each term's contribution.
        is_editable: bool, shape (term_count,). Whether the term's entry has a score that a user can edit.
        agrees_with_label: bool, shape (term_count,). Whether the term contributes with the sign of the true label.
        is_misleading: bool, shape (term_count,). Whether the term is in an incorrectly predicted text, and opposes
            the true label or, if that has no polarity, supports the prediction.
    """

    analysed_texts: AnalysedTexts
    true_signs: np.ndarray
    predicted_signs: np.ndarray
    is_correct: np.ndarray
    is_incorrect: np.ndarray
    confidence: np.ndarray

    def __post_init__(self) -> None:
        terms = self.analysed_texts.terms
        self.text_indices = terms.text_indices
        self.term_signs = np.sign(terms.contributions)
        self.entries, self.entry_indices, self.is_editable = _index_entries(self.analysed_texts.entries)

        label_signs = self.true_signs[self.text_indices]
        has_contribution = self.term_signs != 0
        self.agrees_with_label = has_contribution & (self.term_signs == label_signs)
        misleading_signs = np.where(label_signs != UNDECIDED, -label_signs, self.predicted_signs[self.text_indices])
        self.is_misleading = (
            has_contribution & self.is_incorrect[self.text_indices] & (self.term_signs == misleading_signs)
        )

    def count_terms_by_text(self, term_mask: np.ndarray) -> np.ndarray:
        """Count the terms in `term_mask`, of shape (term_count,), in each text. The result has shape (text_count,)."""
        return np.bincount(self.text_indices[term_mask], minlength=len(self.true_signs))

    @cached_property
    def is_negated(self) -> np.ndarray:
        """Whether the negation rule affected each term, or exempted it, with shape (term_count,)."""
        return self.analysed_texts.compute_effect_mask(*NEGATION_EFFECTS, Effect.BARE_NEGATION, Effect.NOT_NEGATED)

    @cached_property
    def is_mis_scored(self) -> np.ndarray:
        """Whether each term's entry is editable and probably has the wrong score, with shape (term_count,).

        That is so if the entry occurs at least MIN_OCCURRENCES times without negation, and opposes the true label at
        least as often as it agrees with it.
        """
        is_counted = (
            (self.is_correct | self.is_incorrect)[self.text_indices]
            & (self.term_signs * self.true_signs[self.text_indices] != 0)
            & ~self.is_negated
        )
        entry_count = len(self.entries)
        agreeing_counts = np.bincount(self.entry_indices[is_counted & self.agrees_with_label], minlength=entry_count)
        opposing_counts = np.bincount(self.entry_indices[is_counted & ~self.agrees_with_label], minlength=entry_count)
        is_suspect = (opposing_counts >= agreeing_counts) & (opposing_counts + agreeing_counts >= MIN_OCCURRENCES)
        return is_suspect[self.entry_indices] & self.is_editable

    @cached_property
    def is_overruled(self) -> np.ndarray:
        """Whether each text's total score has the sign of its true label, with shape (text_count,).

        An error in such a text is the method's, and no lexicon edit is needed.
        """
        score_signs = np.sign(self.analysed_texts.features[:, TOTAL_SCORE_COLUMN])
        return (self.true_signs != UNDECIDED) & (score_signs == self.true_signs)

    def classify_errors(self, is_disputed: np.ndarray) -> np.ndarray:
        """Return the value of each text's `ErrorCause`, or "" if its prediction is not incorrect: (text_count,).

        `is_disputed` is a mask of the same shape, of the texts whose label users have questioned.
        """
        has_mis_scored_term = self._has_term(self.is_misleading & self.is_mis_scored)
        has_negated_term = self._has_term(self.is_misleading & self.is_negated)
        min_opposing_counts = np.where(self.confidence >= HIGH_CONFIDENCE, 1, MIN_OPPOSING_TERMS)
        contradicts_label = (
            (self.true_signs != UNDECIDED)
            & ~self._has_term(self.agrees_with_label)
            & (self.count_terms_by_text(self.is_misleading) >= min_opposing_counts)
        )
        masks_by_cause = {
            ErrorCause.LABEL_ISSUE: is_disputed | (contradicts_label & ~has_mis_scored_term & ~has_negated_term),
            ErrorCause.OVERRULED: self.is_overruled,
            ErrorCause.NO_TERM: ~self._has_term(self.term_signs != 0),
            ErrorCause.MIS_SCORED: has_mis_scored_term,
            ErrorCause.NEGATION: has_negated_term,
            ErrorCause.MIXED: self._has_term(self.term_signs > 0) & self._has_term(self.term_signs < 0),
        }
        # For each text, `np.select` takes the first cause whose mask is true.
        causes = np.select(
            list(masks_by_cause.values()), [cause.value for cause in masks_by_cause], ErrorCause.OTHER.value
        )
        return np.where(self.is_incorrect, causes, "")

    def rank_misleading_entries(self, text_mask: np.ndarray, max_count: int) -> list[MisleadingTerm]:
        """Return up to `max_count` editable entries that did most to cause the errors in `text_mask`.

        `text_mask` has shape (text_count,). An entry's `correct_count` covers all texts, not only those in the mask.
        """
        is_misleading = self.is_misleading & self.is_editable & text_mask[self.text_indices]
        is_helpful = self.agrees_with_label & self.is_correct[self.text_indices]
        ranked = rank_misleading_items(self.entry_indices, self.text_indices, is_misleading, is_helpful)
        return [
            MisleadingTerm(self.entries[index].term, self.entries[index].key, error_count, correct_count)
            for index, error_count, correct_count in ranked[:max_count]
        ]

    def get_entry(self, key: str) -> Entry | None:
        """Return the item of `entries` that has `key`, or None if there is none."""
        return next((entry for entry in self.entries if entry.key == key), None)

    def compute_misled_mask(self, entry: Entry) -> np.ndarray:
        """Return a mask of shape (text_count,) of the texts in which `entry`, one of `entries`, is misleading."""
        return self._has_term(self.is_misleading & self.is_editable & (self.entry_indices == self.entries.index(entry)))

    def find_misleading_entry(self, text_index: int) -> Entry | None:
        """Return the editable entry most responsible for the error in one text, or None if no entry is.

        A mis-scored entry takes priority, and then the one with the largest absolute contribution.
        """
        if self.is_overruled[text_index]:
            return None
        start, end = np.searchsorted(self.text_indices, [text_index, text_index + 1])
        term_indices = [index for index in range(start, end) if self.is_misleading[index] and self.is_editable[index]]
        if not term_indices:
            return None
        contributions = self.analysed_texts.terms.contributions
        term_index = max(term_indices, key=lambda index: (self.is_mis_scored[index], abs(contributions[index])))
        return self.entries[self.entry_indices[term_index]]

    def _has_term(self, term_mask: np.ndarray) -> np.ndarray:
        """Return a mask of shape (text_count,) of the texts with a term in `term_mask`, of shape (term_count,)."""
        return self.count_terms_by_text(term_mask) > 0


def _index_entries(term_entries: Sequence[Entry | None]) -> tuple[list[Entry], np.ndarray, np.ndarray]:
    """Return the distinct entries in `term_entries`, in order of first occurrence, and two arrays by term.

    The first array is each term's index in those entries, and the second is whether its entry has an editable score.
    """
    # Terms share a few Entry objects. Grouping them by identity leaves Python one step per object, not one per term.
    object_ids = np.fromiter(map(id, term_entries), np.int64)
    _ids, first_indices, object_indices = np.unique(object_ids, return_index=True, return_inverse=True)
    entry_by_key = {entry.key: entry for index in np.sort(first_indices).tolist() if (entry := term_entries[index])}
    index_by_key = {key: index for index, key in enumerate(entry_by_key)}

    objects = [term_entries[index] for index in first_indices.tolist()]
    entry_indices = np.array([index_by_key[entry.key] if entry else 0 for entry in objects], np.intp)
    is_editable = np.array([bool(entry and entry.is_editable and entry.is_scored) for entry in objects], bool)
    return list(entry_by_key.values()), entry_indices[object_indices], is_editable[object_indices]
