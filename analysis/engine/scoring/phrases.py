"""Find the occurrences of the lexicon's multi-word phrases in an array of tokens.

The search is an automaton that runs from every start position at once. Its state is the list of phrase prefixes that
the tokens consumed so far can represent, and its input is the set of phrase words that the next token matches. Each
distinct pair of a state and an input is computed once in Python, and NumPy applies the result to all positions.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from analysis.engine.scoring.matching import Match, PhraseWords
from analysis.engine.scoring.vocabulary import NO_PHRASE_WORDS_ID, Vocabulary
from lexicon.arabic.tokenise import Tokens

type _State = list[tuple[tuple[str, ...], int]]  # phrase prefixes, each with the flags of its first word
_NO_WORDS: frozenset[str] = frozenset()


class Phrase(NamedTuple):
    """One occurrence of a phrase."""

    start: int  # the index of its first token
    token_count: int
    match: Match


def find_phrases(tokens: Tokens, vocabulary: Vocabulary) -> list[Phrase]:
    """Return the phrases in `tokens`. Of phrases that overlap, the longest is kept, and then the earliest."""
    is_covered = bytearray(len(tokens.word_ids))  # by token; faster than a NumPy array for so many short slices
    selected = []
    for phrases in reversed(list(_iter_phrases_by_length(tokens, vocabulary))):
        for phrase in phrases:
            start, length, _match = phrase
            if is_covered.find(1, start, start + length) < 0:
                is_covered[start : start + length] = b"\1" * length
                selected.append(phrase)
    return selected


def _iter_phrases_by_length(tokens: Tokens, vocabulary: Vocabulary) -> Iterator[list[Phrase]]:
    """Yield all the phrases of 2 tokens, then all of 3 tokens, and so on. Each list is sorted, and may overlap."""
    matcher = vocabulary.matcher
    word_sets, set_ids = _encode_phrase_word_sets(tokens, vocabulary)
    # A word with the prefix "and" or a negating affix has flags, and can only be the first word of a phrase.
    inner_word_sets = [{word for word, flags in word_set if not flags} for word_set in word_sets]

    # `starts` holds the first token of every search that is still active, and `state_ids` its index in `states`. After
    # one token, there is one state per word set.
    states: list[_State] = [
        [((word,), flags) for word, flags in word_set if (word,) in matcher.phrase_continuations]
        for word_set in word_sets
    ]
    starts = np.flatnonzero(np.array([bool(state) for state in states]).take(set_ids))
    state_ids: np.ndarray = set_ids.take(starts)
    # From here on, the first token of a text matches nothing, so that no phrase spans two texts.
    set_ids[tokens.bounds] = NO_PHRASE_WORDS_ID

    for length in count(2):
        if not len(starts):
            return
        next_set_ids = set_ids.take(starts + length - 1)
        is_active = next_set_ids != NO_PHRASE_WORDS_ID
        states, next_state_ids = _advance_states(
            states, state_ids[is_active], inner_word_sets, next_set_ids[is_active], matcher.phrase_continuations
        )
        has_next_state = next_state_ids >= 0
        starts, state_ids = starts[is_active][has_next_state], next_state_ids[has_next_state]
        matches = [matcher.match_phrase(state) for state in states]
        yield [
            Phrase(start, length, match)
            for start, state_id in zip(starts.tolist(), state_ids.tolist(), strict=True)
            if (match := matches[state_id])
        ]


def _encode_phrase_word_sets(tokens: Tokens, vocabulary: Vocabulary) -> tuple[list[PhraseWords], np.ndarray]:
    """Return the phrase word sets that occur in `tokens`, and each token's index in that list.

    The array has shape (token_count + 1,). Its last item is NO_PHRASE_WORDS_ID, a sentinel that ends every search.
    """
    set_ids = np.concatenate(
        (vocabulary.phrase_word_set_ids.take(tokens.word_ids), [NO_PHRASE_WORDS_ID]), dtype=np.int64
    )
    # Dropping the sets that do not occur makes rescoring a few texts cheap. The cumulative sum renumbers the others
    # in order, and the sentinel ensures that the empty set keeps the id 0.
    occurs = np.bincount(set_ids) > 0
    all_word_sets = list(vocabulary.phrase_word_sets)
    word_sets = [all_word_sets[set_id] for set_id in np.flatnonzero(occurs).tolist()]
    return word_sets, (np.cumsum(occurs, dtype=np.int32) - 1).take(set_ids)


def _advance_states(
    states: Sequence[_State],
    state_ids: np.ndarray,
    word_sets: Sequence[set[str]],
    set_ids: np.ndarray,
    continuations: Mapping[tuple[str, ...], frozenset[str]],
) -> tuple[list[_State], np.ndarray]:
    """Advance every search by one token. Search `n` is in `states[state_ids[n]]`, and reads `word_sets[set_ids[n]]`.

    `continuations` maps a phrase prefix to the words that can follow it. Return the new states, and each search's
    index in them, which is -1 if no phrase continues with its token.
    """
    # Encoding each (state, word set) pair as one integer lets `np.unique` find the distinct transitions.
    codes, transition_ids = np.unique(state_ids.astype(np.int64) * len(word_sets) + set_ids, return_inverse=True)
    source_state_ids, input_set_ids = np.divmod(codes, len(word_sets))

    # Most transitions lead to no state, which one set operation detects without building the prefixes.
    accepted_words = [
        _NO_WORDS.union(*(continuations.get(prefix, _NO_WORDS) for prefix, _flags in state)) for state in states
    ]
    transitions = zip(source_state_ids.tolist(), input_set_ids.tolist(), strict=True)
    is_valid = np.array(
        [not accepted_words[state_id].isdisjoint(word_sets[set_id]) for state_id, set_id in transitions], bool
    )
    next_states = [
        [
            ((*prefix, word), flags)
            for prefix, flags in states[state_id]
            for word in continuations.get(prefix, _NO_WORDS) & word_sets[set_id]
        ]
        for state_id, set_id in zip(source_state_ids[is_valid].tolist(), input_set_ids[is_valid].tolist(), strict=True)
    ]
    # The nth valid transition leads to the nth new state.
    return next_states, np.where(is_valid, np.cumsum(is_valid) - 1, -1)[transition_ids]
