"""The negation rule: find the negated terms and their negators, and reverse their contributions."""

import numpy as np

from analysis.engine.presets import Rule
from analysis.engine.scoring.matching import AFTER_AND, DEFINITE, NEGATED, SCORE_SCALE
from analysis.engine.scoring.terms import NO_CAUSE, Effect, Terms
from analysis.engine.scoring.units import Units
from analysis.engine.scoring.vocabulary import UNMATCHED_KIND_CODE
from lexicon.entries import Kind, Pos

# The maximum distance from a negator to the term that it negates, in content words.
NEGATION_WINDOW = 3
COMPLAINT_NEGATION_WINDOW = 2  # for a negative term, which at a greater distance usually adds to the complaint
BARE_NEGATION_SCORE = -1 * SCORE_SCALE  # the contribution of a negator that negates no term


def compute_statement_ids(units: Units) -> np.ndarray:
    """Return the id of each unit's statement, with shape (unit_count,). Ids ascend, but are not consecutive.

    A new statement starts with each clause, with each conjunction, and with each word that has the prefix "and".
    """
    is_start = units.has_flag(AFTER_AND) | units.has_pos(Pos.CONJUNCTION)
    # The prefix of an unmatched word is a guess, and is unlikely after a negator: in ما واجهت, WAW is part of the verb.
    is_start[1:] &= ~units.has_kind(Kind.NEGATOR)[:-1] | (units.kind[1:] != UNMATCHED_KIND_CODE)
    # Neither addend ever decreases, so two units have the same sum only if they agree in both.
    return units.clause_ids + np.cumsum(is_start, dtype=np.int32)


def compute_cause_distances(terms: Terms, cause_indices: np.ndarray) -> np.ndarray:
    """Return the distance in content words between each term and its unit in `cause_indices`, both (term_count,).

    Stop words, intensifiers and diminishers are not counted, and adjacent words have distance 1. The distance is
    meaningless where the cause is NO_CAUSE.
    """
    is_content = ~terms.units.has_kind(Kind.STOP, Kind.INTENSIFIER, Kind.DIMINISHER)
    content_positions = np.cumsum(is_content, dtype=np.int32)
    return np.abs(content_positions[terms.unit_indices] - content_positions[cause_indices])


def apply_negation(terms: Terms) -> None:
    """Reverse the contribution of each term that follows a negator or has a negating affix.

    The preset's rules decide how far a negator extends, whether exclamations and comparisons are exempt, and whether
    a negator with no term counts as a complaint.
    """
    units, preset = terms.units, terms.units.preset

    # These masks have shape (unit_count,).
    has_negating_affix = units.has_flag(NEGATED)
    is_sentiment = units.has_kind(Kind.SENTIMENT) & (units.score != 0)
    is_negatable = is_sentiment | units.has_kind(Kind.EXPECTED)
    # A word with a negating affix that is not a sentiment term, such as ماكانش, acts as a negator.
    is_negator = units.has_kind(Kind.NEGATOR) | (has_negating_affix & ~units.has_kind(Kind.SENTIMENT))
    if Rule.NEGATION_EXCEPTIONS in preset.rules:
        is_negator[_find_relative_pronouns(units)] = False

    # The remaining arrays have shape (term_count,). `negator_indices` holds unit indices, valid where `is_negated`.
    if Rule.DISTANT_NEGATION in preset.rules:
        is_negated, negator_indices = _find_distant_negators(terms, is_negator, is_sentiment, is_negatable)
    else:
        is_negated, negator_indices = units.has_neighbour(is_negator, terms.unit_indices, -1), terms.unit_indices - 1
    is_negatable_term = is_negatable[terms.unit_indices]
    is_negated &= is_negatable_term
    is_bare_negator = _compute_bare_negator_mask(terms, is_negator, is_negatable, is_negated, negator_indices)
    is_self_negated = has_negating_affix[terms.unit_indices] & is_negatable_term
    is_negated &= ~is_self_negated  # a term with both a negator and a negating affix is reversed only once

    if Rule.NEGATION_EXCEPTIONS in preset.rules:
        # With an indefinite elative, ما أجمل (an exclamation) and لم أر أجمل (a comparison) are praise. A copula or a
        # noun does negate it, as in ليس أجمل.
        is_comparative = (units.has_pos(Pos.ELATIVE) & ~units.has_flag(DEFINITE))[terms.unit_indices]
        negator_is_nominal = (units.has_pos(Pos.COPULA) | units.has_pos(Pos.NOUN))[negator_indices]
        is_exempt = is_comparative & (is_self_negated | (is_negated & ~negator_is_nominal))
        cause_indices = np.where(is_self_negated, terms.unit_indices, negator_indices)
        terms.apply_effect(Effect.NOT_NEGATED, is_exempt, terms.contributions, cause_indices)
        is_negated &= ~is_exempt
        is_self_negated &= ~is_exempt

    was_complaint = terms.contributions < 0
    # An EXPECTED term, such as "works", contributes 0 unless it is negated. Its entry has the score for that case.
    negated_values = np.where(terms.has_kind(Kind.EXPECTED), units.score[terms.unit_indices], -terms.contributions)
    terms.apply_effect(Effect.NEGATED, is_negated, negated_values, negator_indices)
    terms.apply_effect(Effect.SELF_NEGATED, is_self_negated, negated_values)
    softening_factor = -preset.negated_complaint  # the sign has already been reversed
    if softening_factor != 1:
        is_softened = was_complaint & (is_negated | is_self_negated)
        terms.apply_effect(Effect.SOFTENED, is_softened, terms.contributions * softening_factor)
    if Rule.BARE_NEGATION in preset.rules:
        terms.apply_effect(Effect.BARE_NEGATION, is_bare_negator, np.full(len(is_bare_negator), BARE_NEGATION_SCORE))


