"""The API routes for scoring, suggestions, runs and models."""

from analysis.api.pretrained_models import PretrainedModelsViewSet
from analysis.api.runs import RunsViewSet
from analysis.api.saved_models import ModelsViewSet
from analysis.api.scoring import ScoreViewSet
from analysis.api.suggestions import SuggestionsViewSet
from arsa_site.api.routing import DATASET_PREFIX, build_routes

urlpatterns = build_routes(
    {
        "score": ScoreViewSet,
        f"{DATASET_PREFIX}/suggestions": SuggestionsViewSet,
        "runs": RunsViewSet,
        "models": ModelsViewSet,
        "pretrained-models": PretrainedModelsViewSet,
    }
)
