"""Views that upload a lexicon file, preview how it is parsed, and start its import."""

from pathlib import Path
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from arsa_site.accounts.access import LEXICON_CREATOR_ROLES, Request, allow_roles
from arsa_site.core.errors import InputError
from arsa_site.uploads.forms import LayoutForm, UploadForm
from arsa_site.uploads.models import Upload
from arsa_site.web.shortcuts import get_int_param
from arsa_site.web.template_filters import render_message
from lexicon.formats.columns import HEADERS, infer_columns
from lexicon.formats.reader import read_entries
from lexicon.forms.lexicons import ColumnsForm, LexiconForm
from lexicon.models import Lexicon
from lexicon.services import imports


def _get_target_lexicon(request: Request) -> Lexicon | None:
    """Return the editable lexicon in the `into` query parameter, or None if the import creates a new lexicon."""
    lexicon_id = get_int_param(request.GET, "into")
    return get_object_or_404(Lexicon.objects.filter_editable(), pk=lexicon_id) if lexicon_id else None


@allow_roles(*LEXICON_CREATOR_ROLES)
def upload_lexicon(request: Request) -> HttpResponse:
    """Store an uploaded file, and redirect to its preview."""
    form = UploadForm(request.POST or None, request.FILES or None)
    target = _get_target_lexicon(request)
    if upload := form.store(request.user, HEADERS.is_header):
        return redirect(reverse("preview_lexicon", args=[upload.pk], query={"into": target.pk} if target else None))
    return render(request, "lexicon/upload.html", {"form": form, "import_target": target})


@allow_roles(*LEXICON_CREATOR_ROLES)
def preview_import(request: Request, pk: int) -> HttpResponse:
    """Preview the import of the upload `pk`, and start it if `start` is posted.

    A POST without `start` refreshes the preview for a new choice of columns. A file that has already been imported
    as a lexicon can only become a second lexicon if `again` is also posted.
    """
    upload = get_object_or_404(Upload, pk=pk, owner=request.user, is_claimed=False)
    target = _get_target_lexicon(request)
    layout_form = LayoutForm(request.GET)
    is_starting = "start" in request.POST
    # During a refresh the form is unbound, so that it keeps the user's input without displaying errors.
    lexicon_form = LexiconForm(
        request.POST if is_starting else None,
        initial={"name": Path(upload.name).stem[:120]} | request.POST.dict(),
    )
    duplicate = imports.find_lexicon_by_file_hash(upload) if target is None else None
    context: dict[str, Any] = {
        "upload": upload,
        "layout": layout_form,
        "import_target": target,
        "lexicon_form": lexicon_form,
        "previous_import": duplicate,
    }
    # Each step adds its result to the context, so that the page displays the steps that precede an error.
    try:
        table = layout_form.open_table(upload, HEADERS.is_header)
        columns_form = ColumnsForm(request.POST or None, table, initial=infer_columns(table))
        context |= {"table": table, "columns": columns_form}
        columns = columns_form.columns
        lexicon_file = read_entries(table, columns)
        context["file"] = lexicon_file
        is_new_or_confirmed = duplicate is None or "again" in request.POST
        if is_starting and (target or (lexicon_form.is_valid() and is_new_or_confirmed)):
            options = (
                {"into": target, "overwrite": "overwrite" in request.POST} if target else lexicon_form.cleaned_data
            )
            job = imports.start_import(
                upload=upload, layout=layout_form.get_layout(), columns=columns, owner=request.user, **options
            )
            return redirect(job)
        if target:
            context["import_diff"] = imports.compute_import_diff(target, lexicon_file)
    except InputError as error:
        context["error"] = render_message(error.message)
    return render(request, "lexicon/preview.html", context)
