"""The base classes of the estimators, which take raw texts and analyse them with a lexicon."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, Protocol, Self, override

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from analysis.engine.learning.calibration import CalibratedClassifier
from analysis.engine.learning.columns import FIXED, FeatureColumns, compute_document_frequencies
from analysis.engine.learning.predictors.state import INTEGER, State, get_array
from analysis.engine.presets import PRESETS, Preset
from analysis.engine.scoring.analysed_texts import AnalysedTexts
from analysis.engine.scoring.matching import Matcher
from arsa_site.core.errors import InputError
from arsa_site.core.messages import gettext_noop as _
from arsa_site.core.progress import Progress, ignore_progress
from lexicon.arabic.tokenise import tokenise
from lexicon.entries import Snapshot
from lexicon.formats import builtin
from lexicon.formats.reader import read_lexicon

# A snapshot, the path of a lexicon file to add to the base lexicon, or None for the starter lexicon.
type LexiconSource = Snapshot | str | PathLike[str] | None

NO_USABLE_WORDS_MESSAGE = _("The training set contains no words that this method can use.")


@lru_cache(maxsize=4)
def _get_matcher(snapshot: Snapshot | None, preset: Preset) -> Matcher:
    """Return a cached matcher for `snapshot`, or for the starter lexicon if it is None."""
    return Matcher(snapshot or builtin.load_starter_snapshot(), preset)


def validate_texts(texts: Iterable[str]) -> list[str]:
    """Return `texts` as a list. Raise ValueError if it is a str or contains a non-string."""
    if isinstance(texts, str):
        raise ValueError("texts must be an iterable of str, got a single str.")
    text_list = list(texts)
    for index, text in enumerate(text_list):
        if not isinstance(text, str):
            raise ValueError(f"texts[{index}] must be str, got {type(text).__name__}.")
    return text_list


class TextEstimator(ClassifierMixin, BaseEstimator):
    """A classifier whose `X` is a sequence of raw texts.

    `lexicon` and `preset`, which is a Preset or a key of PRESETS, determine how the texts are analysed. Fitting sets
    `matcher_` to their matcher, and `classes_` to the distinct labels in sorted order.
    """

    def __init__(self, *, lexicon: LexiconSource = None, preset: Preset | str = "standard", seed: int = 0) -> None:
        self.lexicon = lexicon
        self.preset = preset
        self.seed = seed

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags

    def _get_preset(self) -> Preset:
        return PRESETS[self.preset] if isinstance(self.preset, str) else self.preset

    def _fit_matcher_and_classes(self, labels: Iterable[Any]) -> np.ndarray:
        """Set `matcher_` and `classes_`, and return the index in `classes_` of each of `labels`."""
        snapshot = self.lexicon
        if isinstance(snapshot, str | PathLike):
            snapshot = builtin.build_snapshot_on_base(read_lexicon(Path(snapshot)).entries)
        self.matcher_ = _get_matcher(snapshot, self._get_preset())
        self.classes_, class_indices = np.unique(np.asarray(labels), return_inverse=True)
        return class_indices

    def _prepare_training_set(self, texts: Iterable[str], labels: Iterable[Any]) -> tuple[AnalysedTexts, np.ndarray]:
        """Set `matcher_` and `classes_`, and return the analysed `texts` with the index of each one's class."""
        class_indices = self._fit_matcher_and_classes(labels)
        analysed_texts = self.analyse_texts(texts)
        check_consistent_length(analysed_texts.tokens.bounds[1:], class_indices)
        return analysed_texts, class_indices

    def analyse_texts(self, texts: Iterable[str]) -> AnalysedTexts:
        """Tokenise `texts` for analysis with the fitted lexicon. Raise NotFittedError before `fit`."""
        check_is_fitted(self)
        text_list = validate_texts(texts)
        return AnalysedTexts(tokenise(text_list), self.matcher_, text_list)


class FeatureLayout(NamedTuple):
    """The columns that a learner is trained on. Each array has the shape (feature_count,)."""

    column_indices: np.ndarray  # into the FeatureColumns that the features were selected from
    names: np.ndarray
    kinds: np.ndarray
    text_count: int  # the size of the training set

    @classmethod
    def from_training_rows(cls, columns: FeatureColumns, train_indices: np.ndarray) -> Self:
        """Select the FIXED columns, and those that occur in a text at `train_indices`. Raise InputError if none."""
        occurs_in_training = compute_document_frequencies(columns.counts[train_indices]) > 0
        column_indices = np.flatnonzero(occurs_in_training | (columns.kinds == FIXED))
        if not len(column_indices):
            raise InputError(NO_USABLE_WORDS_MESSAGE)
        return cls(column_indices, columns.names[column_indices], columns.kinds[column_indices], len(train_indices))


class PredictionBatch(NamedTuple):
    """The predictions for a sequence of texts.

    A token's weight is its contribution to the log odds of the most probable class against the runner-up. Only a
    linear model has weights. Those of text `n` are `token_weights[bounds[n] : bounds[n + 1]]`.
    """

    probabilities: np.ndarray  # of shape (text_count, class_count)
    token_weights: np.ndarray | None  # of shape (token_count,)
    bounds: np.ndarray | None = None  # of shape (text_count + 1,)


class Learner(Protocol):
    """A calibrated classifier whose `X` has the shape (text_count, feature_count), and whose `y` is class indices."""

    def fit(self, X: sparse.csr_array, y: np.ndarray) -> Self: ...

    def predict_proba(self, X: sparse.csr_array) -> np.ndarray: ...

    def compute_contributions(self, X: sparse.csr_array) -> sparse.csr_array | None:
        """Return each value's contribution to the log odds of its row's top two classes, or None if not linear."""

    def export_state(self) -> State:
        """Return the fitted state as plain arrays and JSON values."""


