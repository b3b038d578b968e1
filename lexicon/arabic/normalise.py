"""Normalise Arabic text, with one function for each rule.

The rules preserve line breaks, so `apply_to_words` can normalise a whole vocabulary as one string.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence

import numpy as np
import regex

from lexicon.arabic import letters

# Matches one diacritic, tatweel, bidirectional or zero-width mark, variation selector or skin tone modifier.
MARK = regex.compile(rf"[\p{{Mn}}\p{{Me}}\p{{Cf}}\p{{Emoji_Modifier}}{letters.TATWEEL}\u06e5\u06e6\ufe70-\ufe7f]")

_COMPATIBILITY_FORMS = re.compile("[\ufb50-\ufdff\ufe80-\ufefc\uff01-\uff5e]+")
_ALEF_VARIANTS = dict.fromkeys((letters.ALEF_MADDA, letters.ALEF_HAMZA_ABOVE, letters.ALEF_HAMZA_BELOW), letters.ALEF)
_YEH_HAMZA_RUN = re.compile(f"{letters.YEH_HAMZA}[{letters.HAMZA}{letters.YEH_HAMZA}]*")
_REPEATED_LETTER = re.compile(r"([^\W\d])\1+")


def _replace_all(text: str, replacements: dict[str, str]) -> str:
    # On a long Arabic string, a few calls of `str.replace` are many times faster than `str.translate`.
    for old, new in replacements.items():
        text = text.replace(old, new)
    return text


def to_code_points(text: str) -> np.ndarray:
    """Return the code points of `text`, including lone surrogates, as a read-only uint32 array."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def from_code_points(code_points: np.ndarray) -> str:
    """Return the string for a uint32 array of code points."""
    return code_points.tobytes().decode("utf-32-le", "surrogatepass")


def strip_marks(text: str) -> str:
    """Remove diacritics, tatweel, invisible formatting characters and emoji modifiers from `text`."""
    return MARK.sub("", text)


def normalise_characters(text: str) -> str:
    """Replace presentation forms, full-width forms, homoglyphs and Arabic-Indic digits with standard characters."""
    text = _COMPATIBILITY_FORMS.sub(lambda match: strip_marks(unicodedata.normalize("NFKC", match[0])), text)
    return _replace_all(text, letters.HOMOGLYPHS | letters.DIGITS)


def fold_alef(text: str) -> str:
    """Replace each alef that has a hamza or a madda with a bare alef."""
    return _replace_all(text, _ALEF_VARIANTS)


def fold_teh_marbuta(text: str) -> str:
    """Replace each teh marbuta with heh."""
    return text.replace(letters.TEH_MARBUTA, letters.HEH)


def fold_hamza(text: str) -> str:
    """Reduce the alternative spellings of hamza on yeh or waw to one, and replace alef maksura with yeh.

    >>> fold_hamza("سيء") == fold_hamza("سئ") == fold_hamza("سىء") == "سيئ"
    True
    >>> fold_hamza("رائع")
    'رايع'
    """
    text = _replace_all(text, {letters.ALEF_MAKSURA: letters.YEH, letters.WAW_HAMZA: letters.WAW})
    text = text.replace(letters.ALEF + letters.YEH_HAMZA, letters.ALEF + letters.YEH)
    text = text.replace(letters.YEH + letters.HAMZA, letters.YEH_HAMZA)
    text = _YEH_HAMZA_RUN.sub(letters.YEH_HAMZA, text)
    # Put a yeh before each remaining yeh with hamza that lacks one.
    text = text.replace(letters.YEH + letters.YEH_HAMZA, letters.YEH_HAMZA)
    return text.replace(letters.YEH_HAMZA, letters.YEH + letters.YEH_HAMZA)


def collapse_long_runs(text: str) -> str:
    """Replace each run of three or more identical letters with one letter.

    >>> collapse_long_runs("sooo good 1000")
    'so good 1000'
    """
    # A regular expression with a backreference takes ten times as long.
    code_points = to_code_points(text)
    equals_next = code_points[1:] == code_points[:-1]
    triple_starts = np.flatnonzero(equals_next[1:] & equals_next[:-1]).tolist()
    letter_triple_starts = [index for index in triple_starts if text[index].isalpha()]
    if not letter_triple_starts:
        return text
    return from_code_points(np.delete(code_points, np.add.outer(letter_triple_starts, (1, 2))))


def collapse_all_runs(text: str) -> str:
    """Replace each run of two or more identical letters with one letter."""
    return _REPEATED_LETTER.sub(r"\1", text)


def fold_spelling(text: str) -> str:
    """Return the folded spelling of `text`, in which words are matched against entries.

    It has standard characters, one spelling of alef and hamza, and lower case. Teh marbuta is preserved, because it
    distinguishes words such as كرة (ball) and كره (hatred).
    """
    return fold_hamza(fold_alef(normalise_characters(text))).lower()


def compute_search_key(text: str) -> str:
    """Return a key that is equal for texts that differ only in spelling variants, marks, elongation or spacing.

    >>> compute_search_key("أَفْضَـل") == compute_search_key("افضل")
    True
    """
    return compute_search_keys([text])[0]


def compute_search_keys(texts: Sequence[str]) -> list[str]:
    """Return the search key of each of `texts`. This is faster than calling `compute_search_key` for each."""

    def normalise_text(text: str) -> str:
        return collapse_long_runs(fold_teh_marbuta(fold_spelling(strip_marks(text))))

    single_line_texts = [text.replace("\n", " ") for text in texts]
    return [" ".join(key.split()) for key in apply_to_words(normalise_text, single_line_texts)]


def apply_to_words(rule: Callable[[str], str], words: Sequence[str]) -> list[str]:
    """Return `rule` applied to each of `words`, using a single call. No word may contain a line break."""
    return rule("\n".join(words)).split("\n") if words else []
