"""URL routes of the lexicon API."""

from arsa_site.api.routing import LEXICON_PREFIX, build_routes
from lexicon.api.entries import EntriesViewSet, FlagsViewSet
from lexicon.api.history import ChangeSetsViewSet, ProposalsViewSet
from lexicon.api.lexicons import LexiconReleasesViewSet, LexiconsViewSet

urlpatterns = build_routes(
    {
        "lexicons": LexiconsViewSet,
        f"{LEXICON_PREFIX}/entries": EntriesViewSet,
        f"{LEXICON_PREFIX}/flags": FlagsViewSet,
        f"{LEXICON_PREFIX}/change-sets": ChangeSetsViewSet,
        f"{LEXICON_PREFIX}/proposals": ProposalsViewSet,
        f"{LEXICON_PREFIX}/releases": LexiconReleasesViewSet,
    }
)
