"""Check and migrate the database schema when a process starts."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from django.core.management import call_command
from django.db import connection

from arsa_site.config import home
from arsa_site.core import hooks
from arsa_site.core.errors import InputError

if TYPE_CHECKING:
    from django.db.migrations.executor import MigrationExecutor
    from django.db.migrations.loader import MigrationLoader

_SETUP_LOCK_ID = 0x41525341  # "ARSA" in ASCII


def upgrade_database(*, before_upgrade: Callable[[], None] | None = None) -> None:
    """Apply the pending migrations, and then run `hooks.SETUP_STEPS`. The caller must hold the setup lock.

    `before_upgrade` is called first if the database is already initialised and has pending migrations.
    """
    from django.db.migrations.executor import MigrationExecutor  # deferred, to keep other commands' startup fast

    executor = MigrationExecutor(connection)
    require_known_schema(executor.loader)
    if has_pending_migrations(executor):
        is_initialised = any(app_label == "accounts" for app_label, _name in executor.loader.applied_migrations)
        if before_upgrade and is_initialised:
            before_upgrade()
        call_command("migrate", verbosity=0, interactive=False)
    for step_name in hooks.SETUP_STEPS:
        hooks.SETUP_STEPS.load(step_name)()


def has_pending_migrations(executor: MigrationExecutor) -> bool:
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def require_known_schema(loader: MigrationLoader) -> None:
    """Raise InputError if the database has tables but no migration history, or a migration that this release lacks."""
    table_names = connection.introspection.table_names()
    unknown_migrations = loader.applied_migrations.keys() - loader.disk_migrations
    if (table_names and "django_migrations" not in table_names) or unknown_migrations:
        raise InputError("This database belongs to a later release of ARSA, or to another program.")


def is_in_use() -> bool:
    """Return whether the database has a user or a job. All data except the built-in data is added by one of those."""
    table_names = {"accounts_user", "jobs_job"}.intersection(connection.introspection.table_names())
    with connection.cursor() as cursor:
        return any(cursor.execute(f"SELECT 1 FROM {table} LIMIT 1").fetchone() for table in table_names)


@contextmanager
def acquire_setup_lock() -> Iterator[None]:
    """Hold an inter-process lock on schema changes, because web processes and workers may start simultaneously.

    Raise InputError if a PostgreSQL database is not encoded in UTF-8.
    """
    from filelock import FileLock

    home.create_home_directory()
    if connection.vendor == "sqlite":
        with FileLock(home.HOME / "setup.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SHOW server_encoding")
        [encoding] = cursor.fetchone()
        if encoding != "UTF8":
            raise InputError(
                "The database encoding must be UTF8, but is %(encoding)s. "
                "Create the database with `createdb -E UTF8 -T template0`.",
                encoding=encoding,
            )
        cursor.execute("SELECT pg_advisory_lock(%s)", [_SETUP_LOCK_ID])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_SETUP_LOCK_ID])
