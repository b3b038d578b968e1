"""Evaluation of a trained model on splits."""

import pytest
from sklearn.model_selection import cross_val_predict

from analysis.engine.evaluation.folds import SplitPlan
from tests.analysis.engine.test_contract import build_estimator, evaluate_method
from tests.analysis.reviews import generate_random_reviews, generate_separable_reviews


def test_a_report_describes_its_model_by_registered_names():
    report = evaluate_method("induced", *generate_separable_reviews(30), rounds=2).result.report
    assert report["model"] == {"estimator": "induced", "settings": {"rounds": 2, "seed": 0}}


@pytest.mark.parametrize("method_name", ["best", "vw", "induced", "semantic", "tfidf"])
def test_extracting_features_once_equals_training_each_fold_from_its_texts(method_name):
    texts, labels = generate_random_reviews(120, 1)
    evaluation = evaluate_method(method_name, texts, labels)
    method_input = evaluation.method_input
    splits = SplitPlan(folds=2).build_splits(method_input.labels, method_input.duplicate_keys, None, 0)
    expected = cross_val_predict(build_estimator(method_name), texts, labels, cv=splits, method="predict_proba")
    assert evaluation.result.probabilities == pytest.approx(expected, abs=1e-3)
