"""The configuration of the deletions app, which registers its hooks."""

from typing import override

from django.apps import AppConfig

from arsa_site.core import hooks


class DeletionsConfig(AppConfig):
    name = "arsa_site.deletions"

    @override
    def ready(self) -> None:
        hooks.TASKS.register("purge_deletion", "arsa_site.deletions.services:PURGE_DELETION")
        hooks.PERIODIC_TASKS.register("purge_expired_deletions", "arsa_site.deletions.services:purge_expired_deletions")
        hooks.RETRY_CHECKS.register("reject_retry_if_deleted", "arsa_site.deletions.services:reject_retry_if_deleted")
