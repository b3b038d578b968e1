"""The middleware that logs each request."""

import logging
import time
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

from arsa_site.monitoring.health import check_health

type RequestHandler = Callable[[HttpRequest], HttpResponse]

SLOW_REQUEST_SECONDS = 3
logger = logging.getLogger("arsa_site.requests")


def log_requests(get_response: RequestHandler) -> RequestHandler:
    """Return a middleware that logs each request except health checks, at INFO, or at WARNING if it is slow.

    It logs the route name and the numeric path parameters, because a URL may contain a one-time link or a user's text.
    """

    def handle_request(request: HttpRequest) -> HttpResponse:
        start_time = time.monotonic()
        response = get_response(request)
        seconds = time.monotonic() - start_time
        level = logging.WARNING if seconds > SLOW_REQUEST_SECONDS else logging.INFO
        match = request.resolver_match
        if match and match.func is not check_health and logger.isEnabledFor(level):
            ids = "".join(f" {name}={value}" for name, value in match.kwargs.items() if str(value).isdecimal())
            outcome = f"{response.status_code} {seconds * 1000:.0f} ms user={_find_user_id(request) or '-'}"
            logger.log(level, "%s %s%s %s", request.method, match.view_name, ids, outcome)
        return response

    return handle_request


def _find_user_id(request: HttpRequest) -> int | None:
    """Return the id of the authenticated user, if the request has already loaded it. This causes no query."""
    token_owner_id = getattr(request, "auth", None)  # set by the API's token authentication
    return token_owner_id or getattr(getattr(request, "_cached_user", None), "pk", None)
