"""Create an import batch, publish its staged rows in one transaction, or clean it up after a failure."""

import uuid
from typing import Any, Literal

from django.db import IntegrityError, models
from django.db.models import F, Q

from annotation.campaigns.final_labels import recompute_final_labels
from annotation.campaigns.lifecycle import delete_campaign
from annotation.datasets.locks import lock_dataset
from annotation.models import Annotator, Dataset, ImportBatch, Label, Member, Review
from arsa_site.accounts.models import User
from arsa_site.core.errors import InputError
from arsa_site.core.messages import gettext_noop as _
from arsa_site.db import bulk
from arsa_site.db.locks import acquire_write_lock
from arsa_site.jobs import services as jobs
from arsa_site.uploads import services as uploads
from arsa_site.uploads.models import Upload


@acquire_write_lock("dataset names")
def create_batch(
    *, upload: Upload, owner: User | None, target_dataset: Dataset | None, **dataset_fields: Any
) -> ImportBatch:
    """Claim `upload`, and return an unpublished batch for importing it into `target_dataset`.

    If `target_dataset` is None, create a hidden dataset from `dataset_fields`, which must include `name`. Raise
    InputError if that name is in use, or if `target_dataset` has another import in progress.
    """
    uploads.claim_upload(upload)
    if target_dataset is None and Dataset.objects.filter(name=dataset_fields["name"]).exists():
        raise InputError(_("A dataset with this name already exists."))
    dataset = target_dataset or Dataset.objects.create(**dataset_fields, file_hash=upload.sha256)
    batch = ImportBatch(dataset=dataset, name=upload.name, file_hash=upload.sha256, owner=owner)
    batch.staging_dataset = None if target_dataset else dataset
    try:
        with lock_dataset(dataset.pk):  # waits for a concurrent undo
            batch.save()
    except IntegrityError as error:  # violates `unique_pending_import_batch`
        raise build_concurrent_import_error() from error
    return batch


def build_concurrent_import_error() -> InputError:
    return InputError(_("Another file is being imported into this dataset. Wait for that import to finish."))


def find_dataset_by_file_hash(upload: Upload, target_dataset: Dataset | None = None) -> Dataset | None:
    """Return a dataset into which the same file was imported, or None. `target_dataset` limits the search to itself."""
    datasets = Dataset.objects.filter(Q(file_hash=upload.sha256) | Q(import_batches__file_hash=upload.sha256))
    if target_dataset:
        datasets = datasets.filter(pk=target_dataset.pk)
    return datasets.first()


def get_previous_label_mapping(dataset: Dataset | None) -> dict[str, str]:
    """Return the polarity of each label value in the files imported into `dataset`. Later files take precedence."""
    if dataset is None:
        return {}
    batches = dataset.import_batches.filter(is_ready=True).order_by("pk")
    return {value: polarity for batch in batches for value, polarity in batch.label_polarities.items()}


def create_hidden_dataset() -> Dataset:
    """Create an unpublished dataset with a random name, to contain reviews that are being added or removed."""
    return Dataset.objects.create(name=uuid.uuid4().hex)


def publish_batch(batch: ImportBatch, staging_dataset: Dataset | None) -> None:
    """Make the staged reviews and review updates of `batch` visible.

    Call this in the job's final transaction, with the dataset locked. `staging_dataset` has the review count, columns
    and scheme that staging set on it without saving. It is None if the batch adds only labels.
    """
    dataset = Dataset.objects.get(pk=batch.dataset_id)
    batch.review_count_before = dataset.review_count
    batch.columns_before = dataset.columns
    batch.added_count = staging_dataset.review_count if staging_dataset else 0
    batch.staging_dataset = None
    batch.is_ready = True
    batch.save()
    if staging_dataset is None:
        return
    if staging_dataset.pk == dataset.pk:  # the first import stages its reviews in the new dataset itself
        staging_dataset.is_ready = True
        staging_dataset.save()
        return
    if dataset.scheme_id not in (None, staging_dataset.scheme_id):
        _migrate_imported_labels(dataset, staging_dataset)
    staging_dataset.reviews.update(dataset=dataset, number=F("number") + dataset.review_count)
    Dataset.objects.filter(pk=staging_dataset.pk).delete()
    record_dataset_change(
        dataset,
        review_count=dataset.review_count + staging_dataset.review_count,
        columns=staging_dataset.columns,
        scheme=staging_dataset.scheme,
    )
    apply_review_updates(batch, "after")


