"""The pages that upload a review file, preview how it is read, and start its import."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext

from annotation.forms.imports import ColumnsForm, DatasetForm, LabelMappingForm
from annotation.imports import bad_rows, batches, import_files, review_imports, review_reader
from annotation.imports.import_files import ImportFile
from annotation.models import Dataset
from annotation.views.datasets import get_dataset_or_404
from arsa_site.accounts.access import Request, allow_roles
from arsa_site.accounts.models import Role
from arsa_site.core.errors import InputError
from arsa_site.uploads.forms import LayoutForm, UploadForm
from arsa_site.uploads.models import Upload
from arsa_site.web.downloads import build_table_response
from arsa_site.web.shortcuts import get_int_param
from arsa_site.web.template_filters import render_message


def _get_target_dataset(request: Request) -> Dataset | None:
    """Return the dataset that the query parameter `into` names, or None if the import creates a dataset."""
    dataset_id = get_int_param(request.GET, "into")
    return get_dataset_or_404(dataset_id) if dataset_id else None


@allow_roles(Role.ADMIN)
def upload_reviews(request: Request) -> HttpResponse:
    """Show the upload form. On POST, store a readable file and redirect to its preview."""
    target_dataset = _get_target_dataset(request)
    form = UploadForm(request.POST or None, request.FILES or None)
    if upload := form.store(request.user, review_reader.HEADERS.is_header):
        query = {"into": target_dataset.pk} if target_dataset else None
        return redirect(reverse("preview_reviews", args=[upload.pk], query=query))
    return render(request, "annotation/upload.html", {"form": form, "import_target": target_dataset})


@allow_roles(Role.ADMIN)
def preview_reviews(request: Request, pk: int) -> HttpResponseBase:
    """Show how the upload `pk` is read with the posted columns and label mapping.

    A POST with `start` starts the import if all forms are valid. One with `report` downloads the rows to be skipped.
    """
    upload = get_object_or_404(Upload, pk=pk, owner=request.user, is_claimed=False)
    target_dataset = _get_target_dataset(request)
    previous_dataset = batches.find_dataset_by_file_hash(upload, target_dataset)
    is_start_requested = "start" in request.POST
    import_annotators = "no_annotators" not in request.POST
    layout_form = LayoutForm(request.GET)
    dataset_form = DatasetForm(
        request.POST if is_start_requested else None,
        initial={"name": Path(upload.name).stem[:120]} | request.POST.dict(),
    )
    context: dict[str, Any] = {
        "upload": upload,
        "layout": layout_form,
        "dataset_form": dataset_form,
        "previous_import": previous_dataset,
        "import_target": target_dataset,
    }
    try:
        table = layout_form.open_table(upload, review_reader.HEADERS.is_header, skip_bad_rows=True)
        needs_text = target_dataset is None
        columns_form = ColumnsForm(request.POST or None, table, needs_text=needs_text)
        context |= {"table": table, "columns": columns_form, "has_votes": import_files.find_label_layout(table)}
        if not columns_form.is_bound:
            columns_form.initial = asdict(import_files.infer_columns(table, needs_text=needs_text))
        columns = columns_form.columns
        if columns is None:
            return render(request, "annotation/preview.html", context)
        file = ImportFile.from_table(table, columns, with_annotators=import_annotators)
        if "report" in request.POST:
            return _download_skipped_rows(upload, file)

        is_file_accepted = previous_dataset is None or "again" in request.POST
        can_start = is_start_requested and (target_dataset or (dataset_form.is_valid() and is_file_accepted))
        if can_start and columns.label is None:  # there is no label to map, so the rows need not be read
            value_counts, is_complete = Counter[str](), False
        else:
            value_counts, is_complete = review_imports.count_preview_labels(file)
        inferred_mapping = file.build_label_mapping(
            value_counts, {}, batches.get_previous_label_mapping(target_dataset)
        )
        mapping_form = LabelMappingForm(request.POST, value_counts, inferred_mapping)
        context |= {
            "file": file,
            "labels": mapping_form,
            "review_count": value_counts.total(),
            "is_complete": is_complete,
        }
        if can_start and mapping_form.is_valid():
            job = review_imports.start_import(
                upload=upload,
                layout=layout_form.get_layout() | {"skip_bad_rows": "skip_bad_rows" in request.POST},
                columns=columns,
                label_polarities=mapping_form.mapping,
                owner=request.user,
                target_dataset=target_dataset,
                update_existing=target_dataset is not None and request.POST.get("mode") == "update",
                import_annotators=import_annotators,
                **({} if target_dataset else dataset_form.cleaned_data),
            )
            return redirect(job)
    except InputError as error:
        context["error"] = render_message(error.message)
    return render(request, "annotation/preview.html", context)


def _download_skipped_rows(upload: Upload, file: ImportFile) -> HttpResponseBase:
    """Read the whole `file`, and return its invalid rows and its rows without text as a CSV file."""
    for _row in file.iter_rows():  # iterating records the skipped rows
        pass
    rows = bad_rows.iter_report_rows(bad_rows.build_report(file), gettext)
    return build_table_response(f"{upload} skipped", "csv", bad_rows.REPORT_COLUMNS, rows)
