"""The base class of the estimators that train a PyTorch network."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self, override

import numpy as np
import torch
from scipy.special import softmax
from sklearn.utils.validation import check_consistent_length, check_is_fitted
from torch import nn

from analysis.engine.learning.base import PredictionBatch, StorableClassifier, validate_texts
from analysis.engine.learning.predictors.state import State, get_value
from analysis.engine.neural import training
from analysis.engine.neural.training import Examples, History, Schedule, TrainingCallback, ignore_training_progress
from annotation.datasets.splits import compute_duplicate_keys
from arsa_site.core.progress import Progress, ignore_progress
from lexicon.arabic.normalise import compute_search_keys


def _get_stored_name(network: nn.Module, parameter_name: str) -> str:
    """Return a parameter's name in a model file, where its module's role replaces the attribute that holds it.

    The rest of the name is PyTorch's, or that in the pretrained model's checkpoint.
    """
    attribute, _dot, suffix = parameter_name.partition(".")
    match network.get_submodule(attribute):
        case nn.Linear():
            return f"output.{suffix}"
        case nn.LSTM():
            return f"recurrent.{suffix}"
        case _:
            return f"encoder.{suffix}"


class NetworkClassifier(StorableClassifier):
    """A classifier whose subclass encodes texts as integer arrays, and builds the network that takes them.

    Fitting sets `network_`, its `inverse_temperature_`, and the `history_` of its validations.
    """

    # The fraction of the progress of `fit` that `prepare_inputs` reports. Training the network reports the rest.
    preparation_fraction = 0.0

    def prepare_inputs(self, texts: list[str], progress: Progress) -> None:
        """Learn from the unlabelled training `texts`, or load, what `encode_texts` and `build_network` need."""
        raise NotImplementedError

    def encode_texts(self, texts: Sequence[str]) -> Examples:
        """Return the network's input for each of `texts`."""
        raise NotImplementedError

    def build_network(self) -> nn.Module:
        """Return an untrained network that maps a list of examples to logits of shape (text_count, class_count)."""
        raise NotImplementedError

    def get_schedule(self) -> Schedule:
        """Return the hyperparameters of the training loop."""
        raise NotImplementedError

    def initialise_network(self, examples: Examples, class_indices: np.ndarray, progress: Progress) -> None:
        """Set the initial weights of `network_` from the training `examples`. By default they stay random."""

    def fit(self, X: Iterable[str], y: Iterable[Any], callback: TrainingCallback = ignore_training_progress) -> Self:
        """Train on the texts `X` and their labels `y`. Raise ValueError if `y` has fewer than two classes.

        `callback` receives the completed fraction and the validations so far, and cancels by raising an exception.
        """
        texts = validate_texts(X)
        class_indices = self._fit_matcher_and_classes(y)
        check_consistent_length(texts, class_indices)
        self._validate_class_count()

        def report_preparation(fraction: float) -> None:
            callback(self.preparation_fraction * fraction, [])

        def report_training(fraction: float, history: History) -> None:
            callback(self.preparation_fraction + (1 - self.preparation_fraction) * fraction, history)

        self.prepare_inputs(texts, report_preparation)
        examples = self.encode_texts(texts)
        duplicate_keys = np.array(compute_duplicate_keys(compute_search_keys(texts)))
        split = training.split_validation_set(class_indices, duplicate_keys, self.seed)
        with training.use_seed(self.seed):
            self.network_ = self.build_network().to(training.get_device()).eval()
            self.initialise_network(
                training.select_examples(examples, split.train_indices),
                class_indices[split.train_indices],
                lambda _fraction: report_training(0, []),
            )
            self.history_, self.inverse_temperature_ = training.train_network(
                self.network_, examples, class_indices, split, self.get_schedule(), self.seed, report_training
            )
        return self

    @override
    def predict_texts(
        self, texts: Sequence[str], *, explain: bool = False, progress: Progress = ignore_progress
    ) -> PredictionBatch:
        check_is_fitted(self, "network_")
        if not texts:
            return PredictionBatch(np.zeros((0, len(self.classes_))), None)
        logits = training.run_inference(self.network_, self.encode_texts(texts), progress)
        return PredictionBatch(softmax(logits.astype(float) * self.inverse_temperature_, axis=1), None)

    @override
    def get_fitted_state(self) -> State:
        tensors = training.copy_trainable_parameters(self.network_)
        arrays = {_get_stored_name(self.network_, name): tensor.numpy() for name, tensor in tensors.items()}
        return {"parameters": arrays, "inverse_temperature": self.inverse_temperature_}

    @override
    def set_fitted_state(self, state: Mapping[str, Any]) -> None:
        """Rebuild `network_` from `state`. A subclass must first restore the attributes that `prepare_inputs` sets."""
        self.network_ = self.build_network().to(training.get_device()).eval()
        self.inverse_temperature_ = get_value(state, "inverse_temperature", float)
        name_by_stored_name = {
            _get_stored_name(self.network_, name): name for name in training.copy_trainable_parameters(self.network_)
        }
        arrays = state["parameters"]
        if mismatched_names := arrays.keys() ^ name_by_stored_name.keys():
            raise ValueError(f"parameters must be the network's trainable ones, but differ in {min(mismatched_names)}.")
        tensors = {name_by_stored_name[stored_name]: torch.from_numpy(array) for stored_name, array in arrays.items()}
        self.network_.load_state_dict(tensors, strict=False)  # the frozen parameters are not stored
