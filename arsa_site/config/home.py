"""The home directory (ARSA_HOME), which by default contains all of an installation's data."""

import os
import secrets
from functools import cache
from pathlib import Path

from platformdirs import user_data_path

HOME = Path(os.environ.get("ARSA_HOME") or user_data_path("arsa", appauthor=False)).expanduser().resolve()
_SERVER_URL_PATH = HOME / "address"


def create_home_directory() -> None:
    """Create the home directory, the secret key and an empty SQLite file, where they do not exist.

    The files are readable only by their owner, because an existing directory may be readable by other users.
    """
    HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
    key_path = HOME / "secret_key"
    key_path.touch(mode=0o600)
    if not os.environ.get("DATABASE_URL"):
        (HOME / "arsa.sqlite3").touch(mode=0o600)
    if not key_path.read_text():
        key_path.write_text(secrets.token_urlsafe(50))


@cache
def load_secret_key() -> str:
    """Return the secret key in the home directory, generating it on first use."""
    create_home_directory()
    return (HOME / "secret_key").read_text()


def save_server_url(url: str) -> None:
    """Record the URL that the server listens on, so that other commands can print links to it."""
    _SERVER_URL_PATH.write_text(url)


def load_server_url() -> str:
    """Return the base URL for links that commands print: ARSA_URL, or else the URL that the server last listened on."""
    from django.conf import settings

    if settings.ARSA_URL:
        return settings.ARSA_URL
    return _SERVER_URL_PATH.read_text() if _SERVER_URL_PATH.exists() else "http://127.0.0.1:8000"
