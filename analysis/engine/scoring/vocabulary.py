"""Match the distinct words of a text collection against a lexicon, and hold the results in arrays by word id."""

import re
from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from analysis.engine.scoring import morphology
from analysis.engine.scoring.garbage_collection import pause_garbage_collection
from analysis.engine.scoring.matching import AFTER_AND, NO_PHRASE_WORDS, Match, Matcher, PhraseWords
from lexicon.arabic.letters import ARTICLE, FEH, WAW
from lexicon.arabic.normalise import collapse_all_runs, to_code_points
from lexicon.arabic.tokenise import EMOJI, PUNCTUATION, Tokens
from lexicon.entries import Kind, Pos

# Kinds and parts of speech, encoded for storage in arrays.
UNMATCHED_KIND_CODE = 0  # for a word that matches no entry
KIND_CODES = {kind: code for code, kind in enumerate(Kind, 1)}
POS_CODES: dict[str, int] = {"": 0} | {pos: code for code, pos in enumerate(Pos, 1)}
# What the rules need of a match. A record must be exactly 8 bytes long, because `Units` copies records as int64.
ATTRIBUTES_DTYPE = np.dtype(
    [("kind", "u1"), ("pos", "u1"), ("flags", "u1"), ("has_standalone_match", "?"), ("score", "i4")]
)
type WordAttributes = tuple[int, int, int, bool, int]  # one record of ATTRIBUTES_DTYPE
NO_PHRASE_WORDS_ID = 0

_UNMATCHED_ATTRIBUTES: WordAttributes = (UNMATCHED_KIND_CODE, 0, 0, False, 0)
_LIKELY_AND_PREFIX = re.compile(f"{WAW}...|{FEH}{ARTICLE}")
_MAX_STEMS_TO_SEARCH = 300  # for more stems than this, rematching every word is faster than searching for them


def encode_match(match: Match) -> WordAttributes:
    """Return `match` as a record of ATTRIBUTES_DTYPE."""
    entry = match.indexed_forms[0].entry
    kind_code = KIND_CODES[entry.kind]  # type: ignore[index]
    return kind_code, POS_CODES[entry.pos], match.flags, match.standalone_match is not None, match.score


class StemSearchIndex(NamedTuple):
    """A string with one line per word, in which a substring search finds the words that may have a given stem."""

    text: str  # with every run of a letter collapsed, so that elongated words are found too
    line_ends: np.ndarray  # the offset of each line break in `text`


