"""Selecting and joining the sheets of a workbook and the members of a ZIP file."""

import json

import pytest
from xlsxwriter import Workbook

from annotation.imports.review_reader import HEADERS
from arsa_site.core.errors import InputError
from arsa_site.tables.reader import open_table
from tests.arsa_site.tables.files import build_zip, read_reviews, write_file


def test_a_sheet_for_each_polarity_is_read_as_one_table_labelled_by_sheet_name(tmp_path):
    path = tmp_path / "r.xlsx"
    with Workbook(path) as workbook:
        for sheet_name, text in (("Positive", "رائع"), ("Negative", "سيء")):
            workbook.add_worksheet(sheet_name).write_column(2, 1, ["text", text])
    assert read_reviews(path) == [["1", "رائع", "Positive"], ["2", "سيء", "Negative"]]


def test_a_zip_member_for_each_polarity_is_read_as_one_table_labelled_by_file_name(tmp_path):
    path = write_file(tmp_path / "r.zip", build_zip({"neg.txt": "سيء\nرديء\n", "pos.txt": "رائع\n"}))
    assert read_reviews(path) == [["1", "سيء", "neg"], ["2", "رديء", "neg"], ["3", "رائع", "pos"]]


def test_different_tables_in_a_zip_require_a_selection_and_are_joined_by_column_name(tmp_path):
    record = {"id": "1234567890123456789012", "text": "سيء جدا", "label": "negative"}
    members = {"x/a.csv": "text,city\nرائع,جدة\n", "b.json": json.dumps([record])}
    path = write_file(tmp_path / "r.zip", build_zip(members))
    with pytest.raises(InputError, match=r"Choose the sheet to read: b\.json, x/a\.csv"):
        read_reviews(path)
    table = open_table(path, HEADERS.is_header, sheet=["a.csv", "b.json"])
    assert table.columns == ["text", "city", "id", "label", "file"]
    assert [cells for _row_number, cells in table.iter_rows()] == [
        ["رائع", "جدة", "", "", "a"],
        [record["text"], "", record["id"], record["label"], "b"],
    ]


@pytest.mark.parametrize("hidden_header", [["text"], ["review", "city"]], ids=["same columns", "larger table"])
def test_a_hidden_sheet_is_read_only_if_it_is_selected(tmp_path, hidden_header):
    path = tmp_path / "r.xlsx"
    with Workbook(path) as workbook:
        workbook.add_worksheet("Current").write_column(0, 0, ["text", "رائع"])
        hidden_sheet = workbook.add_worksheet("Draft")
        hidden_sheet.write_row(0, 0, hidden_header)
        hidden_sheet.write_column(1, 0, ["سيء", "رديء"])
        hidden_sheet.hide()
    assert read_reviews(path) == [["1", "رائع", ""]]
    assert read_reviews(path, sheet="Draft") == [["1", "سيء", ""], ["2", "رديء", ""]]
