"""Segment Arabic words into prefix, stem and suffix, using the clitics and inflections of each part of speech.

A paradigm is a class of stems that take the same affixes, and is represented by one bit. Each affix and each stem
has a bit mask of its paradigms. A segmentation is valid only if the prefix, the stem and the suffix have a paradigm
in common. Sharing a root is never enough for a match. All strings are in folded spelling: see `fold_spelling`.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from itertools import compress, product
from typing import NamedTuple

import numpy as np

from lexicon.arabic import letters
from lexicon.arabic.normalise import to_code_points

(
    FIXED,  # takes only a conjunction as a prefix
    PARTICLE,  # also takes a pronoun suffix: لكنها, فيه
    NOUN,
    DEFINITE_NOUN,
    FEMININE,  # a noun that ends in teh marbuta; the stem omits that letter
    DEFINITE_FEMININE,
    ADJECTIVE,
    DEFINITE_ADJECTIVE,
    SHORT_NOUN,  # two letters; takes few affixes, because such a stem occurs inside many unrelated words
    PAST,
    PAST_BOUND,  # the first-person stem, where it differs from the third-person stem: أحببت, حبيت
    PAST_SH,  # the past tense inside the negative circumfix م...ش
    PRESENT_ANY,  # the present tense; the stem omits the initial yeh
    PRESENT_LAM,  # likewise, for a stem that starts with lam: the first-person alef would spell the article
    PRESENT_SH,  # the present tense inside the negative circumfix
    WITH_HEH,  # a word listed with a final heh, which may be a teh marbuta; the stem omits that letter
) = (1 << bit for bit in range(16))
PRESENT = PRESENT_ANY | PRESENT_LAM
DEFINITE = DEFINITE_NOUN | DEFINITE_FEMININE | DEFINITE_ADJECTIVE
ALL_PARADIGMS = (WITH_HEH << 1) - 1


class Affix(NamedTuple):
    """A prefix or suffix, which may consist of several morphemes."""

    text: str
    paradigms: int  # bit mask of the paradigms that take it
    negating_paradigms: int  # bit mask of the paradigms in which it negates the stem


NO_AFFIX = Affix("", ALL_PARADIGMS, 0)

# (prefix, stem, suffix). It is a plain tuple because one is created for every candidate in a vocabulary.
type Segmentation = tuple[Affix, str, Affix]
# (affix texts, bit mask of the paradigms that take them, whether they negate the stem)
type _AffixRule = tuple[list[str], int, bool]


def _expand(*slots: str) -> list[str]:
    """Return every concatenation of one option from each slot. Spaces separate the options, and "-" is empty.

    >>> _expand("- a", "b c")
    ['b', 'c', 'ab', 'ac']
    """
    return ["".join(options).replace("-", "") for options in product(*(slot.split() for slot in slots))]


_CONJUNCTION = "- و ف"
_PERSON = "ي ت ن ا"
_POSSESSIVE = "ه ها هم هن ك كم ي نا و"
_OBJECT = "- ه ها هم ك كم ني نا لي"
_SUBJECT_PAST = "- ت نا و تو تم تي"
_SUBJECT_PRESENT = "- ون و ين ي"
_NOMINAL = NOUN | FEMININE | ADJECTIVE | WITH_HEH

_PREFIX_RULES: tuple[_AffixRule, ...] = (
    (_expand(_CONJUNCTION), ALL_PARADIGMS & ~(DEFINITE | PRESENT | PRESENT_SH), False),
    (_expand(_CONJUNCTION, "ب ل"), _NOMINAL, False),
    (_expand("- و", "يا"), _NOMINAL, False),
    (_expand(_CONJUNCTION, "ال بال كال لل هال بهال عال"), DEFINITE | SHORT_NOUN | WITH_HEH, False),
    (_expand(_CONJUNCTION, "- س ب ح ه ك", "ي ت ن") + _expand(_CONJUNCTION, "دي"), PRESENT | PRESENT_SH, False),
    (_expand(_CONJUNCTION, "- س ب ح ه", "ا") + _expand(_CONJUNCTION, "ب"), PRESENT_ANY | PRESENT_SH, False),
    (_expand(_CONJUNCTION, "لي لت لن"), PRESENT, False),
    (_expand("- و", "ما لا لم"), PAST | PAST_BOUND, True),
    (_expand("- و", "ما لا لم لن ماب ماك ماد", _PERSON) + _expand("- و", "مي مبي مدي"), PRESENT, True),
    (_expand("- و", "ما لا ماب"), PRESENT_ANY, True),
    (_expand("- و", "م ما"), PAST_SH, True),
    (_expand("- و", "م ما", "- ب ك", "- " + _PERSON), PRESENT_SH, True),
    (_expand("- و", "مش مو غير ما"), ADJECTIVE, True),
    (_expand("- و", "الغير"), DEFINITE_ADJECTIVE, True),
    (_expand("- و", "لا بلا"), NOUN | FEMININE, True),
)
_SUFFIX_RULES: tuple[_AffixRule, ...] = (
    ([""], ALL_PARADIGMS & ~(FEMININE | DEFINITE_FEMININE | PAST_BOUND | PAST_SH | PRESENT_SH | WITH_HEH), False),
    (_expand(_POSSESSIVE + " ني"), PARTICLE, False),
    (_expand(_POSSESSIVE + " ا") + _expand("ات", _POSSESSIVE), NOUN, False),
    (_expand("ات ين"), NOUN | DEFINITE_NOUN, False),
    (_expand("ة ه ات تين تان"), FEMININE | DEFINITE_FEMININE | ADJECTIVE | DEFINITE_ADJECTIVE, False),
    (_expand("ت ات", _POSSESSIVE), FEMININE, False),
    (_expand("ون ين ان"), ADJECTIVE | DEFINITE_ADJECTIVE, False),
    (_expand("ا ها هم"), ADJECTIVE, False),
    (_expand("ة"), WITH_HEH, False),
    (_expand(_SUBJECT_PAST, _OBJECT) + _expand("وا توا تة"), PAST, False),
    (_expand("نا تم تو", _OBJECT), PAST_BOUND, False),
    (_expand(_SUBJECT_PRESENT, _OBJECT) + _expand("وا"), PRESENT, False),
    (_expand(_SUBJECT_PAST, _OBJECT, "ش"), PAST_SH, True),
    (_expand(_SUBJECT_PRESENT, _OBJECT, "ش"), PRESENT_SH, True),
)

_ALPHABET = range(ord(letters.HAMZA), ord(letters.YEH) + 1)
_MAX_AFFIX_LENGTH = 6
_STEM_FILTER_MIN_WORDS = 5_000  # for fewer words, building the hash filter costs more time than it saves
_STEM_FILTER_SIZE = 1_000_003


class _AffixTrie:
    """A trie of affixes, stored as a transition table so that NumPy can match all words at once.

    `direction` is 1 for prefixes, and -1 for suffixes, which are matched from the last letter backwards. State 0
    means that no affix matches, and state 1 is the root. `affixes` and `paradigms` (uint16) are indexed by state, and
    `transitions` (uint16) by state and letter index.
    """

    def __init__(self, rules: Iterable[_AffixRule], direction: int) -> None:
        self.direction = direction
        paradigms_by_text: dict[str, int] = defaultdict(int)
        negating_paradigms_by_text: dict[str, int] = defaultdict(int)
        for texts, paradigms, is_negating in rules:
            for text in texts:
                paradigms_by_text[text] |= paradigms
                if is_negating:
                    negating_paradigms_by_text[text] |= paradigms

        paths = sorted({text[::direction][:length] for text in paradigms_by_text for length in range(len(text) + 1)})
        state_by_path = {path: state for state, path in enumerate(paths, 1)}
        self.affixes = [NO_AFFIX]
        for path in paths:
            text = path[::direction]
            self.affixes.append(Affix(text, paradigms_by_text[text], negating_paradigms_by_text[text]))
        self.paradigms = np.array([0, *(affix.paradigms for affix in self.affixes[1:])], np.uint16)
        self.transitions = np.zeros((len(self.affixes), len(_ALPHABET) + 1), np.uint16)
        for path in paths[1:]:
            self.transitions[state_by_path[path[:-1]], _ALPHABET.index(ord(path[-1]))] = state_by_path[path]

    def compute_states(self, letter_indices: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """Return the state of each word after each number of letters, as a uint16 array indexed [length, word].

        `positions` has, for each word, the index in `letter_indices` of the first letter to match.
        """
        states = np.ones((_MAX_AFFIX_LENGTH + 1, len(positions)), np.uint16)
        for length in range(_MAX_AFFIX_LENGTH):
            next_letters = letter_indices.take(positions + length * self.direction, mode="clip")
            states[length + 1] = self.transitions[states[length], next_letters]
        return states


_PREFIX_TRIE = _AffixTrie(_PREFIX_RULES, direction=1)
_SUFFIX_TRIE = _AffixTrie(_SUFFIX_RULES, direction=-1)


class _PackedWords(NamedTuple):
    """Words concatenated into one string, with a line break before and after each."""

    text: str
    letter_indices: np.ndarray  # uint8, for each character: its index in `_ALPHABET`, or `len(_ALPHABET)` if absent
    starts: np.ndarray  # for each word: the index in `text` of its first character
    ends: np.ndarray  # for each word: the index in `text` after its last character


def iter_segmentations(words: Sequence[str], stems: Container[str]) -> Iterator[tuple[int, Segmentation]]:
    """Yield `(index in words, segmentation)` for each way to split a word into a prefix, a stem and a suffix.

    The stem is in `stems`, and the prefix and the suffix have a paradigm in common. The caller must check that the
    stem belongs to one of those paradigms.

    >>> [(index, prefix.text, suffix.text) for index, (prefix, _, suffix) in iter_segmentations(["والجميلة"], {"جميل"})]
    [(0, 'وال', 'ة')]
    """
    text, letter_indices, starts, ends = _pack_words(words)
    stem_filter = None
    if len(words) > _STEM_FILTER_MIN_WORDS and isinstance(stems, Collection):
        stem_filter = _build_stem_filter(stems)
    prefix_states = _PREFIX_TRIE.compute_states(letter_indices, starts)
    suffix_states = _SUFFIX_TRIE.compute_states(letter_indices, ends - 1)
    suffix_paradigms = _SUFFIX_TRIE.paradigms.take(suffix_states)

    for prefix_length, states in enumerate(prefix_states):
        # A candidate is a word with a suffix length for which the prefix and the suffix share a paradigm.
        prefix_paradigms = _PREFIX_TRIE.paradigms.take(states)
        prefixed_words = np.flatnonzero(prefix_paradigms)
        suffix_lengths, columns = np.nonzero(suffix_paradigms[:, prefixed_words] & prefix_paradigms[prefixed_words])
        word_indices = prefixed_words[columns]
        if stem_filter is not None:
            hashes = _hash_spans(
                letter_indices, starts[word_indices] + prefix_length, ends[word_indices] - suffix_lengths
            )
            may_be_stem = stem_filter.take(hashes)
            word_indices = word_indices[may_be_stem]
            suffix_lengths = suffix_lengths[may_be_stem]

        stem_starts = (starts[word_indices] + prefix_length).tolist()
        stem_ends = (ends[word_indices] - suffix_lengths).tolist()
        candidates = [text[start:end] for start, end in zip(stem_starts, stem_ends, strict=True)]
        is_stem = np.fromiter(map(stems.__contains__, candidates), bool, len(candidates))
        word_indices = word_indices[is_stem]
        suffix_lengths = suffix_lengths[is_stem]

        prefixes = map(_PREFIX_TRIE.affixes.__getitem__, states[word_indices].tolist())
        suffixes = map(_SUFFIX_TRIE.affixes.__getitem__, suffix_states[suffix_lengths, word_indices].tolist())
        segmentations = zip(prefixes, compress(candidates, is_stem.tolist()), suffixes, strict=True)
        yield from zip(word_indices.tolist(), segmentations, strict=True)


def _pack_words(words: Iterable[str]) -> _PackedWords:
    text = "\n".join(["", *words, ""])
    code_points = to_code_points(text)
    line_breaks = np.flatnonzero(code_points == ord("\n"))
    # Unsigned subtraction wraps around, so every character outside the alphabet is clipped to `len(_ALPHABET)`.
    # Its column in a trie's transition table leads to state 0.
    letter_indices = np.minimum(code_points - _ALPHABET.start, len(_ALPHABET)).astype(np.uint8)
    return _PackedWords(text, letter_indices, starts=line_breaks[:-1] + 1, ends=line_breaks[1:])


def _build_stem_filter(stems: Collection[str]) -> np.ndarray:
    """Return a bool array that is true at the hash of each of `stems`. It rejects most strings that are not stems."""
    packed_stems = _pack_words(stems)
    stem_filter = np.zeros(_STEM_FILTER_SIZE, bool)
    stem_filter[_hash_spans(packed_stems.letter_indices, packed_stems.starts, packed_stems.ends)] = True
    return stem_filter


def _hash_spans(letter_indices: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Return a hash below `_STEM_FILTER_SIZE` for each span of `letter_indices`, from its length and four letters."""
    hashes = ends - starts
    for positions in (starts, np.minimum(starts + 1, ends - 1), (starts + ends) // 2, ends - 1):
        hashes = hashes * (len(_ALPHABET) + 1) + letter_indices.take(positions, mode="clip")
    return hashes % _STEM_FILTER_SIZE


def iter_stems(form: str, pos: str) -> Iterator[tuple[str, int]]:
    """Yield `(stem, paradigm bit mask)` for each stem to index `form` under, given its part of speech `pos`.

    If `pos` is "phrase" or empty, `form` takes the affixes of both nouns and adjectives.
    """
    if pos in ("preposition", "conjunction"):
        yield form, PARTICLE
    elif pos == "verb" and form.startswith(letters.YEH) and len(form) > 2:
        yield form, FIXED
        yield form[1:], (PRESENT_LAM if form[1] == letters.LAM else PRESENT_ANY) | PRESENT_SH
    elif pos == "verb":
        yield form, (PAST | PAST_SH) if len(form) > 2 else FIXED
        if form.endswith(letters.TEH) and len(form) > 3:
            yield form[:-1], PAST_BOUND
    elif pos not in ("noun", "adjective", "elative", "phrase", ""):
        yield from iter_fixed_stems(form)
    elif len(form) < 3:
        yield form, SHORT_NOUN
    elif form.endswith(letters.TEH_MARBUTA):
        yield form[:-1], FEMININE | DEFINITE_FEMININE
    else:
        noun_paradigms = 0 if pos in ("adjective", "elative") else NOUN | DEFINITE_NOUN
        adjective_paradigms = 0 if pos == "noun" else ADJECTIVE | DEFINITE_ADJECTIVE
        yield form, noun_paradigms | adjective_paradigms
        if form.endswith(letters.HEH) and len(form) > 3:
            yield form[:-1], WITH_HEH


def iter_fixed_stems(form: str) -> Iterator[tuple[str, int]]:
    """Yield `(stem, FIXED)` for a `form` that does not inflect, and again with any final teh marbuta as heh."""
    yield form, FIXED
    if form.endswith(letters.TEH_MARBUTA):
        yield form[:-1] + letters.HEH, FIXED


def strip_article(form: str) -> str:
    """Remove the definite article, which lexicons often include in a head word, from `form`.

    A word of up to four letters, such as الله, is returned unchanged.
    """
    return form[2:] if form.startswith(letters.ARTICLE) and len(form) > 4 else form


# Matches three or more identical letters, or two that are word-final or long vowels. A doubled consonant inside a
# word is part of its spelling: حدد is not حد.
_ELONGATED_RUN = re.compile(rf"([^\W\d])\1(?:\1+|$|(?<=[{letters.ALEF}{letters.WAW}{letters.YEH}]))")
_MAX_AMBIGUOUS_RUNS = 3  # later runs in a word are only shortened to one letter, which limits the combinations
_MAX_RUNS_PER_WORD = 40  # a word with more runs is skipped


def iter_shortened_spellings(words: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Yield `(index in words, spelling)` for each possible standard spelling of each elongated word.

    A run of one letter can stand for two letters, as in ممممل, or for one, as in جميييل.

    >>> list(iter_shortened_spellings(["bad", "goooood"]))
    [(1, 'good'), (1, 'god')]
    """
    code_points = to_code_points("\n".join(words))
    line_breaks = np.flatnonzero(code_points == ord("\n"))
    repeat_positions = np.flatnonzero(code_points[1:] == code_points[:-1])
    for word_index in np.unique(np.searchsorted(line_breaks, repeat_positions)).tolist():
        word = words[word_index]
        # `parts` alternates between the letter of a run and the text that follows the run.
        leading_text, *parts = _ELONGATED_RUN.split(word)
        if len(parts) > 2 * _MAX_RUNS_PER_WORD:
            continue
        spellings = [leading_text]
        for letter, following_text in zip(parts[::2], parts[1::2], strict=True):
            runs = (letter * 2, letter) if len(spellings) < 2**_MAX_AMBIGUOUS_RUNS else (letter,)
            spellings = [spelling + run + following_text for spelling in spellings for run in runs]
        yield from ((word_index, spelling) for spelling in spellings if spelling != word)
