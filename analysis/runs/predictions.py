"""Converting an evaluation to prediction arrays, and writing those to the database as one row per review.

Prediction arrays have an array of shape (review_count,) for each of _REVIEW_COLUMNS. A linear model adds "weights",
of shape (token_count,), and "bounds", of shape (review_count + 1,): review `i` has the weights from `bounds[i]` up to
`bounds[i + 1]`.
"""

from collections.abc import Iterator
from itertools import pairwise, repeat
from typing import Any

import numpy as np

from analysis.engine.evaluation.evaluator import Evaluation
from analysis.models import Prediction
from arsa_site.core.arrays import Arrays
from arsa_site.core.progress import Progress
from arsa_site.db import bulk
from arsa_site.jobs.execution import Attempt

WEIGHT_DTYPE = "<f2"  # of the bytes in `Prediction.weights`

_REVIEW_COLUMNS = (
    "review_id",
    "held_out",
    "true_label",
    "predicted_label",
    "score",
    "decided_by",
    "confidence",
    "runner_up_label",
)


def build_prediction_arrays(review_ids: np.ndarray, evaluation: Evaluation) -> Arrays:
    """Return the prediction arrays of `review_ids`, which are the first texts of `evaluation`.

    Any further texts belong to a separate training dataset, and are dropped.
    """
    result = evaluation.result
    review_count = len(review_ids)
    if result.probabilities is None:
        confidence = np.zeros(review_count)
        runner_up_labels = np.full(review_count, "")
    else:
        confidence = result.probabilities.max(1)
        runner_up_indices = np.argsort(-result.probabilities, axis=1, kind="stable")[:, 1]
        runner_up_labels = np.array(evaluation.classes)[runner_up_indices]
    arrays = {
        "review_id": review_ids,
        "held_out": ~evaluation.method_input.working,
        "true_label": evaluation.true_labels,
        "predicted_label": evaluation.predicted_labels,
        "score": evaluation.scores,
        "decided_by": result.decided_by,
        "confidence": confidence,
        "runner_up_label": runner_up_labels,
    }
    if result.token_weights is not None:
        arrays["weights"] = result.token_weights.astype(WEIGHT_DTYPE)
        arrays["bounds"] = evaluation.method_input.tokens.bounds
    return slice_prediction_arrays(arrays, 0, review_count)


def slice_prediction_arrays(arrays: Arrays, start: int, end: int) -> Arrays:
    """Return the prediction arrays of the reviews from index `start` up to, but excluding, `end`."""
    sliced = {}
    for name in _REVIEW_COLUMNS:
        values = arrays[name][start:end]
        sliced[name] = values.astype(str) if values.dtype == object else values  # an object array would need pickling
    if "weights" in arrays:
        bounds = arrays["bounds"][start : end + 1]
        sliced["weights"] = arrays["weights"][bounds[0] : bounds[-1]]
        sliced["bounds"] = bounds - bounds[0]
    return sliced


def write_predictions(attempt: Attempt, run_id: int, arrays: Arrays, progress: Progress) -> None:
    """Insert the prediction `arrays` as Prediction rows, with one transaction per chunk."""
    for chunk_index, rows in enumerate(bulk.iter_chunks(_iter_rows(run_id, arrays))):
        progress(chunk_index * bulk.CHUNK_SIZE / len(arrays["review_id"]))
        with attempt.begin_transaction():
            bulk.insert_rows(Prediction, ("run_id", *_REVIEW_COLUMNS, "weights"), rows)


def _iter_rows(run_id: int, arrays: Arrays) -> Iterator[tuple[Any, ...]]:
    """Yield `(run_id, *_REVIEW_COLUMNS, weights)` for each review. A confidence of 0 becomes None."""
    columns = {name: arrays[name].tolist() for name in _REVIEW_COLUMNS}
    columns["confidence"] = [confidence or None for confidence in columns["confidence"]]
    weights: Iterator[bytes | None] = repeat(None)
    if "weights" in arrays:
        weights = (arrays["weights"][start:end].tobytes() for start, end in pairwise(arrays["bounds"].tolist()))
    return zip(repeat(run_id), *columns.values(), weights, strict=False)
