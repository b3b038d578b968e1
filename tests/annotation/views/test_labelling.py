"""Tests of what the annotator's pages reveal, permit and record."""

from django.urls import reverse

from annotation.models import Annotation, Campaign, Review, ReviewFlag
from lexicon.models import Proposal
from tests.annotation.page_actions import label_next_review, submit_label_step


def test_task_reveals_no_other_label(start_campaign, annotators):
    campaign = start_campaign(annotators, overlap=2)
    label_next_review(annotators[0], campaign, "positive")
    assert submit_label_step(annotators[1], campaign).keys() == {"assignment", "text", "hint", "done", "notice"}
    assert submit_label_step(annotators[1], campaign)["hint"] is None
    assert Annotation.objects.get().is_blind


def test_label_records_a_hint_and_access_to_other_labels(start_campaign, annotators, create_user_client):
    linguist_annotator = create_user_client("annotator", "linguist")
    campaign = start_campaign([linguist_annotator, annotators[0]], overlap=2, hints="on")
    assert submit_label_step(annotators[0], campaign)["hint"] == campaign.scheme.labels.get(name="negative").pk
    for client in (annotators[0], linguist_annotator):
        label_next_review(client, campaign, "negative")
    flags = list(Annotation.objects.order_by("pk").values_list("hinted", "could_see_answers"))
    assert flags == [(True, False), (True, True)]


def test_label_records_a_displayed_hint_after_hints_are_disabled(start_campaign, annotators):
    campaign = start_campaign(annotators, hints="on")
    task = submit_label_step(annotators[0], campaign)
    Campaign.objects.update(hints=False)
    submit_label_step(annotators[0], campaign, task, label_name="neutral")
    assert Annotation.objects.get().hinted


def test_annotator_cannot_access_another_members_assignment_or_another_campaign(start_campaign, annotators):
    campaign = start_campaign(annotators[:2], 2)
    task = submit_label_step(annotators[0], campaign)
    assert submit_label_step(annotators[1], campaign, task, label_name="neutral") == 404
    assert submit_label_step(annotators[1], campaign, task, "undo") == 404
    assert submit_label_step(annotators[2], campaign) == 403


def test_flag_queues_the_review_and_word_proposal_links_to_it(start_campaign, annotators):
    campaign = start_campaign(annotators)
    task = submit_label_step(annotators[0], campaign)
    assert submit_label_step(annotators[0], campaign, task, "flag", note="spam")["assignment"] == task["assignment"]
    submit_label_step(annotators[0], campaign, task, label_name="neutral")
    annotators[0].post(
        reverse("propose_word", args=[campaign.pk]), {"word": "طَرقنش", "score": -2, "assignment": task["assignment"]}
    )
    review = Review.objects.get()
    proposal = Proposal.objects.get()
    assert (ReviewFlag.objects.get().note, review.in_dispute) == ("spam", True)
    assert (proposal.edit.after.term, proposal.review_id) == ("طرقنش", review.pk)


def test_guidelines_render_markdown_without_html_script_links_or_images(start_campaign, annotators):
    campaign = start_campaign(
        annotators, guidelines="**Read** <script>x</script> [a](javascript:x) ![b](http://example.test/b.png)"
    )
    html = annotators[0].get(reverse("label", args=[campaign.pk])).text
    assert "<strong>Read</strong> &lt;script&gt;" in html
    assert 'href="javascript' not in html
    assert 'b.png" alt' not in html
