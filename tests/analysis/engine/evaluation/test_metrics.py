"""The metrics, against published examples and scikit-learn."""

import numpy as np
import pytest
from sklearn.metrics import f1_score

from analysis.engine.evaluation.metrics import (
    compute_balanced_accuracy,
    compute_binary_metrics,
    compute_class_metrics,
    compute_confusion_matrix,
    compute_mcnemar_p_value,
    compute_roc_curves,
    compute_wilson_interval,
)


def test_wilson_interval_matches_newcombes_example():
    assert compute_wilson_interval(81, 263) == pytest.approx([0.2553, 0.3662], abs=1e-4)


@pytest.mark.parametrize(("fixed_count", "broken_count", "expected"), [(9, 1, 22 / 1024), (1, 9, 22 / 1024), (0, 0, 1)])
def test_mcnemar_p_value_is_twice_the_binomial_tail(fixed_count, broken_count, expected):
    assert compute_mcnemar_p_value(fixed_count, broken_count) == pytest.approx(expected)


def test_class_metrics_of_three_classes_match_a_worked_example():
    true_labels, predicted_labels = np.array(list("aaaabbbc")), np.array(list("aaabbbaa"))
    metrics = compute_class_metrics(compute_confusion_matrix(true_labels, predicted_labels, "abc"), "abc")

    assert (metrics["accuracy"], metrics["baseline"]) == (5 / 8, 4 / 8)
    assert metrics["macro_f1"] == pytest.approx(f1_score(true_labels, predicted_labels, average="macro"))
    assert [row["precision"] for row in metrics["classes"]] == [3 / 5, 2 / 3, None]
    assert [row["recall"] for row in metrics["classes"]] == [3 / 4, 2 / 3, 0]


def test_binary_metrics_of_the_hybrid_papers_fs5_confusion_matrix_match_its_table_7():
    true_signs, predicted_signs = np.repeat([[-1, -1], [1, -1], [1, 1], [-1, 1]], [520, 141, 459, 80], axis=0).T
    metrics = compute_binary_metrics(true_signs, predicted_signs)
    expected = {"accuracy": 0.82, "precision": 0.85, "recall": 0.77, "f1": 0.81}
    assert {name: metrics[name] for name in expected} == pytest.approx(expected, abs=0.0051)


def test_a_score_of_zero_counts_as_half_correct_in_balanced_accuracy():
    assert compute_balanced_accuracy(np.array([1, 1, 1, -1]), np.array([2, 2, 2, 0])) == 0.75


def test_a_roc_curve_with_only_one_class_is_omitted():
    scores = np.array([0.1, 0.4, 0.35, 0.8])
    curves = compute_roc_curves(
        {"two classes": (np.array([0, 0, 1, 1], bool), scores), "one class": (np.ones(4, bool), scores)}
    )
    assert [(curve["name"], curve["auc"]) for curve in curves] == [("two classes", 0.75)]


def test_macro_f1_and_its_interval_exclude_a_class_that_is_predicted_but_has_no_true_label():
    metrics = compute_class_metrics(np.array([[45, 3, 2], [3, 45, 2], [0, 0, 0]]), "abc")
    assert metrics["macro_f1"] == pytest.approx(90 / 98)
    lower, upper = metrics["macro_f1_interval"]
    assert 0.8 < lower < metrics["macro_f1"] < upper


def test_binary_macro_f1_excludes_a_polarity_that_has_no_true_label():
    assert compute_binary_metrics(np.array([1, 1, 1]), np.array([1, 1, -1]))["macro_f1"] == 0.8
