"""API endpoints for the change sets and proposals of a lexicon."""

from django.shortcuts import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from arsa_site.accounts.access import ALL_ROLES
from arsa_site.accounts.models import Role
from arsa_site.api.base import declare_endpoint
from arsa_site.core.errors import InputError
from arsa_site.core.messages import gettext_noop as _
from lexicon.api.lexicons import LexiconScopedViewSet
from lexicon.api.serializers import (
    ChangeSetOutput,
    EditOutput,
    ProposalDecisionInput,
    ProposalOutput,
    RevertInput,
    SaveResultOutput,
)
from lexicon.models import Action, ChangeSet
from lexicon.services import change_sets, proposals


class ChangeSetsViewSet(LexiconScopedViewSet):
    """List and revert the change sets of a lexicon."""

    lookup_url_kwarg = "revision"

    @declare_endpoint(ALL_ROLES, ChangeSetOutput(many=True))
    def list(self, request: Request, lexicon: str) -> Response:
        """List the change sets, newest first"""
        history = self.get_workbench().lexicon.change_sets.select_related("author").order_by("-pk")
        return self.paginate(ChangeSetOutput, history)

    @declare_endpoint(ALL_ROLES, EditOutput(many=True), route="GET {id}/edits")
    def list_edits(self, request: Request, lexicon: str, revision: str) -> Response:
        """List the entries of a change set, before and after it"""
        versions = self.paginate_queryset(self._get_change_set(revision).versions.order_by("pk"))
        return self.get_paginated_response(EditOutput([version.edit for version in versions], many=True).data)

    @declare_endpoint([Role.LINGUIST], SaveResultOutput, body=RevertInput, route="POST {id}/revert")
    def revert(self, request: Request, lexicon: str, revision: str) -> Response:
        """Revert a change set or an import with a new change set"""
        change_set = self._get_change_set(revision)
        body = self.parse_body(RevertInput)
        edits = change_sets.plan_revert(change_set).list_edits(include_conflicts=body["everything"])
        return self.save_edits(change_set.lexicon, edits, Action.REVERT, reason=body["reason"], reverts=change_set)

    def _get_change_set(self, revision: str) -> ChangeSet:
        return get_object_or_404(self.get_workbench().lexicon.change_sets, revision=revision)


class ProposalsViewSet(LexiconScopedViewSet):
    """List, accept and reject the proposals of a lexicon."""

    @declare_endpoint(ALL_ROLES, ProposalOutput(many=True))
    def list(self, request: Request, lexicon: str) -> Response:
        """List your proposals, or all proposals if you are a linguist"""
        visible_proposals = self.get_workbench().lexicon.proposals.select_related("author").order_by("-pk")
        if not self.user.is_linguist:
            visible_proposals = visible_proposals.filter(author=self.user)
        return self.paginate(ProposalOutput, visible_proposals)

    @declare_endpoint([Role.LINGUIST], ProposalOutput, body=ProposalDecisionInput, route="POST {id}/decide")
    def decide(self, request: Request, lexicon: str, pk: str) -> Response:
        """Accept or reject a proposal"""
        workbench = self.get_workbench()
        body = self.parse_body(ProposalDecisionInput)
        proposal = get_object_or_404(workbench.lexicon.proposals, pk=pk)
        edit, has_conflict = proposals.rebase_proposal(proposal, workbench.snapshot)
        if has_conflict and body["accept"]:
            raise InputError(
                _(
                    "Accepting this proposal would overwrite a later edit. Reject it, or accept it on the "
                    "proposals page."
                )
            )
        proposals.decide_proposal(
            proposal=proposal, edit=edit if body["accept"] else None, actor=self.user, answer=body["answer"]
        )
        proposal.refresh_from_db()
        return Response(ProposalOutput(proposal).data)
