"""Tests of the commands that import and export files."""

import csv
import json

import pytest
from django.core.management import CommandError

from arsa_site.tables.writer import FORMATS
from tests.annotation.samples import INITIAL_CSV
from tests.cases import CASES_DIRECTORY


@pytest.mark.parametrize("extension", FORMATS)
def test_edge_case_reviews_round_trip_through_every_format(run_command, export_reviews, extension):
    path = CASES_DIRECTORY / "tricky-reviews.csv"
    run_command("import_reviews", path, "--name", "R")
    run_command("export_reviews", "R", "-o", f"r.{extension}")
    run_command("import_reviews", f"r.{extension}", "--name", "Again")
    with path.open(encoding="utf-8-sig", newline="") as file:
        expected_rows = [row[:2] for row in csv.reader(file)][1:]
    assert [[record["id"], record["text"]] for record in export_reviews(name="Again")] == expected_rows
    assert export_reviews(name="Again") == export_reviews()


@pytest.mark.parametrize("extension", FORMATS)
def test_lexicon_round_trips_through_every_format(run_command, tmp_path, extension):
    (tmp_path / "l.csv").write_text("word;score;synonyms\nجميل;3;حلو، وسيم\nسيء;-3;\n")
    assert "Imported 2 entries" in run_command("import_lexicon", "l.csv", "--name", "L")
    run_command("export_lexicon", "L", "-o", f"out.{extension}")
    run_command("import_lexicon", f"out.{extension}", "--name", "Again")
    for name in ("L", "Again"):
        run_command("export_lexicon", name, "-o", f"{name}.json")
    entries = json.loads((tmp_path / "L.json").read_text())
    assert json.loads((tmp_path / "Again.json").read_text()) == entries
    assert [(entry["score"], entry["synonyms"]) for entry in entries] == [(3, "حلو; وسيم;"), (-3, "")]


def test_commands_initialise_an_empty_home_and_report_the_inferred_columns(run_arsa, tmp_path):
    result = run_arsa("import_reviews", CASES_DIRECTORY / "store-export-utf16.csv", "--name", "Shop")
    assert "text = Review Text" in result.err
    assert "no text: 4" in result.err
    assert run_arsa("export_reviews", "Shop", "-o", "out.csv").returncode == 0
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbfid,text,label")


def test_score_rejects_an_unsupported_spreadsheet_extension(run_command, tmp_path):
    (tmp_path / "r.csv").write_text(INITIAL_CSV)
    with pytest.raises(CommandError, match="does not write"):
        run_command("score", "r.csv", "-o", "scores.xls")
