"""Lease reviews to annotators, and record their labels.

Each item has a count of free slots. A lease reserves one with a conditional UPDATE, so a review gets exactly its
required number of labels, however many annotators request one concurrently.
"""

import random
from datetime import timedelta
from enum import StrEnum
from typing import TypedDict

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext

from annotation.campaigns.final_labels import update_vote_result
from annotation.datasets.locks import lock_dataset
from annotation.models import Annotation, Annotator, Assignment, Campaign, Item, Label, Member
from annotation.models.campaigns import MIN_PRIORITY
from arsa_site.accounts.models import User
from arsa_site.core.messages import Message
from arsa_site.core.messages import gettext_noop as _
from arsa_site.jobs import services as jobs

LEASE_DURATION = timedelta(minutes=20)  # an expired lease is reclaimed only when another member has no item to lease
GOLD_FRACTION_BOUNDS = (0.1, 0.5)  # the minimum and maximum probability that a new lease is for a gold item
MAX_LABELLING_MILLISECONDS = 3_600_000
LABELS_PER_RERANKING = 50


class SubmissionStatus(StrEnum):
    """The outcome of `submit_label`."""

    SAVED = "saved"
    ALREADY_LABELLED = "already"  # the member already gave a different label, for example in another tab
    SURPLUS = "surplus"  # stored but not counted: the lease lapsed, and other members filled every slot


class LabellingTask(TypedDict, total=False):
    """The JSON for a member's next review. It has either `waiting` or the other three keys."""

    assignment: int  # primary key
    text: str
    hint: int | None  # the primary key of the predicted label
    waiting: str  # the translated reason why there is no review


def get_or_create_annotator(user: User) -> Annotator:
    annotator, _is_created = Annotator.objects.get_or_create(user=user, defaults={"name": user.username})
    return annotator


def find_active_member(campaign_id: int, user: User) -> Member | None:
    """Return the active membership of `user` in a prepared campaign, or None.

    If the campaign is open to all and `user` has never been a member, create the membership.
    """
    members = Member.objects.select_related("campaign").defer("campaign__report", "campaign__guidelines")
    member = members.filter(campaign=campaign_id, campaign__dataset__deletion=None, annotator__user=user).first()
    if member is None and Campaign.objects.filter_ready().filter(pk=campaign_id, open_to_all=True).exists():
        member, _is_created = members.get_or_create(campaign_id=campaign_id, annotator=get_or_create_annotator(user))
    return member if member and member.is_active and member.campaign.state != Campaign.State.PREPARING else None


def list_annotator_campaigns(user: User) -> QuerySet[Campaign]:
    """Return the campaigns that `user` is an active member of or can join, newest first."""
    memberships = Member.objects.filter(annotator__user=user)
    is_active_member = Q(pk__in=memberships.filter(is_active=True).values("campaign"))
    can_join = Q(open_to_all=True) & ~Q(pk__in=memberships.values("campaign"))
    return Campaign.objects.filter_ready().filter(is_active_member | can_join).order_by("-pk")


def _list_unassigned_items(member: Member) -> QuerySet[Item]:
    """Return the campaign's items that were never assigned to `member`, excluding reviews that are set aside."""
    assignments = Assignment.objects.filter(item=OuterRef("pk"), member=member)
    items = Item.objects.filter(~Exists(assignments), campaign=member.campaign_id, review__set_aside=False)
    return items.select_related("review")


def _reserve_slot(item: Item) -> bool:
    """Atomically reserve a free slot of `item`, and return whether that succeeded. A gold item needs no slot."""
    if item.gold_id:
        return True
    return bool(Item.objects.filter(pk=item.pk, free_slot_count__gt=0).update(free_slot_count=F("free_slot_count") - 1))


def lease_review(member: Member) -> Assignment | None:
    """Return the current lease of `member`, or else lease the next item. Return None if no item is available."""
    with lock_dataset(member.campaign.dataset_id):
        open_leases = member.assignments.filter(state=Assignment.State.LEASED)
        if assignment := open_leases.select_related("item__review").order_by("pk").first():
            return assignment
        item = None
        if _should_lease_gold(member.campaign):
            item = _list_unassigned_items(member).filter(gold__isnull=False).order_by("priority").first()
        while item is None or not _reserve_slot(item):
            free_items = _list_unassigned_items(member).filter(free_slot_count__gt=0).order_by("priority")
            item = free_items.filter(priority__gte=member.cursor).first() or free_items.first()
            if item is None and not _release_expired_leases(member.campaign_id):
                return _renew_lapsed_lease(member)
        if not item.gold_id:
            Member.objects.filter(pk=member.pk).update(cursor=item.priority)
        return Assignment.objects.create(item=item, member=member, leased_at=timezone.now())


