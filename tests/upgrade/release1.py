"""The files that release 1 wrote. They are never regenerated: every later release must open them.

- `home.zip` and `backup.zip`: one installation, as an `ARSA_HOME` directory and as an `arsa backup` archive.
- `model-*.skops`: saved models, as users download them.
- `expected.json`: that installation's ids and credentials, and what release 1's API and commands returned for it.
- `stopped-jobs.zip`: a backup with failed and cancelled jobs, on rows of the demo dataset. Its user is `admin`.
  Its uploads are dated 2100, so that a worker does not discard them as abandoned.
"""

import json
import zipfile

import requests

from tests.cases import CASES_DIRECTORY

RELEASE1_DIRECTORY = CASES_DIRECTORY / "release1"
_RECORDING = json.loads((RELEASE1_DIRECTORY / "expected.json").read_text("utf-8"))
FIXTURE = _RECORDING["fixture"]
EXPECTED = _RECORDING["state"]
SQLITE_VARIABLES = {"DATABASE_URL": ""}


def extract_home(home):
    with zipfile.ZipFile(RELEASE1_DIRECTORY / "home.zip") as archive:
        archive.extractall(home)


def create_admin_session(server_url):
    """Return a `requests.Session` that has submitted the login form with the password of release 1's admin."""
    session = requests.Session()
    session.trust_env = False
    login_url = f"{server_url}/login/"
    session.get(login_url)
    form = {"username": "admin", "password": FIXTURE["password"]}
    session.post(login_url, form, headers={"X-CSRFToken": session.cookies["arsa_csrf"]})
    return session
