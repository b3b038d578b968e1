"""The `run_<method>` function of each trained method, which returns its predictions and the tables of its paper.

`Method.runner` names these functions, and their keyword parameters are the names of the method's settings.
"""

from collections.abc import Sequence
from typing import Unpack

import numpy as np
from sklearn.base import clone

from analysis.engine.contract import MethodInput, MethodResult
from analysis.engine.evaluation.metrics import compute_binary_metrics
from analysis.engine.evaluation.reports import RankedFeature
from analysis.engine.learning.base import FeatureLayout, TrainedClassifier
from analysis.engine.learning.best import BestClassifier
from analysis.engine.learning.columns import FeatureColumns
from analysis.engine.learning.reduction import InducedClassifier, PosClassifier, SemanticClassifier, TermClassifier
from analysis.engine.learning.selection import compute_information_gain
from analysis.engine.learning.sweep import RankedClassifier, Sweep
from analysis.engine.learning.tfidf import TfidfClassifier
from analysis.engine.learning.validation import CandidateModel, SplitSettings, ValidationRunner
from analysis.engine.papers.counting import compute_term_count_difference
from analysis.engine.scoring.incremental import predict_signs
from analysis.engine.settings import CLASSIFIER_NAMES, REDUCTION
from arsa_site.core.progress import scale_progress

MAX_RANKED_FEATURES = 20
COMPARED_ROUNDS = range(5)  # the values of `rounds` in the feature reduction comparison


def _find_reportable_texts(method_input: MethodInput) -> np.ndarray:
    """Return the indices of the labelled working texts. A report must not reveal the words of held-out texts."""
    return np.flatnonzero(method_input.working & (method_input.labels != ""))


def _build_feature_ranking(method_input: MethodInput, columns: FeatureColumns) -> list[RankedFeature]:
    """Return the MAX_RANKED_FEATURES `columns` with the highest information gain on the labelled working texts."""
    text_indices = _find_reportable_texts(method_input)
    if not len(text_indices):
        return []
    gains = compute_information_gain(columns.counts[text_indices], method_input.labels[text_indices])
    top_columns = np.argsort(-gains, kind="stable")[:MAX_RANKED_FEATURES]
    # Rounding can make a gain of 0 slightly negative.
    return [{"name": columns.names[index], "gain": max(float(gains[index]), 0)} for index in top_columns]


def _evaluate_model(
    method_input: MethodInput, model: TrainedClassifier, split_settings: SplitSettings, *, with_ranking: bool = False
) -> MethodResult:
    """Return the predictions of `model` for each test set. `with_ranking` adds its best features to the report."""
    runner = ValidationRunner(method_input, **split_settings)
    columns = model.extract_features(method_input.analysed_texts)
    result = runner.evaluate_model(model, columns, method_input.progress)
    if with_ranking:
        result.report["ranking"] = _build_feature_ranking(method_input, columns)
    return result


def run_best(
    method_input: MethodInput, *, lexicon_features: bool, **split_settings: Unpack[SplitSettings]
) -> MethodResult:
    """Evaluate the stacked SVMs of BestClassifier."""
    model = BestClassifier(lexicon_features=lexicon_features, seed=method_input.seed)
    return _evaluate_model(method_input, model, split_settings)


def run_vw(
    method_input: MethodInput, *, reduction: str, size: int, **split_settings: Unpack[SplitSettings]
) -> MethodResult:
    """Evaluate an SVM on the term vector, and report its best features under "ranking"."""
    model = TermClassifier(reduction=reduction, size=size, seed=method_input.seed)
    return _evaluate_model(method_input, model, split_settings, with_ranking=True)


def run_semantic(method_input: MethodInput, **split_settings: Unpack[SplitSettings]) -> MethodResult:
    """Evaluate an SVM on emotion counts, and report its best features under "ranking"."""
    return _evaluate_model(method_input, SemanticClassifier(seed=method_input.seed), split_settings, with_ranking=True)


def run_pos(method_input: MethodInput, **split_settings: Unpack[SplitSettings]) -> MethodResult:
    """Evaluate an SVM on part-of-speech counts, and report its best features under "ranking"."""
    return _evaluate_model(method_input, PosClassifier(seed=method_input.seed), split_settings, with_ranking=True)


def run_induced(method_input: MethodInput, *, rounds: int, **split_settings: Unpack[SplitSettings]) -> MethodResult:
    """Evaluate an SVM on an induced lexicon, and report the lexicon of the working texts under "induced"."""
    model = InducedClassifier(rounds=rounds, seed=method_input.seed)
    runner = ValidationRunner(method_input, **split_settings)
    columns = model.extract_features(method_input.analysed_texts)
    result = runner.evaluate_model(model, columns, method_input.progress)
    text_indices = _find_reportable_texts(method_input)
    if len(text_indices):
        result.report["induced"] = _induce_lexicon(method_input, model, columns, text_indices)
    return result


