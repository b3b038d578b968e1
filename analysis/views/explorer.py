"""The error explorer page, and the actions on one prediction: adding a note and disputing the label."""

from collections import Counter
from typing import Any, NamedTuple, cast
from urllib.parse import urlencode

import numpy as np
from django.db.models import Q
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from analysis.engine.explanation.error_attribution import ErrorCause
from analysis.engine.explanation.token_weights import build_token_attribution
from analysis.forms.explorer import FilterForm, NoteForm
from analysis.models import Run
from analysis.runs.explorer import CONFIDENCE_BINS, LENGTH_BINS, ErrorExplorer, PredictionFilters, get_explorer
from analysis.runs.predictions import WEIGHT_DTYPE
from analysis.views.lookups import get_run_or_404
from annotation.campaigns.final_labels import send_to_adjudication
from annotation.models import Review
from arsa_site.accounts.access import ANALYST_ROLES, Request, allow_roles
from arsa_site.core.messages import Message
from arsa_site.core.messages import gettext_noop as _
from arsa_site.web.pagination import get_page
from arsa_site.web.template_filters import render_message

MAX_MISLEADING_TERMS = 12
_SLICE_FACETS = ("length", "confidence", "decided_by", "truth", "predicted", "disagreement")
_BIN_NAMES_BY_FACET = {"length": list(LENGTH_BINS), "confidence": list(CONFIDENCE_BINS)}
# Slices ignore these filters, which select by correctness and would make every accuracy 0 or 1.
_CORRECTNESS_FILTERS = ("wrong", "cause", "change", "misled_by")
# Held-out reviews are counted only under these filters. A count under any other would reveal their content.
_HELD_OUT_SAFE_FILTERS = {"truth", "predicted", "wrong", "against", "change", "surest"}


class AdjacentReviews(NamedTuple):
    """The ids of the reviews before and after one in a list, or None at either end."""

    previous_id: int | None
    next_id: int | None


def _encode_filters(filters: PredictionFilters) -> dict[str, Any]:
    """Return the cleaned `filters` as query parameter values: True becomes 1, and a run becomes its id."""
    return {name: 1 if value is True else getattr(value, "pk", value) for name, value in filters.items()}


def build_filter_query(run: Run, query: QueryDict) -> str:
    """Return a query string with the id of `run` and the valid filters in `query`."""
    return urlencode({"run": run.pk} | _encode_filters(FilterForm(query, run).filters))


def find_adjacent_reviews(run: Run, query: QueryDict, review: Review) -> AdjacentReviews:
    """Return the neighbours of `review` among the predictions that match the filters in `query`.

    If `review` itself does not match, the neighbours are taken in id order.
    """
    explorer = get_explorer(run)
    review_ids = explorer.corpus.review_ids[explorer.select_reviews(FilterForm(query, run).filters)].tolist()
    if review.pk not in review_ids:
        review_ids = sorted([*review_ids, review.pk])
    index = review_ids.index(review.pk)
    return AdjacentReviews(
        previous_id=review_ids[index - 1] if index > 0 else None,
        next_id=review_ids[index + 1] if index + 1 < len(review_ids) else None,
    )


def build_prediction_context(run: Run, review: Review) -> dict[str, Any]:
    """Return the template context with the run's prediction for `review`, its notes, and any token weights."""
    prediction = run.predictions.filter(review=review).first()
    context: dict[str, Any] = {
        "prediction": prediction,
        "notes": run.notes.filter(review=review).select_related("author"),
    }
    if prediction and prediction.predicted_label and prediction.weights:
        weights = np.frombuffer(prediction.weights, WEIGHT_DTYPE)
        top_classes = (prediction.predicted_label, prediction.runner_up_label)
        sign_by_label = get_explorer(run).corpus.sign_by_label
        context["token_attribution"] = build_token_attribution(review.text, weights, top_classes, sign_by_label)
    return context


def _build_slice_context(request: Request, explorer: ErrorExplorer, form: FilterForm) -> dict[str, Any]:
    """Return the template context for the accuracy by the query's `by`: a facet, or `column:NAME`.

    The form's filters apply, except the filter on that facet and those in _CORRECTNESS_FILTERS.
    """
    label_by_option = {facet: form.fields[facet].label for facet in _SLICE_FACETS if facet in form.fields}
    label_by_option |= {f"column:{name}": name for name in explorer.run.dataset.columns}
    option = request.GET.get("by", "")
    if option not in label_by_option:
        option = "length"
    facet, _separator, column = option.partition(":")
    filters = {name: value for name, value in form.filters.items() if name not in (*_CORRECTNESS_FILTERS, facet)}
    is_matching = explorer.compute_filter_mask(cast(PredictionFilters, filters))
    slices = explorer.compute_slice_accuracies(facet, column, is_matching)
    if bin_names := _BIN_NAMES_BY_FACET.get(facet):
        slices.sort(key=lambda slice_accuracy: bin_names.index(slice_accuracy["name"]))

    label_by_value = {} if column else dict(form.fields[facet].choices)  # type: ignore[attr-defined]
    rows = []
    for slice_accuracy in slices:
        value = slice_accuracy["name"]
        slice_filter = {"column": column, "value": value} if column else {facet: value}
        query = urlencode(_encode_filters(form.filters) | slice_filter | {"by": option})
        rows.append({**slice_accuracy, "label": label_by_value.get(value, value), "query": query})
    return {"selected_slice_option": option, "slice_options": label_by_option, "slices": rows}


