"""Metrics that compare predictions with true labels.

The TypedDicts are JSON: runs store them and `arsa evaluate --json` prints them, so their keys must not change.
A metric is None where its denominator is 0. Macro F1 is the mean over the classes that occur as a true label.
"""

from collections.abc import Mapping, Sequence
from typing import TypedDict

import numpy as np

from analysis.engine.scoring.incremental import NEGATIVE, POSITIVE

Z_95 = 1.959964  # the standard normal quantile of a two-sided 95% confidence interval
BOOTSTRAP_SAMPLE_COUNT = 1_000
MAX_ROC_POINTS = 101
CALIBRATION_BIN_COUNT = 10


class BinaryMetrics(TypedDict):
    """The metrics of positive against negative. `precision`, `recall` and `f1` are those of the positive class."""

    reviews: int
    accuracy: float | None
    macro_f1: float | None
    precision: float | None
    recall: float | None
    f1: float | None
    tn: int
    fn: int
    tp: int
    fp: int


class PerClassMetrics(TypedDict):
    """The metrics of one class against all the others."""

    name: str
    reviews: int  # the number whose true label is this class
    precision: float | None
    recall: float | None
    f1: float | None


class ClassificationMetrics(TypedDict):
    """The metrics of any number of classes. An interval is `[lower, upper]`, at 95% confidence."""

    reviews: int
    mistakes: int
    accuracy: float | None
    accuracy_interval: list[float] | None
    macro_f1: float | None
    macro_f1_interval: list[float] | None
    baseline: float | None  # the accuracy of always predicting the most frequent class
    classes: list[PerClassMetrics]
    confusion: list[list[int]]  # indexed by true class, then by predicted class, both in the order of `classes`


class EvaluationMetrics(ClassificationMetrics, total=False):
    """The metrics of a method's result. Only lexicon methods have these further keys, from `BinaryMetrics`."""

    precision: float | None
    recall: float | None
    f1: float | None
    tn: int
    fn: int
    tp: int
    fp: int


class RocCurve(TypedDict):
    """A receiver operating characteristic curve, and the area under it."""

    name: str
    auc: float
    points: list[list[float]]  # up to MAX_ROC_POINTS of [false positive rate, true positive rate]


class CalibrationBin(TypedDict):
    """The mean confidence and the accuracy of the predictions in one confidence range."""

    reviews: int
    confidence: float
    accuracy: float


def compute_binary_metrics(true_signs: np.ndarray, predicted_signs: np.ndarray) -> BinaryMetrics:
    """Compare two sign arrays of shape (text_count,), ignoring the texts that are UNDECIDED in either.

    Precision, recall and F1 are those of the positive class, as in the hybrid paper.

    >>> metrics = compute_binary_metrics(np.array([1, 1, -1, 0]), np.array([1, -1, -1, 1]))
    >>> metrics["reviews"], metrics["precision"], metrics["recall"]
    (3, 1.0, 0.5)
    """
    tp, fn, fp, tn = (
        int(np.count_nonzero((true_signs == true_sign) & (predicted_signs == predicted_sign)))
        for true_sign in (POSITIVE, NEGATIVE)
        for predicted_sign in (POSITIVE, NEGATIVE)
    )
    review_count = tp + fn + fp + tn
    positive_f1 = _divide_or_none(2 * tp, 2 * tp + fp + fn)
    labelled_f1s = [
        2 * correct_count / (2 * correct_count + fp + fn)
        for correct_count, labelled_count in ((tp, tp + fn), (tn, tn + fp))
        if labelled_count
    ]
    return {
        "reviews": review_count,
        "accuracy": _divide_or_none(tp + tn, review_count),
        "macro_f1": _divide_or_none(sum(labelled_f1s), len(labelled_f1s)),
        "precision": _divide_or_none(tp, tp + fp),
        "recall": _divide_or_none(tp, tp + fn),
        "f1": positive_f1,
        "tn": tn,
        "fn": fn,
        "tp": tp,
        "fp": fp,
    }


def compute_balanced_accuracy(true_signs: np.ndarray, scores: np.ndarray) -> float | None:
    """Return the mean recall of the positive and negative classes, or None if either has no text.

    Both arrays have shape (text_count,). A score's sign is the prediction, and a score of 0 counts as half correct.
    """
    class_masks = [true_signs == sign for sign in (POSITIVE, NEGATIVE)]
    if not all(mask.any() for mask in class_masks):
        return None
    correctness = np.where(scores == 0, 0.5, np.sign(scores) == true_signs)
    return float(np.mean([correctness[mask].mean() for mask in class_masks]))


def compute_confusion_matrix(
    true_labels: np.ndarray, predicted_labels: np.ndarray, classes: Sequence[str] | Sequence[int]
) -> np.ndarray:
    """Return the counts of shape (class_count, class_count), with true labels as rows and predictions as columns.

    Both arrays have shape (text_count,). A text is ignored if its label or its prediction is not in `classes`.
    """
    true_masks = [true_labels == name for name in classes]
    predicted_masks = [predicted_labels == name for name in classes]
    return np.array(
        [[np.count_nonzero(is_true & is_predicted) for is_predicted in predicted_masks] for is_true in true_masks]
    )


def compute_wilson_interval(correct_count: int, total_count: int) -> list[float] | None:
    """Return the 95% Wilson score interval of an accuracy as `[lower, upper]`, or None if `total_count` is 0."""
    if not total_count:
        return None
    centre = correct_count + Z_95**2 / 2
    half_width = Z_95 * (correct_count * (total_count - correct_count) / total_count + Z_95**2 / 4) ** 0.5
    denominator = total_count + Z_95**2
    return [max(centre - half_width, 0) / denominator, min((centre + half_width) / denominator, 1)]


