"""Panels that other pages load by URL: live accuracy, a concordance, and the effect of lexicon revisions."""

from django.http import HttpResponse
from django.shortcuts import render

from analysis.context import ScoringContext
from analysis.engine.contract import SIGN_BY_POLARITY
from analysis.engine.scoring.incremental import ScoredTexts
from analysis.evidence import DatasetEvidence, count_signs
from analysis.runs.explorer import get_explorer
from analysis.views.lookups import build_context_query, require_dataset_context
from analysis.views.review_rows import REVIEWS_PER_PAGE, build_review_rows, paginate_changed_reviews
from arsa_site.accounts.access import ANALYST_ROLES, Request, allow_roles
from arsa_site.web.pagination import get_page
from lexicon.arabic.normalise import compute_search_key
from lexicon.services import revisions
from lexicon.views.history import get_revisions_or_404


@allow_roles(*ANALYST_ROLES)
def show_live_accuracy(request: Request) -> HttpResponse:
    """Show the current lexicon's accuracy on working and held-out reviews, and how many held-out ones were seen."""
    scoring_context = require_dataset_context(request)
    context = {
        "scoring_context": scoring_context,
        "accuracy": scoring_context.compute_metrics(),
        "seen_count": scoring_context.corpus.dataset.reviews.filter(seen_by__isnull=False).count(),
    }
    # This panel loads in the background, so it also builds the indices that the editor's first preview needs.
    scoring_context.scored_texts.prepare_for_edits()
    return render(request, "analysis/live_accuracy.html", context)


@allow_roles(*ANALYST_ROLES)
def show_concordance(request: Request, key: str = "") -> HttpResponse:
    """List the working reviews that match the entry `key`, or else that contain the query's `word`.

    The query's `label` restricts the list, but not the label counts, to positive or negative reviews. If
    the query has a `run` and `by=predicted`, both use that run's predictions instead of the labels.
    """
    scoring_context = require_dataset_context(request)
    corpus = scoring_context.corpus
    evidence = DatasetEvidence(scoring_context)
    spelling = "" if key else compute_search_key(request.GET.get("word", ""))
    text_indices = evidence.find_reviews_matching(key) if key else corpus.find_working_reviews_containing(spelling)
    run = scoring_context.run if request.GET.get("by") == "predicted" else None
    signs = (get_explorer(run).predicted_signs if run else corpus.true_signs)[text_indices]
    if selected_sign := SIGN_BY_POLARITY.get(request.GET.get("label", "")):
        text_indices = text_indices[signs == selected_sign]
    page = get_page(request, text_indices.tolist(), REVIEWS_PER_PAGE)
    context = {
        "label_counts": count_signs(signs),
        "by_prediction": run is not None,
        "page": page,
        "rows": build_review_rows(scoring_context, page.items, scoring_context.scored_texts),
        "key": key,
        "spelling": spelling,
        "context_query": build_context_query(request, scoring_context),
    }
    return render(request, "analysis/concordance.html", context)


def _rescore_at_revision(scoring_context: ScoringContext, revision_name: str) -> ScoredTexts:
    """Return the scores at `revision_name`: a revision number, `release-ID`, or "" for the current revision."""
    lexicon_revisions = get_revisions_or_404(scoring_context.workbench, revision_name)
    return scoring_context.scored_texts.rescore_for_snapshot(revisions.load_snapshot(lexicon_revisions))


@allow_roles(*ANALYST_ROLES)
def show_revision_effect(request: Request) -> HttpResponse:
    """Show the accuracy at the query's revisions `from` and `to`, and the reviews fixed and broken between them."""
    scoring_context = require_dataset_context(request)
    before = _rescore_at_revision(scoring_context, request.GET.get("from", "1"))
    after = _rescore_at_revision(scoring_context, request.GET.get("to", ""))
    context = paginate_changed_reviews(request, scoring_context, before, after)
    context["accuracies"] = [scoring_context.compute_metrics(before), scoring_context.compute_metrics(after)]
    return render(request, "analysis/revision_effect.html", context)
