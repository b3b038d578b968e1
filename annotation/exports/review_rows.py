"""Build the table that an export writes, reading the reviews in chunks."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import count
from typing import NamedTuple, Unpack

from django.db.models import QuerySet

from annotation.datasets.filters import ReviewFilters, filter_reviews
from annotation.datasets.splits import HELD_OUT, WORKING
from annotation.models import Annotation, Annotator, Campaign, Dataset, Label, Review
from arsa_site.db import bulk

FINAL_LABELS = "final"
ANNOTATOR_LABELS = "every"
ALL_LABELS = "both"
LABEL_MODES = (FINAL_LABELS, ANNOTATOR_LABELS, ALL_LABELS)
SPLITS = (WORKING, HELD_OUT)
_PSEUDONYM = re.compile(r"annotator_\d+")
_REVIEW_FIELDS = ("pk", "number", "external_id", "text", "label", "label_source", "held_out", "extra")


class ExportTable(NamedTuple):
    """The column names of an export, and an iterator that queries its rows lazily."""

    columns: list[str]
    rows: Iterator[list[str]]


def get_split_name(held_out: bool) -> str:
    return HELD_OUT if held_out else WORKING


def select_export_reviews(dataset: Dataset, *, split: str = "", **filters: Unpack[ReviewFilters]) -> QuerySet[Review]:
    """Return the reviews of `dataset` that match `filters`, and `split` if it is one of `SPLITS`.

    Reviews that are set aside are included only if the `state` filter is "set_aside".
    """
    reviews = filter_reviews(dataset, **filters).filter(set_aside=filters.get("state") == "set_aside")
    return reviews.filter(held_out=split == HELD_OUT) if split else reviews


def build_export_table(
    dataset: Dataset,
    reviews: QuerySet[Review],
    label_mode: str = FINAL_LABELS,
    *,
    real_names: bool = False,
    extra_columns: Collection[str] | None = None,
) -> ExportTable:
    """Return the export of `reviews`, with the label columns that `label_mode`, one of `LABEL_MODES`, selects.

    Unless `real_names` is True, annotators have pseudonyms, which are the same in every export of `dataset`.
    `extra_columns` are the names in `dataset.columns` to include. None includes all of them.
    """
    with_final_labels = label_mode != ANNOTATOR_LABELS
    annotators = {} if label_mode == FINAL_LABELS else _assign_pseudonyms(dataset)
    annotator_columns = [
        f"annotator: {annotator.name}" if real_names and annotator.name != pseudonym else pseudonym
        for pseudonym, annotator in annotators.items()
    ]
    columns = ["id", "text", "label", "label_source", "split"] if with_final_labels else ["id", "text", "split"]
    extra_indices = [
        index for index, name in enumerate(dataset.columns) if extra_columns is None or name in extra_columns
    ]
    for name in (*annotator_columns, *(dataset.columns[index] for index in extra_indices)):
        while name.casefold() in map(str.casefold, columns):
            name += " (imported)"
        columns.append(name)
    annotator_ids = [annotator.pk for annotator in annotators.values()]
    return ExportTable(columns, _iter_rows(reviews, with_final_labels, annotator_ids, extra_indices))


def _assign_pseudonyms(dataset: Dataset) -> dict[str, Annotator]:
    """Return the annotators of `dataset`, keyed and sorted by pseudonym: "annotator_1", "annotator_2" and so on.

    Pseudonyms are assigned in order of creation, so a new annotator changes no existing one. An imported annotator
    whose name is already a pseudonym keeps it, if it is available.
    """
    annotator_ids = dataset.campaigns.filter_ready().values("members__annotator")
    candidates = (f"annotator_{number}" for number in count(1))
    annotators: dict[str, Annotator] = {}
    for annotator in Annotator.objects.filter(pk__in=annotator_ids).order_by("pk"):
        if annotator.dataset_id and _PSEUDONYM.fullmatch(annotator.name) and annotator.name not in annotators:
            pseudonym = annotator.name
        else:
            pseudonym = next(candidate for candidate in candidates if candidate not in annotators)
        annotators[pseudonym] = annotator
    numeric_order = sorted(annotators, key=lambda pseudonym: (len(pseudonym), pseudonym))
    return {pseudonym: annotators[pseudonym] for pseudonym in numeric_order}


def _iter_rows(
    reviews: QuerySet[Review], with_final_labels: bool, annotator_ids: list[int], extra_indices: list[int]
) -> Iterator[list[str]]:
    """Yield the cells of each of `reviews` in order of number, with one label cell for each of `annotator_ids`.

    `extra_indices` are the indices into `Review.extra` of the last cells.
    """
    label_names: dict[int | None, str] = {None: ""} | dict(Label.objects.values_list("pk", "name"))
    rows = reviews.order_by("number").values_list(*_REVIEW_FIELDS)
    last_number = 0
    while chunk := list(rows.filter(number__gt=last_number)[: bulk.CHUNK_SIZE]):
        votes = _load_votes([row[0] for row in chunk]) if annotator_ids else {}
        for review_id, number, external_id, text, label_id, label_source, held_out, extra in chunk:
            final_label_cells = [label_names[label_id], label_source] if with_final_labels else []
            vote_cells = [label_names[votes[review_id].get(annotator_id)] for annotator_id in annotator_ids]
            extra_cells = [extra[index] if index < len(extra) else "" for index in extra_indices]
            yield [external_id, text, *final_label_cells, get_split_name(held_out), *vote_cells, *extra_cells]
            last_number = number


def _load_votes(review_ids: list[int]) -> defaultdict[int, dict[int, int]]:
    """Return the current label IDs by review ID and annotator ID. Among several campaigns, the latest vote is used."""
    annotations = (
        Annotation.objects.filter(item__review__in=review_ids, is_current=True)
        .exclude(member__campaign__state=Campaign.State.PREPARING)
        .order_by("pk")
    )
    votes: defaultdict[int, dict[int, int]] = defaultdict(dict)
    for review_id, annotator_id, label_id in annotations.values_list("item__review", "member__annotator", "label"):
        votes[review_id][annotator_id] = label_id
    return votes
