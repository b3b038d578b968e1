"""Features as named columns, with the tokens that each value came from.

Feature extraction learns nothing from other texts or from labels. A dataset's features are therefore extracted once,
and each fold selects the columns that occur in its training texts, which equals extracting them from those texts alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from lexicon.arabic.tokenise import Tokens

# The kinds of column. Model files store these values.
FIXED = 0  # exists whatever the texts contain, and precedes the other kinds
WORD = 1  # counts a word n-gram
CHARACTER_NGRAM = 2
TERM = 3  # counts a lexicon term
DENSE = 4  # is one dimension of a text's embedding, belongs to no token, and follows the other kinds


@dataclass
class FeatureColumns:
    """The features of the texts in `tokens`. A column is identified by its kind and its name together.

    >>> from lexicon.arabic.tokenise import tokenise
    >>> tokens = tokenise(["good bad good", "bad"])
    >>> columns = FeatureColumns.from_names(tokens, WORD, np.arange(4), ["good", "bad", "good", "bad"])
    >>> columns.names.tolist(), columns.counts.toarray().tolist()
    (['bad', 'good'], [[1.0, 2.0], [1.0, 0.0]])
    """

    tokens: Tokens
    names: np.ndarray  # str objects, of shape (column_count,)
    kinds: np.ndarray  # int8, of shape (column_count,)
    occurrences: sparse.csr_array  # what each token adds to each column: float32, of shape (token_count, column_count)

    @classmethod
    def from_occurrences(
        cls,
        tokens: Tokens,
        kind: int,
        names: Sequence[str],
        token_indices: np.ndarray,
        column_indices: np.ndarray,
        values: np.ndarray | float = 1,
    ) -> Self:
        """Return the columns `names`, where token `token_indices[n]` adds `values[n]` to column `column_indices[n]`."""
        coordinates = (token_indices.astype(np.int32), column_indices.astype(np.int32))
        data = np.full(len(token_indices), values, np.float32)
        occurrences = sparse.csr_array((data, coordinates), shape=(len(tokens.word_ids), len(names)))
        return cls(tokens, np.array(names, object), np.full(len(names), kind, np.int8), occurrences)

    @classmethod
    def from_names(cls, tokens: Tokens, kind: int, token_indices: np.ndarray, names: Sequence[str]) -> Self:
        """Return one column per distinct name, sorted, where token `token_indices[n]` adds 1 to column `names[n]`."""
        distinct_names, column_indices = encode_names(names)
        return cls.from_occurrences(tokens, kind, distinct_names, token_indices, column_indices)

    @classmethod
    def from_embeddings(cls, tokens: Tokens, embeddings: np.ndarray) -> Self:
        """Return DENSE columns whose `counts` are `embeddings`, of shape (text_count, dimension_count)."""
        names = [str(dimension) for dimension in range(embeddings.shape[1])]
        no_indices = np.zeros(0)
        columns = cls.from_occurrences(tokens, DENSE, names, no_indices, no_indices)
        columns.counts = sparse.csr_array(embeddings)
        return columns

    @classmethod
    def concatenate(cls, *blocks: FeatureColumns) -> Self:
        """Return the columns of all `blocks`, in order. The blocks must have the same tokens."""
        columns = cls(
            blocks[0].tokens,
            np.concatenate([block.names for block in blocks]),
            np.concatenate([block.kinds for block in blocks]),
            sparse.hstack([block.occurrences for block in blocks], format="csr"),
        )
        columns.counts = sparse.hstack([block.counts for block in blocks], format="csr")
        return columns

    @cached_property
    def counts(self) -> sparse.csr_array:
        """The sum of `occurrences` over each text's tokens, of shape (text_count, column_count)."""
        occurrences = self.occurrences
        # A text's tokens are consecutive rows, which merge when the row offsets between them are dropped.
        arrays = (occurrences.data.copy(), occurrences.indices.copy(), occurrences.indptr[self.tokens.bounds])
        counts = sparse.csr_array(arrays, shape=(len(self.tokens), len(self.names)))
        counts.sum_duplicates()
        return counts

    def build_alignment_matrix(self, model_kinds: np.ndarray, model_names: np.ndarray) -> sparse.csr_array:
        """Return a 0/1 matrix such that `counts @ matrix` has the columns of a trained model, in its order.

        Its shape is (column_count, len(model_names)). It drops the columns that the model does not have.
        """
        model_index_by_key = {
            key: index for index, key in enumerate(zip(model_kinds.tolist(), model_names, strict=True))
        }
        keys = zip(self.kinds.tolist(), self.names, strict=True)
        model_indices = np.array([model_index_by_key.get(key, -1) for key in keys], np.int32)
        shared_columns = np.flatnonzero(model_indices >= 0).astype(np.int32)
        coordinates = (shared_columns, model_indices[shared_columns])
        ones = np.ones(len(shared_columns), np.float32)
        return sparse.csr_array((ones, coordinates), shape=(len(model_indices), len(model_names)))

    def distribute_to_tokens(self, text_indices: np.ndarray, contributions: sparse.csr_array) -> np.ndarray:
        """Return one weight for each token of the texts at `text_indices`, in order.

        `contributions` has the shape (len(text_indices), column_count). Each value is divided among the text's tokens
        in proportion to what they add to its column.
        """
        occurrences = self.occurrences[self.tokens.get_token_indices(text_indices)].tocoo()
        row_by_token = self.tokens.select(text_indices).text_indices
        if not occurrences.nnz:
            return np.zeros(len(row_by_token))
        inverse_counts = self.counts[text_indices]
        inverse_counts.data = 1 / inverse_counts.data
        unit_contributions = sparse.csr_array(contributions.multiply(inverse_counts))
        unit_contributions.sort_indices()
        weights = occurrences.data * unit_contributions[row_by_token[occurrences.row], occurrences.col]
        return np.bincount(occurrences.row, weights, len(row_by_token))


def encode_names(names: Sequence[str]) -> tuple[list[str], np.ndarray]:
    """Return the distinct `names` in sorted order, and the int64 index of each of `names` in that list."""
    index_by_name = {name: index for index, name in enumerate(sorted(set(names)))}
    return list(index_by_name), np.fromiter(map(index_by_name.__getitem__, names), np.int64, len(names))


def compute_document_frequencies(counts: sparse.csr_array) -> np.ndarray:
    """Return the number of rows that have a stored value in each column of `counts`."""
    return np.bincount(counts.indices, minlength=counts.shape[1])
