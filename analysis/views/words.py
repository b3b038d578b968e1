"""The page with each class's word cloud and most distinctive words."""

import numpy as np
from django.http import HttpResponse
from django.shortcuts import render

from analysis.engine.explanation.keywords import Keyword
from analysis.runs.explorer import get_explorer
from analysis.views.lookups import get_run_or_404
from arsa_site.accounts.access import ANALYST_ROLES, Request, allow_roles

CLOUD_WORD_COUNT = 60
TOP_WORD_COUNT = 12
FONT_SIZE_COUNT = 6


def _build_word_cloud(keywords: list[Keyword]) -> list[tuple[Keyword, int]]:
    """Return each keyword with a font size from 1 to FONT_SIZE_COUNT, proportional to the logarithm of its count.

    `keywords` must be sorted by descending count. The result has the largest in the middle.
    """
    if not keywords:
        return []
    log_counts = np.log([keyword.class_count for keyword in keywords])
    scaled_counts = (log_counts - log_counts.min()) / max(np.ptp(log_counts), 1)
    font_sizes = 1 + np.rint(scaled_counts * (FONT_SIZE_COUNT - 1)).astype(int)
    sized_keywords = list(zip(keywords, font_sizes.tolist(), strict=True))
    return sized_keywords[1::2][::-1] + sized_keywords[::2]


@allow_roles(*ANALYST_ROLES)
def show_keywords(request: Request, pk: int) -> HttpResponse:
    """Show the keywords by true label, or by prediction if the query has `by=predicted` or the run has no labels."""
    run = get_run_or_404(pk)
    explorer = get_explorer(run)
    by_prediction = request.GET.get("by") == "predicted" or not (explorer.true_labels != "").any()
    keywords_by_class = explorer.get_keywords(by_prediction, CLOUD_WORD_COUNT)
    classes = [
        (name, _build_word_cloud(frequent_keywords), distinctive_keywords[:TOP_WORD_COUNT])
        for name, (frequent_keywords, distinctive_keywords) in keywords_by_class.items()
    ]
    return render(request, "analysis/words.html", {"run": run, "classes": classes, "by_prediction": by_prediction})
