"""The term editor panel beside a breakdown, which previews and saves an edit to one lexicon entry."""

from typing import Any

import numpy as np
from django.db import transaction
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django_htmx.http import trigger_client_event

from analysis.context import ScoringContext
from analysis.engine.curation.candidates import find_reference_score, infer_pos, strip_clitics
from analysis.evidence import DatasetEvidence
from analysis.forms.edits import TermForm
from analysis.views.lookups import resolve_scoring_context
from analysis.views.review_rows import paginate_changed_reviews
from arsa_site.accounts.access import ALL_ROLES, Request, allow_roles
from arsa_site.core.errors import InputError
from arsa_site.web.shortcuts import get_int_param
from arsa_site.web.template_filters import render_message
from lexicon.arabic.article import find_word_resembling_article
from lexicon.arabic.normalise import collapse_long_runs, normalise_characters, strip_marks
from lexicon.arabic.tokenise import EMOJI, tokenise
from lexicon.edits import Edit, replace_score
from lexicon.entries import SCORED_KINDS, Entry, Kind
from lexicon.evidence import Usage
from lexicon.models import ChangeSet
from lexicon.services.proposals import save_or_propose

_MAX_WORD_LENGTH = 200


def _infer_kind(term: str) -> Kind:
    """Return the kind of a new entry for `term`: EMOJI for a single emoji, and SENTIMENT otherwise."""
    return Kind.EMOJI if list(tokenise([term]).types) == [EMOJI] else Kind.SENTIMENT


def _infer_head_word(word: str) -> str:
    """Return `word` without marks, elongation and clitics, preserving letters that only resemble the article."""
    word = collapse_long_runs(normalise_characters(strip_marks(word)))
    return find_word_resembling_article(word) or strip_clitics(word)


@allow_roles(*ALL_ROLES)
def edit_term(request: Request) -> HttpResponse:
    """Show the editor for the entry `key` in the query, or for a new entry for `word`.

    The new entry's term is `word` without its clitics, unless the query has `whole`. A POST saves the edit if the
    query has `save`, and otherwise previews it.
    """
    scoring_context = resolve_scoring_context(request)
    entries = scoring_context.workbench.snapshot.entries
    entry_key = request.GET.get("key")
    if entry_key and entry_key not in entries:
        raise Http404
    entry = entries[entry_key] if entry_key else None
    word = request.GET.get("word", "")[:_MAX_WORD_LENGTH]
    term = strip_marks(word) if "whole" in request.GET else _infer_head_word(word)
    reference_score = None if entry else find_reference_score(term)
    # Without a reference score none is selected, so that the form cannot be saved until the user selects one.
    initial = {} if entry else {"term": term, "score": reference_score or None, "pos": infer_pos(term, word)}
    form = TermForm(request.POST or None, entry, scoring_context, request.user.is_linguist, initial=initial)
    context: dict[str, Any] = {
        "form": form,
        "entry": entry,
        "scoring_context": scoring_context,
        "word": word,
        "is_scored": not entry or entry.kind in SCORED_KINDS,
    }
    if request.method == "POST":
        handle_post = _save_edit if "save" in request.GET else _preview_edit
        return handle_post(request, scoring_context, form, context)
    if scoring_context.dataset and (entry or term):
        context["label_counts"] = _count_matching_labels(
            scoring_context, entry or Entry("", term, kind=_infer_kind(term))
        )
    context["reference_score"] = reference_score
    return render(request, "analysis/editor.html", context)


def _count_matching_labels(scoring_context: ScoringContext, entry: Entry) -> Usage:
    """Count the labels of the working reviews that match `entry`, or that would match it if it has no key yet."""
    evidence = DatasetEvidence(scoring_context)
    if entry.key:
        return evidence.count_labels(evidence.find_reviews_matching(entry.key))
    # A new entry matches the reviews whose scores change when it is added with a non-zero score.
    rescored_texts = scoring_context.rescore_for_edits([Edit(None, replace_score(entry, 1))], None)
    is_changed = rescored_texts.scores != scoring_context.scored_texts.scores
    return evidence.count_labels(np.flatnonzero(is_changed & scoring_context.corpus.working))


def _preview_edit(
    request: Request, scoring_context: ScoringContext, form: TermForm, context: dict[str, Any]
) -> HttpResponse:
    """Render how many reviews the edit would fix and break, or list those reviews if the query has `see`."""
    if form.is_valid() and scoring_context.dataset:
        edit = form.build_edit(scoring_context.workbench.snapshot, kind=_infer_kind(form.cleaned_data["term"]))
        before = scoring_context.scored_texts
        after = scoring_context.rescore_for_edits([edit], form.cleaned_data["target"])
        if "see" in request.GET:
            page_context = paginate_changed_reviews(request, scoring_context, before, after)
            return render(request, "analysis/changed_reviews.html", page_context)
        context["impact"] = scoring_context.compute_impact(before, after)
    return render(request, "analysis/editor.html#effect", context)


def _save_edit(
    request: Request, scoring_context: ScoringContext, form: TermForm, context: dict[str, Any]
) -> HttpResponse:
    """Save the edit, or create a proposal if the user is not a linguist. On an error, render the editor again."""
    edit = form.validate_edit(scoring_context.workbench, kind=_infer_kind(request.POST.get("term", "")))
    if edit is None:
        return render(request, "analysis/editor.html", context)
    dataset = scoring_context.dataset
    before = scoring_context.scored_texts if dataset else None
    try:
        with transaction.atomic():
            target = form.cleaned_data["target"] or scoring_context.get_or_create_domain_lexicon(request.user)
            result = save_or_propose(
                lexicon=target,
                edit=edit,
                author=request.user,
                reason=form.cleaned_data["reason"],
                dataset_id=dataset.pk if dataset else None,
                review_id=get_int_param(request.GET, "review"),
            )
    except InputError as error:
        form.add_error(None, render_message(error.message))
        return render(request, "analysis/editor.html", context)
    is_saved = isinstance(result, ChangeSet)
    context |= {"result": result, "edit": edit, "is_saved": is_saved}
    if before and is_saved:
        context["impact"] = scoring_context.compute_impact(before, scoring_context.reload(target).scored_texts)
    return trigger_client_event(render(request, "analysis/editor_result.html", context), "lexicon-changed")
