"""Assign reviews to the working or the held-out split.

The split depends only on the text, so a text is in the same split in every dataset.
"""

import hashlib
import re
from collections.abc import Sequence

from lexicon.arabic.normalise import apply_to_words

WORKING = "working"
HELD_OUT = "held_out"
HELD_OUT_MODULUS = 5  # one text in five is held out
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~،؛؟…]+")


def compute_duplicate_keys(search_keys: Sequence[str]) -> list[int]:
    """Return a signed 64-bit hash of each text, equal for texts that differ only in spelling, spacing or punctuation.

    `search_keys` are the texts as `compute_search_keys` normalises them. A text that consists only of punctuation is
    hashed whole. The hash is stored and determines the held-out split, so it must never change.

    >>> first, second = compute_duplicate_keys(["very good", "verygood!"])
    >>> first == second
    True
    """
    stripped_keys = apply_to_words(lambda text: _PUNCTUATION.sub("", text.replace(" ", "")), search_keys)
    return [
        int.from_bytes(hashlib.blake2b((stripped_key or search_key).encode(), digest_size=8).digest(), signed=True)
        for stripped_key, search_key in zip(stripped_keys, search_keys, strict=True)
    ]


def is_held_out(duplicate_key: int) -> bool:
    """Return whether the texts with `duplicate_key` belong to the held-out split."""
    return duplicate_key % HELD_OUT_MODULUS == 0
