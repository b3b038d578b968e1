"""A job that distributes its work as subtasks, run by a single worker."""

import numpy as np
import pytest

from arsa_site.core import hooks
from arsa_site.core.errors import InputError
from arsa_site.core.messages import Message
from arsa_site.jobs import services, subtasks
from arsa_site.jobs.execution import Task
from arsa_site.jobs.models import Job

collected_results = []


def compute_square(attempt, number):
    if number < 0:
        raise InputError("Row %(row)s is invalid.", row=number)
    return {"square": np.array(number**2)}


def collect_squares(attempt, numbers):
    subtask_ids = subtasks.start_subtasks(attempt, "compute_square", [{"number": number} for number in numbers])
    results = subtasks.iter_results(attempt, subtask_ids, attempt.report_progress)
    collected_results.append({index: int(arrays["square"]) for index, arrays in results})
    with attempt.begin_final_transaction("/result/"):
        pass


COLLECT_SQUARES = Task(collect_squares)


@pytest.fixture
def run_parent_job(db, monkeypatch, settings):
    """A function that runs a job with one subtask per number, and asserts that no subtask or shared file remains."""
    monkeypatch.setitem(hooks.TASKS.import_paths, "collect_squares", f"{__name__}:COLLECT_SQUARES")
    monkeypatch.setitem(hooks.SUBTASKS.import_paths, "compute_square", f"{__name__}:compute_square")
    collected_results.clear()

    def run_job(numbers):
        job = services.enqueue_job(task="collect_squares", title=Message("Squares"), owner=None, numbers=numbers)
        services.run_inline(job)
        assert Job.objects.count() == 1
        assert not list(settings.MEDIA_ROOT.rglob("*.npz"))
        return job

    return run_job


def test_the_parent_runs_its_own_subtasks_and_receives_their_results_by_index(run_parent_job):
    assert run_parent_job([3, 4]).state == "done"
    assert collected_results == [{0: 9, 1: 16}]


def test_a_failed_subtask_fails_the_parent_with_the_same_message(run_parent_job):
    job = run_parent_job([3, -1, 4])
    assert (job.state, collected_results) == ("failed", [])
    assert str(Message.from_json(job.error)) == "Row -1 is invalid."
