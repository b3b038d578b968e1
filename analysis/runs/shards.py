"""Distributing a large run among workers as subtasks: shards of its reviews, and the configurations of a sweep.

Steps that need all the reviews at once, such as k-means and the metrics, run on the worker that executes the run.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, Self

import numpy as np
from django.conf import settings

from analysis.context import get_run_matcher
from analysis.engine.methods import SAVED_MODEL_METHOD
from analysis.engine.scoring.analysed_texts import AnalysedTexts
from analysis.model_registry import saved_models
from analysis.models import Prediction, Run
from analysis.runs import predictions
from analysis.token_cache import has_token_cache, save_token_cache
from arsa_site.core.arrays import Arrays
from arsa_site.core.progress import Progress
from arsa_site.db import bulk
from arsa_site.jobs import subtasks
from arsa_site.jobs.execution import Attempt
from arsa_site.storage.files import load_arrays
from lexicon.arabic.tokenise import Tokens, concatenate_tokens, tokenise

# Each read shard repeats the lexicon lookups for its words. Writing has no such fixed cost, so its shards are smaller.
_WRITE_SHARDS_PER_READ_SHARD = 4


class ShardCoordinator:
    """The subtasks of one run, which tokenise and score ("read") shards of its reviews, and write their predictions."""

    def __init__(self, attempt: Attempt, run: Run) -> None:
        """Enqueue the read subtasks, if the run benefits from them, so that other workers start immediately."""
        self.attempt = attempt
        self.run = run
        self.read_subtask_ids: list[int] = []
        self.write_subtask_ids: list[int] = []
        # A run on two datasets tokenises them together. With cached tokens, one worker scores the reviews faster
        # than shards can be read, unless a saved model is applied.
        if run.method == SAVED_MODEL_METHOD or not (run.training_dataset_id or has_token_cache(run.dataset)):
            ranges = self._compute_ranges(settings.ARSA_SHARD_SIZE)
            arguments = ({"run_id": run.pk, "start": start, "end": end} for start, end in ranges)
            self.read_subtask_ids = subtasks.start_subtasks(attempt, "read_shard", arguments)

    @classmethod
    def start_if_needed(cls, attempt: Attempt, run: Run) -> Self | None:
        """Return a coordinator if jobs are distributed and the dataset is larger than one shard, or else None."""
        if subtasks.should_distribute() and run.dataset.review_count > settings.ARSA_SHARD_SIZE:
            return cls(attempt, run)
        return None

    def _compute_ranges(self, max_shard_size: int) -> list[tuple[int, int]]:
        """Return the `(start, end)` text indices of the fewest equal shards of at most `max_shard_size` reviews."""
        review_count = self.run.dataset.review_count
        shard_count = math.ceil(review_count / max_shard_size)
        return list(pairwise(np.linspace(0, review_count, shard_count + 1).round().astype(int).tolist()))

    def collect_read_results(self, progress: Progress) -> tuple[Tokens | None, Arrays]:
        """Wait for the read subtasks. Return the dataset's tokens, and the other arrays of `read_shard` concatenated.

        Return `(None, {})` if no read subtask was started.
        """
        if not self.read_subtask_ids:
            return None, {}
        arrays_by_index = dict(subtasks.iter_results(self.attempt, self.read_subtask_ids, progress))
        shards = [arrays_by_index[index] for index in sorted(arrays_by_index)]
        tokens = concatenate_tokens([Tokens.from_arrays(shard) for shard in shards])
        names = [name for name in ("features", "probabilities", "weights") if name in shards[0]]
        return tokens, {name: np.concatenate([shard[name] for shard in shards]) for name in names}

    def start_writing(self, arrays: Arrays, tokens: Tokens) -> None:
        """Enqueue the subtasks that write the prediction `arrays`. Cache `tokens` if they came from the shards."""
        ranges = self._compute_ranges(math.ceil(settings.ARSA_SHARD_SIZE / _WRITE_SHARDS_PER_READ_SHARD))
        # These are generators, so that each subtask is enqueued as soon as its file is saved.
        files = (
            subtasks.save_shared_arrays(self.attempt, predictions.slice_prediction_arrays(arrays, start, end))
            for start, end in ranges
        )
        arguments = ({"run_id": self.run.pk, "file": file} for file in files)
        self.write_subtask_ids = subtasks.start_subtasks(self.attempt, "write_shard", arguments)
        if self.read_subtask_ids and not has_token_cache(self.run.dataset):
            save_token_cache(self.run.dataset, tokens)

    def finish_writing(self, progress: Progress) -> None:
        """Wait until every write subtask has finished."""
        for _result in subtasks.iter_results(self.attempt, self.write_subtask_ids, progress):
            pass


def read_shard(attempt: Attempt, run_id: int, start: int, end: int) -> Arrays:
    """Return the token arrays and "features" of the reviews from text index `start` up to, but excluding, `end`.

    A run that applies a saved model adds the arrays of `saved_models.compute_predictions`.
    """
    run = Run.objects.get(pk=run_id)
    reviews = run.dataset.reviews.filter(number__range=(start + 1, end)).order_by("number")
    texts = list(reviews.values_list("text", flat=True))
    tokens = tokenise(texts)
    model_arrays = {}
    if run.method == SAVED_MODEL_METHOD:
        model_arrays = saved_models.compute_predictions(run.applied_model, texts, attempt.report_progress)
    return tokens.as_arrays() | {"features": AnalysedTexts(tokens, get_run_matcher(run)).features} | model_arrays


def write_shard(attempt: Attempt, run_id: int, file: str) -> Arrays:
    """Insert the prediction arrays in the stored `file`, replacing any rows that an earlier attempt wrote."""
    arrays = load_arrays(file)
    if attempt.job.attempt > 1:
        for review_ids in bulk.iter_chunks(arrays["review_id"].tolist()):
            bulk.delete_rows(Prediction.objects.filter(run=run_id, review__in=review_ids), attempt.begin_transaction)
    predictions.write_predictions(attempt, run_id, arrays, attempt.report_progress)
    return {}


def run_subtasks(
    attempt: Attempt, subtask_name: str, arrays: Arrays, argument_sets: Sequence[dict[str, Any]], progress: Progress
) -> Iterator[tuple[int, Arrays]]:
    """Run the subtask `subtask_name` on the shared `arrays`, once for each of `argument_sets`.

    Yield each argument set's index with its result, in order of completion. With `attempt` bound, this function is
    a `MethodInput.subtask_runner`.
    """
    file = subtasks.save_shared_arrays(attempt, arrays)
    subtask_arguments = ({"file": file, "arguments": arguments} for arguments in argument_sets)
    subtask_ids = subtasks.start_subtasks(attempt, subtask_name, subtask_arguments)
    return subtasks.iter_results(attempt, subtask_ids, progress)


def score_sweep_cells(attempt: Attempt, file: str, arguments: dict[str, Any]) -> Arrays:
    """Score the sweep configurations in `arguments`, using the shared arrays in the stored `file`."""
    from analysis.engine.learning.sweep import score_configurations  # imports scikit-learn, which is slow

    return score_configurations(load_arrays(file), attempt.report_progress, **arguments)
