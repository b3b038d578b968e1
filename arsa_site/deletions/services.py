"""Soft-delete, restore and purge datasets and lexicons. To purge a target is to delete its rows permanently."""

import time
from contextlib import suppress
from typing import Any

from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils import timezone

from arsa_site.accounts.models import User
from arsa_site.audit import log
from arsa_site.audit.models import Action
from arsa_site.core.errors import InputError
from arsa_site.core.messages import Message
from arsa_site.core.messages import gettext_noop as _
from arsa_site.db.locks import acquire_write_lock
from arsa_site.db.unique_names import generate_unique_name
from arsa_site.deletions.cascade import delete_with_dependents
from arsa_site.deletions.models import RETENTION_PERIOD, Deletion
from arsa_site.deletions.targets import DeletionTarget, get_deletion_target
from arsa_site.jobs import services as jobs
from arsa_site.jobs.execution import Attempt, Task
from arsa_site.jobs.models import Job

# All targets share one lock, because they affect each other through unique names and parent lexicons.
_LOCK_NAME = "deletions"
_JOB_POLL_SECONDS = 0.2


@acquire_write_lock(_LOCK_NAME)
def delete_target(*, kind: str, target: Any, actor: User) -> Deletion:
    """Soft-delete the dataset or lexicon `target` and its descendants, and cancel the jobs that use them.

    Their names can be reused immediately. Raise InputError if `target` is already deleted or must not be deleted.
    """
    deletion_target = get_deletion_target(kind, target.pk)
    undeleted_rows = _list_undeleted_rows(deletion_target)
    if not undeleted_rows.filter(pk=target.pk).exists():
        raise InputError(_("Another user has already deleted this item."))
    if error := deletion_target.get_delete_error():
        raise InputError.from_message(error)
    deletion = Deletion.objects.create(kind=kind, target_id=target.pk, name=target.name, deleted_by=actor)
    # A running job locks its own row and then the target. Locking in the same order prevents a deadlock.
    for job in deletion_target.list_active_jobs():
        jobs.cancel_job(job)
    with deletion_target.acquire_lock():
        undeleted_rows.update(deletion=deletion)
    _record_audit_event(Action.DELETE, deletion, actor)
    return deletion


@acquire_write_lock(_LOCK_NAME)
def restore_target(*, deletion: Deletion, actor: User) -> Any:
    """Undo `deletion`, and return the restored dataset or lexicon. A name that is in use gets a numeric suffix.

    Raise InputError if `deletion` is already undone, its purge has started, or the target's parent is deleted.
    """
    deletion_target = get_deletion_target(deletion.kind, deletion.target_id)
    if not Deletion.objects.filter(pk=deletion.pk, is_final=False).exists():
        raise InputError(_("Another user has already restored this item or deleted it permanently."))
    if error := deletion_target.get_restore_error():
        raise InputError.from_message(error)
    model = deletion_target.model
    deleted_rows = deletion_target.list_with_descendants().filter(deletion=deletion).order_by("pk")
    for pk, name in deleted_rows.values_list("pk", "name"):
        model._base_manager.filter(pk=pk).update(deletion=None, name=generate_unique_name(model, name))
    _record_audit_event(Action.RESTORE, deletion, actor)
    Deletion.objects.filter(pk=deletion.pk).delete()
    return model.objects.get(pk=deletion_target.pk)


@acquire_write_lock(_LOCK_NAME)
def start_purge(*, deletion: Deletion, actor: User | None) -> Job:
    """Mark `deletion` as final, and return the job that purges its target. `actor` is None for an automatic purge.

    The deletions of descendants that were deleted separately become final too. Raise InputError if `deletion` is
    already undone or purged.
    """
    deletion_target = get_deletion_target(deletion.kind, deletion.target_id)
    if not Deletion.objects.filter(pk=deletion.pk).exists():
        raise InputError(_("Another user has already restored this item or deleted it permanently."))
    affected_ids = deletion_target.list_with_descendants().values("deletion")
    for affected_deletion in Deletion.objects.filter(pk__in=affected_ids, is_final=False).order_by("pk"):
        Deletion.objects.filter(pk=affected_deletion.pk).update(is_final=True)
        _record_audit_event(Action.REMOVE, affected_deletion, actor)
    title = Message(_("Delete %(name)s permanently"), {"name": deletion.name})
    return jobs.enqueue_unique_job(task="purge_deletion", title=title, owner=actor, deletion_id=deletion.pk)


