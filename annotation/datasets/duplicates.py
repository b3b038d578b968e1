"""Find the duplicate and near-duplicate reviews of a dataset, and select the redundant ones."""

from django.db.models import Count, Min, QuerySet
from django.urls import reverse
from django.utils import timezone

from annotation.datasets.locks import lock_dataset
from annotation.models import Dataset, Review
from arsa_site.accounts.access import ADJUDICATOR_ROLES
from arsa_site.db import bulk
from arsa_site.jobs.execution import Attempt, Task


def list_duplicate_groups(dataset: Dataset) -> QuerySet:
    """Return the duplicate groups that have at least two reviews, not counting reviews that are set aside.

    Each row is a dict with the keys `duplicate_group`, `size` (the number of reviews) and `labels` (the number of
    distinct label names).
    """
    return (
        dataset.reviews.filter(duplicate_group__isnull=False, set_aside=False)
        .values("duplicate_group")
        .annotate(size=Count("pk"), labels=Count("label__name", distinct=True))
        .filter(size__gt=1)
    )


def list_redundant_duplicates(dataset: Dataset) -> QuerySet[Review]:
    """Return all working reviews but one for each duplicate key, in the groups whose labels do not conflict.

    The review that is omitted is the key's first labelled review or, if none is labelled, its first review.
    Near-duplicates are not redundant, because one word can reverse the meaning. Held-out reviews are excluded, because
    the user cannot inspect them.
    """
    consistent_groups = list_duplicate_groups(dataset).filter(held_out=False, labels__lte=1).values("duplicate_group")
    # The test for NULL lets the database use the partial index on `duplicate_group` in every subquery.
    reviews = dataset.reviews.filter(
        duplicate_group__isnull=False, duplicate_group__in=consistent_groups, held_out=False, set_aside=False
    )
    labelled_reviews = reviews.exclude(label=None)
    reviews_with_unlabelled_keys = reviews.exclude(duplicate_key__in=labelled_reviews.values("duplicate_key"))
    reviews = reviews.exclude(pk__in=_select_first_id_per_key(labelled_reviews))
    return reviews.exclude(pk__in=_select_first_id_per_key(reviews_with_unlabelled_keys))


def _select_first_id_per_key(reviews: QuerySet[Review]) -> QuerySet:
    """Return a subquery for the lowest primary key among `reviews` for each duplicate key."""
    return reviews.values("duplicate_group", "duplicate_key").annotate(first_id=Min("pk")).values("first_id")


def _find_duplicates(attempt: Attempt, dataset_id: int) -> None:
    """Recompute `Review.duplicate_group` for the dataset, and write the values that changed."""
    # Imported here so that the web process does not load SciPy's graph routines.
    from annotation.datasets.similarity import compute_near_duplicate_groups

    reviews = Review.objects.filter(dataset=dataset_id).order_by("number")
    rows = reviews.values_list("pk", "search_key", "duplicate_key", "duplicate_group")
    review_ids, search_keys, duplicate_keys, previous_groups = zip(*rows, strict=True)
    groups = compute_near_duplicate_groups(search_keys, duplicate_keys, attempt.scale_progress(0.1, 0.9))
    changed_rows = (
        (group, review_id)
        for review_id, group, previous_group in zip(review_ids, groups, previous_groups, strict=True)
        if group != previous_group
    )
    for chunk in bulk.iter_chunks(changed_rows):
        with attempt.begin_transaction(), lock_dataset(dataset_id):
            bulk.update_rows(Review, ["duplicate_group"], chunk)
    with attempt.begin_final_transaction(reverse("duplicates", args=[dataset_id])):
        Dataset.objects.filter(pk=dataset_id).update(duplicates_searched_at=timezone.now())


FIND_DUPLICATES = Task(_find_duplicates, roles=ADJUDICATOR_ROLES)
