"""Run one job: claim it, send heartbeats while its task runs, and record its final state.

If a worker dies, its heartbeats stop, and another worker claims the job with the next attempt number. A task writes
only inside `Attempt.begin_transaction`, which checks that number, so a superseded worker that is still alive cannot
write. Heartbeats use the database's clock, because the workers' clocks may differ.
"""

import logging
import os
import socket
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import Error, connection, transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Now

from arsa_site.accounts.models import Role, User
from arsa_site.core import hooks
from arsa_site.core.errors import InputError
from arsa_site.core.messages import Message, ngettext_lazy
from arsa_site.core.messages import gettext_noop as _
from arsa_site.core.progress import Progress, scale_progress
from arsa_site.db import bulk, errors
from arsa_site.jobs.models import MAX_ATTEMPTS, Job, State
from arsa_site.storage import files

HEARTBEAT_SECONDS = 1.5
HEARTBEAT_TIMEOUT = timedelta(seconds=10)
_PROGRESS_WRITE_INTERVAL_SECONDS = 0.2
_MAX_WORKER_NAME_LENGTH = 100  # the `max_length` of `Job.worker`
_MAX_CAUSE_LENGTH = 200

logger = logging.getLogger(__name__)


class JobCancelledError(Exception):
    """The cancellation of the running job was requested."""


class AttemptSupersededError(Exception):
    """This attempt has lost its claim: a later attempt claimed the job, or the job's row was deleted."""


@dataclass(frozen=True)
class Task:
    """The functions that implement one kind of job. Each receives `Job.params` as keyword arguments.

    - `run` also receives an `Attempt` as its first argument, and must end with `Attempt.begin_final_transaction`.
    - `clean_up` deletes the partial results of a failed or cancelled job.
    - `prepare_retry` is called before such a job is requeued, and raises InputError to prevent that.

    If `roles` is not empty, the job's owner must be active and have one of them whenever an attempt starts.
    """

    run: Callable[..., None]
    clean_up: Callable[..., None] = lambda **params: None
    prepare_retry: Callable[..., None] = lambda **params: None
    roles: Collection[Role] = ()

    def is_allowed_for(self, user: User | None) -> bool:
        """Return whether `user` may run this task now. None stands for a command or for ARSA itself, which may."""
        return user is None or not self.roles or (user.is_active and not set(self.roles).isdisjoint(user.roles))


class Attempt:
    """One worker's claim on a job, through which the task reports progress and opens transactions.

    `on_progress`, if given, is called with every reported fraction.
    """

    def __init__(self, job: Job, on_progress: Progress | None = None) -> None:
        self.job = job
        # This matches no row once the job has ended or a later attempt has claimed it.
        self.claimed_job = Job.objects.filter(pk=job.pk, attempt=job.attempt, state=State.RUNNING)
        self._on_progress = on_progress
        self._progress = 0.0
        self._last_renewal_time = 0.0

    def report_progress(self, fraction: float) -> None:
        """Record the completed `fraction`, which is clamped to [0, 1] and written at most five times a second.

        A write raises JobCancelledError or AttemptSupersededError if the task must stop.
        """
        self._progress = min(max(fraction, 0), 1)
        if time.monotonic() - self._last_renewal_time > _PROGRESS_WRITE_INTERVAL_SECONDS:
            self._renew_claim()
        if self._on_progress:
            self._on_progress(self._progress)

    def scale_progress(self, start: float, end: float) -> Progress:
        """Return the progress callback for a step that covers the job's progress from `start` to `end`."""
        return scale_progress(self.report_progress, start, end)

    @contextmanager
    def begin_transaction(self) -> Iterator[None]:
        """Open a transaction that locks the job's row, so that no other attempt can claim the job until it ends.

        Raise JobCancelledError or AttemptSupersededError if the task must stop.
        """
        with transaction.atomic():
            self._renew_claim()
            yield

    @contextmanager
    def begin_final_transaction(self, result_url: str) -> Iterator[None]:
        """Open a transaction that publishes the task's result, and marks the job as done with `result_url`."""
        if self.job.parent_id is None:
            self.delete_subtasks()
            bulk.refresh_statistics()
        with self.begin_transaction():
            yield
            self.set_final_state(State.DONE, progress=1, result_url=result_url, created_rows=[])

    def set_final_state(self, state: State, **fields: Any) -> None:
        """End the job in `state`, and update its other `fields`. Do nothing if this attempt is superseded."""
        self.claimed_job.update(state=state, finished=Now(), **fields)

    def delete_subtasks(self) -> None:
        """Delete the job's subtasks and their shared files. A running subtask loses its claim, and cannot write."""
        if self.job.parent_id is None and (self.job.subtasks.exists() or settings.ARSA_BROKER_URL):
            with transaction.atomic():
                self.require_claim()
                self.job.subtasks.all().delete()
            files.delete_directory(self.job.cache_directory)

    def require_claim(self) -> None:
        """Write a heartbeat, even if the job is being cancelled. Raise AttemptSupersededError if the claim is lost."""
        if not self.claimed_job.update(heartbeat=Now()):
            raise AttemptSupersededError

    def _renew_claim(self) -> None:
        """Write a heartbeat and the progress, or raise JobCancelledError or AttemptSupersededError to stop the task."""
        self._last_renewal_time = time.monotonic()
        if not self.claimed_job.filter(cancel_requested=False).update(heartbeat=Now(), progress=self._progress):
            raise JobCancelledError if self.claimed_job.exists() else AttemptSupersededError


