"""Count the labels that campaigns have and require."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import Count, Sum

from annotation.models import Annotation, Campaign, Item, Member, Review


class CampaignProgress(NamedTuple):
    """A campaign's label counts, excluding gold items and the free slots of reviews that are set aside."""

    label_count: int
    required_label_count: int


def compute_progress(campaigns: Sequence[Campaign]) -> list[CampaignProgress]:
    """Return the progress of each of `campaigns`, in three queries."""
    members = Member.objects.filter(campaign__in=campaigns)
    label_counts = dict(members.values_list("campaign").annotate(Sum("label_count")))
    items = Item.objects.filter(campaign__in=campaigns)
    gold_labels = Annotation.objects.filter(item__in=items.filter(gold__isnull=False), is_current=True)
    gold_label_counts = dict(gold_labels.values_list("item__campaign").annotate(Count("pk")))
    dataset_ids = {campaign.dataset_id for campaign in campaigns}
    set_aside_items = items.filter(review__in=Review.objects.filter(dataset__in=dataset_ids, set_aside=True))
    unfillable_slot_counts = dict(set_aside_items.values_list("campaign").annotate(Sum("free_slot_count")))
    return [
        CampaignProgress(
            label_count=label_counts.get(campaign.pk, 0) - gold_label_counts.get(campaign.pk, 0),
            required_label_count=campaign.required_label_count - unfillable_slot_counts.get(campaign.pk, 0),
        )
        for campaign in campaigns
    ]
