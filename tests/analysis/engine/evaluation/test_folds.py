"""Train/test splits."""

import numpy as np
import pytest

from analysis.engine.evaluation.folds import SplitPlan
from arsa_site.core.errors import InputError


@pytest.mark.parametrize(
    ("plan", "test_mask"),
    [
        pytest.param(SplitPlan(folds=3), None, id="folds"),
        pytest.param(SplitPlan("holdout"), None, id="holdout"),
        pytest.param(SplitPlan(), np.arange(120) < 10, id="predefined"),
    ],
)
def test_the_training_and_test_sets_share_every_class_but_no_duplicates(plan, test_mask):
    labels, duplicate_keys = np.array(["a", "b", "", "b"] * 30), np.arange(120) % 40
    for train_indices, test_indices in plan.build_splits(labels, duplicate_keys, test_mask, seed=0):
        assert set(duplicate_keys[train_indices]).isdisjoint(duplicate_keys[test_indices])
        assert set(labels[train_indices]) == set(labels[test_indices]) == {"a", "b"}


@pytest.mark.parametrize(
    ("labels", "expected_message"),
    [
        ([""] * 30, "the training set has no labelled reviews"),
        (["a"] * 30, "two classes"),
        (["a"] * 27 + ["b"] * 3, "b is too small"),
    ],
)
def test_labels_that_cannot_be_split_raise_an_error_with_the_cause(labels, expected_message):
    with pytest.raises(InputError, match=expected_message):
        SplitPlan().select_training_indices(np.array(labels), duplicate_keys=np.arange(30), test_mask=None)
