"""Callbacks through which long-running functions report their progress."""

from collections.abc import Callable

# Receives the completed fraction, from 0 to 1. It may raise an exception to cancel the work.
type Progress = Callable[[float], None]


def ignore_progress(_fraction: float) -> None:
    """Do nothing. This is the default callback of functions that report progress."""


def scale_progress(progress: Progress, start: float, end: float) -> Progress:
    """Return a callback for one step of a task, which maps 0 to `start` and 1 to `end` before calling `progress`.

    >>> scale_progress(print, 0.5, 1.0)(0.5)
    0.75
    """
    return lambda fraction: progress(start + fraction * (end - start))
