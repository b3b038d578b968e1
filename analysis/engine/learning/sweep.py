"""The FFF-SA sweep, which ranks words and cross-validates classifiers on increasing numbers of the best ones."""

import uuid
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import batched
from typing import Any, NamedTuple, Self, override

import numpy as np
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import RandomUnderSampler
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.feature_extraction.text import TfidfTransformer
from threadpoolctl import threadpool_limits

from analysis.engine import settings
from analysis.engine.contract import Checkpoint, SubtaskRunner
from analysis.engine.evaluation.folds import TrainTestSplit, iter_stratified_folds
from analysis.engine.evaluation.reports import ConfigurationResult, SweepReport
from analysis.engine.learning.base import FeatureLayout, LexiconSource, TrainedClassifier
from analysis.engine.learning.calibration import CalibratedClassifier, compute_row_duplicate_keys
from analysis.engine.learning.classifiers import build_classifier_steps
from analysis.engine.learning.columns import FeatureColumns
from analysis.engine.learning.ngrams import extract_word_ngrams
from analysis.engine.learning.process_pool import run_tasks
from analysis.engine.learning.selection import DocumentFrequencySelector, TopKSelector, rank_features
from analysis.engine.presets import Preset
from analysis.engine.scoring.analysed_texts import AnalysedTexts
from arsa_site.core.arrays import Arrays
from arsa_site.core.cache import LRUCache
from arsa_site.core.progress import Progress, ignore_progress, scale_progress
from lexicon.entries import Kind, compute_fingerprint

TOP_CONFIGURATION_COUNT = 10
CONFIGURATIONS_PER_SUBTASK = 10
# A worker's folds for the latest (sweep id, ranking), which its next subtask is likely to need too.
_ranked_folds_cache: LRUCache[list[RankedFold]] = LRUCache(1)


class SweepConfiguration(NamedTuple):
    """One classifier on the `size` best words by one ranking."""

    ranking: str
    classifier: str
    size: int


