"""The API for the allowlist of pretrained models."""

from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from analysis.forms.models import PretrainedModelForm
from analysis.model_registry import pretrained_models
from analysis.models import PretrainedModel
from arsa_site.accounts.access import ANALYST_ROLES
from arsa_site.accounts.models import Role
from arsa_site.api.base import (
    JOB_RESPONSE,
    NO_CONTENT_RESPONSE,
    BaseViewSet,
    build_job_response,
    declare_endpoint,
    validate_form,
)


class PretrainedOutput(serializers.ModelSerializer):
    """An allowed pretrained model. `size` is the total size of its files in bytes."""

    labels = serializers.ListField(
        child=serializers.CharField(), help_text="A classifier's output labels. Empty for an encoder"
    )

    class Meta:
        model = PretrainedModel
        fields = ["id", "name", "version", "labels", "size", "created"]
        extra_kwargs = {"size": {"source": "byte_count"}}


class PretrainedInput(serializers.Serializer):
    """The pretrained model to allow."""

    name = serializers.CharField(
        help_text="A Hugging Face name, as `owner/model` or `owner/model@commit`, or a directory's absolute path"
    )


class PretrainedModelsViewSet(BaseViewSet):
    """The pretrained models that runs may use."""

    queryset = PretrainedModel.objects.all()

    @declare_endpoint(ANALYST_ROLES, PretrainedOutput(many=True))
    def list(self, request: Request) -> Response:
        """List the models allowed in the run settings `encoder`, `base_model` and `pretrained`"""
        return self.paginate_filtered(PretrainedOutput)

    @declare_endpoint([Role.ADMIN], JOB_RESPONSE, body=PretrainedInput)
    def create(self, request: Request) -> Response:
        """Download a pretrained model and allow it"""
        name = validate_form(PretrainedModelForm(self.parse_body(PretrainedInput)))["name"]
        return build_job_response(pretrained_models.start_model_download(name=name, owner=self.user))

    @declare_endpoint([Role.ADMIN], NO_CONTENT_RESPONSE)
    def destroy(self, request: Request, pk: str) -> Response:
        """Remove a pretrained model. Its finished runs remain"""
        pretrained_models.remove_pretrained_model(model=self.get_object())
        return Response(status=status.HTTP_204_NO_CONTENT)
