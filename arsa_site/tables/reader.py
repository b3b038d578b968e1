"""Open any supported file as a table, and iterate over its validated data rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypedDict

from arsa_site.core.errors import InputError
from arsa_site.core.messages import Message
from arsa_site.core.messages import gettext_noop as _
from arsa_site.core.progress import Progress, ignore_progress
from arsa_site.tables import limits
from arsa_site.tables.formats import read_sheets
from arsa_site.tables.grids import Grid, compute_trimmed_width, find_grid
from arsa_site.tables.sheet_selection import (
    TablePart,
    format_sheet_names,
    get_grid_by_name,
    join_grids,
    select_default_grids,
)
from arsa_site.tables.source import UNSTORABLE_CHARACTER, BadRow, HeaderPredicate, Row

_MAX_LISTED_ROW_NUMBERS = 10


@dataclass
class Table:
    r"""The selected sheets of a file, as one table of text cells. Create it with `open_table`.

    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as directory:
    ...     path = Path(directory, "reviews.csv")
    ...     byte_count = path.write_bytes(b"id;text\n007;good\n\n008;bad\n")
    ...     table = open_table(path, is_header=lambda cell: cell in ("id", "text"))
    ...     table.columns, list(table.iter_rows()), table.empty_row_numbers
    (['id', 'text'], [(2, ['007', 'good']), (4, ['008', 'bad'])], [3])
    """

    columns: list[str]  # unique, non-blank names
    has_header: bool
    sample: list[list[str]]  # the first non-blank data rows of each selected sheet
    sheet_names: list[str]  # all non-empty sheets of the file, or none if it has only one
    notes: list[Message]  # what was detected: encoding, separator, sheets, title and header
    _parts: list[TablePart]
    skips_bad_rows: bool = False  # if false, the first invalid row raises InputError
    # `iter_rows` resets and fills these three.
    empty_row_numbers: list[int] = field(default_factory=list)
    repaired_row_numbers: list[int] = field(default_factory=list)
    invalid_rows: list[BadRow] = field(default_factory=list)

    @property
    def has_multiple_files(self) -> bool:
        """Whether the table joins several ZIP members, in which case its last column identifies each row's source."""
        return len({part.grid.sheet.member_name for part in self._parts}) > 1

    @property
    def selected_sheet_names(self) -> list[str]:
        return [part.grid.sheet.name for part in self._parts]

    def get_sample_values(self, column_index: int) -> list[str]:
        """Return the stripped, non-blank cells of one column of the sample."""
        return [cell for cells in self.sample if (cell := cells[column_index].strip())]

    def build_layout_notes(self, column_indices_by_role: dict[str, int]) -> list[Message]:
        """Return `notes`, followed by a note that names the column used for each role."""
        assignments = sorted(column_indices_by_role.items(), key=lambda assignment: assignment[1])
        description = ", ".join(f"{role} = {self.columns[index]}" for role, index in assignments)
        return [*self.notes, Message(_("Columns: %(columns)s."), {"columns": description})]

    def build_row_notes(self, skipped_row_numbers: list[int], template: str) -> list[Message]:
        """Return notes that list the rows that the latest `iter_rows` skipped or repaired.

        `skipped_row_numbers` are further rows that the caller skipped. `template` is their note, with `%(rows)s`.
        """
        row_groups = (
            (self.empty_row_numbers, _("Skipped empty rows: %(rows)s.")),
            (skipped_row_numbers, template),
            ([bad_row.row for bad_row in self.invalid_rows], _("Skipped invalid rows: %(rows)s.")),
            (
                self.repaired_row_numbers,
                _("Replaced NUL characters or unpaired surrogates with U+FFFD in rows: %(rows)s."),
            ),
        )
        return [Message(text, {"rows": _format_row_numbers(numbers)}) for numbers, text in row_groups if numbers]

    def reject_row(self, row_number: int, cells: Sequence[str], template: str, **values: object) -> None:
        """Add a row to `invalid_rows`, with the message `template` filled from `values` and with `row_number` as `row`.

        Raise the first bad row's InputError if `skips_bad_rows` is false or there are more than `MAX_BAD_ROWS`.
        """
        content = _repair_text(" | ".join(cell[:200] for cell in cells[:20] if cell))
        self.invalid_rows.append(BadRow(row_number, Message(template, {"row": row_number, **values}), content))
        if not self.skips_bad_rows or len(self.invalid_rows) > limits.MAX_BAD_ROWS:
            raise self.invalid_rows[0].as_error()

    def iter_rows(self, progress: Progress = ignore_progress) -> Iterator[Row]:
        """Yield `(row number in its sheet, cells)` for each data row, with one cell for each of `columns`.

        Titles, headers, repeats of the header and blank rows are skipped. Invalid rows are passed to `reject_row`.
        """
        self.empty_row_numbers = []
        self.repaired_row_numbers = []
        self.invalid_rows = []
        row_count = 0
        for part_index, part in enumerate(self._parts):
            grid = part.grid
            sheet = grid.sheet
            header_row = grid.header if sheet.columns is None else None

            def report_progress(fraction: float, part_index: int = part_index) -> None:
                progress((part_index + fraction) / len(self._parts))

            for row_number, line in sheet.unreadable_rows.items():
                self.reject_row(row_number, [line, part.name], _("Row %(row)s is not valid JSON."))
            for row_number, cells in grid.iter_rows(report_progress):
                if row_number < grid.first_row_number or cells == header_row:
                    continue
                row_count += 1
                limits.check_row_count(row_count)
                row_text = "".join(cells)
                if not row_text or row_text.isspace():
                    self.empty_row_numbers.append(row_number)
                    continue
                may_be_oversized = len(cells) != grid.width or len(row_text) > limits.MAX_CELL_LENGTH
                if may_be_oversized and not self._validate_row_size(row_number, cells, part):
                    continue
                # Only JSON can contain an unpaired surrogate, so formats without named fields skip the slower search.
                if "\0" in row_text or (sheet.columns and UNSTORABLE_CHARACTER.search(row_text)):
                    cells = list(map(_repair_text, cells))
                    self.repaired_row_numbers.append(row_number)
                if len(cells) != grid.width:
                    cells = (cells + [""] * grid.width)[: grid.width]
                yield row_number, part.align_cells(cells, len(self.columns)) if part.name else cells

    def _validate_row_size(self, row_number: int, cells: list[str], part: TablePart) -> bool:
        """Return True, or reject the row and return False if it has too many cells or a cell that is too long."""
        cell_count = compute_trimmed_width(cells)
        if cell_count > part.grid.width:
            template = _(
                "Row %(row)s has more cells (%(size)s) than the table has columns (%(width)s). Put quotation "
                "marks around any text that contains the separator."
            )
            self.reject_row(row_number, [*cells, part.name], template, size=cell_count, width=part.grid.width)
            return False
        if max(map(len, cells)) > limits.MAX_CELL_LENGTH:
            template = _("Row %(row)s has a cell of more than %(limit)s characters.")
            self.reject_row(row_number, [*cells, part.name], template, limit=f"{limits.MAX_CELL_LENGTH:,}")
            return False
        return True


