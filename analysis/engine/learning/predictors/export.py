"""Conversion of a fitted estimator to the plain state of a predictor.

It reads public attributes only, and imports nothing from scikit-learn. The format 1 converter relies on both: it
passes records of stored attributes in place of estimators. Each function covers the parameters that ARSA uses.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
from scipy import sparse

from analysis.engine.learning.predictors.state import State, export_sparse_matrix
from analysis.engine.learning.predictors.trees import LEAF


def export_estimator(estimator: Any) -> Any:
    """Return the state of a fitted `estimator`, or None for a step that does not affect a prediction.

    ARSA's own estimators define `export_state`. Raise TypeError for any other that has no exporter.
    """
    if hasattr(estimator, "export_state"):
        return estimator.export_state()
    if (class_name := type(estimator).__name__) not in EXPORTERS:
        raise TypeError(f"estimator must define export_state or be in EXPORTERS, got {class_name}.")
    return EXPORTERS[class_name](estimator)


def export_vote(predictor_type: str, voters: Iterable[Any]) -> State:
    """Return the state of a "hard_vote" or a "soft_vote" among the fitted `voters`."""
    return {"type": predictor_type, "voters": [export_estimator(voter) for voter in voters]}


def export_linear(model: Any) -> State:
    """Return the state of a fitted classifier that has `coef_` and `intercept_`."""
    return {"type": "linear", "coefficients": np.atleast_2d(model.coef_), "intercepts": np.atleast_1d(model.intercept_)}


def export_neighbours(samples: Any, labels: np.ndarray, neighbour_count: int) -> State:
    """Return the state of a nearest-neighbours classifier. `labels` holds the class index of each row of `samples`."""
    return {
        "type": "neighbours",
        "samples": export_sparse_matrix(samples),
        "labels": labels,
        "neighbour_count": int(neighbour_count),
    }


def export_rbf_svm(svm: Any, support_counts: np.ndarray, gamma: float) -> State:
    """Return the state of a fitted SVC, whose support vectors are ordered by class, `support_counts` of each."""
    dual_coefficients = sparse.csr_array(svm.dual_coef_).toarray()
    support_classes = np.repeat(np.arange(len(support_counts)), support_counts)
    coefficients = np.array(
        [
            dual_coefficients[second - 1] * (support_classes == first)
            + dual_coefficients[first] * (support_classes == second)
            for first, second in combinations(range(len(support_counts)), 2)
        ]
    )
    sign = 1 if len(support_counts) == 2 else -1  # with more classes, SVC's positive margin favours a pair's first
    return {
        "type": "rbf_kernel",
        "samples": export_sparse_matrix(svm.support_vectors_),
        "coefficients": sign * coefficients,
        "intercepts": sign * svm.intercept_,
        "gamma": float(gamma),
        "class_count": len(support_counts),
    }


def _export_pipeline(pipeline: Any) -> State:
    states = (export_estimator(step) for _name, step in pipeline.steps)
    *transforms, classifier = (state for state in states if state is not None)
    return {"type": "pipeline", "transforms": transforms, "classifier": classifier}


def _export_scaler(scaler: Any) -> State:
    scales = np.ones_like(scaler.mean_) if scaler.scale_ is None else scaler.scale_
    return {"type": "standardize", "means": scaler.mean_, "scales": scales}


def _export_naive_bayes(model: Any, *, variant: str) -> State:
    coefficients, intercepts = model.feature_log_prob_, model.class_log_prior_
    if variant == "bernoulli":
        absence = np.log(1 - np.exp(coefficients))
        coefficients, intercepts = coefficients - absence, intercepts + absence.sum(axis=1)
    elif variant == "complement":
        intercepts = np.zeros_like(intercepts)
    binarize = variant == "bernoulli"
    return {"type": "naive_bayes", "coefficients": coefficients, "intercepts": intercepts, "binarize": binarize}


def _export_centroid(model: Any) -> State:
    scales = np.where(model.within_class_std_dev_ == 0, 1, model.within_class_std_dev_)
    return {"type": "centroid", "centroids": model.centroids_, "scales": scales, "priors": model.class_prior_}


def _export_nodes(trees: Sequence[Any], leaf_values: Iterable[np.ndarray]) -> State:
    """Concatenate the nodes of `trees`. `leaf_values` has an array of shape (leaf_count, output_count) for each."""
    node_counts = [len(tree.threshold) for tree in trees]
    roots = np.cumsum([0, *node_counts[:-1]])
    children = np.concatenate([np.column_stack((tree.children_left, tree.children_right)) for tree in trees])
    is_split = children[:, 0] != LEAF
    children[is_split] += np.repeat(roots, node_counts)[is_split, None]
    return {
        "roots": roots.astype(np.int32),
        "children": children.astype(np.int32),
        "features": np.where(is_split, np.concatenate([tree.feature for tree in trees]), 0).astype(np.int32),
        "thresholds": np.where(is_split, np.concatenate([tree.threshold for tree in trees]), 0),
        "leaf_values": np.concatenate(list(leaf_values)),
    }


def _get_leaf_values(tree: Any) -> np.ndarray:
    return tree.value[tree.children_left == LEAF, 0]


def _export_forest(estimators: Iterable[Any]) -> State:
    trees = [estimator.tree_ for estimator in estimators]
    return {"type": "forest"} | _export_nodes(trees, map(_get_leaf_values, trees))


def _export_adaboost(model: Any) -> State:
    """A leaf adds its tree's weight to its class, and subtracts as much in equal parts from the other classes."""
    trees, class_count = [estimator.tree_ for estimator in model.estimators_], len(model.classes_)
    votes = np.where(np.eye(class_count), 1, -1 / (class_count - 1))
    if class_count == 2:
        votes = votes[:, 1:] - votes[:, :1]
    weights = model.estimator_weights_[: len(trees)] / model.estimator_weights_.sum()  # training can stop early
    values = (weight * votes[_get_leaf_values(tree).argmax(1)] for tree, weight in zip(trees, weights, strict=True))
    return {"type": "boosted_trees", "intercepts": np.zeros(votes.shape[1])} | _export_nodes(trees, values)


