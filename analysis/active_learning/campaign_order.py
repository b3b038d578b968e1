"""The job that orders a campaign's items by model uncertainty, and precomputes their hints."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from django.db.models import F

from analysis.context import ScoringContext
from analysis.corpus import get_corpus
from annotation.campaigns import leases
from annotation.datasets.locks import lock_dataset
from annotation.datasets.splits import HELD_OUT_MODULUS
from annotation.models import Annotation, Campaign, Item, Label
from annotation.models.campaigns import MIN_PRIORITY
from arsa_site.db import bulk
from arsa_site.jobs.execution import Attempt, Task
from lexicon.polarity import get_polarity

MIN_TRAINING_LABELS = 30
MAX_TRAINING_LABELS = 20_000
POOL_SIZE = 10_000  # pending items that are ranked, taken from the front of the queue
BATCH_SIZE = 300  # working reviews that are moved to the front of the queue
PRECOMPUTED_HINT_COUNT = 2_000


class _TrainingSet(NamedTuple):
    """A campaign's latest annotations of reviews that are not held out, as int64 arrays with one element each."""

    review_numbers: np.ndarray
    label_positions: np.ndarray


class _Pool(NamedTuple):
    """The next pending items in queue order, followed by the gold items, as int64 arrays with one element each."""

    item_ids: np.ndarray
    review_numbers: np.ndarray
    held_out: np.ndarray  # 0 or 1
    free_slot_counts: np.ndarray
    required_label_counts: np.ndarray  # 0 for a gold item
    random_ranks: np.ndarray


def _rerank_campaign(attempt: Attempt, campaign_id: int) -> None:
    """Update the campaign's hints and order. With too few labels to train on, take hints from the lexicon instead."""
    campaign = Campaign.objects.select_related("dataset").get(pk=campaign_id)
    labels = list(campaign.scheme.labels.all())
    training_set = _load_training_set(campaign)
    pool = _load_pool(campaign)

    positions = training_set.label_positions
    hint_ids: Sequence[int | None] = []
    prioritised_indices: list[int] = []
    if len(positions) >= MIN_TRAINING_LABELS and len(set(positions)) > 1 and len(pool.item_ids):
        probabilities = _predict_probabilities(campaign, training_set, pool)
        hint_ids = [labels[position].pk for position in probabilities.argmax(axis=1)]
        prioritised_indices = _select_informative_items(pool, probabilities)
    elif campaign.hints:
        hint_ids = _compute_lexicon_hints(campaign, labels, pool)

    with attempt.begin_final_transaction(campaign.get_absolute_url()), lock_dataset(campaign.dataset_id):
        if campaign.hints:
            _save_hints(pool, hint_ids, prioritised_indices)
        if campaign.order == Campaign.Order.INFORMATIVE and prioritised_indices:
            _save_priorities(campaign, pool, prioritised_indices)


def _load_training_set(campaign: Campaign) -> _TrainingSet:
    annotations = Annotation.objects.filter(member__campaign=campaign, is_current=True, item__review__held_out=False)
    rows = annotations.order_by("-pk").values_list("item__review__number", "label__position")[:MAX_TRAINING_LABELS]
    return _TrainingSet(*np.array(list(rows), np.int64).reshape(-1, 2).T)


def _load_pool(campaign: Campaign) -> _Pool:
    fields = ("pk", "review__number", "review__held_out", "free_slot_count", "required_label_count", "random_rank")
    pending_rows = campaign.items.filter(free_slot_count__gt=0).order_by("priority").values_list(*fields)[:POOL_SIZE]
    # Gold items need hints too, or annotators could recognise them.
    gold_rows = campaign.items.filter(gold__isnull=False).values_list(*fields)
    return _Pool(*np.array([*pending_rows, *gold_rows], np.int64).reshape(-1, len(fields)).T)


