"""The model for an uploaded file."""

import uuid
from pathlib import Path

from django.conf import settings
from django.db import models

from arsa_site.storage.files import ensure_local_path


def _build_storage_name(upload: Upload, file_name: str) -> str:
    """Return a random storage path. Of the untrusted `file_name`, only an ASCII alphanumeric extension is used."""
    extension = Path(file_name).suffix.lower()
    if not (extension[1:].isalnum() and extension.isascii()):
        extension = ""
    return f"uploads/{uuid.uuid4().hex}{extension}"[:60]


class Upload(models.Model):
    """A file that awaits import. `name` is its original file name, and `owner` is null if a command stored it."""

    file = models.FileField(upload_to=_build_storage_name)
    name = models.CharField(max_length=255)
    sha256 = models.CharField(max_length=64)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    is_claimed = models.BooleanField(default=False)  # by an import job, which then deletes the upload
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    @property
    def path(self) -> Path:
        """The path of the file on the local disk. A file in remote storage is downloaded first."""
        return ensure_local_path(self.file)
