"""Pause the cyclic garbage collector during scoring, which allocates millions of small objects but no cycles."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

# The collector's state belongs to the process, so the first thread to enter saves it and the last to leave restores it.
_lock = threading.Lock()
_active_pause_count = 0
_was_enabled = True


@contextmanager
def pause_garbage_collection() -> Iterator[None]:
    """Disable the collector within a `with` block or a decorated function. Pauses may nest, and overlap in threads."""
    global _active_pause_count, _was_enabled
    with _lock:
        if not _active_pause_count:
            _was_enabled = gc.isenabled()
            gc.disable()
        _active_pause_count += 1
    try:
        yield
    finally:
        with _lock:
            _active_pause_count -= 1
            if not _active_pause_count and _was_enabled:
                gc.enable()
