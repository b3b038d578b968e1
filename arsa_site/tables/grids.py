"""Locate the table within a sheet: its header row, its first data row and its width."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

from arsa_site.core.progress import Progress, ignore_progress
from arsa_site.tables import limits
from arsa_site.tables.columns import compute_match_ratio, is_arabic
from arsa_site.tables.merged_cells import fill_merged_cells
from arsa_site.tables.source import HeaderPredicate, Row, Sheet

SAMPLE_ROW_COUNT = 500
_HEADER_SEARCH_ROW_COUNT = 30  # counts only non-blank rows
_MAX_TITLE_ROW_COUNT = 3
_MAX_COLUMN_NAME_LENGTH = 40
_match_number = re.compile(r"\s*[-+]?\d+([.,]\d+)?\s*").fullmatch


@dataclass
class Grid:
    """The position and shape of the table in `sheet`."""

    sheet: Sheet
    header: list[str] | None  # None if the table has no header
    first_row_number: int  # rows with a lower number are the title or the header
    width: int
    sample: list[list[str]]  # the first non-blank data rows, each with `width` cells
    title_row_count: int  # the number of non-blank rows above the table

    def iter_rows(self, progress: Progress) -> Iterator[Row]:
        """Return all rows of the sheet. A merged cell below the header has its value in each of its rows."""
        rows = self.sheet.iter_rows(progress)
        return _fill_data_rows(rows, self.sheet, self.first_row_number) if self.sheet.merged_ranges else rows


def _fill_data_rows(rows: Iterable[Row], sheet: Sheet, first_row_number: int) -> Iterator[Row]:
    """Return `rows`, filled from the merged cells of `sheet` that start at or below `first_row_number`."""
    return fill_merged_cells(rows, (span for span in sheet.merged_ranges if span.first_row_number >= first_row_number))


def compute_trimmed_width(cells: list[str]) -> int:
    """Return the number of `cells`, excluding trailing blank ones."""
    return next((len(cells) - offset for offset, cell in enumerate(reversed(cells)) if cell.strip()), 0)


def find_grid(sheet: Sheet, is_header: HeaderPredicate, has_header: bool | None) -> Grid | None:
    """Locate the table from the first `SAMPLE_ROW_COUNT` non-blank rows of `sheet`. Return None if there are none.

    If `has_header` is None, the presence of a header row is detected.
    """
    with closing(sheet.iter_rows(ignore_progress)) as all_rows:  # type: ignore[type-var]
        non_blank_rows = (row for row in islice(all_rows, limits.MAX_ROWS) if _count_filled_cells(row[1]))
        numbered_rows = list(islice(non_blank_rows, SAMPLE_ROW_COUNT))
    if not numbered_rows:
        return None
    rows = [cells for _row_number, cells in numbered_rows]
    limits.check_column_count(max(map(compute_trimmed_width, rows)))
    if sheet.columns is not None:
        return Grid(sheet, sheet.columns, first_row_number=1, width=len(sheet.columns), sample=rows, title_row_count=0)

    start_index, has_header = _find_table_start(rows, is_header, has_header)
    start_row_number, start_cells = numbered_rows[start_index]
    header_row_count = int(has_header)
    first_row_number = start_row_number + header_row_count
    filled_rows = _fill_data_rows(numbered_rows[start_index + header_row_count :], sheet, first_row_number)
    data_rows = [cells for _row_number, cells in filled_rows]
    width = max(map(compute_trimmed_width, data_rows), default=0)
    if has_header:
        # Data can extend under blank header cells, but a row longer than the header row has a stray separator.
        width = max(compute_trimmed_width(start_cells), min(width, len(start_cells)))
    if sheet.is_padded:
        width = max(width, len(start_cells))
    return Grid(
        sheet,
        header=start_cells if has_header else None,
        first_row_number=first_row_number,
        width=width,
        sample=[(cells + [""] * width)[:width] for cells in data_rows],
        title_row_count=start_index,
    )


def _count_filled_cells(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _find_table_start(rows: list[list[str]], is_header: HeaderPredicate, has_header: bool | None) -> tuple[int, bool]:
    """Return the index of the table's first row in the non-blank `rows`, and whether that row is a header."""
    # A row is "full" if it has two filled cells, or one in a single-column table. Rows above the first are a title.
    min_filled_count = min(Counter(map(_count_filled_cells, rows)).most_common(1)[0][0], 2)
    is_full = [_count_filled_cells(cells) >= min_filled_count for cells in rows[:_HEADER_SEARCH_ROW_COUNT]]
    first_full_index = is_full.index(True) if any(is_full) else 0

    known_name_counts = [sum(map(is_header, rows[index])) if full else 0 for index, full in enumerate(is_full)]
    known_name_count = max(known_name_counts)
    candidate_index = known_name_counts.index(known_name_count)
    has_known_header = known_name_count > 1 or (
        known_name_count == 1 and _is_header_with_one_known_name(rows, candidate_index, first_full_index, is_header)
    )

    start_index = candidate_index if has_known_header and has_header is not False else first_full_index
    if has_header is None:
        has_header = has_known_header or _is_unlike_data(rows[start_index], rows[start_index + 1 :])
    # Without a header, an Arabic first row with a filled cell after the first column is incomplete data, not a title.
    if not has_header and start_index and is_arabic(" ".join(rows[0])) and any(map(str.strip, rows[0][1:])):
        start_index = 0
    return start_index, has_header


def _is_header_with_one_known_name(
    rows: list[list[str]], row_index: int, first_full_index: int, is_header: HeaderPredicate
) -> bool:
    """Return whether `rows[row_index]`, which contains exactly one known column name, is the header and not data."""
    candidate = rows[row_index]
    if len(candidate) == 1:
        # Below other full rows, a single known name is a review that consists of a word such as "text".
        return row_index == first_full_index
    if row_index != first_full_index and not _is_title(rows[:row_index]):
        return False
    if any(map(_match_number, candidate)):
        return False
    # A name such as "pos" can also be a value. It is one if it recurs in its column, outside repeats of the header.
    column_index = next(index for index, cell in enumerate(candidate) if is_header(cell))
    return not any(
        cells != candidate and column_index < len(cells) and cells[column_index] == candidate[column_index]
        for cells in rows[row_index + 1 :]
    )


def _is_title(rows: list[list[str]]) -> bool:
    """Return whether the non-blank `rows` could be a title: they are few, and none starts with a number."""
    return len(rows) <= _MAX_TITLE_ROW_COUNT and not any(_match_number(cells[0]) for cells in rows)


def _is_unlike_data(first_row: list[str], data_rows: list[list[str]]) -> bool:
    """Return whether `first_row`, which is not a known header, differs enough from `data_rows` to be a header.

    No cell may be numeric, long, or equal to a value below it. At least one cell must be above a categorical column,
    above a numeric column, or a non-Arabic word above an Arabic column.
    """
    is_unlike = False
    for index, cell in enumerate(map(str.strip, first_row)):
        values = [value for cells in data_rows if index < len(cells) and (value := cells[index].strip())]
        if not cell or not values:
            continue
        if _match_number(cell) or cell in values or len(cell) > _MAX_COLUMN_NAME_LENGTH:
            return False
        is_categorical = len(values) >= 20 and min(Counter(values).values()) > 1
        is_numeric = compute_match_ratio(values, _match_number) == 1
        is_foreign_word = len(first_row) > 1 and not is_arabic(cell) and " " not in cell
        is_unlike |= is_categorical or is_numeric or (is_foreign_word and compute_match_ratio(values, is_arabic) > 0.9)
    return is_unlike
