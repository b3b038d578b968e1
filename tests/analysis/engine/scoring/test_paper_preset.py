"""The preset `paper`, against the hybrid paper's Table 5 and section 4.6.1, with sentences written for the tests."""

import pytest

from analysis.engine.explanation.breakdown import build_breakdowns
from analysis.engine.presets import PAPER, Rule, Stemmer
from analysis.engine.scoring.matching import Matcher
from analysis.engine.scoring.pipeline import score_texts
from lexicon.entries import Entry, Form, Kind, Snapshot

ENTRIES = [
    Entry("a", "جميل", 4, forms=(Form("بهي", confirmed=False), Form("وسيم"))),
    Entry("b", "فاشل", -3),
    Entry("c", "نظيف", 2),
    Entry("d", "النظيف", 5),
    Entry("e", "😍", 3, Kind.EMOJI),
    Entry("f", ":(", -2, Kind.EMOJI),
]
MATCHER = Matcher(Snapshot(ENTRIES), PAPER)


@pytest.mark.parametrize(
    ("step", "text", "expected_text"),
    [
        (Rule.ARABIC_ONLY, "الفُنْدُقُ (Hotel) نظيفٌ!! 😍 :(", "الفندق نظيف 😍 :("),
        (Rule.SPELLING, "أجمل إقامة آمنة", "اجمل اقامه امنه"),
        (Rule.ELONGATION, "جمييييل والله", "جميل والله"),
        (Rule.REPEATED_WORDS, "جميل جميل جميل جميل فندق جميل", "جميل جميل فندق جميل"),
        (Rule.STOP_WORDS, "هذا من الفنادق التي لا تنسى", "الفنادق لا تنسى"),
        (Stemmer.ISRI, "الفنادق جميلة جدا", "ندق جمل جدا"),
    ],
    ids=["non-Arabic", "spelling", "elongation", "repeated words", "stop words", "intensifiers are not stemmed"],
)
def test_each_preprocessing_step_produces_the_expected_text(step, text, expected_text):
    [breakdown] = build_breakdowns([text], MATCHER, with_preprocessing=True)
    assert dict(breakdown.preprocessing)[step.label] == expected_text


@pytest.mark.parametrize(
    ("text", "expected_score"),
    [
        pytest.param("جميل وفاشل", 1, id="scores are summed"),
        pytest.param("ليس جميلا", -4, id="a negator reverses the sign"),
        pytest.param("ليس في هذا جميل", -4, id="negation skips stop words"),
        pytest.param("ليس الفندق جميلا", 4, id="any other word blocks negation"),
        pytest.param("لكن جميل", -4, id="a negator in the stop list is kept"),
        pytest.param("جميل جدا", 8, id="a following intensifier doubles the score"),
        pytest.param("وايد فاشل", -6, id="a preceding intensifier doubles the score"),
        pytest.param("جدا جميل جدا", 8, id="two intensifiers apply once"),
        pytest.param("مش جميل جدا", -8, id="intensifying preserves negation"),
        pytest.param("لا 😍😍😍 جدا :(", 7, id="modifiers do not affect emoji"),
        pytest.param("جميل جميل جميل جميل", 8, id="a repeated word counts twice"),
        pytest.param("نظيف", 2, id="an exact form takes precedence"),
        pytest.param("النظيفة", 3.5, id="a stem match scores the mean of its entries"),
        pytest.param("وسيم بهي", 4, id="only confirmed synonyms score"),
    ],
)
def test_each_scoring_rule_produces_the_expected_score(text, expected_score):
    assert score_texts([text], MATCHER).tolist() == [expected_score]


def test_the_ten_features_match_a_worked_example():
    [breakdown] = build_breakdowns(["الفندق جميل جدا والسرير نظيف والمطعم فاشل في المساء"], MATCHER)
    assert breakdown.features == [10, -3, 2, 1, 2 / 8, 1 / 8, 1, 1, 7, 8]