class Vocabulary:
    """The result of all the string processing in scoring, which is done once per distinct word.

    The lists and arrays are indexed by word id, like `tokens.words`, and have length word_count.

    Attributes:
        surface_forms: Each word as written.
        types: uint8. Each word's token type, such as ARABIC or PUNCTUATION.
        normalised_forms: Each word as the matcher looks it up.
        spelling_ids: int64. The hash of each normalised form, for comparing spellings within one process.
        matches: object. Each word's `Match`, or None.
        attributes: ATTRIBUTES_DTYPE. Each word's match, encoded as numbers.
        phrase_word_set_ids: int32. The id of the set of phrase words that each word matches, or NO_PHRASE_WORDS_ID.
        phrase_word_sets: The id of each distinct set of phrase words. Ids count up from 0, in the dict's order.
    """

    def __init__(self, tokens: Tokens, matcher: Matcher) -> None:
        word_count = len(tokens.words)
        self.matcher = matcher
        self.surface_forms = tokens.words
        self.types = tokens.types
        self.normalised_forms = morphology.normalise_words(tokens.words, matcher.preset)
        self.spelling_ids = np.fromiter(map(hash, self.normalised_forms), np.int64, word_count)
        self.matches = np.full(word_count, None, object)
        self.attributes = np.zeros(word_count, ATTRIBUTES_DTYPE)
        self.phrase_word_set_ids = np.zeros(word_count, np.int32)
        self.phrase_word_sets: dict[PhraseWords, int] = {NO_PHRASE_WORDS: NO_PHRASE_WORDS_ID}
        self._update_matches(range(word_count))

    def update_for_matcher(self, matcher: Matcher) -> tuple[Self, list[int]]:
        """Return a copy for `matcher`, which has the same preset but an edited lexicon, and the affected word ids.

        Only a text that contains an affected word can have a different score.
        """
        removed, added = matcher.snapshot.compute_diff(self.matcher.snapshot)
        stems, edited_phrase_words = matcher.collect_stems([*removed, *added])
        word_ids = self._find_words_containing(stems)

        # The copy is made after the search, so that it shares the cached `stem_search_index`.
        updated = copy(self)
        updated.matcher = matcher
        updated.matches = self.matches.copy()
        updated.attributes = self.attributes.copy()
        updated.phrase_word_set_ids = self.phrase_word_set_ids.copy()
        updated.phrase_word_sets = self.phrase_word_sets.copy()
        updated._update_matches(word_ids)

        # A word is affected if its own match has changed, or if it can be a word of an edited phrase.
        word_sets = list(updated.phrase_word_sets)
        edited_set_ids = {
            set_id
            for set_id in np.unique(updated.phrase_word_set_ids[np.asarray(word_ids, np.intp)]).tolist()
            if any(phrase_word in edited_phrase_words for phrase_word, _flags in word_sets[set_id])
        }
        affected_word_ids = [
            word_id
            for word_id in word_ids
            if updated.matches[word_id] != self.matches[word_id]
            or updated.phrase_word_set_ids[word_id] in edited_set_ids
        ]
        return updated, affected_word_ids

    @cached_property
    def stem_search_index(self) -> StemSearchIndex:
        """The index for finding words by stem. It is independent of the lexicon, so updated copies share it."""
        text = collapse_all_runs("\n".join(map(self.matcher.morphology.build_stem_search_text, self.normalised_forms)))
        return StemSearchIndex(text, np.flatnonzero(to_code_points(text) == ord("\n")))

    def _find_words_containing(self, stems: set[str]) -> Sequence[int]:
        """Return the ascending ids of a superset of the words that can match any of `stems`."""
        if len(stems) > _MAX_STEMS_TO_SEARCH:
            return range(len(self.normalised_forms))
        text, line_ends = self.stem_search_index
        offsets = [match.start() for stem in stems for match in re.finditer(re.escape(collapse_all_runs(stem)), text)]
        # The number of line breaks before an offset is its line number, which is the word id.
        return np.unique(np.searchsorted(line_ends, offsets)).tolist()

    @pause_garbage_collection()
    def _update_matches(self, word_ids: Sequence[int]) -> None:
        """Look up the words with the ascending `word_ids`, and overwrite their items in the arrays."""
        normalised_forms, surface_forms = self.normalised_forms, self.surface_forms
        if len(word_ids) < len(normalised_forms):
            normalised_forms = [normalised_forms[word_id] for word_id in word_ids]
            surface_forms = [surface_forms[word_id] for word_id in word_ids]
        id_array = np.asarray(word_ids, np.intp)
        types = self.types[id_array]

        # Both dicts are keyed by index in `word_ids`.
        matches, phrase_words = self.matcher.match_words(normalised_forms, surface_forms)
        # Punctuation can have the same characters as an emoticon that the tokeniser rejected in this context.
        for index in np.flatnonzero(types == PUNCTUATION).tolist():
            matches.pop(index, None)
        # An emoji sequence that is not in the lexicon takes the match of its first emoji.
        unmatched_emoji_indices = [index for index in np.flatnonzero(types == EMOJI).tolist() if index not in matches]
        first_emoji = [normalised_forms[index][0] for index in unmatched_emoji_indices]
        emoji_matches, _phrase_words = self.matcher.match_words(first_emoji, first_emoji)
        matches |= {unmatched_emoji_indices[index]: match for index, match in emoji_matches.items()}

        self.matches[id_array] = None
        self.attributes[id_array] = _UNMATCHED_ATTRIBUTES
        self.phrase_word_set_ids[id_array] = NO_PHRASE_WORDS_ID
        # An unmatched word has no known stem, so its prefix "and" is guessed. A match overwrites the guess.
        has_and_prefix = np.fromiter(map(bool, map(_LIKELY_AND_PREFIX.match, normalised_forms)), bool)
        self.attributes["flags"][id_array[has_and_prefix]] = AFTER_AND

        matched_ids = id_array[list(matches)]
        # `np.fromiter` stores each Match as one object, whereas `np.array` would unpack it as a tuple.
        self.matches[matched_ids] = np.fromiter(matches.values(), object, len(matches))
        self.attributes[matched_ids] = np.fromiter(map(encode_match, matches.values()), ATTRIBUTES_DTYPE, len(matches))
        self.phrase_word_set_ids[id_array[list(phrase_words)]] = [
            self.phrase_word_sets.setdefault(word_set, len(self.phrase_word_sets)) for word_set in phrase_words.values()
        ]
