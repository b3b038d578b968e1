"""The result of scoring by token, for finding the uses of an entry and for estimating the effect of an edit."""

from copy import copy
from typing import Self

import numpy as np

from analysis.engine.scoring.matching import SCORE_SCALE
from analysis.engine.scoring.terms import NEGATION_EFFECTS, Effect, Terms
from analysis.engine.scoring.vocabulary import UNMATCHED_KIND_CODE
from lexicon.entries import Kind

# The values of `Occurrences.group_ids` for a token that is not the start of a scored term.
UNKNOWN = -1  # it matches no entry
FUNCTION_WORD = -2  # it matches a modifier or a stop word, or preprocessing removed it
INSIDE_PHRASE = -3  # it belongs to a phrase, and is not the phrase's first token

# These effects depend on the term's own score, so they are not part of the multiplier of its context.
_SCORE_DEPENDENT_EFFECTS = (Effect.COMPLAINT, Effect.SOFTENED, Effect.OUTWEIGHED, Effect.UNIT_SCORE)


class Occurrences:
    """For every token, the entries that it matched, its contribution, and the effect of its context.

    A group is a tuple of the keys of the scored entries that tie for a word or phrase. Most groups have one key.

    Attributes:
        group_id_by_keys: The id of each group. Ids count up from 0, in the dict's order.
        group_ids: int32, shape (token_count,). A group id, or UNKNOWN, FUNCTION_WORD or INSIDE_PHRASE.
        contributions: float32, shape (token_count,). In score points. A phrase's is on its first token.
        multipliers: float32, shape (token_count,). The factor by which negators, intensifiers and other context
            multiply a score at this token.
    """

    def __init__(self, terms: Terms) -> None:
        self.group_id_by_keys: dict[tuple[str, ...], int] = {}
        self.group_ids = self._assign_group_ids(terms)
        self.contributions = _compute_token_contributions(terms)
        self.multipliers = _compute_context_multipliers(terms)

    def replace_tokens(self, token_indices: np.ndarray, terms: Terms) -> Self:
        """Return a copy in which the items at `token_indices` come from `terms`, the result of rescoring just those."""
        updated = copy(self)
        updated.group_id_by_keys = self.group_id_by_keys.copy()
        updated.group_ids = self.group_ids.copy()
        updated.contributions = self.contributions.copy()
        updated.multipliers = self.multipliers.copy()
        updated.group_ids[token_indices] = updated._assign_group_ids(terms)
        updated.contributions[token_indices] = _compute_token_contributions(terms)
        updated.multipliers[token_indices] = _compute_context_multipliers(terms)
        return updated

    def _assign_group_ids(self, terms: Terms) -> np.ndarray:
        """Return the group ids of the tokens of `terms`, and add any new groups to `group_id_by_keys`."""
        units = terms.units
        group_ids = np.full(len(units.tokens.word_ids), FUNCTION_WORD, np.int32)
        group_ids[units.is_phrase_continuation] = INSIDE_PHRASE
        group_ids[units.token_indices[units.kind == UNMATCHED_KIND_CODE]] = UNKNOWN

        scored_unit_indices = terms.unit_indices[terms.has_kind(Kind.SENTIMENT, Kind.EMOJI, Kind.EXPECTED)]
        matches = units.get_matches(scored_unit_indices)
        # All occurrences of a word share one Match object. Deduplicating by identity avoids hashing the entries, and
        # builds each group's keys only once per word.
        group_id_by_match_id = {}
        for match_id, match in {id(match): match for match in matches}.items():
            if match:
                keys = tuple(form.entry.key for form in match.indexed_forms)
                group_id_by_match_id[match_id] = self.group_id_by_keys.setdefault(keys, len(self.group_id_by_keys))
        group_ids[units.token_indices[scored_unit_indices]] = [group_id_by_match_id[id(match)] for match in matches]
        return group_ids


def _compute_token_contributions(terms: Terms) -> np.ndarray:
    """Return each term's contribution in score points at its first token, and 0 elsewhere: (token_count,)."""
    contributions = np.zeros(len(terms.units.tokens.word_ids), np.float32)
    contributions[terms.units.token_indices[terms.unit_indices]] = terms.contributions / SCORE_SCALE
    return contributions


def _compute_context_multipliers(terms: Terms) -> np.ndarray:
    """Return the factor by which each token's context multiplies a score, with shape (token_count,).

    For a term, this is the product of the factors of the rules that applied to it. No rule applies to an unmatched
    word, so its multiplier is estimated: -1 directly after a negator, and 1 otherwise.
    """
    units = terms.units
    multipliers = np.ones(len(units.tokens.word_ids), np.float32)
    unmatched_indices = np.flatnonzero(units.kind == UNMATCHED_KIND_CODE)
    follows_negator = units.has_neighbour(units.has_kind(Kind.NEGATOR), unmatched_indices, -1)
    multipliers[units.token_indices[unmatched_indices[follows_negator]]] = -1

    # Replay the rules in order. A rule's factor is the ratio of a term's value after it to the value before it.
    values = units.score[terms.unit_indices].astype(float)
    for effect, term_indices, new_values, _cause_indices in terms.rule_applications:
        token_indices = units.token_indices[terms.unit_indices[term_indices]]
        if effect in NEGATION_EFFECTS:
            multipliers[token_indices] *= -1
        elif effect not in _SCORE_DEPENDENT_EFFECTS:
            old_values = values[term_indices]
            factors = np.divide(new_values, old_values, out=np.ones(len(term_indices)), where=old_values != 0)
            multipliers[token_indices] *= factors
        values[term_indices] = new_values
    return multipliers
