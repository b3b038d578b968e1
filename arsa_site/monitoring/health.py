"""The health check."""

from django.conf import settings
from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_safe

from arsa_site.accounts.access import allow_anonymous
from arsa_site.jobs import services as jobs


@allow_anonymous
@require_safe
def check_health(request: HttpRequest) -> HttpResponse:
    """Report the status of the database, the workers and the broker, if one is configured.

    Only a database failure returns 503. Users can label without workers, so a load balancer must keep routing to this
    server when the workers or the broker are down.
    """
    try:
        statuses = {"database": "ok", "workers": "missing" if jobs.are_workers_missing() else "ok"}
    except Error:
        return JsonResponse({"database": "down"}, status=503)
    if settings.ARSA_BROKER_URL:
        from arsa_site.jobs import broker

        statuses["broker"] = "ok" if broker.is_reachable() else "down"
    return JsonResponse(statuses)
