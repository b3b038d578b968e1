"""The interface through which a neural method caches embeddings and checks that a pretrained model is allowed."""

import hashlib
from collections.abc import Iterator, Set

import numpy as np


def compute_text_digest(text: str, max_tokens: int) -> bytes:
    """Return the 16-byte cache key for the embedding of the first `max_tokens` tokens of `text`."""
    return hashlib.blake2b(f"{max_tokens} {text}".encode(errors="replace"), digest_size=16).digest()


class EmbeddingStore:
    """A store that allows every model and caches nothing, for use in a script. The site uses subclasses."""

    def require_allowed_model(self, name: str) -> None:
        """Raise InputError unless the pretrained model `name`, which includes its version, may be used."""

    def load_embeddings(self, version: str, digests: Set[bytes], /) -> Iterator[tuple[bytes, np.ndarray]]:
        """Yield `(digest, vector)` for each of `digests` that is cached for the model with `version`."""
        return iter(())

    def save_embeddings(self, version: str, digests: list[bytes], vectors: np.ndarray, /) -> None:
        """Cache the float16 `vectors`, of shape (len(digests), dimension_count), for the model with `version`."""
