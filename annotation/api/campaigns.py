"""The API endpoints of campaigns and their labels.

An annotator must not see other annotators' labels, imported labels, or which reviews are gold.
"""

from typing import override

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework.exceptions import PermissionDenied
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api import serializers
from annotation.api.datasets import build_review_filters, get_label_by_name
from annotation.api.serializers import AnnotationOutput, AssignmentInput, CampaignOutput
from annotation.campaigns import agreement_reports, leases, lifecycle
from annotation.campaigns.final_labels import send_to_adjudication
from annotation.forms.campaigns import CampaignForm, CampaignSettingsForm, list_eligible_users
from annotation.imports import label_imports, label_layout
from annotation.imports.label_reader import read_labels
from annotation.models import Annotation, Assignment, Campaign, Member
from annotation.views.campaigns import get_campaign_or_404, get_running_campaign_or_404
from arsa_site.accounts.access import ADMIN_ROLES, ALL_ROLES, ANALYST_ROLES
from arsa_site.accounts.models import Role
from arsa_site.api.base import (
    JOB_RESPONSE,
    NO_CONTENT_RESPONSE,
    BaseViewSet,
    build_job_response,
    declare_endpoint,
    validate_form,
)
from arsa_site.tables.reader import open_table
from arsa_site.uploads import services as uploads

ANNOTATOR_ROLES = [Role.ANNOTATOR]


class CampaignsViewSet(BaseViewSet):
    """The endpoints under `campaigns/`."""

    queryset = Campaign.objects.none()
    filterset_fields = ["name", "state"]

    @override
    def get_queryset(self) -> QuerySet[Campaign]:
        if not self.user.is_authenticated:  # during schema generation
            return self.queryset
        campaigns: QuerySet[Campaign] = Campaign.objects.filter_ready()
        if not self.user.can_view_labels:
            campaigns = leases.list_annotator_campaigns(self.user)
        return campaigns.defer("report").prefetch_related("scheme__labels").order_by("pk")

    @declare_endpoint(ALL_ROLES, CampaignOutput(many=True))
    def list(self, request: Request) -> Response:
        """List the campaigns

        An annotator sees only the campaigns that they can label in.
        """
        return self.paginate_filtered(CampaignOutput)

    @declare_endpoint(ALL_ROLES, CampaignOutput)
    def retrieve(self, request: Request, pk: str) -> Response:
        """Get a campaign"""
        return Response(CampaignOutput(self.get_object()).data)

    @declare_endpoint(ADMIN_ROLES, JOB_RESPONSE, body=serializers.CampaignInput)
    def create(self, request: Request) -> Response:
        """Start a campaign on the dataset's reviews that match `filters`"""
        body = self.parse_body(serializers.CampaignInput)
        dataset = body["dataset"]
        filters = build_review_filters(dataset, body["filters"])
        review_count = lifecycle.select_campaign_reviews(dataset, filters).count()
        form = CampaignForm(body, review_count=review_count, instance=Campaign(dataset=dataset))
        validate_form(form)
        return build_job_response(form.start(filters, self.user))

    @declare_endpoint(
        ADMIN_ROLES,
        JOB_RESPONSE,
        body=serializers.LabelFileInput,
        route="POST import",
        parser_classes=[MultiPartParser],
    )
    def import_file(self, request: Request) -> Response:
        """Import annotators' labels as a campaign"""
        body = self.parse_body(serializers.LabelFileInput)
        upload, layout = self.store_upload(body)
        if not body["again"]:
            uploads.reject_duplicate_file(upload, label_imports.find_campaign_by_file_hash(upload))
        with uploads.discard_on_error(upload):
            table = open_table(upload.path, label_layout.is_header, **layout)
            columns = label_layout.infer_layout(table)
            job = label_imports.start_import(
                upload=upload,
                layout=layout,
                columns=columns,
                ratings=read_labels(table, columns).ratings,
                dataset=body["dataset"],
                name=body["name"],
                rule=body["rule"],
                owner=self.user,
            )
        return build_job_response(job)

    @declare_endpoint(ADMIN_ROLES, CampaignOutput, body=serializers.SettingsInput)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Change a running campaign's name, annotators, guidelines, order or hints"""
        campaign = get_running_campaign_or_404(int(pk))
        body = self.parse_body(serializers.SettingsInput, partial=True)
        member_user_ids = campaign.members.filter(is_active=True).values("annotator__user")
        users = list_eligible_users().filter(pk__in=member_user_ids)
        current_values = CampaignSettingsForm(instance=campaign, initial={"people": users}).initial
        form = CampaignSettingsForm({**current_values, **body}, instance=campaign)
        validate_form(form)
        form.apply()
        return self.retrieve(request, pk)

    @declare_endpoint(ANALYST_ROLES, serializers.MemberOutput(many=True), route="GET {id}/members")
    def list_members(self, request: Request, pk: str) -> Response:
        """List a campaign's current and former annotators, with their label counts"""
        members = get_campaign_or_404(int(pk)).members.select_related("annotator").order_by("pk")
        return self.paginate(serializers.MemberOutput, members)

    @declare_endpoint(ADMIN_ROLES, CampaignOutput, body=serializers.PauseInput, route="POST {id}/pause")
    def pause(self, request: Request, pk: str) -> Response:
        """Pause or resume a campaign"""
        state = Campaign.State.PAUSED if self.parse_body(serializers.PauseInput)["paused"] else Campaign.State.OPEN
        campaign = get_running_campaign_or_404(int(pk))
        Campaign.objects.filter(pk=campaign.pk).update(state=state)
        return self.retrieve(request, pk)

    @declare_endpoint(ADMIN_ROLES, JOB_RESPONSE, body=serializers.OverlapInput, route="POST {id}/overlap")
    def raise_overlap(self, request: Request, pk: str) -> Response:
        """Increase the number of annotators per review"""
        campaign = get_running_campaign_or_404(int(pk))
        body = self.parse_body(serializers.OverlapInput)
        return build_job_response(lifecycle.raise_overlap(campaign=campaign, owner=self.user, **body))

    @declare_endpoint(ANALYST_ROLES, serializers.AgreementOutput, route="GET {id}/agreement")
    def get_agreement(self, request: Request, pk: str) -> Response:
        """Get the agreement report: kappa, alpha and the metrics of each annotator"""
        campaign = get_campaign_or_404(int(pk))
        job = agreement_reports.refresh_stale_report(campaign)
        output = serializers.AgreementOutput({"report": campaign.report, "is_current": job is None, "job": job})
        return Response(output.data)


