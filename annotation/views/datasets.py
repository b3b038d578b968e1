"""The pages that list datasets, and browse and export their reviews."""

from collections import Counter
from typing import Any

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from annotation.datasets.filters import filter_reviews
from annotation.datasets.label_counts import get_label_counts
from annotation.exports import review_rows
from annotation.forms.reviews import ExportForm, ReviewFilterForm
from annotation.models import Dataset
from arsa_site.accounts.access import ANALYST_ROLES, Request, allow_roles
from arsa_site.accounts.models import Role
from arsa_site.core.errors import InputError
from arsa_site.web.downloads import build_table_response
from arsa_site.web.pagination import get_page
from arsa_site.web.shortcuts import get_first_error
from arsa_site.web.template_filters import format_count, render_message
from lexicon.views.shared import set_session_dataset

_RECENT_CAMPAIGN_COUNT = 5


def get_dataset_or_404(pk: int) -> Dataset:
    """Return the published dataset `pk`, or raise Http404."""
    return get_object_or_404(Dataset.objects.filter_ready(), pk=pk)


@allow_roles(*ANALYST_ROLES)
def list_datasets(request: Request) -> HttpResponse:
    """List the published datasets, newest first."""
    datasets = Dataset.objects.filter_ready().select_related("scheme").order_by("-pk")
    return render(request, "annotation/datasets.html", {"page": get_page(request, datasets)})


@allow_roles(*ANALYST_ROLES)
def show_dataset(request: Request, pk: int) -> HttpResponse:
    """List the working reviews that match the query string or, with `held_out`, the held-out reviews, unfiltered.

    Counting the matches scans every review, so the page requests that number separately, with the parameter `count`.
    """
    dataset = get_dataset_or_404(pk)
    held_out = "held_out" in request.GET
    form = ReviewFilterForm({} if held_out else request.GET, dataset)
    reviews = filter_reviews(dataset, **form.filters).filter(held_out=held_out)
    if "count" in request.GET:
        return HttpResponse(format_count(reviews.count()))
    set_session_dataset(request, dataset.pk)
    context: dict[str, Any] = {
        "dataset": dataset,
        "form": form,
        "page": get_page(request, reviews.select_related("label").defer("search_key", "extra")),
        "is_held_out_view": held_out,
        "export_form": ExportForm(),
    }
    if request.htmx.target == "div#results":
        return render(request, "annotation/dataset.html#results", context)
    label_counts = get_label_counts(dataset)
    working_counts = Counter({count.label: count.review_count for count in label_counts if not count.held_out})
    context |= {
        "labels": working_counts.items(),
        "held_out_count": dataset.review_count - working_counts.total(),
        "campaigns": dataset.campaigns.filter_ready().only("name", "dataset").order_by("-pk")[:_RECENT_CAMPAIGN_COUNT],
    }
    return render(request, "annotation/dataset.html", context)


@allow_roles(Role.ADMIN)
def export_reviews(request: Request, pk: int) -> HttpResponseBase:
    """Return the reviews that match the query string as a file. The default is their final labels in XLSX."""
    dataset = get_dataset_or_404(pk)
    form = ExportForm({"labels": review_rows.FINAL_LABELS, "format": "xlsx"} | request.GET.dict())
    if not form.is_valid():
        messages.error(request, get_first_error(form))
        return redirect(dataset)
    options = form.cleaned_data
    filters = ReviewFilterForm(request.GET, dataset).filters
    reviews = review_rows.select_export_reviews(dataset, split=options["split"], **filters)
    try:
        table = review_rows.build_export_table(dataset, reviews, options["labels"], real_names=options["real_names"])
        return build_table_response(dataset.name, options["format"], table.columns, table.rows)
    except InputError as error:
        messages.error(request, render_message(error.message))
        return redirect(dataset)
