"""Cancelling, retrying and monitoring jobs from their pages."""

from datetime import timedelta

from django.utils import timezone

from arsa_site.jobs import services
from arsa_site.jobs.models import MAX_ATTEMPTS, Job
from tests.arsa_site.jobs.conftest import mark_running


def test_the_owner_can_cancel_a_job_and_another_user_cannot(enqueue_test_job, calls, researcher, linguist):
    job = enqueue_test_job(owner=researcher.user)
    assert linguist.post(f"/jobs/{job.pk}/cancel/").status_code == 404
    researcher.post(f"/jobs/{job.pk}/cancel/")
    assert (services.run_inline(job).state, calls) == ("cancelled", ["clean_up"])


def test_a_retry_increases_the_attempt_limit_and_is_idempotent(enqueue_test_job, calls, researcher):
    job = enqueue_test_job(owner=researcher.user)
    mark_running(job, attempt=MAX_ATTEMPTS, heartbeat_age_seconds=60)
    assert services.run_inline(job).state == "failed"
    for _ in range(2):
        researcher.post(f"/jobs/{job.pk}/retry/")
    assert (services.run_inline(job).state, job.error, calls) == ("done", None, ["clean_up", "run"])
    researcher.post(f"/jobs/{job.pk}/retry/")
    assert (services.run_inline(job).state, calls) == ("done", ["clean_up", "run"])


def test_the_pages_and_the_health_check_report_missing_workers(enqueue_test_job, researcher):
    job = enqueue_test_job(owner=researcher.user)
    assert "No worker" not in researcher.get("/jobs/").text
    Job.objects.update(queued=timezone.now() - timedelta(minutes=1))
    assert "No worker" in researcher.get("/jobs/").text
    assert "No worker" in researcher.get(job.get_absolute_url()).text
    assert researcher.get("/health").json() == {"database": "ok", "workers": "missing"}
