"""The base viewset, the endpoint decorator, and the serializers and fields that several apps' APIs share."""

from collections.abc import Callable, Iterable
from typing import Any, cast, override

from django.forms import BaseForm
from django_filters.rest_framework import DjangoFilterBackend
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import exceptions, serializers
from rest_framework.decorators import action
from rest_framework.response import Response
from rest_framework.viewsets import GenericViewSet

from arsa_site.accounts.access import allow_anonymous, allow_roles
from arsa_site.accounts.models import Role, User
from arsa_site.core.errors import InputError
from arsa_site.core.messages import Message, MessageJSON
from arsa_site.jobs.models import Job, State
from arsa_site.tables.reader import TableLayout
from arsa_site.tables.writer import FORMATS
from arsa_site.uploads import services as uploads
from arsa_site.uploads.models import Upload
from arsa_site.web.template_filters import translate_message

FILE_RESPONSE = {(200, "application/octet-stream"): OpenApiTypes.BINARY}
NO_CONTENT_RESPONSE = {204: None}
ID_PATTERN = r"[0-9]{1,12}"
_MAX_NAME_LENGTH = 120


def declare_endpoint(
    roles: Iterable[Role],
    responses: Any,
    *,
    body: Any = None,
    query: Any = None,
    route: str = "",
    **action_options: Any,
) -> Callable[[Any], Any]:
    """Return a decorator that opens a viewset action to `roles` and describes it in the OpenAPI schema.

    `responses` is a serializer, or a mapping from status codes to serializers. `body` and `query` are the serializers
    of the request body and the query string. The first line of the action's docstring becomes its summary.

    An action other than DRF's standard ones needs a `route`, such as "POST {id}/undo" or "GET me". `action_options`
    are then passed to DRF's `action` decorator.
    """

    def decorate(handler: Any) -> Any:
        if route:
            method, path = route.split()
            is_detail = path.startswith("{id}/")
            handler = action([method], is_detail, url_path=path.removeprefix("{id}/"), **action_options)(handler)
        summary, _newline, description = (handler.__doc__ or "").partition("\n")
        add_schema = extend_schema(
            request=body,
            parameters=[query] if query else None,
            responses=responses,
            summary=summary or None,
            description=f"{description.strip()}\n\nAllowed roles: {', '.join(roles)}.",
        )
        return allow_roles(*roles)(add_schema(handler))

    return decorate


class BaseViewSet(GenericViewSet):
    """The base class of every viewset. It converts an InputError into a 400 response."""

    lookup_value_regex = ID_PATTERN

    @classmethod
    @override
    def as_view(cls, *args: Any, **options: Any) -> Any:
        """Return a view that is exempt from the session login check, because DRF checks the token and the roles."""
        return allow_anonymous(super().as_view(*args, **options))

    @property
    def filter_backends(self) -> list[type]:
        """The filter backends: `filterset_fields` applies only to the `list` action."""
        return [DjangoFilterBackend] if self.action == "list" and hasattr(self, "filterset_fields") else []

    @property
    def user(self) -> User:
        """The owner of the request's API token."""
        return self.request.user

    def parse_body(self, serializer_class: type[serializers.Serializer], **options: Any) -> dict[str, Any]:
        """Return the validated request body, or raise ValidationError. `options` are passed to the serializer."""
        return validate_serializer(serializer_class(data=self.request.data, **options))

    def parse_query(self, serializer_class: type[serializers.Serializer]) -> dict[str, Any]:
        """Return the validated query string, or raise ValidationError. A repeated parameter has its last value."""
        return validate_serializer(serializer_class(data=self.request.query_params.dict()))

    def paginate(self, serializer_class: type[serializers.Serializer], items: Any, **context: Any) -> Response:
        """Return the requested page of the iterable `items`, serialised with `context` as the serializer context."""
        page = self.paginate_queryset(items)
        return self.get_paginated_response(serializer_class(page, many=True, context=context).data)

    def paginate_filtered(self, serializer_class: type[serializers.Serializer]) -> Response:
        """Return the requested page of the viewset's queryset, filtered by `filterset_fields`."""
        return self.paginate(serializer_class, self.filter_queryset(self.get_queryset()))

    def store_upload(self, body: dict[str, Any]) -> tuple[Upload, TableLayout]:
        """Store the file of a validated `FileInput`, and return `(upload, layout)`.

        The layout contains the keyword arguments `sheet`, `header` and `selector` of `open_table`. These keys and
        `file` are removed from `body`.
        """
        layout = TableLayout(sheet=body.pop("sheet"), header=body.pop("header"), selector=body.pop("selector"))
        return uploads.store_upload(file=body.pop("file"), owner=self.user), layout

    @override
    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, InputError):
            exc = exceptions.ParseError(translate_message(exc.message))
        return super().handle_exception(exc)