def list_claimable_jobs() -> QuerySet[Job]:
    """Return the queued jobs and the running jobs whose heartbeat has timed out, oldest first."""
    has_timed_out = Q(state=State.RUNNING, heartbeat__lt=Now() - HEARTBEAT_TIMEOUT)
    return Job.objects.filter(Q(state=State.QUEUED) | has_timed_out).order_by("pk")


def find_next_job_id(candidates: QuerySet[Job] | None = None) -> int | None:
    """Return the id of the oldest claimable job among `candidates`, or among all jobs. Return None if there is none.

    On PostgreSQL, locked rows are skipped: a job in a long transaction is alive, but its heartbeat cannot be committed.
    """
    claimable_jobs = list_claimable_jobs() if candidates is None else candidates & list_claimable_jobs()
    job_ids = claimable_jobs.values_list("pk", flat=True)
    if not connection.features.has_select_for_update_skip_locked:
        return job_ids.first()
    with transaction.atomic():
        return job_ids.select_for_update(skip_locked=True, no_key=True).first()


def run_job(job_id: int, progress: Progress | None = None) -> None:
    """Claim the job `job_id` and run it in this thread. Do nothing if it has ended or another worker is running it.

    Workers and commands run all jobs through this function. A failure of the task is recorded in the job. A transient
    database error is raised instead, and the job becomes claimable again when its heartbeat times out.
    """
    job = _claim_job(job_id)
    if job is None:
        return
    attempt = Attempt(job, progress)
    start_time = time.monotonic()
    logger.info("Job %s started attempt %s", job, job.attempt)
    with _send_heartbeats(attempt):
        try:
            outcome = f"ended as {_execute_task(attempt)}"
        except AttemptSupersededError:
            outcome = "was superseded by another attempt"
    logger.info("Job %s %s after %.1f s", job, outcome, time.monotonic() - start_time)


def _claim_job(job_id: int) -> Job | None:
    """Mark the job as running with the next attempt number, and return it. Return None if it is not claimable."""
    job = list_claimable_jobs().filter(pk=job_id).first()
    if job is None:
        return None
    # If several workers have read the same attempt number, only the first one's update matches the row.
    unclaimed_job = list_claimable_jobs().filter(pk=job_id, attempt=job.attempt)
    worker_name = f"{socket.gethostname()}:{os.getpid()}"[-_MAX_WORKER_NAME_LENGTH:]
    job.attempt += 1
    is_claimed = unclaimed_job.update(state=State.RUNNING, attempt=job.attempt, heartbeat=Now(), worker=worker_name)
    return job if is_claimed else None


def _execute_task(attempt: Attempt) -> State:
    """Run the job's task, record a failure or a cancellation, and return the job's final state."""
    job = attempt.job
    try:
        attempt.report_progress(0)  # raises JobCancelledError if the job was cancelled while it was queued
        if job.attempt > job.attempt_limit:
            template = ngettext_lazy(
                "The worker stopped %(times)s time while running this job, possibly because it ran out of memory.",
                "The worker stopped %(times)s times while running this job, possibly because it ran out of memory.",
                "times",
            )
            raise InputError(template, times=MAX_ATTEMPTS)
        if job.attempt > 1:
            attempt.delete_subtasks()
        task = hooks.TASKS.load(job.task)
        if not task.is_allowed_for(job.owner):
            raise InputError(_("%(name)s no longer has permission to run this job."), name=str(job.owner))
        task.run(attempt, **job.params)
    except AttemptSupersededError:
        raise
    except JobCancelledError:
        return _abort_job(attempt, State.CANCELLED)
    except InputError as error:
        return _abort_job(attempt, State.FAILED, error.message)
    except Exception as error:
        if errors.is_transient_error(error):
            raise  # the heartbeats stop, so a worker claims the job again
        logger.exception("Job %s failed", job)
        return _abort_job(attempt, State.FAILED, _describe_unexpected_error(error))
    return State.DONE


def _describe_unexpected_error(error: Exception) -> Message:
    """Return the message for `Job.error`. NUL characters are removed, because PostgreSQL cannot store them."""
    if errors.is_disk_full(error):
        return Message(errors.DISK_FULL_MESSAGE)
    cause = str(error)[:_MAX_CAUSE_LENGTH].replace("\0", "") or type(error).__name__
    return Message(_("Unexpected error: %(cause)s. See the server log for details."), {"cause": cause})


def _abort_job(attempt: Attempt, state: State, error_message: Message | None = None) -> State:
    """Delete the job's subtasks and partial results, end it in `state`, and return `state`.

    If the cleanup fails with a transient error or a full disk, that error is raised, so the job is claimed again later.
    """
    attempt.require_claim()
    attempt.delete_subtasks()
    try:
        hooks.TASKS.load(attempt.job.task).clean_up(**attempt.job.params)
    except Exception as error:
        if errors.is_transient_error(error) or errors.is_disk_full(error):
            raise
        logger.exception("The cleanup of job %s failed", attempt.job)
    if error_message:
        attempt.set_final_state(state, error=error_message.as_json())
    else:
        attempt.set_final_state(state)
    return state


@contextmanager
def _send_heartbeats(attempt: Attempt) -> Iterator[None]:
    """Update the job's heartbeat from a background thread while the block runs."""
    stop_event = threading.Event()

    def run_heartbeat_loop() -> None:
        while not stop_event.wait(HEARTBEAT_SECONDS):
            try:
                attempt.claimed_job.update(heartbeat=Now())
            except Error:
                connection.close()  # the next heartbeat reconnects
        connection.close()

    threading.Thread(target=run_heartbeat_loop, daemon=True).start()
    try:
        yield
    finally:
        stop_event.set()