def _should_lease_gold(campaign: Campaign) -> bool:
    """Decide randomly whether the next lease is for a gold item.

    Within `GOLD_FRACTION_BOUNDS`, the probability lets a member with an average workload label every gold item.
    """
    if not campaign.gold_count:
        return False
    member_count = max(campaign.members.filter(is_active=True).count(), campaign.overlap)
    labels_per_member = campaign.required_label_count / member_count
    gold_fraction = campaign.gold_count / (campaign.gold_count + labels_per_member)
    min_fraction, max_fraction = GOLD_FRACTION_BOUNDS
    return random.random() < min(max(gold_fraction, min_fraction), max_fraction)


def _release_expired_leases(campaign_id: int) -> int:
    """Release the campaign's leases that are older than `LEASE_DURATION`, and return their number."""
    cutoff = timezone.now() - LEASE_DURATION
    assignments = Assignment.objects.filter(member__campaign=campaign_id, leased_at__lt=cutoff)
    return release_leases(assignments, Assignment.State.LAPSED)


def _renew_lapsed_lease(member: Member) -> Assignment | None:
    """Renew and return a lapsed lease of `member` whose item still has a free slot. Return None if there is none."""
    lapsed_assignments = member.assignments.filter(
        state=Assignment.State.LAPSED, item__free_slot_count__gt=0, item__review__set_aside=False
    )
    assignment = lapsed_assignments.select_related("item__review").first()
    if assignment and _reserve_slot(assignment.item):
        _restart_lease(assignment)
        return assignment
    return None


def _restart_lease(assignment: Assignment) -> None:
    """Mark `assignment` as leased from the current time. The caller must have reserved its slot."""
    Assignment.objects.filter(pk=assignment.pk).update(state=Assignment.State.LEASED, leased_at=timezone.now())


def release_leases(assignments: QuerySet[Assignment], state: Assignment.State) -> int:
    """Move the leased `assignments` to `state`, free their slots and return their number.

    All `assignments` must belong to one campaign. Those that are not leased are ignored.
    """
    open_leases = assignments.filter(state=Assignment.State.LEASED)
    dataset_id = open_leases.values_list("member__campaign__dataset", flat=True).first()
    if dataset_id is None:
        return 0
    with lock_dataset(dataset_id):
        rows = list(open_leases.values_list("pk", "item"))
        for assignment_id, item_id in rows:
            Assignment.objects.filter(pk=assignment_id).update(state=state)
            Item.objects.filter(pk=item_id, gold=None).update(free_slot_count=F("free_slot_count") + 1)
    return len(rows)


def has_items_leased_to_others(member: Member) -> bool:
    """Return whether an item that `member` could label is leased to another member."""
    open_leases = Assignment.objects.filter(
        member__campaign=member.campaign_id, state=Assignment.State.LEASED, item__gold=None
    )
    return _list_unassigned_items(member).filter(pk__in=open_leases.values("item")).exists()


def submit_label(
    *,
    member: Member,
    assignment_id: int,
    label: Label,
    actor: User,
    milliseconds: int | None = None,
    revise: bool = False,
) -> SubmissionStatus:
    """Record `label` for an assignment of `member`. Raise Assignment.DoesNotExist if it is not theirs.

    Submitting the same label again changes nothing. A different label replaces the previous one only if `revise` is
    True. `milliseconds` is the time that the member spent on the review.
    """
    with lock_dataset(member.campaign.dataset_id):
        assignment = member.assignments.select_related("item").get(pk=assignment_id)
        item = assignment.item
        is_revision = assignment.state == Assignment.State.LABELLED
        if is_revision:
            previous_annotation = member.annotations.get(item=item, is_current=True)
            if previous_annotation.label_id == label.pk:
                return SubmissionStatus.SAVED
            if not revise:
                return SubmissionStatus.ALREADY_LABELLED
            Annotation.objects.filter(pk=previous_annotation.pk).update(is_current=False)
        # A skipped or lapsed assignment has released its slot, and must reserve another for the label to count.
        has_slot = is_revision or assignment.state == Assignment.State.LEASED or _reserve_slot(item)
        if not has_slot and member.annotations.filter(item=item, label=label).exists():
            return SubmissionStatus.SURPLUS
        Annotation.objects.create(
            item=item,
            member=member,
            label=label,
            is_current=has_slot,
            milliseconds=milliseconds,
            hinted=assignment.hinted,
            could_see_answers=actor.can_view_labels,
        )
        if not has_slot:
            return SubmissionStatus.SURPLUS
        if not is_revision:
            Assignment.objects.filter(pk=assignment.pk).update(state=Assignment.State.LABELLED)
        _record_vote_change(member, item, vote_count_delta=0 if is_revision else 1)
        return SubmissionStatus.SAVED


