"""Read CSV, TSV and plain text, detecting the separator and whether cells are quoted."""

import csv
import io
import re
from _csv import Reader
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from arsa_site.core.errors import InputError
from arsa_site.core.messages import Message
from arsa_site.core.messages import gettext_noop as _
from arsa_site.core.progress import Progress
from arsa_site.tables import limits
from arsa_site.tables.formulas import unescape_formula
from arsa_site.tables.source import ROWS_PER_PROGRESS_REPORT, HeaderPredicate, Row, Sheet
from arsa_site.tables.text import TextFile, compute_read_progress, iter_lines

SEPARATOR_NAMES = {"\t": _("tabs"), ";": _("semicolons"), ",": _("commas"), "|": _("vertical bars")}
SINGLE_COLUMN_SEPARATOR = "\x1f"  # a control character that does not occur in text, so each line is one cell

_SAMPLE_ROW_COUNT = 200
_MIN_WIDTH_CONSISTENCY = 0.7
_EXCEL_SEPARATOR_LINE = re.compile(r"sep=(.)\r?\n", re.IGNORECASE)

csv.field_size_limit(limits.MAX_CELL_LENGTH)


class _SeparatorScore(NamedTuple):
    """How well a separator splits a sample. Scores compare as tuples, so a known header takes precedence."""

    has_known_header: bool
    width_consistency: float  # the fraction of rows with the most frequent width above 1, less a penalty for prose


def read_delimited(text: TextFile, is_header: HeaderPredicate) -> Sheet:
    """Return a sheet that streams the rows of `text`. A first line such as Excel's `sep=;` sets the separator."""
    extension = text.path.suffix.lower()
    separator_line = _EXCEL_SEPARATOR_LINE.match(text.sample)
    if separator_line:
        separator = separator_line[1]
    elif extension == ".tsv" and "\t" in text.sample:
        separator = "\t"
    else:
        separator = _detect_separator(text.sample, is_header)
    is_quoted = _is_quoted(text, separator)
    # If the header has a space after every separator, such spaces are formatting and not part of the cells.
    first_cells = text.sample.partition("\n")[0].split(separator)
    skip_initial_space = _has_space_after_separators(first_cells) and any(map(is_header, first_cells))

    def iter_rows(progress: Progress) -> Iterator[Row]:
        row_number = 1  # the line on which the next row starts: a quoted cell can span lines
        with text.open() as file:
            lines = _iter_bounded_lines(iter_lines(file), separator)
            reader = _create_reader(lines, separator, is_quoted=is_quoted, skip_initial_space=skip_initial_space)
            try:
                for row_count, cells in enumerate(reader, 1):
                    if row_count > 1 or not separator_line:
                        yield row_number, [unescape_formula(cell) if cell[:1] == "'" else cell for cell in cells]
                    row_number = reader.line_num + 1
                    if not row_count % ROWS_PER_PROGRESS_REPORT:
                        progress(compute_read_progress(file))
            except csv.Error as error:
                raise _build_malformed_row_error(row_number, error) from error

    notes = text.notes
    if separator in SEPARATOR_NAMES and separator != ",":
        notes.append(Message(_("Columns are separated by %(name)s."), {"name": Message(SEPARATOR_NAMES[separator])}))
    return Sheet("", iter_rows, notes)


def _create_reader(
    lines: Iterable[str], separator: str, *, is_quoted: bool, skip_initial_space: bool = False
) -> Reader:
    return csv.reader(
        lines,
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
        skipinitialspace=skip_initial_space,
        strict=True,
    )


def _iter_bounded_lines(lines: Iterable[str], separator: str) -> Iterator[str]:
    """Yield `lines`, and raise InputError at one with too many cells, which would exhaust memory if it were split."""
    for line in lines:
        if len(line) > limits.MAX_CELL_LENGTH:
            # Up to MAX_CELL_LENGTH separators could be inside one quoted cell.
            limits.check_column_count(line.count(separator) - limits.MAX_CELL_LENGTH)
        yield line


