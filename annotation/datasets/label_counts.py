"""Count a dataset's reviews by final label and split."""

from collections import Counter
from typing import NamedTuple

from django.db.models import Count

from annotation.models import Dataset, Label
from arsa_site.core.cache import LRUCache


class LabelCount(NamedTuple):
    """The number of reviews with one final label in one split."""

    label: Label | None  # None for unlabelled reviews
    held_out: bool
    review_count: int


_cache: LRUCache[list[LabelCount]] = LRUCache(20)


def get_label_counts(dataset: Dataset) -> list[LabelCount]:
    """Return the review counts of `dataset` by label and split, cached until its reviews or labels change.

    Labels that have the same name in different schemes are counted together, under the lowest primary key.
    """
    return _cache.get((dataset.pk, dataset.review_count, dataset.labels_version), lambda: _count_labels(dataset))


def _count_labels(dataset: Dataset) -> list[LabelCount]:
    rows = list(dataset.reviews.values_list("held_out", "label").annotate(Count("pk")))
    labels = Label.objects.in_bulk([label_id for _held_out, label_id, _review_count in rows if label_id])
    first_label_by_name = {label.name: label for _label_id, label in sorted(labels.items(), reverse=True)}
    counts: Counter[tuple[Label | None, bool]] = Counter()
    for held_out, label_id, review_count in rows:
        label = first_label_by_name[labels[label_id].name] if label_id else None
        counts[label, held_out] += review_count
    return [LabelCount(label, held_out, review_count) for (label, held_out), review_count in counts.items()]
