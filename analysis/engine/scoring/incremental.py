"""Keep a collection's scores up to date with lexicon edits, by rescoring only the texts that an edit can affect."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from analysis.engine.scoring.matching import Matcher
from analysis.engine.scoring.occurrences import Occurrences
from analysis.engine.scoring.pipeline import apply_rules, compute_total_scores
from analysis.engine.scoring.terms import Terms
from analysis.engine.scoring.vocabulary import Vocabulary
from lexicon.arabic.tokenise import Tokens
from lexicon.entries import Entry, Snapshot

# The signs, which encode both true labels and predictions.
POSITIVE, UNDECIDED, NEGATIVE = 1, 0, -1
# The sign to predict for a score of 0, by the hybrid paper's name for each rule.
ZERO_RULES = {"C1": POSITIVE, "C2": NEGATIVE, "C3": UNDECIDED}
DEFAULT_ZERO_RULE = "C2"


def predict_signs(scores: np.ndarray, zero_rule: str = DEFAULT_ZERO_RULE) -> np.ndarray:
    """Return the sign of each of `scores` as int8, with `ZERO_RULES[zero_rule]` for a score of 0.

    >>> predict_signs(np.array([2.5, 0, -1]), "C1").tolist()
    [1, 1, -1]
    """
    return np.where(scores == 0, ZERO_RULES[zero_rule], np.sign(scores)).astype(np.int8)


class _OccurrencesUpdate(NamedTuple):
    """The inputs for deriving the occurrences after an edit from those before it."""

    previous: Occurrences
    text_indices: np.ndarray  # the rescored texts
    terms: Terms  # of the rescored texts only


class ScoredTexts:
    """The total scores of a collection of texts under one lexicon snapshot. Rescoring returns a new instance.

    Attributes:
        scores: float, shape (text_count,). The total score of each text.

    >>> from analysis.engine.presets import STANDARD
    >>> from lexicon.arabic.tokenise import tokenise
    >>> scored = ScoredTexts(tokenise(["جيد", "رائع"]), Matcher(Snapshot([Entry("good", "جيد", 2)]), STANDARD))
    >>> edited = scored.rescore_for_edits({"great": Entry("great", "رائع", 4)})
    >>> scored.scores.tolist(), edited.scores.tolist()
    ([2.0, 0.0], [2.0, 4.0])
    """

    def __init__(self, tokens: Tokens, matcher: Matcher) -> None:
        self.tokens = tokens
        self.vocabulary = Vocabulary(tokens, matcher)
        self.scores = compute_total_scores(apply_rules(tokens, self.vocabulary))
        self._pending_update: _OccurrencesUpdate | None = None

    @property
    def matcher(self) -> Matcher:
        return self.vocabulary.matcher

    def rescore_for_snapshot(self, snapshot: Snapshot) -> Self:
        """Return the scores under `snapshot`, rescoring only the texts with a word that the differences can affect."""
        if snapshot is self.matcher.snapshot:
            return self
        rescored = copy(self)
        matcher = self.matcher.reindex_for_snapshot(snapshot)
        rescored.vocabulary, affected_word_ids = self.vocabulary.update_for_matcher(matcher)
        text_indices = self.tokens.find_texts_containing(affected_word_ids)
        terms = apply_rules(self.tokens.select(text_indices), rescored.vocabulary)
        rescored.scores = self.scores.copy()
        rescored.scores[text_indices] = compute_total_scores(terms)
        # The copy includes the cached `occurrences`, if any, which are stale. They are updated on first access,
        # because most rescored copies are previews that never use them.
        previous = vars(rescored).pop("occurrences", None)
        rescored._pending_update = _OccurrencesUpdate(previous, text_indices, terms) if previous else None
        return rescored

    def rescore_for_edits(self, edits: Mapping[str, Entry | None]) -> Self:
        """Return the scores after `edits`, which maps entry keys to new entries, or to None for a deletion."""
        return self.rescore_for_snapshot(self.matcher.snapshot.apply_changes(edits))

    def prepare_for_edits(self) -> None:
        """Compute the cached properties that the first preview of an edit would otherwise wait for."""
        _ = self.vocabulary.stem_search_index, self.occurrences

    @cached_property
    def occurrences(self) -> Occurrences:
        """The matched entries, the contribution and the context multiplier of every token."""
        update, self._pending_update = self._pending_update, None
        if update:
            return update.previous.replace_tokens(self.tokens.get_token_indices(update.text_indices), update.terms)
        return Occurrences(apply_rules(self.tokens, self.vocabulary))


@dataclass(frozen=True)
class Impact:
    """The effect of a lexicon edit on the predictions for labelled texts."""

    fixed: np.ndarray  # the indices of the texts whose prediction becomes correct
    broken: np.ndarray  # the indices of the texts whose prediction becomes incorrect

    @classmethod
    def from_scores(
        cls, old_scores: np.ndarray, new_scores: np.ndarray, true_signs: np.ndarray, zero_rule: str
    ) -> Self:
        """Compare the scores before and after an edit, ignoring the texts whose true sign is UNDECIDED.

        All three arrays have shape (text_count,).
        """
        text_indices = np.flatnonzero((old_scores != new_scores) & (true_signs != UNDECIDED))
        was_correct = predict_signs(old_scores[text_indices], zero_rule) == true_signs[text_indices]
        is_correct = predict_signs(new_scores[text_indices], zero_rule) == true_signs[text_indices]
        return cls(fixed=text_indices[is_correct & ~was_correct], broken=text_indices[was_correct & ~is_correct])
