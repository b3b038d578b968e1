"""Tests of importing a review file as a new dataset."""

from datetime import timedelta

import pytest
from django.utils import timezone

from annotation.imports import review_imports
from annotation.models import Dataset, Review
from arsa_site.db import bulk
from arsa_site.jobs.models import Job
from arsa_site.uploads.models import Upload
from arsa_site.uploads.services import discard_abandoned_uploads
from tests.annotation.page_actions import submit_import, upload_reviews
from tests.cases import CASES_DIRECTORY


def test_ids_texts_and_labels_are_imported_verbatim(admin, run_pending_jobs):
    submit_import(admin, upload_reviews(admin, (CASES_DIRECTORY / "tricky-reviews.csv").read_bytes()))
    assert not Dataset.objects.filter_ready().exists()
    run_pending_jobs()
    rows = list(Review.objects.order_by("number").values_list("external_id", "text", "label__name"))
    assert rows[:2] == [("007", "NA", "negative"), ("1234567890123456789", "=) حلو", "positive")]
    assert [number for number, (_id, _text, label) in enumerate(rows, 1) if label == "negative"] == [1, 3, 4]
    assert (len(rows), Upload.objects.count()) == (9, 0)


def test_unrecognised_label_requires_a_mapping_and_its_column_is_stored(admin, run_pending_jobs):
    preview = upload_reviews(admin, "text,label,city\nرائع,A,جدة\nسيء,neg,\n".encode())
    assert "Choose the polarity that this label maps to" in submit_import(admin, preview).text
    field_name = next(name for name, value in preview.context["labels"].values_by_field.items() if value == "A")
    submit_import(admin, preview, **{field_name: "positive"})
    run_pending_jobs()
    assert Dataset.objects.get().columns == ["label", "city"]
    assert list(Review.objects.order_by("number").values_list("label__name", "extra")) == [
        ("positive", ["A", "جدة"]),
        ("negative", ["neg", ""]),
    ]


def test_five_point_labels_keep_their_intensity(import_reviews, export_reviews):
    import_reviews("text,label\nرائع,Very Positive\nجيد,positive\nبين بين,mixed\n")
    assert export_reviews(columns="label") == ["very positive", "positive", "mixed"]


def test_unreadable_file_reports_the_cause_and_is_deleted(admin, settings, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        response = upload_reviews(admin, b"PK\x03\x04 cut short", "r.xlsx")
    assert "r.xlsx: The workbook is damaged" in response.text
    assert not Upload.objects.exists()
    assert not list(settings.MEDIA_ROOT.rglob("*.*"))


def test_failure_after_several_chunks_deletes_the_staged_rows(
    admin, run_pending_jobs, monkeypatch, settings, django_capture_on_commit_callbacks
):
    monkeypatch.setattr(review_imports, "PREVIEW_TIMEOUT_SECONDS", -1)  # the preview must not reach the invalid row
    content = "id,text\n" + "1,جيد\n" * (2 * bulk.CHUNK_SIZE + 5) + "2,سيء,جدا\n"
    submit_import(admin, upload_reviews(admin, content.encode()))
    run_pending_jobs()
    assert "4007" in admin.get(Job.objects.get().get_absolute_url()).text
    assert (Dataset.objects.count(), Review.objects.count()) == (0, 0)
    discard_abandoned_uploads()
    assert Upload.objects.update(created=timezone.now() - timedelta(days=1)) == 1  # retained for a retry
    with django_capture_on_commit_callbacks(execute=True):
        discard_abandoned_uploads()
    assert (Upload.objects.count(), list(settings.MEDIA_ROOT.rglob("*.*"))) == (0, [])


def test_importing_the_same_file_again_requires_confirmation(admin, run_pending_jobs):
    content = "text\nجيد\n".encode()
    submit_import(admin, upload_reviews(admin, content))
    run_pending_jobs()
    preview = upload_reviews(admin, content)
    assert "already been imported" in submit_import(admin, preview, name="Again").text
    submit_import(admin, preview, name="Again", again="on")
    assert submit_import(admin, preview, name="Third", again="on").status_code == 404
    run_pending_jobs()
    assert list(Dataset.objects.values_list("review_count", flat=True)) == [1, 1]


def test_nul_character_is_replaced_and_its_row_is_reported(create_dataset):
    dataset = create_dataset("text\n" + "الخدمة جيدة\n" * 9 + "سيء\0جدا\n")
    assert dataset.reviews.get(number=10).text == "سيء\ufffdجدا"
    assert dataset.notes[-1]["values"] == {"rows": "11"}


@pytest.mark.parametrize(
    ("relative_path", "review_count"),
    [
        ("masc/MSAC corpus- software.xlsx", 1_204),
        ("masc/MASC corpus - Main.xlsx", 6_733),
        ("elsahar/PROD.csv", 4_272),
        ("yafoz/ArabicAutomobileDataset.csv", 6_585),
        ("astd/Tweets.txt", 10_006),
        ("masc/MSAC corpus- Software.xml", 1_204),
        ("arsas/ArSAS.zip", 21_064),
    ],
)
def test_public_corpus_imports_with_every_label(
    admin, run_pending_jobs, corpora_directory, relative_path, review_count
):
    path = corpora_directory / relative_path
    submit_import(admin, upload_reviews(admin, path.read_bytes(), path.name))
    run_pending_jobs()
    assert Review.objects.exclude(label=None).count() == review_count
