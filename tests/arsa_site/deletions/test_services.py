"""The rules of soft deletion: expiry, names, running jobs, dependent runs and child lexicons."""

from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.utils import timezone

from analysis.context import ScoringContext
from analysis.engine.presets import STANDARD
from analysis.models import Run, SavedModel
from analysis.runs import execution
from annotation.imports import review_imports
from annotation.models import Dataset, ImportBatch, Review
from arsa_site.core.errors import InputError
from arsa_site.db import bulk
from arsa_site.deletions import services
from arsa_site.deletions.models import Deletion
from arsa_site.jobs import services as jobs
from arsa_site.jobs.execution import run_job
from arsa_site.jobs.models import Job
from arsa_site.uploads import services as uploads
from lexicon.models import Lexicon
from lexicon.services import change_sets
from lexicon.services.builtin_lexicons import get_default_lexicon
from tests.arsa_site.deletions.conftest import REVIEWS_CSV, confirm_deletion


def create_child_lexicon(name, parent):
    return change_sets.create_child_lexicon(name=name, parent=parent, author=None)


def test_a_deleted_dataset_is_purged_after_30_days_and_not_before(admin, create_dataset, run_pending_jobs):
    confirm_deletion(admin, create_dataset(REVIEWS_CSV))
    other_dataset = create_dataset(REVIEWS_CSV, "Other")
    for age, expected_review_count in ((timedelta(days=29, hours=23), 4), (timedelta(days=30, minutes=1), 2)):
        Deletion.objects.update(created=timezone.now() - age)
        services.purge_expired_deletions()
        run_pending_jobs()
        assert Review.objects.count() == expected_review_count
    assert list(Dataset._base_manager.all()) == [other_dataset]
    assert not Deletion.objects.exists()


def test_an_interrupted_purge_cannot_be_restored_and_is_resumed(admin, create_dataset, run_pending_jobs, monkeypatch):
    confirm_deletion(admin, create_dataset(REVIEWS_CSV))
    monkeypatch.setattr(bulk, "CHUNK_SIZE", 1)
    deletion = Deletion.objects.get()
    job = services.start_purge(deletion=deletion, actor=admin.user)

    def cancel_halfway(fraction):
        if fraction == 0.5:
            jobs.cancel_job(job)

    run_job(job.pk, progress=cancel_halfway)
    assert Review.objects.count() == 1
    assert "or deleted it permanently" in admin.post(f"/deletions/{deletion.pk}/restore/", follow=True).text
    services.purge_expired_deletions()
    run_pending_jobs()
    assert not Review.objects.exists()
    assert not Deletion.objects.exists()


def test_the_name_and_file_of_a_deleted_dataset_can_be_reused_and_a_restore_adds_a_suffix(admin, create_dataset):
    longest_name = "N" * 120
    original = create_dataset(REVIEWS_CSV, longest_name)
    confirm_deletion(admin, original)
    replacement = create_dataset(REVIEWS_CSV, longest_name)
    admin.post(f"/deletions/{Deletion.objects.get().pk}/restore/")
    names = dict(Dataset.objects.values_list("pk", "name"))
    assert names == {original.pk: "N" * 112 + " (2)", replacement.pk: longest_name}


def test_the_form_rejects_the_name_of_an_undeleted_lexicon(admin, team_lexicon):
    form = admin.post("/lexicons/new/", {"name": team_lexicon.name, "parent": team_lexicon.pk}).context["form"]
    assert form.errors == {"__all__": ["A lexicon with this name already exists."]}


