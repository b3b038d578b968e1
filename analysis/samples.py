"""The reviews that a run operates on, and whether the run's lexicon was tuned on them."""

from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Self

import numpy as np
from django.db.models import Q

from analysis.corpus import Corpus, get_corpus
from analysis.engine.contract import convert_signs_to_labels
from analysis.engine.evaluation.folds import parse_test_mask
from analysis.engine.scoring.incremental import UNDECIDED
from analysis.models import PredefinedSplit, Run
from annotation.models import Review
from lexicon.arabic.tokenise import Tokens, tokenise
from lexicon.models import ChangeSet

# Datasets overlap if they share this fraction of reviews. It is above 0 because any two share a few one-word reviews.
MIN_SHARED_FRACTION = 0.05


@dataclass
class RunSample:
    """The reviews of a run's dataset, followed by those of its training dataset if it has one.

    Each array has one element per review, and is the concatenation of the corresponding arrays of `corpora`.
    """

    corpora: list[Corpus]
    labels: np.ndarray  # label names for a trained method, polarities otherwise; "" if absent or excluded
    true_signs: np.ndarray  # UNDECIDED for an excluded label
    working: np.ndarray
    duplicate_keys: np.ndarray
    test_mask: np.ndarray | None  # the predefined test set, or None if the method samples its own

    @classmethod
    def from_run(cls, run: Run) -> Self:
        """Return the sample of `run`, with the current labels. The run need not be saved."""
        corpora = [get_corpus(dataset) for dataset in (run.dataset, run.training_dataset) if dataset]
        labels = np.concatenate([corpus.labels for corpus in corpora])
        true_signs = np.concatenate([corpus.true_signs for corpus in corpora])
        working = np.concatenate([corpus.working for corpus in corpora])
        duplicate_keys = np.concatenate([corpus.duplicate_keys for corpus in corpora])
        is_excluded = np.isin(labels, run.excluded_labels)
        labels[is_excluded] = ""
        true_signs[is_excluded] = UNDECIDED
        if not run.is_trained:
            labels = convert_signs_to_labels(true_signs)

        test_mask = None
        if run.split == PredefinedSplit.HELD_OUT:
            test_mask = ~working
        elif run.split == PredefinedSplit.COLUMN:
            test_mask = parse_test_mask(corpora[0].load_column(run.split_column))
        elif run.split == PredefinedSplit.DATASET:
            test_mask = np.arange(len(labels)) < run.dataset.review_count
        return cls(corpora, labels, true_signs, working, duplicate_keys, test_mask)

    def load_texts(self) -> list[str]:
        return [text for corpus in self.corpora for text in corpus.load_texts()]

    def load_tokens(self) -> Tokens:
        """Return the cached tokens of a single dataset, or tokenise the texts of two datasets together."""
        return self.corpora[0].tokens if len(self.corpora) == 1 else tokenise(self.load_texts())


def count_revisions_from_dataset(run: Run) -> int:
    """Count the revisions in the run's lexicon chain that were made while working on its dataset or an overlapping one.

    Any such revision makes the metrics on working reviews an overestimate.
    """
    is_in_run = reduce(
        or_, (Q(lexicon=lexicon_id, revision__lte=revision) for lexicon_id, revision in run.lexicon_revisions)
    )
    change_sets = ChangeSet.objects.filter(is_in_run, dataset_id__isnull=False)
    duplicate_keys = get_corpus(run.dataset).duplicate_keys

    def is_overlapping(dataset_id: int | None) -> bool:
        other_keys = Review.objects.filter(dataset=dataset_id, held_out=False).values_list("duplicate_key", flat=True)
        return bool(np.isin(duplicate_keys, list(other_keys)).mean() >= MIN_SHARED_FRACTION)

    dataset_ids = set(change_sets.values_list("dataset_id", flat=True))
    return change_sets.filter(dataset_id__in=list(filter(is_overlapping, dataset_ids))).count()
