"""Tests for releasing, comparing and exporting revisions."""

import json

import pytest
from django.urls import reverse
from python_calamine import CalamineWorkbook

from lexicon.entries import Entry
from lexicon.formats.reader import read_lexicon
from lexicon.models import Lexicon
from tests.lexicon.conftest import get_non_base_entries
from tests.lexicon.views.conftest import (
    BEST,
    PALE,
    POOR,
    SYMBOLIC_FORMS,
    post_row_edit,
    start_new_lexicon_import,
)


def download_export(client, lexicon, extension, **query):
    response = client.get(reverse("export_lexicon", args=[lexicon.pk]), {"format": extension} | query)
    return b"".join(response.streaming_content)


@pytest.mark.parametrize("extension", ["xlsx", "csv"])
def test_export_round_trips_every_field_except_the_key(linguist, lexicon, tmp_path, extension):
    path = tmp_path / f"export.{extension}"
    path.write_bytes(download_export(linguist, lexicon, extension))
    actual = [entry.as_json() | {"key": ""} for entry in read_lexicon(path).entries]
    assert actual == [entry.as_json() | {"key": ""} for entry in (BEST, PALE, POOR)]


def test_release_is_exported_and_compared_without_later_edits(linguist, lexicon):
    linguist.post(reverse("release", args=[lexicon.pk]), {"name": "1.0"})
    post_row_edit(linguist, lexicon, POOR, score=-5)
    release_reference = f"release-{lexicon.releases.get().pk}"
    released_rows = json.loads(download_export(linguist, lexicon, "json", revision=release_reference))
    assert [row["score"] for row in released_rows] == [4, 0, -3]
    assert download_export(linguist, lexicon, "txt").decode().splitlines()[-1] == "رديء\t-5"
    [edit] = linguist.get(reverse("compare", args=[lexicon.pk]), {"from": release_reference}).context["edits"]
    assert (edit.before.score, edit.after.score) == (-3, -5)


def test_corrections_list_the_differences_from_the_imported_file(linguist, run_pending_jobs, tmp_path):
    start_new_lexicon_import(linguist, "term,score\nفخم,-4\nرديء,-3\n", name="New")
    run_pending_jobs()
    lexicon = Lexicon.objects.get(name="New")
    entry = next(entry for entry in get_non_base_entries(lexicon).values() if entry.term == "فخم")
    post_row_edit(linguist, lexicon, entry, score=4, reason="wrong sign")
    path = tmp_path / "corrections.xlsx"
    path.write_bytes(download_export(linguist, lexicon, "corrections.xlsx"))
    rows = CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert rows[1:] == [["فخم", "score", -4, 4, "wrong sign"]]


@pytest.mark.parametrize("extension", ["xlsx", "csv", "tsv", "json"])
def test_export_round_trips_forms_with_symbols_and_separators(linguist, make_lexicon, tmp_path, extension):
    forms = (*SYMBOLIC_FORMS, *(form._replace(text=f"{form.text} 1,5", confirmed=False) for form in SYMBOLIC_FORMS))
    path = tmp_path / f"export.{extension}"
    path.write_bytes(download_export(linguist, make_lexicon(Entry("nice", "حلو", 3, forms=forms)), extension))
    assert [entry.forms for entry in read_lexicon(path).entries] == [forms]
