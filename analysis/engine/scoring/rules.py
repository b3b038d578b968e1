"""The scoring rules and their order. Each rule modifies `terms.contributions` in place, and records its effect."""

from collections.abc import Callable

import numpy as np

from analysis.engine.presets import Rule
from analysis.engine.scoring.matching import SCORE_SCALE
from analysis.engine.scoring.negation import apply_negation, compute_cause_distances, compute_statement_ids
from analysis.engine.scoring.terms import NO_CAUSE, Effect, Terms
from lexicon.entries import Kind

DIMINISHER_FACTOR = 0.5
CONCESSION_FACTOR = 0.5  # for a term after "although" or before "but"
CONCESSION_WINDOW = 4  # the maximum distance from "although" to a term, in content words
CONTRAST_WINDOW = 6  # the maximum distance from a term to "but", in content words
COMPLAINT_FACTOR = 1.5


def apply_unit_scores(terms: Terms) -> None:
    """Replace each non-zero contribution with +1 or -1 point."""
    terms.apply_effect(Effect.UNIT_SCORE, terms.contributions != 0, np.sign(terms.contributions) * SCORE_SCALE)


def apply_intensifiers(terms: Terms) -> None:
    """Strengthen each term that is adjacent to an intensifier, by the preset's factor and step."""
    preset = terms.units.preset
    is_intensified, intensifier_indices = _find_adjacent_modifiers(terms, Kind.INTENSIFIER)
    steps = np.sign(terms.contributions) * preset.intensifier_step * SCORE_SCALE
    values = terms.contributions * preset.intensifier_factor + steps
    terms.apply_effect(Effect.INTENSIFIED, is_intensified, values, intensifier_indices)


def apply_diminishers(terms: Terms) -> None:
    """Multiply each term that is adjacent to a diminisher by DIMINISHER_FACTOR."""
    is_diminished, diminisher_indices = _find_adjacent_modifiers(terms, Kind.DIMINISHER)
    terms.apply_effect(Effect.DIMINISHED, is_diminished, terms.contributions * DIMINISHER_FACTOR, diminisher_indices)


def apply_contrast(terms: Terms) -> None:
    """Multiply by CONCESSION_FACTOR each term shortly before "but", and each term shortly after "although".

    The first case applies only if the clause that starts with "but" has the opposite sign to the term.
    """
    units = terms.units
    has_contribution = terms.contributions != 0
    is_contrast = units.has_kind(Kind.CONTRAST)

    # Sum the contributions of each clause that starts with "but", at the unit index of that "but".
    clause_start_indices = terms.find_nearest_units(is_contrast, units.clause_ids)
    follows_contrast = clause_start_indices != NO_CAUSE
    clause_totals = np.bincount(
        clause_start_indices[follows_contrast], terms.contributions[follows_contrast], minlength=len(units)
    )
    contrast_indices = terms.find_nearest_units(is_contrast, units.text_indices, after=True)
    is_contradicted = (
        (contrast_indices != NO_CAUSE)
        & (clause_totals[contrast_indices] * terms.contributions < 0)
        & (compute_cause_distances(terms, contrast_indices) <= CONTRAST_WINDOW)
    )
    terms.apply_effect(
        Effect.BEFORE_CONTRAST, is_contradicted, terms.contributions * CONCESSION_FACTOR, contrast_indices
    )

    concession_indices = terms.find_nearest_units(units.has_kind(Kind.CONCESSION), compute_statement_ids(units))
    is_conceded = (
        has_contribution
        & (concession_indices != NO_CAUSE)
        & (compute_cause_distances(terms, concession_indices) <= CONCESSION_WINDOW)
    )
    terms.apply_effect(Effect.CONCEDED, is_conceded, terms.contributions * CONCESSION_FACTOR, concession_indices)


def apply_complaint_weighting(terms: Terms) -> None:
    """Multiply each negative contribution by COMPLAINT_FACTOR."""
    terms.apply_effect(Effect.COMPLAINT, terms.contributions < 0, terms.contributions * COMPLAINT_FACTOR)


def _apply_negative_priority(terms: Terms, scope_ids: np.ndarray) -> None:
    """Set each positive contribution to 0 if a negative one has the same id in `scope_ids`, of shape (term_count,)."""
    is_outweighed = (terms.contributions > 0) & np.isin(scope_ids, scope_ids[terms.contributions < 0])
    terms.apply_effect(Effect.OUTWEIGHED, is_outweighed, np.zeros_like(terms.contributions))


def _find_adjacent_modifiers(terms: Terms, kind: Kind) -> tuple[np.ndarray, np.ndarray]:
    """Find the contributing terms, other than emoji, that have a modifier of `kind` directly after or before them.

    Return two arrays of shape (term_count,): a mask of those terms, and the unit index of each one's modifier. If
    there is a modifier on both sides, the index is that of the one after the term.
    """
    is_modifier = terms.units.has_kind(kind)
    has_modifier_after = terms.units.has_neighbour(is_modifier, terms.unit_indices, 1)
    has_modifier_before = terms.units.has_neighbour(is_modifier, terms.unit_indices, -1)
    is_modified = (has_modifier_after | has_modifier_before) & (terms.contributions != 0) & ~terms.has_kind(Kind.EMOJI)
    return is_modified, terms.unit_indices + np.where(has_modifier_after, 1, -1)


# In the order of application. The other members of `Rule` are options of matching, preprocessing or negation.
RULE_FUNCTIONS: dict[Rule, Callable[[Terms], None]] = {
    Rule.UNIT_SCORES: apply_unit_scores,
    Rule.NEGATION: apply_negation,
    Rule.INTENSIFIERS: apply_intensifiers,
    Rule.DIMINISHERS: apply_diminishers,
    Rule.CONTRAST: apply_contrast,
    Rule.COMPLAINT_WEIGHTING: apply_complaint_weighting,
    Rule.NEGATIVE_WINS_CLAUSE: lambda terms: _apply_negative_priority(
        terms, terms.units.clause_ids[terms.unit_indices]
    ),
    Rule.NEGATIVE_WINS_REVIEW: lambda terms: _apply_negative_priority(terms, terms.text_indices),
}
