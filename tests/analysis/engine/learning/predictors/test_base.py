"""Prediction in batches of rows."""

import pytest

from analysis.engine.learning.predictors import base
from analysis.engine.stored_models import StoredModel
from tests.cases.model_files import (
    FORMAT_2_SUFFIX,
    MULTICLASS_GROUP,
    assert_predicts_as_release_1,
    read_fixture,
)


@pytest.mark.parametrize("name", ["tfidf-forest", "tfidf-boosting", "tfidf-rbf_svm", "tfidf-knn"])
def test_the_batch_size_does_not_change_a_prediction(name, monkeypatch):
    monkeypatch.setattr(base, "MAX_BATCH_CELLS", 1)
    stored_model = StoredModel.from_bytes(read_fixture(f"{MULTICLASS_GROUP}/{name}{FORMAT_2_SUFFIX}"))
    assert_predicts_as_release_1(stored_model, f"{MULTICLASS_GROUP}/{name}")
