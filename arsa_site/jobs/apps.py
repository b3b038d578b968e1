"""The configuration of the jobs app, which registers its hooks."""

from typing import override

from django.apps import AppConfig

from arsa_site.core import hooks


class JobsConfig(AppConfig):
    name = "arsa_site.jobs"

    @override
    def ready(self) -> None:
        hooks.TASKS.register("run_subtask", "arsa_site.jobs.subtasks:RUN_SUBTASK")