def compute_class_metrics(matrix: np.ndarray, classes: Sequence[str]) -> ClassificationMetrics:
    """Return the metrics of a confusion matrix whose rows are the true `classes` and whose columns are the predicted.

    The confidence interval of accuracy is Wilson's, and that of macro F1 is a seeded percentile bootstrap.
    """
    review_count = int(matrix.sum())
    correct_count = int(matrix.trace())
    class_rows = zip(classes, matrix.diagonal().tolist(), matrix.sum(1).tolist(), matrix.sum(0).tolist(), strict=True)
    return {
        "reviews": review_count,
        "mistakes": review_count - correct_count,
        "accuracy": _divide_or_none(correct_count, review_count),
        "accuracy_interval": compute_wilson_interval(correct_count, review_count),
        "macro_f1": float(_compute_macro_f1(matrix, matrix.any(1))) if review_count else None,
        "macro_f1_interval": _bootstrap_macro_f1_interval(matrix) if review_count else None,
        "baseline": _divide_or_none(int(matrix.sum(1).max()), review_count),
        "classes": [
            {
                "name": name,
                "reviews": labelled_count,
                "precision": _divide_or_none(true_positive_count, predicted_count),
                "recall": _divide_or_none(true_positive_count, labelled_count),
                "f1": _divide_or_none(2 * true_positive_count, labelled_count + predicted_count),
            }
            for name, true_positive_count, labelled_count, predicted_count in class_rows
        ],
        "confusion": matrix.tolist(),
    }


def compute_roc_curves(inputs_by_name: Mapping[str, tuple[np.ndarray, np.ndarray]]) -> list[RocCurve]:
    """Return a ROC curve for each named pair `(is_positive, scores)` of arrays of shape (text_count,).

    A curve is undefined, and omitted, if `is_positive` is all True or all False.
    """
    from sklearn.metrics import auc, roc_curve

    curves: list[RocCurve] = []
    for name, (is_positive, scores) in inputs_by_name.items():
        if is_positive.all() or not is_positive.any():
            continue
        false_positive_rates, true_positive_rates, _thresholds = roc_curve(is_positive, scores)
        points = np.column_stack((false_positive_rates, true_positive_rates))
        # Only evenly spaced points are stored, but the area is that under the full curve.
        sampled_indices = np.unique(np.linspace(0, len(points) - 1, MAX_ROC_POINTS).round().astype(int))
        area = float(auc(false_positive_rates, true_positive_rates))
        curves.append({"name": name, "auc": area, "points": points[sampled_indices].round(4).tolist()})
    return curves


def compute_mcnemar_p_value(fixed_count: int, broken_count: int) -> float:
    """Return the two-sided p-value of McNemar's exact test of two runs.

    `fixed_count` reviews are correct only in the second run, and `broken_count` reviews only in the first.
    """
    from scipy.special import bdtr

    return min(1.0, 2 * float(bdtr(min(fixed_count, broken_count), fixed_count + broken_count, 0.5)))


def compute_calibration_bins(confidence: np.ndarray, is_correct: np.ndarray) -> list[CalibrationBin]:
    """Group predictions into equal-width confidence bins, and return the non-empty bins in ascending order.

    Both arrays have shape (text_count,). `confidence` is the probability of the predicted class.
    """
    # The minimum puts a confidence of exactly 1 in the last bin.
    bin_indices = np.minimum(confidence * CALIBRATION_BIN_COUNT, CALIBRATION_BIN_COUNT - 1).astype(int)
    bin_masks = (bin_indices == bin_index for bin_index in np.unique(bin_indices))
    return [
        {
            "reviews": int(mask.sum()),
            "confidence": float(confidence[mask].mean()),
            "accuracy": float(is_correct[mask].mean()),
        }
        for mask in bin_masks
    ]


def _divide_or_none(numerator: float, denominator: float) -> float | None:
    return numerator / denominator if denominator else None


def _compute_macro_f1(matrices: np.ndarray, class_mask: np.ndarray) -> np.ndarray:
    """Return the macro F1 of each confusion matrix in an array of shape (..., class_count, class_count).

    The mean is over the classes in `class_mask`, of shape (class_count,), except any that occurs in a matrix as neither
    a true label nor a prediction.
    """
    # A class's row sum plus its column sum is 2 TP + FP + FN, the denominator of its F1.
    denominators = matrices.sum(-1) + matrices.sum(-2)
    f1s = 2 * matrices.diagonal(0, -2, -1) / np.maximum(denominators, 1)
    return (f1s * class_mask).sum(-1) / ((denominators > 0) & class_mask).sum(-1)


def _bootstrap_macro_f1_interval(matrix: np.ndarray) -> list[float]:
    """Return the 95% percentile bootstrap interval of the macro F1 of a confusion matrix that is not all 0."""
    review_count = int(matrix.sum())
    # Resampling the reviews with replacement is equivalent to drawing the matrix's cells from a multinomial.
    samples = np.random.default_rng(0).multinomial(review_count, matrix.ravel() / review_count, BOOTSTRAP_SAMPLE_COUNT)
    macro_f1s = _compute_macro_f1(samples.reshape(-1, *matrix.shape), matrix.any(1))
    return np.quantile(macro_f1s, [0.025, 0.975]).tolist()
