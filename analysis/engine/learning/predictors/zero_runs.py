"""An index that lets a tree traversal skip the nodes whose features a row does not have.

A tree trained on text is thousands of nodes deep, and almost every step tests an absent word and moves to the next
node in the table. A *zero run* is a sequence of consecutive nodes that a value of 0 passes through in this way. Each
node in a long run has one bit in a block of 64. One sparse product sets the bits of the features that a row has, and
the number of trailing zero bits is the number of nodes that the row can skip.
"""

import numpy as np
from scipy import sparse

BLOCK_BITS = 64
MIN_RUN_LENGTH = 16  # stepping through a shorter run is faster than computing its bits


class ZeroRunIndex:
    """The index of a node table. `passes_zero[n]` is whether a value of 0 leads from node `n` to node `n + 1`.

    `columns` has the column that each node tests, in `range(column_count)`. The last node must not pass zero.
    """

    def __init__(self, passes_zero: np.ndarray, columns: np.ndarray, column_count: int) -> None:
        run_ends = np.flatnonzero(~passes_zero)
        node_counts = np.diff(run_ends, prepend=-1)  # each includes the node that ends the run
        indexed = np.flatnonzero(passes_zero & np.repeat(node_counts > MIN_RUN_LENGTH, node_counts))
        blocks, bits = np.divmod(np.arange(len(indexed)), BLOCK_BITS)
        self.block_count = len(indexed) // BLOCK_BITS + 1
        self._blocks = np.zeros(len(columns), np.intp)
        self._bits, self._max_skips = np.zeros((2, len(columns)), np.uint8)
        self._blocks[indexed], self._bits[indexed] = blocks, bits
        self._max_skips[indexed] = np.minimum(np.repeat(run_ends, node_counts)[indexed] - indexed, BLOCK_BITS - bits)
        bit_values = np.uint64(1) << bits.astype(np.uint64)
        self._column_masks = sparse.csr_array(
            (bit_values, (columns[indexed], blocks)), (column_count, self.block_count)
        )

    def compute_masks(self, X: sparse.csr_array) -> np.ndarray:
        """Return the bits of the nodes whose column is non-zero in each row, of shape (row_count, block_count)."""
        return ((X != 0).astype(np.uint64) @ self._column_masks).toarray()

    def count_skippable_nodes(self, masks: np.ndarray, rows: np.ndarray, nodes: np.ndarray) -> np.ndarray:
        """Return how many nodes each of `rows` can skip from its node in `nodes`, given the rows' `masks`."""
        remaining = masks.take(rows * self.block_count + self._blocks.take(nodes)) >> self._bits.take(nodes)
        trailing_zeros = np.bitwise_count(~remaining & (remaining - 1))
        return np.minimum(trailing_zeros, self._max_skips.take(nodes))
