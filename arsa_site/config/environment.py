"""Parse environment variables into Django settings. An invalid value exits the process with an error message."""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple, NoReturn
from urllib.parse import urlsplit

import environ

from arsa_site.config import home

env = environ.Env()

LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "::1")
# The thresholds of Django's deployment check.
_MIN_SECRET_KEY_LENGTH = 50
_MIN_SECRET_KEY_DISTINCT_CHARACTERS = 5
_SQLITE_OPTIONS = {
    # A transaction acquires the write lock when it begins, waiting up to `timeout` seconds. WAL never blocks readers.
    "transaction_mode": "IMMEDIATE",
    "timeout": 30,
    "init_command": "PRAGMA journal_mode=WAL; PRAGMA mmap_size=268435456; PRAGMA journal_size_limit=67108864",
}
_POSTGRESQL_OPTIONS = {
    "connect_timeout": 10,
    "client_encoding": "utf8",
    # JIT compilation costs more than it saves on ARSA's queries. Keepalives release the locks of an unreachable client.
    "options": "-c jit=off -c tcp_keepalives_idle=20 -c tcp_keepalives_interval=5 -c tcp_keepalives_count=4",
}


class StorageSettings(NamedTuple):
    """The values of `MEDIA_ROOT` and `STORAGES["default"]`."""

    media_root: Path
    default_storage: dict[str, Any]


def _exit_with_error(cause: str) -> NoReturn:
    sys.exit(f"ARSA cannot start: {cause}")


def _require_extra(extra: str, *, module_name: str, variable_name: str) -> None:
    """Exit if `module_name`, which the optional dependency group `extra` provides, is not installed."""
    if find_spec(module_name) is None:
        _exit_with_error(
            f"{variable_name} requires the extra “{extra}”. In ARSA’s source directory, run: pip install '.[{extra}]'"
        )


def load_database_settings() -> dict[str, Any]:
    """Return `DATABASES["default"]`: PostgreSQL if DATABASE_URL is set, and otherwise SQLite in the home directory."""
    url = env.str("DATABASE_URL", "")
    if not url:
        path = home.HOME / "arsa.sqlite3"
        return {"ENGINE": "django.db.backends.sqlite3", "NAME": path, "CONN_MAX_AGE": None, "OPTIONS": _SQLITE_OPTIONS}
    try:
        database = env.db_url_config(url) if url.startswith(("postgres://", "postgresql://")) else {}
    except ValueError:
        database = {}
    if not database.get("NAME"):  # the message omits the URL, which may contain a password
        _exit_with_error(
            "DATABASE_URL must have the form postgresql://USER:PASSWORD@HOST/NAME. For SQLite, leave it unset."
        )
    options = _POSTGRESQL_OPTIONS | database.get("OPTIONS", {})
    return database | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True, "OPTIONS": options}


def load_storage_settings() -> StorageSettings:
    """Return the settings for ARSA_FILES, which is a directory or an S3 URL. The default is `files` in ARSA_HOME."""
    location = env.str("ARSA_FILES", "")
    if "://" not in location:
        directory = Path(location).expanduser().resolve() if location else home.HOME / "files"
        return StorageSettings(directory, {"BACKEND": "arsa_site.storage.files.AtomicFileSystemStorage"})
    url_parts = urlsplit(location)
    if url_parts.scheme != "s3" or not url_parts.netloc:
        _exit_with_error("ARSA_FILES must be a directory, or have the form s3://BUCKET/PREFIX.")
    _require_extra("s3", module_name="storages", variable_name="ARSA_FILES")
    options = {
        "bucket_name": url_parts.netloc,
        "location": url_parts.path.strip("/"),
        "file_overwrite": False,
        "max_memory_size": 2**24,
    }
    return StorageSettings(home.HOME, {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": options})


def load_broker_url() -> str:
    """Return ARSA_BROKER_URL, the Redis server through which Celery distributes jobs, or "" if it is unset."""
    url = env.str("ARSA_BROKER_URL", "")
    if url:
        if not url.startswith(("redis://", "rediss://")):
            _exit_with_error("ARSA_BROKER_URL must have the form redis://HOST:6379/0.")
        _require_extra("celery", module_name="celery", variable_name="ARSA_BROKER_URL")
    return url


def load_public_url() -> str:
    """Return ARSA_URL, the public HTTPS origin, in lower case without a trailing slash, or "" for a local server."""
    url = env.str("ARSA_URL", "").rstrip("/").lower()
    if not url:
        return ""
    url_parts = urlsplit(url)
    if url_parts.scheme == "http" and url_parts.hostname in LOOPBACK_HOSTS:
        return ""  # an API client on this machine, such as a notebook, uses the same variable for the local server
    if url_parts.scheme != "https" or not url_parts.hostname or url != f"https://{url_parts.netloc}" or "*" in url:
        _exit_with_error(
            "ARSA_URL must have the form https://arsa.example.org, with no path. Plain HTTP would expose passwords."
        )
    return url


def load_secret_key() -> str:
    """Return ARSA_SECRET_KEY, or "" if it is unset."""
    key = env.str("ARSA_SECRET_KEY", "")
    if key and (len(key) < _MIN_SECRET_KEY_LENGTH or len(set(key)) < _MIN_SECRET_KEY_DISTINCT_CHARACTERS):
        _exit_with_error(
            f"ARSA_SECRET_KEY must be {_MIN_SECRET_KEY_LENGTH} or more random characters. "
            "Generate one with `openssl rand -hex 32`."
        )
    return key
