"""Saving and loading a fitted model."""

import numpy as np
import pytest
from sklearn.base import clone

from analysis.engine import estimators
from analysis.engine.settings import CLASSIFIER_NAMES
from analysis.engine.stored_models import StoredModel
from tests.analysis.engine.test_contract import build_estimator
from tests.analysis.reviews import CUE_WORDS, generate_separable_reviews


def assert_round_trip_preserves_predictions(model, classes=("positive", "negative")):
    """Fit, save and load `model`, and compare its predictions for training, unseen, empty and unknown texts."""
    training_texts, labels = generate_separable_reviews(60, classes)
    content = StoredModel(model.fit(training_texts, labels), np.arange(3)).to_bytes()
    loaded_model = StoredModel.from_bytes(content).classifier
    unseen_texts, _labels = generate_separable_reviews(30, tuple(CUE_WORDS), seed=1)
    texts = [*training_texts, *unseen_texts, "", "قلم"]
    actual_probabilities, actual_weights, _bounds = loaded_model.predict_texts(texts, explain=True)
    expected_probabilities, expected_weights, _bounds = model.predict_texts(texts, explain=True)
    assert actual_probabilities == pytest.approx(expected_probabilities, abs=1e-6)
    assert actual_weights == (None if expected_weights is None else pytest.approx(expected_weights, abs=1e-6))


@pytest.mark.parametrize(
    "model",
    [
        *map(build_estimator, ("best", "vw", "induced", "semantic", "pos", "fff")),
        estimators.TermClassifier(reduction="occurrence"),
        estimators.TermClassifier(reduction="pca", size=5),
        estimators.TermClassifier(reduction="gain", size=5),
        estimators.RankedClassifier(),
        *(estimators.TfidfClassifier(classifier=name, min_df=2) for name in CLASSIFIER_NAMES),
    ],
    ids=str,
)
@pytest.mark.parametrize("classes", [("positive", "negative"), tuple(CUE_WORDS)], ids=["binary", "multiclass"])
def test_a_loaded_model_predicts_and_explains_like_the_fitted_model(model, classes):
    assert_round_trip_preserves_predictions(clone(model), classes)
