"""Run a real `arsa serve` and a real Chromium. The tests also use both."""

import os
import re
import shutil
import sqlite3
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import psycopg

from benchmarks.services import build_home_environment

if TYPE_CHECKING:
    from playwright.sync_api import Browser, Page, Playwright

PASSWORD = "a long enough phrase"
_LOG_TIMEOUT_SECONDS = 120
_CHROMIUM_NAMES = ("chromium", "chromium-browser", "google-chrome")
_CHROMIUM_OFFLINE_ARGUMENTS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
]


class Server:
    """A context manager that runs `arsa serve` with its data in `home`. Entering it sets `url` and `process`.

    A `port` of 0 selects a free port, which a restart then reuses. `env` sets extra environment variables.
    `executable` is an installed `arsa` to run instead of this checkout. `run_command` and `run_query` also work while
    the server is stopped.
    """

    def __init__(
        self,
        home: Path,
        *,
        port: int = 0,
        env: Mapping[str, str] | None = None,
        executable: str = "",
        log_path: Path | None = None,
    ) -> None:
        self.home = home
        self.port = port
        self.log_path = log_path or home.with_suffix(".log")
        self.command = [executable] if executable else [sys.executable, "-m", "arsa_site"]
        self.env = {**build_home_environment(home), **(env or {})}

    def __enter__(self) -> Self:
        command = [*self.command, "serve", "--no-browser", "--port", str(self.port)]
        with self.log_path.open("wb") as log:
            self.process = subprocess.Popen(command, env=self.env, cwd=self.home.parent, stdout=log, stderr=log)
        self.url = self.wait_for_log_match(r"running at (http://\S+)/")
        self.port = int(self.url.rpartition(":")[2])
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.wait(20)

    def wait_for_log_match(self, pattern: str) -> str:
        """Return the first group of `pattern` in the log. If the server exits or times out first, kill it and raise."""
        deadline = time.monotonic() + _LOG_TIMEOUT_SECONDS
        while not (match := re.search(pattern, self.log_path.read_text())):
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.process.kill()
                raise RuntimeError(f"The server did not start: no {pattern!r} in its log:\n{self.log_path.read_text()}")
            time.sleep(0.05)
        return match[1]

    @property
    def admin_link(self) -> str:
        """The one-time URL that creates the first admin. The server logs it only while there is no admin."""
        return self.wait_for_log_match(r"one-time link: (\S+)\n")

    def run_command(self, *arguments: object) -> str:
        """Run an `arsa` command on this server's data and return its standard output. Raise if it fails."""
        command = [*self.command, *map(str, arguments)]
        return subprocess.run(
            command, env=self.env, cwd=self.home.parent, check=True, stdout=subprocess.PIPE, text=True
        ).stdout

    def run_query(self, sql: str) -> list[tuple[Any, ...]]:
        """Return the rows of `sql`, read directly from this server's database."""
        url = self.env.get("DATABASE_URL")
        connection: Any = psycopg.connect(url) if url else sqlite3.connect(self.home / "arsa.sqlite3", timeout=60)
        with closing(connection):
            return connection.execute(sql).fetchall()


def find_chromium() -> str | None:
    """Return the path in ARSA_CHROMIUM, or else the path of Chromium or Chrome on PATH, or None."""
    return os.environ.get("ARSA_CHROMIUM") or next(filter(None, map(shutil.which, _CHROMIUM_NAMES)), None)


def launch_chromium(playwright: Playwright) -> Browser:
    """Launch a headless Chromium that can resolve no host except 127.0.0.1."""
    return playwright.chromium.launch(executable_path=find_chromium(), args=_CHROMIUM_OFFLINE_ARGUMENTS)


def accept_invitation(page: Page, link: str, username: str) -> None:
    """Create an account with `PASSWORD` through the invitation `link`, which also logs `page` in."""
    page.goto(link)
    page.fill("[name=username]", username)
    page.fill("[name=password1]", PASSWORD)
    page.fill("[name=password2]", PASSWORD)
    with page.expect_navigation():
        page.click("main button")
