"""Tests of leasing reviews and recording their labels."""

from datetime import timedelta

import pytest
from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from annotation.campaigns import leases
from annotation.models import Annotation, Assignment, Item, Review
from tests.annotation.page_actions import label_next_review, submit_label_step
from tests.annotation.samples import get_true_label

ACTION_STRATEGY = st.sampled_from(["label", "label", "skip", "undo", "expire", "label_first"])


def list_current_votes():
    """Return the `(annotator name, label name)` of each current annotation, oldest first."""
    annotations = Annotation.objects.filter(is_current=True).order_by("pk")
    return list(annotations.values_list("member__annotator__name", "label__name"))


def expire_leases():
    Assignment.objects.update(leased_at=timezone.now() - leases.LEASE_DURATION - timedelta(seconds=1))


def test_repeated_submissions_store_one_label_for_the_displayed_review(start_campaign, annotators):
    campaign = start_campaign(annotators, 3)
    task = submit_label_step(annotators[0], campaign)
    assert submit_label_step(annotators[0], campaign) == task
    responses = [
        submit_label_step(annotators[0], campaign, task, label_name=label_name)
        for label_name in ("positive", "positive", "negative")
    ]
    assert len({response["assignment"] for response in responses}) == 1
    assert "first label is unchanged" in responses[2]["notice"]
    assert list_current_votes() == [("first", "positive")]
    assert Annotation.objects.get().item.review.text == task["text"]


def test_campaign_is_not_reported_as_finished_while_another_member_has_a_lease(start_campaign, annotators):
    campaign = start_campaign(annotators)
    task = submit_label_step(annotators[0], campaign)
    assert "assigned to other annotators" in submit_label_step(annotators[1], campaign)["waiting"]
    submit_label_step(annotators[0], campaign, task, label_name="neutral")
    assert "finished" in submit_label_step(annotators[1], campaign)["waiting"]


def test_expired_lease_is_reassigned_and_its_late_label_is_stored_but_not_counted(start_campaign, annotators):
    campaign = start_campaign(annotators)
    task = submit_label_step(annotators[0], campaign)
    expire_leases()
    label_next_review(annotators[1], campaign, "neutral")
    assert "not counted" in submit_label_step(annotators[0], campaign, task, label_name="positive")["notice"]
    assert list_current_votes() == [("second", "neutral")]
    assert Annotation.objects.count() == 2


def test_undo_leases_the_review_again_and_restores_the_imported_label(start_campaign, annotators):
    campaign = start_campaign(annotators, 2)
    task = submit_label_step(annotators[0], campaign)
    submit_label_step(annotators[0], campaign, task, label_name="neutral")
    assert Review.objects.get(text=task["text"]).label.name == "neutral"
    response = submit_label_step(annotators[0], campaign, task, "undo")
    assert (response["text"], response["done"]) == (task["text"], 0)
    assert Review.objects.get(text=task["text"]).label_source == "import"
    assert list_current_votes() == []


def test_revised_label_supersedes_the_previous_one_without_deleting_it(start_campaign, annotators):
    campaign = start_campaign(annotators)
    label_next_review(annotators[0], campaign, "neutral")
    url = reverse("own_labels", args=[campaign.pk])
    revision = {"item": Item.objects.get().pk, "label": campaign.scheme.labels.get(name="positive").pk}
    assert annotators[1].post(url, revision).status_code == 404
    annotators[0].post(url, revision)
    assert list_current_votes() == [("first", "positive")]
    assert Annotation.objects.count() == 2
    assert Review.objects.get().label.name == "positive"


def test_paused_campaign_accepts_a_label_for_an_open_lease_and_leases_nothing(start_campaign, annotators, admin):
    campaign = start_campaign(annotators, 2)
    task = submit_label_step(annotators[0], campaign)
    admin.post(reverse("steer_campaign", args=[campaign.pk]), {"state": "paused"})
    assert "paused" in submit_label_step(annotators[0], campaign, task, label_name="neutral")["waiting"]
    assert len(list_current_votes()) == 1


def test_reranking_reorders_working_reviews_and_keeps_held_out_reviews_in_random_order(
    start_campaign, annotators, run_pending_jobs
):
    campaign = start_campaign(annotators, 200, order="informative")
    for _ in range(leases.LABELS_PER_RERANKING):
        task = submit_label_step(annotators[0], campaign)
        submit_label_step(annotators[0], campaign, task, label_name=get_true_label(task["text"]))
    run_pending_jobs()
    free_items = campaign.items.filter(free_slot_count__gt=0).order_by("priority")
    next_items = list(free_items.values_list("review__held_out", "random_rank")[:50])
    held_out_ranks = [rank for held_out, rank in next_items if held_out]
    working_ranks = [rank for held_out, rank in next_items if not held_out]
    assert len(held_out_ranks) == 10
    assert held_out_ranks == sorted(held_out_ranks)
    assert working_ranks != sorted(working_ranks)


@pytest.fixture
def overlapping_campaign(start_campaign, annotators):
    return start_campaign(annotators, 3, overlap=2)


@given(steps=st.lists(st.tuples(st.integers(0, 2), ACTION_STRATEGY), max_size=25))
@settings(max_examples=25)
def test_used_and_free_slots_always_sum_to_the_overlap(overlapping_campaign, annotators, steps):
    campaign = overlapping_campaign
    with transaction.atomic():  # rolled back, since Hypothesis reuses the fixtures for every example
        tasks_by_annotator = [[] for _ in annotators]
        for annotator_index, action in steps:
            client, tasks = annotators[annotator_index], tasks_by_annotator[annotator_index]
            current_task = submit_label_step(client, campaign)
            if "assignment" in current_task:
                tasks.append(current_task)
            if action == "expire":
                expire_leases()
            elif tasks:
                task = tasks[0] if action in ("undo", "label_first") else tasks[-1]
                label_name = "neutral" if action in ("label", "label_first") else ""
                submit_label_step(client, campaign, task, action, label_name=label_name)
            for item in Item.objects.all():
                label_count = item.annotations.filter(is_current=True).count()
                lease_count = item.assignments.filter(state="leased").count()
                assert label_count + lease_count + item.free_slot_count == 2
        transaction.set_rollback(True)
