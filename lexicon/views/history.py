"""Views that list, show, revert, compare, release and export a lexicon's revisions."""

from django.contrib import messages
from django.db.models import Prefetch
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from arsa_site.accounts.access import ALL_ROLES, ANALYST_ROLES, Request, allow_roles
from arsa_site.accounts.models import Role
from arsa_site.core.errors import InputError
from arsa_site.web.downloads import build_download_response
from arsa_site.web.pagination import get_page
from arsa_site.web.shortcuts import get_first_error
from arsa_site.web.template_filters import render_message
from lexicon.edits import diff_snapshots
from lexicon.forms.lexicons import ReleaseForm
from lexicon.models import (
    Action,
    ChangeSet,
    EntryVersion,
    LexiconRevisions,
    Release,
    as_lexicon_revisions,
    get_revision_number,
)
from lexicon.services import change_sets, exports, revisions
from lexicon.services.workbench import Workbench
from lexicon.views.saving import confirm_then_save
from lexicon.views.shared import get_workbench, render_lexicon_page

MAX_INLINE_EDITS = 3  # the history lists the edits of a change set with up to this many
MAX_DISPLAYED_CHILDREN = 5
_MAX_REFERENCE_DIGITS = 12  # a longer number could overflow the database's integer type


def get_revisions_or_404(workbench: Workbench, reference: str) -> LexiconRevisions:
    """Resolve `reference`: a revision number, "release-ID", or "" for the current revision."""
    if not reference:
        return workbench.lexicon_revisions
    number = reference.removeprefix("release-")
    if not number.isdecimal() or len(number) > _MAX_REFERENCE_DIGITS:
        raise Http404
    if reference.startswith("release-"):
        release = get_object_or_404(Release, lexicon=workbench.lexicon, pk=number)
        return as_lexicon_revisions(release.lexicon_revisions)
    change_set = get_object_or_404(ChangeSet, lexicon=workbench.lexicon, revision=number)
    return as_lexicon_revisions(change_set.lexicon_revisions)


@allow_roles(*ALL_ROLES)
def list_change_sets(request: Request, pk: int) -> HttpResponse:
    """List a lexicon's change sets and releases, newest first."""
    workbench = get_workbench(request, pk)
    lexicon = workbench.lexicon
    inline_versions = EntryVersion.objects.filter(change_set__edit_count__lte=MAX_INLINE_EDITS).order_by("pk")
    history = lexicon.change_sets.select_related("author", "reverts").order_by("-revision")
    history = history.prefetch_related(Prefetch("versions", inline_versions, to_attr="inline_versions"), "reverted_by")
    return render_lexicon_page(
        request,
        "history.html",
        workbench,
        page=get_page(request, history),
        releases=lexicon.releases.select_related("author").order_by("-pk"),
        children=lexicon.children.filter(is_ready=True, builtin="").order_by("pk")[:MAX_DISPLAYED_CHILDREN],
    )


@allow_roles(*ALL_ROLES)
def show_change_set(request: Request, pk: int, revision: int) -> HttpResponse:
    """List the edits of one change set."""
    workbench = get_workbench(request, pk, use_session_dataset=False)
    change_set = get_object_or_404(ChangeSet, lexicon=workbench.lexicon, revision=revision)
    page = get_page(request, change_set.versions.order_by("pk"))
    edits = [version.edit for version in page.items]
    return render_lexicon_page(request, "change_set.html", workbench, change_set=change_set, page=page, edits=edits)


@allow_roles(Role.LINGUIST)
def revert_change_set(request: Request, pk: int, revision: int) -> HttpResponse:
    """Revert a change set after confirmation. Edits that overwrite later changes need the `everything` parameter."""
    workbench = get_workbench(request, pk)
    change_set = get_object_or_404(ChangeSet, lexicon=workbench.lexicon, revision=revision)
    plan = change_sets.plan_revert(change_set)
    include_conflicts = "everything" in request.GET
    return confirm_then_save(
        request,
        workbench,
        plan.list_edits(include_conflicts=include_conflicts),
        Action.REVERT,
        return_url=reverse("history", args=[pk]),
        extra_context={
            "conflicting_edits": [] if include_conflicts else plan.conflicting_edits,
            "reverted_change_set": change_set,
        },
        reverts=change_set,
    )


@allow_roles(*ALL_ROLES)
def compare_revisions(request: Request, pk: int) -> HttpResponse:
    """List the differences between the revisions `from` (default: the first) and `to` (default: the current one)."""
    workbench = get_workbench(request, pk)
    old_revisions = get_revisions_or_404(workbench, request.GET.get("from", "1"))
    new_revisions = get_revisions_or_404(workbench, request.GET.get("to", ""))
    edits = diff_snapshots(revisions.load_snapshot(old_revisions), revisions.load_snapshot(new_revisions))
    page = get_page(request, edits)
    return render_lexicon_page(
        request,
        "compare.html",
        workbench,
        page=page,
        edits=page.items,
        edit_count=len(edits),
        old_revision=get_revision_number(old_revisions),
        new_revision=get_revision_number(new_revisions),
    )


@allow_roles(Role.LINGUIST)
@require_POST
def create_release(request: Request, pk: int) -> HttpResponse:
    """Create a release of the posted `revision`, by default the current one."""
    workbench = get_workbench(request, pk, use_session_dataset=False)
    form = ReleaseForm(request.POST)
    if not form.is_valid():
        messages.error(request, get_first_error(form))
        return redirect("history", pk)
    lexicon_revisions = get_revisions_or_404(workbench, request.POST.get("revision", ""))
    try:
        change_sets.create_release(
            lexicon=workbench.lexicon,
            name=form.cleaned_data["name"],
            lexicon_revisions=lexicon_revisions,
            author=request.user,
        )
    except InputError as error:
        messages.error(request, render_message(error.message))
    else:
        messages.success(request, _("Release created. Download it under “Releases”."))
    return redirect("history", pk)


@allow_roles(*ANALYST_ROLES)
def download_lexicon(request: Request, pk: int) -> HttpResponseBase:
    """Download the revision in the `revision` parameter (default: the current one) in `format` (default: XLSX)."""
    workbench = get_workbench(request, pk, use_session_dataset=False)
    extension = request.GET.get("format", "xlsx")
    if extension not in exports.FILE_EXTENSIONS:
        raise Http404
    try:
        return build_export_response(workbench, request.GET.get("revision", ""), extension)
    except InputError as error:
        messages.error(request, render_message(error.message))
        return redirect("history", pk)


def build_export_response(workbench: Workbench, reference: str, extension: str) -> HttpResponseBase:
    """Return the revision `reference` (see `get_revisions_or_404`) as a download in the format `extension`."""
    lexicon_revisions = get_revisions_or_404(workbench, reference)
    file_name = f"{workbench.lexicon} r{get_revision_number(lexicon_revisions)}.{extension}"
    return build_download_response(file_name, exports.export_lexicon(lexicon_revisions, extension))
