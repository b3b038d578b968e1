"""Tests of rejecting, skipping and reporting invalid rows."""

import pandas as pd
import pytest
from django.core.management import CommandError
from django.urls import reverse

from annotation.models import Dataset, ImportBatch, Review
from tests.annotation.page_actions import submit_import, upload_reviews


def test_invalid_rows_abort_the_import_unless_skipped_and_reported(import_reviews, export_reviews, tmp_path):
    content = "text,label\nرائع,pos\nسيء,جدا,neg\n,pos\nعادي,؟؟x\nجيد,pos\n"
    with pytest.raises(CommandError, match=r"r\.csv: Row 3 has more cells \(3\)"):
        import_reviews(content)
    assert not Dataset.objects.exists()
    assert "Skipped invalid rows: 3, 5." in import_reviews(content, "--skip-bad-rows", "--report", "bad.csv")
    assert export_reviews(columns="text") == ["رائع", "جيد"]
    assert pd.read_csv(tmp_path / "bad.csv")["row"].tolist() == [3, 4, 5]


def test_stored_report_matches_the_report_of_the_preview(admin, run_pending_jobs):
    preview = upload_reviews(admin, "id,text\n1,جيد\n2,سيء,جدا\n".encode())
    assert "Row \u20683\u2069 has" in preview.text
    preview_report = b"".join(submit_import(admin, preview, report="").streaming_content)
    submit_import(admin, preview, skip_bad_rows="on")
    run_pending_jobs()
    response = admin.get(reverse("skipped_rows", args=[ImportBatch.objects.get().pk]))
    assert b"".join(response.streaming_content) == preview_report
    assert "2 | سيء | جدا" in preview_report.decode()
    assert Review.objects.count() == 1
