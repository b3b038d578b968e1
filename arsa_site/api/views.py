"""The API reference page, and the JSON response for an unknown route."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.translation import gettext
from django.views.decorators.csrf import csrf_exempt


def show_docs(request: HttpRequest) -> HttpResponse:
    return render(request, "api/docs.html")


@csrf_exempt
def reject_unknown_route(request: HttpRequest) -> HttpResponse:
    """Return a JSON 404 for an API URL that matches no route, whatever the method."""
    return JsonResponse({"detail": gettext("Endpoint not found. Check that the URL ends with a slash.")}, status=404)
