"""Read the files of the built-in lexicons: `base` (function words and emoji) and `starter` (sentiment words)."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path

from arsa_site.config.paths import FIXTURES
from lexicon.entries import Entry, Origin, Snapshot
from lexicon.formats.reader import read_lexicon

BASE = "base"
STARTER = "starter"


def list_builtin_files(name: str) -> list[Path]:
    """Return the sorted paths of the files of the built-in lexicon `name`, which is `BASE` or `STARTER`."""
    return sorted((FIXTURES / name).glob("*.tsv"))


@cache
def load_builtin_entries(name: str) -> list[Entry]:
    """Return the entries of the built-in lexicon `name`. The list is cached, so callers must not modify it."""
    return [
        replace(entry, origin=Origin.MODEL) for path in list_builtin_files(name) for entry in read_lexicon(path).entries
    ]


def build_snapshot_on_base(entries: Iterable[Entry]) -> Snapshot:
    """Return a snapshot of `entries` as a child of the base lexicon, without using the database."""
    return Snapshot([*load_builtin_entries(BASE), *(replace(entry, layer=1) for entry in entries)])


def load_starter_snapshot() -> Snapshot:
    """Return a snapshot of the starter and base lexicons, without using the database."""
    return build_snapshot_on_base(load_builtin_entries(STARTER))
