"""Infer which columns of a table contain annotators' labels.

Three layouts are recognised:

- wide format: one row per review, and one column per annotator;
- long format: one row per label, with an annotator column and a label column;
- numbered pairs: one row per review, with columns such as `annotator_1` and `label_1`.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from annotation.datasets.label_names import normalise_label_name
from annotation.imports import review_reader
from arsa_site.core.errors import InputError
from arsa_site.core.messages import Message
from arsa_site.core.messages import gettext_noop as _
from arsa_site.tables.columns import HeaderAliases, find_column, normalise_header
from arsa_site.tables.labelling_tools import QUESTION_PREFIX
from arsa_site.tables.reader import Table
from lexicon.polarity import parse_polarity

MAX_LABELS = 32  # distinct labels in a file; each needs one of the 32 `SHORTCUT_KEYS`
HEADERS = HeaderAliases(
    {
        "annotator": "annotator,annotator id,annotator name,rater,coder,user,worker,judge,labeler,labeller,"
        "مصنف,موسم,مقيم,محكم",
        "label": review_reader.HEADER_NAMES["label"] + ",annotation,rating,category,value,answer",
        "id": review_reader.HEADER_NAMES["id"] + ",item,item id,subject,unit,task,task id,review number",
        "text": review_reader.HEADER_NAMES["text"],
        # Columns that resemble an annotator's but contain no votes.
        "final": "final label,gold,gold label,majority,consensus,label source,imported label,split",
    }
)
_NUMBERED_HEADER = re.compile(r"(?P<stem>\D+?)(?P<number>\d+)")
_LABEL_STUDIO_LABEL_COLUMNS = ("choice", "choices", "topic")  # named after the question in the project's template
_MIN_ROWS_PER_REVIEW = 1.4  # above this mean, the files of a ZIP archive are assumed to repeat the same reviews


class VoteColumns(NamedTuple):
    """The location of one vote in a row."""

    label_index: int
    annotator: int | str  # the index of the column that names the annotator or, in the wide format, the name itself

    @property
    def column_indices(self) -> set[int]:
        """The indices of the label column and, if there is one, the annotator column."""
        return {self.label_index, self.annotator} if isinstance(self.annotator, int) else {self.label_index}


@dataclass
class LabelLayout:
    """The columns that contain the votes of a row, and those that identify its review.

    >>> layout = LabelLayout([VoteColumns(label_index=2, annotator=1)], id_index=0, text_index=None)
    >>> layout.is_long_format, layout.get_review_key(["7", "huda", "pos"])
    (True, ('7', ''))
    """

    vote_columns: list[VoteColumns]
    id_index: int | None
    text_index: int | None

    @property
    def is_long_format(self) -> bool:
        """Whether the table has one row per label, instead of one row per review."""
        return len(self.vote_columns) == 1 and isinstance(self.vote_columns[0].annotator, int)

    def get_review_key(self, cells: Sequence[str]) -> tuple[str, str]:
        """Return the `(id, text)` of the review in the row `cells`, with "" for a column that the table lacks."""
        external_id = "" if self.id_index is None else cells[self.id_index]
        text = "" if self.text_index is None else cells[self.text_index]
        return external_id, text

    def describe(self, table: Table) -> Message:
        """Return a note for the user that names the format and the label columns of `table`."""
        names = ", ".join(table.columns[vote.label_index] for vote in self.vote_columns)
        if self.is_long_format:
            return Message(_("One row per label, with labels in the column %(names)s."), {"names": names})
        return Message(_("One row per review, with labels in the columns %(names)s."), {"names": names})


def is_header(cell: str) -> bool:
    """Return whether `cell` is a known column name of a label file, optionally numbered, such as `label_2`."""
    match = _match_numbered_header(cell)
    return HEADERS.is_header(cell) or bool(match and HEADERS.is_header(match["stem"]))


def _match_numbered_header(column_name: str) -> re.Match[str] | None:
    return _NUMBERED_HEADER.fullmatch(normalise_header(column_name))


def parse_annotator_name(column_name: str) -> str:
    """Return `column_name` without the prefix that ARSA's exports put before an annotator's real name."""
    return column_name.removeprefix("annotator: ")


def infer_layout(table: Table, annotator_columns: Sequence[str] = ()) -> LabelLayout:
    """Return the layout of the votes in `table`. Raise InputError if it matches none of the three layouts.

    `annotator_columns` overrides the inference with the names or one-based numbers of the wide format's columns.
    """
    layout = infer_review_columns(table)
    if annotator_columns:
        indices = [find_column(table.columns, name) for name in annotator_columns]
        layout.vote_columns = [VoteColumns(index, table.columns[index]) for index in indices]
    elif vote := find_long_format_columns(table, layout):
        layout.vote_columns = [vote]
        if layout.id_index is None and layout.text_index is None:
            layout.id_index = _infer_id_column(table, vote)
        return layout
    else:
        layout.vote_columns = find_numbered_column_pairs(table) or _find_wide_format_columns(table, layout)
    if len(layout.vote_columns) < 2:
        raise InputError(
            _(
                "Labels from at least two annotators are required. Use one column per annotator, or the "
                "columns “id”, “annotator” and “label”."
            )
        )
    return layout


def infer_review_columns(table: Table) -> LabelLayout:
    """Return a layout without vote columns, whose ID and text columns are recognised by their names."""
    return LabelLayout([], _find_column_by_role(table, "id"), _find_column_by_role(table, "text"))


def _find_column_by_role(table: Table, role: str) -> int | None:
    """Return the index of the column whose name best matches the `HEADERS` aliases of `role`, or None."""
    return next(iter(HEADERS.list_candidate_columns(role, table.columns)), None)


def _infer_id_column(table: Table, vote: VoteColumns) -> int:
    """Return the index of the only column that `vote` does not use. Raise InputError unless there is exactly one."""
    other_indices = [index for index in range(len(table.columns)) if index not in vote.column_indices]
    if len(other_indices) != 1:
        raise InputError(_("No column identifies the review that each label belongs to. Name that column “id”."))
    return other_indices[0]


def has_file_per_user(table: Table) -> bool:
    """Return whether `table` is a ZIP archive with the same reviews in one file per annotator, as doccano exports."""
    if not table.has_multiple_files:
        return False
    layout = infer_review_columns(table)
    if layout.id_index is None or layout.text_index is None:
        return False
    if "Comments" in table.columns:  # a column of every doccano export
        return True
    review_count = len(set(map(layout.get_review_key, table.sample)))
    return _MIN_ROWS_PER_REVIEW * review_count < len(table.sample)


def find_long_format_columns(table: Table, layout: LabelLayout) -> VoteColumns | None:
    """Return the label and annotator columns if `table` is in the long format, or else None.

    `layout` supplies the columns that identify a review.
    """
    annotator_index = _find_column_by_role(table, "annotator")
    if has_file_per_user(table) and (annotator_index is None or _is_review_metadata(table, layout, annotator_index)):
        annotator_index = len(table.columns) - 1  # the last column contains each row's file name
    if annotator_index is None:
        return None
    if question_indices := list_question_columns(table):
        return VoteColumns(max(question_indices, key=lambda index: _score_question(table, index)), annotator_index)
    candidate_indices = HEADERS.list_candidate_columns("label", table.columns) + [
        index
        for index in range(len(table.columns))
        if index != annotator_index and review_reader.is_polarity_column(table, index)
    ]
    if "annotation_id" in table.columns:  # a Label Studio export
        candidate_indices += [index for index, name in enumerate(table.columns) if name in _LABEL_STUDIO_LABEL_COLUMNS]
    if not candidate_indices:
        return None
    label_index = max(candidate_indices, key=lambda index: _score_label_column(table, layout, index, annotator_index))
    return VoteColumns(label_index, annotator_index)


def _is_review_metadata(table: Table, layout: LabelLayout, index: int) -> bool:
    """Return whether column `index` has one value for each review, as a field that doccano copies to every file has."""
    review_value_pairs = {(layout.get_review_key(cells), cells[index]) for cells in table.sample}
    return len(review_value_pairs) == len({review_key for review_key, _value in review_value_pairs})


def list_question_columns(table: Table) -> list[int]:
    """Return the indices of the answer columns if `table` is Label Studio JSON with several questions, or else []."""
    indices = [index for index, name in enumerate(table.columns) if name.startswith(QUESTION_PREFIX)]
    return indices if len(indices) > 1 else []


def _score_question(table: Table, index: int) -> tuple[bool, bool, int]:
    """Return a sort key for the question in column `index`: polarities first, then a known name, then most answers."""
    question = table.columns[index].removeprefix(QUESTION_PREFIX)
    has_label_name = normalise_header(question) in HEADERS.aliases_by_role["label"]
    return review_reader.is_polarity_column(table, index), has_label_name, len(table.get_sample_values(index))


def _score_label_column(table: Table, layout: LabelLayout, index: int, annotator_index: int) -> tuple[bool, int, int]:
    """Return a sort key that is highest if column `index` contains the annotators' labels of a long-format table.

    The table may also contain each review's original label. Unlike that column, the annotators' column is blank in rows
    without an annotator, and varies between the rows of one review.
    """
    unattributed_count = sum(
        bool(cells[index].strip()) and not cells[annotator_index].strip() for cells in table.sample
    )
    review_label_pairs = {(layout.get_review_key(cells), cells[index]) for cells in table.sample}
    pair_count = len(review_label_pairs) if table.get_sample_values(index) else 0
    return table.columns[index] == "annotation", -unattributed_count, pair_count


def find_numbered_column_pairs(table: Table) -> list[VoteColumns]:
    """Return the column pairs such as `annotator_1` and `label_1`, whose annotator can differ from row to row."""
    annotator_indices = _find_numbered_columns(table, "annotator")
    return [
        VoteColumns(label_index, annotator_indices[number])
        for number, label_index in _find_numbered_columns(table, "label").items()
        if number in annotator_indices
    ]


def _find_numbered_columns(table: Table, role: str) -> dict[str, int]:
    """Return the index of each column whose name is an alias of `role` followed by a number, keyed by that number."""
    return {
        match["number"]: index
        for index, name in enumerate(table.columns)
        if (match := _match_numbered_header(name)) and match["stem"] in HEADERS.aliases_by_role[role]
    }


def _find_wide_format_columns(table: Table, layout: LabelLayout) -> list[VoteColumns]:
    """Return the columns that share one small set of values, as one annotator each."""
    sample_labels = _collect_sample_labels(table, layout)
    label_sets = {index: set(labels) for index, labels in sample_labels.items() if 0 < len(set(labels)) <= MAX_LABELS}
    indices = list(label_sets)
    if len(indices) > 2:
        indices = _filter_annotator_columns(table, indices)

    def has_shared_labels(index: int) -> bool:
        """Return whether most values of column `index` are polarities or also occur in another candidate column."""
        other_labels = set().union(*(label_sets[other_index] for other_index in indices if other_index != index))
        shared_count = sum(label in other_labels or bool(parse_polarity(label)) for label in sample_labels[index])
        return 2 * shared_count > len(sample_labels[index])

    return [
        VoteColumns(index, parse_annotator_name(table.columns[index]))
        for index in indices
        if len(indices) == 2 or has_shared_labels(index)
    ]


def _collect_sample_labels(table: Table, layout: LabelLayout) -> dict[int, list[str]]:
    """Return the sample's normalised, non-blank values for each column that could contain votes, by column index."""
    excluded_indices = {layout.id_index, layout.text_index, *HEADERS.list_candidate_columns("final", table.columns)}
    sample_labels = {
        index: [name for cell in table.get_sample_values(index) if (name := normalise_label_name(cell))]
        for index in range(len(table.columns))
        if index not in excluded_indices
    }
    row_numbers = [str(number) for number in range(1, len(table.sample) + 1)]
    if len(sample_labels) > 2 and len(row_numbers) > 2 and sample_labels.get(0) == row_numbers:
        del sample_labels[0]
    return sample_labels


def _filter_annotator_columns(table: Table, indices: list[int]) -> list[int]:
    """Return the column `indices` whose names suggest an annotator.

    These are the columns with a numbered name or the prefix "annotator: ", if there are at least two. Otherwise, they
    are all columns except those with a generic name such as "label".
    """
    names = {index: table.columns[index] for index in indices}
    annotator_indices = [
        index for index, name in names.items() if _match_numbered_header(name) or parse_annotator_name(name) != name
    ]
    if len(annotator_indices) >= 2:
        return annotator_indices
    return [index for index, name in names.items() if normalise_header(name) not in HEADERS.aliases_by_role["label"]]
