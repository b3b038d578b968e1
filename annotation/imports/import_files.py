"""Read a review file that may also contain annotators' labels. This module does not import Django."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self, override

from annotation.datasets.splits import HELD_OUT, WORKING
from annotation.imports import review_reader
from annotation.imports.label_layout import (
    MAX_LABELS,
    LabelLayout,
    VoteColumns,
    find_long_format_columns,
    find_numbered_column_pairs,
    has_file_per_user,
    infer_review_columns,
    list_question_columns,
    parse_annotator_name,
)
from annotation.imports.review_reader import ReviewColumns, ReviewFile, ReviewRow
from arsa_site.core.errors import InputError
from arsa_site.core.messages import Message
from arsa_site.core.messages import gettext_noop as _
from arsa_site.core.progress import Progress, ignore_progress
from arsa_site.tables.columns import is_arabic, normalise_header
from arsa_site.tables.reader import Table

# The names of the long format's annotator column. "user" and "rater" are omitted, because a shop's export has those
# columns next to its star ratings.
_ANNOTATOR_HEADERS = {
    normalise_header(name)
    for name in (
        "annotator,annotator id,annotator name,coder,labeler,labeller,annotated by,labelled by,labeled by,موسم"
    ).split(",")
}
# The name of a wide-format column: "annotator_1", "annotator: huda" or "annotator_huda", but not "annotator_id".
_WIDE_FORMAT_HEADER = re.compile(
    r"annotator([ _]?\d+|: .+|_(?!(id|name|count|notes?|comments?)$)[^\W_]+)", re.IGNORECASE
)
_LABEL_STUDIO_METADATA_COLUMNS = ("annotation_id", "created_at", "updated_at", "lead_time")


def find_derived_columns(table: Table) -> list[int]:
    """Return the indices of the columns `split` and `label_source` if `table` is an ARSA export, or else [].

    A dataset derives these values itself, so they are not imported as extra columns.
    """
    if "split" not in table.columns:
        return []
    split_names = set(table.get_sample_values(table.columns.index("split")))
    if not split_names or not split_names <= {WORKING, HELD_OUT}:
        return []
    return [index for index, name in enumerate(table.columns) if name in ("split", "label_source")]


def find_label_layout(table: Table) -> LabelLayout | None:
    """Return the layout of the annotators' labels if the header of `table` identifies them unambiguously, or None.

    This is stricter than `infer_layout`, which assumes that the table contains annotators' labels.
    """
    layout = infer_review_columns(table)
    vote = find_long_format_columns(table, layout)
    if vote and (
        has_file_per_user(table) or normalise_header(table.columns[int(vote.annotator)]) in _ANNOTATOR_HEADERS
    ):
        layout.vote_columns = [vote]
    else:
        layout.vote_columns = find_numbered_column_pairs(table) or _find_named_annotator_columns(table)
    return layout if layout.vote_columns else None


def _find_named_annotator_columns(table: Table) -> list[VoteColumns]:
    """Return the wide-format columns whose names start with "annotator". A single one counts only in an ARSA export."""
    vote_columns = [
        VoteColumns(index, parse_annotator_name(name))
        for index, name in enumerate(table.columns)
        if _WIDE_FORMAT_HEADER.fullmatch(name) and len(set(table.get_sample_values(index))) <= MAX_LABELS
    ]
    return vote_columns if len(vote_columns) > 1 or find_derived_columns(table) else []


def _find_metadata_columns(table: Table, layout: LabelLayout) -> set[int]:
    """Return the indices of the Label Studio columns that describe a single vote, such as its timestamp or answers."""
    if not layout.is_long_format:
        return set()
    if "annotation_id" not in table.columns:
        return set(list_question_columns(table))
    return {index for index, name in enumerate(table.columns) if name in _LABEL_STUDIO_METADATA_COLUMNS}


def _find_annotation_columns(table: Table, layout: LabelLayout | None) -> set[int]:
    """Return the indices of all columns that belong to the votes of `layout` instead of to the review."""
    if layout is None:
        return set()
    return _find_metadata_columns(table, layout).union(*(vote.column_indices for vote in layout.vote_columns))


def infer_columns(
    table: Table,
    column_names: Mapping[str, str] | None = None,
    *,
    with_annotators: bool = True,
    needs_text: bool = True,
) -> ReviewColumns:
    """Return the text, ID and label columns of `table`, excluding annotators' columns if `with_annotators` is True.

    `column_names` maps roles in `COLUMN_ROLES` to the columns that the user chose. Raise InputError if the user chose
    none, and `table` has annotators' labels but no Arabic text.
    """
    column_names = column_names or {}
    annotation_indices = _find_annotation_columns(table, find_label_layout(table) if with_annotators else None)
    if (
        annotation_indices
        and not any(column_names.values())
        and not any(is_arabic("".join(cells)) for cells in table.sample)
    ):
        raise InputError(
            _("The file contains annotators’ labels but no Arabic text. Use “Import labels” on the Campaigns page.")
        )
    return review_reader.infer_columns(
        table, excluded_columns=annotation_indices, needs_text=needs_text, **column_names
    )


@dataclass
class ImportFile(ReviewFile):
    """A review file to import. `label_layout` locates its annotators' labels, and is None if there are none."""

    label_layout: LabelLayout | None = None

    @classmethod
    def from_table(cls, table: Table, columns: ReviewColumns, *, with_annotators: bool = True) -> Self:
        """Create the file from `table`, detecting its annotators' labels if `with_annotators` is True."""
        layout = find_label_layout(table) if with_annotators else None
        if layout:
            layout.id_index = columns.id
            layout.text_index = columns.text
        return cls(table, columns, label_layout=layout)

    @property
    def label_source_index(self) -> int | None:
        """The index of the `label_source` column of an ARSA export, or None."""
        derived_indices = find_derived_columns(self.table)
        return next((index for index in derived_indices if self.table.columns[index] == "label_source"), None)

    @property
    def is_model_labelled(self) -> bool:
        """Whether the file is an ARSA export whose sample contains a label that a model produced."""
        source_index = self.label_source_index
        return source_index is not None and "model" in self.table.get_sample_values(source_index)

    def list_extra_columns(self, *, with_label: bool) -> list[int]:
        """Return the indices of the columns to store in `Review.extra`, including the label column if `with_label`."""
        excluded_indices = {
            self.columns.text,
            self.columns.id,
            *_find_annotation_columns(self.table, self.label_layout),
            *find_derived_columns(self.table),
        }
        if not with_label:
            excluded_indices.add(self.columns.label)
        return [index for index in range(len(self.table.columns)) if index not in excluded_indices]

    @override
    def iter_rows(self, progress: Progress = ignore_progress) -> Iterator[ReviewRow]:
        """Yield one row per review. In the long format, that is the review's first row."""
        rows = super().iter_rows(progress)
        if self.label_layout and self.label_layout.is_long_format:
            return self._iter_first_rows(rows, self.label_layout)
        return rows

    def _iter_first_rows(self, rows: Iterator[ReviewRow], layout: LabelLayout) -> Iterator[ReviewRow]:
        """Yield the first of `rows` for each review, renumbering them from 1 if the file has no ID column."""
        seen_keys: set[tuple[str, str]] = set()
        for row in rows:
            review_key = layout.get_review_key(row.cells)
            if review_key not in seen_keys:
                seen_keys.add(review_key)
                yield row._replace(id=str(len(seen_keys))) if self.columns.id is None else row

    @override
    def build_layout_notes(self) -> list[Message]:
        return [*super().build_layout_notes(), *self.build_annotator_notes()]

    def build_annotator_notes(self) -> list[Message]:
        """Return notes for the user on how the annotators' labels are read, or [] if the file has none."""
        layout = self.label_layout
        if not layout:
            return []
        notes = [Message(_("Annotators’ labels are imported as a campaign.")), layout.describe(self.table)]
        if metadata_indices := _find_metadata_columns(self.table, layout) - layout.vote_columns[0].column_indices:
            names = ", ".join(self.table.columns[index] for index in sorted(metadata_indices))
            template = _("Skipped columns that describe a single label rather than the review: %(names)s.")
            notes.append(Message(template, {"names": names}))
        return notes
