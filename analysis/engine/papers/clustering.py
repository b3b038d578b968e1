"""The hybrid paper's k-means and hybrid classifiers, which use no labels.

`features` is always the float array of F1 to F10, with shape (text_count, 10).
"""

import numpy as np

from analysis.engine.scoring.features import FEATURE_SETS, TOTAL_SCORE_COLUMN
from analysis.engine.scoring.incremental import NEGATIVE, POSITIVE, predict_signs

SIGN_OVERRIDE_FRACTION = 0.75  # of a cluster's non-zero scores
MAX_OUTLIER_FRACTION = 0.01  # of all texts
MAX_OUTLIER_ROUNDS = 5


def predict_kmeans(
    features: np.ndarray, feature_set: str, zero_rule: str, seed: int, remaining_rounds: int = MAX_OUTLIER_ROUNDS
) -> np.ndarray:
    """Split the texts into two clusters by the columns of `feature_set`, and return int8 signs of shape (text_count,).

    The cluster with the higher mean total score is positive, unless most of a cluster's scores contradict its sign.

    A few very long texts can form a cluster of their own. Such outliers are classified by their total score, and the
    other texts are clustered again, up to `remaining_rounds` times. If all texts have the same features, they too are
    classified by their total score. `zero_rule` applies only in these two cases.
    """
    from sklearn.cluster import KMeans
    from threadpoolctl import threadpool_limits

    scores = features[:, TOTAL_SCORE_COLUMN]
    # Many texts have equal features. Clustering each distinct point once, weighted by its count, is equivalent.
    points, point_indices, point_counts = _deduplicate_rows(features[:, FEATURE_SETS[feature_set]])
    if len(points) < 2:
        return predict_signs(scores, zero_rule)
    model = KMeans(n_clusters=2, init="k-means++", max_iter=300, n_init=10, random_state=seed)
    with threadpool_limits(1):  # with so few points, threads that wait for a busy core cost more than they save
        cluster_ids = model.fit_predict(points, sample_weight=point_counts)[point_indices]

    in_smaller_cluster = cluster_ids == np.bincount(cluster_ids).argmin()
    if in_smaller_cluster.mean() < MAX_OUTLIER_FRACTION and remaining_rounds:
        signs = predict_signs(scores, zero_rule)
        inliers = features[~in_smaller_cluster]
        signs[~in_smaller_cluster] = predict_kmeans(inliers, feature_set, zero_rule, seed, remaining_rounds - 1)
        return signs
    return _assign_cluster_signs(cluster_ids, scores)


def compute_threshold_mask(features: np.ndarray, threshold: float) -> np.ndarray:
    """Return a mask of shape (text_count,) of the texts whose absolute total score is at least `threshold`."""
    return abs(features[:, TOTAL_SCORE_COLUMN]) >= threshold


def predict_hybrid(features: np.ndarray, feature_set: str, zero_rule: str, threshold: float, seed: int) -> np.ndarray:
    """Return int8 signs of shape (text_count,), from k-means or from the total score.

    k-means classifies the texts whose absolute total score is at least `threshold`.
    """
    signs = predict_signs(features[:, TOTAL_SCORE_COLUMN], zero_rule)
    is_clustered = compute_threshold_mask(features, threshold)
    signs[is_clustered] = predict_kmeans(features[is_clustered], feature_set, zero_rule, seed)
    return signs


def _assign_cluster_signs(cluster_ids: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Return the sign of each text's cluster, from its cluster id (0 or 1) and total score, all (text_count,).

    k-means returns two clusters even if every text is positive. A cluster therefore gets the opposite sign if that is
    the sign of SIGN_OVERRIDE_FRACTION of its non-zero scores, and of at least half of all its scores.
    """
    # If the means are equal, the first text's cluster is positive, so that the arbitrary cluster ids have no effect.
    masks = sorted((cluster_ids == 0, cluster_ids == 1), key=lambda mask: (scores[mask].mean(), mask[0]))
    signs = np.zeros(len(scores), np.int8)
    for mask, cluster_sign in zip(masks, (NEGATIVE, POSITIVE), strict=True):
        score_signs = np.sign(scores[mask])
        min_opposite_count = max(SIGN_OVERRIDE_FRACTION * np.count_nonzero(score_signs), len(score_signs) / 2)
        is_overridden = np.sum(score_signs == -cluster_sign) >= min_opposite_count
        signs[mask] = -cluster_sign if is_overridden else cluster_sign
    return signs


def _deduplicate_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the distinct rows of a 2-D float array, each row's index among them, and each distinct row's count."""
    # Viewing each row as one byte string is faster than `np.unique(axis=0)`. Adding 0.0 converts -0.0 to 0.0, so that
    # equal rows have equal bytes.
    row_bytes = np.ascontiguousarray(rows + 0.0).view(f"V{rows.shape[1] * rows.itemsize}").ravel()
    _values, first_indices, inverse, counts = np.unique(
        row_bytes, return_index=True, return_inverse=True, return_counts=True
    )
    return rows[first_indices], inverse, counts
