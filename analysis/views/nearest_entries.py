"""The term editor's panel of the entries that are similar in meaning to a new word."""

from django.http import HttpResponse
from django.shortcuts import render

from analysis.model_registry import nearest_entries
from analysis.views.lookups import resolve_scoring_context
from arsa_site.accounts.access import ANALYST_ROLES, Request, allow_roles
from arsa_site.jobs import services as jobs
from arsa_site.web.shortcuts import get_int_param
from lexicon.entries import MAX_TERM_LENGTH


@allow_roles(*ANALYST_ROLES)
def show_similar_entries(request: Request) -> HttpResponse:
    """Show the entries similar to the query's `word`. Respond with status 204 if there is no word or no encoder.

    If embeddings are missing, a POST starts the job that computes them. The panel then polls with that job's id as
    `job` until it ends.
    """
    word = request.GET.get("word", "").replace("\0", "").strip()[:MAX_TERM_LENGTH]
    model = nearest_entries.find_encoder()
    if not word or model is None:
        return HttpResponse(status=204)
    scoring_context = resolve_scoring_context(request)
    job = jobs.list_visible_jobs(request.user).filter(pk=get_int_param(request.GET, "job") or 0).first()
    entries = None
    if not (job and job.is_active):
        entries = nearest_entries.find_similar_entries(word, scoring_context.workbench.snapshot, model)
        if entries is None and request.method == "POST":
            job = nearest_entries.start_word_embedding(
                word=word, scoring_context=scoring_context, model=model, owner=request.user
            )
    return render(
        request, "analysis/similar_entries.html", {"entries": entries, "job": job, "scoring_context": scoring_context}
    )
