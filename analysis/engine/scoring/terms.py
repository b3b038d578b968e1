"""The units that can contribute to a score, their contributions, and a log of the rules applied to them."""

from typing import NamedTuple

import numpy as np

from analysis.engine.scoring.matching import NEGATED
from analysis.engine.scoring.units import Units
from arsa_site.core.messages import LabelledEnum
from arsa_site.core.messages import gettext_noop as _
from lexicon.entries import Kind

NO_CAUSE = -1  # in place of a unit index. It is a valid NumPy index, so whatever it selects must be masked out


class Effect(LabelledEnum):
    """A change that a rule makes to a term. In a label, `%(cause)s` is the word that triggered the rule."""

    UNIT_SCORE = "unit", _("counts as one, whatever its score")
    NEGATED = "negated", _("negated by %(cause)s")
    SELF_NEGATED = "self_negated", _("negated by its own prefix or suffix")
    SOFTENED = "softened", _("a negated complaint is only faint praise")
    NOT_NEGATED = "not_negated", _("%(cause)s exclaims or compares here, and does not negate")
    BARE_NEGATION = "bare", _("a negation with no term after it: a mild complaint")
    INTENSIFIED = "intensified", _("strengthened by %(cause)s")
    DIMINISHED = "diminished", _("weakened by %(cause)s")
    BEFORE_CONTRAST = "before_contrast", _("counts less before %(cause)s")
    CONCEDED = "conceded", _("conceded by %(cause)s")
    COMPLAINT = "complaint", _("complaints weigh more than praise")
    OUTWEIGHED = "outweighed", _("meets a negative term, which wins")


NEGATION_EFFECTS = (Effect.NEGATED, Effect.SELF_NEGATED)


class RuleApplication(NamedTuple):
    """A record of one effect on a set of terms. The arrays have one item per affected term."""

    effect: Effect
    term_indices: np.ndarray
    contributions: np.ndarray  # after the effect, times SCORE_SCALE
    cause_indices: np.ndarray  # the index of the unit that triggered the effect, or NO_CAUSE


class Terms:
    """The units that can contribute to their text's score, which the rules modify in place.

    Attributes:
        unit_indices: int, shape (term_count,). The index of each term's unit, ascending.
        text_indices: int32, shape (term_count,). The index of each term's text, ascending.
        contributions: int32, shape (term_count,). What each term adds to its text's score, times SCORE_SCALE. Before
            any rule, it is the match's score for a sentiment term or an emoji, and 0 for any other term.
        rule_applications: The effects applied so far, in order.
    """

    def __init__(self, units: Units) -> None:
        self.units = units
        has_score = units.has_kind(Kind.SENTIMENT, Kind.EMOJI)
        # Negators are terms too, because one that has nothing to negate can count as a complaint.
        is_term = has_score | units.has_kind(Kind.EXPECTED, Kind.NEGATOR) | units.has_flag(NEGATED)
        self.unit_indices = np.flatnonzero(is_term)
        self.contributions = np.where(has_score[self.unit_indices], units.score[self.unit_indices], 0)
        self.text_indices = units.text_indices[self.unit_indices]
        self.rule_applications: list[RuleApplication] = []

    def has_kind(self, *kinds: Kind) -> np.ndarray:
        """Return a mask of shape (term_count,) of the terms whose entry has any of `kinds`."""
        return self.units.has_kind(*kinds)[self.unit_indices]

    def apply_effect(
        self, effect: Effect, term_mask: np.ndarray, values: np.ndarray, cause_indices: np.ndarray | None = None
    ) -> None:
        """Set the contributions of the terms in `term_mask` to their rounded `values`, and record this as `effect`.

        All three arrays have shape (term_count,), and their items outside `term_mask` are ignored. `cause_indices`
        holds the index of the unit that triggered the effect.
        """
        term_indices = np.flatnonzero(term_mask)
        self.contributions[term_indices] = np.rint(values[term_indices])
        causes = np.full(len(term_indices), NO_CAUSE) if cause_indices is None else cause_indices[term_indices]
        self.rule_applications.append(RuleApplication(effect, term_indices, self.contributions[term_indices], causes))

    def find_nearest_units(self, unit_mask: np.ndarray, scope_ids: np.ndarray, *, after: bool = False) -> np.ndarray:
        """For each term, find the nearest unit in `unit_mask` that is strictly before it, or `after` it, in its scope.

        `unit_mask` and `scope_ids` have shape (unit_count,). A scope is a run of units with the same id, such as a
        clause or a text. Return unit indices of shape (term_count,), with NO_CAUSE where there is no such unit.
        """
        # The appended sentinel is selected at both ends: by the index past the last candidate, and by the index -1.
        candidates = np.append(np.flatnonzero(unit_mask), NO_CAUSE)
        if after:
            nearest = candidates[np.searchsorted(candidates[:-1], self.unit_indices, side="right")]
        else:
            nearest = candidates[np.searchsorted(candidates[:-1], self.unit_indices, side="left") - 1]
        return np.where(scope_ids[nearest] == scope_ids[self.unit_indices], nearest, NO_CAUSE)
