"""The REST API for reading the audit log."""

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from arsa_site.accounts.models import Role
from arsa_site.api.base import BaseViewSet, build_choice_field, build_id_field, declare_endpoint, validate_form
from arsa_site.audit.forms import EventFilterForm
from arsa_site.audit.models import Action, Event


class EventQuery(serializers.Serializer):
    """The filters of the audit log: `act` is an action, and `by` is the ID of the user who performed it."""

    q = serializers.CharField(required=False, help_text="A case-insensitive substring of the subject")
    act = build_choice_field(Action)
    by = build_id_field(required=False)
    since = serializers.DateField(required=False)
    until = serializers.DateField(required=False)


class EventOutput(serializers.ModelSerializer):
    """An event in the audit log."""

    by = serializers.StringRelatedField(
        source="actor", allow_null=True, help_text="The username, or null for a command or a periodic task"
    )

    class Meta:
        model = Event
        fields = ["id", "created", "by", "act", "subject", "source", "roles_before", "roles_after"]
        extra_kwargs = {"act": {"source": "action"}}


class EventsViewSet(BaseViewSet):
    """The audit log."""

    @declare_endpoint([Role.ADMIN], EventOutput(many=True), query=EventQuery)
    def list(self, request: Request) -> Response:
        """List audit events, newest first"""
        form = EventFilterForm(self.parse_query(EventQuery))
        validate_form(form)
        return self.paginate(EventOutput, form.filter_events())
