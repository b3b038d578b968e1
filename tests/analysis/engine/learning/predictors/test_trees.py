"""Traversal of stored decision trees."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.tree import DecisionTreeClassifier

from analysis.engine.learning.predictors.composition import build_classifier
from analysis.engine.learning.predictors.export import export_estimator
from analysis.engine.stored_models import StoredModel
from tests.cases.model_files import (
    BINARY_GROUP,
    read_binary_model,
    read_expected,
)


@pytest.mark.parametrize("value_offset", [0, 0.05])
def test_deep_trees_on_sparse_rows_predict_as_in_scikit_learn(value_offset):
    rng = np.random.default_rng(0)
    values = sparse.random_array((1_200, 600), density=0.005, format="csr", rng=rng)
    values.data -= value_offset
    forest = ExtraTreesClassifier(3, random_state=0).fit(values[:900], rng.integers(3, size=900))
    assert forest.estimators_[0].get_depth() > 128  # spans several blocks of the zero run index
    loaded = build_classifier(export_estimator(forest), 600)
    assert loaded.predict_proba(values) == pytest.approx(forest.predict_proba(values))


def test_a_threshold_between_adjacent_float32_values_separates_them():
    low = np.nextafter(np.float32(1000), np.float32(2000))  # odd, so that the midpoint rounds up to the next value
    values = sparse.csr_array([[low], [np.nextafter(low, np.float32(2000))]])
    tree = build_classifier(export_estimator(DecisionTreeClassifier().fit(values, [0, 1])), 1)
    assert tree.predict_proba(values).tolist() == [[1, 0], [0, 1]]


def test_a_loaded_model_predicts_a_batch_without_known_words():
    expected = read_expected(BINARY_GROUP)
    assert expected["texts"][-1] == ""
    probabilities = StoredModel.from_bytes(read_binary_model("tfidf-extra_trees")).classifier.predict_proba([""])
    assert probabilities[0] == pytest.approx(expected["models"]["tfidf-extra_trees"]["probabilities"][-1])
