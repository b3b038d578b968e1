"""Calibration of any classifier's scores into probabilities, and the feature contributions of a linear one."""

from typing import Self

import numpy as np
from scipy import sparse
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.pipeline import Pipeline

from analysis.engine.evaluation.folds import TrainTestSplit, count_distinct_texts_by_class, iter_stratified_folds
from analysis.engine.learning.predictors.base import expand_binary_scores
from analysis.engine.learning.predictors.composition import LoadedPipeline
from analysis.engine.learning.predictors.export import export_estimator
from analysis.engine.learning.predictors.state import State, get_value
from arsa_site.core.errors import InputError

INNER_FOLD_COUNT = 3


def compute_row_duplicate_keys(counts: sparse.csr_array) -> np.ndarray:
    """Return, for each row of `counts`, the index of the first equal row. Rows are compared by a random projection.

    >>> compute_row_duplicate_keys(sparse.csr_array([[1, 0], [0, 2], [1, 0]])).tolist()
    [0, 1, 0]
    """
    projections = counts @ np.random.default_rng(0).random(counts.shape[1])
    _distinct, first_indices, group_indices = np.unique(projections, return_index=True, return_inverse=True)
    return first_indices[group_indices]


def build_inner_folds(counts: sparse.csr_array, class_indices: np.ndarray, seed: int) -> list[TrainTestSplit]:
    """Return stratified folds of the rows of `counts` that keep equal rows together.

    There are at most INNER_FOLD_COUNT, and none if a class has fewer than two distinct rows.
    """
    duplicate_keys = compute_row_duplicate_keys(counts)
    fold_count = min(INNER_FOLD_COUNT, *count_distinct_texts_by_class(class_indices, duplicate_keys).values())
    return list(iter_stratified_folds(class_indices, duplicate_keys, fold_count, seed)) if fold_count > 1 else []


def compute_class_scores(pipeline: Pipeline, counts: sparse.csr_array) -> np.ndarray:
    """Return uncalibrated scores of shape (text_count, class_count), whose row maxima are the predictions.

    They are the `pipeline`'s decision function if it has one, or else the logarithms of its smoothed probabilities.
    """
    if hasattr(pipeline, "decision_function"):
        return expand_binary_scores(pipeline.decision_function(counts))
    return np.log(pipeline.predict_proba(counts) + 0.01)


def expand_binary_coefficients(coefficients: np.ndarray) -> np.ndarray:
    """Return `coefficients` with one row per class.

    For two classes, scikit-learn stores only the second's row, relative to the first. The first's is then zeros.
    """
    rows = np.atleast_2d(coefficients)
    return np.vstack((np.zeros_like(rows), rows)) if len(rows) == 1 else rows


def find_top_two_classes(probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the column indices of each row's highest and second highest `probabilities`. Ties go to the lower."""
    order = np.argsort(-probabilities, axis=1, kind="stable")
    return order[:, 0], order[:, 1]


def fit_inverse_temperature(scores: np.ndarray, class_indices: np.ndarray, label_smoothing: float = 0) -> float:
    """Return the factor for `scores` that minimises the cross-entropy of their softmax against `class_indices`.

    `scores` has the shape (text_count, class_count). `label_smoothing` is the fraction of each label's probability
    that is spread evenly over all classes.
    """

    def compute_loss(log_factor: float) -> float:
        log_probabilities = log_softmax(scores * np.exp(log_factor), axis=1)
        true_class_mean = log_probabilities[np.arange(len(class_indices)), class_indices].mean()
        return -(1 - label_smoothing) * true_class_mean - label_smoothing * log_probabilities.mean()

    return float(np.exp(minimize_scalar(compute_loss, bounds=(-10, 3), method="bounded").x))


class CalibratedClassifier(ClassifierMixin, BaseEstimator):
    """A `pipeline` with temperature scaling, which changes its probabilities but none of its predictions.

    The temperature is fitted on inner folds that keep duplicate texts together, and is 1 if there are too few texts.
    """

    def __init__(self, pipeline: Pipeline, seed: int = 0) -> None:
        self.pipeline = pipeline
        self.seed = seed

    def fit(self, X: sparse.csr_array, y: np.ndarray) -> Self:
        """Train on the features `X`, of shape (text_count, feature_count), and the class indices `y`."""
        self.pipeline_ = clone(self.pipeline).fit(X, y)
        self.classes_ = np.unique(y)
        self.inverse_temperature_ = 1.0
        scores = np.zeros((len(y), len(self.classes_)))
        try:
            for train, test in build_inner_folds(X, y, self.seed):
                scores[test] = compute_class_scores(clone(self.pipeline).fit(X[train], y[train]), X[test])
        except InputError, ValueError:  # an inner fold has too few texts for this pipeline
            return self
        if scores.any():
            self.inverse_temperature_ = fit_inverse_temperature(scores, y)
        return self

    def predict_proba(self, X: sparse.csr_array) -> np.ndarray:
        """Return the probabilities of the rows of `X`, of shape (text_count, class_count)."""
        return softmax(compute_class_scores(self.pipeline_, X).astype(float) * self.inverse_temperature_, axis=1)

    def compute_contributions(self, X: sparse.csr_array) -> sparse.csr_array | None:
        """Return each value's contribution to the log odds of its row's most probable class against the runner-up.

        The result has the shape of `X`, or is None if the pipeline's classifier is not linear.
        """
        *transformers, classifier = (step for _name, step in self.pipeline_.steps if not hasattr(step, "fit_resample"))
        if not hasattr(classifier, "coef_"):
            return None
        class_weights = expand_binary_coefficients(classifier.coef_) * self.inverse_temperature_
        if transformers and hasattr(transformers[-1], "components_"):
            # A projection mixes columns, so it is folded into the weights instead of being applied to the values.
            class_weights = class_weights @ transformers.pop().components_
        values = X
        original_columns = np.arange(X.shape[1])
        for transformer in transformers:
            values = transformer.transform(values)
            if hasattr(transformer, "get_support"):
                original_columns = original_columns[transformer.get_support()]
        nonzero = sparse.coo_array(values)
        rows, columns = nonzero.row, nonzero.col
        top_classes, runner_up_classes = find_top_two_classes(self.predict_proba(X))
        weights = class_weights[top_classes[rows], columns] - class_weights[runner_up_classes[rows], columns]
        return sparse.csr_array((nonzero.data * weights, (rows, original_columns[columns])), shape=X.shape)

    def export_state(self) -> State:
        """Return the fitted state as plain arrays and JSON values."""
        pipeline = export_estimator(self.pipeline_)
        return {"type": "calibrated", "inverse_temperature": self.inverse_temperature_, "pipeline": pipeline}

    @classmethod
    def from_state(cls, state: State, feature_count: int) -> Self:
        """Return a learner that predicts from the result of `export_state`. It cannot be fitted again."""
        learner = cls(None)
        learner.pipeline_ = LoadedPipeline(state["pipeline"], feature_count)
        learner.inverse_temperature_ = get_value(state, "inverse_temperature", float)
        return learner
