"""The training and inference loops of every network: batching by length, early stopping and calibration."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import torch
from scipy.special import log_softmax
from torch import nn

from analysis.engine.evaluation.reports import ValidationRecord
from analysis.engine.learning.calibration import fit_inverse_temperature
from arsa_site.core.progress import Progress, ignore_progress

# The input of a network: a one-dimensional integer array for each text.
type Examples = Sequence[np.ndarray]
type History = list[ValidationRecord]
# Receives the completed fraction and the validations so far at every step, and cancels by raising an exception.
type TrainingCallback = Callable[[float, History], None]

VALIDATION_FRACTION = 0.1
MIN_VALIDATION_SIZE = 20  # distinct texts
MAX_VALIDATION_SIZE = 500
MAX_VALIDATION_INTERVAL = 250  # steps
WARMUP_FRACTION = 0.06  # of all steps
_BATCHES_PER_SORTED_POOL = 30
_MAX_INFERENCE_BATCH_TOKENS = 2_048


class ValidationSplit(NamedTuple):
    """The indices of the examples that update the weights, and of those that early stopping and calibration use."""

    train_indices: np.ndarray
    validation_indices: np.ndarray


class Schedule(NamedTuple):
    """The hyperparameters of the training loop."""

    epochs: int  # the maximum
    learning_rate: float
    batch_size: int
    patience: int  # the number of consecutive validations without a lower loss after which training stops
    uses_linear_decay: bool = False  # whether the learning rate warms up, and then decays towards 0 at the last step
    group_by_length: bool = True  # disable this where it saves no padding, because mixed batches train better


class _BestStep(NamedTuple):
    """The state of training at the validation with the lowest loss."""

    history_index: int
    parameters: dict[str, torch.Tensor]
    inverse_temperature: float


def ignore_training_progress(fraction: float, history: History) -> None:
    """Do nothing. This is the default TrainingCallback."""


def get_device() -> torch.device:
    """Return the available accelerator, or the CPU if there is none."""
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


@contextmanager
def use_seed(seed: int) -> Iterator[None]:
    """Seed PyTorch's global random generators for the block, and restore their state afterwards."""
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        yield


def select_examples(examples: Examples, indices: np.ndarray) -> Examples:
    return [examples[index] for index in indices.tolist()]


def pad_examples(examples: Examples, padding_value: int = 0) -> tuple[torch.Tensor, torch.Tensor]:
    """Return `examples` as an int64 tensor padded on the right, and a mask that is false at the padding.

    Both are on the device, and have the shape (len(examples), max_length), where max_length is at least 1.
    """
    lengths = np.array([len(example) for example in examples])
    mask = np.arange(lengths.max(initial=1)) < lengths[:, None]
    padded = np.full(mask.shape, padding_value, np.int64)
    padded[mask] = np.concatenate(examples)
    return torch.from_numpy(padded).to(get_device()), torch.from_numpy(mask).to(get_device())


