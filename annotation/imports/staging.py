"""Write a file's reviews to a hidden staging dataset, which `batches.publish_batch` then publishes."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from annotation.datasets import schemes, splits
from annotation.datasets.label_names import BUILTIN_LABEL_NAMES
from annotation.imports import review_reader
from annotation.imports.import_files import ImportFile
from annotation.imports.label_reader import ReviewReference
from annotation.imports.review_reader import ReviewRow
from annotation.models import Dataset, ImportBatch, LabelSource, Review, ReviewUpdate, Scheme
from arsa_site.core.messages import gettext_noop as _
from arsa_site.db import bulk
from arsa_site.jobs.execution import Attempt
from lexicon.arabic.normalise import compute_search_keys
from lexicon.polarity import parse_polarity

_REVIEW_COLUMNS = (
    "dataset_id",
    "number",
    "external_id",
    "text",
    "search_key",
    "duplicate_key",
    "held_out",
    "label_id",
    "imported_label_id",
    "label_source",
    "extra",
)
_REVIEW_UPDATE_COLUMNS = ("batch_id", "review_id", "before", "after", "supersedes")
_LABEL_SOURCES = frozenset(LabelSource.values)
_AMBIGUOUS = 0  # replaces the primary key for an external ID that is not unique
_MAX_NUMERIC_ID_LENGTH = 39


class NewReview(NamedTuple):
    """The values of a review that is not saved yet."""

    external_id: str
    text: str
    label_name: str = ""
    label_source: str = ""  # a `LabelSource` value, if the file specifies one
    extra: list[str] = []


def write_reviews(attempt: Attempt, staging_dataset: Dataset, reviews: Iterable[NewReview]) -> None:
    """Replace the reviews of the hidden `staging_dataset` with `reviews`, and set its `review_count` without saving."""
    bulk.delete_rows(staging_dataset.reviews.all(), attempt.begin_transaction)  # rows from a previous attempt
    label_ids = dict(staging_dataset.scheme.labels.values_list("name", "pk")) if staging_dataset.scheme else {}
    default_source = staging_dataset.imported_label_source.value
    dataset_id = staging_dataset.pk
    number = 0
    for chunk in bulk.iter_chunks(reviews):
        search_keys = compute_search_keys([review.text for review in chunk])
        duplicate_keys = splits.compute_duplicate_keys(search_keys)
        rows = []
        for review, search_key, duplicate_key in zip(chunk, search_keys, duplicate_keys, strict=True):
            number += 1
            label_id = label_ids.get(review.label_name)
            row = (
                dataset_id,
                number,
                review.external_id,
                review.text,
                search_key,
                duplicate_key,
                splits.is_held_out(duplicate_key),
                label_id,  # the final label starts as the imported label
                label_id,
                (review.label_source or default_source) if label_id else "",
                bulk.as_json(review.extra),
            )
            rows.append(row)
        with attempt.begin_transaction():
            bulk.insert_rows(Review, _REVIEW_COLUMNS, rows)
    staging_dataset.review_count = number


class ReviewStager:
    """Stages the rows of a file as new reviews or as updates, and counts those that change nothing.

    The constructor reads the file's label values, and extends the scheme and columns of `staging_dataset` without
    saving it. `label_polarities` are the user's choices, and `previous_polarities` are those of the dataset's earlier
    files. Call exactly one of the `stage_` methods afterwards.
    """

    def __init__(
        self,
        attempt: Attempt,
        file: ImportFile,
        staging_dataset: Dataset,
        label_polarities: Mapping[str, str],
        previous_polarities: Mapping[str, str],
    ) -> None:
        self.attempt = attempt
        self.file = file
        self.staging_dataset = staging_dataset
        self.updated_count = 0
        self.unchanged_count = 0
        # One for each staged review, recorded only if the file has annotators' labels to match to them.
        self.staged_references: list[ReviewReference] = []

        label_values = self._read_label_values()
        self.label_mapping = file.build_label_mapping(label_values, label_polarities, previous_polarities)
        self._label_name_by_value = {
            value: _get_label_name(value, self.label_mapping[value])
            for value in label_values
            if value in self.label_mapping
        }
        staging_dataset.scheme = _extend_scheme(staging_dataset.scheme, set(self._label_name_by_value.values()) - {""})

        # Star ratings and values that the user mapped contain more than a polarity, so their column is also stored.
        is_mapping_lossless = all(
            parse_polarity(value) == self.label_mapping[value] for value in self._label_name_by_value if value
        )
        extra_indices = file.list_extra_columns(with_label=not is_mapping_lossless)
        index_by_column = {file.table.columns[index]: index for index in extra_indices}
        staging_dataset.columns = list(dict.fromkeys([*staging_dataset.columns, *index_by_column]))
        # The file's column index for each of the dataset's columns, or None if the file lacks that column.
        self._extra_column_indices = [index_by_column.get(name) for name in staging_dataset.columns]

    @property
    def existing_count(self) -> int:
        """The number of rows that matched a review of the target dataset."""
        return self.updated_count + self.unchanged_count

    def stage_all_reviews(self) -> None:
        """Stage every valid row as a new review."""
        reviews = (self._track_review(row, review) for row, review in self._iter_valid_rows())
        write_reviews(self.attempt, self.staging_dataset, reviews)

    def stage_missing_reviews(self, dataset: Dataset) -> None:
        """Stage every valid row, except those with both the ID and the text of a review in `dataset`."""
        write_reviews(self.attempt, self.staging_dataset, self._iter_missing_reviews(dataset))

    def stage_updates(self, batch: ImportBatch) -> None:
        """Stage an update for each row whose ID is in `batch.dataset`, and a new review for each other row.

        A blank cell keeps the existing value. A changed text becomes a new review, and the existing review is set
        aside with its labels.
        """
        bulk.delete_rows(batch.review_updates.all(), self.attempt.begin_transaction)  # rows from a previous attempt
        write_reviews(self.attempt, self.staging_dataset, self._write_updates(batch))

    def _read_label_values(self) -> set[str]:
        """Return the distinct values of the label column. Raise InputError as soon as there are too many."""
        if self.file.columns.label is None:
            return {""}
        values: set[str] = set()
        for row in self.file.iter_rows(self.attempt.scale_progress(0, 0.1)):
            if row.label not in values:
                values.add(row.label)
                review_reader.validate_label_count(values)
        return values

    def _iter_valid_rows(self) -> Iterator[tuple[ReviewRow, NewReview]]:
        """Yield each row with its review, and reject the rows whose label value has no mapping."""
        source_index = self.file.label_source_index
        progress = self.attempt.scale_progress(0.1, 0.7 if self.file.label_layout else 1)
        for row in self.file.iter_rows(progress):
            cells = row.cells
            label_name = self._label_name_by_value.get(row.label)
            if label_name is None:
                template = review_reader.UNKNOWN_LABEL_MESSAGE
                self.file.table.reject_row(row.row_number, cells, template, label=row.label[:80])
                continue
            source = cells[source_index] if source_index is not None and cells[source_index] in _LABEL_SOURCES else ""
            extra = ["" if index is None else cells[index] for index in self._extra_column_indices]
            yield row, NewReview(row.id, row.text, label_name, source, extra)

    def _track_review(self, row: ReviewRow, review: NewReview) -> NewReview:
        """Add `row` to `staged_references` if the file has annotators' labels, and return `review` unchanged."""
        if layout := self.file.label_layout:
            self.staged_references.append(ReviewReference(row.row_number, *layout.get_review_key(row.cells)))
        return review

    def _iter_missing_reviews(self, dataset: Dataset) -> Iterator[NewReview]:
        """Yield the reviews that `dataset` lacks. Without an ID column, yield all, numbered after the existing IDs."""
        if self.file.columns.id is None:
            id_offset = _find_max_numeric_id(dataset)
            for row, review in self._iter_valid_rows():
                yield self._track_review(row, review._replace(external_id=str(id_offset + int(row.id))))
            return
        # Hashes instead of the pairs themselves, so that the dataset's texts are not all in memory at once.
        existing_hashes = set(map(hash, dataset.reviews.values_list("external_id", "text").iterator()))
        for row, review in self._iter_valid_rows():
            if hash((row.id, row.text)) in existing_hashes:
                self.unchanged_count += 1
            else:
                yield self._track_review(row, review)

    def _write_updates(self, batch: ImportBatch) -> Iterator[NewReview]:
        """Insert the review updates of `batch` in chunks, and yield the reviews that are new or have a new text."""
        reviews = Review.objects.select_related("label", "imported_label").defer("search_key")
        for chunk in bulk.iter_chunks(self._iter_matched_rows(batch.dataset)):
            existing_reviews = reviews.in_bulk([review_id for _row, _review, review_id in chunk if review_id])
            update_rows = []
            for row, review, review_id in chunk:
                existing_review = existing_reviews.get(review_id)
                if existing_review is None:
                    yield self._track_review(row, review)
                    continue
                old_label_name = str(existing_review.imported_label or "")
                old_extra = pad_cells(existing_review.extra, len(self._extra_column_indices))
                # A row that repeats the final label, as an export does, must not overwrite the imported label.
                is_label_unchanged = review.label_name in ("", str(existing_review.label))
                label_name = old_label_name if is_label_unchanged else review.label_name
                extra = [new_cell or old_cell for new_cell, old_cell in zip(review.extra, old_extra, strict=True)]
                has_new_text = review.text not in ("", existing_review.text)
                if has_new_text:
                    yield self._track_review(row, review._replace(label_source="", extra=extra))
                elif label_name == old_label_name and extra == old_extra:
                    self.unchanged_count += 1
                    continue
                before = bulk.as_json([old_label_name, existing_review.extra])
                after = before if has_new_text else bulk.as_json([label_name, extra])
                # An undo restores superseded reviews, which must not affect one that was already set aside.
                supersedes = has_new_text and not existing_review.set_aside
                update_rows.append((batch.pk, review_id, before, after, supersedes))
            with self.attempt.begin_transaction():
                bulk.insert_rows(ReviewUpdate, _REVIEW_UPDATE_COLUMNS, update_rows)
            self.updated_count += len(update_rows)

    def _iter_matched_rows(self, dataset: Dataset) -> Iterator[tuple[ReviewRow, NewReview, int | None]]:
        """Yield each valid row with its review, and the primary key of the review of `dataset` with its ID, or None.

        Reject a row whose ID is blank or not unique, or that has neither a match nor a text.
        """
        review_ids = _map_external_ids(dataset)
        for row, review in self._iter_valid_rows():
            external_id = row.id.strip()
            review_id = review_ids.get(external_id)
            if not external_id or review_id == _AMBIGUOUS:
                template = _("Row %(row)s: the ID “%(id)s” is blank or not unique.")
                self.file.table.reject_row(row.row_number, row.cells, template, id=external_id[:80])
            elif review_id is None and not row.text:
                template = _("Row %(row)s: the review “%(id)s” was not found in the dataset, and the row has no text.")
                self.file.table.reject_row(row.row_number, row.cells, template, id=external_id[:80])
            else:
                review_ids[external_id] = _AMBIGUOUS  # rejects any later row with the same ID
                yield row, review, review_id


