"""The API for runs and their predictions."""

from collections.abc import Mapping
from typing import Any

from django.http import HttpResponseBase
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from analysis.api.scoring import ScoringOptions
from analysis.context import ScoringContext
from analysis.engine.evaluation.evaluator import resolve_preset
from analysis.engine.methods import DEFAULT_METHOD, METHODS
from analysis.engine.presets import STANDARD
from analysis.forms.explorer import FilterForm
from analysis.forms.runs import RunForm
from analysis.models import MAX_SEED, Prediction, Run
from analysis.runs import execution, exports
from analysis.runs.explorer import PredictionFilters, get_explorer
from annotation.models import Dataset
from arsa_site.accounts.access import ANALYST_ROLES, require_role
from arsa_site.accounts.models import Role
from arsa_site.api.base import (
    FILE_RESPONSE,
    JOB_RESPONSE,
    BaseViewSet,
    FormatQuery,
    RelatedIdField,
    build_choice_field,
    build_job_response,
    declare_endpoint,
    validate_form,
)
from arsa_site.core.errors import InputError
from arsa_site.core.messages import gettext_noop as _
from arsa_site.web.downloads import build_table_response


class RunOutput(serializers.ModelSerializer):
    """A finished run, with its settings and metrics."""

    preset = serializers.CharField(source="preset.name")
    revision = serializers.IntegerField()

    class Meta:
        model = Run
        fields = [
            "id",
            "dataset",
            "lexicon",
            "revision",
            "preset",
            "method",
            "settings",
            "seed",
            "versions",
            "metrics",
            "finished",
        ]


class RunInput(ScoringOptions):
    """The dataset, method and settings of a new run."""

    dataset = RelatedIdField(queryset=Dataset.objects.filter_ready())
    method = build_choice_field(METHODS, DEFAULT_METHOD)
    settings = serializers.DictField(
        default=dict, help_text="The method's settings, which `arsa evaluate --help` lists"
    )
    test_dataset = RelatedIdField(
        queryset=Dataset.objects.filter_ready(),
        required=False,
        help_text="The dataset to test on, if the setting `validation` is `dataset`",
    )
    split_column = serializers.CharField(
        required=False, help_text="The column that defines the test set, if the setting `validation` is `column`"
    )
    without_labels = serializers.ListField(
        child=serializers.CharField(), default=list, help_text="The classes to exclude"
    )
    seed = serializers.IntegerField(min_value=0, max_value=MAX_SEED, default=0)


class PredictionQuery(serializers.Serializer):
    """Filters for a run's predictions."""

    truth = serializers.CharField(required=False, help_text="Include only reviews with this true label")
    predicted = serializers.CharField(required=False, help_text="Include only reviews with this predicted label")
    wrong = serializers.BooleanField(default=False, help_text="Include only incorrect predictions")
    term = serializers.CharField(
        required=False,
        max_length=200,
        help_text="Include only reviews that contain this word, or any form of the entry with this head word",
    )


class PredictionExportQuery(PredictionQuery, FormatQuery):
    """The filters and file format of a prediction export."""

    held_out = serializers.BooleanField(default=False, help_text="Include labelled held-out reviews. Admins only")


class PredictionOutput(serializers.ModelSerializer):
    """A run's prediction for one review."""

    external_id = serializers.CharField(source="review.external_id")
    text = serializers.CharField(source="review.text")

    class Meta:
        model = Prediction
        fields = ["review", "external_id", "text", "truth", "predicted", "confidence", "score", "decided_by"]
        extra_kwargs = {"truth": {"source": "true_label"}, "predicted": {"source": "predicted_label"}}


def _parse_filters(query: Mapping[str, Any], run: Run) -> PredictionFilters:
    """Return the filters in `query` for the predictions of `run`. Raise ValidationError if one is invalid."""
    form = FilterForm(query, run)
    validate_form(form)
    return form.filters


def _convert_to_form_data(settings: Mapping[str, Any]) -> dict[str, str | list[str]]:
    """Return the JSON `settings` as strings and lists of strings, as a browser would submit them."""
    return {name: list(map(str, value)) if isinstance(value, list) else str(value) for name, value in settings.items()}


class RunsViewSet(BaseViewSet):
    """Finished runs and their predictions."""

    queryset = Run.objects.filter_finished().defer("report")
    filterset_fields = ["method", "dataset__name"]

    @declare_endpoint(ANALYST_ROLES, RunOutput(many=True))
    def list(self, request: Request) -> Response:
        """List finished runs, newest first"""
        return self.paginate_filtered(RunOutput)

    @declare_endpoint(ANALYST_ROLES, RunOutput)
    def retrieve(self, request: Request, pk: str) -> Response:
        """Get a run, with its metrics"""
        return Response(RunOutput(self.get_object()).data)

    @declare_endpoint(ANALYST_ROLES, JOB_RESPONSE, body=RunInput)
    def create(self, request: Request) -> Response:
        """Start a run"""
        body = self.parse_body(RunInput)
        method = METHODS[body["method"]]
        setting_names = [setting.name for setting in method.settings]
        if not body["settings"].keys() <= set(setting_names):
            raise InputError(
                _("Unknown setting. Available settings for this method: %(names)s."), names=", ".join(setting_names)
            )
        default_lexicon = ScoringContext.from_dataset(body["dataset"]).apply_domain_lexicon().lexicon
        form = RunForm(
            {
                "lexicon": default_lexicon,
                **{setting.name: setting.default for setting in method.settings if setting.is_multiple_choice},
                **body,
                **_convert_to_form_data(body["settings"]),
                "preset": body.get("preset", STANDARD).name,
            }
        )
        validate_form(form)
        if "preset" in body:
            preset = resolve_preset(method, method.resolve_settings(form.cleaned_data), body["preset"])
            if preset != body["preset"]:
                raise InputError(
                    _("With these settings, the method uses the preset %(name)s. Remove the preset from the request."),
                    name=preset.name,
                )
        return build_job_response(execution.start_run(**form.get_run_arguments(), owner=self.user))

    @declare_endpoint(ANALYST_ROLES, JOB_RESPONSE, route="POST {id}/repeat")
    def repeat(self, request: Request, pk: str) -> Response:
        """Repeat a run with the same settings and lexicon revision"""
        return build_job_response(execution.repeat_run(run=self.get_object(), owner=self.user))

    @declare_endpoint(ANALYST_ROLES, PredictionOutput(many=True), query=PredictionQuery, route="GET {id}/predictions")
    def list_predictions(self, request: Request, pk: str) -> Response:
        """List a run's predictions for working reviews"""
        run = self.get_object()
        explorer = get_explorer(run)
        filters = _parse_filters(self.parse_query(PredictionQuery), run)
        review_ids = explorer.corpus.review_ids[explorer.select_reviews(filters)].tolist()
        predictions = run.predictions.filter(review__in=self.paginate_queryset(review_ids)).select_related("review")
        return self.get_paginated_response(PredictionOutput(predictions.order_by("review__number"), many=True).data)

    @declare_endpoint(ANALYST_ROLES, FILE_RESPONSE, query=PredictionExportQuery, route="GET {id}/export")
    def export(self, request: Request, pk: str) -> HttpResponseBase:
        """Download a run's predictions, with the features F1 to F10 and the score breakdowns"""
        run = self.get_object()
        query = self.parse_query(PredictionExportQuery)
        if query["held_out"]:
            require_role(self.user, Role.ADMIN)
        filters = _parse_filters(query, run)
        table = exports.build_prediction_table(run, filters, query["format"], include_held_out=query["held_out"])
        return build_table_response(f"run-{run.pk}", query["format"], table.columns, table.rows)
