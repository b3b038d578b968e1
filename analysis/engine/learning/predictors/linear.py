"""The classifiers whose scores are one matrix product."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax

from analysis.engine.learning.predictors.base import Predictor, expand_binary_scores, squeeze_binary_scores
from analysis.engine.learning.predictors.state import FLOAT, State, get_array, get_value


class LinearModel(Predictor):
    """A classifier with one row of `coef_` per class, or a single row for two classes.

    It is the only predictor with `coef_`, which is what makes a prediction explainable by token.
    """

    def __init__(self, state: State, feature_count: int) -> None:
        super().__init__(state, feature_count)
        self.coef_ = get_array(state, "coefficients", FLOAT, (None, feature_count))
        self._intercepts = get_array(state, "intercepts", FLOAT, (len(self.coef_),))

    def decision_function(self, X: Any) -> np.ndarray:
        return squeeze_binary_scores(X @ self.coef_.T + self._intercepts)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probabilities of a logistic regression, of shape (row_count, class_count)."""
        return softmax(expand_binary_scores(self.decision_function(X)), axis=1)


class NaiveBayes(Predictor):
    """A classifier whose joint log likelihood is linear in the features, or in their presence if `binarize` is set."""

    def __init__(self, state: State, feature_count: int) -> None:
        super().__init__(state, feature_count)
        self._coefficients = get_array(state, "coefficients", FLOAT, (None, feature_count))
        self._intercepts = get_array(state, "intercepts", FLOAT, (len(self._coefficients),))
        self._binarize = get_value(state, "binarize", bool)

    def predict_proba(self, X: sparse.csr_array) -> np.ndarray:
        return softmax((X > 0 if self._binarize else X) @ self._coefficients.T + self._intercepts, axis=1)


class NearestCentroidModel(Predictor):
    """A classifier that scores a class by its prior and the squared distance to its centroid in scaled features.

    The row's own squared norm is omitted from the distance, because it is equal for all classes.
    """

    def __init__(self, state: State, feature_count: int) -> None:
        super().__init__(state, feature_count)
        centroids = get_array(state, "centroids", FLOAT, (None, feature_count))
        scales = get_array(state, "scales", FLOAT, (feature_count,)).astype(np.float64)
        priors = get_array(state, "priors", FLOAT, (len(centroids),))
        self._coefficients = 2 * centroids / scales**2
        self._intercepts = 2 * np.log(priors) - np.square(centroids / scales).sum(axis=1)

    def decision_function(self, X: sparse.csr_array) -> np.ndarray:
        return X @ self._coefficients.T + self._intercepts