def _export_gradient_boosting(model: Any) -> State:
    """Each stage has one regression tree per class, or a single one for two classes. The priors are the intercepts."""
    log_priors = np.log(model.init_.class_prior_)
    intercepts = np.diff(log_priors) if len(log_priors) == 2 else log_priors - log_priors.mean()
    trees = [estimator.tree_ for stage in model.estimators_ for estimator in stage]
    outputs = model.learning_rate * np.eye(len(intercepts))
    values = (_get_leaf_values(tree) * outputs[index % len(outputs)] for index, tree in enumerate(trees))
    return {"type": "boosted_trees", "intercepts": intercepts} | _export_nodes(trees, values)


# The keys are the names of public classes in scikit-learn and imbalanced-learn. They are not written to files.
EXPORTERS: dict[str, Callable[[Any], State | None]] = {
    "Pipeline": _export_pipeline,
    "RandomUnderSampler": lambda sampler: None,
    "TfidfTransformer": lambda weighting: {"type": "tfidf", "idf": weighting.idf_},
    "StandardScaler": _export_scaler,
    "Normalizer": lambda normalizer: {"type": "normalize"},
    "PCA": lambda pca: {"type": "projection", "components": pca.components_, "means": pca.mean_},
    "LinearDiscriminantAnalysis": export_linear,
    "LinearSVC": export_linear,
    "LogisticRegression": export_linear,
    "LogisticRegressionCV": export_linear,
    "Perceptron": export_linear,
    "RidgeClassifier": export_linear,
    "RidgeClassifierCV": export_linear,
    "SGDClassifier": export_linear,
    "BernoulliNB": partial(_export_naive_bayes, variant="bernoulli"),
    "ComplementNB": partial(_export_naive_bayes, variant="complement"),
    "MultinomialNB": partial(_export_naive_bayes, variant="multinomial"),
    "NearestCentroid": _export_centroid,
    "DecisionTreeClassifier": lambda tree: _export_forest([tree]),
    "ExtraTreesClassifier": lambda forest: _export_forest(forest.estimators_),
    "RandomForestClassifier": lambda forest: _export_forest(forest.estimators_),
    "AdaBoostClassifier": _export_adaboost,
    "GradientBoostingClassifier": _export_gradient_boosting,
    "VotingClassifier": lambda vote: export_vote("soft_vote", vote.estimators_),
}
