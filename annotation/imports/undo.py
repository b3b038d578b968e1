"""Undo a dataset's latest import: hide its rows in one transaction, then delete them in a job."""

import uuid
from typing import Any

from django.db import models
from django.urls import reverse

from annotation.campaigns.final_labels import VoteResult, recompute_final_labels
from annotation.datasets.locks import lock_dataset
from annotation.imports import batches
from annotation.models import Campaign, Dataset, Decision, ImportBatch, Item, LabelIssue, ReviewFlag
from arsa_site.accounts.models import User
from arsa_site.audit import log
from arsa_site.audit.models import Action
from arsa_site.core.errors import InputError
from arsa_site.core.messages import Message
from arsa_site.core.messages import gettext_noop as _
from arsa_site.db import bulk
from arsa_site.deletions.targets import get_deletion_target
from arsa_site.jobs import services as jobs
from arsa_site.jobs.execution import Attempt, Task
from arsa_site.jobs.models import Job

# Every label import enqueues an agreement job, which must not prevent undoing that import.
_NON_BLOCKING_TASKS = ["compute_agreement"]


def get_undo_error(batch: ImportBatch) -> InputError | None:
    """Return the reason why `batch` cannot be undone, or None. An undo must never delete work done since the import."""
    if later_batch := batch.dataset.import_batches.filter(pk__gt=batch.pk).last():
        if not later_batch.is_ready:
            return batches.build_concurrent_import_error()
        return InputError(_("Undo the later import of %(name)s first."), name=later_batch.name)
    active_jobs = get_deletion_target("dataset", batch.dataset_id).list_active_jobs()
    if active_jobs.exclude(task__in=_NON_BLOCKING_TASKS).exists():
        return InputError(_("A job is running on this dataset. Wait for it to finish."))
    if _has_dependent_rows(batch):
        return InputError(
            _("This import cannot be undone, because a campaign, decision, run or release uses its reviews.")
        )
    return None


def _has_dependent_rows(batch: ImportBatch) -> bool:
    """Return whether a row that `batch` did not create refers to the reviews or the dataset that it created."""
    added_reviews = batch.dataset.reviews.filter(number__gt=batch.review_count_before)
    querysets: list[models.QuerySet[Any]] = [
        Item.objects.filter(review__in=added_reviews).exclude(campaign=batch.campaign_id or 0),
        Decision.objects.filter(review__in=added_reviews),
        ReviewFlag.objects.filter(review__in=added_reviews),
        *_list_protected_references(added_reviews),
    ]
    if not batch.review_count_before:
        querysets += _list_protected_references(Dataset.objects.filter(pk=batch.dataset_id))
    return any(queryset.exists() for queryset in querysets)


def _list_protected_references(rows: models.QuerySet[Any]) -> list[models.QuerySet[Any]]:
    """Return a queryset of the referring rows for each PROTECT foreign key to `rows`.

    The keys are found by introspection, since some belong to apps that this one must not import.
    """
    return [
        relation.field.model._base_manager.filter(**{f"{relation.field.name}__in": rows})
        for relation in rows.model._meta.get_fields(include_hidden=True)
        if isinstance(relation, models.ForeignObjectRel) and relation.on_delete is models.PROTECT
    ]


def undo_batch(*, batch: ImportBatch, actor: User | None) -> Job:
    """Revert `batch` immediately, and return the job that deletes its rows.

    Undoing a dataset's first import removes the dataset. Raise InputError if `batch` cannot be undone.
    """
    with lock_dataset(batch.dataset_id):
        dataset = Dataset.objects.get(pk=batch.dataset_id)
        if error := get_undo_error(batch):
            raise error
        if batch.campaign:
            _hide_campaign(batch.campaign, batch.review_count_before)
        if batch.review_count_before:
            hidden_dataset = _revert_reviews(dataset, batch)
            result_url = dataset.get_absolute_url()
        else:
            Dataset.objects.filter(pk=dataset.pk).update(is_ready=False, name=uuid.uuid4().hex, file_hash="")
            hidden_dataset = dataset
            result_url = reverse("datasets")
        deleted_count, _counts_by_model = ImportBatch.objects.filter(pk=batch.pk).delete()
        if not deleted_count:
            raise InputError(_("Another user has already undone this import."))
        log.record_event(Action.UNDO_IMPORT, f"{dataset}: {batch}", actor=actor)
        return jobs.enqueue_job(
            task="purge_import",
            title=Message(_("Undo the import of %(name)s"), {"name": batch.name}),
            owner=actor,
            hidden_dataset_id=hidden_dataset.pk,
            hidden_campaign_id=batch.campaign_id,
            result_url=result_url,
        )


def _hide_campaign(campaign: Campaign, review_count_before: int) -> None:
    """Hide an imported `campaign`, and revert the final labels of the reviews numbered up to `review_count_before`."""
    Campaign.objects.filter(pk=campaign.pk).update(state=Campaign.State.PREPARING, file_hash="")
    campaign.items.update(**VoteResult()._asdict())
    review_ids = campaign.items.filter(review__number__lte=review_count_before).values_list("review", flat=True)
    for chunk in bulk.iter_chunks(list(review_ids)):
        recompute_final_labels(chunk)


def _revert_reviews(dataset: Dataset, batch: ImportBatch) -> Dataset:
    """Restore `dataset` to its state before `batch`, and return a hidden dataset with the reviews that it added."""
    hidden_dataset = batches.create_hidden_dataset()
    added_reviews = dataset.reviews.filter(number__gt=batch.review_count_before)
    LabelIssue.objects.filter(review__in=added_reviews).delete()
    added_reviews.update(dataset=hidden_dataset)
    batches.apply_review_updates(batch, "before")
    batches.record_dataset_change(dataset, review_count=batch.review_count_before, columns=batch.columns_before)
    return hidden_dataset


def _purge_import(attempt: Attempt, hidden_dataset_id: int, hidden_campaign_id: int | None, result_url: str) -> None:
    """Delete the rows that `undo_batch` hid."""
    batches.delete_hidden_rows(hidden_dataset_id, hidden_campaign_id)
    with attempt.begin_final_transaction(result_url):
        pass


def _clean_up_purge(hidden_dataset_id: int, hidden_campaign_id: int | None, **other_params: object) -> None:
    """Finish the deletion after the job failed or was cancelled, since nothing else refers to the hidden rows."""
    batches.delete_hidden_rows(hidden_dataset_id, hidden_campaign_id)


PURGE_IMPORT = Task(_purge_import, _clean_up_purge)
