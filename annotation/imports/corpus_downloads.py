"""Download a public corpus's files, verify their checksums, and import them."""

import hashlib
import shutil
import urllib.request
import zipfile
from collections.abc import Iterable, Iterator
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote

from django.conf import settings
from django.urls import reverse

from annotation.imports import review_imports
from annotation.imports.corpora import CORPORA, Corpus, CorpusFile
from annotation.models import Dataset
from arsa_site.accounts.access import ADMIN_ROLES
from arsa_site.accounts.models import User
from arsa_site.config import home
from arsa_site.core.errors import InputError
from arsa_site.core.messages import Message
from arsa_site.core.messages import gettext_noop as _
from arsa_site.core.progress import Progress, ignore_progress
from arsa_site.jobs import services as jobs
from arsa_site.jobs.execution import Attempt, Task
from arsa_site.jobs.models import Job
from arsa_site.tables.writer import write_atomically
from arsa_site.uploads import services as uploads
from arsa_site.uploads.models import Upload
from lexicon.models import Lexicon
from lexicon.services import imports as lexicon_imports

_TIMEOUT_SECONDS = 30


def get_corpus_directory(code: str, root: Path | None = None) -> Path:
    """Return the directory of the corpus `code` under `root`, which defaults to `corpora` in ARSA's home directory."""
    return (root or home.HOME / "corpora") / code


def _compute_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fetch_corpus_files(
    corpus: Corpus, directory: Path, local_paths: Iterable[Path] = (), progress: Progress = ignore_progress
) -> None:
    """Save the files of `corpus` in `directory`, and extract its ZIP archives there.

    A file is downloaded only if neither `directory` nor `local_paths` has a copy with its checksum. Raise InputError if
    a download fails, or if `local_paths` is not empty and contains no file of the corpus.
    """
    local_path_by_sha256 = {_compute_sha256(path): path for path in local_paths}
    if local_path_by_sha256 and not any(corpus_file.sha256 in local_path_by_sha256 for corpus_file in corpus.files):
        template = _("The file does not match any published file of this corpus. Expected files: %(names)s.")
        raise InputError(template, names=", ".join(corpus_file.name for corpus_file in corpus.files))
    directory.mkdir(parents=True, exist_ok=True)
    for index, corpus_file in enumerate(corpus.files):
        progress(index / len(corpus.files))
        path = directory / corpus_file.name
        if not path.is_file() or _compute_sha256(path) != corpus_file.sha256:
            local_path = local_path_by_sha256.get(corpus_file.sha256)
            content = local_path.read_bytes() if local_path else _download_file(corpus, corpus_file)
            with write_atomically(path) as file:
                file.write(content)
        if path.suffix == ".zip":
            _extract_archive(path)


def _download_file(corpus: Corpus, corpus_file: CorpusFile) -> bytes:
    """Return the content of `corpus_file`. Raise InputError if the download fails or its checksum differs."""
    url = f"{settings.ARSA_CORPUS_MIRROR.rstrip('/')}/{corpus.repository}/{corpus.commit}/{quote(corpus_file.path)}"
    try:
        with urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
            content = response.read(corpus_file.byte_count + 1)  # the extra byte makes a longer file fail the checksum
    except (OSError, HTTPException, ValueError) as error:
        if isinstance(error, HTTPError):
            error.close()  # it owns the open response
        template = _("%(url)s could not be downloaded: %(cause)s. Download the file manually and import that copy.")
        raise InputError(template, url=url, cause=str(getattr(error, "reason", error))) from error
    if hashlib.sha256(content).hexdigest() != corpus_file.sha256:
        raise InputError(
            _("The checksum of %(url)s does not match the expected value, so the file was not saved."), url=url
        )
    return content


def _extract_archive(path: Path) -> None:
    """Extract the files of the ZIP archive at `path` into its own directory, discarding their directory names."""
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            if member.is_dir():
                continue
            target_path = path.with_name(Path(member.filename).name)
            with archive.open(member) as source, write_atomically(target_path) as target:
                shutil.copyfileobj(source, target)


def start_imports(corpus: Corpus, directory: Path, owner: User | None) -> Iterator[Job]:
    """Lazily enqueue and yield an import job for each lexicon and dataset of `corpus` whose name is not in use.

    `directory` must contain the corpus's files.
    """
    options: dict[str, Any] = {"source": corpus.citation, "terms": corpus.terms, "owner": owner, "layout": {}}
    for name, file_name in corpus.lexicon_files.items():
        if not Lexicon.objects.filter(name=name).exists():
            upload = uploads.store_local_file(directory / file_name, owner=owner)
            yield lexicon_imports.start_inferred_import(upload=upload, column_names={}, name=name, **options)
    for name, file_name in corpus.dataset_files.items():
        if not Dataset.objects.filter(name=name).exists():
            upload = uploads.store_local_file(directory / file_name, owner=owner)
            yield review_imports.start_inferred_import(
                upload=upload, column_names={}, label_polarities={}, name=name, **options
            )


def start_corpus_fetch(*, code: str, uploaded_files: list[Upload], owner: User | None) -> Job:
    """Return a job that downloads and imports the corpus `code`. `uploaded_files` are copies that replace downloads."""
    title = Message(_("Download %(name)s"), {"name": CORPORA[code].title})
    upload_ids = [upload.pk for upload in uploaded_files]
    return jobs.enqueue_unique_job(
        task="fetch_corpus", title=title, owner=owner, corpus_code=code, upload_ids=upload_ids
    )


def _fetch_corpus(attempt: Attempt, corpus_code: str, upload_ids: list[int]) -> None:
    """Download the corpus's files, and run each of its import jobs to completion."""
    corpus = CORPORA[corpus_code]
    directory = get_corpus_directory(corpus_code)
    local_paths = [upload.path for upload in Upload.objects.filter(pk__in=upload_ids)]
    fetch_corpus_files(corpus, directory, local_paths, attempt.scale_progress(0, 0.5))
    for job in start_imports(corpus, directory, attempt.job.owner):
        jobs.run_until_complete(job, attempt.scale_progress(0.5, 1))
    with attempt.begin_final_transaction(reverse("corpora")):
        for upload_id in upload_ids:
            uploads.discard_upload(upload_id)


def _release_uploads(upload_ids: list[int], **other_params: object) -> None:
    for upload_id in upload_ids:
        uploads.release_upload(upload_id)


def _reclaim_uploads(upload_ids: list[int], **other_params: object) -> None:
    for upload_id in upload_ids:
        uploads.reclaim_upload(upload_id)


FETCH_CORPUS = Task(_fetch_corpus, _release_uploads, _reclaim_uploads, roles=ADMIN_ROLES)
