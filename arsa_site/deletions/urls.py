"""The page and API routes of the deletions app."""

from django.urls import path

from arsa_site.api.routing import build_routes
from arsa_site.deletions import views
from arsa_site.deletions.api import DeletionsViewSet

urlpatterns = [
    path("datasets/<int:pk>/delete/", views.delete_target, {"kind": "dataset"}, name="delete_dataset"),
    path("lexicons/<int:pk>/delete/", views.delete_target, {"kind": "lexicon"}, name="delete_lexicon"),
    path("deletions/", views.list_deletions, name="deletions"),
    path("deletions/<int:pk>/restore/", views.restore_target, name="restore_deletion"),
    path("deletions/<int:pk>/remove/", views.purge_target, name="remove_deletion"),
]
api_urlpatterns = build_routes({"deletions": DeletionsViewSet})
