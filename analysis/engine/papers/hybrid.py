"""The hybrid paper's three methods, each of which reports the tables and plots that the paper has for it.

The keyword parameters of a `run_*` function are its method's settings: `zero` is a key of ZERO_RULES, and
`feature_set` is a key of FEATURE_SETS.
"""

from collections.abc import Mapping

import numpy as np

from analysis.engine.contract import MethodInput, MethodResult
from analysis.engine.evaluation.metrics import compute_balanced_accuracy, compute_binary_metrics
from analysis.engine.evaluation.reports import MethodReport, MetricsRow, ScatterPlot, ThresholdSweepRow
from analysis.engine.papers import clustering
from analysis.engine.papers.ordinal import count_ordinal_classes
from analysis.engine.scoring.features import FEATURE_SETS, TOTAL_SCORE_COLUMN
from analysis.engine.scoring.incremental import UNDECIDED, ZERO_RULES, predict_signs

SWEEP_THRESHOLDS = range(21)
MAX_PLOT_POINTS = 1_500


def build_metrics_table(method_input: MethodInput, signs_by_name: Mapping[str, np.ndarray]) -> list[MetricsRow]:
    """Return one row of metrics for each named array of predicted signs, of shape (text_count,)."""
    return [
        {"name": name, **compute_binary_metrics(method_input.true_signs, signs)}
        for name, signs in signs_by_name.items()
    ]


def build_zero_rule_table(method_input: MethodInput, scores: np.ndarray) -> list[MetricsRow]:
    """Return one row of metrics per zero rule, for predicting the signs of `scores`, of shape (text_count,)."""
    return build_metrics_table(method_input, {rule: predict_signs(scores, rule) for rule in ZERO_RULES})


def run_lexicon(method_input: MethodInput, *, zero: str) -> MethodResult:
    """Predict the sign of each text's total score, and report the metrics of every zero rule."""
    scores = method_input.features[:, TOTAL_SCORE_COLUMN]
    report: MethodReport = {
        "tables": {"lexicon": build_zero_rule_table(method_input, scores)},
        "balanced_accuracy": compute_balanced_accuracy(method_input.true_signs, scores),
    }
    if method_input.matcher.preset.seven_classes:
        report["ordinal_classes"] = count_ordinal_classes(scores.tolist())
    return MethodResult(predict_signs(scores, zero), np.full(len(scores), "lexicon"), report)


def run_kmeans(method_input: MethodInput, *, feature_set: str, zero: str) -> MethodResult:
    """Predict by k-means on `feature_set`, and report the metrics and plot data of every feature set."""
    features = method_input.features
    signs_by_set = {name: clustering.predict_kmeans(features, name, zero, method_input.seed) for name in FEATURE_SETS}
    report: MethodReport = {
        "tables": {"kmeans": build_metrics_table(method_input, signs_by_set)},
        "plots": {"kmeans": _build_scatter_plot(method_input, np.ones(len(features), bool), signs_by_set)},
        "roc": [],  # a cluster is not a score, so there is no threshold to vary
    }
    return MethodResult(signs_by_set[feature_set], np.full(len(features), "kmeans"), report)


def run_hybrid(method_input: MethodInput, *, feature_set: str, zero: str, threshold: int) -> MethodResult:
    """Predict by k-means where the absolute total score is at least `threshold`, and by the score's sign elsewhere.

    The report covers the hybrid, its two parts, the lexicon and k-means methods alone, and a sweep of thresholds.
    """
    features, seed = method_input.features, method_input.seed
    lexicon_report = run_lexicon(method_input, zero=zero).report
    kmeans_report = run_kmeans(method_input, feature_set=feature_set, zero=zero).report
    method_input.progress(0.3)

    is_clustered = clustering.compute_threshold_mask(features, threshold)
    signs_by_set = {name: clustering.predict_hybrid(features, name, zero, threshold, seed) for name in FEATURE_SETS}
    signs_by_rule = {
        rule: np.where(is_clustered, signs_by_set[feature_set], predict_signs(features[:, TOTAL_SCORE_COLUMN], rule))
        for rule in ZERO_RULES
    }
    # Multiplying signs by a mask makes the other texts UNDECIDED, which excludes them from the metrics.
    signs_by_table = {
        "hybrid": {f"{feature_set} + {rule}": signs for rule, signs in signs_by_rule.items()},
        "hybrid_kmeans": {name: signs * is_clustered for name, signs in signs_by_set.items()},
        "hybrid_lexicon": {rule: signs * ~is_clustered for rule, signs in signs_by_rule.items()},
    }
    tables = {name: build_metrics_table(method_input, rows) for name, rows in signs_by_table.items()}
    report: MethodReport = {
        **lexicon_report,
        "tables": tables | kmeans_report["tables"] | lexicon_report["tables"],
        "plots": {"hybrid": _build_scatter_plot(method_input, is_clustered, signs_by_set)} | kmeans_report["plots"],
        "sweep": _sweep_thresholds(method_input, feature_set, zero),
        "roc": kmeans_report["roc"],
    }
    return MethodResult(signs_by_rule[zero], np.where(is_clustered, "kmeans", "lexicon"), report)


def _build_scatter_plot(
    method_input: MethodInput, text_mask: np.ndarray, signs_by_set: Mapping[str, np.ndarray]
) -> ScatterPlot:
    """Return the plot data of a seeded sample of at most MAX_PLOT_POINTS working texts in `text_mask`.

    `text_mask` and each feature set's predicted signs have shape (text_count,).
    """
    text_indices = np.flatnonzero(text_mask & method_input.working)
    if len(text_indices) > MAX_PLOT_POINTS:
        rng = np.random.default_rng(method_input.seed)
        text_indices = np.sort(rng.choice(text_indices, MAX_PLOT_POINTS, replace=False))
    return {
        "texts": text_indices.tolist(),
        "features": method_input.features[text_indices].round(3).tolist(),
        "truth": method_input.true_signs[text_indices].tolist(),
        "predicted": {name: signs[text_indices].tolist() for name, signs in signs_by_set.items()},
    }


def _sweep_thresholds(method_input: MethodInput, feature_set: str, zero_rule: str) -> list[ThresholdSweepRow]:
    """Return the hybrid method's accuracies at each of SWEEP_THRESHOLDS, or no rows if no working text is labelled.

    Held-out texts are not measured, because users choose a threshold from these rows.
    """
    true_signs = np.where(method_input.working, method_input.true_signs, UNDECIDED)
    if not true_signs.any():
        return []
    rows: list[ThresholdSweepRow] = []
    for threshold in SWEEP_THRESHOLDS:
        method_input.progress(0.5 + threshold / len(SWEEP_THRESHOLDS) / 2)
        is_clustered = clustering.compute_threshold_mask(method_input.features, threshold)
        signs = clustering.predict_hybrid(method_input.features, feature_set, zero_rule, threshold, method_input.seed)
        rows.append(
            {
                "threshold": threshold,
                "share": float(is_clustered[true_signs != UNDECIDED].mean()),
                "hybrid": compute_binary_metrics(true_signs, signs)["accuracy"],
                "kmeans": compute_binary_metrics(true_signs, signs * is_clustered)["accuracy"],
                "lexicon": compute_binary_metrics(true_signs, signs * ~is_clustered)["accuracy"],
            }
        )
    return rows
