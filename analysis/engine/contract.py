"""The input that every method takes, and the result that it returns."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from analysis.engine.embedding_store import EmbeddingStore
from analysis.engine.evaluation.reports import MethodReport
from analysis.engine.scoring.analysed_texts import AnalysedTexts
from analysis.engine.scoring.incremental import NEGATIVE, POSITIVE, UNDECIDED
from analysis.engine.scoring.matching import Matcher
from arsa_site.core.arrays import Arrays
from arsa_site.core.progress import Progress, ignore_progress
from lexicon.arabic.tokenise import Tokens
from lexicon.polarity import Polarity, parse_polarity

SIGN_BY_POLARITY: dict[str, int] = {Polarity.POSITIVE: POSITIVE, Polarity.NEGATIVE: NEGATIVE}
POLARITY_BY_SIGN = {POSITIVE: Polarity.POSITIVE.value, NEGATIVE: Polarity.NEGATIVE.value}

# `runner(subtask_name, arrays, argument_sets, progress)` has workers call the function registered as `subtask_name`
# once per item of `argument_sets`, as `function(arrays, progress, **arguments)`. For each call, it yields the index in
# `argument_sets` and the arrays that the function returned.
type SubtaskRunner = Callable[[str, Arrays, Sequence[dict[str, Any]], Progress], Iterator[tuple[int, Arrays]]]


def convert_signs_to_labels(signs: np.ndarray) -> np.ndarray:
    """Return the polarity name of each item of `signs`, with "" for UNDECIDED.

    >>> convert_signs_to_labels(np.array([1, 0, -1])).tolist()
    ['positive', '', 'negative']
    """
    # The signs index this array directly: NEGATIVE is -1, and selects the last item.
    return np.array(["", POLARITY_BY_SIGN[POSITIVE], POLARITY_BY_SIGN[NEGATIVE]])[signs]


def get_class_sign(name: str, sign_by_label: Mapping[str, int]) -> int:
    """Return the sign of the class `name` in `sign_by_label`, or else of the polarity that it names, or UNDECIDED.

    >>> [get_class_sign(name, {"angry": -1}) for name in ("angry", "very positive", "question")]
    [-1, 1, 0]
    """
    return sign_by_label.get(name, SIGN_BY_POLARITY.get(parse_polarity(name) or "", UNDECIDED))


@dataclass
class Checkpoint:
    """The completed steps of a resumable method, which a later attempt skips.

    Attributes:
        steps: The JSON result of each completed step, under a key that the method chooses.
        save: Called as `save(steps, partial_report)` to persist the steps and the report so far.
    """

    steps: dict[str, Any] = field(default_factory=dict)
    save: Callable[[dict[str, Any], dict[str, Any]], None] = lambda steps, partial_report: None


@dataclass
class MethodInput:
    """The texts, labels and lexicon that a method runs on. Arrays have shape (text_count,) unless stated.

    Attributes:
        true_signs: int. POSITIVE, NEGATIVE, or UNDECIDED for a text with any other label or with none.
        working: bool. False for held-out texts, which a report must not show or choose a setting from.
        duplicate_keys: int. Equal for texts that are duplicates of each other.
        label_names: str. Each text's class name, or "". If None, the classes are the polarities of `true_signs`.
        test_mask: bool. A predefined test set. If None, the method splits the texts at random.
        should_explain: Whether to compute `MethodResult.token_weights`.
        load_texts: Returns the original texts, for a method that has its own tokeniser.
        source_names: The names of the texts' origin: a dataset's name and source, or a file's name.
        embedding_store: Decides which pretrained models are allowed, and caches embeddings.
        precomputed_features: float, shape (text_count, 10). The lexicon features, if workers have computed them.
        subtask_runner: Distributes work to other workers. If None, all work runs on this machine.
    """

    tokens: Tokens
    true_signs: np.ndarray
    working: np.ndarray
    duplicate_keys: np.ndarray
    matcher: Matcher
    seed: int = 0
    progress: Progress = ignore_progress
    label_names: np.ndarray | None = None
    test_mask: np.ndarray | None = None
    checkpoint: Checkpoint = field(default_factory=Checkpoint)
    should_explain: bool = False
    load_texts: Callable[[], Sequence[str]] = tuple
    source_names: Sequence[str] = ()
    embedding_store: EmbeddingStore = field(default_factory=EmbeddingStore)
    precomputed_features: np.ndarray | None = None
    subtask_runner: SubtaskRunner | None = None

    @cached_property
    def analysed_texts(self) -> AnalysedTexts:
        return AnalysedTexts(self.tokens, self.matcher)

    @property
    def features(self) -> np.ndarray:
        """The lexicon features F1 to F10, as floats of shape (text_count, 10)."""
        return self.analysed_texts.features if self.precomputed_features is None else self.precomputed_features

    @cached_property
    def labels(self) -> np.ndarray:
        """Each text's class name, or "" if it is unlabelled, with shape (text_count,)."""
        return convert_signs_to_labels(self.true_signs) if self.label_names is None else self.label_names

    @cached_property
    def classes(self) -> list[str]:
        """The distinct class names in `labels`, sorted."""
        return [name for name in np.unique(self.labels).tolist() if name]


@dataclass
class MethodResult:
    """A method's predictions and report. Arrays have shape (text_count,) unless stated.

    Attributes:
        predicted: Signs from a lexicon method, or class names from a trained method. UNDECIDED or "" means that the
            text has no prediction.
        decided_by: str. The component that made each prediction, such as "lexicon", "kmeans" or "model".
        scores: float. A lexicon method's scores, if they differ from the total lexicon scores.
        probabilities: float, shape (text_count, class_count). None for a lexicon method.
        classes: The columns of `probabilities`, for a saved or pretrained model, whose classes may differ from the
            input's.
        token_weights: float, shape (token_count,). Each token's contribution to the predicted class against the
            second most probable class.
    """

    predicted: np.ndarray
    decided_by: np.ndarray
    report: MethodReport
    scores: np.ndarray | None = None
    probabilities: np.ndarray | None = None
    classes: list[str] | None = None
    token_weights: np.ndarray | None = None
