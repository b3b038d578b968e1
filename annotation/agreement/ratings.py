"""The in-memory form of annotators' labels."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass
class Ratings:
    """Annotators' votes as three parallel integer arrays, each with the shape `(vote_count,)`.

    In vote `i`, `annotator_names[annotator_indices[i]]` gave the label `label_names[label_indices[i]]` to the review
    with the zero-based index `review_indices[i]`.

    >>> ratings = Ratings(
    ...     review_indices=np.array([0, 0, 1]),
    ...     annotator_indices=np.array([0, 1, 0]),
    ...     label_indices=np.array([1, 1, 0]),
    ...     annotator_names=["huda", "omar"],
    ...     label_names=["negative", "positive"],
    ...     is_ordered=True,
    ... )
    >>> ratings.count_matrix.tolist()
    [[0.0, 2.0], [1.0, 0.0]]
    """

    review_indices: np.ndarray
    annotator_indices: np.ndarray
    label_indices: np.ndarray
    annotator_names: list[str]
    label_names: list[str]  # in the scheme's order
    is_ordered: bool  # whether `label_names` form an ordinal scale

    @cached_property
    def count_matrix(self) -> np.ndarray:
        """The number of votes for each review and label, as float64 with the shape `(review_count, label_count)`."""
        review_count = self.review_indices.max(initial=-1) + 1
        counts = np.zeros((review_count, len(self.label_names)))
        np.add.at(counts, (self.review_indices, self.label_indices), 1)
        return counts
