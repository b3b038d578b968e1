"""Claiming a job, heartbeat timeouts, and failures."""

import pytest

from arsa_site.jobs import services
from arsa_site.jobs.execution import Attempt, AttemptSupersededError, run_job
from arsa_site.jobs.models import MAX_ATTEMPTS, Job
from tests.arsa_site.jobs.conftest import mark_running


def test_a_job_that_is_delivered_twice_runs_once(enqueue_test_job, calls):
    job = services.run_inline(enqueue_test_job())
    run_job(job.pk)
    assert (job.state, job.progress, calls) == ("done", 1, ["run"])


@pytest.mark.parametrize(("failure", "cause"), [("input error", "is invalid"), ("unexpected error", "No space left")])
def test_a_failed_job_cleans_up_and_shows_the_cause(enqueue_test_job, calls, researcher, failure, cause):
    job = services.run_inline(enqueue_test_job(failure, researcher.user))
    assert (job.state, calls) == ("failed", ["run", "clean_up"])
    assert cause in researcher.get(job.get_absolute_url()).text


def test_a_job_with_a_recent_heartbeat_is_not_claimed(enqueue_test_job, calls):
    job = enqueue_test_job()
    mark_running(job, attempt=1, heartbeat_age_seconds=2)
    assert (services.run_inline(job).state, calls) == ("running", [])


def test_a_timed_out_job_is_claimed_again_and_the_superseded_attempt_cannot_write(enqueue_test_job):
    job = enqueue_test_job()
    mark_running(job, attempt=1, heartbeat_age_seconds=60)
    superseded_attempt = Attempt(Job.objects.get())
    assert (services.run_inline(job).state, job.attempt) == ("done", 2)
    with pytest.raises(AttemptSupersededError), superseded_attempt.begin_transaction():
        pass


def test_a_job_fails_without_running_after_its_last_attempt_times_out(enqueue_test_job, calls):
    job = enqueue_test_job()
    mark_running(job, attempt=MAX_ATTEMPTS, heartbeat_age_seconds=60)
    assert (services.run_inline(job).state, calls) == ("failed", ["clean_up"])
