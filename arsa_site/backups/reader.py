"""Restore a backup archive into an empty SQLite or PostgreSQL database."""

import hashlib
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson
from django.core.exceptions import FieldDoesNotExist, SuspiciousFileOperation, ValidationError
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.files.utils import validate_file_name
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from arsa_site.backups import tables
from arsa_site.backups.manifest import FORMAT_VERSION, MANIFEST_NAME, Manifest
from arsa_site.core.errors import InputError
from arsa_site.core.progress import Progress, ignore_progress
from arsa_site.db import bulk, schema
from arsa_site.storage import files

# What reading a corrupt ZIP file can raise, and what a readable archive with invalid content can raise.
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, OSError)
_CONTENT_ERRORS = (LookupError, TypeError, ValueError, FieldDoesNotExist, SuspiciousFileOperation, ValidationError)
_READ_BLOCK_BYTES = 2**20
_MAX_CAUSE_LENGTH = 300


def restore_backup(path: Path, progress: Progress = ignore_progress) -> Manifest:
    """Load the archive at `path`, migrate the database to this release, and return the archive's manifest.

    Raise InputError if the archive is invalid or the database is in use. The whole archive is validated before anything
    is changed. If loading fails nevertheless, the new tables and files are removed.
    """
    with path.open("rb") as file:
        with _convert_archive_errors(*_ZIP_ERRORS, *_CONTENT_ERRORS):
            archive = zipfile.ZipFile(file)
            manifest = _validate_archive(archive)
        with schema.acquire_setup_lock():
            _require_empty_database()
            new_file_names = [name for name in manifest["files"] if not _is_already_stored(archive, name)]
            _drop_tables()  # an earlier command may have migrated the empty database past the archive's schema
            try:
                for name in new_file_names:
                    with archive.open(f"files/{name}") as member:
                        default_storage.save(name, File(member))
                _load_tables(archive, manifest, progress)
            except BaseException:
                for name in new_file_names:
                    default_storage.delete(name)
                _drop_tables()
                raise
            files.delete_directory("cache")  # the cached files may be from a later state of the same datasets
            schema.upgrade_database()
    return manifest


@contextmanager
def _convert_archive_errors(*error_types: type[Exception]) -> Iterator[None]:
    """Convert an exception of one of `error_types` in the block to an InputError that reports a damaged archive."""
    try:
        yield
    except InputError:
        raise
    except error_types as error:
        template = "This is not an ARSA backup, or it is damaged: %(cause)s. Nothing was restored."
        raise InputError(template, cause=" ".join(str(error).split())[:_MAX_CAUSE_LENGTH]) from error


def _validate_archive(archive: zipfile.ZipFile) -> Manifest:
    """Return the manifest, after checking that this release knows its migrations and that every member matches it.

    Each member is read to its end, which makes `zipfile` verify its CRC.
    """
    manifest: Manifest = orjson.loads(archive.read(MANIFEST_NAME))
    manifest["migrations"] = [(app_label, name) for app_label, name in manifest["migrations"]]  # JSON has no tuples
    loader = MigrationLoader(None)
    if manifest["format"] > FORMAT_VERSION or not loader.disk_migrations.keys() >= set(manifest["migrations"]):
        raise InputError(
            "This backup is from a later release of ARSA (%(release)s). Upgrade ARSA first.",
            release=manifest["release"],
        )
    models = tables.load_historical_models(loader, manifest["migrations"])
    if not models or models.keys() != manifest["tables"].keys():
        raise ValueError("the manifest’s tables do not match its migrations")
    for label, table in manifest["tables"].items():
        with archive.open(f"tables/{label}.jsonl") as member:
            row_count = sum(block.count(b"\n") for block in iter(lambda: member.read(_READ_BLOCK_BYTES), b""))
        if row_count != table["rows"]:
            raise ValueError(f"the table {label} has {row_count} rows, but the manifest specifies {table['rows']}")
        if sorted(table["columns"]) != sorted(tables.get_column_names(models[label])):
            raise ValueError(f"the columns of the table {label} do not match the manifest’s migrations")
    for name in manifest["files"]:
        _compute_digest(archive.open(f"files/{validate_file_name(name, allow_relative_path=True)}"))
    return manifest


def _compute_digest(file: Any) -> bytes:
    """Return the SHA-256 digest of the open binary `file`, and close it."""
    with file:
        return hashlib.file_digest(file, "sha256").digest()


def _require_empty_database() -> None:
    """Raise InputError if the database has users or jobs, or belongs to another program or a later release."""
    schema.require_known_schema(MigrationLoader(connection))
    if schema.is_in_use():
        raise InputError(
            "This installation is not empty, so nothing was restored. Set ARSA_HOME to a new directory, or "
            "DATABASE_URL to a new database, and run `restore` before `serve`."
        )


def _is_already_stored(archive: zipfile.ZipFile, name: str) -> bool:
    """Return whether the storage contains the archive's file `name`. Raise InputError if its content differs.

    An installation that moves from SQLite to PostgreSQL may keep its file storage.
    """
    if not default_storage.exists(name):
        return False
    if _compute_digest(default_storage.open(name)) != _compute_digest(archive.open(f"files/{name}")):
        raise InputError("The file storage already contains a different %(name)s. Nothing was restored.", name=name)
    return True


def _drop_tables() -> None:
    """Drop the tables of all applied migrations, and the migration history."""
    loader = MigrationLoader(connection)
    models = loader.project_state(list(loader.applied_migrations)).apps.get_models(include_auto_created=True)
    cascade = "" if connection.vendor == "sqlite" else " CASCADE"
    with connection.schema_editor() as editor:
        for table in [*(model._meta.db_table for model in models), "django_migrations"]:
            editor.execute(f"DROP TABLE IF EXISTS {editor.quote_name(table)}{cascade}")


def _load_tables(archive: zipfile.ZipFile, manifest: Manifest, progress: Progress) -> None:
    """Create the tables by applying only the archive's migrations, and insert all rows in one transaction."""
    executor = MigrationExecutor(connection)
    graph = executor.loader.graph
    ordered_keys = dict.fromkeys(key for target in manifest["migrations"] for key in graph.forwards_plan(target))
    executor.migrate(None, plan=[(graph.nodes[key], False) for key in ordered_keys])  # False means forwards

    total_row_count = sum(table["rows"] for table in manifest["tables"].values())
    loaded_row_count = 0
    with _convert_archive_errors(DataError, IntegrityError, *_CONTENT_ERRORS), transaction.atomic():
        for label, model in tables.load_historical_models(executor.loader, manifest["migrations"]).items():
            table = manifest["tables"][label]
            with archive.open(f"tables/{label}.jsonl") as member:
                for rows in bulk.iter_chunks(map(orjson.loads, member)):
                    tables.insert_rows(model, table["columns"], rows)
                    loaded_row_count += len(rows)
                    progress(loaded_row_count / total_row_count)
            tables.set_last_id(model, table["last_id"])
    bulk.refresh_statistics()
