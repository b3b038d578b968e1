"""Training folds in parallel."""

import pytest

from analysis.engine.learning import process_pool
from tests.analysis.engine.test_contract import evaluate_method
from tests.analysis.reviews import generate_random_reviews


def test_parallel_and_serial_execution_give_the_same_probabilities(monkeypatch):
    texts, labels = generate_random_reviews(60, 1)
    monkeypatch.setattr(process_pool, "MIN_PARALLEL_WORKLOAD", 10**9)
    serial = evaluate_method("best", texts, labels).result
    monkeypatch.setattr(process_pool, "MIN_PARALLEL_WORKLOAD", 0)
    parallel = evaluate_method("best", texts, labels).result
    assert parallel.probabilities == pytest.approx(serial.probabilities)
