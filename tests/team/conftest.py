"""Helpers for the tests that start complete installations, on the database that ARSA_TEST_DATABASE selects."""

import os

import pytest

from analysis import demo
from benchmarks.services import CLUSTER_VARIABLE, find_executable

ON_POSTGRESQL = CLUSTER_VARIABLE in os.environ
requires_postgresql = pytest.mark.skipif(not ON_POSTGRESQL, reason="requires ARSA_TEST_DATABASE=postgresql")


def require_executables(*names):
    """Return a mark that skips the test if an executable in `names` is missing. In CI, the test runs and fails."""
    missing_names = [name for name in names if not find_executable(name)]
    should_skip = bool(missing_names) and not os.environ.get("CI")
    return pytest.mark.skipif(should_skip, reason=f"requires {', '.join(missing_names)}")


def write_distinct_reviews(path, review_count):
    """Write a CSV file of unlabelled reviews, each a demo text with a unique number appended, and return `path`."""
    texts = [line.split(",")[1].strip('"') for line in demo.REVIEWS_PATH.read_text().splitlines()[1:]]
    rows = (f"{number},{texts[number % len(texts)]} {number}\n" for number in range(review_count))
    path.write_text("id,text\n" + "".join(rows))
    return path
