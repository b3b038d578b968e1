"""Derive each review's final label from votes and adjudicators' decisions."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import F, QuerySet

from annotation.datasets import schemes
from annotation.datasets.locks import lock_dataset
from annotation.models import Campaign, Dataset, Decision, Item, Label, LabelIssue, LabelSource, Review, ReviewFlag
from arsa_site.accounts.models import User
from arsa_site.db import bulk


class VoteResult(NamedTuple):
    """The outcome of the votes on an item. The field names are the columns of `Item` that store it."""

    label_id: int | None = None
    source: str = ""  # a `LabelSource` value if `label_id` is set
    disagreement: bool = False
    needs_adjudication: bool = False

    @property
    def is_decided(self) -> bool:
        """Whether the votes produced a label or sent the review to adjudication."""
        return bool(self.label_id or self.needs_adjudication)


def aggregate_votes(votes: Sequence[int], required_count: int, rule: str) -> VoteResult:
    """Return the outcome of `votes`, which are label IDs, under `rule`, a `Campaign.Rule` value.

    With fewer than `required_count` votes, the result records only whether they disagree. A tie is never broken: it
    needs adjudication.
    """
    counts = Counter(votes)
    disagreement = len(counts) > 1
    if not votes or len(votes) < required_count:
        return VoteResult(disagreement=disagreement)
    if rule == Campaign.Rule.NEVER:
        return VoteResult(disagreement=disagreement, needs_adjudication=disagreement)
    label_id, top_count = counts.most_common(1)[0]
    if not disagreement:
        source = LabelSource.UNANIMOUS if top_count > 1 else LabelSource.SINGLE
        return VoteResult(label_id, source.value)
    if rule == Campaign.Rule.UNANIMOUS or 2 * top_count <= len(votes):
        return VoteResult(disagreement=True, needs_adjudication=True)
    return VoteResult(label_id, LabelSource.MAJORITY.value, disagreement=True)


def update_vote_result(item: Item, rule: str, vote_count_delta: int) -> None:
    """Recompute the vote result of `item` and the final label of its review. Gold items are ignored.

    `vote_count_delta` is 1 after a vote was added, 0 after one was revised, and -1 after one was removed.
    """
    if item.gold_id:
        return
    votes = list(item.annotations.filter(is_current=True).values_list("label", flat=True))
    previous_result = VoteResult(item.label_id, item.source, item.disagreement, item.needs_adjudication)
    result = aggregate_votes(votes, item.required_label_count, rule)
    if previous_result.is_decided and len(votes) < item.required_label_count:
        # If the overlap was increased after the item was decided, the item stays decided until all votes have arrived.
        if vote_count_delta > 0:
            result = previous_result._replace(disagreement=result.disagreement)
        elif vote_count_delta == 0:
            result = aggregate_votes(votes, len(votes), rule)
    if result != previous_result:
        Item.objects.filter(pk=item.pk).update(**result._asdict())
        recompute_final_labels([item.review_id])


def recompute_final_labels(review_ids: Sequence[int]) -> None:
    """Update the final label and the disagreement and dispute flags of each review in `review_ids`.

    An adjudicated label takes precedence, then the label of the latest campaign that decided the review, and then the
    imported label.
    """
    results_by_review: dict[int, list[VoteResult]] = defaultdict(list)  # latest campaign first
    items = Item.objects.filter(review__in=review_ids).order_by("-campaign_id")
    for review_id, *result_fields in items.values_list("review", *VoteResult._fields):
        results_by_review[review_id].append(VoteResult(*result_fields))

    reviews = Review.objects.filter(pk__in=review_ids).values_list(
        "pk", "dataset", "dataset__labelled_by_model", "label", "label_source", "imported_label", "in_dispute"
    )
    rows = []
    dataset_ids = set()
    for review_id, dataset_id, labelled_by_model, label_id, source, imported_label_id, in_dispute in reviews:
        results = results_by_review[review_id]
        if source != LabelSource.ADJUDICATED:
            latest_result = next((result for result in results if result.is_decided), VoteResult())
            if latest_result.label_id:
                label_id, source = latest_result.label_id, latest_result.source
            else:
                label_id = imported_label_id
                source = Dataset(labelled_by_model=labelled_by_model).imported_label_source.value if label_id else ""
            in_dispute = latest_result.needs_adjudication or (in_dispute and _has_open_flag(review_id))
        disagreement = any(result.disagreement for result in results)
        rows.append((label_id, source, disagreement, in_dispute, review_id))
        dataset_ids.add(dataset_id)
    bulk.update_rows(Review, ("label_id", "label_source", "disagreement", "in_dispute"), rows)
    for dataset_id in dataset_ids:
        increment_labels_version(dataset_id)


def _has_open_flag(review_id: int) -> bool:
    return ReviewFlag.objects.filter(review=review_id, is_open=True).exists()


def increment_labels_version(dataset_id: int) -> None:
    """Invalidate every cached value that depends on the dataset's final labels."""
    Dataset.objects.filter(pk=dataset_id).update(labels_version=F("labels_version") + 1)


def send_to_adjudication(*, review: Review, actor: User, note: str = "") -> None:
    """Flag `review` and add it to the adjudication queue. Repeating the call adds no second flag."""
    with lock_dataset(review.dataset_id):
        ReviewFlag.objects.get_or_create(review=review, author=actor, note=note, is_open=True)
        Review.objects.filter(pk=review.pk).update(in_dispute=True)


def adjudicate_review(*, review: Review, label: Label, actor: User, note: str = "") -> None:
    """Record `label` as the final label of `review`, close its flags and delete its label issue."""
    with lock_dataset(review.dataset_id):
        Decision.objects.create(review=review, label=label, author=actor, note=note)
        Review.objects.filter(pk=review.pk).update(label=label, label_source=LabelSource.ADJUDICATED, in_dispute=False)
        review.flags.update(is_open=False)
        LabelIssue.objects.filter(review=review).delete()
        increment_labels_version(review.dataset_id)


def set_reviews_aside(*, dataset: Dataset, reviews: QuerySet[Review], aside: bool = True) -> int:
    """Set `reviews` aside, or restore them if `aside` is False. Return the number changed. Nothing is deleted."""
    with lock_dataset(dataset.pk):
        increment_labels_version(dataset.pk)
        return reviews.filter(dataset=dataset, set_aside=not aside).update(set_aside=aside)


def get_adjudication_labels(review: Review) -> QuerySet[Label]:
    """Return the labels that an adjudicator can choose from for `review`.

    They belong to the first scheme that exists among those of: the campaign in which the review is disputed, the latest
    campaign with a vote on it, its final label, and its dataset. The fallback is the built-in scheme "neutral".
    """
    voted_items = review.items.filter(annotations__is_current=True).order_by("-needs_adjudication", "-campaign_id")
    campaign_scheme_id = voted_items.values_list("campaign__scheme", flat=True).first()
    scheme_id = campaign_scheme_id or (review.label and review.label.scheme_id) or review.dataset.scheme_id
    return Label.objects.filter(scheme=scheme_id or schemes.get_builtin_scheme("neutral"))
