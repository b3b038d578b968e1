"""The registered names of estimators and settings."""

import inspect

import numpy as np
import pytest

from analysis.engine import estimators
from analysis.engine.learning.base import StorableClassifier
from analysis.engine.learning.model_files import registry
from analysis.engine.presets import STANDARD
from analysis.engine.scoring.matching import Matcher
from analysis.engine.stored_models import StoredModel
from lexicon.entries import Snapshot
from tests.analysis.reviews import generate_separable_reviews

STORABLE_CLASSES = [
    estimator_class
    for name in estimators.__all__
    if issubclass(estimator_class := getattr(estimators, name), StorableClassifier)
]


@pytest.mark.parametrize("estimator_class", STORABLE_CLASSES)
def test_every_constructor_parameter_has_a_registered_name(estimator_class):
    parameters = set(inspect.signature(estimator_class).parameters) - {"lexicon", "preset"}
    settings = registry.describe_estimator(estimator_class())["settings"]
    assert {registry.SETTING_PARAMETERS[key] for key in settings} == parameters


@pytest.mark.parametrize(("kind", "key"), [("fff", "max_features"), ("FffClassifier", "most")])
def test_a_run_report_trains_a_model_with_registered_names_or_those_of_release_1(kind, key):
    settings = {"rankings": ["chi2"], "classifiers": ["svm"], "step": 10, "folds": 2, "seed": 4}
    description = {"estimator": kind, "settings": settings | {key: 10}}
    texts, labels = generate_separable_reviews(30)
    stored_model = StoredModel.train(description, Matcher(Snapshot(), STANDARD), texts, np.array(labels), np.arange(30))
    expected = {"estimator": "fff", "settings": settings | {"max_features": 10}}
    assert registry.describe_estimator(stored_model.classifier) == expected
