"""The `arsa backup` command."""

from argparse import ArgumentParser
from contextlib import suppress
from pathlib import Path
from typing import Any, override

from django.core.management import CommandError
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor

from arsa_site.audit import log
from arsa_site.audit.models import Action
from arsa_site.backups.writer import create_backup
from arsa_site.config import home
from arsa_site.db import schema
from arsa_site.management import base


class Command(base.Command):
    help = "Write the database and the stored files to one archive. The server can keep running."

    @override
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="the archive to write, such as arsa-backup.zip")

    @override
    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        """Write the backup. An existing database is not migrated, so that it can be backed up before an upgrade."""
        home.create_home_directory()
        if not connection.introspection.table_names():
            base.prepare_database()
        executor = MigrationExecutor(connection)
        schema.require_known_schema(executor.loader)
        if not schema.is_in_use():  # a scheduled backup may be running without its environment variables
            warning = "This installation has no accounts and no data. Check ARSA_HOME and DATABASE_URL."
            if file.exists():
                raise CommandError(f"{warning} {file} was not replaced.")
            self.print_notes([warning])
        with self.show_progress_bar() as progress:
            manifest = create_backup(file, progress)
        if not schema.has_pending_migrations(executor):  # otherwise the audit table may not match its model
            with suppress(OperationalError):  # the backup must succeed even if the database's disk is full
                log.record_command(Action.BACKUP, file.name)
        self.print_notes(
            f"The stored file {name} is missing, and is not in the backup." for name in manifest["missing_files"]
        )
        row_count = sum(table["rows"] for table in manifest["tables"].values())
        self.print_notes([f"Wrote {file}. Rows: {row_count:,}. Stored files: {len(manifest['files']):,}."])
