"""Views that create, show, edit, delete, comment on, merge and split entries."""

from dataclasses import replace
from typing import NamedTuple

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from arsa_site.accounts.access import ALL_ROLES, Request, allow_roles
from arsa_site.accounts.models import Role
from arsa_site.core.errors import InputError
from arsa_site.web.shortcuts import get_first_error, redirect_to_next
from arsa_site.web.template_filters import render_message
from lexicon import edits
from lexicon.arabic.normalise import compute_search_key
from lexicon.edits import Edit
from lexicon.entries import Entry
from lexicon.forms.entries import CommentForm, EntryForm, QuickEditForm, RowForm, SplitForm
from lexicon.models import Action, ChangeSet, Comment, EntryVersion, Proposal
from lexicon.services.proposals import save_or_propose
from lexicon.services.workbench import Workbench
from lexicon.views.flags import build_flag_rows
from lexicon.views.lexicons import build_entry_row
from lexicon.views.saving import confirm_then_save, report_save_result, save_edits
from lexicon.views.shared import get_entry_or_404, get_workbench, render_lexicon_page

MAX_MERGED_ENTRIES = 6
MAX_DISPLAYED_VERSIONS = 50


class _Submission(NamedTuple):
    """The outcome of submitting an entry form. If `is_accepted` is false, the form is unbound or has errors."""

    is_accepted: bool
    result: ChangeSet | Proposal | None = None  # also None for an accepted form that changed nothing


def _submit_entry_form(request: Request, workbench: Workbench, form: QuickEditForm) -> _Submission:
    """Validate `form`, and save its edit as a change set or, if the user is not a linguist, as a proposal."""
    edit = form.validate_edit(workbench)
    if edit is None:
        return _Submission(is_accepted=False)
    reason = form.cleaned_data["reason"]
    try:
        result = save_or_propose(lexicon=workbench.lexicon, edit=edit, author=request.user, reason=reason)
    except InputError as error:
        form.add_error(None, render_message(error.message))
        return _Submission(is_accepted=False)
    return _Submission(is_accepted=True, result=result)


@allow_roles(*ALL_ROLES)
def create_entry(request: Request, pk: int) -> HttpResponse:
    """Add or propose an entry. The `term` query parameter prefills the head word."""
    workbench = get_workbench(request, pk, use_session_dataset=False)
    form = EntryForm(request.POST or None, None, initial={"term": request.GET.get("term", "")})
    is_accepted, result = _submit_entry_form(request, workbench, form)
    if not is_accepted:
        return render_lexicon_page(request, "new_entry.html", workbench, form=form)
    report_save_result(request, result)
    if isinstance(result, ChangeSet):
        return redirect("entry", pk, result.versions.get().key)
    return redirect("proposals", pk)


@allow_roles(*ALL_ROLES)
def show_entry(request: Request, pk: int, key: str) -> HttpResponse:
    """Show an entry with its flags, comments and history, and process its form. A deleted entry has only history."""
    workbench = get_workbench(request, pk)
    history = EntryVersion.objects.filter(lexicon__in=workbench.chain, key=key).order_by("-pk")
    history = history.select_related("change_set__author", "change_set__lexicon")[:MAX_DISPLAYED_VERSIONS]
    if key not in workbench.snapshot.entries and history:
        return render_lexicon_page(
            request, "deleted_entry.html", workbench, history=history, submitted_data=request.POST
        )
    entry = get_entry_or_404(workbench, key)
    form = EntryForm(request.POST or None, entry)
    is_accepted, result = _submit_entry_form(request, workbench, form)
    if is_accepted:
        report_save_result(request, result)
        return redirect("entry", pk, key)
    # Each unconfirmed synonym is listed with the entries that have it as their head word.
    unconfirmed_synonyms = [
        (synonym, workbench.catalogue.list_head_entries(spelling))
        for spelling, synonym in workbench.catalogue.indexed_entries[key].form_spellings
        if not synonym.confirmed
    ]
    return render_lexicon_page(
        request,
        "entry.html",
        workbench,
        entry=entry,
        source_lexicon=workbench.chain[entry.layer],
        form=form,
        flags=build_flag_rows(workbench, workbench.list_entry_flags(entry)),
        unconfirmed_synonyms=unconfirmed_synonyms,
        history=history,
        comments=Comment.objects.filter(lexicon__in=workbench.chain, key=key).select_related("author").order_by("pk"),
    )


@allow_roles(Role.LINGUIST)
def edit_entry_row(request: Request, pk: int, key: str) -> HttpResponse:
    """Render an entry's table row as an inline form, or as a normal row once the form is saved or cancelled."""
    workbench = get_workbench(request, pk, use_session_dataset=False)
    form = RowForm(request.POST or None, get_entry_or_404(workbench, key), auto_id=False)
    if "cancel" not in request.GET and not _submit_entry_form(request, workbench, form).is_accepted:
        return render_lexicon_page(request, "row_form.html", workbench, form=form)
    workbench = Workbench(workbench.lexicon, workbench.dataset_id)  # load the revision that was just saved
    row = build_entry_row(workbench, get_entry_or_404(workbench, key))
    return render_lexicon_page(request, "table.html#row", workbench, row=row, has_focus=True)


