"""The API endpoints of datasets, their reviews, imports and releases, and of the public corpora."""

from collections.abc import Mapping
from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext
from rest_framework.exceptions import PermissionDenied
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api import serializers
from annotation.api.serializers import BatchOutput, DatasetOutput, DatasetReleaseSerializer, ReviewOutput, ReviewQuery
from annotation.campaigns import final_labels
from annotation.datasets.filters import NO_LABEL_ID, ReviewFilters, filter_reviews
from annotation.exports import releases, review_rows
from annotation.imports import bad_rows, batches, corpora, corpus_downloads, review_imports
from annotation.imports.review_reader import COLUMN_ROLES
from annotation.imports.undo import undo_batch
from annotation.models import Dataset, ImportBatch, Label, Review
from annotation.views.datasets import get_dataset_or_404
from arsa_site.accounts.access import ADJUDICATOR_ROLES, ADMIN_ROLES, ANALYST_ROLES
from arsa_site.api.base import (
    FILE_RESPONSE,
    JOB_RESPONSE,
    NO_CONTENT_RESPONSE,
    BaseViewSet,
    FormatQuery,
    build_job_response,
    declare_endpoint,
)
from arsa_site.core.errors import InputError
from arsa_site.core.messages import gettext_noop as _
from arsa_site.deletions.api import DeletableViewSet
from arsa_site.tables.columns import find_column
from arsa_site.uploads import services as uploads
from arsa_site.web.downloads import build_file_response, build_table_response


def build_review_filters(dataset: Dataset, query: Mapping[str, Any]) -> ReviewFilters:
    """Convert a validated `ReviewQuery` to filters: its label name to a primary key, and its column name to an index.

    Raise InputError if the label or the column does not exist.
    """
    filters = ReviewFilters()
    for name in ("q", "state", "value"):
        if name in query:
            filters[name] = query[name]
    if "column" in query:
        filters["column"] = find_column(dataset.columns, query["column"])
    if label_name := query.get("label"):
        filters["label"] = (
            NO_LABEL_ID if label_name == "none" else get_label_by_name(Label.objects.all(), label_name).pk
        )
    return filters


def get_label_by_name(labels: QuerySet[Label], name: str) -> Label:
    """Return the first of `labels` called `name`. Raise InputError, listing the valid names, if there is none."""
    if label := labels.filter(name=name).first():
        return label
    distinct_names = dict.fromkeys(label.name for label in labels)
    raise InputError(_("The label must be one of: %(names)s."), names=", ".join(distinct_names))


class DatasetsViewSet(DeletableViewSet):
    """The endpoints under `datasets/`."""

    queryset = Dataset.objects.filter_ready().order_by("pk")
    filterset_fields = ["name"]

    @declare_endpoint(ANALYST_ROLES, DatasetOutput(many=True))
    def list(self, request: Request) -> Response:
        """List the datasets"""
        return self.paginate_filtered(DatasetOutput)

    @declare_endpoint(ANALYST_ROLES, DatasetOutput)
    def retrieve(self, request: Request, pk: str) -> Response:
        """Get a dataset"""
        return Response(DatasetOutput(self.get_object()).data)

    @declare_endpoint(
        ADMIN_ROLES,
        JOB_RESPONSE,
        body=serializers.ReviewFileInput,
        route="POST import",
        parser_classes=[MultiPartParser],
    )
    def import_file(self, request: Request) -> Response:
        """Import a file of reviews into a new or existing dataset"""
        body = self.parse_body(serializers.ReviewFileInput)
        upload, layout = self.store_upload(body)
        if not body["again"] and "into" not in body:
            uploads.reject_duplicate_file(upload, batches.find_dataset_by_file_hash(upload))
        job = review_imports.start_inferred_import(
            upload=upload,
            layout={**layout, "skip_bad_rows": body["skip_bad_rows"]},
            column_names={role: body[f"{role}_column"] for role in COLUMN_ROLES},
            label_polarities=body["labels"],
            owner=self.user,
            target_dataset=body.get("into"),
            update_existing=body["update"],
            import_annotators=not body["no_annotators"],
            name=body["name"],
            source=body["source"],
            terms=body["terms"],
        )
        return build_job_response(job)

    @declare_endpoint(ADMIN_ROLES, FILE_RESPONSE, query=serializers.ReviewExportQuery, route="GET {id}/export")
    def export(self, request: Request, pk: str) -> HttpResponseBase:
        """Download the reviews and their labels"""
        dataset = get_dataset_or_404(int(pk))
        query = self.parse_query(serializers.ReviewExportQuery)
        filters = build_review_filters(dataset, query)
        reviews = review_rows.select_export_reviews(dataset, split=query.get("split", ""), **filters)
        table = review_rows.build_export_table(dataset, reviews, query["labels"], real_names=query["real_names"])
        return build_table_response(dataset.name, query["format"], table.columns, table.rows)


