"""Detecting and reading each file format that `arsa_site.tables` supports."""

import gc
import json
import tempfile

import pandas as pd
import pyarrow as pa
import pytest
from pyarrow.parquet import write_table

from annotation.imports.review_reader import HEADERS
from arsa_site.core.errors import InputError
from arsa_site.tables import limits
from arsa_site.tables.reader import open_table
from lexicon.formats.reader import read_lexicon
from tests.arsa_site.tables.files import build_ods, build_zip, format_ods_row, read_reviews, write_file
from tests.cases import CASES_DIRECTORY

ROWS = [["007", "الخدمة ممتازة", "positive"], ["1234567890123456789012", "سيء جدا", "negative"]]
RECORDS = [dict(zip(("id", "text", "label"), row, strict=True)) for row in ROWS]
FRAME = pd.DataFrame(RECORDS)
XML_RECORDS = "".join("<review id='{}'><text>{}</text><label>{}</label></review>".format(*row) for row in ROWS)
HTML_PAGE = "<html><nav>الرئيسية</nav>{}<script>x</script></html>".format(
    "".join("<div class=r id={}><p>\n  {}</p><i title={}></i></div>".format(*row) for row in ROWS)
)
# Each of these files contains `ROWS`.
CONTENTS_BY_FILE_NAME = {
    "spaced.csv": "id, text, label\n" + "".join('{}, "{}", {}\n'.format(*row) for row in ROWS),
    "array.json": json.dumps(RECORDS, indent=1),
    "long-number.json": json.dumps(RECORDS).replace('"1234567890123456789012"', "1234567890123456789012"),
    "wrapped.json": json.dumps({"count": 2, "data": {"reviews": RECORDS}}),
    "utf16.json": json.dumps(RECORDS, ensure_ascii=False).encode("utf-16"),
    "columns.json": FRAME.to_json(),
    "split.json": FRAME.to_json(orient="split"),
    "lines.jsonl": FRAME.to_json(orient="records", lines=True) + "\n",
    "lines.json": FRAME.to_json(orient="records", lines=True),
    "lines.txt": FRAME.to_json(orient="records", lines=True),
    "frame.parquet": FRAME.to_parquet(),
    "records.xml": f"<all xmlns='urn:x'><about><by>someone</by></about><list>{XML_RECORDS}</list></all>",
    "windows.xml": f"<?xml version='1.0' encoding='windows-1256'?><all>{XML_RECORDS}</all>".encode("cp1256"),
    "table.html": FRAME.to_html(index=False),
    "table.xls": FRAME.to_html(index=False),
    "sheet.ods": build_ods("".join(map(format_ods_row, [["id", "text", "label"], *ROWS]))),
    "sheet.xls": (CASES_DIRECTORY / "two-reviews.xls").read_bytes(),
    "one.zip": build_zip({"data/r.csv": FRAME.to_csv(index=False), "README.txt": "اقرأني", "__MACOSX/._r.csv": "x"}),
    "two.zip": build_zip({"a.csv": FRAME[:1].to_csv(index=False), "b.csv": FRAME.iloc[1:, ::-1].to_csv(index=False)}),
}


@pytest.mark.parametrize("file_name", CONTENTS_BY_FILE_NAME)
def test_every_format_yields_the_same_reviews(tmp_path, file_name):
    assert read_reviews(write_file(tmp_path / file_name, CONTENTS_BY_FILE_NAME[file_name])) == ROWS


def test_a_json_array_is_read_across_block_boundaries(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MEGABYTE", 7)  # the block size
    assert read_reviews(write_file(tmp_path / "r.json", json.dumps(RECORDS * 20))) == ROWS * 20


def test_a_css_selector_extracts_reviews_and_their_columns_from_saved_pages(tmp_path):
    selector = ".r; id=@id; text=p; label=i@title"
    assert read_reviews(write_file(tmp_path / "r.html", HTML_PAGE), selector=selector) == ROWS
    archive_path = write_file(tmp_path / "r.zip", build_zip({"1.html": HTML_PAGE, "2.html": HTML_PAGE}))
    assert read_reviews(archive_path, selector=selector) == ROWS * 2


def test_html_text_loses_inline_markup_and_retains_line_breaks(tmp_path):
    path = write_file(tmp_path / "r.html", "<p>جميل <b>جدا</b><br>شكرا</p>")
    assert read_reviews(path, selector="p") == [["1", "جميل جدا\nشكرا", ""]]


def test_reading_a_zip_leaves_no_extracted_file(tmp_path, monkeypatch):
    temporary_directory = tmp_path / "temporary"
    temporary_directory.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary_directory))
    assert read_reviews(write_file(tmp_path / "r.zip", build_zip({"../../r.csv": FRAME.to_csv(index=False)}))) == ROWS
    gc.collect()
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["r.zip", "temporary"]


def test_hugging_face_class_ids_are_replaced_by_their_names(tmp_path):
    metadata = {"info": {"features": {"text": {}, "label": {"names": ["positive", "negative"]}}}}
    table = pa.table({"text": ["رائع", "سيء"], "label": [0, 1]}, metadata={"huggingface": json.dumps(metadata)})
    path = tmp_path / "r.parquet"
    write_table(table, path)
    assert [label for _id, _text, label in read_reviews(path)] == ["positive", "negative"]


def test_an_unpaired_surrogate_is_replaced_and_its_row_is_reported(tmp_path):
    path = write_file(tmp_path / "r.jsonl", '{"text": "جيد"}\n{"text": "سيء \\ud83d"}\n')
    table = open_table(path, HEADERS.is_header)
    assert [cells for _row_number, cells in table.iter_rows()] == table.sample == [["جيد"], ["سيء \ufffd"]]
    assert table.repaired_row_numbers == [2]


def test_a_json_object_of_terms_and_scores_is_read_as_a_lexicon(tmp_path):
    scores = {"جميل": 3, "سيء": -3, "رائع": 4, "رديء": -4}
    entries = read_lexicon(write_file(tmp_path / "l.json", json.dumps(scores))).entries
    assert {entry.term: entry.score for entry in entries} == scores


@pytest.mark.parametrize(
    ("file_name", "content", "expected_message"),
    [
        ("r.json", '[{"text": "جيد"},\n{"text": ', "Line 2 is not valid JSON"),
        ("r.json", '[{"text": "جيد"}]\n[{"text": "سيء"}]', "not valid JSON"),
        ("r.jsonl", '{"text": "جيد"}\n{"text"\n', "Row 2 is not valid JSON"),
        ("r.xml", "<a><b>جيد</a>", "line 1"),
        ("r.xml", '<!DOCTYPE a [<!ENTITY e "جيد">]><a><b>&e;</b></a>', "entities"),
        ("r.parquet", b"PAR1 truncated", "damaged"),
        ("r.html", HTML_PAGE, "Enter a CSS selector"),
        ("r.zip", build_zip({"a.png": "x"}), "contains no supported files"),
        ("r.zip", build_zip({"a.csv": "text\nجيد", "b.json": "{"}), "b.json: Line 1"),
        ("r.zip", CONTENTS_BY_FILE_NAME["one.zip"][:-30], "ZIP file is damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isascii() else "",
)
def test_an_unreadable_file_raises_an_error_with_the_cause(tmp_path, file_name, content, expected_message):
    with pytest.raises(InputError, match=expected_message):
        read_reviews(write_file(tmp_path / file_name, content))
