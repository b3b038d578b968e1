"""Compare JSON values with release 1's, ignoring the fields that later releases add."""

import json


def parse_json_lines(content):
    return [json.loads(line) for line in content.split(b"\n") if line.strip()]


def index_rows(rows, key):
    """Index `rows` by `key`. The `count` item detects an added row, which is otherwise ignored like an added field."""
    return {"count": len(rows)} | {str(row[key]): row for row in rows}


def iter_differences(expected, actual, tolerance, path=""):
    """Yield a message for each value of `expected` that is missing or different in `actual`."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        for key, value in expected.items():
            if key in actual:
                yield from iter_differences(value, actual[key], tolerance, f"{path}/{key}")
            else:
                yield f"{path}/{key}: missing"
    elif isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        for index, (expected_item, actual_item) in enumerate(zip(expected, actual, strict=True)):
            yield from iter_differences(expected_item, actual_item, tolerance, f"{path}/{index}")
    elif isinstance(expected, float) and isinstance(actual, int | float):
        if not abs(expected - actual) <= tolerance:
            yield f"{path}: expected {expected}, got {actual}"
    elif expected != actual:
        yield f"{path}: expected {expected!r:.120}, got {actual!r:.600}"


def assert_contains(actual, expected, tolerance=1e-9):
    """Assert that `actual` has every value of `expected`. Floats may differ by the absolute `tolerance`."""
    differences = list(iter_differences(expected, actual, tolerance))
    assert not differences, f"{len(differences)} values differ:\n" + "\n".join(differences[:20])
