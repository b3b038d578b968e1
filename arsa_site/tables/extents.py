"""Measure a workbook's sheets before they are parsed.

calamine allocates the whole bounding rectangle of a sheet's filled cells, so one distant cell could exhaust memory.
The same pass looks for merged cells, which calamine does not report for ODS, and parses an XLSX sheet again to find.
"""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from arsa_site.core.errors import InputError
from arsa_site.core.messages import gettext_noop as _
from arsa_site.tables import limits
from arsa_site.tables.source import MergedRange

# A `<c r="B7">` tag that is not self-closing. The groups are the column letters and the row number.
_XLSX_FILLED_CELL = re.compile(rb"""[<:]c\s[^<>]*?\br\s*=\s*["']([A-Za-z]{1,7})(\d{1,10})["'][^<>]*(?<!/)>""")
# A `<mergeCell ref="B7:B9"/>` tag whose first and last rows differ.
_XLSX_MULTIROW_MERGE = re.compile(rb"""mergeCell\s+ref\s*=\s*["'][A-Za-z]+(\d+):[A-Za-z]+(?!\1["'])\d""")
_ODS_TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)([\s/][^<>]*)?>")
_ODS_REPEAT_COUNT = re.compile(rb"""-repeated\s*=\s*["'](\d{1,18})""")
_ODS_ROW_SPAN = re.compile(rb"""rows-spanned\s*=\s*["'](\d{1,18})""")


@dataclass
class MergedCellScan:
    """The merged cells that `check_extents` found."""

    has_xlsx_ranges: bool = False
    # By the index of the sheet. The column indices start at column A.
    ods_ranges: defaultdict[int, list[MergedRange]] = field(default_factory=lambda: defaultdict(list))


class _Extent(NamedTuple):
    """The size of the rectangle from cell A1 to a sheet's last filled row and column."""

    row_count: int
    column_count: int

    @property
    def cell_count(self) -> int:
        return self.row_count * self.column_count


def check_extents(archive: zipfile.ZipFile) -> MergedCellScan:
    """Return the merged cells of the XLSX or ODS `archive`.

    Raise InputError if its sheets span more than `MAX_WORKBOOK_CELLS` cells.
    """
    scan = MergedCellScan()
    cell_count = 0
    for name in archive.namelist():
        if name == "content.xml":
            cell_count += sum(_check_extent(extent, cell_count) for extent in _iter_ods_extents(archive, name, scan))
        elif "sheets/" in name.lower() and name.lower().endswith(".xml"):
            cell_count += _check_extent(_measure_xlsx_sheet(archive, name, scan), cell_count)
    return scan


def _check_extent(extent: _Extent, previous_cell_count: int = 0) -> int:
    """Return the cell count of `extent`. Raise InputError if adding `previous_cell_count` exceeds the limit."""
    if previous_cell_count + extent.cell_count > limits.MAX_WORKBOOK_CELLS:
        template = _(
            "A sheet extends to row %(row)s and column %(column)s, which exceeds the limit of %(limit)s cells "
            "per workbook. Delete any stray cells outside the table, or save the file as CSV."
        )
        raise InputError(
            template,
            row=f"{extent.row_count:,}",
            column=f"{extent.column_count:,}",
            limit=f"{limits.MAX_WORKBOOK_CELLS:,}",
        )
    return extent.cell_count


def _iter_xml_blocks(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    """Yield the member `name` in blocks of about 1 MB, each ending at the end of a tag."""
    remainder = b""
    with archive.open(name) as file:
        while block := file.read(limits.MEGABYTE):
            complete_tags, bracket, remainder = (remainder + block).rpartition(b">")
            limits.check_buffered_size(len(remainder))
            yield complete_tags + bracket


def _parse_column_letters(letters: bytes) -> int:
    """Return the 1-based column number of `letters`, in either case: 1 for b"A", 27 for b"AA"."""
    number = 0
    for letter in letters:
        number = number * 26 + letter % 32
    return number


def _measure_xlsx_sheet(archive: zipfile.ZipFile, name: str, scan: MergedCellScan) -> _Extent:
    """Return the extent of the sheet in the member `name`. Raise InputError as soon as it alone exceeds the limit.

    Record in `scan` whether the sheet has a merged cell that spans several rows.
    """
    extent = _Extent(0, 0)
    for block in _iter_xml_blocks(archive, name):
        scan.has_xlsx_ranges |= _XLSX_MULTIROW_MERGE.search(block) is not None
        if references := _XLSX_FILLED_CELL.findall(block):
            column_letters, row_numbers = zip(*references, strict=True)
            extent = _Extent(
                max(extent.row_count, *map(int, set(row_numbers))),
                max(extent.column_count, *map(_parse_column_letters, set(column_letters))),
            )
            _check_extent(extent)
    return extent


def _iter_ods_extents(archive: zipfile.ZipFile, name: str, scan: MergedCellScan) -> Iterator[_Extent]:
    """Yield an empty extent and then that of each sheet in the member `name`, counting repeated rows and cells.

    Add the sheets' merged cells to `scan`.
    """
    sheet_index = -1
    row_number = column_number = row_count = column_count = 0
    for block in _iter_xml_blocks(archive, name):
        has_row_spans = b"rows-spanned" in block
        for tag, attributes in _ODS_TAG.findall(block):
            repeat_match = _ODS_REPEAT_COUNT.search(attributes)
            repeat_count = int(repeat_match[1]) if repeat_match else 1
            if tag == b"table":
                yield _Extent(row_count, column_count)
                sheet_index += 1
                row_number = row_count = column_count = 0
            elif tag == b"table-row":
                row_number += repeat_count
                column_number = 0
            else:
                column_number += repeat_count
                if b"value" in attributes:
                    row_count = row_number
                    column_count = max(column_count, column_number)
                    if has_row_spans and (span_match := _ODS_ROW_SPAN.search(attributes)):
                        last_row_number = row_number + int(span_match[1]) - 1
                        merged_range = MergedRange(row_number, last_row_number, column_number - repeat_count)
                        scan.ods_ranges[sheet_index].append(merged_range)
    yield _Extent(row_count, column_count)