def run_inference(
    network: Callable[[Examples], torch.Tensor], examples: Examples, progress: Progress = ignore_progress
) -> np.ndarray:
    """Return the float32 output of `network`, with one row for each of `examples`, which must not be empty.

    The longest examples are processed first, so that an out-of-memory error occurs immediately.
    """
    lengths = np.array([max(len(example), 1) for example in examples])
    order = np.argsort(-lengths, kind="stable")
    completed_fractions = np.cumsum(np.append(0, lengths[order])) / lengths.sum()
    outputs = []
    start = 0
    with torch.inference_mode():
        while start < len(order):
            progress(completed_fractions[start])
            max_length = lengths[order[start]]
            batch = order[start : start + max(_MAX_INFERENCE_BATCH_TOKENS // int(max_length), 1)]
            batch = batch[lengths[batch] >= 0.8 * max_length - 1]  # limits the padding to about a fifth
            outputs.append(network(select_examples(examples, batch)).float().cpu().numpy())
            start += len(batch)
    return np.concatenate(outputs)[np.argsort(order)]


def split_validation_set(class_indices: np.ndarray, duplicate_keys: np.ndarray, seed: int) -> ValidationSplit:
    """Draw a stratified validation set of distinct texts, and exclude their duplicates from the training set.

    Both arrays have one value per text. The validation set is empty if it would be smaller than MIN_VALIDATION_SIZE.
    """
    rng = np.random.default_rng(seed)
    distinct_keys, first_indices = np.unique(duplicate_keys, return_index=True)
    fraction = min(VALIDATION_FRACTION, MAX_VALIDATION_SIZE / len(distinct_keys))
    key_classes = class_indices[first_indices]
    keys_by_class = (rng.permutation(distinct_keys[key_classes == index]) for index in np.unique(class_indices))
    validation_keys = np.concatenate([keys[: int(len(keys) * fraction)] for keys in keys_by_class])
    if len(validation_keys) < MIN_VALIDATION_SIZE:
        validation_keys = validation_keys[:0]
    return ValidationSplit(
        train_indices=np.flatnonzero(~np.isin(duplicate_keys, validation_keys)),
        validation_indices=np.sort(first_indices[np.isin(distinct_keys, validation_keys)]),
    )


def build_batches(
    indices: np.ndarray, lengths: np.ndarray, batch_size: int, rng: np.random.Generator
) -> list[np.ndarray]:
    """Divide the example `indices` into the batches of one epoch, in random order.

    `lengths` has the length of every example. Random pools of examples are sorted by it before they are divided, which
    roughly halves the computation that is spent on padding.
    """
    pool_size = batch_size * _BATCHES_PER_SORTED_POOL
    pools = np.split(rng.permutation(indices), range(pool_size, len(indices), pool_size))
    ordered_indices = np.concatenate([pool[np.argsort(lengths[pool], kind="stable")] for pool in pools])
    batches = np.split(ordered_indices, range(batch_size, len(indices), batch_size))
    return [batches[index] for index in rng.permutation(len(batches))]


def copy_trainable_parameters(network: nn.Module) -> dict[str, torch.Tensor]:
    """Return a CPU copy of each parameter of `network` that is not frozen, by name."""
    return {
        name: parameter.detach().cpu().clone()
        for name, parameter in network.named_parameters()
        if parameter.requires_grad
    }


def _compute_learning_rate_factor(step: int, step_count: int) -> float:
    """Return the factor at `step`, counted from 1, for a linear warm-up followed by a linear decay."""
    warmup_factor = step / math.ceil(WARMUP_FRACTION * step_count)
    decay_factor = (step_count - step + 1) / ((1 - WARMUP_FRACTION) * step_count)
    return min(warmup_factor, decay_factor, 1)


def _score_validation_set(logits: np.ndarray, class_indices: np.ndarray, step: int) -> tuple[ValidationRecord, float]:
    """Return the metrics of the validation set's `logits` after calibration, and their inverse temperature.

    The labels are smoothed by Laplace's rule, so that a few correct predictions do not calibrate to certainty.
    """
    text_count = len(class_indices)
    inverse_temperature = fit_inverse_temperature(logits, class_indices, label_smoothing=2 / (text_count + 2))
    loss = -log_softmax(logits * inverse_temperature, axis=1)[np.arange(text_count), class_indices].mean()
    accuracy = (logits.argmax(1) == class_indices).mean()
    return {"step": step, "loss": float(loss), "accuracy": float(accuracy)}, inverse_temperature


def train_network(
    network: nn.Module,
    examples: Examples,
    class_indices: np.ndarray,
    split: ValidationSplit,
    schedule: Schedule,
    seed: int,
    callback: TrainingCallback,
) -> tuple[History, float]:
    """Train `network` in place, and return the history of its validations and its inverse temperature.

    The network ends with the parameters that had the lowest validation loss. That loss is measured after calibration,
    so overconfidence alone does not stop training. Without a validation set, all epochs run and the temperature is 1.
    """
    rng = np.random.default_rng(seed)
    sort_keys = np.array([len(example) if schedule.group_by_length else 0 for example in examples])
    targets = torch.from_numpy(class_indices).to(get_device())
    validation_examples = select_examples(examples, split.validation_indices)
    validation_classes = class_indices[split.validation_indices]
    steps_per_epoch = math.ceil(len(split.train_indices) / schedule.batch_size)
    step_count = schedule.epochs * steps_per_epoch
    validations_per_epoch = math.ceil(steps_per_epoch / MAX_VALIDATION_INTERVAL)
    parameters = [parameter for parameter in network.parameters() if parameter.requires_grad]
    optimiser = torch.optim.Adam(parameters, schedule.learning_rate, fused=True)
    history: History = []
    best: _BestStep | None = None

    def iter_batches() -> Iterator[np.ndarray]:
        for _epoch in range(schedule.epochs):
            yield from build_batches(split.train_indices, sort_keys, schedule.batch_size, rng)

    def run_validation(step: int) -> tuple[ValidationRecord, float]:
        logits = run_inference(network, validation_examples, lambda _fraction: callback(step / step_count, history))
        return _score_validation_set(logits.astype(float), validation_classes, step)

    for step, batch in enumerate(iter_batches(), 1):
        callback((step - 1) / step_count, history)
        if schedule.uses_linear_decay:
            optimiser.param_groups[0]["lr"] = schedule.learning_rate * _compute_learning_rate_factor(step, step_count)
        network.train()
        nn.functional.cross_entropy(network(select_examples(examples, batch)), targets[batch]).backward()
        nn.utils.clip_grad_norm_(parameters, 1)
        optimiser.step()
        optimiser.zero_grad()
        network.eval()
        # This spaces an epoch's validations evenly, with the last at its final step.
        is_validation_step = step * validations_per_epoch % steps_per_epoch < validations_per_epoch
        if validation_examples and is_validation_step:
            record, inverse_temperature = run_validation(step)
            history.append(record)
            if best is None or record["loss"] < history[best.history_index]["loss"]:
                best = _BestStep(len(history) - 1, copy_trainable_parameters(network), inverse_temperature)
            elif len(history) - best.history_index > schedule.patience:
                break
    if best is None:
        return history, 1.0
    network.load_state_dict(best.parameters, strict=False)  # the frozen parameters are not copied
    return history, best.inverse_temperature
