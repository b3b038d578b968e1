"""Infer the columns and label polarities of a table, and read its reviews. This module does not import Django."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from typing import NamedTuple

from annotation.datasets.label_names import MISSING_LABEL_VALUES
from arsa_site.core.errors import InputError
from arsa_site.core.messages import Message
from arsa_site.core.messages import gettext_noop as _
from arsa_site.core.progress import Progress, ignore_progress
from arsa_site.tables.columns import (
    HeaderAliases,
    compute_match_ratio,
    find_column,
    is_arabic,
    normalise_header,
    parse_number,
)
from arsa_site.tables.reader import Table
from lexicon.polarity import Polarity, parse_polarity

MAX_LABELS = 50  # distinct values in the label column
COLUMN_ROLES = ("text", "id", "label")  # the fields of `ReviewColumns`
# The known column names for each role, separated by commas, in order of preference.
HEADER_NAMES = {
    "text": "text,review text,review body,review,reviews,tweet text,tweet,comment,comment text,content,body,"
    "sentence,feedback,message,opinion,post,full text,نص,نص المراجعة,مراجعة,نص التعليق,تعليق,تغريدة,رأي,محتوى,جملة",
    "label": "label,final label,polarity,sentiment,sentiment label,class,target,تصنيف,قطبية,شعور,مشاعر,فئة,وسم,صنف",
    "stars": "rating,star rating,stars,star,rate,score,تقييم,نجوم,عدد النجوم",
    "id": "id,review id,text id,tweet id,comment id,uid,uuid,no,معرف,رقم,رقم المراجعة",
}
HEADERS = HeaderAliases(HEADER_NAMES)
UNKNOWN_LABEL_MESSAGE = _("Row %(row)s: the label “%(label)s” is not recognised. Map it to a polarity.")
# The text column is ambiguous if another column has more than this fraction of its Arabic text.
_AMBIGUOUS_TEXT_RATIO = 0.6


class ReviewRow(NamedTuple):
    """A review as read from one row of a table."""

    row_number: int
    id: str
    text: str
    label: str  # the stripped cell, before any mapping to a polarity
    cells: list[str]


@dataclass
class ReviewColumns:
    """The zero-based index of the column for each role, or None. The field names are stored in job parameters."""

    text: int | None = None  # required, except when updating reviews by ID
    id: int | None = None
    label: int | None = None


def infer_columns(
    table: Table,
    *,
    text: str = "",
    id: str = "",
    label: str = "",
    excluded_columns: Collection[int] = (),
    needs_text: bool = True,
) -> ReviewColumns:
    """Return the text, ID and label columns of `table`.

    `text`, `id` and `label` are the names or one-based numbers of columns that the user chose. Any other role is
    inferred from known column names, and then from the cells, ignoring the indices in `excluded_columns`. Raise
    InputError if the text column cannot be determined, unless `needs_text` is False and there is an ID column.
    """
    chosen_names = {"text": text, "id": id, "label": label}
    index_by_role = {role: find_column(table.columns, name) for role, name in chosen_names.items() if name}
    used_indices = {*index_by_role.values(), *excluded_columns}
    unassigned_indices = [index for index in range(len(table.columns)) if index not in used_indices]
    get_values = table.get_sample_values

    def list_named_columns(role: str) -> list[int]:
        return [index for index in HEADERS.list_candidate_columns(role, table.columns) if index in unassigned_indices]

    def assign_role(role: str, candidate_indices: list[int]) -> None:
        """Give `role` to the first candidate, unless the role already has a column."""
        if role not in index_by_role and candidate_indices:
            index_by_role[role] = candidate_indices[0]
            unassigned_indices.remove(candidate_indices[0])

    text_indices = [index for index in list_named_columns("text") if not _are_mostly_numbers(get_values(index))]
    assign_role("text", sorted(text_indices, key=lambda index: not get_values(index)))  # empty columns last
    assign_role("id", list_named_columns("id"))
    assign_role("label", sorted(list_named_columns("label"), key=lambda index: not is_polarity_column(table, index)))
    if len(unassigned_indices) > 1 or "text" in index_by_role:  # otherwise the last column must be the text
        polarity_indices = [index for index in unassigned_indices if is_polarity_column(table, index)]
        if len(polarity_indices) == 1:  # several would be annotators' columns, none of which is the final label
            assign_role("label", polarity_indices)
    star_indices = list_named_columns("stars")
    assign_role(
        "label", [index for index in star_indices if infer_label_polarities(set(get_values(index)), stars=True)]
    )
    if "text" not in index_by_role and (needs_text or "id" not in index_by_role):
        assign_role("text", [_infer_text_column(table, unassigned_indices)])
    if not table.has_header:
        assign_role("label", [index for index in unassigned_indices if _are_numeric_labels(get_values(index))])
        assign_role("id", [index for index in unassigned_indices if _are_ids(get_values(index), len(table.sample))])
    return ReviewColumns(**index_by_role)


def is_polarity_column(table: Table, index: int) -> bool:
    """Return whether more than 80% of the sample's non-blank cells in column `index` name a polarity."""
    return compute_match_ratio(table.get_sample_values(index), parse_polarity) > 0.8


