"""Feature ranking, and the pipeline steps that select features."""

from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import entr
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectorMixin, chi2, r_regression

from analysis.engine.learning.columns import compute_document_frequencies
from analysis.engine.learning.predictors.state import State
from arsa_site.core.errors import InputError
from arsa_site.core.messages import ngettext_lazy


def compute_information_gain(counts: sparse.csr_array, labels: np.ndarray) -> np.ndarray:
    """Return, for each column of `counts`, the mutual information in bits between its presence and the row's label.

    >>> compute_information_gain(sparse.csr_array([[1, 1], [0, 1]]), np.array(["a", "b"])).round(6).tolist()
    [1.0, 0.0]
    """
    classes, class_sizes = np.unique(labels, return_counts=True)
    present_counts = np.array([compute_document_frequencies(counts[labels == label]) for label in classes])
    absent_counts = class_sizes[:, None] - present_counts

    def compute_weighted_entropy(class_counts: np.ndarray) -> np.ndarray:
        """Return the entropy of `class_counts` along axis 0, times the fraction of all rows that they count."""
        return (entr(class_counts).sum(0) - entr(class_counts.sum(0))) / len(labels) / np.log(2)

    label_entropy = compute_weighted_entropy(class_sizes)
    return label_entropy - compute_weighted_entropy(present_counts) - compute_weighted_entropy(absent_counts)


def compute_feature_scores(ranking: str, features: sparse.csr_array, labels: np.ndarray, seed: int) -> np.ndarray:
    """Return a score for each column of `features` by the method `ranking`. A higher score is more informative."""
    match ranking:
        case "gain":
            return compute_information_gain(features, labels)
        case "chi2":
            return np.nan_to_num(chi2(features, labels)[0])
        case "pearson":  # the strongest correlation with membership of any one class
            return np.max([abs(r_regression(features, labels == label)) for label in np.unique(labels)], axis=0)
        case "importance":
            return RandomForestClassifier(random_state=seed).fit(features, labels).feature_importances_
    raise ValueError(f"ranking must be 'gain', 'chi2', 'pearson' or 'importance', got {ranking!r}.")


def rank_features(ranking: str, features: sparse.csr_array, labels: np.ndarray, seed: int) -> np.ndarray:
    """Return the column indices of `features`, most informative first by `ranking`. Ties stay in column order."""
    return np.argsort(-compute_feature_scores(ranking, features, labels, seed), kind="stable")


class MaskSelector(SelectorMixin, BaseEstimator):
    """The base class of the selectors. A subclass's `fit` sets `support_mask_` to true for each selected column."""

    support_mask_: np.ndarray

    def _get_support_mask(self) -> np.ndarray:
        return self.support_mask_

    def export_state(self) -> State:
        """Return the state of a "select" transform."""
        return {"type": "select", "mask": self.support_mask_}


class TopKSelector(MaskSelector):
    """A selector of the `k` best features by `ranking`, which is "gain", "chi2", "pearson" or "importance"."""

    def __init__(self, ranking: str, k: int, seed: int = 0) -> None:
        self.ranking = ranking
        self.k = k
        self.seed = seed

    def fit(self, X: sparse.csr_array, y: np.ndarray) -> Self:
        top_columns = rank_features(self.ranking, X, y, self.seed)[: self.k]
        self.support_mask_ = np.isin(np.arange(X.shape[1]), top_columns)
        return self


class DocumentFrequencySelector(MaskSelector):
    """A selector of the features that occur in at least `min_df` texts, and in at most the fraction `max_df` of all."""

    def __init__(self, min_df: int, max_df: float = 1) -> None:
        self.min_df = min_df
        self.max_df = max_df

    def fit(self, X: sparse.csr_array, y: np.ndarray | None = None) -> Self:
        """Select columns of `X`. Raise InputError if none qualifies."""
        frequencies = compute_document_frequencies(X)
        self.support_mask_ = (frequencies >= self.min_df) & (frequencies <= self.max_df * X.shape[0])
        if not self.support_mask_.any():
            template = ngettext_lazy(
                "No term occurs in at least %(minimum)s review of the training set.",
                "No term occurs in at least %(minimum)s reviews of the training set.",
                "minimum",
            )
            raise InputError(template, minimum=self.min_df)
        return self
