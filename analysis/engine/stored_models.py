"""A trained model with its lexicon, and its conversion to and from a model file."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.utils.validation import has_fit_parameter

from analysis.engine import estimators
from analysis.engine.contract import get_class_sign
from analysis.engine.embedding_store import EmbeddingStore
from analysis.engine.evaluation.reports import EstimatorDescription
from analysis.engine.learning.base import StorableClassifier
from analysis.engine.learning.model_files import format2, registry
from analysis.engine.learning.model_files.document import ModelDocument
from analysis.engine.learning.model_files.reader import read_model_file, reject_invalid_model
from analysis.engine.scoring.matching import Matcher
from arsa_site.core.progress import Progress, ignore_progress, scale_progress
from lexicon.entries import Snapshot

PREDICTION_BATCH_SIZE = 20_000  # texts


class TextPrediction(NamedTuple):
    """The prediction for one text."""

    probabilities: np.ndarray  # of shape (class_count,)
    token_weights: np.ndarray | None  # each token's contribution to the log odds of the top two classes


def _build_estimator(
    kind: str, settings: Mapping[str, Any], matcher: Matcher, embedding_store: EmbeddingStore | None
) -> StorableClassifier:
    """Return an unfitted estimator of the registered `kind`. The keys of `settings` are registered names too."""
    estimator_class = getattr(estimators, registry.ESTIMATOR_CLASS_NAMES[kind])
    parameters = registry.decode_keys(registry.SETTING_PARAMETERS, settings)
    model = estimator_class(**parameters, lexicon=matcher.snapshot, preset=matcher.preset)
    return model.set_params(embedding_store=embedding_store) if hasattr(model, "embedding_store") else model


@dataclass
class StoredModel:
    """A fitted classifier, and the duplicate keys of its training texts, which an evaluation must exclude.

    Its file contains the lexicon. It refers to a pretrained model by name and version, and does not contain it.

    >>> model = estimators.BestClassifier().fit(["رائع", "ممتاز", "سيء", "زفت"], ["good", "good", "bad", "bad"])
    >>> content = StoredModel(model, duplicate_keys=np.arange(4)).to_bytes()
    >>> StoredModel.from_bytes(content).classifier.predict(["رائع جدا"]).tolist()
    ['good']
    """

    classifier: StorableClassifier
    duplicate_keys: np.ndarray  # distinct integers
    class_signs: list[int] = field(default_factory=list)  # indexed like the classes, or empty if they are unknown

    @property
    def sign_by_class(self) -> dict[str, int]:
        """The sign of each class, in class order. Without `class_signs`, it is derived from the class's name."""
        classes = self.classifier.classes_.tolist()
        signs = self.class_signs or [get_class_sign(str(name), {}) for name in classes]
        return dict(zip(classes, signs, strict=True))

    @classmethod
    def train(
        cls,
        description: EstimatorDescription,
        matcher: Matcher,
        texts: Sequence[str],
        labels: np.ndarray,
        duplicate_keys: np.ndarray,
        embedding_store: EmbeddingStore | None = None,
        progress: Progress = ignore_progress,
    ) -> Self:
        """Train the estimator in `description`, which a run's report has under "model", with the lexicon of `matcher`.

        `labels` and `duplicate_keys` are indexed like `texts`. Only a neural estimator calls `progress`.
        """
        kind, settings = registry.upgrade_description(description)
        model = _build_estimator(kind, settings, matcher, embedding_store)
        if has_fit_parameter(model, "callback"):
            model.fit(texts, labels, callback=lambda fraction, _history: progress(fraction))
        else:
            model.fit(texts, labels)
        return cls(model, np.unique(duplicate_keys if model.uses_training_texts else duplicate_keys[:0]))

    def iter_predictions(
        self, texts: Sequence[str], *, explain: bool, progress: Progress = ignore_progress
    ) -> Iterator[TextPrediction]:
        """Yield the prediction for each of `texts`, with token weights if `explain` is set and the model is linear."""
        for start in range(0, len(texts), PREDICTION_BATCH_SIZE):
            batch_texts = texts[start : start + PREDICTION_BATCH_SIZE]
            batch_progress = scale_progress(progress, start / len(texts), (start + len(batch_texts)) / len(texts))
            batch_progress(0)
            batch = self.classifier.predict_texts(batch_texts, explain=explain, progress=batch_progress)
            weights_by_text: Sequence[np.ndarray | None] = [None] * len(batch_texts)
            if batch.token_weights is not None and batch.bounds is not None:
                weights_by_text = np.split(batch.token_weights, batch.bounds[1:-1])
            yield from map(TextPrediction, batch.probabilities, weights_by_text, strict=True)

    def to_bytes(self) -> bytes:
        """Return the model as a format 2 file."""
        model = self.classifier
        description = registry.describe_estimator(model)
        document = ModelDocument(
            estimator_kind=description["estimator"],
            settings=description["settings"],
            preset=model.matcher_.preset,
            entries=list(model.matcher_.snapshot.entries.values()),
            classes=model.classes_.tolist(),
            duplicate_keys=np.asarray(self.duplicate_keys, np.int64),
            state=model.get_fitted_state(),
            class_signs=self.class_signs,
        )
        return format2.write_document(document)

    @classmethod
    def from_bytes(cls, content: bytes, embedding_store: EmbeddingStore | None = None) -> Self:
        """Load a model file of format 1 or 2.

        Raise InputError if `content` is invalid, or if the model needs a missing extra or pretrained model.
        """
        document = read_model_file(content)
        with reject_invalid_model():
            matcher = Matcher(Snapshot(document.entries), document.preset)
            model = _build_estimator(document.estimator_kind, document.settings, matcher, embedding_store)
            model.matcher_ = matcher
            model.classes_ = np.array(document.classes)
            model.set_fitted_state(document.state)
        return cls(model, document.duplicate_keys, document.class_signs)
