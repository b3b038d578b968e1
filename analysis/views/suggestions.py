"""The page of a dataset's suggested lexicon edits, and its panels: the queue, unknown words and the accuracy chart."""

from typing import Any, TypedDict

import numpy as np
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django_htmx.http import trigger_client_event

from analysis.context import ScoringContext, load_presets
from analysis.engine.curation.ranking import Suggestion
from analysis.forms.edits import SuggestionForm
from analysis.models import RejectedSuggestion
from analysis.suggestions import accuracy_history, suggestion_queue
from analysis.views.lookups import build_context_query, require_dataset_context, resolve_scoring_context
from analysis.views.review_rows import ReviewRow, build_review_rows
from annotation.views.datasets import get_dataset_or_404
from arsa_site.accounts.access import ANALYST_ROLES, Request, allow_roles, require_role
from arsa_site.accounts.models import Role
from arsa_site.core.errors import InputError
from arsa_site.web.template_filters import render_message
from lexicon.models import Lexicon
from lexicon.views.shared import set_session_dataset

EXAMPLE_COUNT = 2  # of fixed reviews, and again of broken ones
MAX_UNKNOWN_WORDS = 60
MAX_LISTED_REJECTIONS = 100


class SuggestionCard(TypedDict):
    """A suggestion in the queue, with its form and examples of the reviews that it would fix and break."""

    suggestion: Suggestion
    form: SuggestionForm
    rows: list[ReviewRow]


def _build_page_context(request: Request, scoring_context: ScoringContext) -> dict[str, Any]:
    """Return the template context that the page and its panels share. Their links apply the domain lexicon."""
    return {
        "scoring_context": scoring_context,
        "dataset": scoring_context.dataset,
        "context_query": f"{build_context_query(request, scoring_context)}&domain=1",
    }


def _resolve_domain_context(request: Request, dataset_id: int) -> ScoringContext:
    """Return the request's scoring context for the dataset, with its domain lexicon applied."""
    return resolve_scoring_context(request, get_dataset_or_404(dataset_id)).apply_domain_lexicon()


@allow_roles(*ANALYST_ROLES)
def show_suggestions(request: Request, pk: int) -> HttpResponse:
    """Show the page that loads the suggestion panels, and select the dataset `pk` for the user's session."""
    scoring_context = _resolve_domain_context(request, pk)
    set_session_dataset(request, pk)
    context = _build_page_context(request, scoring_context) | {
        "lexicons": Lexicon.objects.filter_editable().order_by("pk"),
        "presets": load_presets(),
    }
    return render(request, "analysis/suggestions.html", context)


@allow_roles(*ANALYST_ROLES)
def show_queue(request: Request, pk: int) -> HttpResponse:
    """Show the suggestions for the dataset `pk`, after applying the decision in a POST, which only linguists may make.

    A POST with `measure` changes nothing, and renders only the suggestion's impact at the submitted score.
    """
    scoring_context = _resolve_domain_context(request, pk)
    context: dict[str, Any] = {}
    if request.method == "POST":
        form = SuggestionForm(request.POST, scoring_context)
        if "measure" in request.POST:
            impact = None
            if form.is_valid():
                impact = scoring_context.preview_edits([form.edit], form.cleaned_data["target"])
            return render(request, "analysis/impact.html", {"impact": impact})
        require_role(request.user, Role.LINGUIST)
        context = _apply_decision(request, scoring_context, form)
        # Accepting creates a revision, and possibly the domain lexicon.
        scoring_context = _resolve_domain_context(request, pk)
    suggestions = suggestion_queue.list_suggestions(scoring_context)
    context |= _build_page_context(request, scoring_context) | {
        "cards": [_build_card(scoring_context, suggestion) for suggestion in suggestions],
        "rejections": RejectedSuggestion.objects.filter(dataset=pk).order_by("-pk")[:MAX_LISTED_REJECTIONS],
    }
    response = render(request, "analysis/queue.html", context)
    return trigger_client_event(response, "suggestion-accepted") if "change_set" in context else response


def _apply_decision(request: Request, scoring_context: ScoringContext, form: SuggestionForm) -> dict[str, Any]:
    """Restore a rejected term (`restore`), reject the suggestion (`reject`), or else accept it.

    Return the template context that reports the outcome: "error" for an error, or "change_set" for an accepted edit.
    """
    if "restore" in request.POST:
        subject = request.POST["restore"].replace("\0", "")  # PostgreSQL rejects NUL in strings
        RejectedSuggestion.objects.filter(dataset=scoring_context.corpus.dataset, subject=subject).delete()
        return {}
    if not form.is_valid():
        return {
            "error": _(
                "The lexicon has changed since this page was loaded, so nothing was saved. Check the current "
                "version and retry."
            )
        }
    if "reject" in request.POST:
        suggestion_queue.reject_suggestion(scoring_context, form.edit, request.user)
        return {}
    try:
        target = form.cleaned_data["target"]
        change_set = suggestion_queue.accept_suggestion(scoring_context, form.edit, target, request.user)
    except InputError as error:
        return {"error": render_message(error.message)}
    return {"change_set": change_set, "saved_edit": form.edit}


def _select_examples(text_indices: np.ndarray, token_counts: np.ndarray) -> np.ndarray:
    """Return the EXAMPLE_COUNT shortest of `text_indices`, after skipping the shortest quarter."""
    indices_by_length = text_indices[token_counts[text_indices].argsort(kind="stable")]
    return indices_by_length[len(text_indices) // 4 :][:EXAMPLE_COUNT]


def _build_card(scoring_context: ScoringContext, suggestion: Suggestion) -> SuggestionCard:
    token_counts = np.diff(scoring_context.corpus.tokens.bounds)
    fixed_indices = _select_examples(suggestion.impact.fixed, token_counts)
    broken_indices = _select_examples(suggestion.impact.broken, token_counts)
    rows = build_review_rows(
        scoring_context, [*fixed_indices, *broken_indices], suggestion.rescored_texts, scoring_context.scored_texts
    )
    for index, row in enumerate(rows):
        row["is_fixed"] = index < len(fixed_indices)
    return {"suggestion": suggestion, "form": SuggestionForm.from_suggestion(suggestion, scoring_context), "rows": rows}


@allow_roles(*ANALYST_ROLES)
def show_unknown_words(request: Request) -> HttpResponse:
    """Show the most frequent words of the dataset that match no entry."""
    scoring_context = require_dataset_context(request).apply_domain_lexicon()
    words = suggestion_queue.list_unknown_words(scoring_context, MAX_UNKNOWN_WORDS)
    context = _build_page_context(request, scoring_context) | {"words": words}
    return render(request, "analysis/unknown_words.html", context)


@allow_roles(*ANALYST_ROLES)
def show_accuracy_chart(request: Request) -> HttpResponse:
    """Show the chart of the working and held-out accuracy over the lexicon's revisions."""
    scoring_context = require_dataset_context(request).apply_domain_lexicon()
    points = accuracy_history.compute_accuracy_history(scoring_context)
    return render(
        request, "analysis/accuracy_chart.html", {"points": points, "first": points[0], "latest_point": points[-1]}
    )
