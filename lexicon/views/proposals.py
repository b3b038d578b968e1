"""Views that list a lexicon's proposals, and accept or reject one."""

from typing import TypedDict

from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from arsa_site.accounts.access import ALL_ROLES, Request, allow_roles
from arsa_site.accounts.models import Role
from arsa_site.core.errors import InputError
from arsa_site.web.pagination import get_page
from arsa_site.web.shortcuts import get_text_param
from arsa_site.web.template_filters import render_message
from lexicon.edits import Edit, hash_edits
from lexicon.models import Proposal
from lexicon.services import proposals
from lexicon.services.workbench import Workbench
from lexicon.views.saving import report_stale_edits
from lexicon.views.shared import get_workbench, render_lexicon_page

PROPOSALS_PER_PAGE = 20


class ProposalRow(TypedDict):
    """The template context of one proposal."""

    proposal: Proposal
    edit: Edit  # rebased on the current entry if the proposal is pending
    has_conflict: bool  # whether accepting it would overwrite a later change
    effect: tuple[int, int] | None  # the numbers of reviews that it would fix and break, if there is a dataset
    edit_hash: str  # the hash of `edit`, which the Accept button submits


@allow_roles(*ALL_ROLES)
def list_proposals(request: Request, pk: int) -> HttpResponse:
    """List all proposals for a linguist, or else the user's own, with the pending ones first."""
    workbench = get_workbench(request, pk)
    visible_proposals = workbench.lexicon.proposals.select_related("author", "decided_by")
    if not request.user.is_linguist:
        visible_proposals = visible_proposals.filter(author=request.user)
    ordered_proposals = visible_proposals.alias(is_decided=~Q(state=Proposal.State.OPEN)).order_by("is_decided", "-pk")
    page = get_page(request, ordered_proposals, PROPOSALS_PER_PAGE)
    rows = [_build_proposal_row(workbench, proposal) for proposal in page.items]
    return render_lexicon_page(request, "proposals.html", workbench, page=page, rows=rows)


def _build_proposal_row(workbench: Workbench, proposal: Proposal) -> ProposalRow:
    edit = proposal.edit
    has_conflict = False
    effect = None
    if proposal.state == Proposal.State.OPEN:
        edit, has_conflict = proposals.rebase_proposal(proposal, workbench.snapshot)
        # Both sides are None if the proposal deletes an entry that no longer exists.
        if workbench.evidence and (edit.before or edit.after):
            effect = workbench.evidence.compute_effect([edit])
    return ProposalRow(
        proposal=proposal, edit=edit, has_conflict=has_conflict, effect=effect, edit_hash=hash_edits([edit])
    )


@allow_roles(Role.LINGUIST)
@require_POST
def decide_proposal(request: Request, pk: int, proposal_id: int) -> HttpResponse:
    """Accept a proposal if `accept` is posted with the hash of its current edit. Without `accept`, reject it."""
    workbench = get_workbench(request, pk, use_session_dataset=False)
    proposal = get_object_or_404(workbench.lexicon.proposals, pk=proposal_id)
    edit = proposals.rebase_proposal(proposal, workbench.snapshot).edit
    is_accepted = "accept" in request.POST
    answer = get_text_param(request.POST, "answer")
    if is_accepted and request.POST["accept"] != hash_edits([edit]):
        report_stale_edits(request)
        return redirect("proposals", pk)
    try:
        proposals.decide_proposal(
            proposal=proposal, edit=edit if is_accepted else None, actor=request.user, answer=answer
        )
    except InputError as error:
        messages.error(request, render_message(error.message))
    return redirect("proposals", pk)