class LabelsViewSet(BaseViewSet):
    """The endpoints under `campaigns/{campaign}/labels/`."""

    @declare_endpoint(ALL_ROLES, AnnotationOutput(many=True))
    def list(self, request: Request, campaign: str) -> Response:
        """List the current labels

        An annotator sees only their own.
        """
        if self.user.can_view_labels:
            annotations = Annotation.objects.filter(member__campaign=get_campaign_or_404(int(campaign)))
        else:
            annotations = self._get_member().annotations.all()
        annotations = annotations.filter(is_current=True).select_related("item__review", "member__annotator", "label")
        return self.paginate(AnnotationOutput, annotations.order_by("pk"), user=self.user)

    @declare_endpoint(ANNOTATOR_ROLES, serializers.NextTaskOutput, route="POST next")
    def lease_next(self, request: Request, campaign: str) -> Response:
        """Get the review that is assigned to you, or assign the next one"""
        return Response(leases.lease_next_task(self._get_member()))

    @declare_endpoint(ANNOTATOR_ROLES, {201: serializers.SubmissionOutput}, body=serializers.AnnotationInput)
    def create(self, request: Request, campaign: str) -> Response:
        """Label a review that is assigned to you

        Repeating the request changes nothing.
        """
        member = self._get_member()
        body = self.parse_body(serializers.AnnotationInput)
        label = get_label_by_name(member.campaign.scheme.labels.all(), body["label"])
        assignment = get_object_or_404(member.assignments, pk=body["assignment"])
        status = leases.submit_label(
            member=member,
            assignment_id=assignment.pk,
            label=label,
            actor=self.user,
            milliseconds=body["milliseconds"],
            revise=body["revise"],
        )
        return Response({"saved": status}, 201)

    @declare_endpoint(ANNOTATOR_ROLES, NO_CONTENT_RESPONSE, body=AssignmentInput, route="POST skip")
    def skip(self, request: Request, campaign: str) -> Response:
        """Skip a review, and release it to other annotators"""
        leases.release_leases(Assignment.objects.filter(pk=self._get_assignment().pk), Assignment.State.SKIPPED)
        return Response(status=204)

    @declare_endpoint(ANNOTATOR_ROLES, NO_CONTENT_RESPONSE, body=AssignmentInput, route="POST undo")
    def undo(self, request: Request, campaign: str) -> Response:
        """Undo your label or skip, and assign the review to you again"""
        leases.undo_label_or_skip(member=self._get_member(), assignment_id=self._get_assignment().pk)
        return Response(status=204)

    @declare_endpoint(ANNOTATOR_ROLES, NO_CONTENT_RESPONSE, body=AssignmentInput, route="POST flag")
    def flag(self, request: Request, campaign: str) -> Response:
        """Flag a review for adjudication"""
        review = self._get_assignment().item.review
        send_to_adjudication(review=review, actor=self.user, note=self.parse_body(AssignmentInput)["note"])
        return Response(status=204)

    def _get_member(self) -> Member:
        """Return the user's active membership of the campaign in the URL, or raise PermissionDenied."""
        member = leases.find_active_member(self.kwargs["campaign"], self.user)
        if member is None:
            raise PermissionDenied
        return member

    def _get_assignment(self) -> Assignment:
        """Return the assignment that the request body names. Raise Http404 if it is not the user's."""
        return get_object_or_404(self._get_member().assignments, pk=self.parse_body(AssignmentInput)["assignment"])
