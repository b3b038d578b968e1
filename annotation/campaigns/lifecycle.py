"""Start a campaign, and change its members and overlap while it runs."""

import random
from collections.abc import Collection, Iterator
from typing import NamedTuple

from django.db import transaction
from django.db.models import F, QuerySet, Sum

from annotation.campaigns import leases
from annotation.datasets.filters import ReviewFilters, filter_reviews
from annotation.datasets.locks import lock_dataset
from annotation.models import Assignment, Campaign, Dataset, Item, Label, Member, Review
from arsa_site.accounts.access import ADMIN_ROLES
from arsa_site.accounts.models import User
from arsa_site.core.errors import InputError
from arsa_site.core.messages import Message
from arsa_site.core.messages import gettext_noop as _
from arsa_site.db import bulk
from arsa_site.jobs import services as jobs
from arsa_site.jobs.execution import Attempt, Task
from arsa_site.jobs.models import Job

PRIORITY_UPPER_BOUND = 2**48  # exclusive bound of `Item.random_rank`


class ItemRow(NamedTuple):
    """The values of a new `Item` for a bulk insert. The field names are its columns."""

    campaign_id: int
    review_id: int
    random_rank: int = 0
    priority: int = 0
    overlap_bucket: int = 0
    required_label_count: int = 0
    free_slot_count: int = 0
    gold_id: int | None = None


@transaction.atomic
def start_campaign(
    *, campaign: Campaign, users: Collection[User], filters: ReviewFilters, gold_count: int, owner: User | None
) -> Job:
    """Save the new `campaign` with `users` as its members, and return the job that creates its items.

    `filters` select the reviews to label. `gold_count` is the number of labelled reviews to mix in as gold items.
    """
    campaign.save()
    set_members(campaign, users)
    title = Message(_("Prepare %(name)s"), {"name": campaign.name})
    return jobs.enqueue_job(
        task="prepare_campaign",
        title=title,
        owner=owner,
        created_rows=[campaign, *campaign.members.all()],
        campaign_id=campaign.pk,
        filters=filters,
        gold_count=gold_count,
    )


def set_members(campaign: Campaign, users: Collection[User]) -> None:
    """Make `users` the only active members of `campaign`. Removed members keep their labels and lose their leases."""
    with lock_dataset(campaign.dataset_id):
        annotators = [leases.get_or_create_annotator(user) for user in users]
        for annotator in annotators:
            Member.objects.update_or_create(campaign=campaign, annotator=annotator, defaults={"is_active": True})
        campaign.members.exclude(annotator__in=annotators).update(is_active=False)
        inactive_assignments = Assignment.objects.filter(member__campaign=campaign, member__is_active=False)
        leases.release_leases(inactive_assignments, Assignment.State.LAPSED)


def reassign_reviews(member: Member, target_member: Member | None) -> None:
    """Lease the leased and skipped reviews of `member` to `target_member`, or only release them if that is None.

    `member` gets one of these reviews again only if no other member labels it.
    """
    with lock_dataset(member.campaign.dataset_id):
        assignments = member.assignments.filter(state__in=[Assignment.State.LEASED, Assignment.State.SKIPPED])
        items = [assignment.item for assignment in assignments.select_related("item")]
        leases.release_leases(assignments, Assignment.State.LAPSED)
        assignments.update(state=Assignment.State.LAPSED)  # the skipped ones, which have no slot to free
        if target_member:
            for item in items:
                leases.lease_item_to_member(item, target_member)
        leases.reset_member_cursors(member.campaign)


@transaction.atomic
def raise_overlap(*, campaign: Campaign, overlap: int, overlap_share: int, owner: User) -> Job:
    """Save the new `overlap` and `overlap_share`, and return the job that adds the slots.

    Raise InputError if either value is lower than the campaign's current one.
    """
    if overlap < campaign.overlap or overlap_share < campaign.overlap_share:
        raise InputError(_("The overlap can only be increased."))
    Campaign.objects.filter(pk=campaign.pk).update(overlap=overlap, overlap_share=overlap_share)
    title = Message(_("Increase the overlap of %(name)s"), {"name": campaign.name})
    return jobs.enqueue_job(task="raise_overlap", title=title, owner=owner, campaign_id=campaign.pk)


def select_campaign_reviews(dataset: Dataset, filters: ReviewFilters) -> QuerySet[Review]:
    """Return the reviews of `dataset` that match `filters` and are not set aside."""
    return filter_reviews(dataset, **filters).filter(set_aside=False)


def list_gold_candidates(dataset: Dataset, label_names: Collection[str]) -> QuerySet[Review]:
    """Return the reviews that can be gold items in a campaign whose scheme has `label_names`.

    A candidate has a final label with one of these names, has no disagreement and is not set aside.
    """
    return dataset.reviews.filter(label__name__in=label_names, set_aside=False, disagreement=False)