def _predict_probabilities(campaign: Campaign, training_set: _TrainingSet, pool: _Pool) -> np.ndarray:
    """Train a classifier, and return its probabilities with a row per pool item and a column per label position."""
    from analysis.engine.curation import label_model  # imports scikit-learn, which is slow

    text_indices = np.concatenate((training_set.review_numbers, pool.review_numbers)) - 1
    ngram_counts = label_model.count_ngrams(get_corpus(campaign.dataset).tokens.select(text_indices))
    training_rows = np.arange(len(training_set.review_numbers))
    pool_rows = len(training_rows) + np.arange(len(pool.item_ids))
    return label_model.fit_predict_probabilities(ngram_counts, training_rows, training_set.label_positions, pool_rows)


def _select_informative_items(pool: _Pool, probabilities: np.ndarray) -> list[int]:
    """Return the pool indices of the unstarted items to label next, with the most uncertain working reviews first."""
    from analysis.engine.curation import label_model

    is_unstarted = (pool.free_slot_counts == pool.required_label_counts) & (pool.required_label_counts > 0)
    is_working_candidate = is_unstarted & (pool.held_out == 0)
    is_held_out_candidate = is_unstarted & (pool.held_out == 1)
    uncertainty_order = label_model.rank_by_uncertainty(probabilities)
    random_order = np.argsort(pool.random_ranks)
    return _interleave_held_out(
        uncertainty_order[is_working_candidate[uncertainty_order]][:BATCH_SIZE],
        random_order[is_held_out_candidate[random_order]],
    )


def _interleave_held_out(working_indices: np.ndarray, held_out_indices: np.ndarray) -> list[int]:
    """Return `working_indices` with the next of `held_out_indices` inserted after every HELD_OUT_MODULUS - 1.

    Held-out reviews thus keep their usual rate and their random order, so the labelled ones remain a random sample.
    """
    group_size = HELD_OUT_MODULUS - 1
    indices = []
    for group_index, start in enumerate(range(0, len(working_indices), group_size)):
        indices += working_indices[start : start + group_size].tolist()
        indices += held_out_indices[group_index : group_index + 1].tolist()
    return indices


def _compute_lexicon_hints(campaign: Campaign, labels: Sequence[Label], pool: _Pool) -> list[int | None]:
    """Return, for each pool item, the id of the label with the polarity of its lexicon score, or None if none has."""
    # Among labels with the same polarity, the one named after that polarity sorts last and takes precedence.
    sorted_labels = sorted(labels, key=lambda label: label.name == label.polarity)
    label_id_by_polarity = {label.polarity: label.pk for label in sorted_labels}
    scores = ScoringContext.from_dataset(campaign.dataset).scored_texts.scores[pool.review_numbers - 1]
    return [label_id_by_polarity.get(get_polarity(score)) for score in scores.tolist()]


def _save_hints(pool: _Pool, hint_ids: Sequence[int | None], prioritised_indices: list[int]) -> None:
    """Store the hints of the items that annotators see next: the front of the pool, prioritised items and gold."""
    front_indices = range(min(PRECOMPUTED_HINT_COUNT, len(pool.item_ids)))
    gold_indices = np.flatnonzero(pool.required_label_counts == 0).tolist()
    indices = {*front_indices, *prioritised_indices, *gold_indices}
    bulk.update_rows(Item, ["hint_id"], [(hint_ids[index], int(pool.item_ids[index])) for index in indices])


def _save_priorities(campaign: Campaign, pool: _Pool, prioritised_indices: list[int]) -> None:
    """Move the pool items at `prioritised_indices` to the front, and return earlier ones to their random order."""
    # Started items stay first, so that they reach their required overlap soon.
    started_indices = np.flatnonzero(pool.free_slot_counts < pool.required_label_counts).tolist()
    campaign.items.filter(free_slot_count__gt=0, priority__lt=0).update(priority=F("random_rank"))
    rows = [
        (priority, int(pool.item_ids[index]))
        for priority, index in enumerate([*started_indices, *prioritised_indices], MIN_PRIORITY)
    ]
    bulk.update_rows(Item, ["priority"], rows)
    leases.reset_member_cursors(campaign)


RERANK_CAMPAIGN = Task(_rerank_campaign)
