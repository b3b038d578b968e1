"""The API routes of datasets, corpora and campaigns."""

from annotation.api.campaigns import CampaignsViewSet, LabelsViewSet
from annotation.api.datasets import (
    CorporaViewSet,
    DatasetReleasesViewSet,
    DatasetsViewSet,
    ImportsViewSet,
    ReviewsViewSet,
)
from arsa_site.api.routing import CAMPAIGN_PREFIX, DATASET_PREFIX, build_routes

urlpatterns = build_routes(
    {
        "datasets": DatasetsViewSet,
        f"{DATASET_PREFIX}/reviews": ReviewsViewSet,
        f"{DATASET_PREFIX}/imports": ImportsViewSet,
        f"{DATASET_PREFIX}/releases": DatasetReleasesViewSet,
        "corpora": CorporaViewSet,
        "campaigns": CampaignsViewSet,
        f"{CAMPAIGN_PREFIX}/labels": LabelsViewSet,
    }
)
