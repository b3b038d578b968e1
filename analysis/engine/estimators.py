"""Every method as a scikit-learn estimator that takes raw texts.

>>> model = BestClassifier().fit(["رائع", "ممتاز", "سيء", "زفت"], ["good", "good", "bad", "bad"])
>>> model.predict(["رائع جدا"]).tolist()
['good']

The estimators in NEURAL require the extra `neural`, and are imported on first access.
"""

from importlib import import_module
from typing import Any

from analysis.engine.learning.best import BestClassifier
from analysis.engine.learning.lexical import (
    CuratedClassifier,
    HybridClassifier,
    KMeansClassifier,
    LexiconClassifier,
    MajorityClassifier,
    OrdinalClassifier,
)
from analysis.engine.learning.reduction import InducedClassifier, PosClassifier, SemanticClassifier, TermClassifier
from analysis.engine.learning.sweep import FffClassifier, RankedClassifier
from analysis.engine.learning.tfidf import TfidfClassifier
from analysis.engine.methods import METHODS
from analysis.engine.neural import extra

__all__ = [
    "BestClassifier",
    "CuratedClassifier",
    "FffClassifier",
    "HybridClassifier",
    "InducedClassifier",
    "KMeansClassifier",
    "LexiconClassifier",
    "MajorityClassifier",
    "OrdinalClassifier",
    "PosClassifier",
    "RankedClassifier",
    "SemanticClassifier",
    "TermClassifier",
    "TfidfClassifier",
]
# The module of each estimator in the package `neural`.
NEURAL = {
    "EmbeddedClassifier": "embedded",
    "FinetunedClassifier": "finetuning",
    "PretrainedClassifier": "pretrained",
    "TermLstmClassifier": "lstm",
    "Word2VecLstmClassifier": "lstm",
}


def __getattr__(name: str) -> Any:
    """Import and return the neural estimator class `name`, after checking that its packages are installed."""
    if name not in NEURAL:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    extra.require_packages(next(method.required_packages for method in METHODS.values() if method.estimator == name))
    return getattr(import_module(f"analysis.engine.neural.{NEURAL[name]}"), name)
