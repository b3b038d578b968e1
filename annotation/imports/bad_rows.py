"""Build and render the report on the rows that an import skipped."""

from collections.abc import Callable, Iterator
from heapq import merge
from typing import NamedTuple, TypedDict

from annotation.imports.review_reader import ReviewFile
from arsa_site.core.messages import Message, MessageJSON
from arsa_site.core.messages import gettext_noop as _


class SkippedRowReport(TypedDict, total=False):
    """The JSON stored in `ImportBatch.report`. Both lists are sorted by row number, and absent for a label import."""

    bad: list[tuple[int, MessageJSON, str]]  # the row number, serialised Message and content of each invalid row
    textless: list[int]  # the numbers of the rows without text


class SkippedRow(NamedTuple):
    """A row of the downloadable report. The field names are its column names."""

    row: int
    problem: str
    content: str


REPORT_COLUMNS = SkippedRow._fields


def build_report(file: ReviewFile) -> SkippedRowReport:
    """Return the report on the rows that the latest complete iteration over `file` skipped."""
    invalid_rows = sorted(file.table.invalid_rows, key=lambda bad_row: bad_row.row)
    return SkippedRowReport(
        bad=[(bad_row.row, bad_row.message.as_json(), bad_row.content) for bad_row in invalid_rows],
        textless=sorted(file.empty_text_rows),
    )


def iter_report_rows(report: SkippedRowReport, translate: Callable[[str], str] = str) -> Iterator[SkippedRow]:
    """Yield the skipped rows of `report` by row number, with each message template passed through `translate`."""
    invalid_rows = (
        SkippedRow(row_number, Message.from_json(message).render(translate), content)
        for row_number, message, content in report.get("bad", ())
    )
    template = translate(_("Row %(row)s has no text."))
    empty_text_rows = (
        SkippedRow(row_number, template % {"row": row_number}, "") for row_number in report.get("textless", ())
    )
    return merge(invalid_rows, empty_text_rows)
