"""Tests of importing annotators' labels as a campaign."""

import csv
import io

from django.urls import reverse

from annotation.models import Annotation, Campaign, Dataset, Review
from arsa_site.jobs.models import Job
from tests.annotation.page_actions import submit_label_import


def download_export(client, dataset, **query):
    """Return the bytes of the CSV export of `dataset`, with final and annotators' labels."""
    response = client.get(reverse("export_reviews", args=[dataset.pk]), {"labels": "both", "format": "csv"} | query)
    return b"".join(response.streaming_content)


def test_labels_are_matched_to_reviews_by_id_and_exported_with_pseudonyms(admin, run_pending_jobs, create_dataset):
    dataset = create_dataset("id,text,city\n007,جيد,جدة\n8,سيء,عمان\n")
    submit_label_import(admin, b"id,huda,omar\n8,neg,pos\n007,pos,pos\n", dataset=dataset.pk)
    run_pending_jobs()
    content = download_export(admin, dataset)
    rows = csv.DictReader(io.StringIO(content.decode("utf-8-sig")))
    assert [(row["id"], row["label"], row["label_source"], row["annotator_1"], row["city"]) for row in rows] == [
        ("007", "positive", "unanimous", "positive", "جدة"),
        ("8", "", "", "negative", "عمان"),
    ]
    assert b"huda" not in content
    assert b"huda" in download_export(admin, dataset, real_names="on")
    # Each filter selects one review, which follows the header line.
    assert download_export(admin, dataset, state="disputed").count(b"\n") == 2
    assert download_export(admin, dataset, column=0, value="جدة").count(b"\n") == 2


def test_label_for_an_unknown_review_aborts_the_whole_import(admin, run_pending_jobs, create_dataset):
    dataset = create_dataset("id,text\n1,جيد\n")
    submit_label_import(admin, b"id,a,b\n1,pos,pos\n2,neg,neg\n", dataset=dataset.pk)
    run_pending_jobs()
    assert Job.objects.latest("pk").error["values"] == {"row": 3, "name": "2"}
    assert (Campaign.objects.count(), Annotation.objects.count(), Review.objects.get().label) == (0, 0, None)


def test_afrisenti_moroccan_file_imports_with_missing_labels_and_all_annotators(
    admin, run_pending_jobs, corpora_directory
):
    submit_label_import(admin, (corpora_directory / "afrisenti/morrocan_arabic_individual_labels.csv").read_bytes())
    run_pending_jobs()
    label_counts = dict(Campaign.objects.get().members.values_list("annotator__name", "label_count"))
    assert Dataset.objects.get().review_count == 6_999
    assert sorted(label_counts) == "72 73 74 75 77 78 79 81 82".split()
    assert label_counts["75"] == 101
    assert Annotation.objects.count() == 3 * 6_999 - 899 - 950 - 1_019  # three label columns, minus their blank cells
