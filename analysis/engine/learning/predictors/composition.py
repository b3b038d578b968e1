"""Pipelines and voting ensembles, and the registered type of every predictor."""

from typing import Any

import numpy as np

from analysis.engine.learning.predictors import distances, linear, transforms, trees
from analysis.engine.learning.predictors.base import Predictor, Transform, expand_binary_scores
from analysis.engine.learning.predictors.state import State


class Vote(Predictor):
    """An ensemble of classifiers that take the same features."""

    def __init__(self, state: State, feature_count: int) -> None:
        super().__init__(state, feature_count)
        self._voters = [build_classifier(voter, feature_count) for voter in state["voters"]]


class MeanProbabilityVote(Vote):
    """An ensemble whose probabilities are the mean of its voters'."""

    def predict_proba(self, X: Any) -> np.ndarray:
        return np.mean([voter.predict_proba(X) for voter in self._voters], axis=0)


class MajorityVote(Vote):
    """An ensemble whose probabilities are each class's share of its voters' predictions."""

    def predict_proba(self, X: Any) -> np.ndarray:
        scores = np.array([self._compute_scores(voter, X) for voter in self._voters])
        return (scores.argmax(axis=2)[:, :, None] == np.arange(scores.shape[2])).mean(axis=0)

    @staticmethod
    def _compute_scores(voter: Any, X: Any) -> np.ndarray:
        if hasattr(voter, "decision_function"):
            return expand_binary_scores(voter.decision_function(X))
        return voter.predict_proba(X)


# These keys are stored in model files. Never change or remove one.
TRANSFORM_TYPES: dict[str, type[Transform]] = {
    "select": transforms.ColumnSelection,
    "tfidf": transforms.TfidfWeighting,
    "standardize": transforms.Standardization,
    "normalize": transforms.RowNormalization,
    "projection": transforms.CentredProjection,
    "sparse_projection": transforms.SparseProjection,
}
CLASSIFIER_TYPES: dict[str, type[Predictor]] = {
    "linear": linear.LinearModel,
    "naive_bayes": linear.NaiveBayes,
    "centroid": linear.NearestCentroidModel,
    "forest": trees.Forest,
    "boosted_trees": trees.BoostedTrees,
    "rbf_kernel": distances.RbfKernelModel,
    "neighbours": distances.NearestNeighboursModel,
    "soft_vote": MeanProbabilityVote,
    "hard_vote": MajorityVote,
}


def build_classifier(state: State, feature_count: int) -> Any:
    """Return the classifier that `state` describes, for matrices of `feature_count` columns."""
    return CLASSIFIER_TYPES[state["type"]](state, feature_count)


class LoadedPipeline(Predictor):
    """Transforms followed by a classifier. It has `decision_function` only if the classifier has."""

    def __init__(self, state: State, feature_count: int) -> None:
        super().__init__(state, feature_count)
        self._transforms: list[Transform] = []
        for step in state["transforms"]:
            self._transforms.append(TRANSFORM_TYPES[step["type"]](step, feature_count))
            feature_count = self._transforms[-1].output_count
        self._classifier = build_classifier(state["classifier"], feature_count)

    @property
    def steps(self) -> list[tuple[str, Any]]:
        """The `(type, predictor)` of each step, in order."""
        return [(step.export_state()["type"], step) for step in (*self._transforms, self._classifier)]

    def __getitem__(self, index: int) -> Any:
        return self.steps[index][1]

    @property
    def decision_function(self) -> Any:
        """The function that scores a matrix. The property raises AttributeError if the classifier has none."""
        compute_scores = self._classifier.decision_function
        return lambda X: compute_scores(self._apply_transforms(X))

    def predict_proba(self, X: Any) -> np.ndarray:
        return self._classifier.predict_proba(self._apply_transforms(X))

    def _apply_transforms(self, X: Any) -> Any:
        for step in self._transforms:
            X = step.transform(X)
        return X
