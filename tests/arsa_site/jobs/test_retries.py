"""Retrying the jobs whose cleanup deletes the rows that were created for them."""

import pytest
from django.core.files.base import ContentFile
from django.urls import reverse

from analysis.engine.presets import STANDARD
from analysis.models import Run
from analysis.runs import execution
from annotation.campaigns import lifecycle
from annotation.datasets import schemes
from annotation.imports import review_imports
from annotation.models import Campaign, Dataset
from arsa_site.accounts import tokens
from arsa_site.accounts.models import Role, User
from arsa_site.core import hooks
from arsa_site.core.errors import InputError
from arsa_site.core.messages import Message
from arsa_site.jobs import services as jobs
from arsa_site.uploads import services as uploads
from arsa_site.uploads.models import Upload
from lexicon.models import Lexicon
from lexicon.services import imports as lexicon_imports
from lexicon.services import revisions

REVIEWS_CSV = "text,label\nالأكل لذيذ,positive\nالخدمة سيئة,negative\n"
STALE_JOB_MESSAGE = "the data it uses has changed"


@pytest.fixture
def cancel_job(run_pending_jobs):
    """A function that cancels a queued job, runs its cleanup, and returns the job."""

    def cancel_and_clean_up(job):
        jobs.cancel_job(job)
        run_pending_jobs()
        job.refresh_from_db()
        assert job.state == "cancelled"
        return job

    return cancel_and_clean_up


@pytest.fixture
def start_import(admin):
    """A function that enqueues an import of the CSV text `content`, and returns the job."""

    def enqueue_import(content=REVIEWS_CSV, **options):
        upload = uploads.store_upload(file=ContentFile(content.encode(), name="a.csv"), owner=admin.user)
        return review_imports.start_inferred_import(
            upload=upload, layout={}, column_names={}, label_polarities={}, owner=admin.user, **options
        )

    return enqueue_import


def test_a_review_import_a_campaign_and_a_run_can_be_retried(
    start_import, cancel_job, run_pending_jobs, annotator, team_lexicon
):
    import_job = cancel_job(start_import(name="Shop", terms="Internal"))
    assert not Dataset.objects.exists()
    jobs.retry_job(import_job, actor=None)
    run_pending_jobs()
    dataset = Dataset.objects.filter_ready().get(name="Shop", terms="Internal", review_count=2)
    assert not Upload.objects.exists()

    campaign = Campaign(dataset=dataset, name="First", scheme=schemes.get_builtin_scheme("two"), overlap=2)
    campaign_job = lifecycle.start_campaign(
        campaign=campaign, users=[annotator.user], filters={}, gold_count=0, owner=None
    )
    cancel_job(campaign_job)
    run_job = execution.start_run(
        dataset=dataset, lexicon=team_lexicon, preset=STANDARD, method="lexicon", settings={}, owner=None
    )
    cancel_job(run_job)
    assert not Campaign.objects.exists()
    assert not Run.objects.exists()

    jobs.retry_job(campaign_job, actor=None)
    jobs.retry_job(run_job, actor=None)
    run_pending_jobs()
    assert Campaign.objects.filter_ready().get(required_label_count=4).members.get().annotator.user == annotator.user
    assert Run.objects.filter_finished().get().predictions.count() == 2


def test_a_lexicon_import_can_be_retried(cancel_job, run_pending_jobs, admin):
    upload = uploads.store_upload(file=ContentFile("term,score\nمزنبق,-3\n".encode(), name="a.csv"), owner=admin.user)
    job = lexicon_imports.start_inferred_import(
        upload=upload, layout={}, column_names={}, name="Words", owner=admin.user
    )
    jobs.retry_job(cancel_job(job), actor=None)
    run_pending_jobs()
    snapshot = revisions.load_current_snapshot(Lexicon.objects.get(name="Words"))
    assert "مزنبق" in {entry.term for entry in snapshot.entries.values()}


def test_a_retry_is_rejected_after_a_name_conflict_a_later_import_or_a_deleted_upload(
    start_import, cancel_job, run_pending_jobs
):
    name_conflict_job = cancel_job(start_import(name="Shop"))
    start_import(name="Shop")
    run_pending_jobs()

    append_options = {"content": "text\nمكان جميل\n", "target_dataset": Dataset.objects.get()}
    earlier_append_job = cancel_job(start_import(**append_options))
    start_import(**append_options)
    run_pending_jobs()
    for job in (name_conflict_job, earlier_append_job):
        with pytest.raises(InputError, match=STALE_JOB_MESSAGE):
            jobs.retry_job(job, actor=None)

    deleted_upload_job = cancel_job(start_import(name="Other"))
    uploads.discard_upload(deleted_upload_job.params["upload_id"])
    with pytest.raises(InputError, match="no longer on the server"):
        jobs.retry_job(deleted_upload_job, actor=None)
    run_pending_jobs()
    assert [dataset.review_count for dataset in Dataset.objects.all()] == [3]


@pytest.mark.parametrize("row_change", [{"model": "annotation.unknown"}, {"fields": {"unknown": 1}}])
def test_a_retry_is_rejected_if_a_created_row_does_not_match_its_model(start_import, cancel_job, caplog, row_change):
    job = cancel_job(start_import(name="Shop"))
    job.created_rows[-1] |= row_change
    with pytest.raises(InputError, match=STALE_JOB_MESSAGE):
        jobs.retry_job(job, actor=None)
    job.refresh_from_db()
    assert job.state == "cancelled"
    assert not Dataset.objects.exists()
    assert "a data migration is missing" in caplog.text


def demote_to_researcher(user):
    user.roles = [Role.RESEARCHER]
    user.save()


@pytest.mark.parametrize("interface", ["page", "api"])
def test_a_demoted_admin_cannot_retry_an_import(start_import, cancel_job, run_pending_jobs, admin, interface):
    job = cancel_job(start_import(name="Shop"))
    demote_to_researcher(admin.user)
    if interface == "page":
        response = admin.post(reverse("retry_job", args=[job.pk]), follow=True)
    else:
        headers = {"Authorization": f"Bearer {tokens.issue_token(user=admin.user, name='test')}"}
        response = admin.post(f"/api/v1/jobs/{job.pk}/retry/", headers=headers)
    assert "no longer has permission" in response.text
    run_pending_jobs()
    assert not Dataset.objects.exists()


@pytest.mark.parametrize("change", [{"is_admin": False}, {"is_active": False}])
def test_a_queued_job_fails_if_its_owner_loses_permission_and_another_admin_can_retry_it(
    start_import, run_pending_jobs, admin, create_user_client, change
):
    job = start_import(name="Shop")
    User.objects.filter(pk=admin.user.pk).update(**change)
    run_pending_jobs()
    job.refresh_from_db()
    assert (job.state, Dataset.objects.count()) == ("failed", 0)
    assert str(Message.from_json(job.error)) == "admin no longer has permission to run this job."

    other_admin = create_user_client("admin", name="other")
    other_admin.post(reverse("retry_job", args=[job.pk]))
    run_pending_jobs()
    job.refresh_from_db()
    assert (job.state, job.owner, Dataset.objects.get().review_count) == ("done", other_admin.user, 2)


def test_only_maintenance_tasks_and_those_that_finish_a_committed_change_require_no_role():
    maintenance_tasks = {"compute_agreement", "load_demo", "rerank_campaign", "run_subtask"}
    finishing_tasks = {"purge_deletion", "purge_import", "raise_overlap"}
    assert {name for name in hooks.TASKS if not hooks.TASKS.load(name).roles} == maintenance_tasks | finishing_tasks
