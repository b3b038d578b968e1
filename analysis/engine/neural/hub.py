"""Retrieval of a pretrained model's files from Hugging Face or from a directory.

It downloads no code, and no weights in a format other than safetensors, because loading those can execute code.
"""

import hashlib
import json
import re
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from analysis.engine.neural import extra
from arsa_site.core.errors import InputError
from arsa_site.core.messages import gettext_noop as _
from arsa_site.core.progress import Progress, ignore_progress

MAX_NAME_LENGTH = 300
CARD_FILE = "README.md"
CONFIG_FILE = "config.json"
POOLING_FILE = "1_Pooling/config.json"
_WEIGHTS_FILE = "model.safetensors"
_SHARD_INDEX_FILE = "model.safetensors.index.json"
_VOCABULARY_FILES = (
    "tokenizer.json",
    "vocab.txt",
    "vocab.json",
    "sentencepiece.bpe.model",
    "spiece.model",
    "spm.model",
)
# The only files that are used, in download order. The weights are last, so a download that has them is complete.
_ALLOWED_FILE_PATTERNS = (
    CARD_FILE,
    CONFIG_FILE,
    POOLING_FILE,
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "merges.txt",
    *_VOCABULARY_FILES,
    _SHARD_INDEX_FILE,
    "model-*-of-*.safetensors",
    _WEIGHTS_FILE,
)
# Each of these keys in config.json makes transformers load code, or weights in another format.
_UNSAFE_CONFIG_KEYS = ("quantization_config", "transformers_weights")
_HUB_NAME_PATTERN = re.compile(r"\w([\w.-]{0,94}\w)?(/\w([\w.-]{0,94}\w)?)?", re.ASCII)
# Hugging Face's own account, which opens pull requests that convert an older model's weights to safetensors.
_CONVERSION_ACCOUNT = "SFconvertbot"
_MAX_PULL_REQUESTS = 5
_TIMEOUT_SECONDS = 20
_POLL_SECONDS = 0.3

INVALID_NAME_MESSAGE = _("%(name)s is neither a directory nor a Hugging Face model name, such as owner/model.")
_NO_SAFETENSORS_MESSAGE = _(
    "%(name)s has no weights in the safetensors format. Other formats are not supported, because they can execute code."
)


class ModelFiles(NamedTuple):
    """One version of a pretrained model, whose files are in a local directory."""

    name: str  # a Hugging Face model name, or the absolute path of a directory
    version: str  # the commit hash, or a digest of the directory's files
    directory: Path

    @property
    def versioned_name(self) -> str:
        """The name from which `fetch_model` returns exactly this version."""
        return f"{self.name}@{self.version}"

    @property
    def byte_count(self) -> int:
        """The total size of the files that are used."""
        return sum(path.stat().st_size for path in _list_model_paths(self.directory))

    def read_json(self, filename: str) -> dict[str, Any]:
        """Return the JSON object in `filename`, or {} if there is no such file. Raise InputError if it is invalid."""
        path = self.directory / filename
        try:
            return dict(json.loads(path.read_bytes())) if path.exists() else {}
        except (ValueError, TypeError) as error:
            raise InputError(_("The file %(file)s of %(name)s is damaged."), file=filename, name=self.name) from error


def split_versioned_name(versioned_name: str) -> tuple[str, str]:
    """Return the `(name, version)` in `versioned_name`. The version is "" unless a valid one follows the last "@".

    >>> split_versioned_name("owner/model@v1.0"), split_versioned_name("owner/model")
    (('owner/model', 'v1.0'), ('owner/model', ''))
    """
    name, _separator, version = versioned_name.rpartition("@")
    return (name, version) if name and re.fullmatch(r"(refs/pr/)?\w[\w.-]*", version) else (versioned_name, "")


def is_hub_name(name: str) -> bool:
    """Return whether `name` has the syntax of a Hugging Face model name, "model" or "owner/model"."""
    return bool(_HUB_NAME_PATTERN.fullmatch(name)) and ".." not in name and "--" not in name


def fetch_model(versioned_name: str, progress: Progress = ignore_progress) -> ModelFiles:
    """Return the files of a model, after downloading them if necessary.

    `versioned_name` is a Hugging Face model name or a directory, with an optional "@version". `progress` is polled
    during a download, and cancels the wait by raising an exception. Raise InputError if the model is unavailable,
    incomplete or unsafe to load.
    """
    extra.require_packages(extra.TRANSFORMER_PACKAGES)  # fail before a download that could not be loaded
    name, version = (versioned_name, "") if _is_directory(versioned_name) else split_versioned_name(versioned_name)
    if _is_directory(name):
        model = _read_local_model(name, version)
    elif is_hub_name(name):
        cached_model = _find_cached_model(name, version) if version else None
        model = cached_model or _run_in_daemon_thread(lambda: _download_model(name, version), progress)
    else:
        raise InputError(INVALID_NAME_MESSAGE, name=name)
    _validate_safety(model)
    return model


