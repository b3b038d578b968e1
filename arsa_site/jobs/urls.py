"""The page and API routes of the jobs app."""

from django.urls import path

from arsa_site.api.routing import build_routes
from arsa_site.jobs import views
from arsa_site.jobs.api import JobsViewSet

urlpatterns = [
    path("", views.list_jobs, name="jobs"),
    path("<int:pk>/", views.show_job, name="job"),
    path("<int:pk>/cancel/", views.cancel_job, name="cancel_job"),
    path("<int:pk>/retry/", views.retry_job, name="retry_job"),
]
api_urlpatterns = build_routes({"jobs": JobsViewSet})
