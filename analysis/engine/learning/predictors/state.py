"""The plain state of a predictor, and validated access to its values."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

# A registered "type", with JSON values, arrays and nested states under explicit keys.
type State = dict[str, Any]
# The length of each axis, or None where any length is valid.
type Shape = tuple[int | None, ...]

FLOAT, INTEGER, BOOLEAN = "f", "iu", "b"  # values of `numpy.dtype.kind`


def get_value[T](values: Mapping[str, Any], key: str, expected_type: type[T] | tuple[type[T], ...]) -> T:
    """Return `values[key]`. Raise ValueError unless it is an instance of `expected_type`."""
    value = values[key]
    if not isinstance(value, expected_type):
        raise ValueError(f"{key} must be of type {expected_type}, got {type(value).__name__}.")
    return value


def get_array(state: Mapping[str, Any], key: str, dtype_kinds: str, shape: Shape) -> np.ndarray:
    """Return the array `state[key]`. Raise ValueError unless it has `shape` and one of `dtype_kinds`."""
    array = get_value(state, key, np.ndarray)
    if array.dtype.kind not in dtype_kinds:
        raise ValueError(f"{key} must have a dtype of kind {dtype_kinds!r}, got {array.dtype}.")
    _validate_shape(key, array.shape, shape)
    return array


def get_indices(state: Mapping[str, Any], key: str, shape: Shape, stop: int, start: int = 0) -> np.ndarray:
    """Return the integer array `state[key]`. Raise ValueError unless all its values are in `range(start, stop)`."""
    indices = get_array(state, key, INTEGER, shape)
    if indices.size and not start <= indices.min() <= indices.max() < stop:
        raise ValueError(f"{key} must be in range({start}, {stop}), got {indices.min()} to {indices.max()}.")
    return indices.astype(np.intp)


def export_sparse_matrix(matrix: Any) -> State:
    """Return the compressed sparse row arrays of a sparse or dense `matrix`."""
    rows = sparse.csr_array(matrix)
    return {"values": rows.data, "columns": rows.indices, "row_offsets": rows.indptr}


def get_sparse_matrix(state: Mapping[str, Any], key: str, column_count: int) -> sparse.csr_array:
    """Return the matrix that `export_sparse_matrix` stored in `state[key]`. Raise ValueError for an invalid index."""
    arrays = state[key]
    values = get_array(arrays, "values", FLOAT + INTEGER + BOOLEAN, (None,))
    columns = get_indices(arrays, "columns", values.shape, column_count)
    row_offsets = get_indices(arrays, "row_offsets", (None,), len(values) + 1)
    if (np.diff(row_offsets) < 0).any():
        raise ValueError(f"The row_offsets of {key} must not decrease.")
    return sparse.csr_array((values, columns, row_offsets), shape=(len(row_offsets) - 1, column_count))


def _validate_shape(key: str, actual: tuple[int, ...], expected: Shape) -> None:
    if len(actual) != len(expected) or any(
        expected_length not in (None, length) for length, expected_length in zip(actual, expected, strict=True)
    ):
        raise ValueError(f"{key} must have shape {expected}, got {actual}.")
