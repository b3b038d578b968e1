"""Group near-duplicate texts with MinHash and locality-sensitive hashing. This module does not import Django."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from arsa_site.core.progress import Progress
from lexicon.arabic.tokenise import PUNCTUATION, tokenise

MIN_JACCARD_SIMILARITY = 0.8  # between the word sets of two texts
MIN_WORD_COUNT = 5  # distinct words; in a shorter text, a single word can reverse the meaning
# A pair with exactly `MIN_JACCARD_SIMILARITY` shares the signature of at least one band with probability 0.998.
_BAND_COUNT = 12
_HASHES_PER_BAND = 4


def compute_near_duplicate_groups(
    search_keys: Sequence[str], duplicate_keys: Sequence[int], progress: Progress
) -> list[int | None]:
    """Return the group of each text, as the one-based index of the group's first text, or None if it has no duplicate.

    Two texts are linked if their `duplicate_keys` are equal, or if their `search_keys` have at least `MIN_WORD_COUNT`
    distinct words each and reach `MIN_JACCARD_SIMILARITY`. A group is a connected component of these links.

    >>> compute_near_duplicate_groups(["good", "bad", "good!"], [7, 8, 7], lambda fraction: None)
    [1, None, 1]
    """
    text_count = len(search_keys)
    exact_pairs = _find_equal_pairs(np.array(duplicate_keys))
    links = np.hstack([exact_pairs, *_find_similar_pairs(search_keys, progress)])
    graph = csr_array((np.ones(links.shape[1]), tuple(links)), (text_count, text_count))
    _component_count, components = connected_components(graph, directed=False)
    _components, first_indices, sizes = np.unique(components, return_index=True, return_counts=True)
    return [int(first_indices[component]) + 1 if sizes[component] > 1 else None for component in components.tolist()]


def _find_similar_pairs(search_keys: Sequence[str], progress: Progress) -> list[np.ndarray]:
    """Return the indices of the near-duplicate pairs found in each band, as arrays with the shape `(2, pair_count)`."""
    word_matrix = _build_word_matrix(search_keys)
    word_counts = np.diff(word_matrix.indptr)
    long_text_indices = np.flatnonzero(word_counts >= MIN_WORD_COUNT)
    if not len(long_text_indices):
        return []
    word_matrix = word_matrix[long_text_indices].astype(np.int32)
    word_counts = word_counts[long_text_indices]
    rng = np.random.default_rng(0)
    pairs = []
    for band in range(_BAND_COUNT):
        progress(band / _BAND_COUNT)
        signatures = np.sum([_compute_min_hashes(word_matrix, rng) for _ in range(_HASHES_PER_BAND)], axis=0)
        later_rows, first_rows = _find_equal_pairs(signatures)
        intersection_sizes = word_matrix[later_rows].multiply(word_matrix[first_rows]).sum(axis=1)
        union_sizes = word_counts[later_rows] + word_counts[first_rows] - intersection_sizes
        is_similar = intersection_sizes >= MIN_JACCARD_SIMILARITY * union_sizes
        pairs.append(long_text_indices[np.stack((later_rows[is_similar], first_rows[is_similar]))])
    return pairs


def _build_word_matrix(texts: Sequence[str]) -> csr_array:
    """Return whether each text contains each word, as a boolean matrix with the shape `(text_count, word_count)`."""
    tokens = tokenise(texts)
    is_word = tokens.types.take(tokens.word_ids) != PUNCTUATION
    coordinates = (tokens.text_indices[is_word], tokens.word_ids[is_word])
    return csr_array((np.ones(is_word.sum(), bool), coordinates), (len(texts), len(tokens.words)))


def _compute_min_hashes(word_matrix: csr_array, rng: np.random.Generator) -> np.ndarray:
    """Draw a random uint64 hash for each word, and return the minimum in each row. No row may be empty."""
    word_hashes = rng.integers(0, 2**63, word_matrix.shape[1], np.uint64)
    return np.minimum.reduceat(word_hashes.take(word_matrix.indices), word_matrix.indptr[:-1])


def _find_equal_pairs(values: np.ndarray) -> np.ndarray:
    """Return the indices of the repeated `values` in row 0, and the indices of their first occurrences in row 1."""
    _values, first_indices, inverse = np.unique(values, return_index=True, return_inverse=True)
    repeated_indices = np.flatnonzero(first_indices[inverse] != np.arange(len(values)))
    return np.stack((repeated_indices, first_indices[inverse[repeated_indices]]))
