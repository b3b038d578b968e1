"""Word2Vec: the skip-gram model with negative sampling (Mikolov et al. 2013, arXiv:1310.4546).

A batch is a span of consecutive tokens whose word pairs share one pool of negative samples. A step is therefore three
small matrix products, and its memory does not depend on the size of the corpus. Steps this small gain nothing from a
GPU, so training always uses the CPU.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch

from arsa_site.core.progress import Progress, ignore_progress

NEGATIVE_SAMPLE_COUNT = 5  # for each (context word, target word) pair
NOISE_EXPONENT = 0.75
SUBSAMPLING_THRESHOLD = 1e-3
INITIAL_LEARNING_RATE, FINAL_LEARNING_RATE = 0.025, 0.0001
BATCH_TOKEN_COUNT, NEGATIVE_POOL_SIZE = 64, 64


class EncodedCorpus(NamedTuple):
    """The tokens of a corpus as indices into its vocabulary. Both arrays have the shape (token_count,)."""

    words: list[str]  # the vocabulary, most frequent first
    word_indices: np.ndarray
    sentence_indices: np.ndarray


class Batch(NamedTuple):
    """The word pairs of one training step. Both arrays hold word indices, and have the shape (pair_count,)."""

    contexts: np.ndarray
    targets: np.ndarray
    epoch_fraction: float  # the fraction of the epoch that precedes this batch


def encode_corpus(sentences: Sequence[Sequence[str]], min_count: int) -> EncodedCorpus:
    """Return `sentences` as word indices, without the words that occur fewer than `min_count` times."""
    words = [word for word, count in Counter(chain.from_iterable(sentences)).most_common() if count >= min_count]
    index_by_word = {word: index for index, word in enumerate(words)}
    word_indices = np.fromiter((index_by_word.get(word, -1) for word in chain.from_iterable(sentences)), np.int32)
    sentence_indices = np.arange(len(sentences), dtype=np.int32).repeat([len(sentence) for sentence in sentences])
    is_known = word_indices >= 0
    return EncodedCorpus(words, word_indices[is_known], sentence_indices[is_known])


def compute_keep_probabilities(word_counts: np.ndarray) -> np.ndarray:
    """Return, for each word, the probability that subsampling keeps one of its tokens."""
    ratios = SUBSAMPLING_THRESHOLD * word_counts.sum() / word_counts
    return np.minimum(np.sqrt(ratios) + ratios, 1)


def generate_batches(
    word_indices: np.ndarray, sentence_indices: np.ndarray, window: int, rng: np.random.Generator
) -> Iterator[Batch]:
    """Yield the batches of one epoch, in corpus order.

    Each token is paired with the tokens of its sentence within a radius that is drawn uniformly from 1 to `window`.
    """
    token_count = len(word_indices)
    offsets = np.delete(np.arange(-window, window + 1), window)
    for start in range(0, token_count, BATCH_TOKEN_COUNT):
        targets = np.arange(start, min(start + BATCH_TOKEN_COUNT, token_count))[:, None]
        contexts = targets + offsets
        is_pair = (
            (abs(offsets) <= rng.integers(1, window, targets.shape, endpoint=True))
            & (contexts >= 0)
            & (contexts < token_count)
            & (sentence_indices.take(contexts, mode="clip") == sentence_indices[targets])
        )
        yield Batch(word_indices[contexts[is_pair]], word_indices[start + is_pair.nonzero()[0]], start / token_count)


def update_vectors(
    input_vectors: torch.Tensor, output_vectors: torch.Tensor, batch: Batch, negatives: np.ndarray, learning_rate: float
) -> None:
    """Apply one step of gradient descent in place. Both tensors have the shape (word_count, dimension_count).

    Every pair uses all the word indices in `negatives` except its own target. They are weighted so that the expected
    gradient is that of `NEGATIVE_SAMPLE_COUNT` independent samples.
    """
    input_words, rows = np.unique(batch.contexts, return_inverse=True)
    output_words, columns = np.unique(np.concatenate([batch.targets, negatives]), return_inverse=True)
    shape = (len(input_words), len(output_words))
    pair_counts = np.bincount(rows * shape[1] + columns[: len(rows)], minlength=shape[0] * shape[1]).reshape(shape)
    noise_weights = np.bincount(columns[len(rows) :], minlength=shape[1]) * NEGATIVE_SAMPLE_COUNT / len(negatives)
    positive_weights = torch.from_numpy(pair_counts).float()
    negative_weights = (positive_weights.sum(1, keepdim=True) - positive_weights) * torch.tensor(noise_weights).float()

    input_indices, output_indices = torch.from_numpy(input_words).long(), torch.from_numpy(output_words).long()
    inputs, outputs = input_vectors.index_select(0, input_indices), output_vectors.index_select(0, output_indices)
    probabilities = (inputs @ outputs.T).sigmoid_()
    expected_counts = (positive_weights + negative_weights) * probabilities
    errors, curvatures = positive_weights - expected_counts, expected_counts * (1 - probabilities)
    # A word that fills a batch gets the sum of many gradients, which would overshoot and diverge. Each word's
    # learning rate is therefore capped at the inverse of its Hessian's trace.
    input_rates = (curvatures @ outputs.square().sum(1)).reciprocal_().clamp_(max=learning_rate)
    output_rates = (curvatures.T @ inputs.square().sum(1)).reciprocal_().clamp_(max=learning_rate)
    input_vectors.index_copy_(0, input_indices, inputs.addmm(errors * input_rates[:, None], outputs))
    output_vectors.index_copy_(0, output_indices, outputs.addmm((errors * output_rates).T, inputs))


def train_word_vectors(
    corpus: EncodedCorpus,
    *,
    dimension_count: int,
    window: int,
    epoch_count: int,
    seed: int,
    progress: Progress = ignore_progress,
) -> np.ndarray:
    """Return the float32 vectors of `corpus.words`, with the shape (word_count, dimension_count).

    The same `seed` gives the same vectors on one machine. `progress` is called with the completed fraction before
    every step, and cancels training by raising an exception.

    >>> corpus = encode_corpus([["a", "b", "c"], ["b", "a"]], min_count=2)
    >>> corpus.words, train_word_vectors(corpus, dimension_count=8, window=2, epoch_count=5, seed=0).shape
    (['a', 'b'], (2, 8))
    """
    if not corpus.words:
        raise ValueError("corpus.words must contain at least one word, got none.")
    rng, word_counts = np.random.default_rng(seed), np.bincount(corpus.word_indices)
    keep_probabilities = compute_keep_probabilities(word_counts).astype(np.float32)
    cumulative_noise = np.cumsum(word_counts**NOISE_EXPONENT)
    cumulative_noise /= cumulative_noise[-1]
    vectors = (2 * rng.random((len(corpus.words), dimension_count), np.float32) - 1) / dimension_count
    with torch.inference_mode():
        input_vectors, output_vectors = torch.from_numpy(vectors), torch.zeros(vectors.shape)
        for epoch in range(epoch_count):
            is_sampled = rng.random(len(corpus.word_indices), np.float32) < keep_probabilities[corpus.word_indices]
            word_indices, sentence_indices = corpus.word_indices[is_sampled], corpus.sentence_indices[is_sampled]
            for batch in generate_batches(word_indices, sentence_indices, window, rng):
                fraction = (epoch + batch.epoch_fraction) / epoch_count
                progress(fraction)
                learning_rate = INITIAL_LEARNING_RATE + fraction * (FINAL_LEARNING_RATE - INITIAL_LEARNING_RATE)
                negatives = cumulative_noise.searchsorted(rng.random(NEGATIVE_POOL_SIZE))
                update_vectors(input_vectors, output_vectors, batch, negatives, learning_rate)
    return vectors
