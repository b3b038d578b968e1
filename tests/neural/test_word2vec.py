"""Word2Vec, on corpora and batches whose results are known."""

import random
from collections import Counter

import numpy as np
import pytest
import torch
from torch.nn.functional import logsigmoid

from analysis.engine.neural import word2vec
from analysis.engine.neural.word2vec import Batch, encode_corpus, train_word_vectors
from arsa_site.jobs.execution import JobCancelledError


def generate_synonym_sentences(topic_count=20, sentence_count=2_000):
    """Return sentences in which `a7` and `b7` never co-occur, but have the same contexts. Adjacent topics overlap."""
    rng, sentences = random.Random(0), []
    for topic in rng.choices(range(topic_count), k=sentence_count):
        contexts = [f"context{(3 * topic + offset) % (3 * topic_count)}" for offset in rng.sample(range(6), 4)]
        sentences.append([*contexts[:2], f"{rng.choice('ab')}{topic}", *contexts[2:]])
    return sentences


def train_vectors(corpus, **overrides):
    return train_word_vectors(corpus, **{"dimension_count": 32, "window": 2, "epoch_count": 1, "seed": 0} | overrides)


def test_synonyms_become_nearest_neighbours():
    corpus = encode_corpus(generate_synonym_sentences(), min_count=1)
    vectors = train_vectors(corpus, epoch_count=20)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    similarities = vectors @ vectors.T
    np.fill_diagonal(similarities, -1)
    nearest = {word: corpus.words[index] for word, index in zip(corpus.words, similarities.argmax(1), strict=True)}
    assert [nearest[f"a{topic}"] for topic in range(20)] == [f"b{topic}" for topic in range(20)]


def test_the_seed_determines_the_vectors():
    corpus = encode_corpus(generate_synonym_sentences(), min_count=1)
    first, repeated, other = (train_vectors(corpus, seed=seed) for seed in (1, 1, 2))
    assert first.dtype == np.float32 and first.shape == (100, 32)
    assert np.array_equal(first, repeated) and not np.allclose(first, other)


def test_the_vocabulary_is_sorted_by_frequency_and_has_no_rare_words():
    corpus = encode_corpus([["a", "rare", "b"], [], ["b", "a", "b"]], min_count=2)
    assert corpus.words == ["b", "a"]
    assert corpus.word_indices.tolist() == [1, 0, 0, 1, 0]
    assert corpus.sentence_indices.tolist() == [0, 0, 2, 2, 2]


def test_subsampling_drops_only_frequent_words():
    """A word with k times the threshold frequency is kept with probability (sqrt(k) + 1) / k."""
    probabilities = word2vec.compute_keep_probabilities(np.array([900, 81, 16, 2, 1]))
    assert probabilities == pytest.approx([31 / 900, 10 / 81, 5 / 16, 1, 1])


def test_pairs_cross_batch_boundaries_but_not_sentence_boundaries(monkeypatch):
    monkeypatch.setattr(word2vec, "BATCH_TOKEN_COUNT", 2)
    batches = word2vec.generate_batches(np.arange(6), np.array([0, 0, 0, 1, 2, 2]), 1, np.random.default_rng(0))
    pairs = [pair for batch in batches for pair in zip(batch.targets, batch.contexts, strict=True)]
    assert pairs == [(0, 1), (1, 0), (1, 2), (2, 1), (4, 5), (5, 4)]


def test_the_probability_of_a_pair_falls_linearly_with_its_distance():
    token_count = 20_000
    batches = word2vec.generate_batches(np.arange(token_count), np.zeros(token_count), 4, np.random.default_rng(0))
    counts = Counter(offset for batch in batches for offset in (batch.contexts - batch.targets).tolist())
    expected = {-4: 0.25, -3: 0.5, -2: 0.75, -1: 1, 1: 1, 2: 0.75, 3: 0.5, 4: 0.25}
    assert {offset: count / token_count for offset, count in counts.items()} == pytest.approx(expected, abs=0.02)


def test_a_step_follows_the_gradient_of_the_negative_sampling_objective():
    """The reference is autograd on equation 4 of Mikolov et al. 2013, with five negative samples for each pair."""
    inputs, outputs = torch.randn((2, 6, 4), generator=torch.Generator().manual_seed(0)).unbind()
    pairs, negatives, learning_rate = [(0, 1), (0, 1), (0, 2), (3, 0)], [1, 4, 4, 0, 2], 0.01
    leaves = [inputs.clone().requires_grad_(), outputs.clone().requires_grad_()]
    scores = leaves[0] @ leaves[1].T
    objective = sum(
        logsigmoid(scores[context, target])
        + sum(logsigmoid(-scores[context, negative]) for negative in negatives if negative != target)
        for context, target in pairs
    )
    objective.backward()
    word2vec.update_vectors(inputs, outputs, Batch(*np.transpose(pairs), 0), np.array(negatives), learning_rate)
    torch.testing.assert_close([inputs, outputs], [leaf.detach() + learning_rate * leaf.grad for leaf in leaves])


def test_a_tiny_vocabulary_does_not_make_training_diverge():
    """Each word occurs in hundreds of pairs in every batch."""
    corpus = encode_corpus([random.Random(0).choices("abc", k=20_000)], min_count=1)
    assert np.linalg.norm(train_vectors(corpus, window=10, epoch_count=5), axis=1).max() < 10


def test_sentences_of_one_word_leave_the_initial_vectors_unchanged():
    corpus = encode_corpus([["a"], ["b"]] * 100, min_count=1)
    assert np.array_equal(train_vectors(corpus, epoch_count=3), train_vectors(corpus, epoch_count=0))


def test_an_empty_vocabulary_is_rejected():
    with pytest.raises(ValueError, match="at least one word"):
        train_vectors(encode_corpus([["a"]], min_count=2))


def test_progress_rises_within_an_epoch_and_can_cancel_training():
    corpus, fractions = encode_corpus(generate_synonym_sentences(), min_count=1), []

    def cancel_in_last_epoch(fraction):
        fractions.append(fraction)
        if fraction > 0.75:
            raise JobCancelledError

    with pytest.raises(JobCancelledError):
        train_vectors(corpus, epoch_count=2, progress=cancel_in_last_epoch)
    assert fractions[0] == 0 and fractions[-2] <= 0.75
    assert all(0 < step < 0.05 for step in np.diff(fractions))
