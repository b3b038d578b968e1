"""Fine-tuning of a pretrained encoder. Its token embeddings, which are most of a multilingual model, stay frozen."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any, override

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch import nn

from analysis.engine import settings
from analysis.engine.learning.base import LexiconSource
from analysis.engine.learning.calibration import expand_binary_coefficients
from analysis.engine.neural import hub, training, transformer
from analysis.engine.neural.base import NetworkClassifier
from analysis.engine.neural.training import Examples, Schedule
from analysis.engine.presets import Preset
from arsa_site.core.progress import Progress, ignore_progress

BATCH_SIZE = 16
PATIENCE = 2
PROBE_SAMPLE_SIZE = 1_000  # texts, for the logistic regression that initialises the classification head


def _list_top_layer_parameters(encoder: nn.Module, layer_count: int) -> list[nn.Parameter]:
    """Return the parameters of the last `layer_count` layers of `encoder`.

    If it has no recognisable list of layers, return all its parameters except the embeddings.
    """
    total_layer_count = getattr(encoder.config, "num_hidden_layers", None)
    for module in encoder.modules():
        if isinstance(module, nn.ModuleList) and len(module) == total_layer_count:
            return list(module[-layer_count:].parameters())
    return [parameter for name, parameter in encoder.named_parameters() if "embeddings" not in name]


class FinetuningNetwork(nn.Module):
    """An encoder with a linear classification head.

    It trains copies of the top `layer_count` layers of `pretrained`, and shares the frozen parameters with it.
    """

    def __init__(self, pretrained: transformer.Transformer, layer_count: int, class_count: int) -> None:
        super().__init__()
        trainable_ids = {id(parameter) for parameter in _list_top_layer_parameters(pretrained.network, layer_count)}
        # `deepcopy` does not copy an object that is in its memo.
        memo = {
            id(parameter): parameter
            for parameter in pretrained.network.parameters()
            if id(parameter) not in trainable_ids
        }
        self.pretrained = pretrained
        self.encoder = deepcopy(pretrained.network, memo)
        for parameter in _list_top_layer_parameters(self.encoder, layer_count):
            parameter.requires_grad_(True)
        self.head = nn.Linear(self.encoder.config.hidden_size, class_count)

    def forward(self, examples: Examples) -> torch.Tensor:
        """Return the logits of the token ids in `examples`, of shape (text_count, class_count)."""
        return self.head(self.pretrained.compute_embeddings(examples, self.encoder))


class FinetunedClassifier(NetworkClassifier):
    """A classifier that fine-tunes the top `layers` layers of `base_model`, a Hugging Face model name or a directory.

    It trains for at most `epochs` epochs, on the first `max_tokens` tokens of each text.
    """

    def __init__(
        self,
        *,
        base_model: str = settings.BASE_MODEL.default,
        epochs: int = settings.EPOCHS.default,
        learning_rate: float | str = settings.LEARNING_RATE.default,
        layers: int = settings.LAYERS.default,
        max_tokens: int = settings.MAX_TOKENS.default,
        lexicon: LexiconSource = None,
        preset: Preset | str = "standard",
        seed: int = 0,
    ) -> None:
        super().__init__(lexicon=lexicon, preset=preset, seed=seed)
        self.base_model = base_model
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.layers = layers
        self.max_tokens = max_tokens

    @override
    def prepare_inputs(self, texts: list[str], progress: Progress) -> None:
        """Fetch `base_model` and load it as `transformer_`."""
        self.transformer_ = transformer.load_transformer(hub.fetch_model(self.base_model, progress), False)

    @override
    def encode_texts(self, texts: Sequence[str]) -> Examples:
        return self.transformer_.encode_texts(texts, self.max_tokens)

    @override
    def build_network(self) -> nn.Module:
        return FinetuningNetwork(self.transformer_, self.layers, len(self.classes_))

    @override
    def get_schedule(self) -> Schedule:
        return Schedule(self.epochs, float(self.learning_rate), BATCH_SIZE, PATIENCE, uses_linear_decay=True)

    @override
    def initialise_network(self, examples: Examples, class_indices: np.ndarray, progress: Progress) -> None:
        """Initialise the head from a logistic regression on the pretrained embeddings of a sample of `examples`.

        The first gradients from a random head would degrade the pretrained encoder.
        """
        random_indices = np.random.default_rng(self.seed).permutation(len(class_indices))[:PROBE_SAMPLE_SIZE]
        _classes, first_index_by_class = np.unique(class_indices, return_index=True)
        sample_indices = np.union1d(random_indices, first_index_by_class)
        sample = training.select_examples(examples, sample_indices)
        embeddings = training.run_inference(self.transformer_.compute_embeddings, sample, progress)
        centre = embeddings.mean(0)
        mean_norm = max(float(np.linalg.norm(embeddings - centre, axis=1).mean()), 1e-6)
        probe = LogisticRegression(max_iter=1_000).fit((embeddings - centre) / mean_norm, class_indices[sample_indices])
        # The head takes raw embeddings, so the centring and scaling are folded into its weights and biases.
        weights = expand_binary_coefficients(probe.coef_) / mean_norm
        biases = expand_binary_coefficients(probe.intercept_[:, None])[:, 0] - weights @ centre
        head_state = {"weight": torch.tensor(weights).float(), "bias": torch.tensor(biases).float()}
        self.network_.head.load_state_dict(head_state)

    @override
    def get_settings(self) -> dict[str, Any]:
        """Return the settings, with `base_model` pinned to its version once it has been loaded."""
        values = super().get_settings()
        if hasattr(self, "transformer_"):
            values["base_model"] = self.transformer_.files.versioned_name
        return values

    @override
    def set_fitted_state(self, state: Mapping[str, Any]) -> None:
        self.prepare_inputs([], ignore_progress)
        super().set_fitted_state(state)
