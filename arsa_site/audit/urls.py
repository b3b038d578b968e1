"""The page and API routes of the audit log."""

from django.urls import path

from arsa_site.api.routing import build_routes
from arsa_site.audit import views
from arsa_site.audit.api import EventsViewSet

urlpatterns = [path("", views.list_events, name="audit")]
api_urlpatterns = build_routes(
    {
        "audit": EventsViewSet,
    }
)
