"""Tests for the contents of the built-in lexicons."""

from lexicon.catalogue import Catalogue
from lexicon.checks.findings import Findings
from lexicon.entries import Dialect
from lexicon.formats import builtin


def test_starter_lexicon_has_complete_entries_in_every_dialect():
    entries = [entry for entry in builtin.load_builtin_entries("starter") if entry.kind == "sentiment"]
    assert len(entries) >= 4_000
    assert all(entry.pos and entry.score and entry.emotion for entry in entries)
    assert {entry.dialect for entry in entries} - {""} == set(Dialect)


def test_base_lexicon_has_at_least_300_emoji():
    assert sum(entry.kind == "emoji" for entry in builtin.load_builtin_entries("base")) >= 300


def test_starter_lexicon_has_no_flags_except_stem_collisions():
    findings = Findings(Catalogue(builtin.load_starter_snapshot()))
    assert {flag.check.id for flag in findings} <= {"stem_collision"}
