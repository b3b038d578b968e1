"""Explain a text's score term by term, from the same arrays that produced the score."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple, TypedDict

import numpy as np

from analysis.engine.presets import Rule, Stemmer
from analysis.engine.scoring import morphology
from analysis.engine.scoring.features import compute_features
from analysis.engine.scoring.matching import SCORE_SCALE, Match, Matcher
from analysis.engine.scoring.pipeline import analyse_texts, compute_total_scores
from analysis.engine.scoring.terms import NO_CAUSE, Effect, Terms
from analysis.engine.scoring.units import Units
from arsa_site.core.messages import Message
from arsa_site.core.messages import gettext_noop as _
from lexicon.arabic.normalise import strip_marks
from lexicon.arabic.stem import load_stemmer
from lexicon.arabic.tokenise import PUNCTUATION
from lexicon.entries import SCORED_KINDS, Kind


def simplify_number(score: float) -> float:
    """Return `score` as an int if it is a whole number, so that it is written as 2 rather than 2.0."""
    return int(score) if score.is_integer() else score


class RuleStep(NamedTuple):
    """One effect of a rule on one term."""

    effect: Effect
    cause: str  # the word that triggered it, as written, or ""
    contribution: float  # the term's contribution after this step, in score points

    @property
    def message(self) -> Message:
        return Message(self.effect.label, {"cause": self.cause})


class TermJson(TypedDict):
    """A `Term` as the API, the exports and `arsa score` write it."""

    start: int
    end: int
    text: str
    entry: str  # the matched entry's head word
    score: float  # before any rule
    rules: list[str]  # an English description of each step
    adds: float  # the contribution, after all rules


class Term(NamedTuple):
    """One occurrence of a lexicon entry in a text, with the steps from its score to its contribution."""

    start: int  # `start` and `end` are character offsets in the original text
    end: int
    text: str
    match: Match
    steps: Sequence[RuleStep]
    contribution: float  # in score points

    @property
    def score(self) -> float:
        """The match's score before any rule, in score points."""
        return self.match.score / SCORE_SCALE

    def as_json(self) -> TermJson:
        return {
            "start": self.start,
            "end": self.end,
            "text": self.text,
            "entry": self.match.entry.term,
            "score": simplify_number(self.score),
            "rules": [step.effect.label % {"cause": step.cause} for step in self.steps],
            "adds": simplify_number(self.contribution),
        }

    @property
    def match_description(self) -> Message:
        """How the text matched the entry: exactly, as a phrase, by stem, as a spelling variant or by its affixes."""
        match, indexed_form = self.match, self.match.indexed_forms[0]
        if strip_marks(self.text) == strip_marks(indexed_form.form):
            return Message(_("exact") if indexed_form.form == indexed_form.entry.term else _("listed form"))
        if match.split is None:
            return Message(_("phrase"))
        prefix, stem, suffix = match.split
        if stem.startswith(morphology.STEM_PREFIX):
            return Message(_("same stem, %(stem)s"), {"stem": stem.removeprefix(morphology.STEM_PREFIX)})
        if prefix.text + stem + suffix.text == indexed_form.spelling:
            template = _("elongated %(form)s") if match.shortened_word else _("spelling of %(form)s")
            return Message(template, {"form": indexed_form.form, "word": match.shortened_word})
        return Message("%(parts)s", {"parts": " + ".join(filter(None, (prefix.text, stem, suffix.text)))})


class Segment(NamedTuple):
    """A substring of a text: a term, another word or phrase, or the spaces and punctuation between them."""

    text: str
    term: Term | None = None
    is_word: bool = False  # False only for spaces and punctuation
    match: Match | None = None

    @property
    def is_modifier(self) -> bool:
        """Whether it matches a negator, an intensifier, a diminisher, or a contrast or concession word."""
        return bool(self.match and self.match.entry.kind not in (*SCORED_KINDS, Kind.STOP))


class PreprocessingStep(NamedTuple):
    """The label of a preprocessing step, and the tokens that remain after it, separated by spaces."""

    label: str
    text: str


