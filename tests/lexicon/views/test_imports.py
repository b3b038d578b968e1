"""Tests for previewing and starting a lexicon import."""

import re

from arsa_site.uploads.models import Upload
from lexicon.models import Lexicon
from tests.lexicon.conftest import get_scores
from tests.lexicon.views.conftest import PALE, post_row_edit, start_new_lexicon_import, submit_preview, upload_csv


def test_import_into_a_lexicon_previews_conflicts_and_skips_them(linguist, lexicon, run_pending_jobs):
    post_row_edit(linguist, lexicon, PALE, score=-1)
    preview_page = upload_csv(linguist, "term,score\nافضل,5\nرديء,3\nباهت,-4\nفخم,4\n", into=lexicon)
    conflicts, changes, additions = (
        [edit.entry.term for edit in edits] for _title, edits in preview_page.context["import_diff"].sections
    )
    assert conflicts == ["رديء", "باهت"]
    assert changes == ["أفضل"]
    assert additions == ["فخم"]
    submit_preview(linguist, preview_page)
    run_pending_jobs()
    assert sorted(get_scores(lexicon).values()) == [-3, -1, 4, 5]


def test_cancelled_import_deletes_the_lexicon_and_releases_the_upload(linguist, run_pending_jobs):
    job_url = start_new_lexicon_import(linguist, "term,score\nفخم,4\n", name="New").url
    assert "New" not in re.findall(r"<bdi>(\w+)</bdi>", linguist.get("/lexicons/").text)
    linguist.post(f"{job_url}cancel/")
    run_pending_jobs()
    assert not Lexicon.objects.filter(name="New").exists()
    assert not Upload.objects.get().is_claimed
