"""Reading CSV, TSV and plain text: encodings, separators, quoting and headers."""

import csv
import io

import pytest

from annotation.imports.review_reader import HEADERS, ReviewFile, infer_columns
from arsa_site.core.errors import InputError
from arsa_site.tables.reader import open_table
from tests.arsa_site.tables.files import read_reviews, write_file
from tests.cases import CASES_DIRECTORY

ROWS = [["1", "الخدمة ممتازة، شكرا", "positive"], ["2", 'قال "سيء" جدا; للأسف', "negative"], ["3", "NA", "positive"]]


def format_csv(rows, separator=","):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator).writerows(rows)
    return buffer.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1256"])
@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
def test_the_encoding_and_the_separator_are_detected(tmp_path, encoding, separator):
    content = format_csv([["id", "text", "label"], *ROWS], separator).encode(encoding)
    assert read_reviews(write_file(tmp_path / "r.csv", content)) == ROWS


@pytest.mark.parametrize(
    "leading_rows",
    [
        [["ID", " Review_Text ", "SENTIMENT"]],
        [["الرقم", "النص", "التصنيف"]],
        [["Reviews of March"], [], ["id", "text", "label"], ["", "", ""]],
        [["تقرير المبيعات", "", ""], ["Exported", "2020", ""], ["id", "text", "label"]],
        [],
    ],
    ids=["letter case", "Arabic", "title and empty rows", "padded title", "no header"],
)
def test_the_header_and_any_title_are_detected(tmp_path, leading_rows):
    assert read_reviews(write_file(tmp_path / "r.csv", format_csv([*leading_rows, *ROWS]))) == ROWS


def test_unbalanced_quotation_marks_do_not_join_the_lines_of_a_tab_separated_file(tmp_path):
    path = write_file(tmp_path / "r.txt", '"جميل جدا\tPOS\nسيء"\tNEG\nعادي\tOBJ\n')
    assert [text for _id, text, _label in read_reviews(path)] == ['"جميل جدا', 'سيء"', "عادي"]


def test_a_file_with_one_text_per_line_is_not_split_at_commas(tmp_path):
    path = write_file(tmp_path / "r.txt", "جميل, لكنه غالي\nسيء\nممتاز\n")
    assert [text for _id, text, _label in read_reviews(path)] == ["جميل, لكنه غالي", "سيء", "ممتاز"]


def test_cells_that_resemble_numbers_nulls_or_formulas_are_read_unchanged():
    ids, texts, _labels = zip(*read_reviews(CASES_DIRECTORY / "tricky-reviews.csv"), strict=True)
    assert ids[:4] == ("007", "1234567890123456789", "1234567890123456788", "")
    assert texts[:5] == ("NA", "=) حلو", "-سيء جدا", "null", 'قال "ممتاز"، ثم\nسطر ثان')


def test_an_app_store_export_is_read_and_its_row_without_text_is_reported():
    table = open_table(CASES_DIRECTORY / "store-export-utf16.csv", HEADERS.is_header)
    review_file = ReviewFile(table, infer_columns(table))
    assert [(row.text, row.label) for row in review_file.iter_rows()] == [
        ("تطبيق ممتاز, شكرا", "5"),
        ("يعلق كثير", "1"),
    ]
    assert [str(note) for note in review_file.build_row_notes()] == ["Skipped rows with no text: 4."]


def test_windows_1256_is_detected_in_a_two_row_file():
    assert read_reviews(CASES_DIRECTORY / "tiny-windows-1256.csv") == [["1", "رائع", "إيجابي"], ["2", "سيء", "سلبي"]]


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        (b"", "empty"),
        (b"%PDF-1.7 ...", "not a text file"),
        (bytes(range(256)) * 8 + bytes(200), "not a text file"),
        (b"PK\x03\x04 truncated", "damaged"),
        ("id,text\n1,جيد\n2,سيء, جدا\n", "Row 3 has more cells"),
        ('id,text\n1,جيد\n2,"سيء\n3,رائع\n', "Row 3 has a quotation mark"),
        (("text\n" + "الخدمة ممتازة جدا\n" * 9).encode() + b"\xff\xfe\n", "Row 11 contains invalid characters"),
        ("a,b\n1,2\n3,4\n", "No column contains Arabic text"),
        ("id,text\n", "no reviews"),
    ],
    ids=["empty", "PDF", "binary", "truncated ZIP", "extra cell", "open quote", "bad bytes", "no Arabic", "no rows"],
)
def test_an_unreadable_csv_file_raises_an_error_with_the_cause(tmp_path, content, expected_message):
    with pytest.raises(InputError, match=expected_message):
        read_reviews(write_file(tmp_path / "r.csv", content))