def _is_directory(name: str) -> bool:
    try:
        return bool(name) and Path(name).is_dir()
    except OSError:  # the name is too long, or permission is denied
        return False


def _read_local_model(name: str, expected_version: str) -> ModelFiles:
    """Return the model in the directory `name`. Raise InputError unless `expected_version` is its digest or ""."""
    directory = Path(name).resolve()
    paths = _list_model_paths(directory)
    _validate_filenames(str(directory), [path.name for path in paths])
    version = _compute_files_digest(tuple((path, path.stat().st_mtime_ns) for path in paths))
    if expected_version not in ("", version):
        raise InputError(_("The files in %(name)s have changed since this model was selected."), name=name)
    return ModelFiles(str(directory), version, directory)


def _filter_allowed_filenames(filenames: Iterable[str]) -> list[str]:
    """Return the `filenames` that match _ALLOWED_FILE_PATTERNS, in the order of the patterns."""
    candidates = sorted(filename for filename in filenames if filename == POOLING_FILE or "/" not in filename)
    return [filename for pattern in _ALLOWED_FILE_PATTERNS for filename in candidates if fnmatchcase(filename, pattern)]


def _list_model_paths(directory: Path) -> list[Path]:
    """Return the files in `directory` that match _ALLOWED_FILE_PATTERNS, in the order of the patterns."""
    filenames = _filter_allowed_filenames([POOLING_FILE, *(path.name for path in directory.iterdir())])
    paths = (directory / filename for filename in filenames)
    return [path for path in paths if path.is_file()]


@lru_cache(maxsize=8)
def _compute_files_digest(files: tuple[tuple[Path, int], ...]) -> str:
    """Return a 40-digit hash of the content of `files`, except the model card.

    Each path is paired with its modification time, which invalidates the cached digest when the file changes.
    """
    digest = hashlib.sha256()
    for path, _modification_time in files:
        if path.name != CARD_FILE:
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:40]


def _has_safetensors(filenames: list[str]) -> bool:
    return _WEIGHTS_FILE in filenames or _SHARD_INDEX_FILE in filenames


def _has_config_and_vocabulary(filenames: list[str]) -> bool:
    return CONFIG_FILE in filenames and not set(filenames).isdisjoint(_VOCABULARY_FILES)


def _validate_filenames(name: str, filenames: list[str]) -> None:
    """Raise InputError unless the `filenames` of the model `name` include a config, a vocabulary and safetensors."""
    if not _has_config_and_vocabulary(filenames):
        raise InputError(_("%(name)s is not a text model: config.json or the tokeniser is missing."), name=name)
    if not _has_safetensors(filenames):
        raise InputError(_NO_SAFETENSORS_MESSAGE, name=name)


def _read_shard_filenames(model: ModelFiles) -> set[str]:
    """Return the weight files that the shard index of `model` lists. There are none if the model is not sharded."""
    filename_by_parameter = dict(model.read_json(_SHARD_INDEX_FILE).get("weight_map", {}))
    return {str(filename) for filename in filename_by_parameter.values()}


def _validate_safety(model: ModelFiles) -> None:
    """Raise InputError if loading `model` would execute its code, or read weights that are not safetensors."""
    if not all(re.fullmatch(r"model-\d+-of-\d+\.safetensors", filename) for filename in _read_shard_filenames(model)):
        raise InputError(_NO_SAFETENSORS_MESSAGE, name=model.name)
    config = model.read_json(CONFIG_FILE)
    is_adapter = (model.directory / "adapter_config.json").exists()
    if is_adapter or "auto_map" in config or any(config.get(key) for key in _UNSAFE_CONFIG_KEYS):
        raise InputError(_("%(name)s requires custom code to load, which ARSA does not execute."), name=model.name)


def _is_download_complete(model: ModelFiles) -> bool:
    filenames = [path.name for path in _list_model_paths(model.directory)]
    return (
        _has_safetensors(filenames)
        and _read_shard_filenames(model) <= set(filenames)
        and _has_config_and_vocabulary(filenames)
    )


