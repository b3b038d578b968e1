"""Lazy access to every stage of scoring a collection of texts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analysis.engine.scoring.features import compute_features
from analysis.engine.scoring.matching import Matcher
from analysis.engine.scoring.pipeline import apply_rules
from analysis.engine.scoring.terms import Terms
from analysis.engine.scoring.vocabulary import KIND_CODES, Vocabulary
from lexicon.arabic.normalise import compute_search_keys
from lexicon.arabic.tokenise import ARABIC, EMOJI, FOREIGN, Tokens
from lexicon.entries import Entry, Kind


@dataclass
class AnalysedTexts:
    """Tokenised texts and a lexicon, with each result of scoring computed on first access and then cached.

    >>> from analysis.engine.presets import STANDARD
    >>> from lexicon.arabic.tokenise import tokenise
    >>> from lexicon.entries import Snapshot
    >>> matcher = Matcher(Snapshot([Entry("good", "جيد", 2)]), STANDARD)
    >>> analysed = AnalysedTexts(tokenise(["فندق جيد", "غرفة جيدة"]), matcher)
    >>> analysed.term_token_indices.tolist(), [entry.key for entry in analysed.entries]
    ([1, 3], ['good', 'good'])
    """

    tokens: Tokens
    matcher: Matcher
    texts: Sequence[str] = ()  # the original texts, which only methods with their own tokeniser require

    @cached_property
    def spellings(self) -> list[str]:
        """The search key of each word, which its spelling variants share, indexed like `tokens.words`.

        A word whose search key is empty is its own spelling.
        """
        words = self.tokens.words
        return [key or word for key, word in zip(compute_search_keys(words), words, strict=True)]

    @cached_property
    def most_frequent_forms(self) -> np.ndarray:
        """For each word, the id of the most frequent word with the same search key, with shape (word_count,)."""
        frequencies = np.bincount(self.tokens.word_ids, minlength=len(self.spellings))
        # In ascending order of frequency, the most frequent variant is the last to be written to the dict.
        ascending_word_ids = np.argsort(frequencies, kind="stable").tolist()
        word_id_by_spelling = {self.spellings[word_id]: word_id for word_id in ascending_word_ids}
        return np.array([word_id_by_spelling[spelling] for spelling in self.spellings], np.intp)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.tokens, self.matcher)

    @cached_property
    def terms(self) -> Terms:
        """The terms of all texts, with the preset's rules applied."""
        return apply_rules(self.tokens, self.vocabulary)

    @cached_property
    def features(self) -> np.ndarray:
        """The lexicon features F1 to F10, as floats of shape (text_count, 10)."""
        return compute_features(self.terms)

    @cached_property
    def term_token_indices(self) -> np.ndarray:
        """The index of each term's first token, with shape (term_count,)."""
        return self.terms.units.token_indices[self.terms.unit_indices]

    @cached_property
    def entries(self) -> list[Entry | None]:
        """The lexicon entry that each term matched, indexed by term."""
        return [match and match.entry for match in self.terms.units.get_matches(self.terms.unit_indices)]

    def compute_effect_mask(self, *effects: str) -> np.ndarray:
        """Return a mask of shape (term_count,) of the terms to which a rule applied any of `effects`."""
        is_affected = np.zeros(len(self.terms.unit_indices), bool)
        for application in self.terms.rule_applications:
            if application.effect in effects:
                is_affected[application.term_indices] = True
        return is_affected

    def compute_word_mask(self, *excluded_kinds: Kind) -> np.ndarray:
        """Return a mask of shape (token_count,) of the words and emoji whose entry has none of `excluded_kinds`.

        Numbers and punctuation are always False.
        """
        is_excluded = np.isin(self.vocabulary.attributes["kind"], [KIND_CODES[kind] for kind in excluded_kinds])
        is_word_or_emoji = np.isin(self.tokens.types, (ARABIC, FOREIGN, EMOJI))
        return (is_word_or_emoji & ~is_excluded)[self.tokens.word_ids]
