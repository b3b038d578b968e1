"""Extract from texts the words and word pairs that could become new lexicon entries.

The starter lexicon is the reference, whichever lexicon is being edited. It groups the forms of a word, identifies
phrases, and supplies a plausible score and part of speech.
"""

import re
from collections.abc import Collection
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np

from analysis.engine.presets import STANDARD
from analysis.engine.scoring.incremental import ScoredTexts
from analysis.engine.scoring.matching import NEGATED, Matcher
from analysis.engine.scoring.occurrences import INSIDE_PHRASE, UNKNOWN
from analysis.engine.scoring.vocabulary import KIND_CODES, POS_CODES, UNMATCHED_KIND_CODE
from lexicon.arabic.letters import WAW, YEH
from lexicon.arabic.normalise import (
    apply_to_words,
    collapse_long_runs,
    compute_search_keys,
    fold_spelling,
    normalise_characters,
    strip_marks,
)
from lexicon.arabic.tokenise import ARABIC, EMOJI, NUMBER, Tokens
from lexicon.entries import SCORED_KINDS, Entry, Kind, Origin, Pos
from lexicon.formats import builtin

MIN_REVIEW_COUNT = 3  # the minimum number of reviews in which a candidate must occur
NO_INDEX = -1
_MIN_WORD_LENGTH = 3  # of an unknown word that may become an entry
# The definite article with its clitics, if at least three letters follow. MULTILINE is for `apply_to_words`, which
# joins many words with line breaks.
_ARTICLE_PREFIX = re.compile("^[وف]?(?:[بك]?ال|لل|هال)(?=...)", re.MULTILINE)


def find_reference_score(term: str) -> int | None:
    """Return the starter lexicon's score for the word `term`, which is 0 for a function word.

    Return None if the starter lexicon lacks the word, or scores it only when it is negated.
    """
    entry = _find_reference_entry(term)
    return entry.score if entry and entry.kind != Kind.EXPECTED else None


def infer_pos(term: str, surface_form: str = "") -> str:
    """Return the likely part of speech of a new entry for `term`, or "" for an emoji or another non-word.

    `surface_form` is the word as it occurs in a text. If it has the definite article, `term` is not a verb.
    """
    if entry := _find_reference_entry(term):
        return entry.pos
    if " " in term:
        return Pos.PHRASE
    if not term.isalpha():
        return ""
    is_present_verb = term.startswith(YEH) and not _ARTICLE_PREFIX.match(surface_form)
    return Pos.VERB if is_present_verb else Pos.NOUN


def strip_clitics(word: str) -> str:
    """Return the likely head word of an unknown `word`, by removing elongation and the article with its clitics.

    >>> strip_clitics("وبالفندق")
    'فندق'
    """
    return _ARTICLE_PREFIX.sub("", collapse_long_runs(normalise_characters(word)))


