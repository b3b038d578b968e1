"""The pages that show the score breakdown of a stored review or of entered text."""

from typing import Any
from urllib.parse import urlencode

import numpy as np
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from analysis.context import ScoringContext, get_matcher
from analysis.engine.contract import POLARITY_BY_SIGN
from analysis.engine.explanation.breakdown import build_breakdowns
from analysis.engine.papers.ordinal import get_ordinal_class
from analysis.engine.presets import STANDARD
from analysis.engine.scoring.features import FEATURES
from analysis.engine.scoring.incremental import predict_signs
from analysis.engine.scoring.matching import Matcher
from analysis.engine.settings import ZERO_RULE
from analysis.forms.scoring import SentenceForm
from analysis.views.explorer import AdjacentReviews, build_filter_query, build_prediction_context, find_adjacent_reviews
from analysis.views.lookups import build_context_query, resolve_scoring_context
from annotation.models import Dataset, Review
from arsa_site.accounts.access import ALL_ROLES, ANALYST_ROLES, Request, allow_roles
from arsa_site.web.template_filters import MINUS
from lexicon.models import as_lexicon_revisions
from lexicon.polarity import get_polarity
from lexicon.services.builtin_lexicons import get_default_lexicon

MAX_LINKED_SEGMENTS = 4_000  # in a longer text only matched terms are links, so that the page still loads quickly


def _build_breakdown_context(text: str, matcher: Matcher) -> dict[str, Any]:
    """Return the context that `analysis/text.html` and `analysis/breakdown.html` need to display `text`."""
    [breakdown] = build_breakdowns([text], matcher, with_preprocessing=True)
    return {
        "breakdown": breakdown,
        "link_words": len(breakdown.segments) < MAX_LINKED_SEGMENTS,
        "features": [
            (code, name, f"{round(value, 3):g}".replace("-", MINUS))
            for (code, name), value in zip(FEATURES.items(), breakdown.features, strict=True)
        ],
        "polarity": get_polarity(breakdown.score),
        "ordinal_class": get_ordinal_class(breakdown.score) if matcher.preset.seven_classes else "",
    }


def _find_adjacent_dataset_reviews(review: Review) -> AdjacentReviews:
    """Return the reviews before and after `review` in its dataset's order, skipping held-out reviews."""
    review_ids = review.dataset.reviews.filter(held_out=False).order_by("number").values_list("pk", flat=True)
    return AdjacentReviews(
        previous_id=review_ids.filter(number__lt=review.number).last(),
        next_id=review_ids.filter(number__gt=review.number).first(),
    )


@allow_roles(*ANALYST_ROLES)
def show_review(request: Request, pk: int) -> HttpResponse:
    """Show a review's breakdown under the current lexicon, with the prediction of the query's `run` if it has one.

    With `pinned`, the breakdown uses the run's lexicon revisions. An unseen held-out review is shown only after a
    POST, which marks it as seen.
    """
    review = get_object_or_404(
        Review.objects.select_related("dataset", "label"), pk=pk, dataset__in=Dataset.objects.filter_ready()
    )
    if review.is_unseen_held_out:
        if request.method != "POST":
            return render(request, "analysis/held_out.html", {"review": review})
        review.mark_seen(request.user)
        return redirect(request.get_full_path())

    scoring_context = resolve_scoring_context(request, review.dataset)
    context_query = build_context_query(request, scoring_context)
    run = scoring_context.run if "run" in request.GET else None
    run_revisions = as_lexicon_revisions(run.lexicon_revisions) if run else ()
    uses_run_revisions = run is not None and "pinned" in request.GET
    matcher = get_matcher(run_revisions, scoring_context.preset) if uses_run_revisions else scoring_context.matcher
    context = _build_breakdown_context(review.text, matcher)
    if run:
        adjacent = find_adjacent_reviews(run, request.GET, review)
        context |= build_prediction_context(run, review)
    else:
        adjacent = _find_adjacent_dataset_reviews(review)
    [predicted_sign] = predict_signs(np.array([context["breakdown"].score]), scoring_context.zero_rule)
    context |= {
        "review": review,
        "column_values": [
            (name, value) for name, value in zip(review.dataset.columns, review.extra, strict=False) if value
        ],
        "scoring_context": scoring_context,
        "context_query": context_query,
        "editor_query": f"{context_query}&review={pk}",
        "run": run,
        "uses_run_revisions": uses_run_revisions,
        "is_outdated": run is not None and run_revisions != scoring_context.workbench.lexicon_revisions,
        "current_prediction": POLARITY_BY_SIGN.get(predicted_sign, ""),
        "zero_rule_label": (ZERO_RULE.choices or {})[scoring_context.zero_rule],
        "previous_review_id": adjacent.previous_id,
        "next_review_id": adjacent.next_id,
        "query": build_filter_query(run, request.GET) if run else context_query,
    }
    return render(request, "analysis/review.html#breakdown" if request.htmx else "analysis/review.html", context)


@allow_roles(*ALL_ROLES)
def show_text_breakdown(request: Request) -> HttpResponse:
    """Show the breakdown of the `text` in the POST data or the query."""
    defaults = {"lexicon": get_default_lexicon().pk, "preset": STANDARD.name}
    form = SentenceForm(request.POST or defaults | request.GET.dict())
    context: dict[str, Any] = {"form": form}
    if form.is_valid() and form.cleaned_data["text"].strip():
        scoring_context = ScoringContext(None, form.cleaned_data["lexicon"], form.cleaned_data["preset"])
        context |= _build_breakdown_context(form.cleaned_data["text"], scoring_context.matcher)
        editor_query = {"lexicon": scoring_context.lexicon.pk, "preset": scoring_context.preset.name}
        # The editor previews edits on the dataset that the user last worked with.
        if dataset := Dataset.objects.filter_ready().filter(pk=request.session.get("dataset") or 0).first():
            editor_query["dataset"] = dataset.pk
        context["editor_query"] = urlencode(editor_query)
    return render(
        request, "analysis/try_sentence.html#breakdown" if request.htmx else "analysis/try_sentence.html", context
    )
