"""The attribution of incorrect predictions to causes and to lexicon entries."""

import numpy as np

from analysis.engine.explanation.error_attribution import ErrorAttribution
from analysis.engine.presets import STANDARD
from analysis.engine.scoring.analysed_texts import AnalysedTexts
from analysis.engine.scoring.matching import Matcher
from lexicon.arabic.tokenise import tokenise
from lexicon.entries import Entry
from lexicon.formats import builtin


def build_attribution(snapshot, texts, true_signs, is_incorrect):
    """Return the attribution of predictions that have the opposite sign where `is_incorrect`, and no confidence."""
    true_signs, is_incorrect = np.array(true_signs), np.array(is_incorrect)
    return ErrorAttribution(
        AnalysedTexts(tokenise(texts), Matcher(snapshot, STANDARD)),
        true_signs=true_signs,
        predicted_signs=np.where(is_incorrect, -true_signs, true_signs),
        is_correct=~is_incorrect,
        is_incorrect=is_incorrect,
        confidence=np.zeros(len(texts)),
    )


def test_no_entry_is_responsible_for_an_error_if_the_total_score_is_correct():
    # Both texts are labelled positive and predicted negative, but only the second has a negative total score.
    texts = ["ممتاز ورائع وجميل. سيء", "جميل. سيء وفاشل وقذر"]
    attribution = build_attribution(builtin.load_starter_snapshot(), texts, [1, 1], [True, True])

    assert attribution.classify_errors(is_disputed=np.zeros(2, bool)).tolist() == ["overruled", "mixed"]
    assert attribution.find_misleading_entry(0) is None
    assert attribution.find_misleading_entry(1).score < 0


def test_each_error_gets_its_cause_and_the_mis_scored_entry_ranks_first():
    entries = [Entry(term, term, score, pos="adjective") for term, score in (("جميل", -3), ("رائع", 4), ("سيء", -2))]
    cases = [
        *[("جميل", 1, "mis_scored")] * 3,
        *[("رائع", 1, ""), ("سيء", -1, "")] * 5,
        ("قلم", 1, "no_term"),
        ("ما رائع", 1, "negation"),
        ("رائع وسيء", -1, "mixed"),
        ("رائع قلم رائع قلم رائع", -1, "doubtful"),
    ]
    texts, true_signs, expected_causes = zip(*cases, strict=True)
    is_incorrect = np.array(expected_causes) != ""
    attribution = build_attribution(builtin.build_snapshot_on_base(entries), texts, true_signs, is_incorrect)

    assert attribution.classify_errors(is_disputed=np.zeros(len(cases), bool)).tolist() == list(expected_causes)
    assert attribution.rank_misleading_entries(is_incorrect, max_count=1) == [("جميل", "جميل", 3, 0)]
