"""Index a lexicon by stem, and find the best matching entries for words and phrases."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

from analysis.engine.presets import Preset, Rule, Stemmer
from analysis.engine.scoring import morphology
from analysis.engine.scoring.morphology import STEM_PREFIX
from lexicon.arabic import inflect
from lexicon.arabic.inflect import Segmentation
from lexicon.arabic.letters import ARTICLE, FEH, WAW
from lexicon.arabic.normalise import strip_marks
from lexicon.arabic.tokenise import tokenise
from lexicon.entries import SCORED_KINDS, Entry, Kind, Pos, Snapshot

SCORE_SCALE = 100  # scores are held as integer hundredths of a point, so that their sums are exact

# The bits of `Match.flags`.
NEGATED = 1  # the word has a negating prefix or suffix
AFTER_AND = 2  # the word has the prefix "and"
DEFINITE = 4  # the word has the definite article
BY_STEM = 8  # the word matches only through a stemmer's stem

# The cost of a match is 0 for the form itself, and 1 more per letter of its affixes. The lowest cost is the best.
_ELONGATION_COST = 0.5  # added if the word had to be shortened
_STEMMER_COST = 20  # the whole cost of a BY_STEM match

_MODIFIER_KINDS = frozenset(Kind) - SCORED_KINDS - {Kind.STOP}
_INFLECTED_MODIFIER_POS = (Pos.VERB, Pos.CONJUNCTION, Pos.PREPOSITION)
_PAPER_LAYER = 1_000  # above every real layer, so that the paper's word lists take precedence over any lexicon
_AND_PREFIXES = (WAW, FEH)
_INDEFINITE_PARADIGMS = ~inflect.DEFINITE
_VERBATIM_PREFIX = "="  # marks a phrase word that does not inflect


class IndexedForm(NamedTuple):
    """One form of a lexicon entry, as the index stores it under a stem or a phrase."""

    entry: Entry
    form: str  # as written in the lexicon
    spelling: str  # `form` normalised for the preset, or "" for a phrase
    paradigms: int  # a bit mask of the `inflect` paradigms whose affixes the stem can take
    precedence: tuple[bool, int, bool]  # a sort key: modifiers first, then higher layers, then head words


class Match(NamedTuple):
    """The best interpretation of a word or phrase: one or more equally ranked forms, whose entries share a kind."""

    indexed_forms: tuple[IndexedForm, ...]  # one per entry
    score: int  # the mean score of the entries, times SCORE_SCALE
    flags: int = 0  # NEGATED, AFTER_AND, DEFINITE and BY_STEM
    split: Segmentation | None = None  # the word's prefix, stem and suffix, or None for a phrase
    shortened_word: str = ""  # the word without its elongation, if it had to be shortened to match
    standalone_match: Match | None = None  # the meaning of a modifier such as قوي when no sentiment term is adjacent
    has_conflict: bool = False  # whether another entry has the same form with a different score

    @property
    def entry(self) -> Entry:
        """The first of the matched entries, which represents them all."""
        return self.indexed_forms[0].entry


# A phrase is a tuple of "phrase words": its normalised words, with _VERBATIM_PREFIX on those that do not inflect.
type PhraseWords = frozenset[tuple[str, int]]  # the (phrase word, flags) pairs that one word of a text matches
NO_PHRASE_WORDS: PhraseWords = frozenset()

# These two are plain tuples because they are built in the innermost loops, and a NamedTuple is slower to build.
type _Candidate = tuple[float, IndexedForm, int, Segmentation | None, str]  # cost, form, flags, split, shortened word
type _StemRecord = tuple[tuple[IndexedForm, ...], frozenset[tuple[str, int]]]  # forms, (phrase word, paradigms) pairs
_EMPTY_STEM_RECORD: _StemRecord = ((), frozenset())


class Matcher:
    """A lexicon snapshot indexed for one preset. It is not modified after construction.

    Attributes:
        index: By stem, the single-word forms and the phrase words that have that stem.
        phrases: By phrase, the forms that consist of it.
        phrase_continuations: By proper prefix of a phrase, the phrase words that can come next.

    >>> from analysis.engine.presets import STANDARD
    >>> matcher = Matcher(Snapshot([Entry("good", "جيد", 2)]), STANDARD)
    >>> words = ["فندق", "والجيد"]
    >>> matches, _phrase_words = matcher.match_words(words, words)
    >>> list(matches), matches[1].entry.key, matches[1].score, matches[1].flags == AFTER_AND | DEFINITE
    ([1], 'good', 200, True)
    """

    def __init__(self, snapshot: Snapshot, preset: Preset) -> None:
        self.snapshot = snapshot
        self.preset = preset
        self.morphology = morphology.build_morphology(preset)
        self.index: dict[str, _StemRecord] = {}
        self.phrases: dict[tuple[str, ...], tuple[IndexedForm, ...]] = {}
        self.phrase_continuations: dict[tuple[str, ...], frozenset[str]] = {}
        # With a stemmer, elongation is removed earlier, by `morphology.normalise_words`.
        self._should_shorten_words = Rule.ELONGATION in preset.rules and preset.stemmer == Stemmer.AFFIXES
        self._allows_attached_negation = Rule.ATTACHED_NEGATION in preset.rules
        self._add_entries([*snapshot.entries.values(), *(_load_paper_entries() if preset.paper_text else ())])

    def reindex_for_snapshot(self, snapshot: Snapshot) -> Self:
        """Return a matcher for `snapshot`, reindexing only the entries that differ from this matcher's."""
        if snapshot is self.snapshot:
            return self
        removed, added = snapshot.compute_diff(self.snapshot)
        matcher = copy(self)
        matcher.snapshot = snapshot
        # Shallow copies suffice, because the values are immutable.
        matcher.index = self.index.copy()
        matcher.phrases = self.phrases.copy()
        matcher.phrase_continuations = self.phrase_continuations.copy()
        matcher._remove_entries(removed)
        matcher._add_entries(added)
        return matcher

    def match_words(
        self, words: Sequence[str], surface_forms: Sequence[str]
    ) -> tuple[dict[int, Match], dict[int, PhraseWords]]:
        """Look up `words`, which are normalised for the preset, and return their matches and their phrase words.

        Both dicts are keyed by index in `words`, and omit the words that match nothing. `surface_forms` holds the
        same words as written, and is used only to break ties.
        """
        # Each word is tried as it is, and then in every shortened spelling.
        shortened = list(inflect.iter_shortened_spellings(words)) if self._should_shorten_words else []
        spellings = [*words, *(spelling for _word_index, spelling in shortened)]
        word_indices = [*range(len(words)), *(word_index for word_index, _spelling in shortened)]

        candidates_by_word: dict[int, list[_Candidate]] = defaultdict(list)
        phrase_words_by_word: dict[int, list[tuple[str, int]]] = defaultdict(list)
        for spelling_index, split in self.morphology.iter_splits(spellings, self.index):
            prefix, stem, suffix = split
            word_index = word_indices[spelling_index]
            # A split is valid for a stem if the prefix, the stem and the suffix have a paradigm in common. It is
            # negated if the affixes negate in every one of the common paradigms.
            affix_paradigms = prefix.paradigms & suffix.paradigms
            negating_paradigms = prefix.negating_paradigms | suffix.negating_paradigms
            if not self._allows_attached_negation:
                affix_paradigms &= ~negating_paradigms
            prefix_flags = AFTER_AND if prefix.text[:1] in _AND_PREFIXES else 0

            forms, phrase_words = self.index[stem]
            for phrase_word, paradigms in phrase_words:
                if common_paradigms := paradigms & affix_paradigms:
                    flags = prefix_flags if common_paradigms & ~negating_paradigms else prefix_flags | NEGATED
                    phrase_words_by_word[word_index].append((phrase_word, flags))
            for form in forms:
                if not (common_paradigms := form.paradigms & affix_paradigms):
                    continue
                flags = prefix_flags if common_paradigms & ~negating_paradigms else prefix_flags | NEGATED
                if not common_paradigms & _INDEFINITE_PARADIGMS:
                    flags |= DEFINITE
                spelling = spellings[spelling_index]
                is_shortened = spelling_index != word_index
                cost = _ELONGATION_COST if is_shortened else 0.0
                if spelling != form.spelling:
                    if stem[0] == STEM_PREFIX:
                        flags |= BY_STEM
                        cost = _STEMMER_COST
                    else:
                        cost += len(spelling) - len(stem)
                candidates_by_word[word_index].append((cost, form, flags, split, spelling if is_shortened else ""))

        matches = {
            word_index: self._select_best_match(candidates, surface_forms[word_index])
            for word_index, candidates in candidates_by_word.items()
        }
        return matches, {word_index: frozenset(pairs) for word_index, pairs in phrase_words_by_word.items()}

    def match_phrase(self, interpretations: Iterable[tuple[tuple[str, ...], int]]) -> Match | None:
        """Return the best match for a run of tokens, or None if none of its `interpretations` is a complete phrase.

        Each interpretation is a tuple of phrase words, paired with the flags of its first word.
        """
        # The flags serve as the cost, so that an interpretation without "and" or a negation ranks first.
        candidates = [
            (float(flags), form, flags, None, "")
            for phrase, flags in interpretations
            for form in self.phrases.get(phrase, ())
        ]
        return self._select_best_match(candidates, "") if candidates else None

    def collect_stems(self, entries: Iterable[Entry]) -> tuple[set[str], set[str]]:
        """Return the stems under which `entries` are indexed, and the longest phrase word of each of their phrases.

        A text can contain a phrase only if it contains that word, which is usually the phrase's rarest.
        """
        stems: set[str] = set()
        longest_phrase_words = set()
        for entry, form, words in self._iter_forms(entries):
            if len(words) == 1:
                stems.update(stem for stem, _paradigms in self._compute_word_stems(entry, form, words[0]))
                continue
            phrase = _build_phrase(entry, words)
            longest_phrase_words.add(max(phrase, key=len))
            stems.update(stem for word in phrase for stem, _paradigms in self._iter_phrase_word_stems(word))
        return stems, longest_phrase_words

    def _select_best_match(self, candidates: Sequence[_Candidate], surface_form: str) -> Match:
        """Merge the best of one or more `candidates` into a match that is independent of their order.

        Candidates are ranked by cost, then by precedence, then by whether `surface_form` contains the form exactly as
        the lexicon writes it. The remaining ties are broken by kind and flags, so that the merged forms share both.
        """
        if len(candidates) == 1:
            _cost, form, flags, split, shortened_word = candidates[0]
            return Match((form,), form.entry.score * SCORE_SCALE, flags, split, shortened_word)

        ranks = [
            (cost, form.precedence, strip_marks(form.form) not in surface_form, form.entry.kind, flags)
            for cost, form, flags, _split, _shortened_word in candidates
        ]
        best_rank = min(ranks)
        best_cost = best_rank[0]
        tied = [candidate for candidate, rank in zip(candidates, ranks, strict=True) if rank == best_rank]
        tied.sort(key=_get_candidate_sort_key)
        forms = tuple({form.entry.key: form for _, form, _, _, _ in tied}.values())
        mean_score = round(sum(form.entry.score for form in forms) * SCORE_SCALE / len(forms))

        standalone_match = None
        if forms[0].entry.kind in (Kind.INTENSIFIER, Kind.DIMINISHER) and not self.preset.paper_text:
            alternatives = [candidate for candidate in candidates if _is_standalone_meaning(candidate, best_cost)]
            standalone_match = self._select_best_match(alternatives, surface_form) if alternatives else None

        # Unrelated words often share a stemmer's stem, so different scores are no conflict in that case.
        scores = {form.entry.score for cost, form, _, _, _ in candidates if cost == best_cost and form.entry.is_scored}
        has_conflict = len(scores) > 1 and best_cost < _STEMMER_COST
        _cost, _form, flags, split, shortened_word = tied[0]
        return Match(forms, mean_score, flags, split, shortened_word, standalone_match, has_conflict)

    def _is_entry_enabled(self, entry: Entry) -> bool:
        """Return whether the preset uses `entry`."""
        if entry.kind == Kind.EMOJI:
            return Rule.EMOJI in self.preset.rules
        if entry.kind == Kind.EXPECTED:
            return Rule.EXPECTED_WORDS in self.preset.rules
        # The paper's word lists replace all of the lexicon's modifiers and stop words.
        return entry.kind == Kind.SENTIMENT or not self.preset.paper_text or entry.layer == _PAPER_LAYER

    def _iter_forms(self, entries: Iterable[Entry]) -> Iterator[tuple[Entry, str, tuple[str, ...]]]:
        """Yield `(entry, form, normalised words)` for each scoring form of `entries` that the preset uses."""
        forms = [(entry, form) for entry in entries if self._is_entry_enabled(entry) for form in entry.scoring_forms]
        tokens = tokenise([form for _entry, form in forms])
        words_by_form = tokens.to_word_tuples(morphology.normalise_words(tokens.words, self.preset))
        for (entry, form), words in zip(forms, words_by_form, strict=True):
            if len(words) == 1 or (words and Rule.PHRASES in self.preset.rules):
                yield entry, form, words

    def _compute_word_stems(self, entry: Entry, form: str, word: str) -> set[tuple[str, int]]:
        """Return the `(stem, paradigms)` pairs under which to index a single-word `form`, normalised as `word`."""
        uses_affixes = self.preset.stemmer == Stemmer.AFFIXES
        can_inflect = entry.kind not in _MODIFIER_KINDS or entry.pos in _INFLECTED_MODIFIER_POS
        # A stemmer is applied to scored entries only.
        if entry.kind == Kind.EMOJI or not can_inflect or not (uses_affixes or entry.is_scored):
            return set(inflect.iter_fixed_stems(word))
        stems = set(self.morphology.iter_stems(word, entry.pos))
        # A form that the lexicon lists with the definite article also matches without it.
        if uses_affixes and entry.is_scored and entry.pos != Pos.VERB and form.startswith(ARTICLE):
            stems.update(self.morphology.iter_stems(inflect.strip_article(word), entry.pos))
        return stems

    def _iter_phrase_word_stems(self, phrase_word: str) -> Iterator[tuple[str, int]]:
        """Yield the `(stem, paradigms)` pairs under which to index one word of a phrase."""
        if phrase_word.startswith(_VERBATIM_PREFIX) and len(phrase_word) > 1:  # "=" alone is punctuation
            return inflect.iter_fixed_stems(phrase_word[1:])
        return self.morphology.iter_phrase_stems(phrase_word)

    def _add_entries(self, entries: Iterable[Entry]) -> None:
        """Index every form of `entries`."""
        for entry, form, words in self._iter_forms(entries):
            precedence = (entry.kind not in _MODIFIER_KINDS, -entry.layer, form != entry.term)
            if len(words) > 1:
                self._add_phrase(_build_phrase(entry, words), IndexedForm(entry, form, "", 0, precedence))
                continue
            for stem, paradigms in self._compute_word_stems(entry, form, words[0]):
                forms, phrase_words = self.index.get(stem, _EMPTY_STEM_RECORD)
                self.index[stem] = (*forms, IndexedForm(entry, form, words[0], paradigms, precedence)), phrase_words

    def _add_phrase(self, phrase: tuple[str, ...], form: IndexedForm) -> None:
        """Store `form` under `phrase`, and index the phrase's prefixes and the stems of its words."""
        self.phrases[phrase] = (*self.phrases.get(phrase, ()), form)
        for length, next_word in enumerate(phrase[1:], 1):
            prefix = phrase[:length]
            self.phrase_continuations[prefix] = self.phrase_continuations.get(prefix, frozenset()) | {next_word}
        for phrase_word in phrase:
            for stem, paradigms in self._iter_phrase_word_stems(phrase_word):
                forms, phrase_words = self.index.get(stem, _EMPTY_STEM_RECORD)
                if (phrase_word, paradigms) not in phrase_words:
                    self.index[stem] = forms, phrase_words | {(phrase_word, paradigms)}

    def _remove_entries(self, entries: Iterable[Entry]) -> None:
        """Remove every form of `entries` from the index.

        A removed phrase's words and prefixes remain, since other phrases may share them. They cannot match alone.
        """
        for entry, form, words in self._iter_forms(entries):
            if len(words) == 1:
                for stem, _paradigms in self._compute_word_stems(entry, form, words[0]):
                    forms, phrase_words = self.index[stem]
                    self.index[stem] = _exclude_entry(forms, entry), phrase_words
            else:
                phrase = _build_phrase(entry, words)
                self.phrases[phrase] = _exclude_entry(self.phrases[phrase], entry)