def _find_distant_negators(
    terms: Terms, is_negator: np.ndarray, is_sentiment: np.ndarray, is_negatable: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Find the nearest negator before each term in its statement, and decide whether it extends to the term.

    The three masks have shape (unit_count,). Return two arrays of shape (term_count,): whether the negator extends to
    the term, and the negator's unit index or NO_CAUSE.
    """
    units = terms.units
    statement_ids = compute_statement_ids(units)
    negator_indices = terms.find_nearest_units(is_negator, statement_ids)
    is_complaint = terms.contributions < 0

    max_distances = np.where(is_complaint, COMPLAINT_NEGATION_WINDOW, NEGATION_WINDOW)
    max_distances[units.has_pos(Pos.NOUN)[negator_indices]] = 1  # غير and بدون govern only the next word
    # The pronoun "any" links the term after it to a negator at any distance: لم يحدث منذ شرائه أي عطل.
    is_stop_pronoun = units.has_kind(Kind.STOP) & units.has_pos(Pos.PRONOUN)
    max_distances[units.has_neighbour(is_stop_pronoun, terms.unit_indices, -1)] = len(units)
    is_in_window = compute_cause_distances(terms, negator_indices) <= max_distances

    # A sentiment term between the negator and a term blocks the negation. An EXPECTED term blocks it only for a
    # complaint: لا يعمل بشكل جيد negates both terms, but لا يعمل فاشل negates only the first.
    blocker_indices = np.where(
        is_complaint,
        terms.find_nearest_units(is_negatable, statement_ids),
        terms.find_nearest_units(is_sentiment, statement_ids),
    )
    is_blocked = blocker_indices > negator_indices
    return (negator_indices != NO_CAUSE) & is_in_window & ~is_blocked, negator_indices


def _compute_bare_negator_mask(
    terms: Terms, is_negator: np.ndarray, is_negatable: np.ndarray, is_negated: np.ndarray, negator_indices: np.ndarray
) -> np.ndarray:
    """Return a mask of shape (term_count,) of the negators that negate no term.

    `is_negator` and `is_negatable` have shape (unit_count,). `is_negated` has shape (term_count,), and so does
    `negator_indices`, which holds the unit index of each negated term's negator.
    """
    is_bare = is_negator & ~is_negatable
    is_bare[negator_indices[is_negated]] = False
    # Two negators before a complaint, as in ما فيه ولا عيب, are a single negation, so the earlier is not bare either.
    # Every negator is itself a term, so a binary search converts its unit index to its term index.
    complaint_negator_indices = negator_indices[is_negated & (terms.contributions < 0)]
    negator_term_indices = np.searchsorted(terms.unit_indices, complaint_negator_indices)
    earlier_negator_indices = terms.find_nearest_units(is_negator, terms.units.clause_ids)[negator_term_indices]
    is_bare[earlier_negator_indices[earlier_negator_indices != NO_CAUSE]] = False
    return is_bare[terms.unit_indices]


def _find_relative_pronouns(units: Units) -> np.ndarray:
    """Return the unit indices of the pronouns directly after an elative, where ما means "that": أجمل ما قرأت.

    A pronoun with the prefix "and" starts a new clause, and is excluded.
    """
    pronoun_indices = np.flatnonzero(units.has_pos(Pos.PRONOUN) & ~units.has_flag(AFTER_AND))
    return pronoun_indices[units.has_neighbour(units.has_pos(Pos.ELATIVE), pronoun_indices, -1)]
