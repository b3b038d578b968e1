"""Stratified train/test splits that never put duplicates of a text in both sets.

`labels`, `duplicate_keys` and `test_mask` all have shape (text_count,). Texts with the same integer in
`duplicate_keys` form a duplicate group, which is split as a whole and has the label of its first text.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from analysis.engine.settings import FOLDS, TEST_SHARE, VALIDATION
from arsa_site.core.errors import InputError
from arsa_site.core.messages import gettext_noop as _
from arsa_site.core.messages import ngettext_lazy

type TrainTestSplit = tuple[np.ndarray, np.ndarray]  # the text indices of the training set and of the test set
_TEST_SET_VALUES = {"test", "testing", "اختبار"}


def count_distinct_texts_by_class(labels: np.ndarray, duplicate_keys: np.ndarray) -> dict[str, int]:
    """Return the number of duplicate groups for each value in `labels`, counting a group under its first label.

    >>> count_distinct_texts_by_class(np.array(["a", "b", "a"]), np.array([7, 7, 8]))
    {'a': 2, 'b': 0}
    """
    _keys, first_indices = np.unique(duplicate_keys, return_index=True)
    classes, counts = np.unique(labels[first_indices], return_counts=True)
    return dict.fromkeys(np.unique(labels).tolist(), 0) | dict(zip(classes.tolist(), counts.tolist(), strict=True))


def validate_class_sizes(labels: np.ndarray, duplicate_keys: np.ndarray, min_class_size: int) -> None:
    """Raise InputError unless `labels` has two or more classes, each with at least `min_class_size` distinct texts."""
    class_sizes = count_distinct_texts_by_class(labels, duplicate_keys)
    if not class_sizes:
        raise InputError(_("This method requires labels, but the training set has no labelled reviews."))
    smallest_class = min(class_sizes, key=class_sizes.__getitem__)
    if len(class_sizes) < 2:
        raise InputError(
            _("Every review in the training set is labelled %(name)s. Training requires at least two classes."),
            name=smallest_class,
        )
    if class_sizes[smallest_class] < min_class_size:
        template = ngettext_lazy(
            "The class %(name)s is too small to split: it has %(size)s distinct review, and the minimum is "
            "%(minimum)s. Exclude the class, or use fewer folds.",
            "The class %(name)s is too small to split: it has %(size)s distinct reviews, and the minimum is "
            "%(minimum)s. Exclude the class, or use fewer folds.",
            "size",
        )
        raise InputError(template, name=smallest_class, size=class_sizes[smallest_class], minimum=min_class_size)


def iter_stratified_folds(
    labels: np.ndarray, duplicate_keys: np.ndarray, fold_count: int, seed: int
) -> Iterator[TrainTestSplit]:
    """Yield the training and test indices of each fold of a shuffled, stratified k-fold split of the duplicate groups.

    Raise InputError if a class has fewer than `fold_count` distinct texts.
    """
    from sklearn.model_selection import StratifiedKFold

    validate_class_sizes(labels, duplicate_keys, fold_count)
    # Split one representative of each group, then expand each fold's groups to all of their texts.
    _keys, first_indices, group_ids = np.unique(duplicate_keys, return_index=True, return_inverse=True)
    splitter = StratifiedKFold(fold_count, shuffle=True, random_state=seed)
    for _train_groups, test_groups in splitter.split(first_indices, labels[first_indices]):
        is_test = np.isin(group_ids, test_groups)
        yield np.flatnonzero(~is_test), np.flatnonzero(is_test)


def parse_test_mask(cells: list[str]) -> np.ndarray:
    """Return a boolean mask of the `cells` of a corpus's split column that name the test set, such as "test"."""
    return np.array([cell.strip().lower() in _TEST_SET_VALUES for cell in cells], bool)


class SplitPlan(NamedTuple):
    """The settings that determine how labelled texts are split into training and test sets.

    In its methods, `labels` holds class names, with "" for an unlabelled text. A `test_mask` that is not None is a
    predefined split, and overrides the settings.

    >>> labels = np.array(["a", "b"] * 4)
    >>> [(len(train), len(test)) for train, test in SplitPlan(folds=2).build_splits(labels, np.arange(8), None, 0)]
    [(4, 4), (4, 4)]
    """

    validation: str = VALIDATION.default  # "folds" for cross-validation, or "holdout" for one random split
    folds: int = FOLDS.default
    test_share: int = TEST_SHARE.default  # the percentage of each class in the test set of a "holdout" split

    def select_training_indices(
        self, labels: np.ndarray, duplicate_keys: np.ndarray, test_mask: np.ndarray | None
    ) -> np.ndarray:
        """Return the indices of the labelled texts, excluding those in `test_mask` and their duplicates.

        Raise InputError if they cannot be split. This is fast enough for a form to call before a job starts.
        """
        is_eligible = labels != ""
        if test_mask is not None:
            if not (is_eligible & test_mask).any():
                raise InputError(_("The test set has no labelled reviews."))
            is_eligible &= ~np.isin(duplicate_keys, duplicate_keys[test_mask])
            min_class_size = 2
        elif self.validation == "folds":
            min_class_size = self.folds
        else:
            min_class_size = math.ceil(100 / self.test_share)  # so that every class has a text in the test set
        validate_class_sizes(labels[is_eligible], duplicate_keys[is_eligible], min_class_size)
        return np.flatnonzero(is_eligible)

    def build_splits(
        self, labels: np.ndarray, duplicate_keys: np.ndarray, test_mask: np.ndarray | None, seed: int
    ) -> list[TrainTestSplit]:
        """Return one split per fold, or a single split for "holdout" or a `test_mask`. Unlabelled texts are in none.

        Raise InputError if `labels` cannot be split.
        """
        eligible_indices = self.select_training_indices(labels, duplicate_keys, test_mask)
        if test_mask is not None:
            return [(eligible_indices, np.flatnonzero(test_mask & (labels != "")))]
        labels, duplicate_keys = labels[eligible_indices], duplicate_keys[eligible_indices]
        if self.validation == "folds":
            folds = iter_stratified_folds(labels, duplicate_keys, self.folds, seed)
            return [(eligible_indices[train], eligible_indices[test]) for train, test in folds]
        is_test = self._sample_test_mask(labels, duplicate_keys, seed)
        return [(eligible_indices[~is_test], eligible_indices[is_test])]

    def _sample_test_mask(self, labels: np.ndarray, duplicate_keys: np.ndarray, seed: int) -> np.ndarray:
        """Return a mask of the texts in a random `test_share` percent of each class's duplicate groups."""
        group_keys, first_indices = np.unique(duplicate_keys, return_index=True)
        test_keys = []
        for name in np.unique(labels):
            shuffled_keys = np.random.default_rng(seed).permutation(group_keys[labels[first_indices] == name])
            test_keys.append(shuffled_keys[: round(len(shuffled_keys) * self.test_share / 100)])
        return np.isin(duplicate_keys, np.concatenate(test_keys))
