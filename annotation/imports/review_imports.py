"""Import a review file into a new or existing dataset. Its reviews are staged, then published in one transaction."""

import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, NamedTuple

from django.db import transaction
from django.urls import reverse

from annotation.datasets.locks import lock_dataset
from annotation.imports import bad_rows, batches, import_files, label_imports, review_reader, staging
from annotation.imports.import_files import ImportFile
from annotation.imports.review_reader import ReviewColumns, ReviewFile
from annotation.models import Dataset, ImportBatch
from arsa_site.accounts.access import ADMIN_ROLES
from arsa_site.accounts.models import User
from arsa_site.core.errors import InputError
from arsa_site.core.messages import Message
from arsa_site.core.messages import gettext_noop as _
from arsa_site.db import bulk
from arsa_site.jobs import services as jobs
from arsa_site.jobs.execution import Attempt, Task
from arsa_site.jobs.models import Job
from arsa_site.tables.reader import TableLayout, open_table
from arsa_site.uploads import services as uploads
from arsa_site.uploads.models import Upload

PREVIEW_TIMEOUT_SECONDS = 0.3


class LabelPreview(NamedTuple):
    """The label values in the rows that a preview read."""

    value_counts: Counter[str]
    is_complete: bool  # whether the preview read the whole file


def count_preview_labels(file: ReviewFile) -> LabelPreview:
    """Count the label values of `file`, stopping after `PREVIEW_TIMEOUT_SECONDS`.

    Raise InputError if there are more than `MAX_LABELS` distinct values.
    """
    value_counts: Counter[str] = Counter()
    deadline = time.monotonic() + PREVIEW_TIMEOUT_SECONDS
    for chunk in bulk.iter_chunks(file.iter_rows()):
        value_counts.update(row.label for row in chunk)
        review_reader.validate_label_count(value_counts)
        if time.monotonic() > deadline and len(chunk) == bulk.CHUNK_SIZE:  # a shorter chunk is the last one
            return LabelPreview(value_counts, is_complete=False)
    return LabelPreview(value_counts, is_complete=True)


@transaction.atomic
def start_import(
    *,
    upload: Upload,
    layout: TableLayout,
    columns: ReviewColumns,
    label_polarities: Mapping[str, str],
    owner: User | None,
    target_dataset: Dataset | None = None,
    update_existing: bool = False,
    import_annotators: bool = True,
    **dataset_fields: Any,
) -> Job:
    """Create an import batch for `upload`, and return the job that imports it.

    - `layout` contains keyword arguments of `open_table`.
    - `label_polarities` maps values of the label column to polarities, or to "" for no label. It overrides the
      inference.
    - `target_dataset` is the dataset to add to. If it is None, a dataset is created from `dataset_fields`.
    - `update_existing` matches the rows to the reviews of `target_dataset` by ID, and updates them.
    - `import_annotators` imports the annotators' labels as a campaign, if the file has any.

    Raise InputError if a required column is missing, or if the same file would be added to `target_dataset` twice.
    """
    if update_existing and (target_dataset is None or columns.id is None):
        raise InputError(_("Updating reviews requires an existing dataset and an ID column."))
    if columns.text is None and not update_existing:
        raise InputError(_("Choose the column that contains the text."))
    if target_dataset and not update_existing and batches.find_dataset_by_file_hash(upload, target_dataset):
        raise uploads.build_duplicate_file_error(target_dataset)
    batch = batches.create_batch(upload=upload, owner=owner, target_dataset=target_dataset, **dataset_fields)
    if target_dataset:
        batch.staging_dataset = batches.create_hidden_dataset()
        batch.save()
    return jobs.enqueue_job(
        task="import_reviews",
        title=Message(_("Import %(name)s"), {"name": upload.name}),
        owner=owner,
        created_rows=batches.list_created_rows(batch),
        dataset_id=batch.dataset_id,
        batch_id=batch.pk,
        upload_id=upload.pk,
        layout=layout,
        columns=asdict(columns),
        label_polarities=dict(label_polarities),
        update_existing=update_existing,
        import_annotators=import_annotators,
    )


