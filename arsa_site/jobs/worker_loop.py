"""The main loop of a worker, which runs the periodic tasks and polls for jobs."""

import logging
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import Error, connection

from arsa_site.core import hooks
from arsa_site.jobs.execution import find_next_job_id, run_job

PERIODIC_TASK_SECONDS = 60 * 60
IDLE_RESTART_SECONDS = 5 * 60
_RECONNECT_DELAY_SECONDS = 1

_last_job_end_time: float | None = None  # from `time.monotonic`; None before the first job and while a job runs
logger = logging.getLogger(__name__)


@contextmanager
def suppress_database_errors() -> Iterator[None]:
    """Log a database error in the block, close the connection so that the next query reconnects, and wait a second."""
    try:
        yield
    except Error as error:
        logger.warning("The database is unavailable: %s. Retrying.", " ".join(str(error).split()))
        connection.close()
        time.sleep(_RECONNECT_DELAY_SECONDS)


def retry_on_database_error(function: Callable[[], None]) -> None:
    """Call `function` until it raises no database error. A worker may start before its database accepts connections."""
    while True:
        with suppress_database_errors():
            return function()


def run_loop(poll: Callable[[], None], poll_seconds: float) -> None:
    """Call `poll` forever, sleeping `poll_seconds` between calls. Run the periodic tasks at once, and then hourly.

    On POSIX, the process restarts itself when `IDLE_RESTART_SECONDS` have passed since its last job ended.
    """
    next_periodic_time = time.monotonic()
    while True:
        with suppress_database_errors():
            if time.monotonic() >= next_periodic_time:
                next_periodic_time = time.monotonic() + PERIODIC_TASK_SECONDS
                _run_periodic_tasks()
            poll()
            if _should_restart():
                _restart_process()
        time.sleep(poll_seconds)


def process_job(job_id: int) -> None:
    """Run the job `job_id`, and record when it ended for the idle restart."""
    global _last_job_end_time
    _last_job_end_time = None
    try:
        run_job(job_id)
    finally:
        _last_job_end_time = time.monotonic()


def drain_queue() -> None:
    """Run jobs, oldest first, until none is claimable."""
    while job_id := find_next_job_id():
        process_job(job_id)


def _should_restart() -> bool:
    """Return whether this process has run a job, has been idle since for long enough, and can replace itself."""
    end_time = _last_job_end_time  # with a broker, another thread assigns it
    return end_time is not None and time.monotonic() - end_time > IDLE_RESTART_SECONDS and os.name == "posix"


def _restart_process() -> None:
    """Replace this process with a new worker under the same pid. Python never frees the libraries that jobs import."""
    connection.close()
    os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])


def _run_periodic_tasks() -> None:
    """Call every function in `hooks.PERIODIC_TASKS`. A failure is logged, and does not stop the others."""
    for task_name in hooks.PERIODIC_TASKS:
        try:
            hooks.PERIODIC_TASKS.load(task_name)()
        except Exception:
            logger.exception("The periodic task %s failed", task_name)
