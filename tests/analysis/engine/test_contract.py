"""The contract that every method and its estimator must satisfy, and the functions that build and run them in tests."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from analysis.engine import estimators, methods
from analysis.engine.evaluation.evaluator import Evaluation, build_method_input
from analysis.engine.learning import process_pool
from analysis.engine.presets import STANDARD
from analysis.engine.scoring.matching import Matcher
from lexicon.formats import builtin
from tests.analysis.reviews import CUE_WORDS, generate_random_reviews, generate_separable_reviews

NON_NEURAL_METHODS = {name: method for name, method in methods.METHODS.items() if not method.is_neural}
MATCHER = Matcher(builtin.load_starter_snapshot(), STANDARD)
FAST_SETTINGS = {
    "folds": 2,
    "edits": 5,
    "min_df": 2,
    "step": 200,
    "most": 200,
    "max_features": 200,  # FffClassifier's parameter for the setting "most"
    "test_share": 40,
    "rankings": ["chi2"],
    "size": 20,
}


@pytest.fixture(autouse=True)
def single_process(monkeypatch):
    monkeypatch.setattr(process_pool, "MIN_PARALLEL_WORKLOAD", 10**9)


def build_estimator(method_name, **settings):
    """Return the method's unfitted estimator, with those of FAST_SETTINGS and `settings` that it has parameters for."""
    model = getattr(estimators, methods.METHODS[method_name].estimator)()
    parameters = {key: value for key, value in (FAST_SETTINGS | settings).items() if key in model.get_params()}
    return model.set_params(**parameters)


def evaluate_method(method_name, texts, labels, seed=0, **settings):
    """Return the Evaluation of the method on `texts`, with the starter lexicon. `settings` override FAST_SETTINGS."""
    method = methods.METHODS[method_name]
    method_input = build_method_input(texts, np.array(labels), MATCHER, seed=seed)
    return Evaluation.run_method(method, method.resolve_settings(FAST_SETTINGS | settings), method_input)


def assert_learns_three_classes(method_name, **settings):
    evaluation = evaluate_method(method_name, *generate_separable_reviews(classes=tuple(CUE_WORDS)), **settings)
    assert evaluation.compute_metrics()["accuracy"] > 0.85
    assert evaluation.result.probabilities[evaluation.is_evaluated].sum(1) == pytest.approx(1, abs=1e-5)
    assert all("error" not in row for row in evaluation.build_report().get("board", ()))


class MethodContract:
    """Tests that a subclass parametrises with `method_name`. The subclass for neural methods is in tests/neural."""

    small_random_reviews = generate_random_reviews(60, 1)
    duplicated_random_reviews = generate_random_reviews()

    @pytest.fixture
    def method_settings(self):
        return {}

    def configure_numeric_labels(self, model):
        """Return `model`, configured for the labels 0 (negative) and 1 (positive)."""
        return model

    def test_the_estimator_clones_and_runs_in_a_pipeline_on_raw_texts(self, method_name, method_settings):
        texts, labels = generate_separable_reviews()
        model = build_estimator(method_name, **method_settings)
        assert clone(model).get_params() == model.get_params()
        with pytest.raises(NotFittedError):
            model.predict(texts)
        strip_step = FunctionTransformer(lambda rows: [row.strip() for row in rows])
        pipeline = make_pipeline(strip_step, self.configure_numeric_labels(clone(model)))
        numeric_labels = [int(label == "positive") for label in labels]
        assert cross_val_score(pipeline, texts, numeric_labels, cv=2, error_score="raise").min() > 0.85
        assert set(model.fit(texts[:60], labels[:60]).predict(["", "😍", "قلم"])) <= set(labels)

    def test_the_same_seed_gives_the_same_result(self, method_name, method_settings):
        first = evaluate_method(method_name, *self.small_random_reviews, seed=3, **method_settings)
        second = evaluate_method(method_name, *self.small_random_reviews, seed=3, **method_settings)
        assert first.predicted_labels.tolist() == second.predicted_labels.tolist()
        assert first.build_report() == second.build_report()

    def test_random_labels_on_duplicated_texts_give_chance_accuracy(self, method_name, method_settings):
        """The tolerance is three standard errors for 120 distinct texts, the smallest test set of any method."""
        evaluation = evaluate_method(method_name, *self.duplicated_random_reviews, **method_settings)
        assert evaluation.compute_metrics()["accuracy"] == pytest.approx(0.5, abs=0.14)
        assert all(row["accuracy"] < 0.64 for row in evaluation.build_report().get("board", ()))


@pytest.mark.parametrize("method_name", NON_NEURAL_METHODS)
class TestEveryMethod(MethodContract):
    pass


def test_the_duplicated_texts_leak_labels_across_folds_that_ignore_duplicates():
    """This is the control for the test of chance accuracy."""
    assert cross_val_score(build_estimator("best"), *generate_random_reviews(), cv=3).mean() > 0.9


@pytest.mark.parametrize("method_name", [name for name, method in NON_NEURAL_METHODS.items() if method.is_trained])
def test_a_trained_method_learns_three_classes(method_name):
    assert_learns_three_classes(method_name)
