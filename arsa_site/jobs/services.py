"""Enqueue, list, cancel and retry jobs, and run them in the current process."""

import logging
import time
from collections.abc import Iterable
from datetime import timedelta
from functools import partial
from typing import Any

import orjson
from django.conf import settings
from django.core import serializers
from django.core.exceptions import FieldDoesNotExist
from django.core.serializers.base import DeserializationError
from django.db import IntegrityError, transaction
from django.db.models import F, Model, QuerySet
from django.db.models.functions import Now

from arsa_site.accounts.models import User
from arsa_site.core import hooks
from arsa_site.core.errors import InputError
from arsa_site.core.messages import Message
from arsa_site.core.messages import gettext_noop as _
from arsa_site.core.progress import Progress
from arsa_site.db.locks import acquire_write_lock
from arsa_site.jobs.execution import list_claimable_jobs, run_job
from arsa_site.jobs.models import ACTIVE_STATES, MAX_ATTEMPTS, RETRYABLE_STATES, Job, State

MISSING_WORKER_TIMEOUT = timedelta(seconds=30)
_POLL_SECONDS = 0.1

logger = logging.getLogger(__name__)


def enqueue_job(
    *,
    task: str,
    title: Message,
    owner: User | None,
    created_rows: Iterable[Model] = (),
    parent: Job | None = None,
    **params: Any,
) -> Job:
    """Create a queued job that runs `task`, a name in `hooks.TASKS`, with the JSON-serialisable `params`.

    `created_rows` are rows that the caller saved for this job, and that the task's cleanup deletes if the job fails or
    is cancelled. The job stores a copy of them, so that `retry_job` can insert them again.
    """
    hooks.TASKS.require_name(task)
    job = Job.objects.create(
        task=task,
        title=title.as_json(),
        owner=owner,
        params=params,
        created_rows=_serialise_rows(created_rows),
        parent=parent,
    )
    _notify_broker(job)
    return job


def record_created_rows(job: Job, created_rows: Iterable[Model]) -> None:
    """Store the `created_rows` that `enqueue_job` could not take, because they have a foreign key to `job`."""
    job.created_rows = _serialise_rows(created_rows)
    job.save(update_fields=["created_rows"])


def _serialise_rows(rows: Iterable[Model]) -> list[dict[str, Any]]:
    """Return `rows` in the format of Django's fixtures, with only JSON types."""
    return orjson.loads(serializers.serialize("json", rows))


@acquire_write_lock("jobs")
def enqueue_unique_job(*, task: str, title: Message, owner: User | None, **params: Any) -> Job:
    """Return the queued or running job with the same `task` and `params`, or enqueue one if there is none."""
    existing_job = Job.objects.filter(state__in=ACTIVE_STATES, task=task, params=params).first()
    return existing_job or enqueue_job(task=task, title=title, owner=owner, **params)


def _notify_broker(job: Job) -> None:
    """Send the job's id to the broker, if one is configured, after the current transaction commits."""
    if settings.ARSA_BROKER_URL:
        from arsa_site.jobs import broker

        transaction.on_commit(partial(broker.send_job, job.pk), robust=True)


def list_visible_jobs(user: User) -> QuerySet[Job]:
    """Return the jobs that `user` owns, or all jobs for an admin. Subtasks are excluded."""
    top_level_jobs = Job.objects.filter(parent=None)
    return top_level_jobs if user.is_admin else top_level_jobs.filter(owner=user)


def are_workers_missing() -> bool:
    """Return whether a claimable job is older than `MISSING_WORKER_TIMEOUT`, and no job has a heartbeat that recent."""
    cutoff_time = Now() - MISSING_WORKER_TIMEOUT
    return (
        list_claimable_jobs().filter(queued__lt=cutoff_time).exists()
        and not Job.objects.filter(heartbeat__gte=cutoff_time).exists()
    )


def cancel_job(job: Job) -> None:
    """Request the cancellation of an active job. Its worker stops at the next progress report or transaction."""
    Job.objects.filter(pk=job.pk, state__in=ACTIVE_STATES).update(cancel_requested=True)


def retry_job(job: Job, *, actor: User | None) -> None:
    """Requeue a failed or cancelled job with its original parameters, and refresh `job`. Ignore any other job.

    `actor` becomes the owner if the owner has lost the permission to run it. Raise InputError, and change nothing, if
    `actor` lacks that permission, or if the data that the job uses has changed or was deleted.
    """
    task = hooks.TASKS.load(job.task)
    if not task.is_allowed_for(actor):
        raise InputError(_("%(name)s no longer has permission to run this job."), name=str(actor))
    retryable_job = Job.objects.filter(pk=job.pk, state__in=RETRYABLE_STATES)
    try:
        with transaction.atomic():
            is_requeued = retryable_job.update(
                owner=job.owner if task.is_allowed_for(job.owner) else actor,
                state=State.QUEUED,
                queued=Now(),
                progress=0,
                cancel_requested=False,
                finished=None,
                error=None,
                attempt_limit=F("attempt") + MAX_ATTEMPTS,
            )
            if is_requeued:
                task.prepare_retry(**job.params)
                _restore_created_rows(job)
                for check_name in hooks.RETRY_CHECKS:
                    hooks.RETRY_CHECKS.load(check_name)(job)
                _notify_broker(job)
    except IntegrityError as error:
        raise build_stale_job_error() from error
    except (DeserializationError, FieldDoesNotExist) as error:
        logger.exception("The created_rows of job %s do not match the models: a data migration is missing", job)
        raise build_stale_job_error() from error
    job.refresh_from_db()


def _restore_created_rows(job: Job) -> None:
    """Insert each row of `job.created_rows` that does not exist, with its original id."""
    for row in serializers.deserialize("python", job.created_rows):
        if not type(row.object)._base_manager.filter(pk=row.object.pk).exists():
            row.save()


def build_stale_job_error() -> InputError:
    """Return the error for a job that cannot be retried because its data has changed."""
    return InputError(_("This job cannot be retried, because the data it uses has changed. Start a new job."))


def run_inline(job: Job) -> Job:
    """Run `job` in this process unless a worker has claimed it, and return it refreshed from the database."""
    run_job(job.pk)
    job.refresh_from_db()
    return job


def run_until_complete(job: Job, progress: Progress) -> None:
    """Run `job` in this process, or wait for the worker that has claimed it.

    Raise InputError if the job fails or is cancelled. A KeyboardInterrupt cancels the job and runs its cleanup.
    """
    try:
        while job.is_active:
            run_job(job.pk, progress)
            job.refresh_from_db()
            progress(job.progress)
            if job.is_active:
                time.sleep(_POLL_SECONDS)
    except KeyboardInterrupt:
        # Requeuing makes the job claimable at once. The next attempt sees the cancellation, and only cleans up.
        Job.objects.filter(pk=job.pk, state__in=ACTIVE_STATES).update(cancel_requested=True, state=State.QUEUED)
        run_job(job.pk)
        raise
    if job.state != State.DONE:
        cause = Message.from_json(job.error) if job.error else Message(_("Cancelled."))
        raise InputError.from_message(cause)


def cancel_abandoned_jobs(task: str) -> None:
    """Cancel and clean up the jobs of `task` that a killed command left running. No worker may exist to do that."""
    for job in list_claimable_jobs().filter(task=task, owner=None, state=State.RUNNING):
        cancel_job(job)
        run_job(job.pk)
