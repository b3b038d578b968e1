"""The error explorer, and the actions on one prediction."""

import html
import re

from django.urls import reverse

from analysis.models import Run
from annotation.models import ReviewFlag
from tests.analysis.pages import POSITIVE_ENTRY_KEY, get_explorer_context, read_download


def test_confusion_matrix_cell_lists_its_working_reviews_and_counts_its_held_out_ones(researcher, demo_dataset):
    run = Run.objects.get()
    context = get_explorer_context(researcher, run, truth="negative", predicted="positive")
    assert context["review_count"] == run.metrics["working"]["fp"] > 0
    assert context["review_count"] + context["held_out_count"] == run.metrics["all"]["fp"]
    reviews = [prediction.review for prediction in context["page"].items]
    assert {(review.label.name, review.held_out) for review in reviews} == {("negative", False)}


def test_filters_slices_and_download_cover_only_working_reviews(researcher, noisy_dataset, execute_run):
    run = execute_run(noisy_dataset)
    working_reviews = noisy_dataset.reviews.filter(held_out=False)
    mislabelled_ids = {review.pk for review in working_reviews if review.extra[0] == "south"}

    def get_context(**filters):
        return get_explorer_context(researcher, run, **filters)

    context = get_context(column="region", value="south", wrong=1, cause="invalid")
    assert {prediction.review_id for prediction in context["page"].items} == mislabelled_ids
    assert not context["held_out_count"]

    accuracy_by_region = {row["name"]: row["accuracy"] for row in get_context(wrong=1, by="column:region")["slices"]}
    assert accuracy_by_region["south"] == 0
    assert accuracy_by_region["north"] > 0.9

    assert get_context(term="فَاشل")["review_count"] == working_reviews.filter(text__contains="فاشل").count()
    confident_predictions = get_context(confidence="80–95%")["page"].items
    assert confident_predictions
    assert all(0.8 <= prediction.confidence < 0.95 for prediction in confident_predictions)
    assert get_context(rule="negated")["review_count"] == 0
    assert get_context(rule="complaint")["review_count"] > 0

    working_reviews.filter(pk=min(mislabelled_ids)).update(disagreement=True)
    [prediction] = get_context(disagreement="yes")["page"].items
    assert (prediction.review_id, prediction.cause) == (min(mislabelled_ids), "doubtful")

    download = read_download(researcher.get(reverse("download_predictions", args=[run.pk])))
    assert download.count(b"\n") == working_reviews.count() + 1


def test_error_row_links_to_the_editor_of_its_misleading_entry(researcher, create_dataset, execute_run):
    dataset = create_dataset("text,label\n" + "".join(f"ممتاز {number},negative\n" for number in range(9)))
    run = execute_run(dataset, "lexicon")
    response = researcher.get(reverse("predictions", args=[run.pk]), {"wrong": 1})
    prediction = response.context["page"].items[0]
    assert f"review={prediction.review_id}&key={POSITIVE_ENTRY_KEY}" in response.text


def test_note_and_dispute_are_accepted_for_a_working_review_but_not_for_a_held_out_one(
    researcher, noisy_dataset, execute_run
):
    run = execute_run(noisy_dataset, "lexicon")
    working_review = get_explorer_context(researcher, run, wrong=1)["page"].items[0].review
    held_out_review = noisy_dataset.reviews.filter(held_out=True)[0]
    for review, expected_status in ((working_review, 200), (held_out_review, 404)):
        for url_name in ("add_note", "dispute_label"):
            response = researcher.post(reverse(url_name, args=[run.pk, review.pk]), {"text": "Sarcasm"})
            assert response.status_code == expected_status
    noted_predictions = get_explorer_context(researcher, run, noted=1)["page"].items
    assert [prediction.review for prediction in noted_predictions] == [working_review]
    assert ReviewFlag.objects.get().review == noisy_dataset.reviews.get(in_dispute=True) == working_review


def assert_error_counts_match_their_links(client, run, query=""):
    """Assert that each count in the tables of misleading terms opens that many reviews, and return the links."""
    url = reverse("predictions", args=[run.pk])
    links = re.findall(r'<td class="number">\s*<a href="(\?[^"]+)">(\d+)</a>', client.get(url + query).text)
    queries = [html.unescape(link) for link, _count in links]
    assert queries
    assert [client.get(url + query).context["review_count"] for query in queries] == [int(count) for _, count in links]
    return queries


def test_error_count_of_an_entry_opens_only_the_reviews_that_it_misled(researcher, create_dataset, execute_run):
    rows = "".join(f"ممتاز {number},negative\nممتاز سيء فاشل زفت {number},positive\n" for number in range(9))
    run = execute_run(create_dataset(f"text,label\n{rows}"), "lexicon")
    queries = assert_error_counts_match_their_links(researcher, run)
    assert_error_counts_match_their_links(researcher, run, queries[0])


def test_error_count_of_a_word_opens_only_the_reviews_that_it_misled(researcher, noisy_dataset, execute_run):
    run = execute_run(noisy_dataset)
    assert all(rows for _title, rows in get_explorer_context(researcher, run)["misleading_term_tables"])
    assert_error_counts_match_their_links(researcher, run)