class TableLayout(TypedDict, total=False):
    """The keyword-only arguments of `open_table`. Import jobs store them in `Job.params`."""

    sheet: str | Sequence[str]
    header: bool | None
    selector: str
    skip_bad_rows: bool


def open_table(
    path: Path,
    is_header: HeaderPredicate,
    *,
    sheet: str | Sequence[str] = "",
    header: bool | None = None,
    selector: str = "",
    skip_bad_rows: bool = False,
) -> Table:
    """Open the file at `path` as a table. Raise InputError if it is empty or cannot be read.

    `is_header` returns whether a cell is a column name that the caller recognises. `sheet` names the sheets or ZIP
    members to read, and `header` is whether the first row is a header: by default, both are detected. `selector` is a
    CSS selector for a web page. SelectionRequiredError means that the user must supply `sheet` or `selector`.

    Import jobs store the keyword-only arguments in `Job.params`, so renaming one requires a data migration.
    """
    sheets = read_sheets(path, is_header, selector)
    grids = [grid for candidate in sheets if (grid := find_grid(candidate, is_header, header))]
    if not grids:
        raise InputError(_("The file is empty."))
    requested_names = dict.fromkeys(filter(None, [sheet] if isinstance(sheet, str) else sheet))
    if requested_names:
        selected_grids = [get_grid_by_name(grids, name) for name in requested_names]
    else:
        selected_grids = select_default_grids(grids, is_header)
    columns, parts = join_grids(selected_grids)
    return Table(
        columns=columns,
        has_header=selected_grids[0].header is not None,
        sample=[
            part.align_cells(list(map(_repair_text, cells)), len(columns))
            for part in parts
            for cells in part.grid.sample
        ],
        sheet_names=[grid.sheet.name for grid in grids] if len(grids) > 1 else [],
        notes=_build_detection_notes(grids, selected_grids),
        _parts=parts,
        skips_bad_rows=skip_bad_rows,
    )


def _build_detection_notes(grids: list[Grid], selected_grids: list[Grid]) -> list[Message]:
    """Return notes on which of `grids` were selected, and on the format, title and header of the first selected."""
    first_grid = selected_grids[0]
    notes = list(first_grid.sheet.notes)
    if len(grids) > 1:
        all_names = format_sheet_names(grids)
        values = {
            "chosen": format_sheet_names(selected_grids),
            "all": all_names if len(all_names) < 200 else str(len(grids)),
        }
        notes.append(Message(_("Sheets read: %(chosen)s (of %(all)s)."), values))
    if first_grid.title_row_count:
        start_row_number = first_grid.first_row_number - (1 if first_grid.header else 0)
        notes.append(Message(_("Skipped the title above row %(row)s."), {"row": start_row_number}))
    if first_grid.header is None:
        notes.append(Message(_("No header: the first row is read as data.")))
    return notes


def _format_row_numbers(row_numbers: list[int]) -> str:
    """Return `row_numbers` separated by commas. A long list is truncated and followed by its length."""
    text = ", ".join(map(str, row_numbers[:_MAX_LISTED_ROW_NUMBERS]))
    return text if len(row_numbers) <= _MAX_LISTED_ROW_NUMBERS else f"{text}, … ({len(row_numbers):,})"


def _repair_text(text: str) -> str:
    """Replace each NUL and unpaired surrogate in `text` with U+FFFD."""
    return UNSTORABLE_CHARACTER.sub("\N{REPLACEMENT CHARACTER}", text)
