"""The response to a request that failed with an unhandled exception."""

import sys

from django.db import DataError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import get_language, get_language_bidi, gettext
from django.views.defaults import server_error

from arsa_site.db.errors import (
    DATABASE_UNAVAILABLE_MESSAGE,
    DISK_FULL_MESSAGE,
    INVALID_VALUE_MESSAGE,
    is_disk_full,
    is_transient_error,
)


def render_server_error(request: HttpRequest) -> HttpResponse:
    """Respond to the exception that is being handled, as Django's `handler500`, without querying the database.

    A full disk, an unavailable database and a value that cannot be stored each have their own status and message, in
    HTML or JSON. Any other exception gets the generic error page.
    """
    error = sys.exception()
    if is_disk_full(error):
        status, cause = 507, gettext(DISK_FULL_MESSAGE)
    elif is_transient_error(error):
        status, cause = 503, gettext(DATABASE_UNAVAILABLE_MESSAGE)
    elif isinstance(error, DataError):
        status, cause = 400, gettext(INVALID_VALUE_MESSAGE)
    else:
        return server_error(request)
    if "text/html" not in request.headers.get("Accept", ""):
        return JsonResponse({"detail": cause}, status=status)
    context = {"error_message": cause, "LANGUAGE_CODE": get_language(), "LANGUAGE_BIDI": get_language_bidi()}
    return HttpResponse(render_to_string("unavailable.html", context), status=status)
