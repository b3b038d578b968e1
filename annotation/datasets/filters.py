"""Filter a dataset's reviews. The review list, campaigns and exports all use these filters."""

from collections.abc import Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple, TypedDict

from django.db import connection
from django.db.models import BinaryField, Q, QuerySet, Value
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, StrIndex

from annotation.models import Dataset, Label, LabelSource, Review
from arsa_site.core.messages import gettext_noop as _
from lexicon.arabic.normalise import compute_search_key

NO_LABEL_ID = 0  # the value of the `label` filter that selects unlabelled reviews


class StateFilter(NamedTuple):
    """A choice of the `state` filter."""

    title: str  # untranslated
    condition: Q


STATE_FILTERS = {
    "disputed": StateFilter(_("Pending adjudication"), Q(in_dispute=True, set_aside=False)),
    "disagreement": StateFilter(_("Annotators disagree"), Q(disagreement=True)),
    "annotated": StateFilter(
        _("Labelled by annotators"),
        Q(label_source__in=[LabelSource.SINGLE, LabelSource.UNANIMOUS, LabelSource.MAJORITY]),
    ),
    "adjudicated": StateFilter(_("Adjudicated"), Q(label_source=LabelSource.ADJUDICATED)),
    "imported": StateFilter(_("Imported label"), Q(label_source__in=[LabelSource.IMPORT, LabelSource.MODEL])),
    "repeated": StateFilter(_("Duplicate"), Q(duplicate_group__isnull=False)),
    "set_aside": StateFilter(_("Set aside"), Q(set_aside=True)),
}


class ReviewFilters(TypedDict, total=False):
    """The keyword arguments of `filter_reviews`. The keys are URL parameters, and are stored in job parameters."""

    q: str
    label: int
    state: str
    column: int
    value: str


def filter_reviews(
    dataset: Dataset,
    *,
    q: str = "",
    label: int | None = None,
    state: str = "",
    column: int | None = None,
    value: str = "",
) -> QuerySet[Review]:
    """Return the reviews of `dataset` that match every specified filter, ordered by number.

    - `q` is a substring of the text, in any spelling.
    - `label` is the primary key of a label, or `NO_LABEL_ID`. It also matches labels of that name in other schemes.
    - `state` is a key of `STATE_FILTERS`.
    - `column` is an index into `dataset.columns`, and `value` is that column's value, ignoring case. Without
      `column`, `value` may be in any of the columns.
    """
    reviews = dataset.reviews.order_by("number")
    if search_key := compute_search_key(q):
        reviews = _filter_by_substring(reviews, search_key)
    if label == NO_LABEL_ID:
        reviews = reviews.filter(label=None)
    elif label is not None:
        same_name_labels = Label.objects.filter(name__in=Label.objects.filter(pk=label).values("name"))
        reviews = reviews.filter(label__in=list(same_name_labels.values_list("pk", flat=True)))
    if state:
        reviews = reviews.filter(STATE_FILTERS[state].condition)
    if value:
        reviews = _filter_by_cell(reviews, range(len(dataset.columns)) if column is None else [column], value)
    return reviews


def _filter_by_cell(reviews: QuerySet[Review], column_indices: Sequence[int], value: str) -> QuerySet[Review]:
    """Return the `reviews` that have `value`, ignoring case, in at least one of the extra `column_indices`."""
    if not column_indices:
        return reviews.none()
    cells = {f"cell_{index}": KT(f"extra__{index}") for index in column_indices}
    return reviews.alias(**cells).filter(reduce(or_, (Q((f"{alias}__iexact", value)) for alias in cells)))


def _filter_by_substring(reviews: QuerySet[Review], substring: str) -> QuerySet[Review]:
    """Return the `reviews` whose search key contains the normalised `substring`."""
    if connection.vendor == "postgresql":
        return reviews.filter(search_key__contains=substring)  # LIKE, which can use the trigram index
    if not substring.isascii():
        # SQLite compares at every offset where the first byte matches, and half of the bytes in Arabic UTF-8 are one of
        # two lead bytes. Prefiltering on the bytes after the lead byte halves the search time.
        suffix_position = StrIndex(Cast("search_key", BinaryField()), Value(substring.encode()[1:]))
        reviews = reviews.alias(suffix_position=suffix_position).filter(suffix_position__gt=0)
    return reviews.alias(match_position=StrIndex("search_key", Value(substring))).filter(match_position__gt=0)
