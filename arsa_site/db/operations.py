"""Migration operations for large tables. Migrations import them, so their names and behaviour must not change."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, override

from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.operations.base import Operation
from django.db.migrations.state import ProjectState


@dataclass(frozen=True)
class _ModelChange:
    """One historical model before and after the operation."""

    source: Any
    target: Any
    field_names: dict[str, str]  # the name in `target` of each renamed field of `source`

    def reverse(self) -> _ModelChange:
        return _ModelChange(self.target, self.source, {new: old for old, new in self.field_names.items()})


class RenameInPlace(Operation):
    """Rename models, fields, indexes and constraints with `ALTER TABLE ... RENAME`, without copying rows.

    Django's own operations rebuild a SQLite table for each foreign key or constraint that they touch, and render the
    related models again after each step. Here `operations` only update the state. They may be:

    - `RenameModel`, and then `RenameField` with the model's new name.
    - `AlterField`, for an option that the database does not store, such as `related_name`.
    - The removal and addition of an index or constraint. If its name is the same, only its columns' names may differ,
      and the database updates those by itself. Renaming a table-level constraint rebuilds its table on SQLite.
    """

    def __init__(self, operations: Sequence[Operation]) -> None:
        self.operations = operations

    @override
    def describe(self) -> str:
        return "Rename tables, columns, indexes and constraints in place"

    @override
    def state_forwards(self, app_label: str, state: ProjectState) -> None:
        vars(state).pop("apps", None)  # so that the models are rendered once, at their next use
        for operation in self.operations:
            operation.state_forwards(app_label, state)

    @override
    def database_forwards(
        self, app_label: str, schema_editor: BaseDatabaseSchemaEditor, from_state: ProjectState, to_state: ProjectState
    ) -> None:
        _apply_changes(schema_editor, list(self._iter_changes(app_label, from_state, to_state)))

    @override
    def database_backwards(
        self, app_label: str, schema_editor: BaseDatabaseSchemaEditor, from_state: ProjectState, to_state: ProjectState
    ) -> None:
        changes = self._iter_changes(app_label, to_state, from_state)
        _apply_changes(schema_editor, [change.reverse() for change in changes])

    def _iter_changes(self, app_label: str, old_state: ProjectState, new_state: ProjectState) -> Iterator[_ModelChange]:
        """Yield a `_ModelChange` for every model of the app, including the models that do not change."""
        model_renames = [operation for operation in self.operations if isinstance(operation, migrations.RenameModel)]
        field_renames = [operation for operation in self.operations if isinstance(operation, migrations.RenameField)]
        old_names = {rename.new_name_lower: rename.old_name_lower for rename in model_renames}
        for name in [name for label, name in new_state.models if label == app_label]:
            yield _ModelChange(
                old_state.apps.get_model(app_label, old_names.get(name, name)),
                new_state.apps.get_model(app_label, name),
                {rename.old_name: rename.new_name for rename in field_renames if rename.model_name_lower == name},
            )


@contextmanager
def preserve_sequence(editor: BaseDatabaseSchemaEditor, table: str) -> Iterator[None]:
    """Restore the next id of a SQLite `table`, which a rebuild resets to follow the highest remaining id.

    The id of a deleted row must not be reused: `Job.created_rows` and `Job.params` may still refer to it.
    """
    with editor.connection.cursor() as cursor:
        cursor.execute("SELECT seq FROM sqlite_sequence WHERE name = %s", [table])
        row = cursor.fetchone()
    yield
    if row:
        editor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
        editor.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [table, row[0]])


def _apply_changes(editor: BaseDatabaseSchemaEditor, changes: list[_ModelChange]) -> None:
    """Rename the tables and columns of `changes`, and replace their renamed indexes and constraints.

    Every table is renamed before any is rebuilt, because a rebuilt table's foreign keys use the new names.
    """
    for change in changes:
        if not _find_rebuilding_constraint(editor, change):
            for definition in _subtract_definitions(change.source, change.target):
                remove = editor.remove_index if isinstance(definition, models.Index) else editor.remove_constraint
                remove(change.source, definition)
        _rename_table_and_columns(editor, change)
    for change in changes:
        if constraint := _find_rebuilding_constraint(editor, change):
            with preserve_sequence(editor, change.target._meta.db_table):
                # The rebuild also creates the target's other indexes and constraints.
                editor.add_constraint(change.target, constraint)
            continue
        for definition in _subtract_definitions(change.target, change.source):
            add = editor.add_index if isinstance(definition, models.Index) else editor.add_constraint
            add(change.target, definition)


def _rename_table_and_columns(editor: BaseDatabaseSchemaEditor, change: _ModelChange) -> None:
    source, target = change.source._meta, change.target._meta
    editor.alter_db_table(change.target, source.db_table, target.db_table)
    for source_name, target_name in change.field_names.items():
        old_column = editor.quote_name(source.get_field(source_name).column)
        new_column = editor.quote_name(target.get_field(target_name).column)
        editor.execute(f"ALTER TABLE {editor.quote_name(target.db_table)} RENAME COLUMN {old_column} TO {new_column}")


def _subtract_definitions(model: Any, other_model: Any) -> list[Any]:
    """Return the indexes and constraints of `model` whose names `other_model` does not have."""
    other_names = {definition.name for definition in (*other_model._meta.indexes, *other_model._meta.constraints)}
    definitions = (*model._meta.indexes, *model._meta.constraints)
    return [definition for definition in definitions if definition.name not in other_names]


def _find_rebuilding_constraint(editor: BaseDatabaseSchemaEditor, change: _ModelChange) -> Any:
    """Return a new constraint that the database can only add by rebuilding the table, or None."""
    if editor.connection.vendor != "sqlite":
        return None
    return next(filter(_is_table_constraint, _subtract_definitions(change.target, change.source)), None)


def _is_table_constraint(definition: models.Index | models.BaseConstraint) -> bool:
    """Return whether SQLite stores `definition` inside CREATE TABLE, and not as a separate index."""
    if isinstance(definition, models.UniqueConstraint):
        return not (definition.condition or definition.contains_expressions)
    return isinstance(definition, models.CheckConstraint)
