"""Tests of deriving final labels from votes."""

import pytest
from django.urls import reverse

from annotation.campaigns.final_labels import VoteResult, aggregate_votes
from annotation.models import Review
from tests.annotation.page_actions import label_next_review

DISPUTED = VoteResult(None, "", disagreement=True, needs_adjudication=True)


@pytest.mark.parametrize(
    ("votes", "rule", "expected"),
    [
        ([1, 1, 1], "unanimous", VoteResult(1, "unanimous", disagreement=False, needs_adjudication=False)),
        ([1, 1, 2], "majority", VoteResult(1, "majority", disagreement=True, needs_adjudication=False)),
        ([1, 1, 2], "unanimous", DISPUTED),
        ([1, 1, 2, 2], "majority", DISPUTED),
        ([1, 1, 2, 3], "majority", DISPUTED),
        ([1, 2], "majority", VoteResult(None, "", disagreement=True, needs_adjudication=False)),
        ([1, 1, 1], "never", VoteResult(None, "", disagreement=False, needs_adjudication=False)),
    ],
)
def test_aggregation_follows_the_rule_and_never_breaks_a_tie(votes, rule, expected):
    assert aggregate_votes(votes, required_count=3, rule=rule) == expected


def test_final_label_is_unchanged_until_an_increased_overlap_is_filled(
    start_campaign, annotators, admin, run_pending_jobs
):
    campaign = start_campaign(annotators)
    label_next_review(annotators[0], campaign, "neutral")
    admin.post(reverse("steer_campaign", args=[campaign.pk]), {"overlap": 3, "overlap_share": 100})
    run_pending_jobs()
    final_label_names = []
    for client in annotators[1:]:
        label_next_review(client, campaign, "positive")
        final_label_names.append(Review.objects.get().label.name)
    assert final_label_names == ["neutral", "positive"]
