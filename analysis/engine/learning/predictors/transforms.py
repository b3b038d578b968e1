"""The steps that precede a classifier: feature selection, weighting, scaling and projection."""

import numpy as np
from scipy import sparse

from analysis.engine.learning.predictors.base import Transform, compute_squared_norms
from analysis.engine.learning.predictors.state import BOOLEAN, FLOAT, State, get_array, get_sparse_matrix


class ColumnSelection(Transform):
    """A step that retains the columns where a boolean mask is true."""

    def __init__(self, state: State, feature_count: int) -> None:
        super().__init__(state, feature_count)
        self._mask = get_array(state, "mask", BOOLEAN, (feature_count,))
        self.output_count = int(np.count_nonzero(self._mask))

    def get_support(self) -> np.ndarray:
        """Return the mask, of shape (feature_count,)."""
        return self._mask

    def transform(self, X: sparse.csr_array) -> sparse.csr_array:
        return X[:, self._mask]


class TfidfWeighting(Transform):
    """A step that multiplies each column by its inverse document frequency and scales each row to unit length."""

    def __init__(self, state: State, feature_count: int) -> None:
        super().__init__(state, feature_count)
        self._idf = get_array(state, "idf", FLOAT, (feature_count,))

    def transform(self, X: sparse.csr_array) -> sparse.csr_array:
        weighted = sparse.csr_array(X, copy=True)
        weighted.data *= self._idf[weighted.indices]
        norms = np.sqrt(compute_squared_norms(weighted))
        weighted.data /= np.repeat(np.where(norms == 0, 1, norms), np.diff(weighted.indptr))
        return weighted


class Standardization(Transform):
    """A step that subtracts a mean from each column of a dense matrix and divides it by a scale."""

    def __init__(self, state: State, feature_count: int) -> None:
        super().__init__(state, feature_count)
        self._means = get_array(state, "means", FLOAT, (feature_count,))
        self.scale_ = get_array(state, "scales", FLOAT, (feature_count,))

    def transform(self, X: np.ndarray) -> np.ndarray:
        return (X - self._means.astype(X.dtype)) / self.scale_.astype(X.dtype)


class RowNormalization(Transform):
    """A step that scales each row of a dense matrix to unit length, unless its length is within rounding error of 0."""

    def transform(self, X: np.ndarray) -> np.ndarray:
        norms = np.linalg.norm(X, axis=1, keepdims=True)
        return X / np.where(norms < 10 * np.finfo(X.dtype).eps, 1, norms)


class CentredProjection(Transform):
    """A step that centres the rows and projects them on `components_`, of shape (output_count, feature_count)."""

    def __init__(self, state: State, feature_count: int) -> None:
        super().__init__(state, feature_count)
        self.components_ = get_array(state, "components", FLOAT, (None, feature_count))
        self._offsets = get_array(state, "means", FLOAT, (feature_count,)) @ self.components_.T
        self.output_count = len(self.components_)

    def transform(self, X: sparse.csr_array) -> np.ndarray:
        return X @ self.components_.T - self._offsets


class SparseProjection(Transform):
    """A step that projects the rows on the sparse `components_`, of shape (output_count, feature_count)."""

    def __init__(self, state: State, feature_count: int) -> None:
        super().__init__(state, feature_count)
        self.components_ = get_sparse_matrix(state, "components", feature_count)
        self.output_count = self.components_.shape[0]

    def transform(self, X: sparse.csr_array) -> sparse.csr_array:
        return X @ self.components_.T