def _build_phrase(entry: Entry, words: tuple[str, ...]) -> tuple[str, ...]:
    """Return the phrase words for the normalised `words` of a form. Only those of a scored `entry` inflect."""
    return words if entry.kind in SCORED_KINDS else tuple(_VERBATIM_PREFIX + word for word in words)


def _exclude_entry(forms: tuple[IndexedForm, ...], entry: Entry) -> tuple[IndexedForm, ...]:
    return tuple(form for form in forms if form.entry is not entry)


def _get_candidate_sort_key(candidate: _Candidate) -> tuple[str, str, str, Segmentation | tuple[()]]:
    """Return a key that orders equally ranked candidates independently of the order of the lexicon's entries."""
    _cost, form, _flags, split, _shortened_word = candidate
    return form.entry.term, form.entry.key, form.form, split or ()


def _is_standalone_meaning(candidate: _Candidate, max_cost: float) -> bool:
    """Return whether `candidate` is a sentiment term other than an adverb, with a cost of at most `max_cost`."""
    cost, form, _flags, _split, _shortened_word = candidate
    return cost <= max_cost and form.entry.kind == Kind.SENTIMENT and form.entry.pos != Pos.ADVERB


@cache
def _load_paper_entries() -> list[Entry]:
    """Return the hybrid paper's negators, intensifiers and stop words, as entries with an empty key."""
    word_lists = json.loads(Path(__file__).with_name("paper_lists.json").read_text("utf-8"))
    kind_by_list_name = {"negators": Kind.NEGATOR, "intensifiers": Kind.INTENSIFIER, "stop_words": Kind.STOP}
    return [
        Entry("", word, kind=kind, layer=_PAPER_LAYER)
        for list_name, kind in kind_by_list_name.items()
        for word in word_lists[list_name].split()
    ]