def _find_cached_model(name: str, commit_hash: str) -> ModelFiles | None:
    """Return the complete cached download of `name` at `commit_hash`, or the latest one if that is ""."""
    from huggingface_hub import CacheNotFound, constants, scan_cache_dir

    try:
        repositories = scan_cache_dir(constants.HF_HUB_CACHE).repos
    except CacheNotFound:
        return None
    revisions = [
        revision
        for repository in repositories
        if (repository.repo_type, repository.repo_id) == ("model", name)
        for revision in repository.revisions
    ]
    for revision in sorted(revisions, key=lambda revision: -revision.last_modified):
        model = ModelFiles(name, revision.commit_hash, revision.snapshot_path)
        if _is_download_complete(model) and commit_hash in ("", model.version):
            return model
    return None


def _run_in_daemon_thread(download: Callable[[], ModelFiles], progress: Progress) -> ModelFiles:
    """Return the result of `download`, and poll `progress` until then.

    A download cannot be interrupted, so it runs in a thread that is abandoned if `progress` raises an exception.
    """
    future: Future[ModelFiles] = Future()

    def resolve_future() -> None:
        try:
            future.set_result(download())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=resolve_future, daemon=True).start()
    while not wait([future], _POLL_SECONDS).done:
        progress(0)
    return future.result()


def _fetch_file_list(name: str, revision: str) -> tuple[str, list[str]]:
    """Return the commit hash and the allowed filenames of `name` at `revision`, where "" is the latest."""
    from huggingface_hub import HfApi

    info = HfApi().model_info(name, revision=revision or None, timeout=_TIMEOUT_SECONDS)
    return info.sha, _filter_allowed_filenames(file.rfilename for file in info.siblings or ())


def _find_conversion_revision(name: str, latest_commit_hash: str) -> str | None:
    """Return the Git reference of Hugging Face's pull request that converts `latest_commit_hash` to safetensors."""
    from huggingface_hub import HfApi

    api = HfApi()
    pull_requests = api.get_repo_discussions(
        name, author=_CONVERSION_ACCOUNT, discussion_type="pull_request", discussion_status="open"
    )
    for pull_request in islice(pull_requests, _MAX_PULL_REQUESTS):
        commits = api.list_repo_commits(name, revision=pull_request.git_reference)  # newest first
        is_based_on_latest = len(commits) > 1 and commits[1].commit_id == latest_commit_hash
        if pull_request.author == _CONVERSION_ACCOUNT and is_based_on_latest:
            return pull_request.git_reference
    return None


def _download_model(name: str, revision: str) -> ModelFiles:
    """Download the allowed files of `name` at `revision` to the Hugging Face cache. Raise InputError on failure.

    If `revision` is "", use the latest commit, or its conversion if it has no safetensors, or the latest cached
    download if Hugging Face is unreachable.
    """
    from huggingface_hub import errors, hf_hub_download
    from huggingface_hub.utils import disable_progress_bars

    disable_progress_bars()
    try:
        commit_hash, filenames = _fetch_file_list(name, revision)
        needs_conversion = not revision and not _has_safetensors(filenames)
        if needs_conversion and (conversion_revision := _find_conversion_revision(name, commit_hash)):
            commit_hash, filenames = _fetch_file_list(name, conversion_revision)
        _validate_filenames(name, filenames)
        paths = {filename: Path(hf_hub_download(name, filename, revision=commit_hash)) for filename in filenames}
        return ModelFiles(name, commit_hash, paths[CONFIG_FILE].parent)
    except InputError:
        raise
    except errors.GatedRepoError as error:
        template = _(
            "%(name)s is a gated model. Accept its terms on Hugging Face, and set HF_TOKEN in ARSA’s environment."
        )
        raise InputError(template, name=name) from error
    except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError) as error:
        template = _(
            "The model %(name)s was not found on Hugging Face. Check the spelling. For a private model, set HF_TOKEN."
        )
        raise InputError(template, name=f"{name}@{revision}" if revision else name) from error
    except Exception as error:  # a network, proxy or disk error, or offline mode
        if not revision and (cached_model := _find_cached_model(name, "")):
            return cached_model
        template = _(
            "%(name)s could not be downloaded from Hugging Face (%(cause)s). Retry, or download it manually "
            "and enter the path of its directory."
        )
        raise InputError(template, name=name, cause=_format_download_error(error)) from error


def _format_download_error(error: Exception) -> str:
    """Return the HTTP status of `error`, or else the first sentence of its message, or else its class name."""
    if status_code := getattr(getattr(error, "response", None), "status_code", None):
        return f"HTTP {status_code}"
    return re.split(r"\. |\n", str(error))[0][:200] or type(error).__name__
