"""What the migrations must preserve in release 1's SQLite database, in addition to its rows."""

import sqlite3
from contextlib import closing

import pytest

from tests.upgrade.release1 import SQLITE_VARIABLES, extract_home
from tests.upgrade.renames import TABLE_NAMES

LARGE_TABLES = ("annotation_review", "annotation_item", "annotation_annotation", "analysis_prediction")


@pytest.fixture
def execute_sql(tmp_path):
    """A function that runs SQL in a copy of release 1's database, and returns the result rows."""
    extract_home(tmp_path / "home")

    def execute_statement(sql):
        with closing(sqlite3.connect(tmp_path / "home/arsa.sqlite3", autocommit=True)) as database:
            return database.execute(sql).fetchall()

    return execute_statement


@pytest.fixture
def migrate(run_arsa):
    """A function that runs `arsa migrate` on the database of `execute_sql`, and asserts that it succeeds."""

    def run_migrate(*arguments):
        result = run_arsa("migrate", *arguments, **SQLITE_VARIABLES)
        assert result.returncode == 0, result.err

    return run_migrate


def test_no_id_of_a_deleted_row_is_reused(execute_sql, migrate):
    """A stopped job refers to the ids of the rows that it deleted. Rebuilding a table would release those ids."""
    execute_sql("UPDATE sqlite_sequence SET seq = seq + 1000")
    sequences = execute_sql("SELECT name, seq FROM sqlite_sequence WHERE name NOT LIKE 'django%'")
    new_names = {old.replace(".", "_"): new.replace(".", "_") for old, new in TABLE_NAMES.items()}
    migrate()
    actual = dict(execute_sql("SELECT name, seq FROM sqlite_sequence"))
    assert [name for name, last_id in sequences if actual[new_names.get(name, name)] < last_id] == []


def test_the_renames_rebuild_no_large_table_and_can_be_reversed(execute_sql, migrate):
    # Rebuilding a table gives it a new root page.
    pages_query = f"SELECT name, rootpage FROM sqlite_master WHERE name IN {LARGE_TABLES} ORDER BY name"
    definitions_query = """
        SELECT tables.name, columns.name FROM sqlite_master tables, pragma_table_info(tables.name) columns
        UNION SELECT tbl_name, name FROM sqlite_master WHERE type = 'index' AND name LIKE 'unique%' ORDER BY 1, 2"""
    jobs_query = "SELECT task, json(params), json(made) FROM jobs_job ORDER BY id"
    expected_pages = execute_sql(pages_query)
    expected_definitions = execute_sql(definitions_query)
    expected_jobs = execute_sql(jobs_query)

    migrate("annotation", "0004")
    migrate("analysis", "0004")
    migrate("jobs", "0005")
    assert execute_sql(pages_query) == expected_pages

    migrate("annotation", "0003")
    migrate("analysis", "0003")
    migrate("jobs", "0002")
    assert execute_sql(definitions_query) == expected_definitions
    assert execute_sql(jobs_query) == expected_jobs