class TrainingSet(NamedTuple):
    """The texts that a sweep divides into folds. Each field has one row per text."""

    counts: sparse.csr_array  # of shape (text_count, word_count)
    class_indices: np.ndarray
    duplicate_keys: np.ndarray

    def build_folds(self, fold_count: int, seed: int) -> list[TrainTestSplit]:
        """Return stratified folds that keep duplicate texts together."""
        return list(iter_stratified_folds(self.class_indices, self.duplicate_keys, fold_count, seed))

    def to_arrays(self) -> Arrays:
        """Return the arrays that are sent to workers. Their keys are stored with a running job."""
        return {
            "values": self.counts.data,
            "indices": self.counts.indices,
            "starts": self.counts.indptr,
            "shape": np.array(self.counts.shape),
            "classes": self.class_indices,
            "twins": self.duplicate_keys,
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        """Return the training set whose `to_arrays` returned `arrays`."""
        counts = sparse.csr_array((arrays["values"], arrays["indices"], arrays["starts"]), tuple(arrays["shape"]))
        return cls(counts, class_indices=arrays["classes"], duplicate_keys=arrays["twins"])


class RankedFold(NamedTuple):
    """The TF-IDF values of one fold, restricted to the best words by one ranking. The columns keep their order."""

    train_features: sparse.csr_array  # of shape (train_count, word_count), after undersampling
    train_classes: np.ndarray
    test_features: sparse.csr_array  # of shape (test_count, word_count)
    test_classes: np.ndarray
    ranks: np.ndarray  # of each column, where 0 is the best


def _build_preprocessing_steps(seed: int) -> list[BaseEstimator]:
    """Return the steps that balance the classes, drop the words that are then absent, and compute TF-IDF values."""
    return [RandomUnderSampler(random_state=seed), DocumentFrequencySelector(1), TfidfTransformer()]


def _build_ranked_fold(
    training_set: TrainingSet, split: TrainTestSplit, ranking: str, max_size: int, seed: int
) -> RankedFold:
    """Preprocess and rank the words of the training side of `split`, and return the `max_size` best for both sides."""
    counts, class_indices = training_set.counts, training_set.class_indices
    train_indices, test_indices = split
    sampler, *transformers = _build_preprocessing_steps(seed)
    train_counts, train_classes = sampler.fit_resample(counts[train_indices], class_indices[train_indices])
    weighting = make_pipeline(*transformers)
    train_features = weighting.fit_transform(train_counts)
    top_columns = rank_features(ranking, train_features, train_classes, seed)[:max_size]
    sorted_columns = np.sort(top_columns)
    return RankedFold(
        train_features=train_features[:, sorted_columns],
        train_classes=train_classes,
        test_features=weighting.transform(counts[test_indices])[:, sorted_columns],
        test_classes=class_indices[test_indices],
        ranks=np.argsort(top_columns),
    )


def _compute_mean_accuracy(folds: Sequence[RankedFold], configuration: SweepConfiguration, seed: int) -> float:
    """Return the mean test accuracy of `configuration` over `folds`, which must have been ranked by its ranking."""
    accuracies = []
    for fold in folds:
        is_selected = fold.ranks < configuration.size
        pipeline = make_pipeline(*build_classifier_steps(configuration.classifier, seed))
        pipeline.fit(fold.train_features[:, is_selected], fold.train_classes)
        accuracies.append(np.mean(pipeline.predict(fold.test_features[:, is_selected]) == fold.test_classes))
    return float(np.mean(accuracies))


@dataclass
class Sweep:
    """A grid search over `rankings`, `classifiers`, and feature counts from `step` to `max_features`.

    Each fold is preprocessed and ranked once per ranking, and is reused by all of that ranking's configurations.
    """

    rankings: Sequence[str]
    classifiers: Sequence[str]
    step: int
    max_features: int
    fold_count: int
    seed: int

    def run(
        self,
        counts: sparse.csr_array,
        class_indices: np.ndarray,
        duplicate_keys: np.ndarray,
        checkpoint: Checkpoint,
        progress: Progress = ignore_progress,
        subtask_runner: SubtaskRunner | None = None,
    ) -> SweepReport:
        """Cross-validate every configuration on the word `counts`, of shape (text_count, word_count).

        Each accuracy is saved in `checkpoint`, and a configuration that is there already is skipped. The work runs on
        workers if there is a `subtask_runner`, and on this machine otherwise.
        """
        max_size = min(self.max_features, len(np.unique(counts.indices)))
        configurations = [
            SweepConfiguration(ranking, classifier, size)
            for size in [*range(self.step, max_size, self.step), max_size]
            for ranking in self.rankings
            for classifier in self.classifiers
        ]
        # The fingerprint invalidates a checkpoint if the labels have changed since it was saved.
        fingerprint = compute_fingerprint([class_indices.tolist(), duplicate_keys.tolist()])
        step_keys = {
            configuration: " ".join(map(str, (fingerprint, *configuration))) for configuration in configurations
        }
        pending = [
            configuration for configuration in configurations if step_keys[configuration] not in checkpoint.steps
        ]

        def build_current_report() -> SweepReport:
            steps = checkpoint.steps
            accuracies = {configuration: steps[key] for configuration, key in step_keys.items() if key in steps}
            return _build_report(accuracies, max_size)

        training_set = TrainingSet(counts, class_indices, duplicate_keys)
        if subtask_runner:
            batches = self._score_on_workers(training_set, pending, max_size, subtask_runner, progress)
        else:
            batches = self._score_locally(training_set, pending, max_size, progress)
        for batch in batches:
            checkpoint.steps.update({step_keys[configuration]: accuracy for configuration, accuracy in batch.items()})
            checkpoint.save(checkpoint.steps, {"fff": build_current_report()})
        return build_current_report()

    def _score_locally(
        self, training_set: TrainingSet, configurations: list[SweepConfiguration], max_size: int, progress: Progress
    ) -> Iterator[dict[SweepConfiguration, float]]:
        """Yield `{configuration: accuracy}` for each of `configurations` as the process pool completes it."""
        text_count = len(training_set.class_indices)
        splits = training_set.build_folds(self.fold_count, self.seed)
        rankings = dict.fromkeys(configuration.ranking for configuration in configurations)
        ranking_tasks = {
            (ranking, fold_index): partial(_build_ranked_fold, training_set, split, ranking, max_size, self.seed)
            for ranking in rankings
            for fold_index, split in enumerate(splits)
        }
        folds = dict(run_tasks(ranking_tasks, text_count, scale_progress(progress, 0, 0.25)))
        folds_by_ranking = {ranking: [folds[ranking, index] for index in range(len(splits))] for ranking in rankings}
        scoring_tasks = {
            configuration: partial(
                _compute_mean_accuracy, folds_by_ranking[configuration.ranking], configuration, self.seed
            )
            for configuration in configurations
        }
        for configuration, accuracy in run_tasks(scoring_tasks, text_count, scale_progress(progress, 0.25, 1)):
            yield {configuration: accuracy}

    def _score_on_workers(
        self,
        training_set: TrainingSet,
        configurations: list[SweepConfiguration],
        max_size: int,
        subtask_runner: SubtaskRunner,
        progress: Progress,
    ) -> Iterator[dict[SweepConfiguration, float]]:
        """Yield the accuracies of each subtask as it completes. A subtask scores configurations of one ranking."""
        batches: list[tuple[SweepConfiguration, ...]] = []
        for ranking in self.rankings:
            same_ranking = [configuration for configuration in configurations if configuration.ranking == ranking]
            batches += batched(same_ranking, CONFIGURATIONS_PER_SUBTASK, strict=False)
        # These keys are the keyword parameters of `score_configurations`.
        shared_arguments = {"sweep": uuid.uuid4().hex, "most": max_size, "folds": self.fold_count, "seed": self.seed}
        arguments = [shared_arguments | {"cells": list(batch)} for batch in batches]
        for batch_index, result in subtask_runner("score_sweep_cells", training_set.to_arrays(), arguments, progress):
            yield dict(zip(batches[batch_index], result["accuracies"].tolist(), strict=True))


def score_configurations(
    arrays: Arrays, progress: Progress, *, sweep: str, cells: Sequence[Sequence[Any]], most: int, folds: int, seed: int
) -> Arrays:
    """Run a worker's subtask, and return the mean accuracy of each of `cells` under "accuracies".

    `arrays` is the result of `TrainingSet.to_arrays`. The names of the keyword parameters are stored with the subtask:
    `sweep` is the sweep's id, `cells` has the `(ranking, classifier, size)` of configurations that share a ranking,
    `most` is the sweep's largest size, and `folds` is its number of folds.
    """
    configurations = [SweepConfiguration(*values) for values in cells]
    ranking = configurations[0].ranking
    training_set = TrainingSet.from_arrays(arrays)

    def build_ranked_folds() -> list[RankedFold]:
        splits = training_set.build_folds(folds, seed)
        return [_build_ranked_fold(training_set, split, ranking, most, seed) for split in splits]

    accuracies = []
    with threadpool_limits(1):
        for index, configuration in enumerate(configurations):
            progress(index / len(configurations))
            ranked_folds = _ranked_folds_cache.get((sweep, ranking), build_ranked_folds)
            accuracies.append(_compute_mean_accuracy(ranked_folds, configuration, seed))
    return {"accuracies": np.array(accuracies)}


def _build_report(accuracies: dict[SweepConfiguration, float], max_size: int) -> SweepReport:
    """Return the report of `accuracies`, which must be ordered by size, so that a tie goes to the smaller size."""
    results = [
        ConfigurationResult(ranking=ranking, classifier=classifier, size=size, accuracy=accuracy)
        for (ranking, classifier, size), accuracy in accuracies.items()
    ]
    best_first = sorted(results, key=lambda result: -result["accuracy"])
    best_by_pair: dict[tuple[str, str], ConfigurationResult] = {}
    for result in best_first:
        best_by_pair.setdefault((result["ranking"], result["classifier"]), result)
    return {
        "cells": results,
        "pairs": list(best_by_pair.values()),
        "leaders": best_first[:TOP_CONFIGURATION_COUNT],
        "most": max_size,
    }


def _extract_unigrams(analysed_texts: AnalysedTexts) -> FeatureColumns:
    """Return a column for each distinct word or emoji that is not a stop word."""
    token_mask = analysed_texts.compute_word_mask(Kind.STOP)
    return extract_word_ngrams(analysed_texts.tokens, analysed_texts.spellings, 1, token_mask)


class RankedClassifier(TrainedClassifier):
    """One configuration of a sweep: `classifier` on the TF-IDF values of the `size` best words by `ranking`."""

    def __init__(
        self,
        *,
        ranking: str = "chi2",
        classifier: str = "naive_bayes",
        size: int = settings.MAX_FEATURES.default,
        lexicon: LexiconSource = None,
        preset: Preset | str = "standard",
        seed: int = 0,
    ) -> None:
        super().__init__(lexicon=lexicon, preset=preset, seed=seed)
        self.ranking = ranking
        self.classifier = classifier
        self.size = size

    @classmethod
    def from_sweep_report(cls, report: SweepReport, seed: int) -> Self:
        """Return an unfitted classifier with the best configuration in `report`."""
        best = report["leaders"][0]
        return cls(ranking=best["ranking"], classifier=best["classifier"], size=best["size"], seed=seed)

    @override
    def extract_features(self, analysed_texts: AnalysedTexts) -> FeatureColumns:
        return _extract_unigrams(analysed_texts)

    @override
    def build_learner(self, layout: FeatureLayout) -> CalibratedClassifier:
        pipeline = make_pipeline(
            *_build_preprocessing_steps(self.seed),
            TopKSelector(self.ranking, self.size, self.seed),
            *build_classifier_steps(self.classifier, self.seed),
        )
        return CalibratedClassifier(pipeline, self.seed)


class FffClassifier(TrainedClassifier):
    """A classifier that runs a sweep on its training set, and is then trained with the best configuration.

    The sweep cross-validates each of `classifiers` on `step` to `max_features` words, ranked by each of `rankings`,
    with `folds` folds. Fitting stores the accuracy of every configuration in `sweep_report_`.
    """

    def __init__(
        self,
        *,
        rankings: Sequence[str] = settings.RANKINGS.default,
        classifiers: Sequence[str] = settings.CLASSIFIERS.default,
        step: int = settings.SWEEP_STEP.default,
        max_features: int = settings.MAX_FEATURES.default,
        folds: int = settings.FOLDS.default,
        lexicon: LexiconSource = None,
        preset: Preset | str = "standard",
        seed: int = 0,
    ) -> None:
        super().__init__(lexicon=lexicon, preset=preset, seed=seed)
        self.rankings = rankings
        self.classifiers = classifiers
        self.step = step
        self.max_features = max_features
        self.folds = folds

    @override
    def extract_features(self, analysed_texts: AnalysedTexts) -> FeatureColumns:
        return _extract_unigrams(analysed_texts)

    @override
    def build_learner(self, layout: FeatureLayout) -> CalibratedClassifier:
        return RankedClassifier.from_sweep_report(self.sweep_report_, self.seed).build_learner(layout)

    @override
    def fit(self, X: Iterable[str], y: Iterable[Any]) -> Self:
        analysed_texts, class_indices = self._prepare_training_set(X, y)
        counts = self.extract_features(analysed_texts).counts
        sweep = Sweep(self.rankings, self.classifiers, self.step, self.max_features, self.folds, self.seed)
        self.sweep_report_ = sweep.run(counts, class_indices, compute_row_duplicate_keys(counts), Checkpoint())
        return super().fit(X, y)
