"""The uploads app's configuration, which registers the periodic clean-up of abandoned uploads."""

from typing import override

from django.apps import AppConfig

from arsa_site.core import hooks


class UploadsConfig(AppConfig):
    name = "arsa_site.uploads"

    @override
    def ready(self) -> None:
        hooks.PERIODIC_TASKS.register(
            "discard_abandoned_uploads", "arsa_site.uploads.services:discard_abandoned_uploads"
        )
