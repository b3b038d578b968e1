"""Read, write and delete stored files, so that callers need not know whether the storage is a directory or S3."""

import io
import os
import shutil
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage

from arsa_site.config import home
from arsa_site.core.arrays import Arrays
from arsa_site.tables.writer import write_atomically

_LOCAL_COPY_DIRECTORY_NAME = "copies"  # in the home directory
_LOCAL_COPY_LIFETIME_SECONDS = 6 * 60 * 60


class AtomicFileSystemStorage(FileSystemStorage):
    """A storage in which no partly written file is visible, even after a full disk or on a shared file system."""

    def _save(self, name: str, content: File) -> str:
        """Write `content` to a temporary file, flush it to disk, and rename it to `name`."""
        temporary_name = f"{name}.{uuid.uuid4().hex}.part"
        try:
            super()._save(temporary_name, content)  # type: ignore[misc]
            with self.open(temporary_name, "ab") as file:
                os.fsync(file.fileno())
            Path(self.path(temporary_name)).replace(self.path(name))
        finally:
            self.delete(temporary_name)
        return name


def ensure_local_path(field_file: Any) -> Path:
    """Return a local path to `field_file`, the value of a FileField, for a reader that cannot use a file object.

    A file in S3 is downloaded to the home directory. A later call deletes that copy once it is unused for six hours.
    """
    with suppress(NotImplementedError):  # a remote storage has no paths
        return Path(field_file.path)
    path = _get_local_copy_path(field_file.name)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    _delete_expired_copies(path.parent)
    if not path.exists():
        with default_storage.open(field_file.name) as source, write_atomically(path) as destination:
            shutil.copyfileobj(source, destination)
    path.touch()
    return path


def _get_local_copy_path(name: str) -> Path:
    return home.HOME / _LOCAL_COPY_DIRECTORY_NAME / Path(name).name


def _delete_expired_copies(directory: Path) -> None:
    for path in directory.iterdir():
        with suppress(FileNotFoundError):  # another process may delete the same copy
            if time.time() - path.stat().st_mtime > _LOCAL_COPY_LIFETIME_SECONDS:
                path.unlink()


def delete_file(name: str) -> None:
    """Delete the stored file `name`, and this machine's local copy of it."""
    default_storage.delete(name)
    _get_local_copy_path(name).unlink(missing_ok=True)


def delete_directory(name: str) -> None:
    """Delete the files directly inside the stored directory `name`, and then the directory if it is empty.

    Use it only for caches: every error is ignored, so that a storage failure does not stop the caller.
    """
    with suppress(Exception):
        _subdirectory_names, file_names = default_storage.listdir(name)
        for file_name in file_names:
            default_storage.delete(f"{name}/{file_name}")
        default_storage.delete(name)


def save_arrays(name: str, arrays: Arrays) -> str:
    """Store `arrays` in the `.npz` format, and return the file's name, which differs from `name` if that exists."""
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    return default_storage.save(name, File(buffer))


def load_arrays(name: str) -> Arrays:
    """Return all arrays of the stored `.npz` file `name`."""
    with default_storage.open(name) as file:
        return dict(np.load(file))
