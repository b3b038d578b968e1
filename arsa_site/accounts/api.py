"""The REST API for users and invitations."""

from typing import Any, override

from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from arsa_site.accounts import services
from arsa_site.accounts.access import ADMIN_ROLES, ALL_ROLES
from arsa_site.accounts.models import Link, Role, User
from arsa_site.api.base import NO_CONTENT_RESPONSE, BaseViewSet, declare_endpoint


def _build_roles_field(*, required: bool) -> serializers.ListField:
    role_field = serializers.ChoiceField(Role.values)
    return serializers.ListField(child=role_field, min_length=1, max_length=len(Role), required=required)


class UserOutput(serializers.ModelSerializer):
    """A user account."""

    roles: Any = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = User
        fields = ["id", "username", "roles", "is_active", "language"]


class AccessInput(serializers.Serializer):
    """A change to a user's access. An omitted field retains its value."""

    roles = _build_roles_field(required=False)
    is_active = serializers.BooleanField(required=False)


class InvitationSerializer(serializers.ModelSerializer):
    """An invitation to create one account with the given roles."""

    roles = _build_roles_field(required=True)

    class Meta:
        model = Link
        fields = ["id", "roles", "note", "expires"]
        read_only_fields = ["expires"]


class LinkOutput(serializers.Serializer):
    """A newly created one-time link."""

    url = serializers.URLField(help_text="The link can be used once, and is returned only in this response")


class PeopleViewSet(BaseViewSet):
    """User accounts and their roles."""

    queryset = User.objects.order_by("pk")

    @declare_endpoint(ADMIN_ROLES, UserOutput(many=True))
    def list(self, request: Request) -> Response:
        """List users"""
        return self.paginate_filtered(UserOutput)

    @declare_endpoint(ALL_ROLES, UserOutput, route="GET me")
    def get_current_user(self, request: Request) -> Response:
        """Get the user who owns the API token"""
        return Response(UserOutput(self.user).data)

    @declare_endpoint(ADMIN_ROLES, UserOutput, body=AccessInput)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Change a user's roles, or deactivate or activate the user"""
        body = self.parse_body(AccessInput)
        user = services.change_access(
            user=self.get_object(), actor=self.user, roles=body.get("roles"), active=body.get("is_active")
        )
        return Response(UserOutput(user).data)


class InvitationsViewSet(BaseViewSet):
    """One-time links that create accounts."""

    queryset = Link.objects.none()  # gives the schema generator the model

    @override
    def get_queryset(self) -> QuerySet[Link]:
        return services.list_valid_invitations()

    @declare_endpoint(ADMIN_ROLES, InvitationSerializer(many=True))
    def list(self, request: Request) -> Response:
        """List invitations that are neither used nor expired"""
        return self.paginate_filtered(InvitationSerializer)

    @declare_endpoint(ADMIN_ROLES, {201: LinkOutput}, body=InvitationSerializer)
    def create(self, request: Request) -> Response:
        """Create an invitation link for one account with the given roles"""
        body = self.parse_body(InvitationSerializer)
        path = services.create_invitation(roles=body["roles"], note=body.get("note", ""), actor=self.user)
        return Response({"url": request.build_absolute_uri(path)}, 201)

    @declare_endpoint(ADMIN_ROLES, NO_CONTENT_RESPONSE)
    def destroy(self, request: Request, pk: str) -> Response:
        """Revoke an invitation"""
        self.get_object().delete()
        return Response(status=204)