@dataclass
class Breakdown:
    """The explanation of one text's total score."""

    score: float
    terms: list[Term]  # in text order. Their contributions sum to `score`
    segments: list[Segment]  # their concatenation is the original text
    features: list[float]  # F1 to F10
    preprocessing: list[PreprocessingStep] = field(default_factory=list)


def build_breakdowns(texts: Sequence[str], matcher: Matcher, *, with_preprocessing: bool = False) -> list[Breakdown]:
    """Score `texts`, and return a breakdown of each. `Breakdown.preprocessing` is empty unless `with_preprocessing`.

    >>> from analysis.engine.presets import STANDARD
    >>> from lexicon.entries import Entry, Snapshot
    >>> lexicon = Snapshot([Entry("good", "جيد", 2), Entry("very", "جدا", kind=Kind.INTENSIFIER)])
    >>> [breakdown] = build_breakdowns(["فندق جيد جدا"], Matcher(lexicon, STANDARD))
    >>> [term] = breakdown.terms
    >>> term.start, term.end, term.score, [step.effect.value for step in term.steps], term.contribution
    (5, 8, 2.0, ['intensified'], 3.0)
    """
    terms = analyse_texts(texts, matcher, spans=True)
    rows = zip(
        texts,
        compute_total_scores(terms).tolist(),
        iter_terms_by_text(terms, texts),
        compute_features(terms).tolist(),
        pairwise(terms.units.tokens.bounds.tolist()),
        strict=True,
    )
    breakdowns = []
    for text, score, text_terms, features, token_bounds in rows:
        token_indices = range(*token_bounds)
        segments = _build_segments(text, text_terms, terms.units, token_indices)
        preprocessing = _trace_preprocessing(terms.units, token_indices) if with_preprocessing else []
        breakdowns.append(Breakdown(score, text_terms, segments, features, preprocessing))
    return breakdowns


def iter_terms_by_text(terms: Terms, texts: Sequence[str]) -> Iterator[list[Term]]:
    """Yield, for each of `texts`, its sentiment terms, its emoji, and any other terms that a rule affected.

    `terms` must be the result of analysing `texts` with `spans=True`.
    """
    unit_spans = compute_unit_spans(terms.units)
    steps_by_term = _collect_rule_steps(terms, texts, unit_spans)
    is_listed = terms.has_kind(Kind.SENTIMENT, Kind.EMOJI)
    is_listed[list(steps_by_term)] = True
    term_indices = np.flatnonzero(is_listed)
    unit_indices, text_indices = terms.unit_indices[term_indices], terms.text_indices[term_indices]
    rows = zip(
        term_indices.tolist(),
        text_indices.tolist(),
        unit_spans[unit_indices].tolist(),
        terms.units.get_matches(unit_indices),
        terms.contributions[term_indices].tolist(),
        strict=True,
    )
    listed_terms = [
        Term(start, end, texts[text_index][start:end], match, steps_by_term.get(term_index, ()), value / SCORE_SCALE)
        for term_index, text_index, (start, end), match, value in rows
        if match  # every term has one: this only narrows the type
    ]
    # `text_indices` is sorted, so each text's terms are one slice of the list.
    bounds = np.searchsorted(text_indices, np.arange(len(texts) + 1)).tolist()
    return (listed_terms[start:end] for start, end in pairwise(bounds))


def compute_unit_spans(units: Units) -> np.ndarray:
    """Return the start and end offsets of each unit in its original text, with shape (unit_count, 2).

    The texts must have been tokenised with `spans=True`.
    """
    token_spans = units.tokens.spans
    assert token_spans is not None
    unit_spans = token_spans[units.token_indices]
    # Extend each phrase to the end of its last token, unless it is not a unit because preprocessing removed it.
    first_indices = np.array(list(units.phrases), np.intp)
    last_indices = np.array([start + length - 1 for start, length, _match in units.phrases.values()], np.intp)
    is_unit = np.isin(first_indices, units.token_indices)
    phrase_unit_indices = np.searchsorted(units.token_indices, first_indices[is_unit])
    unit_spans[phrase_unit_indices, 1] = token_spans[last_indices[is_unit], 1]
    return unit_spans