def undo_label_or_skip(*, member: Member, assignment_id: int) -> bool:
    """Undo the label or skip of an assignment, and return whether its review is leased to `member` again.

    Return False if the lease has lapsed, or if the review was skipped and another member has reserved its slot.
    """
    with lock_dataset(member.campaign.dataset_id):
        assignment = member.assignments.select_related("item").get(pk=assignment_id)
        if assignment.state == Assignment.State.LABELLED:
            member.annotations.filter(item=assignment.item, is_current=True).update(is_current=False)
            _record_vote_change(member, assignment.item, vote_count_delta=-1)
        elif assignment.state != Assignment.State.SKIPPED:
            return assignment.state == Assignment.State.LEASED
        elif not _reserve_slot(assignment.item):
            return False
        _restart_lease(assignment)
        return True


def reveal_hint(member: Member, assignment: Assignment) -> int | None:
    """Return the ID of the label to show as a hint, or None.

    The assignment is marked as hinted, so that its label is not counted as blind even if hints are disabled later.
    """
    hint_id = assignment.item.hint_id if member.campaign.hints else None
    if hint_id and not assignment.hinted:
        Assignment.objects.filter(pk=assignment.pk).update(hinted=True)
    return hint_id


def lease_item_to_member(item: Item, member: Member) -> None:
    """Lease `item` to `member`, unless it is gold, has no free slot or was assigned to `member` before."""
    if not item.gold_id and _list_unassigned_items(member).filter(pk=item.pk).exists() and _reserve_slot(item):
        Assignment.objects.create(item=item, member=member, leased_at=timezone.now())


def _record_vote_change(member: Member, item: Item, vote_count_delta: int) -> None:
    """Update the counters and the vote result after `member` added (1), revised (0) or removed (-1) a vote on `item`.

    Enqueue a reranking after every `LABELS_PER_RERANKING` changes.
    """
    campaign = member.campaign
    Member.objects.filter(pk=member.pk).update(label_count=F("label_count") + vote_count_delta)
    member.label_count += vote_count_delta
    Campaign.objects.filter(pk=campaign.pk).update(version=F("version") + 1)
    update_vote_result(item, campaign.rule, vote_count_delta)
    new_version = campaign.version + 1  # the UPDATE above does not refresh the instance
    if new_version >= campaign.ranked_version + LABELS_PER_RERANKING:
        enqueue_reranking(campaign)


def enqueue_reranking(campaign: Campaign) -> None:
    """Enqueue the `analysis` app's job that recomputes the order and the hints, if `campaign` uses either."""
    if campaign.hints or campaign.order == Campaign.Order.INFORMATIVE:
        Campaign.objects.filter(pk=campaign.pk).update(ranked_version=F("version"))
        title = Message(_("Retrain the model for %(name)s"), {"name": campaign.name})
        jobs.enqueue_unique_job(task="rerank_campaign", title=title, owner=None, campaign_id=campaign.pk)


def reset_member_cursors(campaign: Campaign) -> None:
    """Restart every member's search at the lowest priority. Call this after freeing slots or reordering items."""
    campaign.members.update(cursor=MIN_PRIORITY)


def lease_next_task(member: Member) -> LabellingTask:
    """Lease a review to `member` and return it as JSON, or return the reason why none is available."""
    if member.campaign.state != Campaign.State.OPEN:
        return LabellingTask(waiting=gettext("This campaign is paused."))
    if assignment := lease_review(member):
        return LabellingTask(
            assignment=assignment.pk, text=assignment.item.review.text, hint=reveal_hint(member, assignment)
        )
    if has_items_leased_to_others(member):
        reason = gettext(
            "The remaining reviews are assigned to other annotators. Some may become available, so check again later."
        )
        return LabellingTask(waiting=reason)
    return LabellingTask(waiting=gettext("You have finished. There are no more reviews for you to label."))