class Candidates:
    """The lemmas and frequent word pairs of selected texts. They are independent of the lexicon being edited.

    A lemma is either a scored entry of the starter lexicon, or a group of the forms of a word that it lacks.

    Attributes:
        token_indices: int, shape (selected_count,). The index in `tokens` of each token of the selected texts.
        word_ids: int32, shape (selected_count,). The word id of each of those tokens.
        lemma_ids: int32, shape (selected_count,). The lemma that starts at each token, or NO_INDEX.
        span_lengths: int16, shape (selected_count,). The number of tokens in that lemma: more than 1 for a phrase.
        multipliers: float32, shape (selected_count,). The factor by which the context multiplies a score there.
        entries: A template for each lemma's new entry, indexed by lemma id.
        reference_lemma_count: The lemmas with a lower id than this are the starter lexicon's.
        topic_fractions: float, shape (lemma_count,). The fraction of each lemma's occurrences that suggest a topic or
            a name rather than an opinion.
        pair_token_indices: int, shape (pair_occurrence_count,). The index in `tokens` of each pair's first token.
        pair_ids: int, shape (pair_occurrence_count,). Which distinct pair occurs there.
    """

    def __init__(self, tokens: Tokens, text_indices: np.ndarray, excluded_words: Collection[str] = ()) -> None:
        """Analyse the texts with `text_indices`. `excluded_words` holds search keys, such as those of product names."""
        self.tokens = tokens
        self.token_indices = tokens.get_token_indices(text_indices)
        self.word_ids = tokens.word_ids.take(self.token_indices)
        reference = ScoredTexts(tokens.select(text_indices), _get_reference_matcher())
        occurrences, word_attributes = reference.occurrences, reference.vocabulary.attributes

        self.entries = [reference.matcher.snapshot.entries[keys[0]] for keys in occurrences.group_id_by_keys]
        self.reference_lemma_count = len(self.entries)
        is_unknown = occurrences.group_ids == UNKNOWN
        lemma_id_by_word = self._add_unknown_lemmas(self.word_ids[is_unknown], excluded_words)
        # A group id is a lemma id. Clipping converts the negative codes FUNCTION_WORD and INSIDE_PHRASE to NO_INDEX.
        self.lemma_ids = np.where(
            is_unknown, lemma_id_by_word.take(self.word_ids), occurrences.group_ids.clip(NO_INDEX)
        )

        # A span extends to the next token that is not inside a phrase.
        span_starts = np.flatnonzero(occurrences.group_ids != INSIDE_PHRASE)
        self.span_lengths = np.ones(len(self.word_ids), np.int16)
        self.span_lengths[span_starts] = np.diff(span_starts, append=len(self.word_ids))

        # An EXPECTED entry's score applies only where it is negated, so its multiplier is positive there and 0
        # elsewhere. The appended False is the item that NO_INDEX selects.
        is_expected = np.array([*(entry.kind == Kind.EXPECTED for entry in self.entries), False]).take(self.lemma_ids)
        self.multipliers = np.where(is_expected, (-occurrences.multipliers).clip(0), occurrences.multipliers)

        self.topic_fractions = self._compute_topic_fractions(word_attributes["pos"])
        self.pair_token_indices, self.pair_ids, self._first_token_by_pair = self._find_frequent_pairs(
            word_attributes["kind"], excluded_words
        )

    def build_word_entry(self, lemma_id: int) -> Entry:
        """Return a new entry for a lemma. It has the starter lexicon's score if it comes from there, and else 0."""
        entry = replace(self.entries[lemma_id], origin=Origin.SUGGESTION)
        return entry if lemma_id < self.reference_lemma_count else replace(entry, pos=infer_pos(entry.term))

    def build_pair_entry(self, pair_id: int) -> Entry:
        """Return a new phrase entry with a score of 0 for a pair, spelt as in the pair's first occurrence."""
        start = self._first_token_by_pair[pair_id]
        phrase = " ".join(self.tokens.words[word_id] for word_id in self.tokens.word_ids[start : start + 2])
        return Entry("", collapse_long_runs(normalise_characters(phrase)), pos=Pos.PHRASE, origin=Origin.SUGGESTION)

    def _add_unknown_lemmas(self, unknown_word_ids: np.ndarray, excluded_words: Collection[str]) -> np.ndarray:
        """Group unknown Arabic words and emoji into lemmas, and append one entry per lemma to `entries`.

        `unknown_word_ids` has one item per occurrence. Words that differ only in spelling, "and" or the article share
        a lemma, whose head word comes from the most frequent. Return lemma ids or NO_INDEX, with shape (word_count,).
        """
        tokens = self.tokens
        frequencies = np.bincount(unknown_word_ids, minlength=len(tokens.words))
        word_ids = np.flatnonzero((frequencies > 0) & np.isin(tokens.types, (ARABIC, EMOJI)))
        ranked_word_ids = word_ids[np.argsort(-frequencies[word_ids], kind="stable")].tolist()
        head_words = apply_to_words(strip_clitics, [tokens.words[word_id] for word_id in ranked_word_ids])

        lemma_ids = np.full(len(tokens.words), NO_INDEX, np.int32)
        lemma_id_by_key: dict[str, int] = {}
        for word_id, head_word, key in zip(ranked_word_ids, head_words, compute_search_keys(head_words), strict=True):
            # An initial WAW is treated as "and" only if the word without it is already a lemma.
            if key[:1] == WAW and key[1:] in lemma_id_by_key:
                key = key[1:]
            if key in excluded_words or (len(key) < _MIN_WORD_LENGTH and key.isalpha()):
                continue
            if key not in lemma_id_by_key:
                lemma_id_by_key[key] = len(self.entries)
                self.entries.append(Entry("", head_word, kind=Kind.SENTIMENT if key.isalpha() else Kind.EMOJI))
            lemma_ids[word_id] = lemma_id_by_key[key]
        return lemma_ids

    def _compute_topic_fractions(self, pos_codes: np.ndarray) -> np.ndarray:
        """Return the fraction of each lemma's occurrences that have the article or follow a preposition or a number.

        Names and topics often do so, and opinion words seldom do. `pos_codes` has shape (word_count,).
        """
        has_article = np.fromiter(map(bool, map(_ARTICLE_PREFIX.match, self.tokens.words)), bool)
        precedes_topic = (self.tokens.types == NUMBER) | (pos_codes == POS_CODES[Pos.PREPOSITION])
        # Rolling by 1 gives each token the value of the previous token.
        is_topic = has_article.take(self.word_ids) | np.roll(precedes_topic.take(self.word_ids), 1)
        # `np.bincount` rejects negative values, so NO_INDEX is shifted to bin 0, which is then discarded.
        bins = self.lemma_ids + 1
        return np.bincount(bins, is_topic)[1:] / np.bincount(bins)[1:].clip(1)

    def _find_frequent_pairs(
        self, kind_codes: np.ndarray, excluded_words: Collection[str]
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Find the bigrams of a content word or negator and a content word that occur at least MIN_REVIEW_COUNT times.

        `kind_codes` has shape (word_count,). Return the first token index and the pair id of each occurrence, and the
        first token index of each distinct pair's first occurrence.
        """
        tokens = self.tokens
        # These arrays have shape (word_count,).
        spellings, spelling_ids = np.unique(np.array(compute_search_keys(tokens.words), object), return_inverse=True)
        is_excluded = np.array([spelling in excluded_words for spelling in spellings], bool)[spelling_ids]
        content_kind_codes = [UNMATCHED_KIND_CODE, *(KIND_CODES[kind] for kind in SCORED_KINDS)]
        is_content = (tokens.types == ARABIC) & np.isin(kind_codes, content_kind_codes) & ~is_excluded
        can_start_pair = is_content | (kind_codes == KIND_CODES[Kind.NEGATOR])

        text_indices = tokens.text_indices.take(self.token_indices)
        starts = np.flatnonzero(
            can_start_pair.take(self.word_ids[:-1])
            & is_content.take(self.word_ids[1:])
            & (text_indices[:-1] == text_indices[1:])
        )
        # Encoding each pair of spellings as one integer lets `np.unique` count them.
        codes = spelling_ids.take(self.word_ids[starts]) * len(spellings) + spelling_ids.take(self.word_ids[starts + 1])
        _codes, code_indices, counts = np.unique(codes, return_inverse=True, return_counts=True)
        is_frequent = counts[code_indices] >= MIN_REVIEW_COUNT
        token_indices = self.token_indices[starts[is_frequent]]
        # A second `np.unique` renumbers the frequent pairs from 0.
        _codes, first_indices, pair_ids = np.unique(code_indices[is_frequent], return_index=True, return_inverse=True)
        return token_indices, pair_ids, token_indices[first_indices]


@cache
def _get_reference_matcher() -> Matcher:
    return Matcher(builtin.load_starter_snapshot(), STANDARD)


@lru_cache(maxsize=50_000)
def _find_reference_entry(term: str) -> Entry | None:
    """Return the starter lexicon's entry for the word `term` by itself, or None if it has none or `term` is negated."""
    matches, _phrase_words = _get_reference_matcher().match_words([fold_spelling(strip_marks(term))], [term])
    match = matches.get(0)
    if match is None or match.flags & NEGATED:
        return None
    return (match.standalone_match or match).entry
