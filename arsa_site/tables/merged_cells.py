"""Copy the value of a merged cell to every data row that it spans."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from arsa_site.tables.source import MergedRange, Row


def fill_merged_cells(rows: Iterable[Row], merged_ranges: Iterable[MergedRange]) -> Iterator[Row]:
    """Yield `rows`, with the first cell of each of `merged_ranges` copied to the range's other rows.

    A blank row stays blank, so that a record whose cells all span several rows is not duplicated.

    >>> rows = [(1, ["good", "pos"]), (2, ["fine", ""]), (3, ["", ""]), (4, ["bad", ""])]
    >>> [cells[1] for _row_number, cells in fill_merged_cells(rows, [MergedRange(1, 3, column_index=1)])]
    ['pos', 'pos', '', '']
    """
    ranges_by_first_row: defaultdict[int, list[MergedRange]] = defaultdict(list)
    for merged_range in merged_ranges:
        ranges_by_first_row[merged_range.first_row_number].append(merged_range)
    latest_ranges: dict[int, tuple[int, str]] = {}  # column index -> (last row number, value)
    for row_number, cells in rows:
        for _first_row_number, last_row_number, column_index in ranges_by_first_row.get(row_number, ()):
            if 0 <= column_index < len(cells):
                latest_ranges[column_index] = last_row_number, cells[column_index]
        if latest_ranges and any(map(str.strip, cells)):
            for column_index, (last_row_number, value) in latest_ranges.items():
                if row_number <= last_row_number:
                    cells[column_index] = value
        yield row_number, cells