def _sample_gold_labels(campaign: Campaign, gold_count: int) -> dict[int, int]:
    """Sample up to `gold_count` gold reviews, and map each review's ID to its label's ID in the campaign's scheme."""
    label_ids = dict(Label.objects.filter(scheme=campaign.scheme_id).values_list("name", "pk"))
    candidates = list_gold_candidates(campaign.dataset, label_ids).order_by("?").values_list("pk", "label__name")
    return {review_id: label_ids[label_name] for review_id, label_name in candidates[:gold_count]}


def _iter_item_rows(campaign: Campaign, review_ids: list[int], gold_labels: dict[int, int]) -> Iterator[ItemRow]:
    """Yield an item with a random rank for each of `review_ids`, then for each review ID in `gold_labels`."""
    # The buckets are evenly sized before shuffling, so exactly `overlap_share` percent of the reviews get the overlap.
    buckets = [index * 100 // len(review_ids) for index in range(len(review_ids))]
    random.shuffle(buckets)
    for review_id, bucket in zip(review_ids, buckets, strict=True):
        rank = random.randrange(PRIORITY_UPPER_BOUND)
        slot_count = campaign.overlap if bucket < campaign.overlap_share else 1
        yield ItemRow(
            campaign.pk,
            review_id,
            random_rank=rank,
            priority=rank,
            overlap_bucket=bucket,
            required_label_count=slot_count,
            free_slot_count=slot_count,
        )
    for review_id, label_id in gold_labels.items():
        rank = random.randrange(PRIORITY_UPPER_BOUND)
        yield ItemRow(campaign.pk, review_id, random_rank=rank, priority=rank, gold_id=label_id)


def _prepare_campaign(attempt: Attempt, campaign_id: int, filters: ReviewFilters, gold_count: int) -> None:
    """Create the campaign's items and open it. Raise InputError if `filters` select no review other than gold ones."""
    campaign = Campaign.objects.get(pk=campaign_id)
    bulk.delete_rows(campaign.items.all(), attempt.begin_transaction)  # rows from a previous attempt
    gold_labels = _sample_gold_labels(campaign, gold_count)
    selected_ids = select_campaign_reviews(campaign.dataset, filters).values_list("pk", flat=True)
    review_ids = sorted(set(selected_ids) - set(gold_labels))
    if not review_ids:
        raise InputError(_("There are no reviews to label."))
    campaign.required_label_count = 0
    for chunk_index, rows in enumerate(bulk.iter_chunks(_iter_item_rows(campaign, review_ids, gold_labels))):
        attempt.report_progress(chunk_index * bulk.CHUNK_SIZE / len(review_ids))
        with attempt.begin_transaction():
            bulk.insert_rows(Item, ItemRow._fields, rows)
        campaign.required_label_count += sum(row.required_label_count for row in rows)
    campaign.review_count = len(review_ids)
    campaign.gold_count = len(gold_labels)
    campaign.state = Campaign.State.OPEN
    with attempt.begin_final_transaction(campaign.get_absolute_url()):
        campaign.save()
        leases.enqueue_reranking(campaign)


def delete_campaign(campaign_id: int, **other_params: object) -> None:
    """Delete a campaign, after deleting its items in short transactions. The job's `other_params` are ignored."""
    bulk.delete_rows(Item.objects.filter(campaign=campaign_id))
    Campaign.objects.filter(pk=campaign_id).delete()


def _add_overlap_slots(attempt: Attempt, campaign_id: int) -> None:
    """Add slots to the items that have fewer than the campaign's overlap requires.

    A review keeps its final label until its additional votes have arrived.
    """
    campaign = Campaign.objects.get(pk=campaign_id)
    items = campaign.items.filter(
        gold=None, overlap_bucket__lt=campaign.overlap_share, required_label_count__lt=campaign.overlap
    )
    item_ids = list(items.values_list("pk", flat=True))
    for chunk_index, chunk in enumerate(bulk.iter_chunks(item_ids)):
        attempt.report_progress(chunk_index * bulk.CHUNK_SIZE / len(item_ids))
        with attempt.begin_transaction(), lock_dataset(campaign.dataset_id):
            # The condition is repeated because a concurrent job may have increased the overlap further.
            Item.objects.filter(pk__in=chunk, required_label_count__lt=campaign.overlap).update(
                free_slot_count=F("free_slot_count") + campaign.overlap - F("required_label_count"),
                required_label_count=campaign.overlap,
            )
    with attempt.begin_final_transaction(campaign.get_absolute_url()):
        _update_required_label_count(campaign_id)


def _update_required_label_count(campaign_id: int) -> None:
    """Recompute the campaign's total from its items, and reset the cursors so that members find the new slots."""
    campaign = Campaign.objects.get(pk=campaign_id)
    total = campaign.items.aggregate(total=Sum("required_label_count"))["total"]
    with lock_dataset(campaign.dataset_id):
        Campaign.objects.filter(pk=campaign_id).update(required_label_count=total)
        leases.reset_member_cursors(campaign)


PREPARE_CAMPAIGN = Task(_prepare_campaign, delete_campaign, roles=ADMIN_ROLES)
RAISE_OVERLAP = Task(_add_overlap_slots, _update_required_label_count)
