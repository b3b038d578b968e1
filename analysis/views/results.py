"""The result page of a finished run: its metrics, tables and charts."""

import re
from typing import Any, NamedTuple, TypedDict
from urllib.parse import urlencode

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from analysis.context import ScoringContext
from analysis.engine.evaluation.evaluator import EXCLUSION_REASONS, matches_recipe
from analysis.engine.evaluation.metrics import ClassificationMetrics
from analysis.engine.methods import METHODS, SETTINGS
from analysis.engine.papers.ordinal import ORDINAL_CLASSES
from analysis.engine.papers.recipes import RECIPES, REDUCTION_NAMES
from analysis.engine.presets import Preset
from analysis.engine.scoring.features import FEATURE_SETS, FEATURES
from analysis.engine.settings import CLASSIFIER_NAMES, FEATURE_SET, MODEL_SETTINGS, RANKING_NAMES, Setting
from analysis.models import Run, SavedModel
from analysis.runs import induced_lexicons
from analysis.templatetags.breakdowns import format_class_name
from analysis.views.lookups import get_run_or_404
from arsa_site.accounts.access import ANALYST_ROLES, LEXICON_CREATOR_ROLES, Request, allow_roles
from arsa_site.core.errors import InputError
from arsa_site.core.messages import gettext_noop as _
from arsa_site.web.template_filters import render_message
from lexicon.views.shared import set_session_dataset

TABLE_TITLES = {
    "hybrid": _("Hybrid: the whole"),
    "hybrid_kmeans": _("Hybrid: the k-means part"),
    "hybrid_lexicon": _("Hybrid: the lexicon part"),
    "kmeans": _("k-means alone"),
    "lexicon": _("Lexicon alone"),
    "majority": _("Majority"),
    "ordinal": _("Ordinal rules compared with the plain sum"),
}
# The display names of the codes in a leaderboard or a sweep.
_DISPLAY_NAMES: dict[str, Any] = {**CLASSIFIER_NAMES, **RANKING_NAMES, **REDUCTION_NAMES}


class ConfusionCell(NamedTuple):
    """One cell of the displayed confusion matrix."""

    predicted_label: str
    review_count: int
    row_fraction: float | None  # None if the row has no reviews


class ConfusionRow(TypedDict):
    """The cells of the confusion matrix for the true label `name`."""

    name: str
    cells: list[ConfusionCell]


class ChartSeries(NamedTuple):
    """One line of a chart. It is sent to the browser as the JSON array `[name, points]`."""

    name: str
    points: list[list[float]]  # [x, y] pairs


class SweepChart(TypedDict):
    """The accuracy by number of features for one ranking, with a series per classifier."""

    max_features: int
    series: list[ChartSeries]


def _format_setting_value(setting: Setting, value: Any) -> str:
    """Return `value` for display, with a choice translated and a model's commit hash shortened to 7 digits."""
    if setting in MODEL_SETTINGS:
        return re.sub(r"(@[0-9a-f]{7})[0-9a-f]{33}$", r"\1", value)
    if isinstance(value, bool):
        return render_message(_("Yes") if value else _("No"))
    if not setting.choices or str(value).isupper():  # an upper-case choice is a code from a paper, such as FS1
        return str(value)
    choices = value if setting.is_multiple_choice else [value]
    return ", ".join(render_message(setting.choices[choice]) for choice in choices)


def _list_displayed_settings(run: Run) -> list[tuple[str, str]]:
    """Return the `(label, value)` of each setting that affected `run` and is not displayed elsewhere on the page."""
    sampling = "" if run.split else run.settings.get("validation", "holdout")
    is_hidden = {
        "validation": True,
        "model_labels": True,
        "folds": sampling != "folds" and run.method != "fff",
        "test_share": sampling != "holdout",
        "size": run.settings.get("reduction") in ("none", "occurrence"),
    }
    return [
        (SETTINGS[name].label, _format_setting_value(SETTINGS[name], value))
        for name, value in run.settings.items()
        if not is_hidden.get(name)
    ]


def _build_rerun_query(run: Run) -> str:
    """Return the query string that fills the run form with the inputs of `run`, and any domain lexicon applied."""
    query = {
        "dataset": run.training_dataset_id or run.dataset_id,
        "lexicon": ScoringContext.from_run(run).apply_domain_lexicon().lexicon.pk,
        "preset": run.preset["name"],
        "method": run.method,
        "seed": run.seed,
        "recipe": run.recipe,
        "split_column": run.split_column,
        "without_labels": run.excluded_labels,
        **run.settings,
    }
    if run.split:
        query |= {"validation": run.split, "test_dataset": run.dataset_id}
    return urlencode(query, doseq=True)


