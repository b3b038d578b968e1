"""Run any method, and compute the same metrics from its result."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from analysis.engine.contract import (
    POLARITY_BY_SIGN,
    SIGN_BY_POLARITY,
    MethodInput,
    MethodResult,
    convert_signs_to_labels,
)
from analysis.engine.evaluation.folds import SplitPlan, validate_class_sizes
from analysis.engine.evaluation.metrics import (
    EvaluationMetrics,
    compute_binary_metrics,
    compute_calibration_bins,
    compute_class_metrics,
    compute_confusion_matrix,
    compute_roc_curves,
)
from analysis.engine.evaluation.reports import MethodReport
from analysis.engine.methods import METHODS, Method
from analysis.engine.papers.counting import ORDINAL_PRESETS
from analysis.engine.papers.recipes import Recipe
from analysis.engine.presets import PRESETS, Preset
from analysis.engine.scoring.features import TOTAL_SCORE_COLUMN
from analysis.engine.scoring.incremental import UNDECIDED
from analysis.engine.scoring.matching import Matcher
from analysis.engine.settings import FOLDS, ORDINAL_SCOPE
from annotation.datasets.splits import compute_duplicate_keys
from arsa_site.core.messages import gettext_noop as _
from lexicon.arabic.normalise import compute_search_keys
from lexicon.arabic.tokenise import tokenise

# Why a review can be excluded from the metrics. The keys are stored with runs.
EXCLUSION_REASONS = {
    "unlabelled": _("unlabelled, or of a class that was not evaluated"),
    "training": _("used only for training"),
    "repeats": _("with a duplicate on the other side of the split"),
    "seen": _("that the model was trained on"),
    "undecided": _("with a score of zero"),
}


def build_method_input(texts: Sequence[str], labels: np.ndarray, matcher: Matcher, **fields: Any) -> MethodInput:
    """Return the input for `texts` that belong to no dataset, so that none is held out.

    `labels` has shape (text_count,), and holds class names or "". `fields` are further fields of `MethodInput`.
    """
    return MethodInput(
        tokens=tokenise(texts),
        true_signs=np.array([SIGN_BY_POLARITY.get(label, UNDECIDED) for label in labels], np.int8),
        working=np.ones(len(texts), bool),
        duplicate_keys=np.array(compute_duplicate_keys(compute_search_keys(texts))),
        matcher=matcher,
        label_names=labels,
        load_texts=lambda: texts,
        **fields,
    )


def resolve_preset(method: Method, settings: Mapping[str, Any], requested_preset: Preset) -> Preset:
    """Return `requested_preset`, unless `method` is the ordinal method, whose `settings` select its own preset."""
    if ORDINAL_SCOPE in method.settings:
        return ORDINAL_PRESETS[settings[ORDINAL_SCOPE.name]]
    return requested_preset


def matches_recipe(recipe: Recipe, settings: Mapping[str, Any], preset: Preset, has_predefined_split: bool) -> bool:
    """Return whether a run of the recipe's method has the recipe's settings, preset and type of split.

    Multiple-choice settings may differ, because they select which published metrics are measured, and alter none.
    """
    method = METHODS[recipe.method]
    expected = method.resolve_settings(recipe.settings)
    if expected.get("validation") == "holdout":
        del expected[FOLDS.name]  # a random split does not use it
    names = expected.keys() - {setting.name for setting in method.settings if setting.is_multiple_choice}
    has_same_settings = all(settings.get(name) == expected[name] for name in names)
    return has_same_settings and preset == PRESETS[recipe.preset] and not has_predefined_split


def validate_split(
    method: Method,
    settings: Mapping[str, Any],
    labels: np.ndarray,
    duplicate_keys: np.ndarray,
    test_mask: np.ndarray | None,
) -> None:
    """Raise InputError if `method` requires labels and `labels` cannot be split as `settings` specify.

    The arrays have shape (text_count,), and are those that `SplitPlan.build_splits` takes.
    """
    if not method.needs_labels:
        return
    plan = SplitPlan(settings.get("validation", "holdout"), settings["folds"], settings["test_share"])
    training_indices = plan.select_training_indices(labels, duplicate_keys, test_mask)
    if "validation" not in settings:
        # The FFF-SA sweep cross-validates within its training set, which therefore needs `folds` texts per class.
        training_percent = 100 if test_mask is not None else 100 - plan.test_share
        min_class_size = math.ceil(plan.folds * 100 / training_percent)
        validate_class_sizes(labels[training_indices], duplicate_keys[training_indices], min_class_size)


@dataclass
class Evaluation:
    """A method's result, compared with the true labels of its input.

    Attributes:
        classes: The class names, in the order of the confusion matrix and of `result.probabilities`.
        true_labels: str, shape (text_count,). Each text's class name, or "" if it has none.
        predicted_labels: str, shape (text_count,). Each text's predicted class name, or "" if it has none.
        is_evaluated: bool, shape (text_count,). Whether the text has both a true and a predicted label.
    """

    method_input: MethodInput
    result: MethodResult

    def __post_init__(self) -> None:
        if self.result.probabilities is None:  # a lexicon method, which predicts signs
            self.classes = list(POLARITY_BY_SIGN.values())
            self.true_labels = convert_signs_to_labels(self.method_input.true_signs)
            self.predicted_labels = convert_signs_to_labels(self.result.predicted)
        else:
            self.classes = self.result.classes or self.method_input.classes
            self.true_labels = self.method_input.labels
            self.predicted_labels = self.result.predicted
        self.is_evaluated = (self.true_labels != "") & (self.predicted_labels != "")

    @classmethod
    def run_method(cls, method: Method, settings: Mapping[str, Any], method_input: MethodInput) -> Self:
        """Run `method` with its resolved `settings`. Raise InputError if the labels cannot be split."""
        labels = method_input.labels if method.is_trained else convert_signs_to_labels(method_input.true_signs)
        validate_split(method, settings, labels, method_input.duplicate_keys, method_input.test_mask)
        return cls(method_input, method.run(method_input, **settings))

    @property
    def scores(self) -> np.ndarray:
        """The method's own scores if it has any, or else the total lexicon scores, with shape (text_count,)."""
        if self.result.scores is not None:
            return self.result.scores
        return self.method_input.features[:, TOTAL_SCORE_COLUMN]

    def compute_metrics(self, text_mask: np.ndarray | bool = True) -> EvaluationMetrics:
        """Return the metrics of the evaluated texts in `text_mask`, of shape (text_count,). By default, of all."""
        is_included = self.is_evaluated & text_mask
        matrix = compute_confusion_matrix(
            self.true_labels[is_included], self.predicted_labels[is_included], self.classes
        )
        class_metrics = compute_class_metrics(matrix, self.classes)
        if self.result.probabilities is not None:
            return {**class_metrics}
        true_signs = self.method_input.true_signs[is_included]
        return {**class_metrics, **compute_binary_metrics(true_signs, self.result.predicted[is_included])}

    def count_exclusions(self, is_split: bool) -> dict[str, int]:
        """Return the number of texts excluded from the metrics, by key of EXCLUSION_REASONS, omitting counts of 0.

        If `is_split`, the method has a training set, which is why a labelled text has no prediction. Otherwise the
        reason is a score of zero.
        """
        duplicate_keys, test_mask = self.method_input.duplicate_keys, self.method_input.test_mask
        is_unpredicted = (self.true_labels != "") & ~self.is_evaluated
        has_test_duplicate = test_mask is not None and np.isin(duplicate_keys, duplicate_keys[test_mask])
        is_excluded_duplicate = is_unpredicted & has_test_duplicate
        masks_by_reason = {
            "unlabelled": self.true_labels == "",
            "training" if is_split else "undecided": is_unpredicted & ~is_excluded_duplicate,
            "repeats": is_excluded_duplicate,
        }
        return {reason: int(mask.sum()) for reason, mask in masks_by_reason.items() if mask.any()}

    def build_report(self) -> MethodReport:
        """Return the method's report, with ROC curves added and, for a trained method, calibration bins."""
        true_labels = self.true_labels[self.is_evaluated]
        if self.result.probabilities is None:
            positive_class = self.classes[0]
            roc_inputs = {positive_class: (true_labels == positive_class, self.scores[self.is_evaluated])}
            # A method that reports its own curves, as the ordinal method does, overrides this one.
            return {"roc": compute_roc_curves(roc_inputs), **self.result.report}
        probabilities = self.result.probabilities[self.is_evaluated]
        roc_inputs = {name: (true_labels == name, probabilities[:, index]) for index, name in enumerate(self.classes)}
        is_correct = true_labels == self.predicted_labels[self.is_evaluated]
        return {
            **self.result.report,
            "roc": compute_roc_curves(roc_inputs),
            "calibration": compute_calibration_bins(probabilities.max(1), is_correct),
        }
