"""Read a saved web page: the elements that a CSS selector matches or, without a selector, the page's tables."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from arsa_site.core.errors import InputError
from arsa_site.core.messages import Message
from arsa_site.core.messages import gettext_noop as _
from arsa_site.core.progress import Progress
from arsa_site.tables import limits
from arsa_site.tables.records import build_sheet
from arsa_site.tables.source import Row, SelectionRequiredError, Sheet
from arsa_site.tables.text import TextFile

_COLUMN_SELECTOR = re.compile(r"\s*([^=]+?)\s*=\s*(.*?)\s*(?:@([\w:-]+))?\s*")
_LINE_BREAK_MARKER = "\N{PARAGRAPH SEPARATOR}"  # preserves a rendered line break while white space is collapsed
_BEFORE_LINE_BREAKING_TAG = re.compile(r"(?=<(?:br|/?p|/?div|li)\b)", re.IGNORECASE)
_NESTING_TAG = re.compile(r"<(/?)(?:div|span|section|article|table|ul|ol|blockquote)\b", re.IGNORECASE)
_MAX_TAG_COUNT = 1_000_000


class _ColumnSelector(NamedTuple):
    """One `name=selector@attribute` part of a selector."""

    name: str
    selector: str  # relative to the row's element; empty for that element itself
    attribute: str | None  # None for the element's text


def read_html(text: TextFile, selector: str) -> list[Sheet]:
    """Return one sheet of the elements that `selector` matches or, if it is empty, a sheet for each `<table>`.

    The selector `.review; text=p; stars=.rating@title` gives a row for each `.review` element, with two columns: the
    text of its first `p`, and the `title` attribute of its first `.rating`. Raise SelectionRequiredError if the
    selector is invalid or there is nothing to read.
    """
    limits.check_buffered_size(text.path.stat().st_size)
    with text.open() as file:
        source = file.read()
    _check_page_complexity(source)
    page = LexborHTMLParser(_BEFORE_LINE_BREAKING_TAG.sub(_LINE_BREAK_MARKER, source) if selector else source)
    page.strip_tags(["script", "style", "template"])
    if not selector:
        if sheets := [_read_table(table, number) for number, table in enumerate(page.css("table"), 1)]:
            return sheets
        raise SelectionRequiredError(
            _("This file is a web page. Enter a CSS selector for its reviews, such as “.review”.")
        )
    row_selector, *column_parts = (part.strip() for part in selector.strip(" ;").split(";"))
    columns = [_ColumnSelector(*match.groups()) for part in column_parts if (match := _COLUMN_SELECTOR.fullmatch(part))]
    try:
        records = [_extract_record(node, columns) for node in page.css(row_selector)]
    except SelectolaxError:
        records = []
    if not records or len(columns) < len(column_parts):
        raise SelectionRequiredError(_("The selector “%(selector)s” matches nothing in the page."), selector=selector)
    sheet = build_sheet(lambda progress: enumerate(records, 1))
    sheet.notes = [*text.notes, Message(_("Each “%(name)s” element is a row."), {"name": row_selector})]
    return [sheet]


def _check_page_complexity(source: str) -> None:
    """Raise InputError if `source` has too many tags or is nested too deeply. Parsing time is quadratic in depth."""
    if source.count("<") > _MAX_TAG_COUNT:
        raise InputError(_("The page has more than %(limit)s tags."), limit=f"{_MAX_TAG_COUNT:,}")
    depth = 0
    for closing_slash in _NESTING_TAG.findall(source):
        depth = max(depth - 1, 0) if closing_slash else depth + 1
        if depth > limits.MAX_HTML_DEPTH:
            raise limits.build_nesting_error(limits.MAX_HTML_DEPTH)


def _extract_record(row_node: LexborNode, columns: list[_ColumnSelector]) -> dict[str, str]:
    """Return the value of each of `columns` within `row_node`. With no columns, return the node's text as "text"."""
    if not columns:
        return {"text": _extract_text(row_node)}
    record = {}
    for column in columns:
        node = row_node.css_first(column.selector) if column.selector else row_node
        if node is None:
            record[column.name] = ""
        elif column.attribute:
            record[column.name] = node.attributes.get(column.attribute) or ""
        else:
            record[column.name] = _extract_text(node)
    return record


def _extract_text(node: LexborNode) -> str:
    """Return the text of `node` with white space collapsed, a newline for each line break, and no empty lines."""
    lines = (" ".join(line.split()) for line in node.text().split(_LINE_BREAK_MARKER))
    return "\n".join(filter(None, lines))


def _read_table(table: LexborNode, number: int) -> Sheet:
    """Return the cells of a `<table>` element as the sheet "table `number`"."""
    for line_break in table.css("br"):
        line_break.replace_with(_LINE_BREAK_MARKER)
    rows = [[_extract_text(cell) for cell in row.iter() if cell.tag in ("td", "th")] for row in table.css("tr")]

    def iter_rows(progress: Progress) -> Iterator[Row]:
        yield from enumerate(rows, 1)

    return Sheet(f"table {number}", iter_rows)
