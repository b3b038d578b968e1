"""Decision trees, forests and boosted trees, as one table of nodes that is traversed for many rows at once."""

import numpy as np
from scipy import sparse

from analysis.engine.learning.predictors.base import Predictor, split_rows, squeeze_binary_scores
from analysis.engine.learning.predictors.state import FLOAT, State, get_array, get_indices
from analysis.engine.learning.predictors.zero_runs import ZeroRunIndex

LEAF = -1  # the child index of a node that has no children
STEPS_PER_COMPACTION = 4  # traversal steps between removals of the paths that have reached a leaf
CELLS_PER_PATH = 64  # limits a batch to about 30,000 paths, whose working arrays fit in the CPU cache


class TreeEnsemble(Predictor):
    """A sum of the leaf values that a row reaches in each tree."""

    def __init__(self, state: State, feature_count: int) -> None:
        super().__init__(state, feature_count)
        thresholds = get_array(state, "thresholds", FLOAT, (None,))
        nodes = np.arange(len(thresholds))
        children = get_indices(state, "children", (len(nodes), 2), len(nodes), start=LEAF)
        features = get_indices(state, "features", nodes.shape, feature_count)
        self._roots = get_indices(state, "roots", (None,), len(nodes))
        self._is_leaf = children[:, 0] == LEAF
        if not len(self._roots) or (children <= nodes[:, None])[~self._is_leaf].any():
            raise ValueError("roots must not be empty, and children must have higher indices than their parents.")
        self._leaf_values = get_array(state, "leaf_values", FLOAT, (int(self._is_leaf.sum()), None))
        self._leaf_indices = np.cumsum(self._is_leaf) - 1
        # A leaf is its own child, so a path can take further steps without a test for having ended.
        self._children = np.where(self._is_leaf[:, None], nodes[:, None], children).ravel()
        self._used_features, self._columns = np.unique(features, return_inverse=True)
        self._thresholds = _round_down_to_float32(thresholds)
        passes_zero = (children[:, 0] == nodes + 1) & (thresholds >= 0)
        self._zero_runs = ZeroRunIndex(passes_zero, self._columns, len(self._used_features))

    def _sum_leaf_values(self, X: sparse.csr_array) -> np.ndarray:
        """Return the sums, of shape (row_count, output_count). Features are compared in float32, as in training."""
        values = sparse.csr_array(X)[:, self._used_features].astype(np.float32)
        cells_per_row = max(len(self._used_features), self._zero_runs.block_count, len(self._roots) * CELLS_PER_PATH)
        leaves = (self._leaf_indices[self._find_leaves(batch)] for batch in split_rows(values, cells_per_row))
        return np.concatenate([self._leaf_values[indices].sum(axis=0) for indices in leaves])

    def _find_leaves(self, values: sparse.csr_array) -> np.ndarray:
        """Return the leaf node that each row of `values` reaches in each tree, of shape (tree_count, row_count)."""
        (row_count, column_count), cells = values.shape, values.toarray()
        masks = self._zero_runs.compute_masks(values)
        nodes = np.repeat(self._roots, row_count)
        rows = np.tile(np.arange(row_count), len(self._roots))
        leaves, paths = np.empty_like(nodes), np.arange(len(nodes))
        while len(paths):
            for _step in range(STEPS_PER_COMPACTION):
                nodes += self._zero_runs.count_skippable_nodes(masks, rows, nodes)
                goes_right = cells.take(rows * column_count + self._columns.take(nodes)) > self._thresholds.take(nodes)
                nodes = self._children.take(2 * nodes + goes_right)
            leaves[paths] = nodes
            active = np.flatnonzero(~self._is_leaf.take(nodes))
            paths, nodes, rows = paths.take(active), nodes.take(active), rows.take(active)
        return leaves.reshape(len(self._roots), row_count)


class Forest(TreeEnsemble):
    """One or more trees whose leaves hold class probabilities, which are averaged."""

    def predict_proba(self, X: sparse.csr_array) -> np.ndarray:
        return self._sum_leaf_values(X) / len(self._roots)


class BoostedTrees(TreeEnsemble):
    """Trees whose leaves hold scores, which are added to the intercepts."""

    def __init__(self, state: State, feature_count: int) -> None:
        super().__init__(state, feature_count)
        self._intercepts = get_array(state, "intercepts", FLOAT, self._leaf_values.shape[1:])

    def decision_function(self, X: sparse.csr_array) -> np.ndarray:
        return squeeze_binary_scores(self._sum_leaf_values(X) + self._intercepts)


def _round_down_to_float32(thresholds: np.ndarray) -> np.ndarray:
    """Return float32 thresholds that split all float32 values exactly as `thresholds` do."""
    rounded = thresholds.astype(np.float32)
    return np.where(rounded > thresholds, np.nextafter(rounded, np.float32(-np.inf)), rounded)
