"""Construction of a scikit-learn classifier from its name in `settings.CLASSIFIER_NAMES`."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Self

import numpy as np
from scipy import sparse
from sklearn import ensemble, linear_model, naive_bayes, neighbors, svm
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.tree import DecisionTreeClassifier

from analysis.engine.learning.predictors.export import export_linear, export_neighbours, export_rbf_svm, export_vote
from analysis.engine.learning.predictors.state import State


class DenseTransformer(TransformerMixin, BaseEstimator):
    """A pipeline step that converts a sparse matrix to an array, for the classifiers in DENSE_CLASSIFIERS."""

    def fit(self, X: sparse.csr_array, y: np.ndarray | None = None) -> Self:
        return self

    def transform(self, X: sparse.csr_array) -> np.ndarray:
        return X.toarray()

    def export_state(self) -> None:
        """Return None, because a loaded classifier takes sparse matrices."""


class HardVotingClassifier(ensemble.VotingClassifier):
    """A majority vote that has `predict_proba`, which scikit-learn's lacks and calibration needs."""

    def predict_proba(self, X: sparse.csr_array) -> np.ndarray:
        """Return each class's fraction of the votes, of shape (text_count, class_count)."""
        return (self.transform(X)[:, :, None] == self.classes_).mean(1)

    def export_state(self) -> State:
        """Return the state of a "hard_vote" predictor."""
        return export_vote("hard_vote", self.estimators_)


class RbfSvm(svm.SVC):
    """An SVC that records its kernel coefficient in `gamma_`, because scikit-learn has no public attribute for it."""

    def fit(self, X: sparse.csr_array, y: np.ndarray) -> Self:
        values = sparse.csr_array(X).astype(np.float64)
        variance = values.multiply(values).mean() - values.mean() ** 2
        self.gamma_ = 1 / (X.shape[1] * variance) if variance else 1.0  # the definition of gamma="scale"
        return super().fit(X, y)

    def export_state(self) -> State:
        """Return the state of an "rbf_kernel" predictor."""
        return export_rbf_svm(self, self.n_support_, self.gamma_)


class NearestNeighbours(neighbors.KNeighborsClassifier):
    """A KNeighborsClassifier that records its training data, because scikit-learn has no public attribute for it."""

    def fit(self, X: sparse.csr_array, y: np.ndarray) -> Self:
        self.samples_ = X
        self.labels_ = np.unique(y, return_inverse=True)[1]
        return super().fit(X, y)

    def export_state(self) -> State:
        """Return the state of a "neighbours" predictor."""
        return export_neighbours(self.samples_, self.labels_, self.n_neighbors)


class CrossValidatedLogistic(linear_model.LogisticRegressionCV):
    """A LogisticRegressionCV that accepts `Cs` and `use_legacy_attributes` without scikit-learn 1.10's warnings.

    scikit-learn 1.9 needs both parameters. `alphas`, which replaces `Cs`, rounds differently and changes about 0.3% of
    the predictions. scikit-learn will remove `use_legacy_attributes` in 1.12, and `Cs` in 1.14.
    """

    def fit(self, X: sparse.csr_array, y: np.ndarray) -> Self:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*'(Cs|use_legacy_attributes)' was deprecated", FutureWarning)
            return super().fit(X, y)

    def export_state(self) -> State:
        """Return the state of a "linear" predictor."""
        return export_linear(self)


_CLASSIFIER_FACTORIES: dict[str, Callable[[], BaseEstimator]] = {
    "ridge": linear_model.RidgeClassifier,
    "ridge_cv": partial(linear_model.RidgeClassifierCV, cv=3),
    "svm": partial(svm.LinearSVC, max_iter=10_000),
    "rbf_svm": RbfSvm,
    "logistic": partial(linear_model.LogisticRegression, max_iter=1_000),
    "logistic_cv": partial(
        CrossValidatedLogistic,
        Cs=(0.1, 1, 10, 100),
        cv=3,
        l1_ratios=(0,),
        scoring="accuracy",
        max_iter=1_000,
        use_legacy_attributes=False,
    ),
    "sgd": linear_model.SGDClassifier,
    "perceptron": linear_model.Perceptron,
    "passive_aggressive": partial(linear_model.SGDClassifier, penalty=None, learning_rate="pa1", eta0=1.0),
    "naive_bayes": naive_bayes.MultinomialNB,
    "bernoulli_bayes": naive_bayes.BernoulliNB,
    "complement_bayes": naive_bayes.ComplementNB,
    "knn": NearestNeighbours,
    "centroid": neighbors.NearestCentroid,
    "lda": LinearDiscriminantAnalysis,
    "tree": DecisionTreeClassifier,
    "forest": ensemble.RandomForestClassifier,
    "extra_trees": ensemble.ExtraTreesClassifier,
    "adaboost": ensemble.AdaBoostClassifier,
    "boosting": ensemble.GradientBoostingClassifier,
}
HARD_VOTERS = ("ridge", "svm", "logistic", "sgd", "naive_bayes")
SOFT_VOTERS = ("logistic", "naive_bayes", "forest")
DENSE_CLASSIFIERS = ("lda", "centroid")  # these are trained on arrays instead of sparse matrices


def build_classifier(name: str, seed: int) -> BaseEstimator:
    """Return the unfitted classifier `name`, with `seed` as its `random_state` if it has one."""
    if name == "hard_vote":
        return HardVotingClassifier([(voter, build_classifier(voter, seed)) for voter in HARD_VOTERS])
    if name == "soft_vote":
        voters = [(voter, build_classifier(voter, seed)) for voter in SOFT_VOTERS]
        return ensemble.VotingClassifier(voters, voting="soft")
    classifier = _CLASSIFIER_FACTORIES[name]()
    if hasattr(classifier, "random_state"):
        classifier.random_state = seed
    return classifier


def build_classifier_steps(name: str, seed: int) -> list[BaseEstimator]:
    """Return the last steps of a pipeline of sparse matrices: the classifier `name`, after any conversion it needs."""
    classifier = build_classifier(name, seed)
    return [DenseTransformer(), classifier] if name in DENSE_CLASSIFIERS else [classifier]
