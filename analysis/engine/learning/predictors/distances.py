"""The classifiers that compare a row with stored training rows: the RBF kernel SVM and nearest neighbours."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from analysis.engine.learning.predictors.base import Predictor, compute_squared_norms, split_rows
from analysis.engine.learning.predictors.state import FLOAT, State, get_array, get_indices, get_sparse_matrix, get_value


class DistanceModel(Predictor):
    """A predictor that holds training rows under "samples"."""

    def __init__(self, state: State, feature_count: int) -> None:
        super().__init__(state, feature_count)
        samples = get_sparse_matrix(state, "samples", feature_count).astype(np.float64)
        self._sample_count, self._sample_norms = samples.shape[0], compute_squared_norms(samples)
        self._transposed_samples = samples.T.tocsr()

    def _compute_squared_distances(self, X: sparse.csr_array) -> Iterator[np.ndarray]:
        """Yield float64 Euclidean distances, squared, in batches of shape (row_count, sample_count)."""
        # `astype` would sort the indices, and the order of summation decides between almost equidistant samples.
        rows = sparse.csr_array((X.data.astype(np.float64), X.indices, X.indptr), X.shape)
        for batch in split_rows(rows, self._sample_count):
            distances = (batch @ self._transposed_samples).toarray()
            distances *= -2
            distances += compute_squared_norms(batch)[:, None]
            distances += self._sample_norms
            yield np.maximum(distances, 0, out=distances)


class RbfKernelModel(DistanceModel):
    """One kernel SVM for each pair of classes, in the order (0, 1), (0, 2), ..., (1, 2), ...

    A positive margin is a vote for the second class of the pair.
    """

    def __init__(self, state: State, feature_count: int) -> None:
        super().__init__(state, feature_count)
        self._gamma = get_value(state, "gamma", float)
        self._class_count = get_value(state, "class_count", int)
        pair_count = self._class_count * (self._class_count - 1) // 2
        self._coefficients = get_array(state, "coefficients", FLOAT, (pair_count, self._sample_count))
        self._intercepts = get_array(state, "intercepts", FLOAT, (pair_count,))

    def decision_function(self, X: sparse.csr_array) -> np.ndarray:
        """Return the margin for two classes. For more, return each class's votes, with its margins to break ties."""
        kernels = (np.exp(-self._gamma * distances) for distances in self._compute_squared_distances(X))
        margins = np.concatenate([kernel @ self._coefficients.T for kernel in kernels]) + self._intercepts
        if self._class_count == 2:
            return margins[:, 0]
        first, second = (np.eye(self._class_count)[indices] for indices in np.triu_indices(self._class_count, 1))
        votes, totals = (margins <= 0) @ first + (margins > 0) @ second, margins @ (second - first)
        return votes + totals / (3 * (abs(totals) + 1))


class NearestNeighboursModel(DistanceModel):
    """A classifier whose probabilities are each class's share of the nearest samples."""

    def __init__(self, state: State, feature_count: int) -> None:
        super().__init__(state, feature_count)
        self._neighbour_count = min(get_value(state, "neighbour_count", int), self._sample_count)
        self._labels = get_indices(state, "labels", (self._sample_count,), self._sample_count)
        if self._neighbour_count < 1:
            raise ValueError(f"neighbour_count must be positive, got {self._neighbour_count}.")

    def predict_proba(self, X: sparse.csr_array) -> np.ndarray:
        """Return the shares. Distances are rounded to the dtype of `X`, so that ties are those of the fitted model."""
        count, classes = self._neighbour_count, np.arange(self._labels.max() + 1)
        labels = [
            self._labels[np.argpartition(distances.astype(X.dtype, copy=False), count - 1, axis=1)[:, :count]]
            for distances in self._compute_squared_distances(X)
        ]
        return (np.concatenate(labels)[:, :, None] == classes).mean(axis=1)
