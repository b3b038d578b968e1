"""The term-by-term explanation of a score."""

from analysis.engine.explanation.breakdown import build_breakdowns
from analysis.engine.presets import STANDARD
from analysis.engine.scoring.matching import Matcher
from lexicon.entries import Entry
from lexicon.formats import builtin


def test_a_term_lists_each_rule_with_its_cause_and_resulting_contribution():
    matcher = Matcher(builtin.build_snapshot_on_base([Entry("a", "جيد", 4, pos="adjective")]), STANDARD)
    [term] = build_breakdowns(["الأكل مش جيد أبدا"], matcher)[0].terms
    assert [(str(step.message), step.contribution) for step in term.steps] == [
        ("negated by مش", -4),
        ("strengthened by أبدا", -6),
        ("complaints weigh more than praise", -9),
    ]