def pad_cells(cells: list[str], width: int) -> list[str]:
    """Return `cells` padded with "" to `width`. A review's `extra` lacks the columns that later files added."""
    return cells + [""] * (width - len(cells))


def _find_max_numeric_id(dataset: Dataset) -> int:
    """Return the largest numeric external ID in `dataset`, or its review count if that is larger."""
    external_ids = map(str.strip, dataset.reviews.values_list("external_id", flat=True).iterator())
    numeric_ids = (
        int(external_id)
        for external_id in external_ids
        if external_id.isdecimal() and len(external_id) <= _MAX_NUMERIC_ID_LENGTH
    )
    return max(dataset.review_count, max(numeric_ids, default=0))


def _map_external_ids(dataset: Dataset) -> dict[str, int]:
    """Map each stripped external ID in `dataset` to its review's primary key, or to `_AMBIGUOUS` if it is not unique.

    A review that is set aside counts only if no active review has its ID.
    """

    def map_reviews(*, set_aside: bool) -> dict[str, int]:
        review_ids: dict[str, int] = {}
        rows = dataset.reviews.filter(set_aside=set_aside).values_list("external_id", "pk")
        for raw_external_id, review_id in rows.iterator():
            external_id = raw_external_id.strip()
            review_ids[external_id] = _AMBIGUOUS if external_id in review_ids else review_id
        return review_ids

    set_aside_ids = map_reviews(set_aside=True)
    active_ids = map_reviews(set_aside=False)
    return set_aside_ids | active_ids if set_aside_ids else active_ids  # avoids copying a large dict


def _get_label_name(value: str, polarity: str) -> str:
    """Return the built-in label for a `value` that maps to `polarity`, keeping an intensity such as "very"."""
    name = " ".join(value.replace("_", " ").split()).casefold()
    has_intensity = name in (f"very {polarity}", f"slightly {polarity}")
    return name if has_intensity and name in BUILTIN_LABEL_NAMES else polarity


def _extend_scheme(scheme: Scheme | None, label_names: Collection[str]) -> Scheme | None:
    """Return `scheme` if it contains all `label_names`, or else a scheme that contains both sets of labels."""
    existing_names = set(scheme.labels.values_list("name", flat=True)) if scheme else set()
    if existing_names.issuperset(label_names):
        return scheme
    return schemes.get_or_create_scheme(existing_names.union(label_names))