def _load_prediction_rows(explorer: ErrorExplorer, text_indices: list[int], causes: np.ndarray) -> list[Any]:
    """Return the Prediction of each of `text_indices`. `causes` has every review's ErrorCause value, or "".

    Each prediction gets three attributes for the template: `cause`, `misleading_entry` and `notes`.
    """
    review_ids = explorer.corpus.review_ids[np.array(text_indices, np.intp)].tolist()
    predictions = explorer.run.predictions.filter(review__in=review_ids).select_related("review")
    prediction_by_review: dict[int, Any] = {prediction.review_id: prediction for prediction in predictions}
    notes = list(explorer.run.notes.filter(review__in=review_ids))
    for review_id, text_index in zip(review_ids, text_indices, strict=True):
        prediction = prediction_by_review[review_id]
        prediction.cause = ErrorCause(causes[text_index]) if causes[text_index] else None
        prediction.misleading_entry = explorer.error_attribution.find_misleading_entry(text_index)
        prediction.notes = [note for note in notes if note.review_id == review_id]
    return [prediction_by_review[review_id] for review_id in review_ids]


@allow_roles(*ANALYST_ROLES)
def list_predictions(request: Request, pk: int) -> HttpResponse:
    """Show the predictions that match the query's filters. With `first`, redirect to the first matching review."""
    run = get_run_or_404(pk)
    explorer = get_explorer(run)
    form = FilterForm(request.GET, run)
    filters = form.filters
    filter_query = build_filter_query(run, request.GET)
    text_indices = explorer.select_reviews(filters)
    if "first" in request.GET and len(text_indices):
        review_url = reverse("review", args=[explorer.corpus.review_ids[text_indices[0]]])
        return redirect(f"{review_url}?{filter_query}")

    is_matching = explorer.compute_filter_mask(filters)
    causes = explorer.get_facet_values("cause")
    page = get_page(request, map(int, text_indices))
    page.items = _load_prediction_rows(explorer, page.items, causes)
    # The counts ignore the filter on the cause, so that the other causes stay selectable.
    cause_counts = Counter(
        causes[explorer.compute_filter_mask(filters | {"cause": ""}) & explorer.is_incorrect].tolist()
    )
    can_count_held_out = filters.keys() <= _HELD_OUT_SAFE_FILTERS
    # The rankings ignore the filter `misled_by`, because the link on each of their counts replaces it.
    misled_by = filters.get("misled_by", "")
    ranking_mask = explorer.compute_filter_mask(filters | {"misled_by": ""}) if misled_by else is_matching
    filter_entry = explorer.error_attribution.get_entry(misled_by) if misled_by else None
    misleading_words = explorer.rank_misleading_words(ranking_mask, MAX_MISLEADING_TERMS) if run.is_trained else []
    misleading_entries = explorer.error_attribution.rank_misleading_entries(ranking_mask, MAX_MISLEADING_TERMS)
    context = {
        "run": run,
        "form": form,
        "page": page,
        "review_count": len(text_indices),
        "held_out_count": int((is_matching & ~explorer.corpus.working).sum()) if can_count_held_out else 0,
        "query": filter_query,
        "misled_by_term": filter_entry.term if filter_entry else misled_by,
        "causes": [(cause, cause_counts[cause]) for cause in ErrorCause if cause_counts[cause]],
        "misleading_term_tables": [
            (_("Words that caused model errors"), misleading_words),
            (_("Terms that caused the most errors"), misleading_entries),
        ],
    }
    return render(request, "analysis/predictions.html", context | _build_slice_context(request, explorer, form))


def _get_visible_review_or_404(run: Run, review_id: int) -> Review:
    """Return the review from the run's dataset. Raise Http404 if it is not there, or is held out and unseen."""
    return get_object_or_404(run.dataset.reviews.filter(Q(held_out=False) | Q(seen_by__isnull=False)), pk=review_id)


@allow_roles(*ANALYST_ROLES)
@require_POST
def add_note(request: Request, pk: int, review: int) -> HttpResponse:
    """Add a note on the prediction of the run `pk` for the review with the id `review`, and render its notes."""
    run = get_run_or_404(pk)
    noted_review = _get_visible_review_or_404(run, review)
    form = NoteForm(request.POST)
    if form.is_valid():
        run.notes.create(review=noted_review, author=request.user, text=form.cleaned_data["text"])
    context = {"run": run, "review": noted_review, "errors": form.errors.get("text")}
    return render(request, "analysis/notes.html", context | build_prediction_context(run, noted_review))


@allow_roles(*ANALYST_ROLES)
@require_POST
def dispute_label(request: Request, pk: int, review: int) -> HttpResponse:
    """Send the review with the id `review` to adjudication, with a note of what the run `pk` predicted."""
    run = get_run_or_404(pk)
    disputed_review = _get_visible_review_or_404(run, review)
    predicted_label = get_object_or_404(run.predictions, review=disputed_review).predicted_label or "–"
    note = Message(_("Run %(number)s predicted %(label)s."), {"number": run.pk, "label": predicted_label})
    send_to_adjudication(review=disputed_review, actor=request.user, note=render_message(note))
    disputed_review.refresh_from_db()
    return render(request, "analysis/adjudication_button.html", {"run": run, "review": disputed_review})
