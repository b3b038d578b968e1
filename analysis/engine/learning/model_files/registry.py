"""The registered names that model files and run reports store in place of Python names.

The keys of each table are stored data, and must never change. After a rename in Python, update the value.
"""

from collections.abc import Mapping
from typing import Any

from analysis.engine.evaluation.reports import EstimatorDescription

# The class in `analysis.engine.estimators` for each estimator kind.
ESTIMATOR_CLASS_NAMES = {
    "best": "BestClassifier",
    "vw": "TermClassifier",
    "induced": "InducedClassifier",
    "semantic": "SemanticClassifier",
    "pos": "PosClassifier",
    "tfidf": "TfidfClassifier",
    "ranked": "RankedClassifier",
    "fff": "FffClassifier",
    "embedded": "EmbeddedClassifier",
    "pretrained": "PretrainedClassifier",
    "finetuned": "FinetunedClassifier",
    "w2v_lstm": "Word2VecLstmClassifier",
    "vw_lstm": "TermLstmClassifier",
}
# The constructor parameter for each setting key.
SETTING_PARAMETERS = {
    "base_model": "base_model",
    "classifier": "classifier",
    "classifiers": "classifiers",
    "encoder": "encoder",
    "epochs": "epochs",
    "folds": "folds",
    "layers": "layers",
    "learning_rate": "learning_rate",
    "lexicon_features": "lexicon_features",
    "max_features": "max_features",
    "max_tokens": "max_tokens",
    "min_df": "min_df",
    "model_labels": "model_labels",
    "pos_filter": "pos_filter",
    "pretrained": "pretrained",
    "ranking": "ranking",
    "rankings": "rankings",
    "reduction": "reduction",
    "rounds": "rounds",
    "seed": "seed",
    "size": "size",
    "smote": "smote",
    "step": "step",
}

# Release 1 stored these names, in model files and in run reports. Neither keys nor values may change.
RELEASE_1_ESTIMATOR_KINDS = {
    "BestClassifier": "best",
    "TermClassifier": "vw",
    "InducedClassifier": "induced",
    "SemanticClassifier": "semantic",
    "PosClassifier": "pos",
    "TfidfClassifier": "tfidf",
    "RankedClassifier": "ranked",
    "FffClassifier": "fff",
    "EmbeddedClassifier": "embedded",
    "PretrainedClassifier": "pretrained",
    "FinetunedClassifier": "finetuned",
    "Word2VecLstmClassifier": "w2v_lstm",
    "TermLstmClassifier": "vw_lstm",
}
RELEASE_1_SETTING_KEYS = {"most": "max_features"}  # its other keys are the registered ones


def describe_estimator(estimator: Any) -> EstimatorDescription:
    """Return the registered kind and settings of `estimator`, as a run's report stores them under "model".

    >>> from analysis.engine.estimators import InducedClassifier
    >>> describe_estimator(InducedClassifier(rounds=2))
    {'estimator': 'induced', 'settings': {'rounds': 2, 'seed': 0}}
    """
    kind = _find_registered_name(ESTIMATOR_CLASS_NAMES, type(estimator).__name__)
    return {"estimator": kind, "settings": encode_keys(SETTING_PARAMETERS, estimator.get_settings())}


def upgrade_description(description: EstimatorDescription) -> tuple[str, dict[str, Any]]:
    """Return the registered `(kind, settings)` of a result of `describe_estimator`, or of release 1's equivalent."""
    kind = RELEASE_1_ESTIMATOR_KINDS.get(description["estimator"], description["estimator"])
    return kind, {RELEASE_1_SETTING_KEYS.get(key, key): value for key, value in description["settings"].items()}


def encode_keys(table: Mapping[str, str], values: Mapping[str, Any]) -> dict[str, Any]:
    """Return `values` under their registered names. Raise ValueError for a key that is not a value of `table`."""
    return {_find_registered_name(table, python_name): value for python_name, value in values.items()}


def decode_keys(table: Mapping[str, str], values: Mapping[str, Any]) -> dict[str, Any]:
    """Return `values` under their Python names. Raise KeyError for a key that is not in `table`."""
    return {table[registered_name]: value for registered_name, value in values.items()}


def _find_registered_name(table: Mapping[str, str], python_name: str) -> str:
    for registered_name, candidate in table.items():
        if candidate == python_name:
            return registered_name
    raise ValueError(f"{python_name!r} has no registered name in {__name__}.")
