"""Tests of a campaign's agreement report."""

from django.urls import reverse

from annotation.campaigns import leases
from annotation.models import Review
from tests.annotation.page_actions import submit_label_step
from tests.annotation.samples import get_true_label

OPPOSITE_LABELS = {"positive": "negative", "negative": "positive"}


def test_gold_reviews_measure_accuracy_without_affecting_agreement_or_final_labels(
    start_campaign, annotators, admin, run_pending_jobs, monkeypatch
):
    monkeypatch.setattr(leases, "GOLD_FRACTION_BOUNDS", (1, 1))
    campaign = start_campaign(annotators, 8, gold=4)
    for client, is_correct in ((annotators[0], True), (annotators[1], False)):
        for _ in range(4):
            task = submit_label_step(client, campaign)
            true_label = get_true_label(task["text"])
            label_name = true_label if is_correct else OPPOSITE_LABELS[true_label]
            submit_label_step(client, campaign, task, label_name=label_name)
    url = reverse("agreement", args=[campaign.pk])
    admin.get(url)  # enqueues the report
    run_pending_jobs()
    report = admin.get(url).context["report"]
    assert [annotator["gold_accuracy"] for annotator in report["annotators"]] == [1, 0, None]
    assert report["reviews"] == 0
    assert set(Review.objects.values_list("label_source", flat=True)) == {"import"}
