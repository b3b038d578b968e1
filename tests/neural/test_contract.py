"""The contract of every method, applied to the neural methods."""

import pytest

from analysis.engine.methods import METHODS
from tests.analysis.engine.test_contract import MethodContract, assert_learns_three_classes, build_estimator
from tests.analysis.engine.test_stored_models import assert_round_trip_preserves_predictions
from tests.analysis.reviews import generate_random_reviews


@pytest.mark.parametrize("method_name", [name for name, method in METHODS.items() if method.is_neural])
class TestEveryNeuralMethod(MethodContract):
    # These have fewer texts, for speed, and a smaller vocabulary, because Word2Vec ignores rare words.
    small_random_reviews = generate_random_reviews(30, 1, vocabulary_size=2)
    duplicated_random_reviews = generate_random_reviews(120, 2, vocabulary_size=60)

    @pytest.fixture
    def method_settings(self, fast_settings):
        return fast_settings | {"max_tokens": 12}

    def configure_numeric_labels(self, model):
        return model.set_params(model_labels="negative=0, positive=1") if hasattr(model, "model_labels") else model

    def test_the_method_learns_three_classes(self, method_name, method_settings):
        assert_learns_three_classes(method_name, **method_settings)

    def test_a_loaded_model_predicts_like_the_fitted_model(self, method_name, method_settings):
        assert_round_trip_preserves_predictions(build_estimator(method_name, **method_settings))
