"""The file in storage that caches a dataset's tokens. Every process and worker shares it."""

from contextlib import suppress

from django.core.files.storage import default_storage

from annotation.models import Dataset
from arsa_site.storage.files import load_arrays, save_arrays
from lexicon.arabic.tokenise import FORMAT_VERSION, Tokens


def _format_dataset_key(dataset: Dataset) -> str:
    """Return the substring that identifies `dataset` in a file name. The creation time distinguishes a reused id."""
    return f"-{dataset.pk}-{dataset.created.timestamp():.6f}-"


def _format_cache_path(dataset: Dataset) -> str:
    return f"cache/tokens-{FORMAT_VERSION}{_format_dataset_key(dataset)}{dataset.texts_version}.npz"


def has_token_cache(dataset: Dataset) -> bool:
    """Return whether a cache file exists for the current version of the dataset's texts."""
    return default_storage.exists(_format_cache_path(dataset))


def load_token_cache(dataset: Dataset) -> Tokens | None:
    """Return the dataset's cached tokens, or None if the file is missing or damaged."""
    with suppress(Exception):
        return Tokens.from_arrays(load_arrays(_format_cache_path(dataset)))
    return None


def save_token_cache(dataset: Dataset, tokens: Tokens) -> None:
    """Replace the dataset's cache files with one that contains `tokens`."""
    with suppress(Exception):  # full or unavailable storage must not prevent reading a dataset
        delete_token_cache(dataset)
        save_arrays(_format_cache_path(dataset), tokens.as_arrays())


def delete_token_cache(dataset: Dataset) -> None:
    """Delete the dataset's cached tokens, for all versions of its texts."""
    with suppress(FileNotFoundError):
        _directories, file_names = default_storage.listdir("cache")
        for file_name in file_names:
            if _format_dataset_key(dataset) in file_name:
                default_storage.delete(f"cache/{file_name}")
