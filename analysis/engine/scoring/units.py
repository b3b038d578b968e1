"""Build the sequence that the rules operate on, by merging phrases and removing the tokens that a preset excludes."""

from functools import cached_property

import numpy as np

from analysis.engine.presets import Rule
from analysis.engine.scoring.matching import Match
from analysis.engine.scoring.phrases import find_phrases
from analysis.engine.scoring.vocabulary import ATTRIBUTES_DTYPE, KIND_CODES, POS_CODES, Vocabulary, encode_match
from lexicon.arabic.tokenise import ARABIC, EMOJI, PUNCTUATION, Tokens
from lexicon.entries import Kind


class Units:
    """The words, phrases, emoji and punctuation that remain after preprocessing, for all texts in order.

    Attributes:
        token_indices: int, shape (unit_count,). The index of each unit's first token, ascending.
        text_indices: int32, shape (unit_count,). The index of each unit's text, ascending.
        types: uint8, shape (unit_count,). The token type, such as PUNCTUATION. A phrase is ARABIC.
        kind: uint8, shape (unit_count,). The matched entry's value in KIND_CODES, or 0 if there is no match.
        pos: uint8, shape (unit_count,). The matched entry's value in POS_CODES.
        flags: uint8, shape (unit_count,). The bits of `Match.flags`.
        score: int32, shape (unit_count,). The match's score, times SCORE_SCALE.
        phrases: The matched phrases, by the index of their first token.
        is_phrase_continuation: bool, shape (token_count,). Whether a token is in a phrase, and is not its first.
        dropped_by_rule: For each preprocessing rule applied, a mask of shape (token_count,) of the tokens it removed.
        word_counts: int, shape (text_count,). The number of remaining tokens other than punctuation and emoji. Every
            token of a phrase counts.
    """

    def __init__(self, tokens: Tokens, vocabulary: Vocabulary) -> None:
        self.tokens = tokens
        self.vocabulary = vocabulary
        self.preset = vocabulary.matcher.preset
        token_attributes = _take_attributes(vocabulary.attributes, tokens.word_ids)
        token_types = tokens.types.take(tokens.word_ids)
        self.phrases = {phrase.start: phrase for phrase in find_phrases(tokens, vocabulary)}
        self.is_phrase_continuation = self._merge_phrases(token_attributes, token_types)
        self.dropped_by_rule: dict[str, np.ndarray] = {}
        is_unit_start = self._filter_tokens(token_attributes, token_types)

        self.token_indices = np.flatnonzero(is_unit_start)
        self.text_indices = tokens.text_indices.take(self.token_indices)
        self.types = token_types.take(self.token_indices)
        attributes = _take_attributes(token_attributes, self.token_indices)
        # A field of a record array is a strided view. The rules are faster on contiguous copies.
        self.kind = attributes["kind"].copy()
        self.pos = attributes["pos"].copy()
        self.flags = attributes["flags"].copy()
        self.score = attributes["score"].copy()

        is_word = (is_unit_start | self.is_phrase_continuation) & (token_types != PUNCTUATION) & (token_types != EMOJI)
        # The binary search counts the words before each text boundary, so the differences are the counts by text.
        self.word_counts = np.diff(np.searchsorted(np.flatnonzero(is_word), tokens.bounds))
        self._resolve_ambiguous_modifiers(np.flatnonzero(attributes["has_standalone_match"]))

    def __len__(self) -> int:
        return len(self.token_indices)

    def get_matches(self, unit_indices: np.ndarray) -> list[Match | None]:
        """Return the match of each unit in `unit_indices`, or None for a unit that matches no entry."""
        token_indices = self.token_indices[unit_indices]
        matches = self.vocabulary.matches[self.tokens.word_ids[token_indices]].tolist()
        # A unit is a phrase if the next token continues one. The last token wraps to token 0, which never does.
        is_phrase = self.is_phrase_continuation.take(token_indices + 1, mode="wrap")
        for index in np.flatnonzero(is_phrase).tolist():
            matches[index] = self.phrases[token_indices[index]].match
        for index in np.flatnonzero(np.isin(unit_indices, self._standalone_indices)).tolist():
            matches[index] = matches[index].standalone_match
        return matches

    def has_kind(self, *kinds: Kind) -> np.ndarray:
        """Return a mask of shape (unit_count,) of the units whose entry has any of `kinds`."""
        return np.logical_or.reduce([self.kind == KIND_CODES[kind] for kind in kinds])

    def has_pos(self, pos: str) -> np.ndarray:
        """Return a mask of shape (unit_count,) of the units whose entry has the part of speech `pos`."""
        return self.pos == POS_CODES[pos]

    def has_flag(self, flag: int) -> np.ndarray:
        """Return a mask of shape (unit_count,) of the units with `flag` set, which is a bit such as NEGATED."""
        return (self.flags & flag) != 0

    def has_neighbour(self, unit_mask: np.ndarray, unit_indices: np.ndarray, offset: int) -> np.ndarray:
        """For each of `unit_indices`, return whether the unit at `offset` from it is in its text and in `unit_mask`.

        `unit_mask` has shape (unit_count,), and the result has the shape of `unit_indices`.
        """
        # Clipping makes every index valid. An index that it changes is past an end of the array, and is rejected.
        neighbour_indices = np.clip(unit_indices + offset, 0, max(len(self) - 1, 0))
        is_in_bounds = neighbour_indices == unit_indices + offset
        is_same_text = self.text_indices[neighbour_indices] == self.text_indices[unit_indices]
        return unit_mask[neighbour_indices] & is_in_bounds & is_same_text

    @cached_property
    def clause_ids(self) -> np.ndarray:
        """The id of each unit's clause, as ascending int32 of shape (unit_count,).

        A new clause starts with each text, punctuation mark, emoji and contrast word such as "but".
        """
        is_start = (self.types == PUNCTUATION) | (self.types == EMOJI) | self.has_kind(Kind.CONTRAST)
        is_start[1:] |= self.text_indices[1:] != self.text_indices[:-1]
        return np.cumsum(is_start, dtype=np.int32)

    def _merge_phrases(self, token_attributes: np.ndarray, token_types: np.ndarray) -> np.ndarray:
        """Give each phrase's first token the attributes and type of the phrase, and return a mask of its other tokens.

        Both arguments are modified in place. They and the result have shape (token_count,).
        """
        phrases = self.phrases.values()
        starts = np.array(list(self.phrases), np.intp)
        token_attributes[starts] = np.array([encode_match(phrase.match) for phrase in phrases], ATTRIBUTES_DTYPE)
        token_types[starts] = ARABIC
        is_continuation = np.zeros(len(token_types), bool)
        is_continuation[[index for start, length, _ in phrases for index in range(start + 1, start + length)]] = True
        return is_continuation

    def _filter_tokens(self, token_attributes: np.ndarray, token_types: np.ndarray) -> np.ndarray:
        """Apply the preset's rules that remove tokens, and return a mask of the tokens that start a unit.

        The arguments and the result have shape (token_count,). The removed tokens are recorded in `dropped_by_rule`.
        """
        is_retained = ~self.is_phrase_continuation

        def drop_tokens(rule: Rule, token_mask: np.ndarray) -> None:
            self.dropped_by_rule[rule] = is_retained & token_mask
            np.logical_and(is_retained, ~token_mask, out=is_retained)

        if Rule.ARABIC_ONLY in self.preset.rules:
            drop_tokens(Rule.ARABIC_ONLY, (token_types != ARABIC) & (token_types != EMOJI))
        if Rule.REPEATED_WORDS in self.preset.rules:
            drop_tokens(Rule.REPEATED_WORDS, self._compute_repetition_mask(is_retained) & (token_types != EMOJI))
        if Rule.STOP_WORDS in self.preset.rules:
            drop_tokens(Rule.STOP_WORDS, token_attributes["kind"] == KIND_CODES[Kind.STOP])
        return is_retained

    def _compute_repetition_mask(self, is_retained: np.ndarray) -> np.ndarray:
        """Return a mask of the retained tokens with the same spelling as the previous two retained in their text.

        `is_retained` and the result have shape (token_count,).
        """
        token_indices = np.flatnonzero(is_retained)
        spelling_ids = self.vocabulary.spelling_ids.take(self.tokens.word_ids.take(token_indices))
        equals_next = spelling_ids[1:] == spelling_ids[:-1]
        triple_starts = np.flatnonzero(equals_next[1:] & equals_next[:-1])
        first_indices, third_indices = token_indices[triple_starts], token_indices[triple_starts + 2]
        is_repetition = np.zeros(len(is_retained), bool)
        is_repetition[third_indices] = (
            self.tokens.text_indices[first_indices] == self.tokens.text_indices[third_indices]
        )
        return is_repetition

    def _resolve_ambiguous_modifiers(self, unit_indices: np.ndarray) -> None:
        """Switch each modifier in `unit_indices` to its standalone match, unless a sentiment term is adjacent to it.

        For example, قوي means "very" next to a sentiment term, and "strong" anywhere else.
        """
        is_sentiment = self.has_kind(Kind.SENTIMENT)
        follows_term = self.has_neighbour(is_sentiment, unit_indices, -1)
        precedes_term = self.has_neighbour(is_sentiment, unit_indices, 1)
        standalone_indices = unit_indices[~(follows_term | precedes_term)]
        self._standalone_indices = standalone_indices  # which makes `get_matches` return their standalone matches
        matches = self.get_matches(standalone_indices)
        attributes = np.array([encode_match(match) for match in matches if match], ATTRIBUTES_DTYPE)
        self.kind[standalone_indices] = attributes["kind"]
        self.pos[standalone_indices] = attributes["pos"]
        self.flags[standalone_indices] = attributes["flags"]
        self.score[standalone_indices] = attributes["score"]


def _take_attributes(attributes: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """Return `attributes[indices]` for an array of ATTRIBUTES_DTYPE."""
    # A record is 8 bytes long, and NumPy copies plain integers much faster than records of the same size.
    return attributes.view(np.int64).take(indices).view(ATTRIBUTES_DTYPE)
