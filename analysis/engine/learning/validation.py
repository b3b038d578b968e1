"""Evaluation of trained models: fit on the training set of each split, and predict its test set."""

import warnings
from collections.abc import Mapping
from functools import partial
from typing import NamedTuple, TypedDict, Unpack, cast

import numpy as np
from scipy import sparse
from sklearn.pipeline import Pipeline

from analysis.engine.contract import MethodInput, MethodResult
from analysis.engine.evaluation.folds import SplitPlan, TrainTestSplit
from analysis.engine.evaluation.metrics import compute_class_metrics, compute_confusion_matrix
from analysis.engine.evaluation.reports import LeaderboardRow, MethodReport
from analysis.engine.learning.base import FeatureLayout, Learner, StorableClassifier, TrainedClassifier
from analysis.engine.learning.calibration import CalibratedClassifier, compute_class_scores
from analysis.engine.learning.columns import FeatureColumns
from analysis.engine.learning.model_files.registry import describe_estimator
from analysis.engine.learning.process_pool import run_tasks
from arsa_site.core.errors import InputError
from arsa_site.core.messages import gettext_noop as _
from arsa_site.core.progress import Progress
from lexicon.entries import compute_fingerprint

SHORT_TASK_TEXT_LIMIT = 20_000  # a fold of fewer texts is short enough to be trained in the current process
MAX_ERROR_LENGTH = 200


class SplitSettings(TypedDict, total=False):
    """The settings that determine the splits, as keyword arguments of SplitPlan."""

    validation: str  # "folds" or "holdout"
    folds: int
    test_share: int  # in percent


class CandidateModel(NamedTuple):
    """An unfitted model on a leaderboard, with its features for all texts. Its learner is a CalibratedClassifier."""

    model: TrainedClassifier
    columns: FeatureColumns


class FoldScore(TypedDict, total=False):
    """A candidate's result on one split, as a checkpoint stores it. It has either "error" or the other keys."""

    confusion: list[list[int]]
    features: int  # the number of columns that reach the classifier
    error: str


def _predict_fold(
    learner: Learner,
    counts: sparse.csr_array,
    column_indices: np.ndarray,
    class_indices: np.ndarray,
    split: TrainTestSplit,
    should_explain: bool,
) -> tuple[np.ndarray, sparse.csr_array | None]:
    """Fit `learner` to the columns `column_indices` of the training rows of `split`, and predict its test rows.

    Return their probabilities, and their contributions with the columns of `counts`. The contributions are None unless
    `should_explain` is set and the learner is linear.
    """
    train_indices, test_indices = split
    learner.fit(counts[train_indices][:, column_indices], class_indices[train_indices])
    test_counts = counts[test_indices][:, column_indices]
    contributions = learner.compute_contributions(test_counts) if should_explain else None
    if contributions is not None:
        arrays = (contributions.data, column_indices[contributions.indices], contributions.indptr)
        contributions = sparse.csr_array(arrays, (len(test_indices), counts.shape[1]))
    return learner.predict_proba(test_counts), contributions


def _score_fold(
    pipeline: Pipeline,
    counts: sparse.csr_array,
    column_indices: np.ndarray,
    class_indices: np.ndarray,
    split: TrainTestSplit,
) -> FoldScore:
    """Fit `pipeline` to the columns `column_indices` of the training rows of `split`, and score its test rows.

    An error in training is returned instead of raised, so that one candidate does not stop a leaderboard.
    """
    train_indices, test_indices = split
    train_counts, test_counts = counts[train_indices][:, column_indices], counts[test_indices][:, column_indices]
    try:
        with warnings.catch_warnings(action="ignore"):
            pipeline.fit(train_counts, class_indices[train_indices])
            predicted_classes = compute_class_scores(pipeline, test_counts).argmax(1)
    except (InputError, ValueError) as error:
        return {"error": str(error)[:MAX_ERROR_LENGTH]}
    classes = np.arange(class_indices.max() + 1).tolist()
    confusion = compute_confusion_matrix(class_indices[test_indices], predicted_classes, classes)
    return {"confusion": confusion.tolist(), "features": getattr(pipeline[-1], "n_features_in_", 0)}


def build_method_result(
    model: StorableClassifier, classes: list[str], probabilities: np.ndarray, token_weights: np.ndarray | None = None
) -> MethodResult:
    """Return the result of `model` for its `probabilities`, of shape (text_count, len(classes)).

    A row of zeros marks a text that was not tested, whose predicted label is "".
    """
    predicted_labels = np.where(probabilities.any(1), np.array(classes)[probabilities.argmax(1)], "")
    decided_by = np.full(len(predicted_labels), "model")
    report: MethodReport = {"model": describe_estimator(model)}
    return MethodResult(predicted_labels, decided_by, report, probabilities=probabilities, token_weights=token_weights)


