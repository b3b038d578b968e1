"""The JSON types of a method's report: the tables and chart data that accompany its metrics.

Runs store reports and `arsa evaluate --json` prints them, so the keys must not change.
"""

from collections.abc import Sequence
from typing import Any, NotRequired, TypedDict

from analysis.engine.evaluation.metrics import BinaryMetrics, CalibrationBin, RocCurve


class MetricsRow(BinaryMetrics):
    """One row of a metrics table. `name` is the variant that it measures, such as a zero rule or a feature set."""

    name: str


class ScatterPlot(TypedDict):
    """The data for plotting a sample of reviews by their features. Every list has one item per sampled review."""

    texts: NotRequired[list[int]]  # text indices, which a stored run replaces with `reviews`
    reviews: NotRequired[list[int]]  # review ids
    features: list[list[float]]  # F1 to F10
    truth: list[int]  # true signs
    predicted: dict[str, list[int]]  # predicted signs, by feature set


class ThresholdSweepRow(TypedDict):
    """The hybrid method's accuracy at one threshold: overall, on its k-means part and on its lexicon part."""

    threshold: int
    share: float  # the fraction of the reviews that k-means classifies
    hybrid: float | None
    kmeans: float | None
    lexicon: float | None


class AcceptedEdit(TypedDict):
    """A lexicon edit that the method `curated` accepted."""

    term: str
    was: int | None  # the previous score, or None for a new entry
    now: int  # the new score
    folds: int  # the number of folds that accepted it


class EstimatorDescription(TypedDict):
    """The registered kind and settings of an estimator, from which an identical one can be trained."""

    estimator: str  # a key of `registry.ESTIMATOR_CLASS_NAMES`, or a class name in a report of release 1
    settings: dict[str, Any]  # by key of `registry.SETTING_PARAMETERS`


class RankedFeature(TypedDict):
    """A row of a report's "ranking"."""

    name: str
    gain: float  # the information gain, in bits


class LeaderboardRow(TypedDict):
    """A candidate's result on all splits, as a report stores it. Besides "name", it has either "error" or the rest."""

    name: str
    features: NotRequired[int]  # the mean over the splits
    accuracy: NotRequired[float | None]
    accuracy_interval: NotRequired[list[float] | None]
    macro_f1: NotRequired[float | None]
    error: NotRequired[str]


class ConfigurationResult(TypedDict):
    """A configuration and its mean accuracy over the folds, as a report stores them."""

    ranking: str
    classifier: str
    size: int
    accuracy: float


class SweepReport(TypedDict):
    """The result of a sweep, as a run's report stores it under "fff"."""

    cells: list[ConfigurationResult]  # every configuration, by increasing size
    pairs: list[ConfigurationResult]  # the best size for each ranking and classifier, best first
    leaders: list[ConfigurationResult]  # the `sweep.TOP_CONFIGURATION_COUNT` best configurations, best first
    most: int  # the largest size


class ValidationRecord(TypedDict):
    """The metrics on the validation set after one training step, as a run's report stores them."""

    step: int
    loss: float  # the cross-entropy after calibration
    accuracy: float


class MethodReport(TypedDict, total=False):
    """Everything that a method reports besides its metrics. Each method sets only some of the keys."""

    # Set by `Evaluation.build_report`.
    roc: list[RocCurve]
    calibration: list[CalibrationBin]  # only for trained methods

    # Set by the lexicon methods in `papers` and `curation`.
    tables: dict[str, list[MetricsRow]]
    plots: dict[str, ScatterPlot]
    sweep: list[ThresholdSweepRow]
    balanced_accuracy: float | None
    ordinal_classes: dict[str, int]  # the number of reviews in each ordinal class
    curve: list[float | None]  # accuracy, indexed by the number of accepted edits
    edits: list[AcceptedEdit]

    # Set by the trained methods in `learning` and `neural`.
    model: EstimatorDescription
    ranking: list[RankedFeature]  # features, by descending information gain
    induced: dict[str, list[str]]  # the induced lexicon's words, by class
    board: list[LeaderboardRow]  # the leaderboard, by descending accuracy
    majority: BinaryMetrics  # of the method `majority`, on the same reviews
    fff: SweepReport  # the accuracy of each configuration of the FFF-SA sweep
    training: list[list[ValidationRecord]]  # the training history of each fold
    mapping: list[list[str]]  # pairs of a pretrained model's label and the class that it maps to
    cautions: Sequence[Any]  # warnings, as serialised messages
    versions: dict[str, str]  # the versions of the neural packages, and the device type
