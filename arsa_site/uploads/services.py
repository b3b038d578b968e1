"""The life cycle of an upload: it is stored, claimed by one import job, and then discarded."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any

from django.core.files import File
from django.db import transaction
from django.utils import timezone

from arsa_site.accounts.models import User
from arsa_site.core.errors import InputError
from arsa_site.core.messages import gettext_noop as _
from arsa_site.storage.files import delete_file
from arsa_site.tables import limits
from arsa_site.uploads.models import Upload

UNCLAIMED_UPLOAD_LIFETIME = timedelta(days=1)


def store_upload(*, file: File, owner: User | None) -> Upload:
    """Save `file` with its SHA-256 hash. `owner` is None for a command. Raise InputError if the file is too large."""
    limits.check_file_size(file.size)
    digest = hashlib.sha256()
    for chunk in file.chunks():
        digest.update(chunk)
    return Upload.objects.create(file=file, name=(file.name or "")[-255:], sha256=digest.hexdigest(), owner=owner)


def store_local_file(path: Path, *, owner: User | None) -> Upload:
    """Save a copy of the file at `path` as an upload. Bytes of its name that are not UTF-8 are replaced."""
    with path.open("rb") as file:
        return store_upload(file=File(file, name=path.name.encode(errors="replace").decode()), owner=owner)


@contextmanager
def discard_on_error(upload: Upload) -> Iterator[None]:
    """Discard `upload` if the block raises any exception, including KeyboardInterrupt."""
    try:
        yield
    except BaseException:
        discard_upload(upload.pk)
        raise


def reject_duplicate_file(upload: Upload, previous_target: object) -> None:
    """Discard `upload` and raise InputError, unless `previous_target` is None.

    `previous_target` is the dataset, lexicon or campaign into which the same file has already been imported.
    """
    if previous_target:
        discard_upload(upload.pk)
        raise build_duplicate_file_error(previous_target)


def build_duplicate_file_error(previous_target: object) -> InputError:
    return InputError(_("The same file has already been imported into %(name)s."), name=str(previous_target))


def claim_upload(upload: Upload) -> None:
    """Reserve `upload` for one job. Raise InputError if it is already claimed, as after a double click."""
    if not Upload.objects.filter(pk=upload.pk, is_claimed=False).update(is_claimed=True):
        raise InputError(_("This file is already being imported."))


def discard_upload(upload_id: int) -> None:
    """Delete the upload's row, if it exists, and delete its file when the transaction commits."""
    for upload in Upload.objects.filter(pk=upload_id):
        upload.delete()
        transaction.on_commit(partial(delete_file, upload.file.name))


def release_upload(upload_id: int) -> None:
    """Remove a failed job's claim on an upload, so that the job can be retried.

    An upload without an owner is discarded instead: it came from a command, whose user still has the original file.
    """
    if not Upload.objects.filter(pk=upload_id, owner__isnull=False).update(is_claimed=False):
        discard_upload(upload_id)


def reclaim_upload(upload_id: int, **other_job_params: Any) -> None:
    """Claim an upload for a retried job. Raise InputError if it has been discarded or is already claimed."""
    upload = Upload.objects.filter(pk=upload_id).first()
    if upload is None:
        raise InputError(_("The file is no longer on the server. Import it again."))
    claim_upload(upload)


def discard_abandoned_uploads() -> None:
    """Discard the unclaimed uploads that are older than `UNCLAIMED_UPLOAD_LIFETIME`."""
    for upload in Upload.objects.filter(is_claimed=False, created__lt=timezone.now() - UNCLAIMED_UPLOAD_LIFETIME):
        discard_upload(upload.pk)