def test_the_jobs_of_a_deleted_dataset_are_cancelled_and_can_be_retried_only_after_a_restore(
    admin, create_dataset, team_lexicon, run_pending_jobs
):
    dataset = create_dataset(REVIEWS_CSV)
    other_dataset = create_dataset(REVIEWS_CSV, "Other")
    upload = uploads.store_upload(file=ContentFile("text\nجديد\n".encode(), name="more.csv"), owner=admin.user)
    import_job = review_imports.start_inferred_import(
        upload=upload, layout={}, column_names={}, label_polarities={}, owner=None, target_dataset=dataset
    )
    run_options = {"lexicon": team_lexicon, "preset": STANDARD, "method": "lexicon", "settings": {}, "owner": None}
    analysis_job = execution.start_run(dataset=dataset, **run_options)
    unrelated_job = execution.start_run(dataset=other_dataset, **run_options)
    assert list(admin.get(f"/datasets/{dataset.pk}/delete/").context["jobs"]) == [import_job, analysis_job]

    confirm_deletion(admin, dataset)
    run_pending_jobs()
    states = dict(Job.objects.values_list("pk", "state"))
    assert [states[job.pk] for job in (import_job, analysis_job, unrelated_job)] == ["cancelled", "cancelled", "done"]
    assert not ImportBatch.objects.filter(is_ready=False).exists()
    for job in (import_job, analysis_job):
        assert "which has been deleted" in admin.post(f"/jobs/{job.pk}/retry/", follow=True).text

    services.restore_target(deletion=Deletion.objects.get(), actor=admin.user)
    admin.post(f"/jobs/{analysis_job.pk}/retry/")
    run_pending_jobs()
    assert dataset.runs.filter_finished().count() == 1


def test_a_run_and_its_model_are_hidden_until_its_training_dataset_and_lexicon_are_both_restored(
    admin, demo_dataset, create_dataset
):
    training_dataset = create_dataset(REVIEWS_CSV)
    lexicon = create_child_lexicon("Child", get_default_lexicon())
    Run.objects.update(training_dataset=training_dataset, lexicon=lexicon)
    SavedModel.objects.create(run=Run.objects.get(), classes=[], review_count=1, owner=admin.user)
    for target in (training_dataset, lexicon):
        confirm_deletion(admin, target)
    for deletion in Deletion.objects.all():
        assert not Run.objects.filter_finished().exists()
        assert not SavedModel.objects.exists()
        services.restore_target(deletion=deletion, actor=admin.user)
    assert Run.objects.filter_finished().exists()
    assert SavedModel.objects.exists()


def test_a_builtin_lexicon_and_the_last_editable_lexicon_cannot_be_deleted(admin, team_lexicon):
    for lexicon in (team_lexicon.parent, team_lexicon.parent.parent):
        assert "built-in lexicon cannot be deleted" in confirm_deletion(admin, lexicon).text
    create_child_lexicon("Child", team_lexicon)
    assert "Create another lexicon first" in confirm_deletion(admin, team_lexicon).text
    sibling = create_child_lexicon("Sibling", team_lexicon.parent)
    assert "will become the default" in admin.get(f"/lexicons/{team_lexicon.pk}/delete/").text
    confirm_deletion(admin, team_lexicon)
    assert list(Lexicon.objects.filter_editable()) == [sibling] == [get_default_lexicon()]


def test_a_separately_deleted_child_is_not_restored_before_or_with_its_parent(admin, team_lexicon):
    parent = create_child_lexicon("Parent", team_lexicon)
    first_child = create_child_lexicon("First", parent)
    second_child = create_child_lexicon("Second", parent)
    child_deletion = services.delete_target(kind="lexicon", target=first_child, actor=admin.user)
    parent_deletion = services.delete_target(kind="lexicon", target=parent, actor=admin.user)
    with pytest.raises(InputError, match="Restore Parent first"):
        services.restore_target(deletion=child_deletion, actor=admin.user)
    services.restore_target(deletion=parent_deletion, actor=admin.user)
    assert list(parent.children.all()) == [second_child]


def test_a_deleted_domain_lexicon_is_replaced_and_its_restore_keeps_the_replacement(admin, demo_dataset, team_lexicon):
    def build_context():
        return ScoringContext(demo_dataset, team_lexicon)

    original = build_context().get_or_create_domain_lexicon(admin.user)
    deletion = services.delete_target(kind="lexicon", target=original, actor=admin.user)
    assert build_context().apply_domain_lexicon().lexicon == team_lexicon
    replacement = build_context().get_or_create_domain_lexicon(admin.user)
    assert replacement != original
    assert services.restore_target(deletion=deletion, actor=admin.user) == original
    assert build_context().apply_domain_lexicon().lexicon == replacement
