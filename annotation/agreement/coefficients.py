"""Agreement coefficients over a count matrix.

In every function, `counts` has the shape `(review_count, label_count)`, and `counts[i, j]` is the number of annotators
who gave review `i` the label `j`. Each review must have at least two labels.
"""

from typing import Literal

import numpy as np

type MeasurementLevel = Literal["nominal", "ordinal", "interval"]


def compute_raw_agreement(counts: np.ndarray) -> float:
    """Return the probability that two annotators of a review gave it the same label, averaged over the reviews.

    >>> compute_raw_agreement(np.array([[2, 0], [1, 1]]))
    0.5
    """
    rater_counts = counts.sum(axis=1)
    agreeing_pair_counts = (counts * (counts - 1)).sum(axis=1)
    return float(np.mean(agreeing_pair_counts / (rater_counts * (rater_counts - 1))))


def compute_coincidence_matrix(counts: np.ndarray) -> np.ndarray:
    """Return how often each pair of labels occurs on the same review, with the shape `(label_count, label_count)`.

    Pairs are weighted so that every vote contributes 1 in total, however many annotators its review has.
    """
    weighted_counts = counts / (counts.sum(axis=1, keepdims=True) - 1)
    return weighted_counts.T @ counts - np.diag(weighted_counts.sum(axis=0))


def compute_krippendorff_alpha(counts: np.ndarray, level: MeasurementLevel = "nominal") -> float:
    """Return Krippendorff's alpha at the measurement `level`, or NaN if only one label is used.

    The usual package for this is under the GPL, and NLTK's implementation is too slow to bootstrap. The tests compare
    this function with NLTK's.

    >>> compute_krippendorff_alpha(np.array([[2, 0], [0, 2]]))
    1.0
    """
    coincidences = compute_coincidence_matrix(counts)
    label_totals = coincidences.sum(axis=0)
    # An ordinal label is positioned at the mid-rank of its votes.
    positions = np.cumsum(label_totals) - label_totals / 2 if level == "ordinal" else np.arange(len(label_totals))
    differences = np.subtract.outer(positions, positions)
    distances = differences != 0 if level == "nominal" else differences**2
    observed_disagreement = (coincidences * distances).sum()
    expected_disagreement = (np.outer(label_totals, label_totals) * distances).sum() / (label_totals.sum() - 1)
    return float(1 - observed_disagreement / expected_disagreement) if expected_disagreement else np.nan