class StorableClassifier(TextEstimator):
    """A classifier that predicts probabilities and can be saved in a model file."""

    # Whether `fit` learns from its texts. If it does, a saved model must not be evaluated on them.
    uses_training_texts = True

    def get_settings(self) -> dict[str, Any]:
        """Return the constructor parameters whose values are JSON, by name."""
        return {
            name: value
            for name, value in self.get_params().items()
            if name not in ("lexicon", "preset", "embedding_store")
        }

    def predict_texts(
        self, texts: Sequence[str], *, explain: bool = False, progress: Progress = ignore_progress
    ) -> PredictionBatch:
        """Return the class probabilities of `texts`, with token weights if `explain` is set and the model is linear."""
        raise NotImplementedError

    def get_fitted_state(self) -> State:
        """Return the result of `fit` as arrays and JSON values. Model files store the keys: never rename one."""
        raise NotImplementedError

    def set_fitted_state(self, state: Mapping[str, Any]) -> None:
        """Restore the `state` that `get_fitted_state` returned. `matcher_` and `classes_` must be set already."""
        raise NotImplementedError

    def predict_proba(self, X: Iterable[str]) -> np.ndarray:
        """Return the probabilities of the texts `X`, of shape (text_count, class_count), ordered like `classes_`."""
        return self.predict_texts(validate_texts(X)).probabilities

    def predict(self, X: Iterable[str]) -> np.ndarray:
        """Return the most probable label of each text in `X`."""
        class_indices = self.predict_proba(X).argmax(1)  # raises NotFittedError before `classes_` is read
        return self.classes_[class_indices]

    def _validate_class_count(self) -> None:
        if len(self.classes_) < 2:
            raise ValueError(f"y must contain at least two classes, got {self.classes_.tolist()}.")


class TrainedClassifier(StorableClassifier):
    """A classifier in two stages, which a subclass defines: stateless feature extraction, and a learner.

    Fitting sets `learner_`, and the `feature_names_` and `feature_kinds_` of the learner's columns.
    """

    def extract_features(self, analysed_texts: AnalysedTexts) -> FeatureColumns:
        """Return the features of `analysed_texts`. Those of one text must not depend on other texts or on labels."""
        raise NotImplementedError

    def build_learner(self, layout: FeatureLayout) -> Learner:
        """Return an unfitted learner for matrices that have the columns of `layout`."""
        raise NotImplementedError

    def fit(self, X: Iterable[str], y: Iterable[Any]) -> Self:
        """Train on the texts `X` and their labels `y`. Raise ValueError if `y` has fewer than two classes."""
        analysed_texts, class_indices = self._prepare_training_set(X, y)
        self._validate_class_count()
        columns = self.extract_features(analysed_texts)
        layout = FeatureLayout.from_training_rows(columns, np.arange(len(class_indices)))
        counts = columns.counts
        del columns, analysed_texts  # their per-token arrays take most of the memory, and training needs none of them
        self.feature_names_ = layout.names
        self.feature_kinds_ = layout.kinds
        self.learner_ = self.build_learner(layout).fit(counts[:, layout.column_indices], class_indices)
        return self

    def predict_analysed_texts(self, analysed_texts: AnalysedTexts, *, explain: bool = False) -> PredictionBatch:
        """Return the probabilities of `analysed_texts`, with token weights if `explain` is set and they exist."""
        columns = self.extract_features(analysed_texts)
        alignment = columns.build_alignment_matrix(self.feature_kinds_, self.feature_names_)
        counts = sparse.csr_array(columns.counts @ alignment)
        counts.sort_indices()
        contributions = self.learner_.compute_contributions(counts) if explain else None
        token_weights = None
        if contributions is not None:
            text_indices = np.arange(len(analysed_texts.tokens))
            token_weights = columns.distribute_to_tokens(text_indices, contributions @ alignment.T)
        return PredictionBatch(self.learner_.predict_proba(counts), token_weights, analysed_texts.tokens.bounds)

    @override
    def predict_texts(
        self, texts: Sequence[str], *, explain: bool = False, progress: Progress = ignore_progress
    ) -> PredictionBatch:
        return self.predict_analysed_texts(self.analyse_texts(texts), explain=explain)

    @override
    def get_fitted_state(self) -> State:
        return {
            "feature_names": self.feature_names_.tolist(),
            "feature_kinds": self.feature_kinds_,
            "learner": self.learner_.export_state(),
        }

    @override
    def set_fitted_state(self, state: Mapping[str, Any]) -> None:
        self.feature_names_ = np.array(validate_texts(state["feature_names"]), object)
        self.feature_kinds_ = get_array(state, "feature_kinds", INTEGER, self.feature_names_.shape)
        self.learner_ = self.load_learner(state["learner"])
        self._validate_learner_output()

    def load_learner(self, state: State) -> Learner:
        """Return the fitted learner whose `export_state` returned `state`."""
        return CalibratedClassifier.from_state(state, len(self.feature_names_))

    def _validate_learner_output(self) -> None:
        """Raise ValueError unless `learner_` gives a row with every feature one finite probability per class."""
        row = sparse.csr_array(np.ones((1, len(self.feature_names_)), np.float32))
        probabilities = self.learner_.predict_proba(row)
        if probabilities.shape != (1, len(self.classes_)) or not np.isfinite(probabilities).all():
            raise ValueError(f"Expected {len(self.classes_)} finite probabilities, got {probabilities}.")
