"""Embedding stores that cache text embeddings in the installation's file storage."""

import io
import uuid
from collections.abc import Iterator, Set
from contextlib import suppress
from typing import override

import numpy as np
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from analysis.engine.embedding_store import EmbeddingStore
from analysis.models import PretrainedModel
from arsa_site.config import home
from arsa_site.core.errors import InputError
from arsa_site.core.messages import gettext_noop as _

_DIGESTS_SUFFIX = ".digests"
_VECTORS_SUFFIX = ".vectors"


def _get_cache_directory(version: str) -> str:
    return f"cache/embeddings/{version}"


def _list_cache_files(version: str) -> list[str]:
    """Return the sorted storage paths of the cache files of the model `version`."""
    directory = _get_cache_directory(version)
    try:
        _directories, file_names = default_storage.listdir(directory)
    except FileNotFoundError:
        return []
    return [f"{directory}/{file_name}" for file_name in sorted(file_names)]


def _load_array(path: str) -> np.ndarray:
    with default_storage.open(path) as file:
        return np.load(io.BytesIO(file.read()))


def _save_array(path: str, array: np.ndarray) -> None:
    buffer = io.BytesIO()
    np.save(buffer, array)
    default_storage.save(path, ContentFile(buffer.getvalue()))


def delete_embeddings(version: str) -> None:
    """Delete all cached embeddings of the pretrained model `version`."""
    for path in _list_cache_files(version):
        default_storage.delete(path)


class FileEmbeddingStore(EmbeddingStore):
    """A store that allows any model, and needs no database.

    Each saved batch is a pair of `.npy` arrays with matching rows: the text digests and their vectors. Files have
    unique names and are never modified, so workers need no lock.
    """

    @override
    def load_embeddings(self, version: str, digests: Set[bytes]) -> Iterator[tuple[bytes, np.ndarray]]:
        for path in _list_cache_files(version):
            if not path.endswith(_DIGESTS_SUFFIX):
                continue
            batch = []
            with suppress(OSError, ValueError, EOFError):  # a missing or damaged batch is a cache miss
                stored_digests = [row.tobytes() for row in _load_array(path)]
                if not digests.isdisjoint(stored_digests):
                    vectors = _load_array(path.removesuffix(_DIGESTS_SUFFIX) + _VECTORS_SUFFIX)
                    batch = list(zip(stored_digests, vectors, strict=True))
            # Copying a row lets the rest of the batch be freed.
            yield from ((digest, vector.copy()) for digest, vector in batch if digest in digests)

    @override
    def save_embeddings(self, version: str, digests: list[bytes], vectors: np.ndarray) -> None:
        home.create_home_directory()
        path_stem = f"{_get_cache_directory(version)}/{uuid.uuid4().hex}"
        digest_rows = np.frombuffer(b"".join(digests), np.uint8).reshape(len(digests), -1)
        # Readers find a batch by its digests file, so that file is written last.
        _save_array(path_stem + _VECTORS_SUFFIX, vectors)
        _save_array(path_stem + _DIGESTS_SUFFIX, digest_rows)


class SiteEmbeddingStore(FileEmbeddingStore):
    """A file store that accepts only the pretrained models that an admin has allowed."""

    @override
    def require_allowed_model(self, name: str) -> None:
        if not any(model.versioned_name == name for model in PretrainedModel.objects.all()):
            raise InputError(
                _("The model %(name)s is not allowed, or has been removed. Ask an admin to allow it."), name=name
            )
