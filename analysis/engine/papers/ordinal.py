"""The ordinal paper's seven classes of total score."""

from collections import Counter
from collections.abc import Iterable

from arsa_site.core.messages import gettext_noop as _

ORDINAL_CLASSES = (
    _("strongly negative"),
    _("moderately negative"),
    _("slightly negative"),
    _("neutral"),
    _("slightly positive"),
    _("moderately positive"),
    _("strongly positive"),
)
_NEUTRAL_INDEX = len(ORDINAL_CLASSES) // 2
_MIN_MODERATE_SCORE, _MIN_STRONG_SCORE = 4, 7  # absolute values


def get_ordinal_class(score: float) -> str:
    """Return the item of ORDINAL_CLASSES for a text's total `score`.

    >>> [get_ordinal_class(score) for score in (-7, 0, 3, 4)]
    ['strongly negative', 'neutral', 'slightly positive', 'moderately positive']
    """
    strength = (score != 0) + (abs(score) >= _MIN_MODERATE_SCORE) + (abs(score) >= _MIN_STRONG_SCORE)
    return ORDINAL_CLASSES[_NEUTRAL_INDEX + (strength if score > 0 else -strength)]


def count_ordinal_classes(scores: Iterable[float]) -> dict[str, int]:
    """Return the number of `scores` in each of ORDINAL_CLASSES, in that order and including counts of 0."""
    counts = Counter(map(get_ordinal_class, scores))
    return {name: counts[name] for name in ORDINAL_CLASSES}
