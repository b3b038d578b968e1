"""Read XLSX, XLS and ODS workbooks."""

import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetMetadata,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from arsa_site.core.errors import InputError
from arsa_site.core.messages import gettext_noop as _
from arsa_site.core.progress import Progress
from arsa_site.tables import limits
from arsa_site.tables.extents import MergedCellScan, check_extents
from arsa_site.tables.records import format_cell
from arsa_site.tables.source import ROWS_PER_PROGRESS_REPORT, MergedRange, Row, Sheet

# What `zipfile` raises for a damaged, truncated, encrypted or unsupported archive.
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError)


def read_workbook(path: Path) -> list[Sheet]:
    """Load the non-empty worksheets at `path` into memory. Raise InputError if they are too large or unreadable."""
    scan: MergedCellScan | None = None
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                check_archive_size(archive)
                scan = check_extents(archive)
        with path.open("rb") as file:
            workbook = CalamineWorkbook.from_filelike(file)
        sheets = [
            _load_sheet(workbook, index, metadata, scan)
            for index, metadata in enumerate(workbook.sheets_metadata)
            if metadata.typ == SheetTypeEnum.WorkSheet
        ]
    except PasswordError as error:
        raise InputError(_("The workbook is password-protected. Save a copy without a password.")) from error
    except (CalamineError, *ZIP_ERRORS) as error:
        raise InputError(_("The workbook is damaged, or is not a spreadsheet. Save it again as XLSX.")) from error
    return [sheet for sheet in sheets if sheet]


def _load_sheet(
    workbook: CalamineWorkbook, index: int, metadata: SheetMetadata, scan: MergedCellScan | None
) -> Sheet | None:
    """Return the worksheet at `index`, or None if it is empty. `scan` is None for an XLS workbook."""
    if scan is None or scan.has_xlsx_ranges:
        sheet = workbook.get_sheet_by_name(metadata.name, load_merged_cells=True)
        ranges = [MergedRange(start[0] + 1, end[0] + 1, start[1]) for start, end in sheet.merged_cell_ranges]
    else:
        sheet = workbook.get_sheet_by_name(metadata.name, load_merged_cells=False)
        ranges = scan.ods_ranges[index]
    if not sheet.start:
        return None
    first_column_index = sheet.start[1]  # calamine omits the leading empty columns
    return Sheet(
        sheet.name,
        partial(_iter_rows, sheet),
        is_padded=True,
        is_hidden=metadata.visible != SheetVisibleEnum.Visible,
        merged_ranges=[
            span._replace(column_index=span.column_index - first_column_index)
            for span in ranges
            if span.last_row_number > span.first_row_number
        ],
    )


def check_archive_size(archive: zipfile.ZipFile) -> int:
    """Return the uncompressed size of `archive` in bytes, or raise InputError if it exceeds the limit."""
    unpacked_size = sum(member.file_size for member in archive.infolist())
    limits.check_unpacked_size(unpacked_size)
    return unpacked_size


def _iter_rows(sheet: CalamineSheet, progress: Progress) -> Iterator[Row]:
    row_count = sheet.total_height + 1
    for row_number, values in enumerate(sheet.iter_rows(), 1):
        yield row_number, [value if isinstance(value, str) else format_cell(value) for value in values]
        if not row_number % ROWS_PER_PROGRESS_REPORT:
            progress(row_number / row_count)