def validate_serializer(serializer: serializers.Serializer) -> dict[str, Any]:
    """Return a copy of the validated data of `serializer`, or raise DRF's ValidationError."""
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)


def validate_form(form: BaseForm) -> dict[str, Any]:
    """Return the cleaned data of a page's Django `form`, or raise DRF's ValidationError with its errors."""
    if not form.is_valid():
        raise exceptions.ValidationError({name: list(errors) for name, errors in form.errors.items()})
    return form.cleaned_data


def build_id_field(**options: Any) -> serializers.IntegerField:
    """Return a field for a primary key, bounded so that the value cannot overflow a database integer."""
    return serializers.IntegerField(min_value=1, max_value=10**12, **options)


def build_choice_field(choices: Iterable[Any], default: Any = None) -> serializers.ChoiceField:
    """Return an optional field that accepts the string form of each of `choices`. None means no `default`."""
    values = [str(choice) for choice in choices]
    if default is None:
        return serializers.ChoiceField(values, required=False)
    return serializers.ChoiceField(values, default=default)


class RelatedIdField(serializers.PrimaryKeyRelatedField):
    """The ID of a related object, validated as a bounded integer before the database is queried."""

    @override
    def to_internal_value(self, data: Any) -> Any:
        return super().to_internal_value(build_id_field().run_validation(data))


@extend_schema_field(OpenApiTypes.STR)
class MessageField(serializers.ReadOnlyField):
    """A `Message`, or its stored JSON, rendered in the language of the request's Accept-Language header."""

    @override
    def to_representation(self, value: Any) -> str:
        return translate_message(Message.from_json(cast(MessageJSON, value)) if isinstance(value, dict) else value)


class FileInput(serializers.Serializer):
    """A file to import, and the options for reading it."""

    file = serializers.FileField(max_length=255)
    sheet = serializers.ListField(
        child=serializers.CharField(), default=list, help_text="The names of the sheets, or ZIP members, to read"
    )
    header = serializers.BooleanField(
        allow_null=True, default=None, help_text="Whether the first row is a header. Null detects it automatically"
    )
    selector = serializers.CharField(default="", allow_blank=True, help_text="A CSS selector, for a saved web page")
    name = serializers.CharField(
        max_length=_MAX_NAME_LENGTH, required=False, help_text="Defaults to the file name without its extension"
    )
    again = serializers.BooleanField(default=False, help_text="Import the file even if it has already been imported")

    @override
    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        file_name = attrs["file"].name
        default_name = file_name.rsplit(".", 1)[0] or file_name
        return {"name": default_name[:_MAX_NAME_LENGTH]} | attrs


class FormatQuery(serializers.Serializer):
    """The file format of a download."""

    format = build_choice_field(FORMATS, "csv")


class JobOutput(serializers.ModelSerializer):
    """A background job, with its status and result."""

    title = MessageField()
    error = MessageField(allow_null=True)
    result = serializers.SerializerMethodField(
        help_text="The IDs of the job's dataset, lexicon, campaign or run. Empty until the job has completed"
    )

    class Meta:
        model = Job
        fields = ["id", "title", "state", "progress", "error", "result", "result_url", "created", "finished"]

    def get_result(self, job: Job) -> dict[str, int]:
        if job.state != State.DONE:
            return {}
        names = ("dataset", "lexicon", "campaign", "run")
        return {name: object_id for name in names if (object_id := job.params.get(f"{name}_id"))}


JOB_RESPONSE = {202: JobOutput}


def build_job_response(job: Job) -> Response:
    """Return the 202 response of an action that started `job`."""
    return Response(JobOutput(job).data, 202)
