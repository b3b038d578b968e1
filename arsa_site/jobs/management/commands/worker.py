"""The `arsa worker` command."""

import os
import sys
import threading
from argparse import SUPPRESS, ArgumentParser
from typing import Any, override

from django.conf import settings

from arsa_site.jobs.worker_loop import drain_queue, retry_on_database_error, run_loop
from arsa_site.management import base

POLL_SECONDS = 0.15


class Command(base.Command):
    help = "Run background jobs, through Celery if ARSA_BROKER_URL is set. Without a broker, `serve` starts a worker."

    @override
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--until-idle", action="store_true", help="exit when no job is pending")
        parser.add_argument("--while-stdin-is-open", action="store_true", help=SUPPRESS)

    @override
    def handle(self, *args: Any, until_idle: bool, while_stdin_is_open: bool, **options: Any) -> None:
        if while_stdin_is_open:  # the parent is `serve`, which has prepared the database
            threading.Thread(target=_exit_when_stdin_closes, daemon=True).start()
        else:
            retry_on_database_error(base.prepare_database)
        if until_idle:
            drain_queue()
            return
        if settings.ARSA_BROKER_URL:
            from arsa_site.jobs import broker

            self.print_notes(["The worker is waiting for jobs from the broker."])
            broker.run_worker()
        else:
            run_loop(drain_queue, POLL_SECONDS)


def _exit_when_stdin_closes() -> None:
    """Block until the parent process closes standard input, and then exit this process immediately."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)  # an interrupted job is claimed again when its heartbeat times out, as after a crash
