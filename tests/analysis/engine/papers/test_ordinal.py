"""The ordinal paper's seven classes."""

import pytest

from analysis.engine.papers.ordinal import get_ordinal_class


@pytest.mark.parametrize(
    ("score", "expected_class"),
    [
        (7, "strongly positive"),
        (6, "moderately positive"),
        (4, "moderately positive"),
        (3, "slightly positive"),
        (0, "neutral"),
        (-1, "slightly negative"),
        (-4, "moderately negative"),
        (-7, "strongly negative"),
    ],
)
def test_class_boundaries_are_at_absolute_scores_of_4_and_7(score, expected_class):
    assert get_ordinal_class(score) == expected_class
