"""The worker's main loop."""

import sys

import pytest

from arsa_site.core import hooks
from arsa_site.jobs import worker_loop


def test_a_worker_runs_the_periodic_tasks_and_the_jobs_and_restarts_when_idle(enqueue_test_job, calls, monkeypatch):
    # `open` raises TypeError without arguments, which must not prevent the next periodic task.
    import_paths = {"failing": "builtins:open", "succeeding": "tests.arsa_site.jobs.conftest:record_periodic_task"}
    monkeypatch.setattr(hooks.PERIODIC_TASKS, "import_paths", import_paths)
    monkeypatch.setattr(worker_loop, "IDLE_RESTART_SECONDS", 0.05)
    monkeypatch.setattr(worker_loop, "_restart_process", sys.exit)
    enqueue_test_job()
    with pytest.raises(SystemExit):
        worker_loop.run_loop(worker_loop.drain_queue, poll_seconds=0.01)
    assert calls == ["periodic task", "run"]
