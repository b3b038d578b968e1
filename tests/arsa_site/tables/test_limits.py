"""Files that exceed a limit are rejected before they exhaust memory."""

import io
import json
import subprocess
import sys

import pandas as pd
import pytest
from xlsxwriter import Workbook

from arsa_site.core.errors import InputError
from arsa_site.tables import limits
from tests.arsa_site.tables.files import build_ods, build_zip, format_ods_row, read_reviews, write_file


def build_workbook_with_distant_cell():
    buffer = io.BytesIO()
    with Workbook(buffer) as workbook:
        worksheet = workbook.add_worksheet()
        worksheet.write_column(0, 0, ["text", "جيد"])
        worksheet.write(1_048_575, 16_383, "x")
    return buffer.getvalue()


# For each file name, a function that builds the content, and a substring of the expected error.
OVERSIZED_FILES = {
    "distant.xlsx": (build_workbook_with_distant_cell, "extends to row 1,048,576 and column 16,384"),
    "repeated.ods": (lambda: build_ods(format_ods_row(["جيد"], 1_000_000, 1_000)), "extends to row 1,000,000"),
    "deep.json": (lambda: "[" * 100_000, "nested"),
    "deep.jsonl": (lambda: '{"a":' * 40 + "1" + "}" * 40, "nested"),
    "deep.xml": (lambda: "<a>" * 100_000, "nested"),
    "deep.html": (lambda: "<div>" * 500_000, "nested"),
    "wide.csv": (lambda: "text," * 3_000_000, "columns"),
    "wide.jsonl": (lambda: "".join(f'{{"{number}": 1}}\n' for number in range(600)), "columns"),
    "long.jsonl": (lambda: json.dumps({"text": "ا" * 1_000_001}), "more than 1,000,000 characters"),
    "line.zip": (lambda: build_zip({"r.txt": "a" * 70 * limits.MEGABYTE}), "larger than 64 MB"),
    "rows.parquet": (lambda: pd.DataFrame({"text": pd.Categorical(["x"]).repeat(5_000_001)}).to_parquet(), "rows"),
}
MEMORY_LIMITED_READ_SCRIPT = """
import resource, sys, pathlib
from arsa_site.tables.reader import open_table
from arsa_site.core.errors import InputError
resource.setrlimit(resource.RLIMIT_DATA, (500 * 2**20,) * 2)
try:
    list(open_table(pathlib.Path(sys.argv[1]), "text".__eq__).iter_rows())
except InputError as error:
    print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="RLIMIT_DATA limits all allocations only on Linux")
@pytest.mark.parametrize("file_name", OVERSIZED_FILES)
def test_an_oversized_file_is_rejected_within_500_mb_of_memory(tmp_path, file_name):
    build_content, expected_message = OVERSIZED_FILES[file_name]
    path = write_file(tmp_path / file_name, build_content())
    process = subprocess.run([sys.executable, "-c", MEMORY_LIMITED_READ_SCRIPT, path], capture_output=True, text=True)
    assert expected_message in process.stdout, process.stderr[-500:]


def test_a_workbook_whose_unpacked_size_exceeds_the_limit_is_rejected(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", limits.MEGABYTE)
    path = write_file(tmp_path / "r.xlsx", build_zip({"xl/sharedStrings.xml": " " * 2 * limits.MEGABYTE}))
    with pytest.raises(InputError, match="unpacks to more than 1 MB"):
        read_reviews(path)
