"""Tests of inferring the polarities of label values."""

import pytest

from annotation.imports.review_reader import infer_label_polarities


@pytest.mark.parametrize(
    ("values", "polarities"),
    [
        ("-1 0 1", "negative neutral positive"),
        ("0 1", "negative positive"),
        ("1 2 3 4 5", "negative negative neutral positive positive"),
        ("Postive NEG Mix", "positive negative mixed"),
        ("OBJ NEUTRAL", "neutral mixed"),
        ("0 1 2", ""),
    ],
)
def test_polarities_are_inferred_only_for_unambiguous_values(values, polarities):
    assert list(infer_label_polarities(values.split()).values()) == polarities.split()
