"""The router with which each app declares its API routes, and the prefixes of nested routes."""

from django.urls import URLPattern, URLResolver
from rest_framework.routers import SimpleRouter
from rest_framework.viewsets import GenericViewSet

LEXICON_PREFIX = r"lexicons/(?P<lexicon>[0-9]{1,12})"
DATASET_PREFIX = r"datasets/(?P<dataset>[0-9]{1,12})"
CAMPAIGN_PREFIX = r"campaigns/(?P<campaign>[0-9]{1,12})"


def build_routes(viewsets: dict[str, type[GenericViewSet]]) -> list[URLPattern | URLResolver]:
    """Return the URL patterns of `viewsets`, which maps each URL prefix to the viewset that serves it."""
    router = SimpleRouter()
    for prefix, viewset in viewsets.items():
        router.register(prefix, viewset, basename=f"api-{viewset.__name__.lower().removesuffix('viewset')}")
    return router.urls
