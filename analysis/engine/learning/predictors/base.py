"""The base classes of the steps in a loaded pipeline."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from analysis.engine.learning.predictors.state import State

MAX_BATCH_CELLS = 2_000_000  # of a dense intermediate matrix, which bounds the memory that a prediction needs


class Predictor:
    """A fitted step that is built from `state` and takes matrices of `feature_count` columns.

    A subclass's constructor validates `state`, and raises ValueError or KeyError if it is inconsistent.
    """

    def __init__(self, state: State, feature_count: int) -> None:
        self._state, self.feature_count = state, feature_count

    def export_state(self) -> State:
        """Return the state that this predictor was built from."""
        return self._state


class Transform(Predictor):
    """A step that maps a matrix of `feature_count` columns to one of `output_count` columns."""

    def __init__(self, state: State, feature_count: int) -> None:
        super().__init__(state, feature_count)
        self.output_count = feature_count

    def transform(self, X: Any) -> Any:
        raise NotImplementedError


def split_rows(X: sparse.csr_array, cells_per_row: int) -> Iterator[sparse.csr_array]:
    """Yield at least one batch of the rows of `X`, each within MAX_BATCH_CELLS at `cells_per_row` cells a row."""
    batch_size = max(MAX_BATCH_CELLS // max(cells_per_row, 1), 1)
    for start in range(0, max(X.shape[0], 1), batch_size):
        yield X[start : start + batch_size]


def compute_squared_norms(X: sparse.csr_array) -> np.ndarray:
    """Return the squared Euclidean norm of each row of `X`, accumulated in float64 in storage order."""
    rows = np.repeat(np.arange(X.shape[0]), np.diff(X.indptr))
    return np.bincount(rows, X.data * X.data, minlength=X.shape[0])


def squeeze_binary_scores(scores: np.ndarray) -> np.ndarray:
    """Return `scores` as `decision_function` does: a single column, the second class's, becomes a vector."""
    return scores[:, 0] if scores.shape[1] == 1 else scores


def expand_binary_scores(scores: np.ndarray) -> np.ndarray:
    """Return the result of `decision_function` with one column per class. The first of two classes scores 0."""
    return np.column_stack((np.zeros_like(scores), scores)) if scores.ndim == 1 else scores
