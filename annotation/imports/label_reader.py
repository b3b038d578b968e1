"""Read annotators' labels from a table whose layout is known."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from annotation.agreement.ratings import Ratings
from annotation.datasets.label_names import normalise_cell, normalise_label_name, sort_label_names
from annotation.imports.label_layout import MAX_LABELS, LabelLayout, VoteColumns
from arsa_site.core.errors import InputError
from arsa_site.core.messages import gettext_noop as _
from arsa_site.core.progress import Progress, ignore_progress
from arsa_site.tables.reader import Table

_MAX_ANNOTATOR_NAME_LENGTH = 200
_INTEGER_AS_FLOAT = re.compile(r"^(\d+)\.0$")


class ReviewReference(NamedTuple):
    """A review as a file identifies it. `id` or `text` is "" if the file lacks that column."""

    row_number: int  # of the review's first row
    id: str
    text: str


@dataclass
class LabelFile:
    """The votes in a file, and the reviews that they refer to."""

    ratings: Ratings
    reviews: list[ReviewReference]  # indexed by `ratings.review_indices`


def read_labels(
    table: Table, layout: LabelLayout, label_order: Sequence[str] = (), progress: Progress = ignore_progress
) -> LabelFile:
    """Return the votes in `table`. `label_order` overrides the inferred order of the labels.

    A repeated vote counts once. Raise InputError if an annotator gave one review different labels, or if the number of
    distinct labels is not between 1 and `MAX_LABELS`.
    """
    reviews: list[ReviewReference] = []
    index_by_annotator: dict[str, int] = {}
    votes: dict[tuple[int, int], tuple[str, int]] = {}  # (review index, annotator index) -> (label, row number)
    for row_number, review_index, annotator, label in _iter_votes(table, layout, reviews, progress):
        annotator_index = index_by_annotator.setdefault(annotator, len(index_by_annotator))
        first_label, first_row_number = votes.setdefault((review_index, annotator_index), (label, row_number))
        if first_label != label:
            template = _(
                "Rows %(first)s and %(row)s contain different labels by %(name)s for the same review. Remove "
                "one of them."
            )
            raise InputError(template, first=first_row_number, row=row_number, name=annotator)
    distinct_labels = {label for label, _row_number in votes.values()}
    if not 1 <= len(distinct_labels) <= MAX_LABELS:
        raise InputError(
            _("The file has %(size)s distinct labels. It must have between 1 and %(limit)s."),
            size=len(distinct_labels),
            limit=MAX_LABELS,
        )
    label_names, is_ordered = sort_label_names(distinct_labels, [normalise_label_name(name) for name in label_order])
    index_by_label = {name: index for index, name in enumerate(label_names)}
    review_indices, annotator_indices = np.array(list(votes)).T
    label_indices = np.array([index_by_label[label] for label, _row_number in votes.values()])
    annotator_names = list(index_by_annotator)
    ratings = Ratings(review_indices, annotator_indices, label_indices, annotator_names, label_names, is_ordered)
    return LabelFile(ratings, reviews)


def _iter_votes(
    table: Table, layout: LabelLayout, reviews: list[ReviewReference], progress: Progress
) -> Iterator[tuple[int, int, str, str]]:
    """Yield `(row number, review index, annotator, label)` for each vote, and append each new review to `reviews`.

    Raise InputError if a label has no annotator or no review.
    """
    is_long_format = layout.is_long_format
    normalise_label = cache(normalise_label_name)
    index_by_review: dict[str, int] = {}
    first_spellings: dict[str, str] = {}  # by normalised annotator name
    for row_number, cells in table.iter_rows(progress):
        external_id, text = layout.get_review_key(cells)
        identifier = external_id.strip() or text
        review_index = index_by_review.setdefault(identifier, len(reviews)) if is_long_format else len(reviews)
        if review_index == len(reviews):
            reviews.append(ReviewReference(row_number, external_id, text))
        for vote in layout.vote_columns:
            label = normalise_label(cells[vote.label_index])
            if not label:
                continue
            annotator = _read_annotator_name(vote, cells)
            if not annotator or (is_long_format and not identifier):
                raise InputError(_("Row %(row)s has a label, but its annotator or review is missing."), row=row_number)
            normalised_name = normalise_cell(annotator).rstrip(".")
            annotator = first_spellings.setdefault(normalised_name, annotator[:_MAX_ANNOTATOR_NAME_LENGTH])
            yield row_number, review_index, annotator, label


def _read_annotator_name(vote: VoteColumns, cells: Sequence[str]) -> str:
    """Return the name of the annotator of `vote` in the row `cells`."""
    if isinstance(vote.annotator, str):
        return vote.annotator
    # Spreadsheets and pandas save the annotator ID 79 as 79.0.
    return _INTEGER_AS_FLOAT.sub(r"\1", cells[vote.annotator].strip())
