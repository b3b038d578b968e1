"""An HTTP client that sends a running server the same requests as its pages do. The tests also use it."""

import html
import re
import time
from pathlib import Path
from typing import Any

import requests

from benchmarks.server import PASSWORD, Server


class UserClient:
    """The session of one logged-in user. A request that gets an error status raises `requests.HTTPError`."""

    def __init__(self, server: Server, link: str, username: str) -> None:
        """Create the account if `link` is an invitation URL, or log in to an existing account if it is "/login/"."""
        self.server = server
        self.username = username
        self.session = requests.Session()
        self.session.trust_env = False  # ignore proxy variables
        path = link.removeprefix(server.url)
        self.get(path)  # sets the CSRF cookie
        self.post(path, {"username": username, "password": PASSWORD, "password1": PASSWORD, "password2": PASSWORD})

    def request(self, method: str, path: str, **options: Any) -> requests.Response:
        """Send a request with the session's CSRF token. `options` are passed to `requests`."""
        headers = {"X-CSRFToken": self.session.cookies.get("arsa_csrf") or ""} | options.pop("headers", {})
        response = self.session.request(method, self.server.url + path, headers=headers, timeout=900, **options)
        response.raise_for_status()
        return response

    def get(self, path: str, **query: Any) -> requests.Response:
        return self.request("GET", path, params=query)

    def post(self, path: str, data: dict[str, Any], **options: Any) -> requests.Response:
        return self.request("POST", path, data=data, **options)

    def invite_user(self, username: str, *roles: str) -> UserClient:
        """Create an account with `roles` through an invitation, and return its client. This user must be an admin."""
        link = extract_match(r'value="(http[^"]+/join/[^"]+)"', self.post("/people/", {"roles": roles}))
        return UserClient(self.server, link, username)

    def create_token(self) -> None:
        """Create an API token and store it as `token`, which `call_api` requires."""
        self.token = extract_match(r"(arsa_[\w-]{40,})", self.post("/tokens/", {"name": "Benchmark"}))

    def call_api(self, method: str, path: str, **options: Any) -> Any:
        """Send a request to `path`, relative to /api/v1/, and return the parsed JSON response."""
        headers = {"Authorization": f"Bearer {self.token}"}
        return self.request(method, f"/api/v1/{path}", headers=headers, **options).json()

    def wait_for_job(self, response: requests.Response) -> str:
        """Poll the job page in `response` until it redirects, and return the new path. Raise if the job fails."""
        while "/jobs/" in (path := response.url.removeprefix(self.server.url)):
            if 'role="alert">' in response.text:
                raise RuntimeError(extract_match(r'role="alert">([^<]+)', response))
            time.sleep(0.05)
            response = self.get(path)
        return path

    def start_import(self, section: str, path: Path, name: str, **form_overrides: Any) -> requests.Response:
        """Upload a file to `section` ("datasets" or "lexicons"), submit its preview, and return the job page."""
        with path.open("rb") as file:
            preview = self.post(f"/{section}/import/", {}, files={"file": file})
        form_values = parse_form_values(preview) | {"name": name, "start": "", "again": "on"} | form_overrides
        return self.post(preview.url.removeprefix(self.server.url), form_values)

    def import_file(self, section: str, path: Path, name: str) -> int:
        """Import a file into `section` ("datasets" or "lexicons"), wait for the job, and return the new object's ID."""
        result_path = self.wait_for_job(self.start_import(section, path, name))
        return int(result_path.split("/")[2])

    def start_campaign(self, dataset_id: int, overlap: int = 1) -> tuple[str, list[str]]:
        """Create a campaign that is open to all annotators, and return its URL path and its label IDs."""
        form_path = f"/campaigns/new/?dataset={dataset_id}"
        form_values = parse_form_values(self.get(form_path)) | {"overlap": overlap, "open_to_all": "on"}
        campaign_path = self.wait_for_job(self.post(form_path, form_values))
        return campaign_path, re.findall(r'data-label="(\d+)"', self.get(f"{campaign_path}label/").text)

    def submit_label_step(
        self, campaign_path: str, step: dict[str, Any] | None = None, label_id: str = ""
    ) -> dict[str, Any]:
        """Label the review of `step`, if any, and return the next step: the labelling page's JSON for a review."""
        data = {"action": "label", "assignment": step["assignment"], "label": label_id} if step else {}
        return self.post(f"{campaign_path}step/", data).json()


def extract_match(pattern: str, response: requests.Response) -> str:
    """Return the HTML-unescaped first group of `pattern` in `response`. Raise RuntimeError if it does not match."""
    match = re.search(pattern, response.text)
    if not match:
        raise RuntimeError(f"The response from {response.url} does not match the pattern {pattern!r}.")
    return html.unescape(match[1])


def parse_form_values(response: requests.Response) -> dict[str, Any]:
    """Return the values of a page's selects and its hidden, text and number inputs, except the CSRF token.

    If several fields have the same name, the first select, or else the first input, is used.
    """
    values: dict[str, Any] = {}
    for name, options in re.findall(r'<select name="([^"]+)"[^>]*>(.*?)</select>', response.text, re.DOTALL):
        selected_option = re.search(r'value="([^"]*)" selected', options) or re.search(r'value="([^"]*)"', options)
        values.setdefault(name, selected_option and html.unescape(selected_option[1]))
    inputs = re.findall(r'<input type="(?:hidden|text|number)" name="([^"]+)" value="([^"]*)"', response.text)
    for name, value in inputs:
        values.setdefault(name, html.unescape(value))
    values.pop("csrfmiddlewaretoken", None)
    return values
