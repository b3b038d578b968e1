"""The training and inference loops."""

import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from analysis.engine.estimators import Word2VecLstmClassifier
from analysis.engine.neural import lstm, training
from tests.analysis.engine.test_contract import build_estimator
from tests.analysis.reviews import generate_random_reviews, generate_separable_reviews

EXAMPLE_LENGTHS = st.lists(st.integers(0, 300), min_size=1, max_size=200)


@given(EXAMPLE_LENGTHS, st.integers(1, 5))
def test_an_epoch_contains_each_example_once(lengths, batch_size):
    indices = np.arange(len(lengths))
    batches = training.build_batches(indices, np.array(lengths), batch_size, np.random.default_rng(0))
    assert sorted(np.concatenate(batches)) == indices.tolist()
    assert len(batches) == math.ceil(len(lengths) / batch_size)


@given(EXAMPLE_LENGTHS)
def test_inference_returns_outputs_in_input_order(lengths):
    def compute_lengths(batch):
        return torch.tensor([len(example) for example in batch])

    assert training.run_inference(compute_lengths, [np.zeros(length, int) for length in lengths]).tolist() == lengths


def test_no_validation_text_has_a_duplicate_in_the_training_set():
    duplicate_keys = np.tile(np.arange(400), 3)
    class_indices = duplicate_keys % 2
    train_indices, validation_indices = training.split_validation_set(class_indices, duplicate_keys, 0)
    assert np.bincount(class_indices[validation_indices]).tolist() == [20, 20]
    assert set(duplicate_keys[train_indices]) == set(duplicate_keys) - set(duplicate_keys[validation_indices])


def test_training_stops_early_and_restores_the_best_parameters():
    """The labels are random, so the network soon overfits."""
    texts, labels = generate_random_reviews(400, 1, vocabulary_size=60)
    model = Word2VecLstmClassifier()
    parameters_by_validation_count, fractions = {}, []

    def record_step(fraction, history):
        fractions.append(fraction)
        if history:
            parameters_by_validation_count.setdefault(len(history), training.copy_trainable_parameters(model.network_))

    losses = [record["loss"] for record in model.fit(texts, labels, record_step).history_]
    best_validation_count = int(np.argmin(losses)) + 1
    assert len(losses) == best_validation_count + lstm.SCHEDULE.patience < lstm.SCHEDULE.epochs
    best_parameters = parameters_by_validation_count[best_validation_count]
    final_parameters = training.copy_trainable_parameters(model.network_)
    assert all(torch.equal(parameter, best_parameters[name]) for name, parameter in final_parameters.items())
    assert fractions == sorted(fractions)
    training_fractions = {fraction for fraction in fractions if fraction >= model.preparation_fraction}
    assert len(training_fractions) > model.history_[-1]["step"]
    assert abs(model.predict_proba(texts) - 0.5).mean() < 0.15


def test_a_small_validation_set_without_errors_does_not_calibrate_to_certainty():
    """Laplace's rule gives a probability of 23/24 after 22 correct predictions."""
    texts, labels = generate_separable_reviews(220)
    model = build_estimator("vw_lstm").fit(texts, labels)
    assert model.score(texts, labels) == 1
    assert np.median(model.predict_proba(texts).max(1)) == pytest.approx(23 / 24, abs=0.03)