def _infer_text_column(table: Table, candidate_indices: list[int]) -> int:
    """Return the candidate with the most distinct Arabic text. Raise InputError if there is none, or no clear one."""
    if len(table.columns) == 1 and candidate_indices:
        return candidate_indices[0]
    arabic_lengths = {
        index: sum(len(cell) for cell in set(table.get_sample_values(index)) if is_arabic(cell))
        for index in candidate_indices
    }
    if not any(arabic_lengths.values()):
        template = _("No column contains Arabic text. Available columns: %(columns)s. Name the text column “text”.")
        raise InputError(template, columns=", ".join(table.columns))
    best_index, *other_indices = sorted(candidate_indices, key=lambda index: arabic_lengths[index], reverse=True)
    if other_indices and arabic_lengths[other_indices[0]] > _AMBIGUOUS_TEXT_RATIO * arabic_lengths[best_index]:
        template = _("Either “%(first)s” or “%(second)s” could be the text column. Choose one.")
        raise InputError(template, first=table.columns[best_index], second=table.columns[other_indices[0]])
    return best_index


def _are_mostly_numbers(cells: list[str]) -> bool:
    """Return whether `cells` is not empty and at least half of them are numbers."""
    return compute_match_ratio(cells, lambda cell: parse_number(cell) is not None) >= 0.5


def _are_ids(cells: list[str], row_count: int) -> bool:
    """Return whether `cells` are `row_count` distinct non-negative integers."""
    return len(set(cells)) == row_count and compute_match_ratio(cells, str.isdecimal) == 1


def _are_numeric_labels(cells: list[str]) -> bool:
    """Return whether `cells` are labels and not IDs: all have an inferable polarity, and one repeats or is -1."""
    values = set(cells)
    could_be_ids = len(values) == len(cells) and "-1" not in values
    return not could_be_ids and len(infer_label_polarities(values)) == len(values)


def infer_label_polarities(values: Collection[str], *, stars: bool = False) -> dict[str, str]:
    """Map each of the label `values` that has an unambiguous polarity to it, and placeholders such as "NA" to "".

    Other values are omitted. `stars` means that the column is known to contain star ratings from 1 to 5.

    >>> {value: str(polarity) for value, polarity in infer_label_polarities(["-1", "0", "POS", "NA", "x"]).items()}
    {'-1': 'negative', '0': 'neutral', 'POS': 'positive', 'NA': ''}
    """
    numbers = {value: number for value in values if (number := parse_number(value)) is not None}
    midpoint = _infer_scale_midpoint(set(numbers.values()), stars=stars)
    polarities: dict[str, str] = {}
    for value in values:
        if polarity := parse_polarity(value):
            polarities[value] = polarity
        elif value in numbers and midpoint is not None:
            polarities[value] = _get_number_polarity(numbers[value], midpoint)
        elif normalise_header(value) in MISSING_LABEL_VALUES:
            polarities[value] = ""
    # In a file that uses OBJ for the absence of an opinion, NEUTRAL means both positive and negative opinions.
    if "obj" in map(normalise_header, values):
        polarities |= {value: Polarity.MIXED for value in values if normalise_header(value) == "neutral"}
    return polarities


