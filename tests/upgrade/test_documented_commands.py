"""The shell examples of release 1's documentation run as written, and keep their output columns and fields."""

import io
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

from benchmarks.services import build_isolated_environment

SCORE_COLUMNS = {"id", "text", "score", "label"}
DATASET_COLUMNS = {"id", "text", "label", "label_source", "split", "city"}
LEXICON_COLUMNS = {"term", "score", "polarity", "pos", "kind", "dialect", "emotion", "origin", "note"}
LEXICON_COLUMNS |= {"synonyms", "inflections", "variants", "confirmed_synonyms", "antonyms"}
EVALUATION_FIELDS = {"accuracy", "accuracy_interval", "macro_f1", "macro_f1_interval", "baseline", "confusion"}


@pytest.fixture
def run_shell(example_directory):
    """Run a shell command in `example_directory`, on SQLite. Assert that it succeeds, and return its output."""
    script = Path(sys.executable).with_name("arsa")
    (example_directory / "run").symlink_to(script)
    environment = build_isolated_environment() | {
        "ARSA_HOME": str(example_directory / "home"),
        "PATH": f"{script.parent}{os.pathsep}{os.environ['PATH']}",
    }

    def run_command(command):
        result = subprocess.run(
            ["sh", "-ec", command],
            cwd=example_directory,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
        )
        assert result.returncode == 0, f"{command}\n{result.stderr}"
        return result.stdout.removeprefix("\ufeff")

    return run_command


def assert_table(table, required_columns, expected_row_count):
    assert required_columns <= set(table.columns)
    assert len(table) == expected_row_count


def test_help_lists_the_commands(run_shell):
    output = run_shell("arsa --help")
    for name in ("serve", "worker", "score", "evaluate", "agreement", "lint_lexicon", "fetch_corpus"):
        assert name in output


def test_score_reads_standard_input(run_shell):
    scores = pd.read_csv(io.StringIO(run_shell("echo 'الأكل مش حلو' | ./run score -")))
    assert_table(scores, SCORE_COLUMNS, 1)
    assert scores["label"].tolist() == ["negative"]

    row = json.loads(run_shell("echo 'الأكل مش حلو' | arsa score - --format jsonl"))
    assert row.keys() >= SCORE_COLUMNS
    assert row["terms"][0].keys() >= {"start", "end", "rules"}


def test_score_reads_files(run_shell, example_directory):
    run_shell("arsa score reviews.xlsx -o scores.csv")
    assert_table(pd.read_csv(example_directory / "scores.csv"), SCORE_COLUMNS, 120)

    output = run_shell("arsa score new.csv --without negation,emoji --stemmer isri")
    assert_table(pd.read_csv(io.StringIO(output)), SCORE_COLUMNS, 2)


@pytest.mark.parametrize(
    "command",
    [
        "./run evaluate reviews.xlsx",
        "arsa evaluate train.csv --test test.csv",
        "arsa evaluate reviews.csv --recipe hybrid --lexicon leci.xlsx",
        "arsa evaluate reviews.csv --validation holdout --test-share 20",
        "arsa evaluate reviews.csv --method curated --edits 10",
    ],
)
def test_evaluate_prints_metrics(run_shell, command):
    output = run_shell(command).lower()
    assert "accuracy" in output and "macro_f1" in output


@pytest.mark.parametrize(
    "command",
    [
        "arsa evaluate reviews.xlsx --method lexicon --lexicon words.csv --json",
        "arsa evaluate reviews.csv --method tfidf --classifier ridge --labels positive,negative --json",
    ],
)
def test_evaluate_prints_json(run_shell, command):
    result = json.loads(run_shell(command))
    assert result.keys() >= EVALUATION_FIELDS
    assert "precision" in result["classes"][0]


def test_evaluate_saves_a_model_that_score_loads(run_shell):
    assert "accuracy" in run_shell("arsa evaluate reviews.csv --save-model model.skops").lower()
    output = run_shell("arsa score new.csv --model model.skops")
    assert_table(pd.read_csv(io.StringIO(output)), SCORE_COLUMNS | {"confidence"}, 2)


def test_agreement_prints_the_coefficients(run_shell):
    output = run_shell("arsa agreement labels.csv").lower()
    assert "fleiss" in output and "randolph" in output and "krippendorff" in output


def test_reviews_are_imported_exported_and_backed_up(run_shell, example_directory):
    run_shell("arsa import_reviews reviews.xlsx --name Shop")
    run_shell("arsa import_reviews march.csv --name Shop --add --skip-bad-rows --report skipped.csv")
    assert len(pd.read_csv(example_directory / "skipped.csv")) == 1

    run_shell("arsa undo_import Shop")
    run_shell("arsa export_reviews Shop -o shop.parquet")
    assert_table(pd.read_parquet(example_directory / "shop.parquet"), DATASET_COLUMNS, 120)

    run_shell("arsa backup arsa-backup.zip")
    with zipfile.ZipFile(example_directory / "arsa-backup.zip") as archive:
        assert "arsa-backup.json" in archive.namelist()
    run_shell("ARSA_HOME=restored arsa restore arsa-backup.zip")


def test_a_lexicon_is_checked_imported_and_exported(run_shell, example_directory):
    run_shell("arsa lint_lexicon words.csv")
    run_shell("arsa import_lexicon words.csv --name Words")
    run_shell("arsa export_lexicon Words -o words.xlsx")
    workbook = CalamineWorkbook.from_path(example_directory / "words.xlsx")
    columns, *rows = workbook.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert set(columns) >= LEXICON_COLUMNS
    assert "ممتاز" in [row[columns.index("term")] for row in rows]


def test_the_administration_commands_run(run_shell):
    assert "http://" in run_shell("arsa admin_link")
    run_shell("export ARSA_URL=https://arsa.example.org\narsa check --deploy")
