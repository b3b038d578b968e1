"""Convert the records of a format with named fields (JSON, XML, Parquet, HTML) into a sheet of text cells."""

import json
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime, time
from typing import Any

from arsa_site.core.progress import Progress, ignore_progress
from arsa_site.tables import limits
from arsa_site.tables.source import Row, Sheet

type Records = Iterator[tuple[int, dict[str, str]]]  # each record's 1-based number in the file, and its cells by name


def format_cell(value: Any) -> str:
    """Return `value` as the text of a cell. A flat list is joined with semicolons, and a nested one becomes JSON.

    >>> [format_cell(value) for value in (None, 3.0, datetime(2020, 1, 31), ["a", "b"], [[1]])]
    ['', '3', '2020-01-31', 'a; b', '[[1]]']
    """
    if value is None or value != value:  # pandas writes NaN for a blank cell
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, list):
        is_nested = any(isinstance(item, dict | list | tuple) for item in value)
        return json.dumps(value, ensure_ascii=False, default=str) if is_nested else "; ".join(map(format_cell, value))
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def flatten_record(record: Mapping[str, Any], parent_keys: tuple[str, ...] = ()) -> dict[str, str]:
    """Return the values of `record` as text, keyed by their dotted paths. Raise InputError if it is nested too deeply.

    >>> flatten_record({"user": {"city": "Jeddah"}, "label": ["positive"]})
    {'user.city': 'Jeddah', 'label': 'positive'}
    """
    cells: dict[str, str] = {}
    for key, value in record.items():
        if isinstance(value, dict | list):
            _check_nesting(value, len(parent_keys) + 1)
        if isinstance(value, dict):
            cells |= flatten_record(value, (*parent_keys, key))
        else:
            name = ".".join((*parent_keys, key)) if parent_keys else key
            cells[name] = value if isinstance(value, str) else format_cell(value)
    return cells


def _check_nesting(container: dict[str, Any] | list[Any], depth: int) -> None:
    """Raise InputError if `container`, which is at `depth`, or a container within it reaches `MAX_NESTING_DEPTH`."""
    if depth >= limits.MAX_NESTING_DEPTH:
        raise limits.build_nesting_error()
    for item in container.values() if isinstance(container, dict) else container:
        if isinstance(item, dict | list):
            _check_nesting(item, depth + 1)


def build_sheet(iter_records: Callable[[Progress], Records]) -> Sheet:
    """Return a sheet with a column for every field name of any record, in order of first appearance.

    `iter_records` must restart on each call. It is run to the end here, because any record can add a field.
    """
    blank_record: dict[str, str] = {}
    for record_count, (_row_number, record) in enumerate(iter_records(ignore_progress), 1):
        if not record.keys() <= blank_record.keys():
            blank_record |= dict.fromkeys(record, "")
            limits.check_column_count(len(blank_record))
        limits.check_row_count(record_count)

    def iter_rows(progress: Progress) -> Iterator[Row]:
        return ((row_number, list((blank_record | record).values())) for row_number, record in iter_records(progress))

    return Sheet("", iter_rows, columns=list(blank_record))