@allow_roles(Role.LINGUIST)
@require_POST
def delete_entry(request: Request, pk: int, key: str) -> HttpResponse:
    """Delete an entry after confirmation."""
    workbench = get_workbench(request, pk)
    deletion = Edit(get_entry_or_404(workbench, key), None)
    return_url = workbench.lexicon.get_absolute_url()
    return confirm_then_save(request, workbench, [deletion], Action.EDIT, return_url=return_url)


@allow_roles(Role.LINGUIST)
@require_POST
def confirm_or_reject_synonyms(request: Request, pk: int, key: str) -> HttpResponse:
    """Confirm or remove unconfirmed synonyms of an entry.

    A row's button submits its synonym as the value of `confirm` or `reject`. The buttons below the list submit an empty
    value, and apply to the selected synonyms in `text`.
    """
    workbench = get_workbench(request, pk, use_session_dataset=False)
    entry = get_entry_or_404(workbench, key)
    decision = "confirm" if "confirm" in request.POST else "reject"
    texts = set(filter(None, request.POST.getlist(decision))) or set(request.POST.getlist("text"))
    texts &= edits.get_unconfirmed_texts(entry)
    updated = edits.confirm_forms(entry, texts) if decision == "confirm" else edits.remove_forms(entry, texts)
    save_edits(request, workbench, [Edit(entry, updated)], Action.EDIT)
    return redirect("entry", pk, key)


@allow_roles(*ALL_ROLES)
@require_POST
def create_comment(request: Request, pk: int, key: str) -> HttpResponse:
    """Add a comment to an entry, and redirect to the entry's comments."""
    workbench = get_workbench(request, pk, use_session_dataset=False)
    entry = get_entry_or_404(workbench, key)
    form = CommentForm(request.POST, instance=Comment(lexicon=workbench.lexicon, key=entry.key, author=request.user))
    if form.is_valid():
        form.save()
    else:
        messages.error(request, get_first_error(form))
    return redirect(reverse("entry", args=[pk, key], fragment="comments"))


@allow_roles(Role.LINGUIST)
def merge_entries(request: Request, pk: int) -> HttpResponse:
    """Show entries side by side, then merge them after confirmation.

    The entries are those in the `key` parameters and those whose head word matches `with`. The form posts `head` and
    `score`, the keys of the entries whose head word and score to keep, and `drop`, the forms to remove.
    """
    workbench = get_workbench(request, pk)
    selected_keys = (request.POST if "key" in request.POST else request.GET).getlist("key")
    keys = list(selected_keys)
    if other_term := request.GET.get("with"):
        keys += [entry.key for entry in workbench.catalogue.list_head_entries(compute_search_key(other_term))]
    entries = [get_entry_or_404(workbench, key) for key in dict.fromkeys(keys)]
    if not 2 <= len(entries) <= MAX_MERGED_ENTRIES:
        messages.error(request, _("Select between two and six entries to merge."))
        if len(entries) == 1 and selected_keys:
            return redirect("entry", pk, selected_keys[0])
        return redirect_to_next(request, workbench.lexicon.get_absolute_url())
    if "head" not in request.POST:
        return render_lexicon_page(request, "merge.html", workbench, entries=entries)

    target = _select_entry(entries, request.POST.get("head"))
    score_source = _select_entry(entries, request.POST.get("score"))
    others = [entry for entry in entries if entry is not target]
    merged = edits.remove_forms(edits.merge_entries(target, others), set(request.POST.getlist("drop")))
    merged = replace(merged, score=score_source.score, polarity=score_source.polarity)
    merge_edits = [Edit(target, merged), *(Edit(entry, None) for entry in others)]
    return_url = reverse("entry", args=[pk, target.key])
    return confirm_then_save(request, workbench, merge_edits, Action.MERGE, return_url=return_url)


def _select_entry(entries: list[Entry], key: str | None) -> Entry:
    """Return the entry with `key`, or the first of `entries` if none has it."""
    return next((entry for entry in entries if entry.key == key), entries[0])


@allow_roles(Role.LINGUIST)
def split_entry(request: Request, pk: int, key: str) -> HttpResponse:
    """Move selected forms of an entry to a new entry after confirmation."""
    workbench = get_workbench(request, pk)
    entry = get_entry_or_404(workbench, key)
    form = SplitForm(request.POST or None, entry)
    if not form.is_valid():
        return render_lexicon_page(request, "split.html", workbench, entry=entry, form=form)
    split_edits = edits.split_entry(workbench.snapshot, entry, **form.cleaned_data)
    return confirm_then_save(request, workbench, split_edits, Action.SPLIT, return_url=reverse("entry", args=[pk, key]))
