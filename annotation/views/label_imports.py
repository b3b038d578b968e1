"""The pages that upload a file of annotators' labels, preview how it is read, and start its import."""

from pathlib import Path
from typing import Any

import numpy as np
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotation.forms.campaigns import LabelImportForm
from annotation.imports import label_imports, label_layout
from annotation.imports.label_reader import read_labels
from arsa_site.accounts.access import Request, allow_roles
from arsa_site.accounts.models import Role
from arsa_site.core.errors import InputError
from arsa_site.uploads.forms import LayoutForm, UploadForm
from arsa_site.uploads.models import Upload
from arsa_site.web.template_filters import render_message


@allow_roles(Role.ADMIN)
def upload_labels(request: Request) -> HttpResponse:
    """Show the upload form. On POST, store a readable file and redirect to its preview."""
    form = UploadForm(request.POST or None, request.FILES or None)
    if upload := form.store(request.user, label_layout.is_header):
        return redirect("preview_labels", upload.pk)
    return render(request, "annotation/upload_labels.html", {"form": form})


@allow_roles(Role.ADMIN)
def preview_labels(request: Request, pk: int) -> HttpResponse:
    """Show the annotators and labels in the upload `pk`. On POST, start its import.

    Importing the same file a second time requires the parameter `again`.
    """
    upload = get_object_or_404(Upload, pk=pk, owner=request.user, is_claimed=False)
    layout_form = LayoutForm(request.GET)
    form = LabelImportForm(request.POST or None, initial={"name": Path(upload.name).stem[:120]})
    previous_campaign = label_imports.find_campaign_by_file_hash(upload)
    context: dict[str, Any] = {
        "upload": upload,
        "layout": layout_form,
        "form": form,
        "previous_import": previous_campaign,
    }
    try:
        table = layout_form.open_table(upload, label_layout.is_header)
        context["table"] = table
        columns = label_layout.infer_layout(table)
        ratings = read_labels(table, columns).ratings
        context |= {
            "description": columns.describe(table),
            "annotators": _count_votes(ratings.annotator_names, ratings.annotator_indices),
            "labels": _count_votes(ratings.label_names, ratings.label_indices),
        }
        if form.is_valid() and (previous_campaign is None or "again" in request.POST):
            job = label_imports.start_import(
                upload=upload,
                layout=layout_form.get_layout(),
                columns=columns,
                ratings=ratings,
                owner=request.user,
                **form.cleaned_data,
            )
            return redirect(job)
    except InputError as error:
        context["error"] = render_message(error.message)
    return render(request, "annotation/preview_labels.html", context)


def _count_votes(names: list[str], indices: np.ndarray) -> list[tuple[str, int]]:
    """Pair each of `names` with its number of votes. `indices` has one index into `names` for each vote."""
    return list(zip(names, np.bincount(indices).tolist(), strict=True))
