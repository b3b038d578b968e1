"""The page that compares two runs on the same dataset."""

from typing import Any

import numpy as np
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from analysis.engine.evaluation.metrics import (
    ClassificationMetrics,
    compute_class_metrics,
    compute_confusion_matrix,
    compute_mcnemar_p_value,
)
from analysis.models import Run
from analysis.runs.explorer import ErrorExplorer, get_explorer
from analysis.views.lookups import get_run_or_404
from arsa_site.accounts.access import ANALYST_ROLES, Request, allow_roles
from arsa_site.web.shortcuts import get_int_param

SIGNIFICANCE_LEVEL = 0.05
MAX_BASELINE_CHOICES = 200


def _compute_metrics(explorer: ErrorExplorer, review_mask: np.ndarray, classes: list[str]) -> ClassificationMetrics:
    """Return the metrics of the explorer's run on the reviews in `review_mask`."""
    true_labels = explorer.true_labels[review_mask]
    predicted_labels = explorer.predicted_labels[review_mask]
    return compute_class_metrics(compute_confusion_matrix(true_labels, predicted_labels, classes), classes)


def _build_comparison_context(run: Run, baseline_run: Run) -> dict[str, Any]:
    """Return both runs' metrics on the reviews that both evaluated, and McNemar's test of their difference."""
    explorer = get_explorer(run)
    baseline_explorer = get_explorer(baseline_run)
    comparison = explorer.compare_with(baseline_explorer)
    classes = sorted({row["name"] for row in run.metrics["all"]["classes"] + baseline_run.metrics["all"]["classes"]})
    metrics = _compute_metrics(explorer, comparison.shared, classes)
    baseline_metrics = _compute_metrics(baseline_explorer, comparison.shared, classes)
    p_value = compute_mcnemar_p_value(int(comparison.fixed.sum()), int(comparison.broken.sum()))
    return {
        "metrics_pair": (metrics, baseline_metrics),
        "class_metric_pairs": [
            (row, baseline_row)
            for row, baseline_row in zip(metrics["classes"], baseline_metrics["classes"], strict=True)
            if row["reviews"]
        ],
        # The count among all reviews, then the count among working reviews.
        "changes": {
            name: (int(mask.sum()), int((mask & explorer.corpus.working).sum()))
            for name, mask in (("fixed", comparison.fixed), ("broken", comparison.broken))
        },
        "p_value": f"= {p_value:.3f}" if p_value >= 0.001 else "< 0.001",
        "is_significant": p_value < SIGNIFICANCE_LEVEL,
    }


@allow_roles(*ANALYST_ROLES)
def compare_runs(request: Request, pk: int) -> HttpResponse:
    """Compare the run with the run `against` in the query, or else with the dataset's latest other run."""
    run = get_run_or_404(pk)
    other_runs = run.dataset.runs.filter_finished().exclude(pk=pk).defer("report")
    baseline_id = get_int_param(request.GET, "against")
    baseline_run = get_object_or_404(other_runs, pk=baseline_id) if baseline_id else other_runs.first()
    context: dict[str, Any] = {
        "run": run,
        "other_runs": other_runs[:MAX_BASELINE_CHOICES],
        "baseline_run": baseline_run,
    }
    if baseline_run:
        context |= _build_comparison_context(run, baseline_run)
    return render(request, "analysis/compare.html", context)