def _collect_rule_steps(terms: Terms, texts: Sequence[str], unit_spans: np.ndarray) -> dict[int, list[RuleStep]]:
    """Return the steps of each term that a rule affected, by term index. `unit_spans` has shape (unit_count, 2)."""
    steps_by_term: dict[int, list[RuleStep]] = {}
    for effect, term_indices, contributions, cause_indices in terms.rule_applications:
        rows = zip(
            term_indices.tolist(),
            terms.text_indices[term_indices].tolist(),
            contributions.tolist(),
            cause_indices.tolist(),
            unit_spans[cause_indices].tolist(),
            strict=True,
        )
        for term_index, text_index, contribution, cause_index, (cause_start, cause_end) in rows:
            cause = "" if cause_index == NO_CAUSE else texts[text_index][cause_start:cause_end]
            steps_by_term.setdefault(term_index, []).append(RuleStep(effect, cause, contribution / SCORE_SCALE))
    return steps_by_term


def _build_segments(text: str, terms: list[Term], units: Units, token_indices: range) -> list[Segment]:
    """Split `text`, which has these `terms` and `token_indices`, into non-empty segments that cover all of it."""
    tokens = units.tokens
    assert tokens.spans is not None
    term_by_start = {term.start: term for term in terms}
    segments = []
    offset = 0  # the end of the previous segment
    for token_index in token_indices:
        start, end = tokens.spans[token_index].tolist()
        word_id = tokens.word_ids[token_index]
        term = term_by_start.get(start)
        is_inside_phrase = start < offset
        if is_inside_phrase or (tokens.types[word_id] == PUNCTUATION and not term):
            continue
        match = term.match if term else units.vocabulary.matches[word_id]
        if phrase := units.phrases.get(token_index):
            end = int(tokens.spans[token_index + phrase.token_count - 1, 1])
            match = phrase.match
        segments += [Segment(text[offset:start]), Segment(text[start:end], term, is_word=True, match=match)]
        offset = end
    segments.append(Segment(text[offset:]))
    return [segment for segment in segments if segment.text]


def _trace_preprocessing(units: Units, token_indices: range) -> list[PreprocessingStep]:
    """Return the text with `token_indices` as it is after each preprocessing step of the preset.

    The scorer has no such intermediate strings, so they are reconstructed from its results.
    """
    preset, vocabulary, word_ids = units.preset, units.vocabulary, units.tokens.word_ids
    # The current spelling of each remaining token, by token index.
    words = {index: vocabulary.surface_forms[word_ids[index]] for index in token_indices}
    steps = []

    def record_step(label: str) -> None:
        steps.append(PreprocessingStep(label, " ".join(words.values())))

    def drop_tokens(rule: Rule) -> None:
        if rule in units.dropped_by_rule:
            for index in [index for index in words if units.dropped_by_rule[rule][index]]:
                del words[index]
            record_step(rule.label)

    def replace_words(label: str, spellings: Sequence[str]) -> None:
        words.update(zip(list(words), spellings, strict=True))
        record_step(label)

    def shorten_word(word_id: int) -> str:
        match = vocabulary.matches[word_id]
        return (match and match.shortened_word) or vocabulary.normalised_forms[word_id]

    def stem_word(word_id: int, word: str) -> str:
        match = vocabulary.matches[word_id]
        if preset.stemmer == Stemmer.AFFIXES:
            return match.indexed_forms[0].spelling if match and match.entry.kind in SCORED_KINDS else word
        is_exempt = match and match.entry.kind != Kind.SENTIMENT
        return word if is_exempt else load_stemmer(preset.stemmer)(word)

    record_step(_("Split into words, without diacritics"))
    drop_tokens(Rule.ARABIC_ONLY)
    if Rule.SPELLING in preset.rules:
        replace_words(Rule.SPELLING.label, morphology.fold_spellings(list(words.values()), preset))
    if Rule.ELONGATION in preset.rules:
        replace_words(Rule.ELONGATION.label, [shorten_word(word_ids[index]) for index in words])
    drop_tokens(Rule.REPEATED_WORDS)
    drop_tokens(Rule.STOP_WORDS)
    replace_words(Stemmer(preset.stemmer).label, [stem_word(word_ids[index], word) for index, word in words.items()])
    return steps
