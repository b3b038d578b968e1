"""Select which sheets of a file form its table, and align their columns."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from arsa_site.core.messages import gettext_noop as _
from arsa_site.tables.columns import is_arabic, normalise_header
from arsa_site.tables.grids import Grid
from arsa_site.tables.source import UNSTORABLE_CHARACTER, HeaderPredicate, SelectionRequiredError

# The name of the extra last column that identifies each row's sheet, or its file if every sheet is in its own file.
SHEET_COLUMN = "sheet"
FILE_COLUMN = "file"
_MAX_LISTED_NAMES = 20


@dataclass
class TablePart:
    """One sheet of a table. `column_indices` and `name` are set only if the table has several sheets."""

    grid: Grid
    column_indices: list[int] | None = None  # the index in the table of each of the sheet's columns
    name: str = ""  # the value of the table's last column for this sheet's rows

    def align_cells(self, cells: list[str], table_width: int) -> list[str]:
        """Return a row of the sheet in the table's column order. Columns that the sheet lacks are blank."""
        if self.column_indices is not None:
            cells_by_index = dict(zip(self.column_indices, cells, strict=True))
            cells = [cells_by_index.get(index, "") for index in range(table_width - 1)]
        return [*cells, self.name] if self.name else cells


def format_sheet_names(grids: list[Grid]) -> str:
    """Return the sheet names of `grids`, separated by commas and truncated after `_MAX_LISTED_NAMES`."""
    names = ", ".join(grid.sheet.name for grid in grids[:_MAX_LISTED_NAMES])
    return f"{names}, …" if len(grids) > _MAX_LISTED_NAMES else names


def get_grid_by_name(grids: list[Grid], name: str) -> Grid:
    """Return the grid of the sheet `name`, or raise SelectionRequiredError unless exactly one matches.

    The name of a ZIP member can omit its directory.
    """
    matches = [grid for grid in grids if grid.sheet.name == name]
    matches = matches or [grid for grid in grids if grid.sheet.name.endswith(f"/{name}")]
    if len(matches) != 1:
        template = _("The sheet “%(name)s” was not found. Available sheets: %(names)s.")
        raise _build_selection_error(grids, template, name=name)
    return matches[0]


def select_default_grids(grids: list[Grid], is_header: HeaderPredicate) -> list[Grid]:
    """Return the main grid and its continuations, in file order.

    The main grid is the largest, preferring those with a known column name. Hidden sheets are ignored unless all are
    hidden. Raise SelectionRequiredError if a ZIP member that was not selected also contains Arabic text, because the
    choice is then ambiguous.
    """

    def rank_grid(grid: Grid) -> tuple[bool, int]:
        return any(map(is_header, grid.header or [])), len(grid.sample) * min(grid.width, 2)

    candidates = [grid for grid in grids if not grid.sheet.is_hidden] or grids
    main_grid = max(candidates, key=rank_grid)
    selected_grids = [grid for grid in candidates if grid is main_grid or _is_continuation(grid, main_grid)]
    selected_members = {grid.sheet.member_name for grid in selected_grids}
    other_grids = [grid for grid in candidates if grid.sheet.member_name not in selected_members]
    if any(is_arabic("".join(cells)) for grid in other_grids for cells in grid.sample):
        template = _("The ZIP file contains several different tables. Choose the sheet to read: %(names)s.")
        raise _build_selection_error(grids, template)
    return selected_grids


def join_grids(grids: list[Grid]) -> tuple[list[str], list[TablePart]]:
    """Return the column names of the table that concatenates `grids`, and a part for each grid.

    Columns are matched by position for sheets that share the first grid's file and layout, and otherwise by normalised
    name. With several grids, a last column identifies the sheet or file of each row.
    """
    first_grid = grids[0]
    columns = _build_column_names(first_grid.header or [], first_grid.width)
    if len(grids) == 1:
        return columns, [TablePart(first_grid)]
    table_keys = _build_column_keys(first_grid)
    has_unique_stems = len({PurePosixPath(grid.sheet.member_name).stem for grid in grids}) == len(grids)
    parts = []
    for grid in grids:
        is_positional = grid.sheet.member_name == first_grid.sheet.member_name and _has_same_layout(grid, first_grid)
        grid_keys = _build_column_keys(first_grid if is_positional else grid)
        for key, name in zip(grid_keys, _build_column_names(grid.header or [], grid.width), strict=True):
            if key not in table_keys:
                table_keys.append(key)
                columns.append(name)
        part_name = PurePosixPath(grid.sheet.member_name).stem if has_unique_stems else grid.sheet.name
        parts.append(TablePart(grid, [table_keys.index(key) for key in grid_keys], part_name))
    has_unique_members = len({grid.sheet.member_name for grid in grids}) == len(grids)
    columns.append(FILE_COLUMN if has_unique_members else SHEET_COLUMN)
    return _build_column_names(columns, len(columns)), parts


def _build_selection_error(grids: list[Grid], template: str, **values: str) -> SelectionRequiredError:
    """Return an error that offers the sheets of `grids`, whose names fill `%(names)s` in `template`."""
    error = SelectionRequiredError(template, names=format_sheet_names(grids), **values)
    error.sheet_names = [grid.sheet.name for grid in grids]
    return error


def _build_column_names(header: list[str], width: int) -> list[str]:
    """Return `width` unique names from `header`. A blank name becomes "column 3", and a duplicate "name (3)"."""
    names: list[str] = []
    for number, cell in enumerate((header + [""] * width)[:width], 1):
        name = " ".join(UNSTORABLE_CHARACTER.sub("", cell).split()) or f"column {number}"
        while name in names:
            name = f"{name} ({number})"
        names.append(name)
    return names


def _build_column_keys(grid: Grid) -> list[str]:
    """Return a unique normalised name for each column of `grid`, by which it is matched with other sheets' columns."""
    names = _build_column_names(grid.header or [], grid.width)
    return _build_column_names([normalise_header(name) for name in names], grid.width)


def _is_continuation(grid: Grid, main_grid: Grid) -> bool:
    """Return whether `grid` contains further rows of the same table as `main_grid`."""
    member_name, main_member_name = grid.sheet.member_name, main_grid.sheet.member_name
    if PurePosixPath(member_name).suffix != PurePosixPath(main_member_name).suffix:
        return False  # a member in another format is usually a copy of the same data
    has_same_columns = set(_build_column_keys(grid)) == set(_build_column_keys(main_grid))
    if member_name != main_member_name:
        return has_same_columns
    return _has_same_layout(grid, main_grid) or (grid.header is not None and has_same_columns)


def _has_same_layout(grid: Grid, main_grid: Grid) -> bool:
    """Return whether the grids' columns correspond by position: at least half have equal names, and none has moved."""
    if grid.width != main_grid.width or (grid.header is None) != (main_grid.header is None):
        return False
    keys = _build_column_keys(grid)
    changed_keys = [
        main_key for main_key, key in zip(_build_column_keys(main_grid), keys, strict=True) if main_key != key
    ]
    has_moved_column = any(key in keys for key in changed_keys)
    return not has_moved_column and 2 * len(changed_keys) <= grid.width
