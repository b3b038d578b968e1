"""Tests of the campaign page."""

import re

from django.urls import reverse

from annotation.campaigns import leases
from annotation.models import Annotation
from tests.annotation.page_actions import label_next_review, submit_label_step


def test_page_counts_each_members_leased_and_skipped_reviews(start_campaign, annotators, admin):
    campaign = start_campaign(annotators[:2], 3)
    for _ in range(2):  # each skip leases the next review
        submit_label_step(annotators[0], campaign, submit_label_step(annotators[0], campaign), "skip")
    rows = admin.get(campaign.get_absolute_url()).context["members"]
    counts = {str(row.member): (row.leased_count, row.skipped_count) for row in rows}
    assert counts == {"first": (1, 2), "second": (0, 0)}


def test_progress_bars_of_the_list_and_the_campaign_exclude_gold_labels(start_campaign, annotators, admin, monkeypatch):
    monkeypatch.setattr(leases, "GOLD_FRACTION_BOUNDS", (1, 1))  # lease the gold reviews first, not at random
    campaign = start_campaign(annotators[:1], 8, gold=2)
    for _ in range(8):
        label_next_review(annotators[0], campaign, "positive")
    assert Annotation.objects.filter(item__gold__isnull=False).count() == 2
    for url in (reverse("campaigns"), campaign.get_absolute_url()):
        assert re.findall(r'<progress [^>]*value="(\d+)"\s+max="(\d+)"', admin.get(url).text) == [("6", "6")]
