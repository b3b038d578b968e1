"""Normalise words for a preset, and relate them to lexicon forms either by their affixes or through a stemmer."""

from collections.abc import Container, Iterator, Sequence
from typing import Protocol

from analysis.engine.presets import Preset, Rule, Stemmer
from lexicon.arabic import inflect, normalise
from lexicon.arabic.inflect import ALL_PARADIGMS, FIXED, NO_AFFIX, Segmentation
from lexicon.arabic.stem import load_stemmer

STEM_PREFIX = "~"  # marks a stemmer's stem in the index, so that it cannot collide with a whole word
_MIN_INFLECTED_LENGTH = 3  # a shorter word in a phrase is treated as a particle


class Morphology(Protocol):
    """A strategy for indexing lexicon forms by stem, and for finding those stems in the words of a text.

    `paradigms` is a bit mask of the inflection classes in `lexicon.arabic.inflect` whose affixes a stem can take.
    """

    def iter_stems(self, form: str, pos: str) -> Iterator[tuple[str, int]]:
        """Yield the `(stem, paradigms)` pairs under which to index a normalised `form` with part of speech `pos`."""

    def iter_phrase_stems(self, word: str) -> Iterator[tuple[str, int]]:
        """Yield the `(stem, paradigms)` pairs for one `word` of a phrase, whose part of speech is unknown."""

    def iter_splits(self, words: Sequence[str], stems: Container[str]) -> Iterator[tuple[int, Segmentation]]:
        """Yield `(index in words, (prefix, stem, suffix))` for every split of a word whose stem is in `stems`."""

    def build_stem_search_text(self, word: str) -> str:
        """Return a string that contains, as a substring, every stem that `iter_splits` could find for `word`."""


class AffixMorphology:
    """A `Morphology` that accepts the clitics and inflections that are valid for a form's part of speech."""

    iter_stems = staticmethod(inflect.iter_stems)
    iter_splits = staticmethod(inflect.iter_segmentations)
    build_stem_search_text = staticmethod(str)  # every stem is a substring of the word itself

    def iter_phrase_stems(self, word: str) -> Iterator[tuple[str, int]]:
        """Yield the stems of `word` as a particle if it is short, and otherwise as both a nominal and a verb."""
        if len(word) < _MIN_INFLECTED_LENGTH:
            yield word, inflect.PARTICLE
            return
        yield from inflect.iter_stems(inflect.strip_article(word), "")
        yield from inflect.iter_stems(word, "verb")


class StemmerMorphology:
    """A `Morphology` in which a word matches a form that it equals, or that has the same stem under a stemmer."""

    def __init__(self, stemmer_name: str) -> None:
        self.stem = load_stemmer(stemmer_name)

    def iter_stems(self, form: str, pos: str) -> Iterator[tuple[str, int]]:
        """Yield the whole `form` and then its stem, each with its paradigms. `pos` is ignored."""
        yield form, FIXED
        yield STEM_PREFIX + self.stem(form), ALL_PARADIGMS

    def iter_phrase_stems(self, word: str) -> Iterator[tuple[str, int]]:
        return self.iter_stems(word, "")

    def iter_splits(self, words: Sequence[str], stems: Container[str]) -> Iterator[tuple[int, Segmentation]]:
        """Yield a word's index and a split with no affixes, for the word and for its stem, if that is in `stems`."""
        for word_index, word in enumerate(words):
            for stem, _paradigms in self.iter_stems(word, ""):
                if stem in stems:
                    yield word_index, (NO_AFFIX, stem, NO_AFFIX)

    def build_stem_search_text(self, word: str) -> str:
        return f"{word} {STEM_PREFIX}{self.stem(word)}"


def build_morphology(preset: Preset) -> Morphology:
    return AffixMorphology() if preset.stemmer == Stemmer.AFFIXES else StemmerMorphology(preset.stemmer)


def fold_spellings(words: Sequence[str], preset: Preset) -> list[str]:
    """Return `words` with their spelling variants normalised as `preset` specifies."""
    if Rule.SPELLING not in preset.rules:
        return list(words)
    if preset.paper_text:
        return normalise.apply_to_words(lambda text: normalise.fold_teh_marbuta(normalise.fold_alef(text)), words)
    if preset.stemmer != Stemmer.AFFIXES:
        # Only the affix tables accept HEH in place of TEH_MARBUTA, so a stemmer needs the two letters merged.
        return normalise.apply_to_words(lambda text: normalise.fold_teh_marbuta(normalise.fold_spelling(text)), words)
    return normalise.apply_to_words(normalise.fold_spelling, words)


def normalise_words(words: Sequence[str], preset: Preset) -> list[str]:
    """Return `words` as the matcher looks them up: with normalised spelling and, for a stemmer, without elongation.

    Affix matching keeps elongation at this stage, because it later tries each run as both one letter and two.
    """
    folded_words = fold_spellings(words, preset)
    if Rule.ELONGATION in preset.rules and preset.stemmer != Stemmer.AFFIXES:
        return normalise.apply_to_words(normalise.collapse_long_runs, folded_words)
    return folded_words