def purge_expired_deletions() -> None:
    """Start a purge of each expired deletion, and of each one whose purge failed or was cancelled. It runs hourly."""
    is_expired = Q(created__lt=timezone.now() - RETENTION_PERIOD)
    for deletion in Deletion.objects.filter(Q(is_final=True) | is_expired).order_by("pk"):
        with suppress(InputError):  # a user restored the target after the query
            start_purge(deletion=deletion, actor=None)


def reject_retry_if_deleted(job: Job) -> None:
    """Raise InputError if `job` uses a deleted dataset or lexicon. `retry_job` calls this after it requeues `job`."""
    for deletion in Deletion.objects.order_by("pk"):
        active_jobs = get_deletion_target(deletion.kind, deletion.target_id).list_active_jobs()
        if active_jobs.filter(pk=job.pk).exists():
            raise InputError(_("This job requires %(name)s, which has been deleted."), name=deletion.name)


def _list_undeleted_rows(deletion_target: DeletionTarget) -> QuerySet[Any]:
    """Return the target and its descendants, except those that are deleted or whose import has not finished."""
    return deletion_target.list_with_descendants().filter(deletion=None, is_ready=True)


def _record_audit_event(action: Action, deletion: Deletion, actor: User | None) -> None:
    target_url = reverse(deletion.kind, args=[deletion.target_id])  # each kind is also the URL name of its detail page
    log.record_event(action, deletion, actor=actor, source=target_url)


def _purge_deletion(attempt: Attempt, deletion_id: int) -> None:
    """Permanently delete the target of `deletion_id` with its dependents, and then their `Deletion` rows."""
    purged_deletions = Deletion.objects.none()
    if deletion := Deletion.objects.filter(pk=deletion_id).first():  # the purge of a parent lexicon may have deleted it
        deletion_target = get_deletion_target(deletion.kind, deletion.target_id)
        _stop_active_jobs(attempt, deletion_target)
        if undeleted_child := _list_undeleted_rows(deletion_target).first():  # created concurrently with the deletion
            raise InputError(
                _("The lexicon %(name)s is based on this one. Delete it first."), name=undeleted_child.name
            )
        affected_ids = deletion_target.list_with_descendants().values_list("deletion", flat=True)
        purged_deletions = Deletion.objects.filter(pk__in=[deletion_id, *affected_ids])
        deletion_target.delete_caches()
        _delete_target_rows(attempt, deletion_target)
    with attempt.begin_final_transaction(reverse("deletions")):
        purged_deletions.delete()


def _stop_active_jobs(attempt: Attempt, deletion_target: DeletionTarget) -> None:
    """Cancel the jobs that use the target and wait until they end, so that they clean up while its rows still exist."""
    while job := deletion_target.list_active_jobs().first():
        jobs.cancel_job(job)
        if jobs.run_inline(job).is_active:  # another worker is running it
            time.sleep(_JOB_POLL_SECONDS)
        attempt.report_progress(0)


def _delete_target_rows(attempt: Attempt, deletion_target: DeletionTarget) -> None:
    """Delete the target and its dependents. Progress is the deleted fraction of its rows in the largest tables."""
    row_counts = {rows.model: rows.count() for rows in deletion_target.list_progress_querysets()}
    total_row_count = max(sum(row_counts.values()), 1)
    deleted_row_count = 0
    for chunk in delete_with_dependents(deletion_target.list_with_descendants(), attempt.begin_transaction):
        if chunk.model in row_counts:
            deleted_row_count += chunk.row_count
        attempt.report_progress(deleted_row_count / total_row_count)


PURGE_DELETION = Task(_purge_deletion)
