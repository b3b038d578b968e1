"""Import annotators' labels from a file as a campaign."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from django.db import transaction
from django.urls import reverse

from annotation.agreement.ratings import Ratings
from annotation.campaigns import agreement_reports
from annotation.campaigns.final_labels import VoteResult, aggregate_votes, recompute_final_labels
from annotation.campaigns.lifecycle import ItemRow
from annotation.datasets import schemes
from annotation.datasets.label_names import normalise_label_name
from annotation.datasets.locks import lock_dataset
from annotation.imports import batches, label_layout, review_reader, staging
from annotation.imports.import_files import ImportFile
from annotation.imports.label_layout import LabelLayout
from annotation.imports.label_reader import ReviewReference, read_labels
from annotation.models import Annotation, Annotator, Campaign, Dataset, ImportBatch, Item, Member, Review, Scheme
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
from lexicon.polarity import Polarity

_MAX_CAMPAIGN_NAME_LENGTH = 120


@transaction.atomic
def start_import(
    *,
    upload: Upload,
    layout: TableLayout,
    columns: LabelLayout,
    ratings: Ratings,
    dataset: Dataset | None,
    name: str,
    rule: str,
    owner: User | None,
) -> Job:
    """Create a hidden campaign called `name`, and return the job that imports the labels of `upload` into it.

    `layout` contains keyword arguments of `open_table`, and `columns` and `ratings` were read from the file with them.
    If `dataset` is None, the file's texts become a new dataset, also called `name`. Raise InputError if the file's
    reviews can be neither created nor matched.
    """
    if columns.text_index is None and (dataset is None or columns.id_index is None):
        raise InputError(_("The file has no text column, so an existing dataset and an ID column are required."))
    batch = batches.create_batch(upload=upload, owner=owner, target_dataset=dataset, name=name)
    campaign = _create_campaign(batch, name, ratings, rule)
    return jobs.enqueue_job(
        task="import_labels",
        title=Message(_("Import %(name)s"), {"name": upload.name}),
        owner=owner,
        created_rows=batches.list_created_rows(batch),
        dataset_id=batch.dataset_id,
        campaign_id=campaign.pk,
        batch_id=batch.pk,
        upload_id=upload.pk,
        layout=layout,
    )


def find_campaign_by_file_hash(upload: Upload) -> Campaign | None:
    """Return a campaign that was imported from the same file as `upload`, or None."""
    return Campaign.objects.filter(file_hash=upload.sha256, dataset__deletion=None).first()


def _create_campaign(batch: ImportBatch, name: str, ratings: Ratings, rule: str) -> Campaign:
    """Create a hidden campaign with a scheme for `ratings`, and link `batch` to it."""
    batch.campaign = Campaign.objects.create(
        dataset=batch.dataset,
        name=name[:_MAX_CAMPAIGN_NAME_LENGTH],
        scheme=_get_or_create_ratings_scheme(ratings),
        rule=rule,
        file_hash=batch.file_hash,
    )
    batch.save(update_fields=["campaign"])
    return batch.campaign


def _get_or_create_ratings_scheme(ratings: Ratings) -> Scheme:
    """Return the smallest built-in scheme with the labels of `ratings`, or else create a custom scheme."""
    names = ratings.label_names
    if scheme := schemes.find_smallest_scheme(names):
        return scheme
    polarities = review_reader.infer_label_polarities(names)
    labels = [
        schemes.LabelSpec(key, name[: schemes.MAX_LABEL_NAME_LENGTH], polarities.get(name) or Polarity.NEUTRAL)
        for key, name in zip(schemes.SHORTCUT_KEYS, names, strict=False)
    ]
    return schemes.create_scheme(labels, name=schemes.build_scheme_name(names), is_ordered=ratings.is_ordered)


def _match_reviews(dataset: Dataset, references: list[ReviewReference], *, by_id: bool) -> list[int]:
    """Return the primary key of the review in `dataset` for each of `references`, matched by ID or by text.

    Reviews with the same ID or text are paired in order. Raise InputError if a reference has no unused match.
    """
    unmatched_ids: dict[str, list[int]] = defaultdict(list)  # in reverse order, for `pop`
    reviews = dataset.reviews.order_by("-number").values_list("pk", "external_id" if by_id else "text")
    for review_id, identifier in reviews:
        unmatched_ids[identifier.strip()].append(review_id)
    review_ids = []
    for reference in references:
        identifier = reference.id if by_id else reference.text
        candidate_ids = unmatched_ids.get(identifier.strip())
        if not candidate_ids:
            template = _(
                "Row %(row)s: the review “%(name)s” was not found in the dataset, or occurs more often in the "
                "file than in the dataset."
            )
            raise InputError(template, row=reference.row_number, name=identifier[:60])
        review_ids.append(candidate_ids.pop())
    return review_ids


def stage_labels_from_review_file(
    attempt: Attempt, batch: ImportBatch, file: ImportFile, staged_references: list[ReviewReference]
) -> Campaign | None:
    """Stage the annotators' labels in a review `file` as a hidden campaign, and return it.

    `staged_references` identify the reviews of `batch.staging_dataset`, in order. Labels of any other review are
    ignored. Return None if no staged review has a label.
    """
    assert batch.staging_dataset
    if not file.label_layout or not staged_references or not _has_votes(file, file.label_layout):
        return None
    label_file = read_labels(file.table, file.label_layout, progress=attempt.scale_progress(0.7, 0.8))
    staged_ids = batch.staging_dataset.reviews.order_by("number").values_list("pk", flat=True)
    ids_by_reference: dict[ReviewReference, list[int]] = defaultdict(list)  # row numbers repeat in combined sheets
    for reference, review_id in zip(staged_references, staged_ids, strict=True):
        ids_by_reference[reference].append(review_id)
    review_ids = [
        ids_by_reference[reference].pop(0) if ids_by_reference[reference] else None for reference in label_file.reviews
    ]
    if not any(review_ids[review_index] for review_index in label_file.ratings.review_indices.tolist()):
        return None
    # An ARSA export already contains the final labels, so its votes must not determine them again.
    rule = Campaign.Rule.MAJORITY if file.label_source_index is None else Campaign.Rule.NEVER
    with attempt.begin_transaction():
        campaign = batch.campaign or _create_campaign(batch, Path(batch.name).stem, label_file.ratings, rule)
    stage_campaign_labels(attempt, campaign, label_file.ratings, review_ids)
    return campaign


def _has_votes(file: ImportFile, layout: LabelLayout) -> bool:
    """Return whether any row of `file` has a label in the vote columns of `layout`."""
    return any(
        normalise_label_name(cells[vote.label_index])
        for _row_number, cells in file.table.iter_rows()
        for vote in layout.vote_columns
    )


def stage_campaign_labels(
    attempt: Attempt, campaign: Campaign, ratings: Ratings, review_ids: Sequence[int | None]
) -> None:
    """Write `ratings` to the hidden `campaign`, and set its counts and state for `publish_campaign` to save.

    `review_ids` has a primary key for each review index in `ratings`, or None to skip that review's votes.
    """
    bulk.delete_rows(campaign.items.all(), attempt.begin_transaction)  # rows from a previous attempt
    label_id_by_name = dict(campaign.scheme.labels.values_list("name", "pk"))
    label_ids = [label_id_by_name[name[: schemes.MAX_LABEL_NAME_LENGTH]] for name in ratings.label_names]
    is_vote_imported = np.array([bool(review_id) for review_id in review_ids])[ratings.review_indices]
    with attempt.begin_transaction():
        member_ids = _create_members(campaign, ratings.annotator_names, ratings.annotator_indices[is_vote_imported])

    votes_by_review: dict[int, list[tuple[int, int]]] = defaultdict(list)  # review ID -> (member ID, label ID) pairs
    for review_index, annotator_index, label_index in zip(
        ratings.review_indices.tolist(), ratings.annotator_indices.tolist(), ratings.label_indices.tolist(), strict=True
    ):
        if review_id := review_ids[review_index]:
            votes_by_review[review_id].append((member_ids[annotator_index], label_ids[label_index]))
    for chunk_index, chunk in enumerate(bulk.iter_chunks(votes_by_review)):
        attempt.report_progress(0.5 + chunk_index * bulk.CHUNK_SIZE / len(votes_by_review) / 2)
        item_rows = [
            ItemRow(campaign.pk, review_id, required_label_count=len(votes_by_review[review_id])) for review_id in chunk
        ]
        with attempt.begin_transaction():
            bulk.insert_rows(Item, ItemRow._fields, item_rows)
            annotation_rows = [
                (item_id, member_id, label_id, True)
                for item_id, review_id in campaign.items.filter(review__in=chunk).values_list("pk", "review")
                for member_id, label_id in votes_by_review[review_id]
            ]
            bulk.insert_rows(Annotation, ("item_id", "member_id", "label_id", "is_current"), annotation_rows)
    campaign.review_count = len(votes_by_review)
    campaign.required_label_count = int(is_vote_imported.sum())
    campaign.overlap = max(map(len, votes_by_review.values()))
    campaign.state = Campaign.State.IMPORTED


def _create_members(campaign: Campaign, annotator_names: list[str], annotator_indices: np.ndarray) -> list[int]:
    """Create or update a member for each of `annotator_names`, and return their primary keys in the same order.

    `annotator_indices` has an index into `annotator_names` for each imported vote.
    """
    label_counts = np.bincount(annotator_indices, minlength=len(annotator_names)).tolist()
    member_ids = []
    for name, label_count in zip(annotator_names, label_counts, strict=True):
        annotator, _is_created = Annotator.objects.get_or_create(dataset=campaign.dataset, name=name)
        member, _is_created = Member.objects.update_or_create(
            campaign=campaign, annotator=annotator, defaults={"label_count": label_count}
        )
        member_ids.append(member.pk)
    return member_ids


def publish_campaign(campaign: Campaign, *, keep_final_labels: bool = False) -> None:
    """Aggregate the staged votes of `campaign`, update the final labels, and make the campaign visible.

    Call this in the job's final transaction, so that the final labels change atomically. With `keep_final_labels`, the
    reviews were imported with the final labels that these votes produced, and only their disagreements are recorded.
    """
    votes_by_item: dict[tuple[int, int], list[int]] = defaultdict(list)  # (item ID, review ID) -> label IDs
    annotations = Annotation.objects.filter(item__campaign=campaign).order_by("pk")
    for item_id, review_id, label_id in annotations.values_list("item", "item__review", "label"):
        votes_by_item[item_id, review_id].append(label_id)
    for chunk in bulk.iter_chunks(votes_by_item.items()):
        rows = [(*aggregate_votes(votes, 1, campaign.rule), item_id) for (item_id, _review_id), votes in chunk]
        bulk.update_rows(Item, VoteResult._fields, rows)
        if not keep_final_labels:
            recompute_final_labels([review_id for (_item_id, review_id), _votes in chunk])
    if keep_final_labels:
        disagreed_reviews = Review.objects.filter(pk__in=campaign.items.filter(disagreement=True).values("review"))
        disagreed_reviews.update(disagreement=True)
        disagreed_reviews.filter(label=None).update(in_dispute=True)
    campaign.save()
    agreement_reports.enqueue_report(campaign)


def _stage_reviews(attempt: Attempt, staging_dataset: Dataset, references: list[ReviewReference]) -> None:
    """Write an unlabelled review for each of `references`. Raise InputError if one has no text."""
    for reference in references:
        if not reference.text.strip():
            raise InputError(_("Row %(row)s has labels but no text."), row=reference.row_number)
    reviews = (
        staging.NewReview(reference.id or str(number), reference.text) for number, reference in enumerate(references, 1)
    )
    staging.write_reviews(attempt, staging_dataset, reviews)


def _import_labels(
    attempt: Attempt, dataset_id: int, campaign_id: int, batch_id: int, upload_id: int, layout: TableLayout
) -> None:
    """Stage and publish the upload's labels, and also its texts if the dataset is new."""
    batch = ImportBatch.objects.get(pk=batch_id)
    upload = Upload.objects.get(pk=upload_id)
    campaign = Campaign.objects.get(pk=campaign_id)
    new_dataset = batch.staging_dataset
    table = open_table(upload.path, label_layout.is_header, **layout)
    columns = label_layout.infer_layout(table)
    label_file = read_labels(table, columns, progress=attempt.scale_progress(0, 0.2))
    if new_dataset:
        _stage_reviews(attempt, new_dataset, label_file.reviews)
    match_by_id = columns.id_index is not None and not new_dataset
    review_ids = _match_reviews(batch.dataset, label_file.reviews, by_id=match_by_id)
    stage_campaign_labels(attempt, campaign, label_file.ratings, review_ids)
    batch.notes = [note.as_json() for note in (*table.notes, columns.describe(table), *table.build_row_notes([], ""))]
    with attempt.begin_final_transaction(reverse("agreement", args=[campaign.pk])), lock_dataset(dataset_id):
        batches.publish_batch(batch, new_dataset)
        publish_campaign(campaign)
        uploads.discard_upload(upload_id)


IMPORT_LABELS = Task(_import_labels, batches.clean_up_batch, batches.prepare_batch_retry, roles=ADMIN_ROLES)
