"""Define the statistics that a dataset's working reviews provide about a lexicon.

This app cannot import datasets, so `analysis` implements `Evidence` and registers it in `hooks.PROVIDERS`.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from lexicon.edits import Edit


class Usage(NamedTuple):
    """The number of working reviews that match an entry.

    `positive_count` and `negative_count` count the reviews with that label in which the entry is not negated.
    """

    review_count: int = 0
    positive_count: int = 0
    negative_count: int = 0


class Evidence(Protocol):
    """The usage statistics of one lexicon in the working reviews of one dataset."""

    dataset_name: str

    @property
    def usage(self) -> Mapping[str, Usage]:
        """The usage of each entry that matches at least one review, by entry key."""

    @property
    def total_usage(self) -> Usage:
        """The number of working reviews in the dataset: in total, labelled positive and labelled negative."""

    def count_reviews_containing(self, spelling: str) -> int:
        """Return the number of reviews that contain a word whose search key is `spelling`."""

    def compute_effect(self, edits: Sequence[Edit]) -> tuple[int, int]:
        """Return `(fixed, broken)`: the numbers of predictions that `edits` would make correct and incorrect."""
