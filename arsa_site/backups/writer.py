"""Write a backup archive from a consistent snapshot of the database, without blocking other writers."""

import os
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import orjson
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from arsa_site import __version__
from arsa_site.backups import tables
from arsa_site.backups.manifest import FORMAT_VERSION, MANIFEST_NAME, Manifest, TableManifest
from arsa_site.core.errors import InputError
from arsa_site.core.progress import Progress, ignore_progress
from arsa_site.db import bulk
from arsa_site.tables.writer import write_atomically

_MAX_RETRIES = 2


class _MissingFileError(Exception):
    """A row in the snapshot refers to a file that the storage does not contain."""


def create_backup(path: Path, progress: Progress = ignore_progress) -> Manifest:
    """Write a backup to `path` atomically, and return its manifest.

    Raise InputError if `path` exists and is neither a backup nor an empty file. A stored file that is missing does not
    fail the backup: it is listed in the manifest's `missing_files`.
    """
    if path.exists() and not _can_overwrite(path):
        raise InputError("%(path)s exists and is not a backup, so it was not replaced.", path=str(path))
    with write_atomically(path) as file:
        os.fchmod(file.fileno(), 0o600)  # the archive contains all texts and password hashes
        manifest = _write_archive_with_retries(file, progress)
        file.flush()
        os.fsync(file.fileno())
    return manifest


def _can_overwrite(path: Path) -> bool:
    """Return whether the existing `path` is a backup or an empty file."""
    if not path.is_file():
        return False
    return path.stat().st_size == 0 or (zipfile.is_zipfile(path) and zipfile.Path(path, MANIFEST_NAME).exists())


def _write_archive_with_retries(file: IO[bytes], progress: Progress) -> Manifest:
    """Write the archive, starting again from a new snapshot if a stored file is missing.

    A job may delete a file just after a snapshot that refers to it was taken. The next snapshot does not refer to it.
    """
    for _retry in range(_MAX_RETRIES):
        with suppress(_MissingFileError):
            return _write_archive(file, progress, allow_missing_files=False)
    return _write_archive(file, progress, allow_missing_files=True)


def _write_archive(file: IO[bytes], progress: Progress, *, allow_missing_files: bool) -> Manifest:
    """Replace the content of `file` with an archive of one snapshot, and return its manifest."""
    file.seek(0)
    file.truncate(0)
    with _open_snapshot(), zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        loader = MigrationLoader(connection)
        migrations = sorted(key for key in loader.applied_migrations if tables.is_arsa_app(key[0]))
        models = tables.load_historical_models(loader, migrations)
        file_names = sorted({name for model in models.values() for name in tables.iter_file_names(model)})
        missing_file_names = [name for name in file_names if not _add_stored_file(archive, name)]
        if missing_file_names and not allow_missing_files:
            raise _MissingFileError
        table_manifests = _add_tables(archive, models, progress)
        manifest = Manifest(
            format=FORMAT_VERSION,
            release=__version__,
            made=timezone.now().isoformat(),
            migrations=migrations,
            tables=table_manifests,
            files=[name for name in file_names if name not in missing_file_names],
            missing_files=missing_file_names,
        )
        archive.writestr(MANIFEST_NAME, orjson.dumps(manifest))
    return manifest


@contextmanager
def _open_snapshot() -> Iterator[None]:
    """Open a read-only transaction in which all queries see the same state, and which blocks no writer."""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("BEGIN DEFERRED")  # `atomic` would acquire the write lock
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")
        else:
            with transaction.atomic():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
                yield


def _add_tables(
    archive: zipfile.ZipFile, models: dict[str, tables.ModelClass], progress: Progress
) -> dict[str, TableManifest]:
    """Write the rows of each model to `archive` as JSON Lines, and return the manifest's `tables`."""
    row_counts = {label: model._base_manager.count() for label, model in models.items()}
    total_row_count = sum(row_counts.values())
    written_row_count = 0
    table_manifests = {}
    for label, model in models.items():
        with archive.open(f"tables/{label}.jsonl", "w", force_zip64=True) as member:
            for rows in bulk.iter_chunks(tables.iter_rows(model)):
                lines = (orjson.dumps(row, tables.encode_binary, orjson.OPT_APPEND_NEWLINE) for row in rows)
                member.write(b"".join(lines))
                written_row_count += len(rows)
                progress(written_row_count / total_row_count)
        table_manifests[label] = TableManifest(
            columns=tables.get_column_names(model), rows=row_counts[label], last_id=tables.get_last_id(model)
        )
    return table_manifests


def _add_stored_file(archive: zipfile.ZipFile, name: str) -> bool:
    """Copy the stored file `name` into `archive`. Return False if the storage does not contain it."""
    try:
        with default_storage.open(name) as source, archive.open(f"files/{name}", "w", force_zip64=True) as member:
            shutil.copyfileobj(source, member)
    except FileNotFoundError:
        return False
    return True
