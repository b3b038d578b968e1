"""Set up the database when a command that needs it starts."""

import logging

from django.db import connection
from django.utils import timezone

from arsa_site.config import home
from arsa_site.db import schema

logger = logging.getLogger(__name__)


def prepare_database() -> None:
    """Create or upgrade the database while holding the setup lock. SQLite is backed up before it is migrated."""
    with schema.acquire_setup_lock():
        schema.upgrade_database(before_upgrade=_create_upgrade_backup if connection.vendor == "sqlite" else None)


def _create_upgrade_backup() -> None:
    """Write a timestamped backup to `backups` in the home directory."""
    from arsa_site.backups.writer import create_backup

    directory = home.HOME / "backups"
    directory.mkdir(mode=0o700, exist_ok=True)
    path = directory / f"before-upgrade-{timezone.now():%Y%m%d-%H%M%S}.zip"
    logger.warning("Backing up to %s before the upgrade", path)
    create_backup(path)
