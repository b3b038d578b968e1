"""Map a linear model's token weights onto the substrings of the original text."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypedDict

import numpy as np

from lexicon.arabic.tokenise import tokenise

MIN_DISPLAYED_WEIGHT = 0.1


class WeightedSegmentJson(TypedDict):
    """A WeightedSegment in the output of `arsa score --model`, whose keys must not change."""

    start: int
    end: int
    text: str
    adds: float  # the contribution


class WeightedSegment(NamedTuple):
    """A token, or the characters between two tokens."""

    start: int  # `start` and `end` are character offsets in the text
    end: int
    text: str
    contribution: float  # to the log odds of the positive class against the negative class

    @property
    def is_shown(self) -> bool:
        """Whether the contribution is large enough to highlight."""
        return abs(self.contribution) >= MIN_DISPLAYED_WEIGHT

    def as_json(self) -> WeightedSegmentJson:
        """Return the JSON object that `arsa score --model` prints for the segment."""
        return {"start": self.start, "end": self.end, "text": self.text, "adds": self.contribution}


class TokenAttribution(NamedTuple):
    """The contribution of each token of a text to the choice between its two most probable classes."""

    segments: list[WeightedSegment]  # their concatenation is the original text
    positive_class: str  # the class that a positive contribution favours
    negative_class: str
    is_polar: bool  # whether `positive_class` has the more positive polarity, so that signs mean what lexicon scores do


def build_token_attribution(
    text: str, weights: np.ndarray | None, ranked_classes: Sequence[str], sign_by_class: Mapping[str, int]
) -> TokenAttribution | None:
    """Return the attribution of a prediction, or None if `weights` is None or does not match the tokens of `text`.

    `ranked_classes` is in descending order of probability. `weights` has shape (token_count,), and favours the first
    class over the second. The weights are negated if the second has the more positive polarity in `sign_by_class`.
    """
    spans = tokenise([text], spans=True).spans
    if weights is None or spans is None or len(spans) != len(weights):
        return None
    positive_class, negative_class = sorted(ranked_classes[:2], key=lambda name: -sign_by_class.get(name, 0))
    if positive_class != ranked_classes[0]:
        weights = -weights

    segments = []
    offset = 0  # the end of the previous segment
    for (start, end), weight in zip(spans.tolist(), weights.tolist(), strict=True):
        segments.append(WeightedSegment(offset, start, text[offset:start], 0))
        segments.append(WeightedSegment(start, end, text[start:end], round(weight, 3)))
        offset = end
    segments.append(WeightedSegment(offset, len(text), text[offset:], 0))
    is_polar = sign_by_class.get(positive_class, 0) > sign_by_class.get(negative_class, 0)
    return TokenAttribution([segment for segment in segments if segment.text], positive_class, negative_class, is_polar)
