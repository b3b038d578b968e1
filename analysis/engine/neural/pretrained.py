"""The method `pretrained`, which applies an existing sentiment classifier without further training."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self, override

import numpy as np
from scipy.special import softmax
from sklearn.utils.validation import check_is_fitted

from analysis.engine import settings
from analysis.engine.learning.base import LexiconSource, PredictionBatch, StorableClassifier
from analysis.engine.learning.predictors.state import State
from analysis.engine.neural import hub, training, transformer
from analysis.engine.neural.label_mapping import build_label_mapping
from analysis.engine.presets import Preset
from arsa_site.core.progress import Progress, ignore_progress


class PretrainedClassifier(StorableClassifier):
    """The sequence classifier `pretrained`, which is a Hugging Face model name or a directory.

    `model_labels` maps the model's labels to classes. It is either a complete mapping, or "label=class" pairs that
    override automatic matching. Fitting stores the result in `label_mapping_`, where "" marks an ignored label.
    """

    uses_training_texts = False

    def __init__(
        self,
        *,
        pretrained: str = settings.PRETRAINED.default,
        model_labels: str | Mapping[str, str] = settings.MODEL_LABELS.default,
        max_tokens: int = settings.MAX_TOKENS.default,
        lexicon: LexiconSource = None,
        preset: Preset | str = "standard",
        seed: int = 0,
    ) -> None:
        super().__init__(lexicon=lexicon, preset=preset, seed=seed)
        self.pretrained = pretrained
        self.model_labels = model_labels
        self.max_tokens = max_tokens

    def load_model(self, progress: Progress = ignore_progress) -> list[str]:
        """Fetch the model, load it as `transformer_`, and return its labels in the order of its logits."""
        self.transformer_ = transformer.load_transformer(hub.fetch_model(self.pretrained, progress), True)
        return transformer.read_model_labels(self.transformer_.files)

    def fit(self, X: Iterable[str], y: Iterable[Any]) -> Self:
        """Map the model's labels to the classes in `y`, and ignore `X`. `classes_` includes every mapped class."""
        labels = self.load_model()
        classes = np.unique(np.asarray(y))
        class_names = list(map(str, classes))
        mapping = self.model_labels
        if isinstance(mapping, str):
            mapping = build_label_mapping(labels, dict.fromkeys(class_names, ""), mapping)
        self.label_mapping_ = {label: mapping.get(label, "") for label in labels}
        additional_classes = sorted(set(self.label_mapping_.values()) - {"", *class_names})
        self._fit_matcher_and_classes([*classes.tolist(), *additional_classes])
        return self

    @override
    def predict_texts(
        self, texts: Sequence[str], *, explain: bool = False, progress: Progress = ignore_progress
    ) -> PredictionBatch:
        """Return the softmax over the labels that are not ignored, summed over the labels of each class."""
        check_is_fitted(self, "label_mapping_")
        if not texts:
            return PredictionBatch(np.zeros((0, len(self.classes_))), None)
        labels = transformer.read_model_labels(self.transformer_.files)
        class_by_label = np.array([self.label_mapping_[label] for label in labels])
        is_mapped = class_by_label != ""
        examples = self.transformer_.encode_texts(texts, self.max_tokens)
        logits = training.run_inference(self.transformer_.compute_logits, examples, progress)
        label_probabilities = softmax(logits[:, is_mapped].astype(float), axis=1)
        label_to_class_matrix = class_by_label[is_mapped, None] == self.classes_.astype(str)
        return PredictionBatch(label_probabilities @ label_to_class_matrix, None)

    @override
    def get_settings(self) -> dict[str, Any]:
        """Return the settings, which after `fit` have the model's pinned version and the complete label mapping."""
        values = super().get_settings()
        if hasattr(self, "transformer_"):
            values |= {"pretrained": self.transformer_.files.versioned_name, "model_labels": self.label_mapping_}
        return values

    @override
    def get_fitted_state(self) -> State:
        """Return an empty state, because the settings and the classes determine the result of `fit`."""
        return {}

    @override
    def set_fitted_state(self, state: Mapping[str, Any]) -> None:
        self.fit([], self.classes_)
