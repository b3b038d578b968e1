"""A task that only records its calls, and helpers to put its jobs into a given state."""

from datetime import timedelta

import pytest
from django.utils import timezone

from arsa_site.core import hooks
from arsa_site.core.errors import InputError
from arsa_site.core.messages import Message
from arsa_site.jobs import services
from arsa_site.jobs.execution import Task
from arsa_site.jobs.models import Job

_recorded_calls = []


def _run_recording_task(attempt, failure):
    _recorded_calls.append("run")
    if failure == "input error":
        raise InputError("Row %(row)s is invalid.", row=7)
    if failure == "unexpected error":
        raise OSError("No space left on device")
    with attempt.begin_final_transaction("/result/"):
        pass


def record_periodic_task():
    _recorded_calls.append("periodic task")


RECORDING_TASK = Task(_run_recording_task, clean_up=lambda failure: _recorded_calls.append("clean_up"))


@pytest.fixture
def calls():
    """The names of the task functions that were called during the test, in order."""
    _recorded_calls.clear()
    return _recorded_calls


@pytest.fixture
def enqueue_test_job(db, calls, monkeypatch):
    """A function that enqueues a job of the recording task, which raises the exception that `failure` names."""
    monkeypatch.setitem(hooks.TASKS.import_paths, "test", f"{__name__}:RECORDING_TASK")

    def enqueue_job(failure="", owner=None):
        return services.enqueue_job(task="test", title=Message("A test"), owner=owner, failure=failure)

    return enqueue_job


def mark_running(job, *, attempt, heartbeat_age_seconds):
    """Update `job` as if another worker had claimed it, and last sent a heartbeat `heartbeat_age_seconds` ago."""
    heartbeat = timezone.now() - timedelta(seconds=heartbeat_age_seconds)
    Job.objects.filter(pk=job.pk).update(state="running", attempt=attempt, heartbeat=heartbeat)
    job.refresh_from_db()