class DatasetScopedViewSet(BaseViewSet):
    """The base class of the endpoints under `datasets/{dataset}/`."""

    def get_dataset(self) -> Dataset:
        """Return the dataset in the URL, or raise Http404."""
        return get_dataset_or_404(self.kwargs["dataset"])


class ReviewsViewSet(DatasetScopedViewSet):
    """The endpoints under `datasets/{dataset}/reviews/`."""

    @declare_endpoint(ANALYST_ROLES, ReviewOutput(many=True), query=ReviewQuery)
    def list(self, request: Request, **url_parameters: str) -> Response:
        """Search the working reviews"""
        dataset = self.get_dataset()
        filters = build_review_filters(dataset, self.parse_query(ReviewQuery))
        reviews = filter_reviews(dataset, **filters).filter(held_out=False)
        return self.paginate(ReviewOutput, reviews.select_related("label", "imported_label").defer("search_key"))

    @declare_endpoint(ANALYST_ROLES, ReviewOutput)
    def retrieve(self, request: Request, dataset: str, pk: str) -> Response:
        """Get a review

        A held-out review must first be marked as seen.
        """
        review = get_object_or_404(self._select_review())
        if review.is_unseen_held_out:
            raise PermissionDenied(
                gettext("This review is held out. To open it anyway, send a POST request to its see/ URL.")
            )
        return Response(ReviewOutput(review).data)

    @declare_endpoint(ANALYST_ROLES, ReviewOutput, route="POST {id}/see")
    def mark_seen(self, request: Request, dataset: str, pk: str) -> Response:
        """Mark a held-out review as seen, and return it"""
        get_object_or_404(self._select_review()).mark_seen(self.user)
        return self.retrieve(request, dataset, pk)

    @declare_endpoint(
        ADJUDICATOR_ROLES, NO_CONTENT_RESPONSE, body=serializers.DecisionInput, route="POST {id}/adjudicate"
    )
    def adjudicate(self, request: Request, dataset: str, pk: str) -> Response:
        """Set a review's final label"""
        review = get_object_or_404(self._select_review())
        body = self.parse_body(serializers.DecisionInput)
        label = get_label_by_name(final_labels.get_adjudication_labels(review), body["label"])
        final_labels.adjudicate_review(review=review, label=label, actor=self.user, note=body["note"])
        return Response(status=204)

    @declare_endpoint(
        ADJUDICATOR_ROLES, NO_CONTENT_RESPONSE, body=serializers.SetAsideInput, route="POST {id}/set-aside"
    )
    def set_aside(self, request: Request, dataset: str, pk: str) -> Response:
        """Exclude a review from campaigns, analyses and exports, or restore it"""
        reviews = self._select_review()
        review = get_object_or_404(reviews)
        body = self.parse_body(serializers.SetAsideInput)
        final_labels.set_reviews_aside(dataset=review.dataset, reviews=reviews, aside=body["aside"])
        return Response(status=204)

    def _select_review(self) -> QuerySet[Review]:
        """Return a queryset that contains the review in the URL, if it belongs to the dataset in the URL."""
        return self.get_dataset().reviews.filter(pk=self.kwargs["pk"])


