"""The hybrid paper's ten lexicon features of a text, and its six feature sets."""

import numpy as np

from analysis.engine.scoring.matching import SCORE_SCALE
from analysis.engine.scoring.pipeline import compute_total_scores, sum_by_text
from analysis.engine.scoring.terms import Terms
from arsa_site.core.messages import gettext_noop as _

# The description of each feature, in column order.
FEATURES = {
    "F1": _("sum of positive scores"),
    "F2": _("sum of negative scores"),
    "F3": _("positive terms"),
    "F4": _("negative terms"),
    "F5": _("positive terms per word"),
    "F6": _("negative terms per word"),
    "F7": _("has a positive term"),
    "F8": _("has a negative term"),
    "F9": _("total score"),
    "F10": _("words"),
}
POSITIVE_COUNT_COLUMN = 2  # F3
NEGATIVE_COUNT_COLUMN = 3  # F4
TOTAL_SCORE_COLUMN = 8  # F9
# The column indices of each feature set.
FEATURE_SETS = {
    "FS1": [0, 1],
    "FS2": [2, 3],
    "FS3": [4, 5],
    "FS4": [6, 7],
    "FS5": [8, 9],
    "FS6": list(range(10)),
}


def compute_features(terms: Terms) -> np.ndarray:
    """Return the features F1 to F10 of each text, as floats of shape (text_count, 10).

    A term is positive or negative by the sign of its contribution, after all rules have been applied.
    """
    is_positive, is_negative = terms.contributions > 0, terms.contributions < 0
    positive_counts, negative_counts = sum_by_text(terms, is_positive), sum_by_text(terms, is_negative)
    word_counts = terms.units.word_counts
    return np.column_stack(
        [
            sum_by_text(terms, terms.contributions * is_positive) / SCORE_SCALE,
            sum_by_text(terms, terms.contributions * is_negative) / SCORE_SCALE,
            positive_counts,
            negative_counts,
            positive_counts / np.maximum(word_counts, 1),
            negative_counts / np.maximum(word_counts, 1),
            positive_counts > 0,
            negative_counts > 0,
            compute_total_scores(terms),
            word_counts,
        ]
    )
