"""The content of a model file as plain data, whichever format it was read from."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from analysis.engine.learning.predictors.state import State
from analysis.engine.presets import Preset
from lexicon.entries import Entry


@dataclass(frozen=True)
class ModelDocument:
    """A saved model. `estimator_kind` and the keys of `settings` are the names in `registry`."""

    estimator_kind: str
    settings: dict[str, Any]
    preset: Preset
    entries: list[Entry]
    classes: list[Any]
    duplicate_keys: np.ndarray  # of the training texts, of shape (key_count,)
    state: State  # as `StorableClassifier.get_fitted_state` returns it
    class_signs: list[int] = field(default_factory=list)  # indexed like `classes`, or empty if they are unknown