class ImportsViewSet(DatasetScopedViewSet):
    """The endpoints under `datasets/{dataset}/imports/`."""

    @declare_endpoint(ADMIN_ROLES, BatchOutput(many=True))
    def list(self, request: Request, dataset: str) -> Response:
        """List a dataset's imports, with notes on what was inferred and skipped"""
        import_batches = self.get_dataset().import_batches.filter(is_ready=True).defer("report").order_by("-pk")
        return self.paginate(BatchOutput, import_batches)

    @declare_endpoint(ADMIN_ROLES, FILE_RESPONSE, query=FormatQuery, route="GET {id}/skipped")
    def download_skipped_rows(self, request: Request, dataset: str, pk: str) -> HttpResponseBase:
        """Download the list of skipped rows"""
        batch = self._get_batch()
        file_format = self.parse_query(FormatQuery)["format"]
        rows = bad_rows.iter_report_rows(batch.report, gettext)
        return build_table_response(f"{batch} skipped", file_format, bad_rows.REPORT_COLUMNS, rows)

    @declare_endpoint(ADMIN_ROLES, JOB_RESPONSE, route="POST {id}/undo")
    def undo(self, request: Request, dataset: str, pk: str) -> Response:
        """Undo the latest import

        Undoing the first import removes the dataset.
        """
        return build_job_response(undo_batch(batch=self._get_batch(), actor=self.user))

    def _get_batch(self) -> ImportBatch:
        """Return the published import batch in the URL, or raise Http404."""
        return get_object_or_404(self.get_dataset().import_batches, pk=self.kwargs["pk"], is_ready=True)


class DatasetReleasesViewSet(DatasetScopedViewSet):
    """The endpoints under `datasets/{dataset}/releases/`."""

    @declare_endpoint(ADMIN_ROLES, DatasetReleaseSerializer(many=True))
    def list(self, request: Request, dataset: str) -> Response:
        """List a dataset's releases"""
        return self.paginate(DatasetReleaseSerializer, self.get_dataset().releases.order_by("-pk"))

    @declare_endpoint(ADMIN_ROLES, JOB_RESPONSE, body=DatasetReleaseSerializer)
    def create(self, request: Request, dataset: str) -> Response:
        """Create a release: an immutable ZIP archive with a data card"""
        job = releases.start_release(
            dataset=self.get_dataset(), owner=self.user, **self.parse_body(DatasetReleaseSerializer)
        )
        return build_job_response(job)

    @declare_endpoint(ADMIN_ROLES, FILE_RESPONSE, route="GET {id}/download")
    def download(self, request: Request, dataset: str, pk: str) -> HttpResponseBase:
        """Download a release"""
        release = get_object_or_404(self.get_dataset().releases, pk=pk)
        return build_file_response(f"{release.dataset} {release}.zip", release.file)


class CorporaViewSet(BaseViewSet):
    """The endpoints under `corpora/`."""

    lookup_url_kwarg = "name"
    lookup_value_regex = "[a-z0-9-]+"

    @declare_endpoint(ADMIN_ROLES, serializers.CorpusOutput(many=True))
    def list(self, request: Request) -> Response:
        """List the public corpora, with their terms of use"""
        records = [vars(corpus) | {"name": name, "url": corpus.url} for name, corpus in corpora.CORPORA.items()]
        return self.paginate(serializers.CorpusOutput, records)

    @declare_endpoint(ADMIN_ROLES, JOB_RESPONSE, body=serializers.CorpusInput, route="POST {id}/fetch")
    def fetch(self, request: Request, name: str) -> Response:
        """Download a corpus from its authors' repository, and import it"""
        if name not in corpora.CORPORA:
            raise Http404
        if not self.parse_body(serializers.CorpusInput)["accept_terms"]:
            raise InputError(_("Accept the terms first."))
        return build_job_response(corpus_downloads.start_corpus_fetch(code=name, uploaded_files=[], owner=self.user))
