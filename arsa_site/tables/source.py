"""The format-independent types that the reader of each file format produces."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from arsa_site.core.errors import InputError
from arsa_site.core.messages import Message
from arsa_site.core.progress import Progress

type Row = tuple[int, list[str]]  # the 1-based row number that an editor or a spreadsheet shows, and the cells
type HeaderPredicate = Callable[[str], bool]  # returns whether a cell is a known column name

ROWS_PER_PROGRESS_REPORT = 2_000
# NUL and unpaired surrogates, which databases and spreadsheets cannot store reliably.
UNSTORABLE_CHARACTER = re.compile("[\0\ud800-\udfff]")


class MergedRange(NamedTuple):
    """The rows that a merged cell spans. Only its first row and column contain the value."""

    first_row_number: int
    last_row_number: int
    column_index: int  # the index of its first column among a row's cells


@dataclass
class Sheet:
    """The raw rows of one worksheet, HTML table or single-table file, including any title and header.

    Each call of `iter_rows` starts from the first row, and passes the fraction read so far to its argument.
    """

    name: str
    iter_rows: Callable[[Progress], Iterator[Row]]
    notes: list[Message] = field(default_factory=list)
    columns: list[str] | None = None  # set for a format with named fields, which has no header row
    is_padded: bool = False  # whether every row is padded to the width of the widest
    member_name: str = ""  # the file's path within a ZIP archive, or "" if it is not in one
    unreadable_rows: dict[int, str] = field(default_factory=dict)  # the raw text of unparsable rows, by row number
    is_hidden: bool = False  # whether a spreadsheet application hides it
    merged_ranges: list[MergedRange] = field(default_factory=list)


class BadRow(NamedTuple):
    """A row that was rejected as invalid."""

    row: int  # the 1-based row number
    message: Message  # the reason, which includes the row number
    content: str  # the row's cells, truncated and joined

    def as_error(self) -> InputError:
        return InputError.from_message(self.message)


class SelectionRequiredError(InputError):
    """The file is valid, but the user must select one of `sheet_names` or, if that is empty, enter a CSS selector."""

    sheet_names: list[str] = []
