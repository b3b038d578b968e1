"""The API endpoints that delete, restore and purge datasets and lexicons."""

from collections.abc import Sequence

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from arsa_site.accounts.access import ADMIN_ROLES
from arsa_site.api.base import JOB_RESPONSE, BaseViewSet, JobOutput, MessageField, build_job_response, declare_endpoint
from arsa_site.core.messages import Message
from arsa_site.deletions import services
from arsa_site.deletions.models import Deletion
from arsa_site.deletions.targets import DeletionTarget, get_deletion_target


class ConfirmationQuery(serializers.Serializer):
    """The query parameter that confirms a deletion."""

    confirm = serializers.BooleanField(
        default=False, help_text="If false, nothing is deleted, and a 409 response lists what would be deleted"
    )


class DeletionPreviewOutput(serializers.Serializer):
    """The effects that a deletion would have."""

    dependents = serializers.DictField(
        child=serializers.IntegerField(), help_text="The number of objects of each kind that would also be deleted"
    )
    jobs = JobOutput(many=True, help_text="The jobs that would be cancelled")
    notes = serializers.ListField(child=MessageField())


class DeletionOutput(serializers.ModelSerializer):
    """A deleted dataset or lexicon."""

    by = serializers.StringRelatedField(source="deleted_by")
    expires = serializers.DateTimeField()

    class Meta:
        model = Deletion
        fields = ["id", "kind", "target_id", "name", "by", "created", "expires", "is_final"]


class RestoredTargetOutput(serializers.Serializer):
    """A restored dataset or lexicon. Its name has a numeric suffix if the original name was in use."""

    id = serializers.IntegerField()
    name = serializers.CharField()


def _build_preview_response(deletion_target: DeletionTarget, notes: Sequence[Message] = ()) -> Response:
    """Return the 409 response to an unconfirmed request, which lists what would be deleted and cancelled."""
    preview = {
        "dependents": {group.code: group.count for group in deletion_target.list_dependents()},
        "jobs": deletion_target.list_active_jobs(),
        "notes": notes,
    }
    return Response(DeletionPreviewOutput(preview).data, status=409)


# Adds DELETE to the viewset of a model whose lower-case name is a `Deletion.Kind`. This is not a docstring, because the
# OpenAPI schema would inherit that as the description of the subclasses' endpoints.
class DeletableViewSet(BaseViewSet):
    @declare_endpoint(ADMIN_ROLES, {200: DeletionOutput, 409: DeletionPreviewOutput}, query=ConfirmationQuery)
    def destroy(self, request: Request, pk: str) -> Response:
        """Delete the object and its dependents. They can be restored until `expires`"""
        target = self.get_object()
        kind = target._meta.model_name
        if not self.parse_query(ConfirmationQuery)["confirm"]:
            deletion_target = get_deletion_target(kind, target.pk)
            error = deletion_target.get_delete_error()
            warnings = deletion_target.list_warnings()
            return _build_preview_response(deletion_target, [error, *warnings] if error else warnings)
        deletion = services.delete_target(kind=kind, target=target, actor=self.user)
        return Response(DeletionOutput(deletion).data)


class DeletionsViewSet(BaseViewSet):
    queryset = Deletion.objects.select_related("deleted_by").order_by("-pk")
    filterset_fields = ["kind", "name"]

    @declare_endpoint(ADMIN_ROLES, DeletionOutput(many=True))
    def list(self, request: Request) -> Response:
        """List the deleted datasets and lexicons, newest first"""
        return self.paginate_filtered(DeletionOutput)

    @declare_endpoint(ADMIN_ROLES, RestoredTargetOutput, route="POST {id}/restore")
    def restore(self, request: Request, pk: str) -> Response:
        """Restore a deleted dataset or lexicon, with its dependents"""
        target = services.restore_target(deletion=self.get_object(), actor=self.user)
        return Response(RestoredTargetOutput(target).data)

    @declare_endpoint(ADMIN_ROLES, JOB_RESPONSE | {409: DeletionPreviewOutput}, query=ConfirmationQuery)
    def destroy(self, request: Request, pk: str) -> Response:
        """Permanently delete a deleted dataset or lexicon, without waiting for `expires`"""
        deletion = self.get_object()
        if not self.parse_query(ConfirmationQuery)["confirm"]:
            return _build_preview_response(get_deletion_target(deletion.kind, deletion.target_id))
        return build_job_response(services.start_purge(deletion=deletion, actor=self.user))
