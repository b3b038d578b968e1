"""The hybrid paper's k-means and hybrid classifiers."""

import numpy as np
import pytest

from analysis.engine.papers.clustering import predict_hybrid, predict_kmeans
from analysis.engine.scoring.features import TOTAL_SCORE_COLUMN


def build_features(*score_sums):
    """Return one row of features per pair (F1, F2), with their sum as F9 and 0 in the other columns."""
    features = np.zeros((len(score_sums), 10))
    features[:, :2] = score_sums
    features[:, TOTAL_SCORE_COLUMN] = features[:, 0] + features[:, 1]
    return features


TWO_CLUSTERS = build_features((9, 0), (8, -1), (10, -1), (0, -9), (1, -8), (1, -10))


@pytest.mark.parametrize("seed", range(4))
def test_cluster_signs_are_independent_of_the_seed(seed):
    assert predict_kmeans(TWO_CLUSTERS, "FS1", "C2", seed).tolist() == [1, 1, 1, -1, -1, -1]


def test_both_clusters_are_positive_if_all_scores_are():
    features = build_features((2, 0), (3, 0), (3, -1), (20, 0), (22, -1))
    assert set(predict_kmeans(features, "FS1", "C2", seed=0)) == {1}


def test_an_outlier_does_not_form_its_own_cluster():
    features = np.vstack([*[TWO_CLUSTERS] * 30, build_features((3_000, -900))])
    assert predict_kmeans(features, "FS1", "C2", seed=0).tolist() == [1, 1, 1, -1, -1, -1] * 30 + [1]


def test_texts_below_the_threshold_are_classified_by_their_score():
    features = np.vstack([TWO_CLUSTERS, build_features((6, 0), (0, 0))])
    assert predict_hybrid(features, "FS1", "C1", threshold=7, seed=0).tolist() == [1, 1, 1, -1, -1, -1, 1, 1]
    assert predict_hybrid(features, "FS1", "C3", threshold=99, seed=0).tolist() == [1, 1, 1, -1, -1, -1, 1, 0]
