"""Search for the lexicon entries whose embeddings are most similar to a word's."""

import numpy as np

NEIGHBOUR_COUNT = 5
MAX_TERM_TOKENS = 16  # the number of tokens of a word or phrase that are embedded


def find_nearest_neighbours(entry_vectors: np.ndarray, word_vectors: np.ndarray) -> np.ndarray:
    """Return, for each row of `word_vectors`, the indices of the NEIGHBOUR_COUNT most similar `entry_vectors`.

    The most similar is first. Cosines are measured from the mean of `entry_vectors`, because the embeddings of single
    words have a large common component.

    >>> find_nearest_neighbours(np.array([[9.0, 1], [9, -1]]), np.array([[9, -0.5]])).tolist()
    [[1, 0]]
    """
    centre = entry_vectors.mean(0)
    centred_entries = entry_vectors - centre
    # A word's own norm does not affect the order of its neighbours.
    similarities = (word_vectors - centre) @ centred_entries.T / np.linalg.norm(centred_entries, axis=1).clip(1e-9)
    return np.argsort(-similarities, axis=1, kind="stable")[:, :NEIGHBOUR_COUNT]
