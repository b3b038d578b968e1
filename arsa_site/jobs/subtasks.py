"""Distribute the work of one job among workers.

Each subtask is a `Job` with a parent, so it runs again if its worker dies. Arrays are passed in stored files.
The parent runs its own subtasks while it waits, so one worker is sufficient. Its next attempt deletes all of them.
"""

import time
import uuid
from collections.abc import Iterable, Iterator
from typing import Any

from django.conf import settings

from arsa_site.core import hooks
from arsa_site.core.arrays import Arrays
from arsa_site.core.errors import InputError
from arsa_site.core.messages import Message
from arsa_site.core.progress import Progress
from arsa_site.jobs import services
from arsa_site.jobs.execution import Attempt, JobCancelledError, Task, find_next_job_id, run_job
from arsa_site.jobs.models import Job, State
from arsa_site.storage.files import load_arrays, save_arrays

_POLL_SECONDS = 0.05


def should_distribute() -> bool:
    """Return whether a broker is configured. Otherwise there is usually one worker, which subtasks would slow down."""
    return bool(settings.ARSA_BROKER_URL)


def save_shared_arrays(attempt: Attempt, arrays: Arrays) -> str:
    """Store `arrays` until the parent job ends, and return the file name that any worker can pass to `load_arrays`."""
    return save_arrays(f"{attempt.job.cache_directory}/{uuid.uuid4().hex}.npz", arrays)


def start_subtasks(attempt: Attempt, function_name: str, argument_sets: Iterable[dict[str, Any]]) -> list[int]:
    """Enqueue one subtask per item of `argument_sets`, and return their job ids in the same order.

    `function_name` is a name in `hooks.SUBTASKS`. That function is called as `function(attempt, **arguments)` with the
    subtask's own attempt, and returns a dict of arrays.
    """
    title = Message.from_json(attempt.job.title)
    subtask_ids = []
    for arguments in argument_sets:
        with attempt.begin_transaction():
            subtask = services.enqueue_job(
                task="run_subtask",
                title=title,
                owner=None,
                parent=attempt.job,
                function=function_name,
                arguments=arguments,
            )
        subtask_ids.append(subtask.pk)
    return subtask_ids


def iter_results(attempt: Attempt, subtask_ids: list[int], progress: Progress) -> Iterator[tuple[int, Arrays]]:
    """Yield `(index in subtask_ids, arrays)` as each subtask finishes, and run unclaimed subtasks in the meantime.

    `subtask_ids` is a result of `start_subtasks`. Raise InputError if a subtask failed.
    """
    pending_indices = {subtask_id: index for index, subtask_id in enumerate(subtask_ids)}

    def report_progress(_subtask_fraction: float = 0) -> None:
        # Only finished subtasks count. Reporting during a subtask lets the parent detect its own cancellation.
        progress(1 - len(pending_indices) / len(subtask_ids))

    while pending_indices:
        report_progress()
        subtasks = attempt.job.subtasks.filter(pk__range=(subtask_ids[0], subtask_ids[-1]))
        if job_id := find_next_job_id(subtasks):
            run_job(job_id, report_progress)
        else:
            time.sleep(_POLL_SECONDS)
        for subtask in subtasks.filter(pk__gte=min(pending_indices), finished__isnull=False).order_by("pk"):
            if subtask.pk in pending_indices:
                yield pending_indices.pop(subtask.pk), _load_result(subtask)


def _load_result(subtask: Job) -> Arrays:
    """Return the arrays of a finished subtask. Raise InputError if it failed, or JobCancelledError if cancelled."""
    if subtask.error:
        raise InputError.from_message(Message.from_json(subtask.error))
    if subtask.state != State.DONE:
        raise JobCancelledError
    return load_arrays(subtask.result_url) if subtask.result_url else {}


def _run_subtask(attempt: Attempt, function: str, arguments: dict[str, Any]) -> None:
    """Call the function that `hooks.SUBTASKS` names `function`, and store its arrays as the job's result."""
    arrays = hooks.SUBTASKS.load(function)(attempt, **arguments)
    result_file_name = save_shared_arrays(attempt, arrays) if arrays else ""
    with attempt.begin_final_transaction(result_file_name):
        pass


RUN_SUBTASK = Task(_run_subtask)
