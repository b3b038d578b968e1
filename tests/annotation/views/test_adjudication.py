"""Tests of the queues of disputes and label issues."""

from django.urls import reverse

from annotation.models import Annotation, Campaign, Decision, Review
from tests.annotation.page_actions import label_next_review
from tests.annotation.samples import REVIEW_TEXTS, get_true_label


def submit_decision(client, review, label_name):
    """Post a decision from a page that was rendered before `review` had any decision."""
    label = Campaign.objects.get().scheme.labels.get(name=label_name)
    data = {"review": review.pk, "label": label.pk, "decisions": 0}
    return client.post(reverse("adjudicate", args=[review.dataset_id]), data)


def test_decision_records_its_author_and_overrides_stale_decisions_and_later_votes(
    start_campaign, annotators, linguist, admin
):
    campaign = start_campaign(annotators, overlap=2)
    label_next_review(annotators[0], campaign, "positive")
    label_next_review(annotators[1], campaign, "neutral")
    context = linguist.get(reverse("adjudicate", args=[campaign.dataset_id])).context
    assert [[str(vote.member) for vote in votes] for _label, votes in context["labels"]] == [[], ["second"], ["first"]]

    submit_decision(linguist, context["review"], "negative")
    assert "your decision was not saved" in submit_decision(admin, context["review"], "positive").text
    # The second annotator revises their vote to match the first.
    revision = {"item": campaign.items.get().pk, "label": Annotation.objects.earliest("pk").label_id}
    annotators[1].post(reverse("own_labels", args=[campaign.pk]), revision)

    review = Review.objects.get()
    assert (review.label.name, review.label_source, review.in_dispute) == ("negative", "adjudicated", False)
    assert Decision.objects.get().author == linguist.user


def test_flipped_label_is_first_in_the_label_issue_queue(admin, run_pending_jobs, create_dataset):
    dataset = create_dataset("text,label\n" + "".join(f"{text},{get_true_label(text)}\n" for text in REVIEW_TEXTS[:60]))
    flipped_review = dataset.reviews.filter(held_out=False, label__name="positive").first()
    Review.objects.filter(pk=flipped_review.pk).update(label=dataset.scheme.labels.get(name="negative"))
    admin.post(reverse("find_label_issues", args=[dataset.pk]))
    run_pending_jobs()
    context = admin.get(reverse("label_issues", args=[dataset.pk])).context
    assert context["review"] == flipped_review
    assert context["label_issue"].predicted_label.name == "positive"
    assert context["remaining_count"] == 1
