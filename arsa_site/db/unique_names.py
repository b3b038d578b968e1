"""Generate an unused name for a dataset or a lexicon."""

from itertools import count
from typing import Any

_MAX_PREFIX_LENGTH = 112  # leaves 8 of the `name` field's 120 characters for the suffix


def generate_unique_name(model: Any, name: str) -> str:
    """Return the first of `name`, "`name` (2)", "`name` (3)", ... that no row of `model.objects` uses."""
    candidates = (name if number == 1 else f"{name[:_MAX_PREFIX_LENGTH]} ({number})" for number in count(1))
    return next(candidate for candidate in candidates if not model.objects.filter(name=candidate).exists())