def _induce_lexicon(
    method_input: MethodInput, model: InducedClassifier, columns: FeatureColumns, text_indices: np.ndarray
) -> dict[str, list[str]]:
    """Return the words that `model` selects for each class from the texts at `text_indices`, most frequent first.

    Each word is given in its most frequent written form.
    """
    layout = FeatureLayout.from_training_rows(columns, text_indices)
    labels = method_input.labels[text_indices]
    [inducer] = model.build_transformers(layout)
    inducer.fit(columns.counts[text_indices][:, layout.column_indices], labels)
    analysed_texts = method_input.analysed_texts
    form_by_spelling = {
        analysed_texts.spellings[word_id]: method_input.tokens.words[word_id]
        for word_id in analysed_texts.most_frequent_forms
    }
    words_by_class = {}
    for label, word_counts in zip(np.unique(labels).tolist(), inducer.counts_, strict=True):
        selected_columns = np.argsort(-word_counts, kind="stable")[: np.count_nonzero(word_counts)]
        words_by_class[label] = [form_by_spelling[spelling] for spelling in layout.names[selected_columns]]
    return words_by_class


def run_reduction(method_input: MethodInput, *, size: int, **split_settings: Unpack[SplitSettings]) -> MethodResult:
    """Evaluate the full term vector, and compare it with every reduction on the same splits.

    The report has that comparison under "board", the best emotion features under "ranking", and the metrics of the
    majority method on the tested texts under "majority".
    """
    seed, progress = method_input.seed, method_input.progress
    runner = ValidationRunner(method_input, **split_settings)
    # The models of one family have the same features, which are extracted once.
    families: list[dict[str, TrainedClassifier]] = [
        {name: TermClassifier(reduction=name, size=size, seed=seed) for name in REDUCTION.choices or ()},
        {f"induced{rounds}": InducedClassifier(rounds=rounds, seed=seed) for rounds in COMPARED_ROUNDS},
        {"semantic": SemanticClassifier(seed=seed)},
        {"pos": PosClassifier(seed=seed)},
    ]
    candidates: dict[str, CandidateModel] = {}
    for family in families:
        columns = next(iter(family.values())).extract_features(method_input.analysed_texts)
        candidates |= {name: CandidateModel(model, columns) for name, model in family.items()}
    leaderboard = runner.build_leaderboard(candidates, scale_progress(progress, 0, 0.8))
    baseline = candidates["none"]
    result = runner.evaluate_model(baseline.model, baseline.columns, scale_progress(progress, 0.8, 1))
    tested_signs = method_input.true_signs * (result.predicted != "")  # an untested text becomes UNDECIDED
    majority_signs = predict_signs(compute_term_count_difference(method_input.analysed_texts))
    result.report |= {
        "board": leaderboard,
        "ranking": _build_feature_ranking(method_input, candidates["semantic"].columns),
        "majority": compute_binary_metrics(tested_signs, majority_signs),
    }
    return result


def run_tfidf(
    method_input: MethodInput,
    *,
    classifier: str,
    min_df: int,
    pos_filter: bool,
    smote: bool,
    **split_settings: Unpack[SplitSettings],
) -> MethodResult:
    """Evaluate `classifier` on the TF-IDF values of stem n-grams."""
    seed = method_input.seed
    model = TfidfClassifier(classifier=classifier, min_df=min_df, pos_filter=pos_filter, smote=smote, seed=seed)
    return _evaluate_model(method_input, model, split_settings)


def run_leaderboard(
    method_input: MethodInput,
    *,
    classifier: str,
    min_df: int,
    pos_filter: bool,
    smote: bool,
    **split_settings: Unpack[SplitSettings],
) -> MethodResult:
    """Evaluate `classifier` on TF-IDF values, and report a comparison of all classifiers under "board".

    The predictions are those of `classifier`, which is chosen in advance, because the top accuracy is overestimated.
    """
    seed, progress = method_input.seed, method_input.progress
    model = TfidfClassifier(classifier=classifier, min_df=min_df, pos_filter=pos_filter, smote=smote, seed=seed)
    runner = ValidationRunner(method_input, **split_settings)
    columns = model.extract_features(method_input.analysed_texts)
    candidates = {name: CandidateModel(clone(model).set_params(classifier=name), columns) for name in CLASSIFIER_NAMES}
    leaderboard = runner.build_leaderboard(candidates, scale_progress(progress, 0, 0.9))
    result = runner.evaluate_model(model, columns, scale_progress(progress, 0.9, 1))
    result.report["board"] = leaderboard
    return result


def run_fff(
    method_input: MethodInput,
    *,
    rankings: Sequence[str],
    classifiers: Sequence[str],
    step: int,
    most: int,
    folds: int,
    test_share: int,
) -> MethodResult:
    """Run an FFF-SA sweep of up to `most` features on a training set, and evaluate its best configuration.

    The test set, which is `test_share` percent of the texts, takes no part in the sweep. The report has the accuracy of
    every configuration under "fff".
    """
    seed, progress = method_input.seed, method_input.progress
    runner = ValidationRunner(method_input, validation="holdout", test_share=test_share)
    [(train_indices, _test_indices)] = runner.splits
    columns = RankedClassifier().extract_features(method_input.analysed_texts)
    layout = FeatureLayout.from_training_rows(columns, train_indices)
    sweep = Sweep(rankings, classifiers, step, max_features=most, fold_count=folds, seed=seed)
    sweep_report = sweep.run(
        columns.counts[train_indices][:, layout.column_indices],
        runner.class_indices[train_indices],
        method_input.duplicate_keys[train_indices],
        method_input.checkpoint,
        scale_progress(progress, 0, 0.95),
        method_input.subtask_runner,
    )
    best_model = RankedClassifier.from_sweep_report(sweep_report, seed)
    result = runner.evaluate_model(best_model, columns, scale_progress(progress, 0.95, 1))
    result.report["fff"] = sweep_report
    return result