def record_dataset_change(dataset: Dataset, **fields: Any) -> None:
    """Update `fields` in the row of `dataset`, and invalidate its cached values and its duplicate search."""
    Dataset.objects.filter(pk=dataset.pk).update(
        **fields,
        labels_version=F("labels_version") + 1,
        texts_version=F("texts_version") + 1,
        duplicates_searched_at=None,
    )


def _migrate_imported_labels(dataset: Dataset, staging_dataset: Dataset) -> None:
    """Replace the imported labels of `dataset` with the labels of the same names in the scheme of `staging_dataset`.

    That scheme is a superset, chosen because the file has a label that the dataset's scheme lacks.
    """
    new_label_ids = dict(Label.objects.filter(scheme=staging_dataset.scheme_id).values_list("name", "pk"))
    for name, old_label_id in Label.objects.filter(scheme=dataset.scheme_id).values_list("name", "pk"):
        new_label_id = new_label_ids[name]
        dataset.reviews.filter(label=old_label_id, label_source=dataset.imported_label_source).update(
            label=new_label_id
        )
        dataset.reviews.filter(imported_label=old_label_id).update(imported_label=new_label_id)


def apply_review_updates(batch: ImportBatch, state: Literal["before", "after"]) -> None:
    """Write the `state` field of each `ReviewUpdate` of `batch` to its review: "after" applies, "before" reverts."""
    labels = Label.objects.filter(scheme__in=Dataset.objects.filter(pk=batch.dataset_id).values("scheme"))
    label_ids = dict(labels.values_list("name", "pk"))
    for update_ids in bulk.iter_chunks(list(batch.review_updates.values_list("pk", flat=True))):
        updates = list(batch.review_updates.filter(pk__in=update_ids))
        rows = []
        for update in updates:
            label_name, extra = getattr(update, state)
            rows.append((label_ids.get(label_name), bulk.as_json(extra), update.review_id))
        bulk.update_rows(Review, ("imported_label_id", "extra"), rows)
        relabelled_ids = [update.review_id for update in updates if update.before[0] != update.after[0]]
        recompute_final_labels(relabelled_ids)
    superseded_ids = batch.review_updates.filter(supersedes=True).values("review")
    Review.objects.filter(pk__in=superseded_ids).update(set_aside=state == "after")


def list_created_rows(batch: ImportBatch) -> list[models.Model]:
    """Return the rows that `clean_up_batch` deletes, and that a retry of the job must therefore recreate."""
    return [row for row in (batch.staging_dataset, batch.campaign, batch) if row]


def clean_up_batch(batch_id: int, upload_id: int, **other_params: object) -> None:
    """Delete the rows of a failed or cancelled import, and release its upload for a retry."""
    if batch := ImportBatch.objects.filter(pk=batch_id, is_ready=False).first():
        bulk.delete_rows(batch.review_updates.all())
        delete_hidden_rows(batch.staging_dataset_id, batch.campaign_id)
        ImportBatch.objects.filter(pk=batch_id).delete()
    uploads.release_upload(upload_id)


def prepare_batch_retry(dataset_id: int, batch_id: int, upload_id: int, **other_params: object) -> None:
    """Reclaim the upload of an import that is retried.

    Raise InputError if the dataset has a later batch, since its batches must be published in the order of their IDs.
    """
    if ImportBatch.objects.filter(dataset=dataset_id, pk__gt=batch_id).exists():
        raise jobs.build_stale_job_error()
    uploads.reclaim_upload(upload_id)


def delete_hidden_rows(dataset_id: int | None, campaign_id: int | None) -> None:
    """Delete a hidden campaign and a hidden dataset, and the imported annotators that no other campaign uses."""
    if campaign_id:
        annotator_ids = list(Member.objects.filter(campaign=campaign_id).values_list("annotator", flat=True))
        delete_campaign(campaign_id)
        imported_annotators = Annotator.objects.filter(pk__in=annotator_ids, user=None)
        imported_annotators.exclude(pk__in=Member.objects.values("annotator")).delete()
    if dataset_id:
        bulk.delete_rows(Review.objects.filter(dataset=dataset_id))
        Dataset.objects.filter(pk=dataset_id).delete()