def start_inferred_import(
    *,
    upload: Upload,
    layout: TableLayout,
    column_names: Mapping[str, str],
    label_polarities: Mapping[str, str],
    owner: User | None,
    target_dataset: Dataset | None = None,
    update_existing: bool = False,
    import_annotators: bool = True,
    **dataset_fields: Any,
) -> Job:
    """Infer the columns of `upload` and start its import, without a preview. Discard `upload` on any error.

    `column_names` maps roles in `COLUMN_ROLES` to the columns that the user chose. `start_import` describes the other
    parameters.
    """
    with uploads.discard_on_error(upload):
        table = open_table(upload.path, review_reader.HEADERS.is_header, **layout)
        columns = import_files.infer_columns(
            table, column_names, with_annotators=import_annotators, needs_text=not update_existing
        )
        return start_import(
            upload=upload,
            layout=layout,
            columns=columns,
            label_polarities=label_polarities,
            owner=owner,
            target_dataset=target_dataset,
            update_existing=update_existing,
            import_annotators=import_annotators,
            **dataset_fields,
        )


def populate_dataset(attempt: Attempt, dataset: Dataset, file: ReviewFile, label_polarities: dict[str, str]) -> None:
    """Write the reviews of `file` to the hidden `dataset`, and set its fields. Saving `dataset` publishes it.

    No import batch is created, so this cannot be undone.
    """
    stager = staging.ReviewStager(attempt, ImportFile(file.table, file.columns), dataset, label_polarities, {})
    stager.stage_all_reviews()
    dataset.notes = [note.as_json() for note in file.build_layout_notes()]
    dataset.is_ready = True


def _import_reviews(
    attempt: Attempt,
    dataset_id: int,
    batch_id: int,
    upload_id: int,
    layout: TableLayout,
    columns: dict[str, int],
    label_polarities: dict[str, str],
    update_existing: bool,
    import_annotators: bool,
) -> None:
    """Stage and publish the upload's reviews, review updates and annotators' labels."""
    batch = ImportBatch.objects.get(pk=batch_id)
    upload = Upload.objects.get(pk=upload_id)
    dataset = Dataset.objects.get(pk=dataset_id)
    is_new_dataset = not dataset.is_ready
    table = open_table(upload.path, review_reader.HEADERS.is_header, **layout)
    file = ImportFile.from_table(table, ReviewColumns(**columns), with_annotators=import_annotators)

    staging_dataset = batch.staging_dataset
    assert staging_dataset is not None
    staging_dataset.scheme = dataset.scheme
    staging_dataset.columns = dataset.columns
    staging_dataset.labelled_by_model = file.is_model_labelled if is_new_dataset else dataset.labelled_by_model
    previous_polarities = batches.get_previous_label_mapping(dataset)
    stager = staging.ReviewStager(attempt, file, staging_dataset, label_polarities, previous_polarities)
    if update_existing:
        stager.stage_updates(batch)
    elif is_new_dataset:
        stager.stage_all_reviews()
    else:
        stager.stage_missing_reviews(dataset)
    if not staging_dataset.review_count and not stager.existing_count:  # every row was invalid
        raise table.invalid_rows[0].as_error()
    _set_batch_summary(batch, stager)
    staging_dataset.notes = batch.notes
    campaign = label_imports.stage_labels_from_review_file(attempt, batch, file, stager.staged_references)

    # The list of imports shows what was updated or skipped, which a clean first import does not need.
    result_url = reverse("dataset" if is_new_dataset and not table.invalid_rows else "batches", args=[dataset.pk])
    with attempt.begin_final_transaction(result_url), lock_dataset(dataset.pk):
        batches.publish_batch(batch, staging_dataset)
        if campaign:
            label_imports.publish_campaign(campaign, keep_final_labels=file.label_source_index is not None)
        uploads.discard_upload(upload_id)


def _set_batch_summary(batch: ImportBatch, stager: staging.ReviewStager) -> None:
    """Set the counts, label mapping, report and notes of `batch` from a finished `stager`, without saving."""
    file = stager.file
    batch.updated_count = stager.updated_count
    batch.unchanged_count = stager.unchanged_count
    batch.skipped_count = len(file.table.invalid_rows) + len(file.empty_text_rows)
    batch.label_polarities = stager.label_mapping
    batch.report = bad_rows.build_report(file)
    notes = [*file.build_layout_notes(), *file.build_row_notes()]
    if file.label_layout and stager.existing_count:
        template = _(
            "Annotators’ labels were not imported for reviews already in the dataset (%(count)s). To add them, "
            "use “Import labels” on the Campaigns page."
        )
        notes.append(Message(template, {"count": stager.existing_count}))
    batch.notes = [note.as_json() for note in notes]


IMPORT_REVIEWS = Task(_import_reviews, batches.clean_up_batch, batches.prepare_batch_retry, roles=ADMIN_ROLES)
