"""The manifest of a backup archive. Its keys are part of the format that `docs/deployment.md` specifies."""

from typing import TypedDict

FORMAT_VERSION = 1
MANIFEST_NAME = "arsa-backup.json"

type MigrationKey = tuple[str, str]  # the app label and the migration's name


class TableManifest(TypedDict):
    """The description of the member `tables/APP.MODEL.jsonl`, which has one JSON array per row."""

    columns: list[str]  # in the order of each row's values
    rows: int
    last_id: int  # the highest id that was ever assigned, or 0


class Manifest(TypedDict):
    """The content of the member `MANIFEST_NAME`."""

    format: int
    release: str  # the version of ARSA that wrote the archive
    made: str  # the creation time in UTC, in ISO 8601
    migrations: list[MigrationKey]  # the migrations that were applied to the database
    tables: dict[str, TableManifest]  # by lower-case model label
    files: list[str]  # the stored files, each in the member `files/NAME`
    missing_files: list[str]  # the files that rows referred to, but that the storage did not contain
