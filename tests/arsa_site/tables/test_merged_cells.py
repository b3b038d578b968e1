"""Reading the merged cells of a workbook."""

from xlsxwriter import Workbook

from annotation.imports.review_reader import HEADERS
from arsa_site.tables.reader import open_table
from tests.arsa_site.tables.files import build_ods, format_ods_row, read_reviews, write_file

EXPECTED_REVIEWS = [["1", "رائع", "pos"], ["2", "جميل", "pos"], ["3", "عادي", ""]]


def test_a_merged_xlsx_label_applies_to_each_of_its_rows(tmp_path):
    path = tmp_path / "r.xlsx"
    with Workbook(path) as workbook:
        sheet = workbook.add_worksheet()
        sheet.merge_range("B2:C3", "Survey")
        sheet.write_column("B4", ["text", "رائع", "جميل", "عادي"])
        sheet.write("C4", "label")
        sheet.merge_range("C5:C6", "pos")
    assert read_reviews(path) == EXPECTED_REVIEWS
    assert open_table(path, HEADERS.is_header).get_sample_values(1) == ["pos", "pos"]


def test_a_merged_ods_label_applies_to_each_of_its_rows(tmp_path):
    merged_row = format_ods_row(["رائع", "pos"]).replace("><text:p>pos", ' table:number-rows-spanned="2"><text:p>pos')
    rows = [format_ods_row(["text", "label"]), merged_row, format_ods_row(["جميل"]), format_ods_row(["عادي"])]
    assert read_reviews(write_file(tmp_path / "r.ods", build_ods("".join(rows)))) == EXPECTED_REVIEWS


def test_a_merged_header_or_a_fully_merged_row_adds_no_review(tmp_path):
    path = tmp_path / "r.xlsx"
    with Workbook(path) as workbook:
        sheet = workbook.add_worksheet()
        for cell_range, value in {"A1:A2": "text", "B1:B2": "label", "A3:A4": "رائع", "B3:B4": "pos"}.items():
            sheet.merge_range(cell_range, value)
        sheet.write_column("C1", ["price", "(SAR)", "20"])
        sheet.write_row("A5", ["سيء", "neg", "30"])
    assert read_reviews(path) == [["1", "رائع", "pos"], ["2", "سيء", "neg"]]
