"""API endpoints that list, create, import, export and release lexicons."""

from collections.abc import Sequence
from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from arsa_site.accounts.access import ALL_ROLES, ANALYST_ROLES, LEXICON_CREATOR_ROLES
from arsa_site.accounts.models import Role
from arsa_site.api.base import FILE_RESPONSE, JOB_RESPONSE, BaseViewSet, build_job_response, declare_endpoint
from arsa_site.deletions.api import DeletableViewSet
from arsa_site.uploads import services as uploads
from lexicon.api import serializers
from lexicon.api.serializers import LexiconOutput, ReleaseSerializer, serialise_save_result
from lexicon.edits import Edit
from lexicon.models import Action, Lexicon
from lexicon.services import change_sets, imports
from lexicon.services.builtin_lexicons import get_default_lexicon
from lexicon.services.workbench import Workbench
from lexicon.views.history import build_export_response, get_revisions_or_404


class LexiconScopedViewSet(BaseViewSet):
    """The base class of the endpoints under `lexicons/{lexicon}/`."""

    def get_workbench(self, dataset_id: int | None = None) -> Workbench:
        """Return the workbench of the lexicon in the URL, or raise Http404."""
        return Workbench(get_object_or_404(Lexicon.objects.filter_ready(), pk=self.kwargs["lexicon"]), dataset_id)

    def save_edits(self, lexicon: Lexicon, edits: Sequence[Edit], action: Action, **change_set_fields: Any) -> Response:
        """Save `edits` as a change set by the request's user, and respond with a `SaveResultOutput`."""
        change_set = change_sets.apply_edits(
            lexicon=lexicon, edits=edits, action=action, author=self.user, **change_set_fields
        )
        return Response(serialise_save_result(change_set))


class LexiconsViewSet(DeletableViewSet):
    """List, create, import, export and delete lexicons."""

    queryset = Lexicon.objects.filter_ready().order_by("pk")
    filterset_fields = ["name"]

    @declare_endpoint(ALL_ROLES, LexiconOutput(many=True))
    def list(self, request: Request) -> Response:
        """List the lexicons"""
        return self.paginate_filtered(LexiconOutput)

    @declare_endpoint(ALL_ROLES, LexiconOutput)
    def retrieve(self, request: Request, pk: str) -> Response:
        """Get a lexicon"""
        return Response(LexiconOutput(self.get_object()).data)

    @declare_endpoint(LEXICON_CREATOR_ROLES, {201: LexiconOutput}, body=serializers.LexiconInput)
    def create(self, request: Request) -> Response:
        """Create a lexicon that inherits all entries from its parent"""
        lexicon_fields = {"parent": get_default_lexicon()} | self.parse_body(serializers.LexiconInput)
        lexicon = change_sets.create_child_lexicon(**lexicon_fields, author=self.user)
        return Response(LexiconOutput(lexicon).data, 201)

    @declare_endpoint(
        LEXICON_CREATOR_ROLES,
        JOB_RESPONSE,
        body=serializers.LexiconFileInput,
        route="POST import",
        parser_classes=[MultiPartParser],
    )
    def import_file(self, request: Request) -> Response:
        """Import a file as a new lexicon or into an existing one"""
        body = self.parse_body(serializers.LexiconFileInput)
        column_names = {field: body.pop(f"{field}_column") for field in ("term", "score", "polarity")}
        upload, layout = self.store_upload(body)
        duplicate = imports.find_lexicon_by_file_hash(upload)
        allow_duplicate = body.pop("again") or "into" in body
        uploads.reject_duplicate_file(upload, None if allow_duplicate else duplicate)
        job = imports.start_inferred_import(
            upload=upload, layout=layout, column_names=column_names, owner=self.user, **body
        )
        return build_job_response(job)

    @declare_endpoint(ANALYST_ROLES, FILE_RESPONSE, query=serializers.LexiconExportQuery, route="GET {id}/export")
    def export(self, request: Request, pk: str) -> HttpResponseBase:
        """Download a lexicon"""
        query = self.parse_query(serializers.LexiconExportQuery)
        return build_export_response(Workbench(self.get_object()), query["revision"], query["format"])


class LexiconReleasesViewSet(LexiconScopedViewSet):
    """List and create the releases of a lexicon."""

    @declare_endpoint(ALL_ROLES, ReleaseSerializer(many=True))
    def list(self, request: Request, lexicon: str) -> Response:
        """List the releases of a lexicon, newest first"""
        return self.paginate(ReleaseSerializer, self.get_workbench().lexicon.releases.order_by("-pk"))

    @declare_endpoint([Role.LINGUIST], {201: ReleaseSerializer}, body=ReleaseSerializer)
    def create(self, request: Request, lexicon: str) -> Response:
        """Create a release of a revision, by default the current one"""
        workbench = self.get_workbench()
        body = self.parse_body(ReleaseSerializer)
        lexicon_revisions = get_revisions_or_404(workbench, str(body.get("revision", "")))
        release = change_sets.create_release(
            lexicon=workbench.lexicon, name=body["name"], lexicon_revisions=lexicon_revisions, author=self.user
        )
        return Response(ReleaseSerializer(release).data, 201)
