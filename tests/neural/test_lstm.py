"""The LSTM on Word2Vec vectors."""

import random

import numpy as np
import pytest

from analysis.engine.estimators import Word2VecLstmClassifier
from arsa_site.core.errors import InputError
from tests.analysis.reviews import generate_pseudowords, generate_separable_reviews


def test_the_lstm_learns_word_order():
    rng = random.Random(0)
    filler_words = generate_pseudowords(rng, 10)
    labels = ["first", "second"] * 80
    phrase_by_label = {"first": "قلم كتاب", "second": "كتاب قلم"}
    texts = [f"{' '.join(rng.sample(filler_words, 3))} {phrase_by_label[label]}" for label in labels]
    assert Word2VecLstmClassifier().fit(texts[:120], labels[:120]).score(texts[120:], labels[120:]) > 0.9


def test_the_vocabulary_has_the_words_that_occur_more_than_five_times():
    model = Word2VecLstmClassifier().fit(["قلم باب"] * 5 + ["قلم كتاب"] + ["كتاب"] * 5, [0] * 5 + [1] * 6)
    assert sorted(model.words_) == ["قلم", "كتاب"]
    assert model.vectors_.shape == (2, 300)
    with pytest.raises(InputError, match="no word"):
        Word2VecLstmClassifier().fit(["قلم", "باب"], [0, 1])


def test_progress_rises_during_word2vec_and_continues_during_training():
    model = Word2VecLstmClassifier()
    word2vec_fractions, training_fractions = [], []

    def record_fraction(fraction, history):
        (training_fractions if hasattr(model, "network_") else word2vec_fractions).append(fraction)

    model.fit(*generate_separable_reviews(60), record_fraction)
    assert word2vec_fractions[0] == 0 and word2vec_fractions[-1] > 0.1
    assert all(0 <= increment < 0.05 for increment in np.diff([*word2vec_fractions, *training_fractions, 1]))