def _has_space_after_separators(cells: list[str]) -> bool:
    """Return whether the row has several `cells`, and all but the first start with a space."""
    return len(cells) > 1 and all(cell.startswith(" ") for cell in cells[1:])


def _detect_separator(sample: str, is_header: HeaderPredicate) -> str:
    """Return the separator that reveals a known header in `sample`, or else gives the most consistent row width.

    Return `SINGLE_COLUMN_SEPARATOR` if no separator does either, or if the whole first line is a known header.
    """
    scores = {
        separator: max(
            _score_rows(_parse_sample(sample, separator, is_quoted=is_quoted), is_header) for is_quoted in (True, False)
        )
        for separator in SEPARATOR_NAMES
    }
    best_separator = max(scores, key=scores.__getitem__)
    score = scores[best_separator]
    if score.has_known_header:
        return best_separator
    lines = _parse_sample(sample, SINGLE_COLUMN_SEPARATOR, is_quoted=False)
    has_single_column_header = bool(lines) and is_header(lines[0][0])
    if score.width_consistency > _MIN_WIDTH_CONSISTENCY and not has_single_column_header:
        return best_separator
    return SINGLE_COLUMN_SEPARATOR


def _parse_sample(sample: str, separator: str, *, is_quoted: bool) -> list[list[str]]:
    """Return up to `_SAMPLE_ROW_COUNT` non-blank rows of `sample`, stopping at the first malformed row."""
    rows: list[list[str]] = []
    with suppress(csv.Error):  # the sample can end inside a quoted cell
        reader = _create_reader(io.StringIO(sample, newline=""), separator, is_quoted=is_quoted)
        rows.extend(islice((cells for cells in reader if any(map(str.strip, cells))), _SAMPLE_ROW_COUNT))
    return rows


def _score_rows(rows: list[list[str]], is_header: HeaderPredicate) -> _SeparatorScore:
    """Score a candidate separator by the sample `rows` that it produces."""
    has_known_header = any(len(cells) > 1 and any(map(is_header, cells)) for cells in rows[:20])
    row_count = max(len(rows), 1)
    width_counts = Counter(len(cells) for cells in rows if len(cells) > 1)
    consistency = max(width_counts.values(), default=0) / row_count
    # Prose has a space after its commas, and a table rarely does.
    prose_penalty = 0.1 * sum(map(_has_space_after_separators, rows)) / row_count
    return _SeparatorScore(has_known_header, consistency - prose_penalty)


def _is_quoted(text: TextFile, separator: str) -> bool:
    """Return whether quotation marks in `text` delimit cells.

    Spreadsheets quote cells, but in tab-separated corpora and plain text a quotation mark is an ordinary character.
    For those two separators, the whole file is read to decide.
    """
    if separator not in ("\t", SINGLE_COLUMN_SEPARATOR):
        return True
    with text.open() as file:
        reader = _create_reader(_iter_bounded_lines(iter_lines(file), separator), separator, is_quoted=True)
        try:
            row_count = sum(1 for _row in reader)
        except csv.Error:
            return False
    if separator == SINGLE_COLUMN_SEPARATOR:
        return text.path.suffix.lower() == ".csv"
    if row_count == reader.line_num:
        return True
    # Quoting would join some lines. That is incorrect if each line has the same width, and so is a complete row.
    with text.open() as file:
        return len({line.count(separator) for line in iter_lines(file) if line.strip()}) > 1


def _build_malformed_row_error(row_number: int, error: csv.Error) -> InputError:
    if "field limit" in str(error):
        template = _("Row %(row)s has a cell of more than %(limit)s characters, or an unclosed quotation mark.")
        return InputError(template, row=row_number, limit=f"{limits.MAX_CELL_LENGTH:,}")
    return InputError(
        _(
            "Row %(row)s has a quotation mark that is not closed at the end of its cell. Close it, or escape "
            "it by doubling it."
        ),
        row=row_number,
    )
