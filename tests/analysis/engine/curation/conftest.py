"""Fixtures for the tests of lexicon curation."""

import pytest

from analysis.engine.presets import STANDARD
from analysis.engine.scoring.matching import Matcher
from lexicon.entries import Entry
from lexicon.formats import builtin


@pytest.fixture(scope="package")
def matcher():
    """Return a matcher for two entries: "beautiful" with the wrong sign, and the topic word "place"."""
    entries = [Entry("a", "جميل", -3, pos="adjective"), Entry("b", "مكان", 1, pos="noun")]
    return Matcher(builtin.build_snapshot_on_base(entries), STANDARD)
