"""Simulate informative labelling order and the label issue queue: `python -m benchmarks.label_quality [CORPUS]`."""

import sys
from typing import NamedTuple

import numpy as np
from scipy import sparse

from analysis.engine.curation import label_model
from annotation.datasets.splits import HELD_OUT_MODULUS, compute_duplicate_keys
from benchmarks.labelled import DEVELOPMENT_CORPORA, load_polar_reviews
from lexicon.arabic.normalise import compute_search_keys
from lexicon.arabic.tokenise import tokenise

RANDOM_LABEL_COUNT = 2_000
INFORMATIVE_LABEL_COUNT = 1_000
LABELS_PER_ROUND = 50
LABELS_PER_EVALUATION = 200
FLIPPED_FRACTION = 0.05


class Corpus(NamedTuple):
    """A two-class corpus. Each field has one row per review."""

    ngram_counts: sparse.csr_array
    classes: np.ndarray  # 1 for positive, 0 for negative
    duplicate_keys: np.ndarray  # equal for duplicate texts, which keeps them in the same fold


def compute_accuracy(corpus: Corpus, training_indices: np.ndarray, test_indices: np.ndarray) -> float:
    """Fit the label model on the reviews at `training_indices`, and return its accuracy on those at `test_indices`."""
    probabilities = label_model.fit_predict_probabilities(
        corpus.ngram_counts, training_indices, corpus.classes, test_indices
    )
    return float(np.mean(probabilities.argmax(axis=1) == corpus.classes[test_indices]))


def simulate_informative_order(
    corpus: Corpus, initial_indices: np.ndarray, pool_indices: np.ndarray, test_indices: np.ndarray
) -> list[float]:
    """Label the most uncertain reviews of the pool in rounds. Return the accuracy at every `LABELS_PER_EVALUATION`."""
    labelled_indices = initial_indices
    accuracies = []
    while len(labelled_indices) < INFORMATIVE_LABEL_COUNT:
        unlabelled_indices = np.setdiff1d(pool_indices, labelled_indices)
        probabilities = label_model.fit_predict_probabilities(
            corpus.ngram_counts, labelled_indices, corpus.classes, unlabelled_indices
        )
        ranking = label_model.rank_by_uncertainty(probabilities)
        labelled_indices = np.concatenate((labelled_indices, unlabelled_indices[ranking[:LABELS_PER_ROUND]]))
        if len(labelled_indices) % LABELS_PER_EVALUATION == 0:
            accuracies.append(compute_accuracy(corpus, labelled_indices, test_indices))
    return accuracies


def compute_label_issue_precision(corpus: Corpus, rng: np.random.Generator) -> float:
    """Flip `FLIPPED_FRACTION` of the labels, and return their share of an equally long top of the label issue queue."""
    review_count = len(corpus.classes)
    flipped_indices = rng.choice(review_count, round(FLIPPED_FRACTION * review_count), replace=False)
    noisy_classes = corpus.classes.copy()
    noisy_classes[flipped_indices] = 1 - noisy_classes[flipped_indices]
    probabilities = label_model.predict_out_of_fold(corpus.ngram_counts, noisy_classes, corpus.duplicate_keys)
    given_label_probabilities = probabilities[np.arange(review_count), noisy_classes]
    top_indices = np.argsort(given_label_probabilities)[: len(flipped_indices)]
    return float(np.isin(top_indices, flipped_indices).mean())


def main() -> None:
    texts, signs = load_polar_reviews(DEVELOPMENT_CORPORA[sys.argv[1] if sys.argv[1:] else "MASC main"])
    corpus = Corpus(
        ngram_counts=label_model.count_ngrams(tokenise(texts)),
        classes=(signs > 0).astype(int),
        duplicate_keys=np.array(compute_duplicate_keys(compute_search_keys(texts))),
    )
    random_accuracies, informative_curves, precisions = [], [], []
    for fold in range(HELD_OUT_MODULUS):  # each fifth of the reviews is the test set once
        is_test = corpus.duplicate_keys % HELD_OUT_MODULUS == fold
        test_indices, pool_indices = np.flatnonzero(is_test), np.flatnonzero(~is_test)
        rng = np.random.default_rng(fold)
        random_order = rng.permutation(pool_indices)
        random_accuracies.append(compute_accuracy(corpus, random_order[:RANDOM_LABEL_COUNT], test_indices))
        informative_curves.append(
            simulate_informative_order(corpus, random_order[:LABELS_PER_ROUND], pool_indices, test_indices)
        )
        precisions.append(compute_label_issue_precision(corpus, rng))
    mean_curve = np.mean(informative_curves, axis=0)
    print(f"{RANDOM_LABEL_COUNT:,} random labels: {np.mean(random_accuracies):.4f}")
    print("Informative, at 200, 400, ... labels:", *(f"{accuracy:.4f}" for accuracy in mean_curve))
    print(f"Flipped labels in the top {FLIPPED_FRACTION:.0%} of the queue: {np.mean(precisions):.1%}")


if __name__ == "__main__":
    main()
