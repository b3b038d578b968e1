"""Views that list and create lexicons, and list and bulk-edit the entries of one lexicon."""

from typing import TypedDict

from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from arsa_site.accounts.access import ALL_ROLES, LEXICON_CREATOR_ROLES, Request, allow_roles
from arsa_site.accounts.models import Role
from arsa_site.core.errors import InputError
from arsa_site.web.pagination import get_page
from arsa_site.web.shortcuts import redirect_to_next
from arsa_site.web.template_filters import render_message
from lexicon.checks.flags import Flag
from lexicon.edits import apply_rewrites
from lexicon.entries import Entry, Form
from lexicon.evidence import Usage
from lexicon.forms.lexicons import LexiconForm
from lexicon.forms.table import BulkForm, EntryFilterForm
from lexicon.models import Action, EntryVersion, Lexicon
from lexicon.services import change_sets
from lexicon.services.builtin_lexicons import get_default_lexicon
from lexicon.services.workbench import Workbench
from lexicon.views.saving import confirm_then_save
from lexicon.views.shared import get_workbench, render_lexicon_page

MAX_DISPLAYED_FORMS = 6


class EntryRow(TypedDict):
    """The template context of one row of the entry table."""

    entry: Entry
    forms: tuple[Form, ...]  # at most `MAX_DISPLAYED_FORMS`
    hidden_form_count: int  # the number of forms that are not displayed
    flags: list[Flag]
    usage: Usage | None


@allow_roles(*ALL_ROLES)
def list_lexicons(request: Request) -> HttpResponse:
    """List the lexicons, each with the number of entries that it defines and does not inherit."""
    lexicons = Lexicon.objects.filter_ready().select_related("parent").order_by("builtin", "pk")
    current_versions = EntryVersion.objects.filter(replaced_in=None).values_list("lexicon")
    entry_counts = dict(current_versions.annotate(entry_count=Count("pk", filter=Q(inherits=False, deleted=False))))
    rows = [(lexicon, entry_counts.get(lexicon.pk, 0)) for lexicon in lexicons]
    return render(request, "lexicon/list.html", {"lexicons": rows})


@allow_roles(*LEXICON_CREATOR_ROLES)
def create_lexicon(request: Request) -> HttpResponse:
    """Create a lexicon that inherits all its entries from the chosen parent."""
    form = LexiconForm(request.POST or None, initial={"parent": get_default_lexicon().pk})
    if form.is_valid():
        try:
            return redirect(change_sets.create_child_lexicon(**form.cleaned_data, author=request.user))
        except InputError as error:
            form.add_error(None, render_message(error.message))
    return render(request, "lexicon/new.html", {"form": form})


@allow_roles(*ALL_ROLES)
def list_entries(request: Request, pk: int) -> HttpResponse:
    """Render one page of the filtered entry table. An htmx search request receives only the results."""
    form = EntryFilterForm(request.GET)
    workbench = _get_workbench_for_filters(request, pk, form)
    page = get_page(request, workbench.search_entries(**form.filters))
    return render_lexicon_page(
        request,
        "table.html#results" if request.htmx.target == "div#results" else "table.html",
        workbench,
        form=form,
        has_filters=any(value for name, value in form.filters.items() if name != "q"),
        bulk_form=BulkForm(),
        page=page,
        rows=[build_entry_row(workbench, entry) for entry in page.items],
    )


def build_entry_row(workbench: Workbench, entry: Entry) -> EntryRow:
    return EntryRow(
        entry=entry,
        forms=entry.forms[:MAX_DISPLAYED_FORMS],
        hidden_form_count=max(len(entry.forms) - MAX_DISPLAYED_FORMS, 0),
        flags=workbench.list_entry_flags(entry, include_forms=False),
        usage=workbench.usage.get(entry.key),
    )


@allow_roles(Role.LINGUIST)
@require_POST
def edit_in_bulk(request: Request, pk: int) -> HttpResponse:
    """After confirmation, apply one change to the entries in `key` or, with `all`, to all that match the filters."""
    workbench = get_workbench(request, pk)
    if request.POST.get("all"):
        filter_form = EntryFilterForm(request.GET)
        entries = _get_workbench_for_filters(request, pk, filter_form).search_entries(**filter_form.filters)
        keys = [entry.key for entry in entries]
    else:
        keys = request.POST.getlist("key")
    bulk_form = BulkForm(request.POST)
    return_url = workbench.lexicon.get_absolute_url()
    if not bulk_form.is_valid() or not keys:
        messages.error(request, _("Select at least one entry and choose an action."))
        return redirect_to_next(request, return_url)
    edits = apply_rewrites(workbench.snapshot, [dict.fromkeys(keys, bulk_form.rewrite)])
    return confirm_then_save(request, workbench, edits, Action.BULK, return_url=return_url)


def _get_workbench_for_filters(request: Request, pk: int, form: EntryFilterForm) -> Workbench:
    """Return a workbench that uses the session's dataset only if a filter needs one, because scoring it is slow."""
    filters = form.filters
    needs_dataset = filters.get("use") or filters.get("order") == "use" or filters.get("flag")
    return get_workbench(request, pk, use_session_dataset=bool(needs_dataset))
