"""Tests of a campaign's overlap, and of reassigning reviews."""

from collections import Counter

from django.urls import reverse

from annotation.models import Annotation, Assignment
from tests.annotation.page_actions import submit_label_step


def label_all_reviews(campaign, clients):
    """Label reviews with each of `clients` until it has no task left."""
    for client in clients:
        task = submit_label_step(client, campaign)
        while "assignment" in task:
            task = submit_label_step(client, campaign, task, label_name="neutral")


def count_items_by_vote_count():
    vote_counts = Counter(Annotation.objects.values_list("item", flat=True))
    return Counter(vote_counts.values())


def test_overlap_applies_to_its_share_of_reviews_and_can_be_increased(
    start_campaign, annotators, admin, run_pending_jobs
):
    campaign = start_campaign(annotators, 10, overlap=2, overlap_share=30)
    label_all_reviews(campaign, annotators)
    assert count_items_by_vote_count() == {1: 7, 2: 3}
    admin.post(reverse("steer_campaign", args=[campaign.pk]), {"overlap": 3, "overlap_share": 100})
    run_pending_jobs()
    label_all_reviews(campaign, annotators)
    assert count_items_by_vote_count() == {3: 10}


def test_reassigning_without_a_target_releases_the_lease(start_campaign, annotators, admin):
    campaign = start_campaign(annotators)
    submit_label_step(annotators[0], campaign)
    admin.post(reverse("steer_campaign", args=[campaign.pk]), {"reassign": Assignment.objects.get().member_id})
    assert "assignment" in submit_label_step(annotators[1], campaign)


def test_reassigning_with_a_target_leases_the_review_to_that_member(start_campaign, annotators, admin):
    campaign = start_campaign(annotators)
    submit_label_step(annotators[0], campaign)
    member_ids = dict(campaign.members.values_list("annotator__name", "pk"))
    data = {"reassign": member_ids["first"], "to": member_ids["third"]}
    admin.post(reverse("steer_campaign", args=[campaign.pk]), data)
    assert ["assignment" in submit_label_step(client, campaign) for client in annotators] == [False, False, True]
