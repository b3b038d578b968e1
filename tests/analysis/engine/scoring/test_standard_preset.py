"""The preset `standard`, with the starter lexicon and with a small lexicon whose scores are fixed here."""

import json

import pytest

from analysis.engine.explanation.breakdown import build_breakdowns
from analysis.engine.presets import STANDARD
from analysis.engine.scoring.matching import Matcher
from analysis.engine.scoring.pipeline import score_texts
from lexicon.entries import Entry, Form
from lexicon.formats import builtin
from lexicon.polarity import get_polarity
from tests.cases import CASES_DIRECTORY

STARTER_MATCHER = Matcher(builtin.load_starter_snapshot(), STANDARD)
SMALL_SNAPSHOT = builtin.build_snapshot_on_base(
    [
        Entry("a", "جيد", 4, pos="adjective"),
        Entry("b", "سيء", -2, pos="adjective"),
        Entry("c", "أجمل", 4, pos="elative"),
        Entry("d", "يعمل", -2, "expected", "verb"),
        Entry("e", "جيد السمعة", 1, pos="phrase"),
        Entry("f", "قوي", 2, pos="adjective"),
    ]
)


def test_at_least_97_percent_of_the_sample_sentences_are_classified_correctly():
    cases = [json.loads(line) for line in (CASES_DIRECTORY / "sentences.jsonl").read_text().splitlines()]
    scores = score_texts([case["text"] for case in cases], STARTER_MATCHER)
    incorrect_ids = [
        case["id"] for case, score in zip(cases, scores, strict=True) if get_polarity(score) != case["label"]
    ]
    assert len(incorrect_ids) <= 0.03 * len(cases), incorrect_ids


@pytest.mark.parametrize(
    ("texts", "expected_polarity"),
    [
        (["لاانصح", "ماحبيت", "ماعجبنيش", "ليس جيدا", "مروع", "حرامي", "ممممل", "لم يصل😡"], "negative"),
        (["روعة", "محترم", "جميييل", "ممتاز", "لم أنتظر، ممتاز", "ما أجمل", "❤", "❤️", "👍🏽", "ﺟﻤﻴﻞ"], "positive"),
        (["السعودية", "بريد", "جملة", "كرة", "8:30", "", " \n", "an English review"], "neutral"),
    ],
)
def test_texts_that_other_tools_misclassify_get_the_correct_polarity(texts, expected_polarity):
    scores = score_texts(texts, STARTER_MATCHER)
    assert dict(zip(texts, map(get_polarity, scores), strict=True)) == dict.fromkeys(texts, expected_polarity)


def test_spelling_variants_of_a_word_match_the_same_entry():
    breakdowns = build_breakdowns(["سيء سيئ", "سئ سىء", "وسيئه السيئين"], STARTER_MATCHER)
    assert [term.match.entry.term for breakdown in breakdowns for term in breakdown.terms] == ["سيء"] * 6


@pytest.mark.parametrize(
    ("rule", "text", "expected_if_enabled", "expected_if_disabled"),
    [
        ("spelling", "جید", 4, 0),
        ("elongation", "جييييد", 4, 0),
        ("phrases", "جيد السمعة", 1, 4),
        ("negation", "ليس جيدا", -6, 4),
        ("attached_negation", "مشجيد", -6, 0),
        ("distant_negation", "لم يكن الفندق جيدا", -6, 2.5),
        ("not_negation", "ما أجمل المكان", 4, -6),
        ("expected", "لا يعمل", -3, -1.5),
        ("bare_negation", "لم يصلني", -1.5, 0),
        ("intensifiers", "جيد جدا", 6, 4),
        ("diminishers", "جيد نوعا ما", 2, 4),
        ("contrast", "جيد لكن سيء", -1, 1),
        ("contrast", "رغم أنه سيء", -1.5, -3),
        ("complaints", "سيء", -3, -2),
    ],
)
def test_each_rule_changes_the_score_and_can_be_disabled(rule, text, expected_if_enabled, expected_if_disabled):
    assert score_texts([text], Matcher(SMALL_SNAPSHOT, STANDARD))[0] == expected_if_enabled
    assert score_texts([text], Matcher(SMALL_SNAPSHOT, STANDARD.disable_rules(rule)))[0] == expected_if_disabled


def test_a_negated_complaint_is_positive_with_half_its_magnitude():
    assert score_texts(["ليس سيئا"], Matcher(SMALL_SNAPSHOT, STANDARD)).tolist() == [1]


def test_an_ambiguous_word_is_an_intensifier_only_next_to_a_sentiment_term():
    assert score_texts(["المحرك قوي", "جيد قوي"], Matcher(SMALL_SNAPSHOT, STANDARD)).tolist() == [2, 6]


def test_an_expected_word_scores_zero_unless_negated():
    assert score_texts(["يعمل"], Matcher(SMALL_SNAPSHOT, STANDARD)).tolist() == [0]


def test_conflicting_head_words_score_their_mean_and_outrank_other_forms_in_any_order():
    entries = [
        Entry("a", "بهي", 2),
        Entry("b", "بهي", 5),
        Entry("c", "قبيح", -4, forms=(Form("بهي"), Form("دميم"))),
    ]
    for ordered_entries in (entries, entries[::-1]):
        matcher = Matcher(builtin.build_snapshot_on_base(ordered_entries), STANDARD)
        assert score_texts(["بهي", "دميم"], matcher).tolist() == [3.5, -6]


def test_a_very_long_text_is_not_truncated():
    assert score_texts(["جيد، " * 20_000, "ج" * 100_000], Matcher(SMALL_SNAPSHOT, STANDARD)).tolist() == [80_000, 0]


def test_every_sentiment_and_emoji_term_of_the_starter_lexicon_has_a_non_zero_score():
    entries = STARTER_MATCHER.snapshot.entries.values()
    terms = [entry.term for entry in entries if entry.kind in ("sentiment", "emoji")]
    scores = score_texts(terms, STARTER_MATCHER)
    assert [term for term, score in zip(terms, scores, strict=True) if not score] == []
