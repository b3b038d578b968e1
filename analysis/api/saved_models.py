"""The API for saving, applying, downloading and deleting trained models."""

from django.http import HttpResponseBase
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from analysis.api.scoring import build_texts_field
from analysis.model_registry import saved_models
from analysis.models import Run, SavedModel
from analysis.runs import execution
from annotation.models import Dataset
from arsa_site.accounts.access import ANALYST_ROLES
from arsa_site.accounts.models import Role
from arsa_site.api.base import (
    FILE_RESPONSE,
    JOB_RESPONSE,
    NO_CONTENT_RESPONSE,
    BaseViewSet,
    RelatedIdField,
    build_job_response,
    declare_endpoint,
)
from arsa_site.core.errors import InputError
from arsa_site.core.messages import gettext_noop as _
from arsa_site.web.downloads import build_download_response


class ModelOutput(serializers.ModelSerializer):
    """A saved model. `size` is the number of reviews that it was trained on."""

    method = serializers.CharField(source="run.method")
    classes = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = SavedModel
        fields = ["id", "run", "method", "classes", "size", "created"]
        extra_kwargs = {"size": {"source": "review_count"}}


class SaveModelInput(serializers.Serializer):
    """The finished run whose model to save."""

    run = RelatedIdField(queryset=Run.objects.filter_finished())


class ApplyInput(serializers.Serializer):
    """The dataset to predict."""

    dataset = RelatedIdField(queryset=Dataset.objects.filter_ready())


class PredictInput(serializers.Serializer):
    """The texts to predict."""

    texts = build_texts_field()


class TextPredictionOutput(serializers.Serializer):
    """The predicted label and class probabilities of one text."""

    label = serializers.CharField()
    chances = serializers.DictField(child=serializers.FloatField(), help_text="The probability of each class")


class TextPredictionsOutput(serializers.Serializer):
    """One prediction for each text, in the order of the request."""

    results = TextPredictionOutput(many=True)


class ModelsViewSet(BaseViewSet):
    """Models saved from runs."""

    queryset = SavedModel.objects.select_related("run").defer("run__report").order_by("-pk")
    filterset_fields = ["run"]

    @declare_endpoint(ANALYST_ROLES, ModelOutput(many=True))
    def list(self, request: Request) -> Response:
        """List saved models, newest first"""
        return self.paginate_filtered(ModelOutput)

    @declare_endpoint(ANALYST_ROLES, ModelOutput)
    def retrieve(self, request: Request, pk: str) -> Response:
        """Get a saved model"""
        return Response(ModelOutput(self.get_object()).data)

    @declare_endpoint(ANALYST_ROLES, JOB_RESPONSE, body=SaveModelInput)
    def create(self, request: Request) -> Response:
        """Train a run's method on all its available training reviews, and save the model"""
        run = self.parse_body(SaveModelInput)["run"]
        if "model" not in run.report:
            raise InputError(_("This run has no model to save."))
        return build_job_response(saved_models.start_saving_model(run=run, owner=self.user))

    @declare_endpoint(ANALYST_ROLES, TextPredictionsOutput, body=PredictInput, route="POST {id}/predict")
    def predict(self, request: Request, pk: str) -> Response:
        """Predict the labels of a batch of texts"""
        model = self.get_object()
        texts = self.parse_body(PredictInput)["texts"]
        results = []
        for probabilities, _weights in saved_models.load_saved_model(model).iter_predictions(texts, explain=False):
            probability_by_class = dict(zip(model.classes, probabilities.tolist(), strict=True))
            results.append({"label": model.classes[probabilities.argmax()], "chances": probability_by_class})
        return Response({"results": results})

    @declare_endpoint(ANALYST_ROLES, JOB_RESPONSE, body=ApplyInput, route="POST {id}/apply")
    def apply(self, request: Request, pk: str) -> Response:
        """Start a run that predicts a dataset with a saved model"""
        model = self.get_object()
        dataset = self.parse_body(ApplyInput)["dataset"]
        return build_job_response(execution.apply_model(model=model, dataset=dataset, owner=self.user))

    @declare_endpoint(ANALYST_ROLES, FILE_RESPONSE, route="GET {id}/download")
    def download(self, request: Request, pk: str) -> HttpResponseBase:
        """Download the model file, for `arsa score --model`"""
        model_file = saved_models.export_model_file(self.get_object())
        return build_download_response(model_file.name, iter([model_file.content]))

    @declare_endpoint([Role.ADMIN, Role.RESEARCHER], NO_CONTENT_RESPONSE)
    def destroy(self, request: Request, pk: str) -> Response:
        """Delete a saved model. Its run remains, so the model can be saved again"""
        saved_models.delete_saved_model(model=self.get_object(), actor=self.user)
        return Response(status=status.HTTP_204_NO_CONTENT)