def _build_sweep_chart(run: Run, ranking: str) -> SweepChart:
    sweep = run.report["fff"]
    series = []
    for classifier in run.settings["classifiers"]:
        points = [
            [configuration["size"], configuration["accuracy"]]
            for configuration in sweep["cells"]
            if configuration["ranking"] == ranking and configuration["classifier"] == classifier
        ]
        series.append(ChartSeries(render_message(_DISPLAY_NAMES[classifier]), sorted(points)))
    return {"max_features": sweep["most"], "series": series}


def build_leaderboard_context(run: Run) -> dict[str, Any]:
    """Return the chart data of the run's leaderboard or sweep, if it has one. The run may be unfinished."""
    rankings = run.settings["rankings"] if run.report.get("fff") else ()
    return {
        "labels_by_code": _DISPLAY_NAMES,
        "curves": {ranking: _build_sweep_chart(run, ranking) for ranking in rankings},
        "leaderboard_bars": [
            [render_message(_DISPLAY_NAMES[row["name"]]), row["accuracy"]]
            for row in run.report.get("board", ())
            if "accuracy" in row  # a classifier that failed has none
        ],
    }


def _build_confusion_rows(metrics: ClassificationMetrics) -> list[ConfusionRow]:
    class_names = [class_metrics["name"] for class_metrics in metrics["classes"]]
    rows: list[ConfusionRow] = []
    for true_label, counts in zip(class_names, metrics["confusion"], strict=True):
        total = sum(counts)
        cells = [
            ConfusionCell(predicted_label, count, count / total if total else None)
            for predicted_label, count in zip(class_names, counts, strict=True)
        ]
        rows.append({"name": true_label, "cells": cells})
    return rows


def _build_roc_series(run: Run) -> list[ChartSeries]:
    if run.method in ("kmeans", "hybrid"):  # their reports from release 1 contain the curve of the method `lexicon`
        return []
    # The ordinal method names its curves with messages, and other methods name them after classes.
    format_name = render_message if run.method == "ordinal" else format_class_name
    return [
        ChartSeries(f"{format_name(curve['name'])} (AUC {curve['auc']:.3f})", curve["points"])
        for curve in run.report["roc"]
    ]


@allow_roles(*ANALYST_ROLES)
def show_run(request: Request, pk: int) -> HttpResponse:
    """Show a finished run's results, and select its dataset for the user's session."""
    run = get_run_or_404(pk, with_report=True)
    set_session_dataset(request, run.dataset_id)
    recipe = RECIPES.get(run.recipe)
    if recipe and not matches_recipe(recipe, run.settings, Preset.from_json(run.preset), bool(run.split)):
        recipe = None
    tables = run.report.get("tables", {})
    exclusion_counts = run.metrics["left_out"]
    feature_set = run.settings.get("feature_set")
    zero_rule = run.settings.get("zero")
    context = {
        "run": run,
        "settings": _list_displayed_settings(run),
        "rerun_query": _build_rerun_query(run) if run.method in METHODS else "",
        "saved_model": SavedModel.objects.filter(run=run).first(),
        "exclusions": [(EXCLUSION_REASONS[reason], count) for reason, count in exclusion_counts.items()],
        "excluded_count": sum(exclusion_counts.values()),
        "matrix": _build_confusion_rows(run.metrics["all"]),
        "roc": _build_roc_series(run),
        "recipe": recipe,
        "paper_comparison": recipe.extract_accuracies(run.metrics["all"] | run.report) if recipe else None,
        "tables": [(title, tables[name]) for name, title in TABLE_TITLES.items() if name in tables],
        "highlighted_rows": (feature_set, zero_rule, f"{feature_set} + {zero_rule}"),
        "scatter_plots": [("actual", _("Actual")), ("predicted", _("Predicted"))],
        "ordinal_classes": [(name, run.report.get("ordinal_classes", {}).get(name)) for name in ORDINAL_CLASSES],
        "feature_sets": FEATURE_SET.choices,
        "axes": {"sets": FEATURE_SETS, "names": [f"{code}: {render_message(name)}" for code, name in FEATURES.items()]},
    }
    return render(request, "analysis/run.html", context | build_leaderboard_context(run))


@allow_roles(*LEXICON_CREATOR_ROLES)
@require_POST
def create_induced_lexicon(request: Request, pk: int) -> HttpResponse:
    """Save the words that the run induced as a lexicon, and redirect to it. Raise Http404 if the run induced none."""
    run = get_run_or_404(pk, with_report=True)
    if "induced" not in run.report:
        raise Http404
    try:
        return redirect(induced_lexicons.save_induced_lexicon(run=run, author=request.user))
    except InputError as error:
        messages.error(request, render_message(error.message))
        return redirect(run)
