"""Read JSON and JSON Lines. Numbers are read as strings, so that a long ID is not rounded."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

from arsa_site.core.errors import InputError
from arsa_site.core.messages import gettext_noop as _
from arsa_site.core.progress import Progress
from arsa_site.tables import labelling_tools, limits
from arsa_site.tables.labelling_tools import JsonObject
from arsa_site.tables.records import Records, build_sheet, flatten_record
from arsa_site.tables.source import ROWS_PER_PROGRESS_REPORT, Sheet
from arsa_site.tables.text import TextFile, compute_read_progress, iter_lines

_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda name: None, strict=False)
_match_item_separator = re.compile(r"[\s,]*").match


def read_json(text: TextFile) -> Sheet:
    """Return a sheet with a row for each line of JSON Lines, each item of an array, or each record in an object.

    An invalid line of JSON Lines is listed in the sheet's `unreadable_rows`. Other invalid JSON raises InputError.
    """
    unreadable_rows: dict[int, str] = {}
    columns_by_question: dict[str, str] = {}
    is_json_lines = _is_json_lines(text)

    def iter_records(progress: Progress) -> Records:
        with text.open() as file:
            if is_json_lines:
                numbered_values = _iter_line_values(file, unreadable_rows)
            elif text.sample.lstrip().startswith("["):
                numbered_values = enumerate(_iter_array_items(file), 1)
            else:
                numbered_values = enumerate(_read_document(file), 1)
            for row_number, value in numbered_values:
                if isinstance(value, list):
                    value = {f"column {number}": cell for number, cell in enumerate(value, 1)}
                elif not isinstance(value, dict):
                    value = {"text": value}
                for record in labelling_tools.expand_annotations(value, columns_by_question):
                    yield row_number, flatten_record(record)
                if not row_number % ROWS_PER_PROGRESS_REPORT:
                    progress(compute_read_progress(file))

    try:
        sheet = build_sheet(iter_records)
    except RecursionError as error:
        raise limits.build_nesting_error() from error
    if unreadable_rows and not sheet.columns:
        raise _build_invalid_json_error(min(unreadable_rows))
    sheet.columns = labelling_tools.rename_first_question(sheet.columns or [], columns_by_question)
    sheet.notes = text.notes
    sheet.unreadable_rows = unreadable_rows
    return sheet


def _is_json_lines(text: TextFile) -> bool:
    """Return whether `text` has one JSON value per line, judging by its first line and then by its extension."""
    first_line, _newline, remainder = text.sample.lstrip().replace("\r", "\n").partition("\n")
    with suppress(ValueError, RecursionError):
        if isinstance(_DECODER.decode(first_line), dict) and remainder.strip():
            return True
    starts_document = first_line.strip() in ("{", "[") or first_line.startswith("[{")
    return text.path.suffix.lower() in (".jsonl", ".ndjson") and not starts_document


def _iter_line_values(file: IO[str], unreadable_rows: dict[int, str]) -> Iterator[tuple[int, Any]]:
    """Yield `(line number, value)` for each valid line, and add the start of each invalid one to `unreadable_rows`."""
    for line_number, line in enumerate(iter_lines(file), 1):
        try:
            if not line.isspace():
                yield line_number, _DECODER.decode(line)
        except ValueError:
            unreadable_rows[line_number] = line[:200].strip()
            if len(unreadable_rows) > limits.MAX_BAD_ROWS:
                raise _build_invalid_json_error(min(unreadable_rows)) from None


def _iter_array_items(file: IO[str]) -> Iterator[Any]:
    """Yield the items of the top-level array in `file` incrementally, so that the array need not fit in memory."""
    buffer = file.read(limits.MEGABYTE)
    buffer_line_number = 1  # the line of the file on which `buffer` starts
    position = buffer.index("[") + 1
    while True:
        position = _match_item_separator(buffer, position).end()  # type: ignore[union-attr]
        if buffer[position : position + 1] == "]":
            if (buffer[position + 1 :] + file.read(limits.MEGABYTE)).strip():
                raise _build_invalid_json_error(buffer_line_number + buffer.count("\n", 0, position))
            return
        try:
            value, end = _DECODER.raw_decode(buffer, position)
            if end == len(buffer):  # a number could continue in the next block
                raise json.JSONDecodeError("", buffer, end)
        except json.JSONDecodeError as error:
            # The item may be incomplete. At least double the unparsed text, and retry until the file ends.
            unparsed_length = len(buffer) - position
            limits.check_buffered_size(unparsed_length)
            block = file.read(max(limits.MEGABYTE, unparsed_length))
            if not block:
                raise _build_invalid_json_error(buffer_line_number + error.lineno - 1) from error
            buffer_line_number += buffer.count("\n", 0, position)
            buffer = buffer[position:] + block
            position = 0
        else:
            position = end
            yield value


def _read_document(file: IO[str]) -> list[Any]:
    """Parse the whole of `file` as one JSON value, and return the records in it."""
    content = file.read(limits.MAX_BUFFERED_BYTES + 1)
    limits.check_buffered_size(len(content))
    try:
        return _extract_records(_DECODER.decode(content))
    except json.JSONDecodeError as error:
        raise _build_invalid_json_error(error.lineno) from error


def _extract_records(document: Any) -> list[Any]:
    """Return the rows of a top-level JSON value, each an object or a list of cells. An unknown shape is one row."""
    if not isinstance(document, dict) or not document or labelling_tools.is_task(document):
        return [document]
    values = list(document.values())

    # pandas' "split" orientation: {"columns": [name, ...], "data": [[cell, ...], ...]}.
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return [dict(zip(map(str, document["columns"]), row or (), strict=False)) for row in document["data"]]

    # A wrapper around lists of records. Lists with the same fields are concatenated; otherwise the longest is used.
    if record_lists := _find_record_lists(document):
        distinct_field_sets = {frozenset(records[0]) for records in record_lists.values()}
        if len(record_lists) == 1 or len(distinct_field_sets) > 1:
            return max(record_lists.values(), key=len)
        return [record | {"group": path} for path, records in record_lists.items() for record in records]

    if all(isinstance(value, list) for value in values):
        # Columns: {"text": [cell, ...], "label": [cell, ...]}.
        if len(set(map(len, values))) == 1 and document.keys() & {"text", "term", "word", "label"}:
            return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
        # Items grouped by class: {"positive": [item, ...], "negative": [item, ...]}.
        return [[item, group] for group, items in document.items() for item in items]

    if all(isinstance(value, dict) for value in values):
        # pandas' "columns" orientation: {name: {"0": cell, "1": cell, ...}, ...}.
        if all(row_key.isdecimal() for row_key in values[0]):
            return [{name: column.get(row_key) for name, column in document.items()} for row_key in values[0]]
        # Records keyed by an ID or by an Arabic term.
        return [{"id" if key.isascii() else "term": key} | record for key, record in document.items()]

    # A lexicon of more than three mostly non-ASCII keys: {term: score, ...}.
    is_lexicon = len(document) > 3 and 2 * sum(not key.isascii() for key in document) > len(document)
    return [list(pair) for pair in document.items()] if is_lexicon else [document]


def _find_record_lists(json_object: JsonObject) -> dict[str, list[JsonObject]]:
    """Return each non-empty list of objects in `json_object` or its nested objects, keyed by its dotted path."""
    record_lists: dict[str, list[JsonObject]] = {}
    for key, value in json_object.items():
        if isinstance(value, dict):
            record_lists |= {f"{key}.{path}": records for path, records in _find_record_lists(value).items()}
        elif isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
            record_lists[key] = value
    return record_lists


def _build_invalid_json_error(line_number: int) -> InputError:
    return InputError(_("Line %(line)s is not valid JSON."), line=line_number)
