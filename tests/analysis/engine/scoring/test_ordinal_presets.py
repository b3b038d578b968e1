"""The scoring rules of the ordinal paper."""

from analysis.engine.presets import ORDINAL, ORDINAL_REVIEW
from analysis.engine.scoring.matching import Matcher
from analysis.engine.scoring.pipeline import score_texts
from lexicon.entries import Entry
from lexicon.formats import builtin

SNAPSHOT = builtin.build_snapshot_on_base(
    [Entry("a", "جيد", 4, pos="adjective"), Entry("b", "سيء", -2, pos="adjective")]
)


def test_terms_score_one_point_and_a_negative_term_takes_priority_in_its_clause():
    texts = ["جيد", "جيد جدا", "ليس جيد", "جيد سيء", "جيد. سيء"]
    assert score_texts(texts, Matcher(SNAPSHOT, ORDINAL)).tolist() == [1, 2, -1, -1, 0]


def test_with_review_scope_a_negative_term_takes_priority_across_clauses():
    assert score_texts(["جيد. سيء"], Matcher(SNAPSHOT, ORDINAL_REVIEW)).tolist() == [-1]
