"""Tests of the agreement coefficients against an independent implementation."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.metrics.agreement import AnnotationTask

from annotation.agreement.coefficients import compute_krippendorff_alpha
from tests.annotation.samples import build_ratings


@given(st.lists(st.lists(st.sampled_from([1, 2, 3, None]), min_size=3, max_size=3), max_size=12))
def test_krippendorff_alpha_matches_nltk(rows):
    rows = [[1, 2, None], *rows]  # alpha is undefined without two distinct labels
    counts = build_ratings(rows, [1, 2, 3]).count_matrix
    votes = [
        (annotator_index, review_index, label)
        for review_index, row in enumerate(rows)
        for annotator_index, label in enumerate(row)
        if label
    ]
    assert compute_krippendorff_alpha(counts[counts.sum(axis=1) > 1]) == pytest.approx(AnnotationTask(votes).alpha())