class ValidationRunner:
    """An evaluator of models on fixed splits of the labelled texts in `method_input`.

    `splits` has the `(train_indices, test_indices)` of each split, and `class_indices` has each labelled text's index
    in `method_input.classes`. The constructor raises InputError if the texts cannot be split, or if the training set
    lacks a class.
    """

    def __init__(self, method_input: MethodInput, **split_settings: Unpack[SplitSettings]) -> None:
        self.method_input = method_input
        self.splits = SplitPlan(**split_settings).build_splits(
            method_input.labels, method_input.duplicate_keys, method_input.test_mask, method_input.seed
        )
        self.class_indices = np.searchsorted(method_input.classes, method_input.labels)
        train_indices, _test_indices = self.splits[0]
        if missing_classes := set(method_input.classes) - set(method_input.labels[train_indices].tolist()):
            template = _("The training set has no reviews labelled %(name)s. Exclude that class.")
            raise InputError(template, name=min(missing_classes))

    def evaluate_model(self, model: TrainedClassifier, columns: FeatureColumns, progress: Progress) -> MethodResult:
        """Train a learner of `model` on each split of its features `columns`, and return the test predictions."""
        method_input, text_count = self.method_input, len(self.class_indices)
        tasks = {}
        for split_index, split in enumerate(self.splits):
            layout = FeatureLayout.from_training_rows(columns, split[0])
            tasks[split_index] = partial(
                _predict_fold,
                model.build_learner(layout),
                columns.counts,
                layout.column_indices,
                self.class_indices,
                split,
                method_input.should_explain,
            )
        probabilities = np.zeros((text_count, len(method_input.classes)))
        token_weights = None
        results = run_tasks(tasks, text_count, progress, has_short_tasks=text_count < SHORT_TASK_TEXT_LIMIT)
        for split_index, (test_probabilities, contributions) in results:
            _train_indices, test_indices = self.splits[split_index]
            probabilities[test_indices] = test_probabilities
            if contributions is not None:
                if token_weights is None:
                    token_weights = np.zeros(len(method_input.tokens.word_ids), np.float32)
                token_indices = method_input.tokens.get_token_indices(test_indices)
                token_weights[token_indices] = columns.distribute_to_tokens(test_indices, contributions)
        return build_method_result(model, method_input.classes, probabilities, token_weights)

    def build_leaderboard(self, candidates: Mapping[str, CandidateModel], progress: Progress) -> list[LeaderboardRow]:
        """Return the metrics of each of `candidates` on the same splits, most accurate first.

        Each candidate's result on each split is saved in the checkpoint, and one that is there already is reused.
        """
        checkpoint = self.method_input.checkpoint
        # The fingerprint invalidates a checkpoint if the labels or the sizes of the test sets have changed.
        test_sizes = [len(test_indices) for _train_indices, test_indices in self.splits]
        fingerprint = compute_fingerprint([self.class_indices.tolist(), test_sizes])
        step_keys = {
            name: [f"{fingerprint} {name} {split_index}" for split_index in range(len(self.splits))]
            for name in candidates
        }
        tasks = {}
        for name, (model, columns) in candidates.items():
            for key, split in zip(step_keys[name], self.splits, strict=True):
                if key not in checkpoint.steps:
                    layout = FeatureLayout.from_training_rows(columns, split[0])
                    # Calibration changes no prediction, so only the pipeline is trained.
                    pipeline = cast(CalibratedClassifier, model.build_learner(layout)).pipeline
                    tasks[key] = partial(
                        _score_fold, pipeline, columns.counts, layout.column_indices, self.class_indices, split
                    )

        def build_completed_rows() -> list[LeaderboardRow]:
            rows = [
                self._build_leaderboard_row(name, [checkpoint.steps[key] for key in keys])
                for name, keys in step_keys.items()
                if all(key in checkpoint.steps for key in keys)
            ]
            return sorted(rows, key=lambda row: -(row.get("accuracy") or 0))

        for key, fold_score in run_tasks(tasks, len(self.class_indices), progress):
            checkpoint.steps[key] = fold_score
            checkpoint.save(checkpoint.steps, {"board": build_completed_rows()})
        return build_completed_rows()

    def _build_leaderboard_row(self, name: str, fold_scores: list[FoldScore]) -> LeaderboardRow:
        """Return the metrics of the summed confusion matrices in `fold_scores`, or the first error among them."""
        if errors := [score["error"] for score in fold_scores if "error" in score]:
            return {"name": name, "error": errors[0]}
        confusion = np.sum([score["confusion"] for score in fold_scores], axis=0)
        metrics = compute_class_metrics(confusion, self.method_input.classes)
        return {
            "name": name,
            "features": round(np.mean([score["features"] for score in fold_scores])),
            "accuracy": metrics["accuracy"],
            "accuracy_interval": metrics["accuracy_interval"],
            "macro_f1": metrics["macro_f1"],
        }
