"""The API's authentication, permission, throttling, parsing and pagination classes, which `settings.py` selects."""

from collections.abc import Sequence
from itertools import islice
from typing import IO, Any, override

import orjson
from django.conf import settings
from django.db.models import QuerySet
from django.utils.translation import gettext
from rest_framework import exceptions
from rest_framework.authentication import TokenAuthentication
from rest_framework.pagination import BasePagination
from rest_framework.parsers import BaseParser
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import IntegerField, Serializer
from rest_framework.throttling import UserRateThrottle
from rest_framework.utils.urls import replace_query_param

from arsa_site.accounts import tokens
from arsa_site.accounts.models import User
from arsa_site.tables import limits

MAX_BODY_BYTES = 16 * limits.MEGABYTE


class BearerTokenAuthentication(TokenAuthentication):
    """Authenticate a request by the personal API token in its `Authorization: Bearer` header."""

    keyword = "Bearer"

    @override
    def authenticate_credentials(self, key: str) -> tuple[User, int]:
        if user := tokens.authenticate_token(key):
            return user, user.pk  # the user ID becomes `request.auth`, which the request log reads
        raise exceptions.AuthenticationFailed(gettext("This token is invalid or has been revoked."))


class HasRole(BasePermission):
    """Require one of the roles that `allow_roles` set on the action. An action without any is closed to every user."""

    @override
    def has_permission(self, request: Request, view: Any) -> bool:
        if not request.user.is_authenticated:
            return False
        handler = getattr(view, request.method.lower(), None)
        if handler is None:
            return True  # DRF then responds with 405
        return not set(request.user.roles).isdisjoint(getattr(handler, "roles", ()))


class ApiRateThrottle(UserRateThrottle):
    """Limit each user's requests to `settings.ARSA_API_RATE`."""

    @override
    def get_rate(self) -> str:
        return settings.ARSA_API_RATE


class BoundedJSONParser(BaseParser):
    """Parse a JSON body of at most `MAX_BODY_BYTES`.

    Unlike the standard library, orjson rejects unbounded nesting and unpaired surrogates. This is not a `JSONParser`,
    for which DRF reads `request.body`, and Django's limit of 2.5 MB on that would apply first.
    """

    media_type = "application/json"

    @override
    def parse(self, stream: IO[bytes], media_type: Any = None, parser_context: Any = None) -> Any:
        body = stream.read(MAX_BODY_BYTES + 1)
        if len(body) > MAX_BODY_BYTES:
            limit = MAX_BODY_BYTES // limits.MEGABYTE
            raise exceptions.ParseError(gettext("The request is larger than %(limit)s MB.") % {"limit": limit})
        try:
            return orjson.loads(body)
        except ValueError as error:
            raise exceptions.ParseError(str(error)) from error


class _PageQuery(Serializer):
    page = IntegerField(min_value=1, max_value=10**9, default=1)
    page_size = IntegerField(min_value=1, max_value=1_000, default=100)


class UncountedPagination(BasePagination):
    """Page-number pagination without a total count. It loads one extra item to detect whether there is a next page."""

    @override
    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        """Return the requested page of `queryset`, which can be any iterable, and set `next_url`."""
        query = _PageQuery(data=request.query_params)
        query.is_valid(raise_exception=True)
        page_number = query.validated_data["page"]
        page_size = query.validated_data["page_size"]
        start = (page_number - 1) * page_size
        stop = start + page_size + 1
        is_sliceable = isinstance(queryset, QuerySet | Sequence)
        items = list(queryset[start:stop] if is_sliceable else islice(queryset, start, stop))
        has_next = len(items) > page_size
        self.next_url = replace_query_param(request.build_absolute_uri(), "page", page_number + 1) if has_next else None
        return items[:page_size]

    @override
    def get_paginated_response(self, data: Any) -> Response:
        return Response({"next": self.next_url, "results": data})

    @override
    def get_paginated_response_schema(self, schema: Any) -> dict[str, Any]:
        properties = {"next": {"type": "string", "format": "uri", "nullable": True}, "results": schema}
        return {"type": "object", "required": ["next", "results"], "properties": properties}

    @override
    def get_schema_operation_parameters(self, view: Any) -> list[dict[str, Any]]:
        return [
            {"name": name, "in": "query", "schema": {"type": "integer", "minimum": 1, "maximum": field.max_value}}
            for name, field in _PageQuery().fields.items()
        ]
