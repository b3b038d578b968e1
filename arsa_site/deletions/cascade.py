"""Permanently delete rows, the rows that refer to them, and their stored files, in short transactions."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django.db import connection, models

from arsa_site.db import bulk
from arsa_site.storage.files import delete_file


class DeletedChunk(NamedTuple):
    """The rows of one model that one transaction deleted."""

    model: type[models.Model]
    row_count: int


def delete_with_dependents(
    rows: models.QuerySet[Any], begin_transaction: bulk.TransactionFactory
) -> Iterator[DeletedChunk]:
    """Delete `rows` and their dependents, dependents first, and yield after each chunk.

    If the iteration is interrupted, another call deletes the remaining rows. A foreign key with SET_NULL is cleared,
    and every other foreign key cascades. Relations are read from the models, so a new table needs no change here.

    The DELETE is raw SQL, because `QuerySet.delete` would follow the relations again while holding the write lock.
    """
    meta = rows.model._meta
    relations = [field for field in meta.get_fields(include_hidden=True) if isinstance(field, models.ForeignObjectRel)]
    file_field_names = [field.name for field in meta.concrete_fields if isinstance(field, models.FileField)]
    table = connection.ops.quote_name(meta.db_table)
    while ids := list(rows.order_by().values_list("pk", flat=True)[: bulk.CHUNK_SIZE]):
        for relation in relations:
            referring_rows = relation.field.model._base_manager.filter(**{f"{relation.field.name}__in": ids})
            if relation.on_delete is models.SET_NULL:
                with begin_transaction():
                    referring_rows.update(**{relation.field.name: None})
            else:
                yield from delete_with_dependents(referring_rows, begin_transaction)
        # Files are deleted before their rows, which are the only record of their names.
        for field_name in file_field_names:
            for file_name in filter(None, rows.filter(pk__in=ids).values_list(field_name, flat=True)):
                delete_file(file_name)
        placeholders = ", ".join(["%s"] * len(ids))
        with begin_transaction(), connection.cursor() as cursor:
            cursor.execute(f"DELETE FROM {table} WHERE id IN ({placeholders})", ids)
        yield DeletedChunk(rows.model, len(ids))
