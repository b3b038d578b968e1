"""The home page."""

from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import render

from analysis.models import Run
from annotation.campaigns.leases import list_annotator_campaigns
from annotation.models import Campaign
from arsa_site.accounts.access import ALL_ROLES, Request, allow_roles
from arsa_site.jobs.models import ACTIVE_STATES, Job
from lexicon.models import Proposal
from lexicon.services.builtin_lexicons import get_default_lexicon

MAX_RUNS = 5
MAX_CAMPAIGNS = 3


@allow_roles(*ALL_ROLES)
def show_home(request: Request) -> HttpResponse:
    """Show the latest runs, open proposals, and the user's active jobs and campaigns, as the user's roles allow."""
    user = request.user
    runs = list(Run.objects.filter_for_listing()[:MAX_RUNS]) if user.can_view_labels else []
    campaigns = []
    if user.is_annotator:
        campaigns = list(list_annotator_campaigns(user).filter(state=Campaign.State.OPEN)[:MAX_CAMPAIGNS])
    open_proposals = Proposal.objects.filter(state=Proposal.State.OPEN, lexicon__deletion=None)
    proposal_counts = open_proposals.values("lexicon", "lexicon__name").annotate(proposal_count=Count("pk"))
    context = {
        "runs": runs,
        "run": runs[0] if runs else None,
        "lexicon": runs[0].lexicon if runs else get_default_lexicon(),
        "jobs": Job.objects.filter(owner=user, state__in=ACTIVE_STATES).order_by("pk"),
        "campaigns": campaigns,
        "proposals": proposal_counts.order_by("lexicon"),
    }
    return render(request, "analysis/home.html", context)
