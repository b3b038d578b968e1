"""Property-based tests of the invariants that hold for every preset and stemmer."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.engine.explanation.breakdown import build_breakdowns
from analysis.engine.presets import PRESETS, STANDARD
from analysis.engine.scoring.features import TOTAL_SCORE_COLUMN
from analysis.engine.scoring.incremental import ScoredTexts
from analysis.engine.scoring.matching import Matcher
from analysis.engine.scoring.pipeline import score_texts
from lexicon.arabic.tokenise import tokenise
from lexicon.entries import Entry, Form, Kind, Pos, Snapshot
from lexicon.formats import builtin
from tests.texts import SENTENCE_STRATEGY, TEXT_STRATEGY, WORDS

STARTER_MATCHER = Matcher(builtin.load_starter_snapshot(), STANDARD)
# Only the entries that the generated texts can match, so that building a matcher for each example is fast.
SMALL_SNAPSHOT = Snapshot(
    form.entry
    for breakdown in build_breakdowns([*WORDS, "زي الفل", "ما زال", "حسبي الله ونعم الوكيل"], STARTER_MATCHER)
    for segment in breakdown.segments
    if segment.match
    for form in segment.match.indexed_forms
)
ALL_PRESETS = [
    *PRESETS.values(),
    *(replace(STANDARD, name=stemmer, stemmer=stemmer) for stemmer in ("snowball", "arlstem", "none")),
]
parametrize_matcher = pytest.mark.parametrize(
    "matcher", [Matcher(SMALL_SNAPSHOT, preset) for preset in ALL_PRESETS], ids=lambda matcher: matcher.preset.name
)


@parametrize_matcher
@given(text=TEXT_STRATEGY)
def test_a_breakdown_sums_to_its_score_and_covers_its_text(matcher, text):
    [breakdown] = build_breakdowns([text], matcher, with_preprocessing=True)
    assert sum(term.contribution for term in breakdown.terms) == pytest.approx(breakdown.score)
    assert breakdown.score == score_texts([text], matcher)[0] == breakdown.features[TOTAL_SCORE_COLUMN]
    assert "".join(segment.text for segment in breakdown.segments) == text
    assert [segment.text for segment in breakdown.segments if segment.term] == [term.text for term in breakdown.terms]


@parametrize_matcher
@given(texts=st.lists(TEXT_STRATEGY, max_size=5))
@settings(max_examples=60)
def test_a_text_scores_the_same_alone_and_in_a_batch(matcher, texts):
    assert score_texts(texts, matcher).tolist() == [score_texts([text], matcher)[0] for text in texts]


@parametrize_matcher
@given(
    text=SENTENCE_STRATEGY,
    marks=st.lists(st.tuples(st.integers(0, 80), st.sampled_from("\u064e\u0651\u0670\u0640\u200e\u200f\u202b\ufeff"))),
)
@settings(max_examples=60)
def test_diacritics_tatweel_and_bidi_marks_never_change_a_score(matcher, text, marks):
    marked_text = text
    for index, mark in marks:
        marked_text = marked_text[:index] + mark + marked_text[index:]
    assert score_texts([marked_text], matcher) == score_texts([text], matcher)


TERM_STRATEGY = st.lists(st.sampled_from([*WORDS, "تحديث", "جميل", "عجب"]), min_size=1, max_size=2).map(" ".join)
ENTRY_STRATEGY = st.builds(
    Entry,
    key=st.sampled_from([*sorted(SMALL_SNAPSHOT.entries), "new", "newer"]),
    term=TERM_STRATEGY,
    score=st.integers(-5, 5),
    kind=st.sampled_from([Kind.SENTIMENT] * 5 + list(Kind)),
    pos=st.sampled_from(["", *Pos]),
    forms=st.lists(st.builds(Form, TERM_STRATEGY), max_size=2).map(tuple),
    layer=st.integers(1, 2),
)


@parametrize_matcher
@given(
    texts=st.lists(SENTENCE_STRATEGY, min_size=4, max_size=10),
    edits=st.lists(st.tuples(ENTRY_STRATEGY, st.booleans()), max_size=4),
)
@settings(max_examples=80)
def test_rescoring_after_edits_equals_scoring_all_texts(matcher, texts, edits):
    scored = ScoredTexts(tokenise([*texts, " ".join(WORDS)]), matcher)
    for entry, should_delete in edits:
        assert scored.occurrences  # caches them, so that the edit updates them incrementally
        scored = scored.rescore_for_edits({entry.key: None if should_delete else entry})
    expected = ScoredTexts(scored.tokens, Matcher(scored.matcher.snapshot, matcher.preset))
    assert scored.scores.tolist() == expected.scores.tolist()
    assert np.array_equal(scored.occurrences.contributions, expected.occurrences.contributions)