def _infer_scale_midpoint(numbers: set[float], *, stars: bool) -> float | None:
    """Return the neutral point of the scale of `numbers`, which is binary, signed or 1 to 5. Return None if unclear."""
    if not numbers:
        return None
    if numbers <= {0, 1} and not stars:
        return 0.5
    if min(numbers) < 0:
        return 0
    if min(numbers) >= 1 and max(numbers) <= 5 and (stars or max(numbers) > 3):  # 1 to 3 could be class numbers
        return 3
    return None


def _get_number_polarity(number: float, midpoint: float) -> Polarity:
    if number == midpoint:
        return Polarity.NEUTRAL
    return Polarity.POSITIVE if number > midpoint else Polarity.NEGATIVE


@dataclass
class ReviewFile:
    """A table together with the columns that contain its reviews."""

    table: Table
    columns: ReviewColumns
    empty_text_rows: list[int] = field(default_factory=list)  # the row numbers skipped by the latest `iter_rows`

    def iter_rows(self, progress: Progress = ignore_progress) -> Iterator[ReviewRow]:
        """Yield the rows that have a text. Without an ID column, their IDs are consecutive numbers from 1.

        Raise InputError if the file has no review.
        """
        text_index, id_index, label_index = self.columns.text, self.columns.id, self.columns.label
        self.empty_text_rows = []
        review_count = 0
        for row_number, cells in self.table.iter_rows(progress):
            text = "" if text_index is None else cells[text_index]
            if text_index is not None and (not text or text.isspace()):
                self.empty_text_rows.append(row_number)
                continue
            review_count += 1
            external_id = str(review_count) if id_index is None else cells[id_index]
            label = "" if label_index is None else cells[label_index].strip()
            yield ReviewRow(row_number, external_id, text, label, cells)
        if not review_count and self.table.invalid_rows:
            raise self.table.invalid_rows[0].as_error()
        if not review_count:
            raise InputError(_("The file has no reviews."))

    def build_label_mapping(
        self, values: Collection[str], overrides: Mapping[str, str], previous_mapping: Mapping[str, str] = {}
    ) -> dict[str, str]:
        """Map the label `values` to polarities, or to "" for no label. Values with an unknown polarity are omitted.

        The user's `overrides` take precedence over the inference. If `previous_mapping`, from earlier files, contains
        every number in `values`, the numbers keep those polarities: 0 and 1 may be a subset of -1, 0 and 1.
        """
        is_star_column = self.columns.label in HEADERS.list_candidate_columns("stars", self.table.columns)
        mapping = infer_label_polarities(values, stars=is_star_column) | {"": ""}
        numeric_values = {value for value in values if parse_number(value) is not None}
        if numeric_values <= previous_mapping.keys():
            mapping |= {value: previous_mapping[value] for value in numeric_values}
        return mapping | dict(overrides)

    def build_layout_notes(self) -> list[Message]:
        """Return notes for the user on how the file is read, and on the role of each column."""
        index_by_role = {role: index for role, index in asdict(self.columns).items() if index is not None}
        return self.table.build_layout_notes(index_by_role)

    def build_row_notes(self) -> list[Message]:
        """Return notes for the user on the rows that the latest `iter_rows` skipped or repaired."""
        return self.table.build_row_notes(self.empty_text_rows, _("Skipped rows with no text: %(rows)s."))


def validate_label_count(distinct_values: Collection[str]) -> None:
    """Raise InputError if the label column has more than `MAX_LABELS` `distinct_values`."""
    if len(distinct_values) > MAX_LABELS:
        template = _("The label column has more than %(limit)s distinct values. Choose another column, or none.")
        raise InputError(template, limit=MAX_LABELS)


def build_unknown_label_error(row: ReviewRow) -> InputError:
    return InputError(UNKNOWN_LABEL_MESSAGE, row=row.row_number, label=row.label[:80])


def format_label_mapping(mapping: Mapping[str, str]) -> str:
    """Return the note with which the commands report a `mapping` from label values to polarities.

    >>> format_label_mapping({"1": "positive", "?": "", "": ""})
    'Labels: 1 = positive, ? = none.'
    """
    pairs = (f"{value} = {polarity or 'none'}" for value, polarity in sorted(mapping.items()) if value)
    return f"Labels: {', '.join(pairs)}."
