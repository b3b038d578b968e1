"""The view that starts a search for label issues."""

from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from analysis.active_learning import label_issues
from annotation.views.datasets import get_dataset_or_404
from arsa_site.accounts.access import ADJUDICATOR_ROLES, Request, allow_roles


@allow_roles(*ADJUDICATOR_ROLES)
@require_POST
def find_label_issues(request: Request, pk: int) -> HttpResponse:
    """Start the search for label issues in the dataset `pk`, and redirect to its job."""
    return redirect(label_issues.start_label_issue_search(dataset=get_dataset_or_404(pk), owner=request.user))
