"""The `arsa restore` command."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any, override

from arsa_site.audit import log
from arsa_site.audit.models import Action
from arsa_site.backups.reader import restore_backup
from arsa_site.management import base


class Command(base.Command):
    help = "Load a backup into an empty installation, on SQLite or PostgreSQL."

    @override
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="an archive that `arsa backup` wrote")

    @override
    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        with base.add_error_prefix(file), self.show_progress_bar() as progress:
            manifest = restore_backup(file, progress)
        log.record_command(Action.RESTORE, file.name)
        timestamp = manifest["made"][: len("YYYY-MM-DDTHH:MM")].replace("T", " ")
        self.print_notes([f"Restored the backup of {timestamp} UTC. All users must log in again."])
