"""Read and write ARSA's tables as rows of JSON values that are the same for SQLite and PostgreSQL.

The models are built from the migrations of a database or an archive, and never imported from the apps. Any release
can therefore back up an older database, and restore an older archive.
"""

import base64
from collections.abc import Iterable, Iterator
from typing import Any

from django.apps import apps
from django.db import connection, models
from django.db.migrations.loader import MigrationLoader
from django.db.models.functions import Cast

from arsa_site.backups.manifest import MigrationKey
from arsa_site.db import bulk

type ModelClass = type[models.Model]

# The database accepts the archived values of these fields without conversion.
_UNCONVERTED_FIELD_TYPES = (
    models.BooleanField,
    models.CharField,
    models.FileField,
    models.FloatField,
    models.ForeignKey,
    models.IntegerField,
    models.JSONField,
    models.TextField,
)


def is_arsa_app(app_label: str) -> bool:
    """Return whether `app_label` is an app of ARSA, and so is backed up.

    The libraries' apps store only sessions, login lockouts, and rows that Django recreates.
    """
    return any(
        app.label == app_label and not app.name.startswith(("django.", "axes", "rest_framework"))
        for app in apps.get_app_configs()
    )


def load_historical_models(loader: MigrationLoader, migrations: Iterable[MigrationKey]) -> dict[str, ModelClass]:
    """Return ARSA's models as they are after `migrations`, including many-to-many tables, by lower-case label."""
    all_models = loader.project_state(list(migrations)).apps.get_models(include_auto_created=True)
    return {model._meta.label_lower: model for model in all_models if is_arsa_app(model._meta.app_label)}


def get_column_names(model: ModelClass) -> list[str]:
    """Return the attribute names of the model's columns, such as "owner_id", in the order that `iter_rows` uses."""
    return [field.attname for field in model._meta.concrete_fields]


def iter_file_names(model: ModelClass) -> Iterator[str]:
    """Yield the name of every stored file that a row of `model` refers to."""
    for field in model._meta.concrete_fields:
        if isinstance(field, models.FileField):
            yield from filter(None, model._base_manager.values_list(field.name, flat=True))


def iter_rows(model: ModelClass) -> Iterator[tuple[Any, ...]]:
    """Yield all rows in id order. A JSON column is yielded as text, which distinguishes SQL NULL from JSON null."""
    columns = [
        Cast(field.name, models.TextField()) if isinstance(field, models.JSONField) else field.attname
        for field in model._meta.concrete_fields
    ]
    return model._base_manager.order_by("pk").values_list(*columns).iterator(bulk.CHUNK_SIZE)


def encode_binary(value: bytes | memoryview) -> str:
    """Return the value of a BinaryField in Base64, which `BinaryField.to_python` decodes."""
    return base64.b64encode(value).decode()


def insert_rows(model: ModelClass, columns: list[str], rows: list[list[Any]]) -> None:
    """Insert the archived `rows`. Values such as times and Base64 strings are converted in place for the database."""
    fields: list[Any] = [model._meta.get_field(name) for name in columns]
    for index, field in enumerate(fields):
        if not isinstance(field, _UNCONVERTED_FIELD_TYPES):
            for row in rows:
                if row[index] is not None:
                    row[index] = field.get_db_prep_save(field.to_python(row[index]), connection)
    bulk.insert_rows(model, [field.column for field in fields], rows)


def get_last_id(model: ModelClass) -> int:
    """Return the highest id that the table ever assigned, or 0 if it has assigned none or has no automatic id.

    That row may have been deleted. Its id must not be reused after a restore, because a stopped job may refer to it.
    """
    if not isinstance(model._meta.pk, models.AutoField):
        return 0
    if connection.vendor == "sqlite":
        query = "SELECT max(seq) FROM sqlite_sequence WHERE name = %s"
    else:
        query = "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, 'id')::regclass)"
    with connection.cursor() as cursor:
        cursor.execute(query, [model._meta.db_table])
        return cursor.fetchone()[0] or 0


def set_last_id(model: ModelClass, last_id: int) -> None:
    """Make the table assign `last_id + 1` to its next row. Do nothing if `last_id` is 0."""
    if not last_id:
        return
    table = model._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [table, last_id])
        else:
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [table, last_id])
