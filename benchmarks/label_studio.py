"""Run Label Studio Community, the benchmarks' peer, on a free loopback port with its outbound requests disabled.

Install it in a separate virtual environment, with compiled bytecode, and set LABEL_STUDIO_VENV to that environment.
"""

import json
import os
import secrets
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import requests

from benchmarks.services import find_free_port

if TYPE_CHECKING:
    from playwright.sync_api import Browser, Page

EMAIL = "admin@example.test"
PASSWORD = "local-benchmark-1"
LABELS = ["Positive", "Negative", "Neutral"]
_START_TIMEOUT_SECONDS = 300
_LABELLING_CONFIG = (
    '<View><Text name="text" value="$text"/><Choices name="sentiment" toName="text" choice="single" showInline="true">'
    + "".join(f'<Choice value="{label}"/>' for label in LABELS)
    + "</Choices></View>"
)
_OFFLINE_VARIABLES = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "FEATURE_FLAGS_OFFLINE": "true",
}
_DIRECTORY_VARIABLES = ("LABEL_STUDIO_BASE_DATA_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME")


class LabelStudio:
    """A context manager that runs a server with one empty sentiment project. It creates `directory` for its data."""

    def __init__(self, directory: Path) -> None:
        venv = os.environ.get("LABEL_STUDIO_VENV")
        if not venv:
            sys.exit("LABEL_STUDIO_VENV is not set. Set it to a virtual environment with label-studio installed.")
        self.executable = Path(venv).resolve() / "bin/label-studio"
        self.directory = directory
        self.token = secrets.token_hex(16)
        self.port = find_free_port()
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self) -> Self:
        self.directory.mkdir()
        options = {
            "internal-host": "127.0.0.1",
            "port": self.port,
            "data-dir": self.directory,
            "username": EMAIL,
            "password": PASSWORD,
            "user-token": self.token,
        }
        command = [str(self.executable), "start", "--no-browser", "--enable-legacy-api-token"]
        command += [f"--{name}={value}" for name, value in options.items()]
        # Label Studio is also a Django project, and must not load ARSA's settings.
        env = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
        env |= _OFFLINE_VARIABLES | dict.fromkeys(_DIRECTORY_VARIABLES, str(self.directory))
        log_path = self.directory / "server.log"
        with log_path.open("wb") as log:
            self.process = subprocess.Popen(command, env=env, stdout=log, stderr=log, cwd=self.directory)
        deadline = time.monotonic() + _START_TIMEOUT_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(requests.ConnectionError):
                self.version = self.send_request("GET", "/api/version/").json()["release"]
                project = {"title": "benchmark", "label_config": _LABELLING_CONFIG}
                self.project_id = self.send_request("POST", "/api/projects/", json=project).json()["id"]
                return self
            time.sleep(0.2)
        self.__exit__()
        raise RuntimeError(f"Label Studio did not start:\n{log_path.read_text()[-2000:]}")

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()

    def send_request(self, method: str, path: str, **options: Any) -> requests.Response:
        """Send an authenticated API request. Raise `requests.HTTPError` for an error status."""
        # Each request opens a new connection, because keep-alive on this server adds delayed-ACK waits.
        response = requests.request(
            method, self.url + path, timeout=1800, headers={"Authorization": f"Token {self.token}"}, **options
        )
        response.raise_for_status()
        return response

    def import_file(self, path: Path) -> None:
        with path.open("rb") as file:
            self.send_request("POST", f"/api/projects/{self.project_id}/import", files={"file": file})

    def export_tasks(self) -> bytes:
        """Return all tasks, labelled or not, as a CSV file."""
        query = {"exportType": "CSV", "download_all_tasks": "true"}
        return self.send_request("GET", f"/api/projects/{self.project_id}/export", params=query).content

    def submit_label_step(self, task: dict[str, Any] | None = None) -> dict[str, Any]:
        """Label `task`, if any, and return the next task."""
        if task:
            value = {"choices": [LABELS[task["id"] % len(LABELS)]]}
            result = [{"from_name": "sentiment", "to_name": "text", "type": "choices", "value": value}]
            self.send_request("POST", f"/api/tasks/{task['id']}/annotations/", json={"result": result})
        return self.send_request("GET", f"/api/projects/{self.project_id}/next/").json()

    def fetch_list_page(self, word: str = "") -> None:
        """Request the first 30 tasks, as the list page does, filtered to texts that contain `word` if it is given."""
        text_filter = {"filter": "filter:tasks:data.text", "operator": "contains", "type": "String", "value": word}
        query = json.dumps({"filters": {"conjunction": "and", "items": [text_filter] if word else []}})
        self.send_request(
            "GET", "/api/tasks/", params={"project": self.project_id, "page": 1, "page_size": 30, "query": query}
        )

    def open_labelling_page(self, browser: Browser) -> Page:
        """Log in and return the labelling page, in a browser context that can reach only this server."""
        context = browser.new_context(viewport={"width": 1366, "height": 768})
        # A request for tips makes the server call GitHub, so it is also blocked.
        context.route(
            lambda url: not url.startswith(self.url + "/") or "heidi-tips" in url, lambda route: route.abort()
        )
        page = context.new_page()
        page.set_default_timeout(90_000)
        page.goto(self.url + "/user/login/")
        page.fill("#email", EMAIL)
        page.fill("#password", PASSWORD)
        with page.expect_navigation():
            page.press("#password", "Enter")
        page.goto(f"{self.url}/projects/{self.project_id}/data?labeling=1")
        page.wait_for_selector(".lsf-htx-richtext")
        return page
