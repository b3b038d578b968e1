"""Conversion of fitted estimators to predictor states."""

import pytest
from sklearn.dummy import DummyClassifier

from analysis.engine.learning.predictors.export import export_estimator


def test_an_estimator_without_an_exporter_is_not_saved():
    with pytest.raises(TypeError, match="got DummyClassifier"):
        export_estimator(DummyClassifier())
