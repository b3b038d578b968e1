"""Create, accept and reject proposals: edits that need the approval of a linguist."""

from typing import Any

from django.db import transaction

from arsa_site.accounts.models import User
from arsa_site.core.errors import InputError
from arsa_site.core.messages import gettext_noop as _
from lexicon.arabic.normalise import compute_search_key, strip_marks
from lexicon.edits import Edit, RebasedEdit, rebase_edit, replace_score
from lexicon.entries import Entry, Kind, Snapshot
from lexicon.models import Action, ChangeSet, Lexicon, Proposal
from lexicon.services import change_sets
from lexicon.services.workbench import Workbench


def save_or_propose(*, lexicon: Lexicon, edit: Edit, author: User, **metadata: Any) -> ChangeSet | Proposal | None:
    """Save `edit` as a change set if `author` is a linguist, or else as a proposal. Return None if it changes nothing.

    `metadata` may have `reason`, `dataset_id` and `review_id`. Raise InputError if `lexicon` is built in.
    """
    if author.is_linguist:
        return change_sets.apply_edits(lexicon=lexicon, edits=[edit], action=Action.EDIT, author=author, **metadata)
    change_sets.require_editable(lexicon)
    if edit.before == edit.after:
        return None
    return Proposal.objects.create(lexicon=lexicon, change=edit.as_json(), author=author, **metadata)


def rebase_proposal(proposal: Proposal, snapshot: Snapshot) -> RebasedEdit:
    """Return the edit of `proposal` applied to the entry in `snapshot`, and whether it overwrites a later change."""
    edit = proposal.edit
    return rebase_edit(edit, snapshot.entries.get(edit.entry.key))


@transaction.atomic
def decide_proposal(*, proposal: Proposal, edit: Edit | None, actor: User, answer: str = "") -> None:
    """Accept `proposal` by saving `edit`, the rebased edit that `actor` reviewed, or reject it if `edit` is None.

    Raise InputError if the proposal is not pending.
    """
    state = Proposal.State.ACCEPTED if edit else Proposal.State.DECLINED
    # The conditional update lets only one of two concurrent decisions succeed.
    pending_proposal = Proposal.objects.filter(pk=proposal.pk, state=Proposal.State.OPEN)
    if not pending_proposal.update(state=state, decided_by=actor, answer=answer):
        raise InputError(_("Another user has already accepted or rejected this proposal."))
    if edit:
        change_sets.apply_edits(
            lexicon=proposal.lexicon,
            edits=[edit],
            action=Action.PROPOSAL,
            author=actor,
            reason=f"{proposal.author}: {proposal.reason}"[:500].removesuffix(": "),
            dataset_id=proposal.dataset_id,
            review_id=proposal.review_id,
        )


def propose_score(*, lexicon: Lexicon, term: str, score: int, **proposal_fields: Any) -> Proposal:
    """Propose `score` for `term`, a word or phrase that a user selected in a text.

    The proposal edits the first scored entry whose head word has the same search key, or else adds a sentiment entry.
    `proposal_fields` must include `author`.
    """
    term = " ".join(strip_marks(term).split()) or term
    workbench = Workbench(lexicon)
    head_entries = workbench.catalogue.list_head_entries(compute_search_key(term))
    existing_entry = next((entry for entry in head_entries if entry.is_scored), None)
    entry = existing_entry or Entry(workbench.snapshot.generate_unique_key(Kind.SENTIMENT, term), term)
    edit = Edit(existing_entry, replace_score(entry, score))
    return Proposal.objects.create(lexicon=lexicon, change=edit.as_json(), **proposal_fields)
