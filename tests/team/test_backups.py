"""The `backup` and `restore` commands, and the automatic backup before an upgrade."""

import json
import shutil
import stat
import zipfile
from threading import Event, Thread
from typing import NamedTuple

from benchmarks.client import UserClient
from benchmarks.server import Server
from tests.cases import CASES_DIRECTORY
from tests.team.conftest import requires_postgresql, write_distinct_reviews
from tests.upgrade.release1 import SQLITE_VARIABLES
from tests.upgrade.renames import TABLE_NAMES, migrate_messages, rename_columns

# Release 1 wrote this archive, which has every kind of object. It is never regenerated: every release must open it.
FORMAT_1_PATH = CASES_DIRECTORY / "backup-format-1.zip"


class ArchiveContent(NamedTuple):
    tables: dict[str, list[dict]]  # each table's rows, with JSON columns parsed
    files: dict[str, bytes]


def read_archive(path):
    with zipfile.ZipFile(path) as archive:
        manifest = json.loads(archive.read("arsa-backup.json"))
        tables = {}
        for name, table in manifest["tables"].items():
            rows = map(json.loads, archive.read(f"tables/{name}.jsonl").splitlines())
            tables[name] = [dict(zip(table["columns"], map(parse_json_cell, row), strict=True)) for row in rows]
        return ArchiveContent(tables, {name: archive.read(f"files/{name}") for name in manifest["files"]})


def parse_json_cell(value):
    """Return `value` parsed if it is the text of a JSON array or object, whose formatting depends on the database."""
    try:
        return json.loads(value) if value[0] in "[{" else value
    except TypeError, IndexError, ValueError:
        return value


def write_modified_archive(path, transform):
    """Copy the format 1 archive to `path`, with each member replaced by `transform(name, content)`. None omits it."""
    with zipfile.ZipFile(FORMAT_1_PATH) as source, zipfile.ZipFile(path, "w") as destination:
        for name in source.namelist():
            content = transform(name, source.read(name))
            if content is not None:
                destination.writestr(name, content)
    return path


def get_migrated_columns(table_name, row):
    """Return the columns of `row` whose values an upgrade may change."""
    if table_name == "jobs.job":  # tests/upgrade checks their new values
        return ("task", "params", "created_rows")
    if row.get("builtin"):  # each release updates its built-in lexicons
        return ("revision", "file_hash")
    return ("replaced_in",)


def assert_contains_format_1_data(path):
    """Assert that the archive at `path` has every row and file of the format 1 archive. It may add rows and columns."""
    actual, expected = read_archive(path), read_archive(FORMAT_1_PATH)
    assert actual.files == expected.files
    assert len(actual.files) >= 3
    for old_table_name, old_rows in expected.tables.items():
        table_name = TABLE_NAMES.get(old_table_name, old_table_name)
        actual_rows = {row["id"]: row for row in actual.tables[table_name]}
        for old_row in old_rows:
            expected_row = migrate_messages(rename_columns(table_name, old_row))
            actual_row = actual_rows[expected_row["id"]]
            for column in expected_row.keys() - get_migrated_columns(table_name, expected_row):
                assert actual_row[column] == expected_row[column], f"{table_name}.{column}"


def test_a_format_1_backup_is_restored_completely_and_accepts_new_data(run_arsa, tmp_path):
    assert "Restored" in run_arsa("restore", FORMAT_1_PATH).err
    assert run_arsa("backup", "copy.zip").returncode == 0
    assert_contains_format_1_data(tmp_path / "copy.zip")
    assert stat.S_IMODE((tmp_path / "copy.zip").stat().st_mode) == 0o600
    tables = read_archive(FORMAT_1_PATH).tables
    with Server(tmp_path / "home") as server:
        admin = UserClient(server, "/login/", tables["accounts.user"][0]["username"])
        for run in tables["analysis.run"][:2]:
            assert "run-accuracy" in admin.get(f"/runs/{run['id']}/").text
        new_dataset_id = admin.import_file("datasets", write_distinct_reviews(tmp_path / "new.csv", 50), "New")
        assert new_dataset_id > max(dataset["id"] for dataset in tables["annotation.dataset"])


@requires_postgresql
def test_a_backup_moves_from_sqlite_to_postgresql_and_back(run_arsa, tmp_path):
    second_sqlite_variables = SQLITE_VARIABLES | {"ARSA_HOME": str(tmp_path / "second-home")}
    steps = [
        ("restore", FORMAT_1_PATH, SQLITE_VARIABLES),
        ("backup", "sqlite.zip", SQLITE_VARIABLES),
        ("restore", "sqlite.zip", {}),
        ("backup", "postgresql.zip", {}),
        ("restore", "postgresql.zip", second_sqlite_variables),
        ("backup", "final.zip", second_sqlite_variables),
    ]
    for command, path, variables in steps:
        result = run_arsa(command, path, **variables)
        assert result.returncode == 0, result.err
    assert_contains_format_1_data(tmp_path / "final.zip")


