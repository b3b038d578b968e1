"""Insert, update and delete many rows efficiently, in SQLite and PostgreSQL."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import batched
from typing import Any

import orjson
from django.db import connection, models, transaction

# Opens a transaction, such as `transaction.atomic` or `Attempt.begin_transaction`.
type TransactionFactory = Callable[[], AbstractContextManager[Any]]

CHUNK_SIZE = 2_000  # rows per transaction: few enough that other writers do not wait long for the lock
# The number of rows that this process has inserted into each PostgreSQL table since it last analysed that table.
_unanalysed_row_counts: Counter[str] = Counter()


def iter_chunks[T](items: Iterable[T], chunk_size: int = CHUNK_SIZE) -> Iterator[list[T]]:
    """Yield `items` in lists of `chunk_size`. The last list may be shorter."""
    for chunk in batched(items, chunk_size, strict=False):
        yield list(chunk)


def as_json(value: Any) -> str:
    """Return `value` as JSON text, which is how `insert_rows` and `update_rows` take the value of a JSON column."""
    return orjson.dumps(value).decode()


def insert_rows(model: type[models.Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Insert `rows`, each with one value per database column in `columns`, without creating model instances.

    The values bypass Django's field conversions, so the caller must serialise JSON with `as_json`.
    """
    quote_name = connection.ops.quote_name
    table_and_columns = f"{quote_name(model._meta.db_table)} ({', '.join(map(quote_name, columns))})"
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            placeholders = ", ".join(["%s"] * len(columns))
            cursor.executemany(f"INSERT INTO {table_and_columns} VALUES ({placeholders})", rows)
            return
        with connection.wrap_database_errors, cursor.copy(f"COPY {table_and_columns} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)
    _unanalysed_row_counts[model._meta.db_table] += len(rows)


def refresh_statistics() -> None:
    """Run ANALYZE on each PostgreSQL table to which `insert_rows` has added at least `CHUNK_SIZE` rows.

    PostgreSQL chooses poor query plans while a table's statistics are stale, and autovacuum may take a minute to run.
    """
    stale_tables = [table for table, row_count in _unanalysed_row_counts.items() if row_count >= CHUNK_SIZE]
    for table in stale_tables:
        del _unanalysed_row_counts[table]
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE (SKIP_LOCKED) {connection.ops.quote_name(table)}")


def delete_rows(rows: models.QuerySet[Any], begin_transaction: TransactionFactory = transaction.atomic) -> None:
    """Delete `rows` in chunks of `CHUNK_SIZE`, each in its own `begin_transaction()` block."""
    while ids := list(rows.values_list("pk", flat=True)[:CHUNK_SIZE]):
        with begin_transaction():
            rows.model._base_manager.filter(pk__in=ids).only("pk").delete()


def update_rows(model: type[models.Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Update existing rows. Each item of `rows` has the new values of `columns`, followed by the row's id."""
    quote_name = connection.ops.quote_name
    assignments = ", ".join(f"{quote_name(column)} = %s" for column in columns)
    with connection.cursor() as cursor:
        cursor.executemany(f"UPDATE {quote_name(model._meta.db_table)} SET {assignments} WHERE id = %s", rows)