def test_a_backup_during_concurrent_writes_is_a_consistent_snapshot(run_arsa, tmp_path, demo_home):
    with Server(demo_home) as server:
        admin = UserClient(server, server.admin_link, "admin")
        dataset_id = admin.import_file("datasets", write_distinct_reviews(tmp_path / "a.csv", 8_000), "Large")
        campaign_path, [label_id, *_] = admin.start_campaign(dataset_id)
        stop_event = Event()

        def label_reviews():
            step = admin.submit_label_step(campaign_path)
            while not stop_event.is_set():
                step = admin.submit_label_step(campaign_path, step, label_id)

        labelling_thread = Thread(target=label_reviews)
        labelling_thread.start()
        server.run_command("backup", tmp_path / "snapshot.zip")
        stop_event.set()
        labelling_thread.join()
        query = "SELECT max(label_count) FROM annotation_member WHERE campaign_id = 3"  # the demo has two campaigns
        [(final_label_count,)] = server.run_query(query)
    tables = read_archive(tmp_path / "snapshot.zip").tables
    member = tables["annotation.member"][-1]
    annotations = [row for row in tables["annotation.annotation"] if row["member_id"] == member["id"]]
    labelled_reviews = [row for row in tables["annotation.review"] if row["label_source"] == "single"]
    assert 0 < member["label_count"] == len(annotations) == len(labelled_reviews) < final_label_count
    assert run_arsa("restore", "snapshot.zip").returncode == 0


def write_damaged_archives(directory):
    """Write four differently damaged copies of the format 1 archive, and return their file names."""
    content = FORMAT_1_PATH.read_bytes()
    middle = len(content) // 2
    (directory / "truncated.zip").write_bytes(content[:middle])
    (directory / "flipped-bit.zip").write_bytes(content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :])
    write_modified_archive(directory / "missing-file.zip", lambda name, member: None if "releases/" in name else member)
    write_modified_archive(
        directory / "missing-row.zip", lambda name, member: member.partition(b"\n")[2] if "review" in name else member
    )
    return ["truncated.zip", "flipped-bit.zip", "missing-file.zip", "missing-row.zip"]


def test_a_damaged_or_newer_archive_is_rejected_before_the_home_directory_is_created(run_arsa, tmp_path):
    for file_name in write_damaged_archives(tmp_path):
        result = run_arsa("restore", file_name)
        assert result.returncode != 0
        assert "damaged" in result.err
        assert file_name in result.err
    newer_path = write_modified_archive(
        tmp_path / "newer.zip", lambda name, content: content.replace(b'"format":1,', b'"format":99,')
    )
    assert "later release" in run_arsa("restore", newer_path).err
    assert not (tmp_path / "home").exists()


def test_a_constraint_violation_rolls_back_the_restore_and_a_non_empty_installation_is_rejected(run_arsa, tmp_path):
    def change_first_user_id(name, content):
        return content.replace(b"[1,", b"[999,", 1) if name.endswith("accounts.user.jsonl") else content

    assert "damaged" in run_arsa("restore", write_modified_archive(tmp_path / "orphans.zip", change_first_user_id)).err
    assert not [path for path in (tmp_path / "home/files").rglob("*") if path.is_file()]

    # This command migrates the empty database, which must not prevent a restore.
    assert "There is no dataset" in run_arsa("export_reviews", "None", "-o", "x.csv").err
    assert run_arsa("restore", FORMAT_1_PATH).returncode == 0

    result = run_arsa("restore", FORMAT_1_PATH)
    assert result.returncode != 0
    assert "not empty" in result.err
    run_arsa("backup", "after.zip")
    assert_contains_format_1_data(tmp_path / "after.zip")


def test_a_backup_overwrites_only_another_backup_and_never_from_an_empty_installation(run_arsa, tmp_path):
    notes_path = tmp_path / "notes.txt"
    notes_path.write_text("notes")
    run_arsa("import_reviews", write_distinct_reviews(tmp_path / "a.csv", 3))
    assert "not a backup" in run_arsa("backup", "notes.txt").err
    assert notes_path.read_text() == "notes"

    shutil.copy(FORMAT_1_PATH, tmp_path / "old.zip")
    assert "not replaced" in run_arsa("backup", "old.zip", ARSA_HOME=str(tmp_path / "empty"), **SQLITE_VARIABLES).err
    assert (tmp_path / "old.zip").read_bytes() == FORMAT_1_PATH.read_bytes()

    assert run_arsa("backup", "old.zip").returncode == 0
    assert read_archive(tmp_path / "old.zip").tables["accounts.user"] == []


def test_sqlite_is_backed_up_before_a_migration_and_that_backup_can_be_restored(run_arsa, tmp_path):
    run_arsa("import_reviews", write_distinct_reviews(tmp_path / "a.csv", 30), "--name", "Old", **SQLITE_VARIABLES)
    assert run_arsa("migrate", "jobs", "0001", **SQLITE_VARIABLES).returncode == 0
    with Server(tmp_path / "home", env=SQLITE_VARIABLES):
        [archive_path] = (tmp_path / "home/backups").iterdir()
    assert not {"made", "created_rows"} & read_archive(archive_path).tables["jobs.job"][0].keys()

    new_home_variables = {"ARSA_HOME": str(tmp_path / "new")}
    assert run_arsa("restore", archive_path, **new_home_variables).returncode == 0
    run_arsa("export_reviews", "Old", "-o", "out.csv", **new_home_variables)
    assert len((tmp_path / "out.csv").read_text().splitlines()) == 31
