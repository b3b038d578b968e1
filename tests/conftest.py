"""Fixtures that all tests can use: logged-in clients, datasets, job execution, and the `arsa` command."""

import os
import subprocess
import sys
from pathlib import Path

import hypothesis
import pytest
from django.core.cache import cache
from django.core.files.base import ContentFile
from django.test import Client

from annotation.imports import review_imports, review_reader
from annotation.models import Dataset
from arsa_site.accounts import tokens
from arsa_site.accounts.models import Role, User
from arsa_site.core.cache import clear_all_caches
from arsa_site.core.messages import Message
from arsa_site.jobs import services as jobs
from arsa_site.jobs.execution import list_claimable_jobs, run_job
from arsa_site.tables.reader import open_table
from arsa_site.uploads import services as uploads
from benchmarks.server import PASSWORD, Server
from benchmarks.services import build_home_environment, copy_home
from lexicon.services.builtin_lexicons import get_default_lexicon, install_builtin_lexicons
from tests.api_client import AssertingApiClient

hypothesis.settings.register_profile(
    "quick",
    max_examples=120,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("quick")


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker):
    """Extend pytest-django's test database with the built-in lexicons, which ARSA installs at startup."""
    with django_db_blocker.unblock():
        install_builtin_lexicons()


@pytest.fixture(autouse=True)
def isolated_state(settings, tmp_path):
    """Give each test empty file storage and caches. Both are keyed by ids, which are reused after a rollback."""
    settings.MEDIA_ROOT = tmp_path / "files"
    clear_all_caches()


@pytest.fixture(scope="session")
def corpora_directory():
    """The directory of the public corpora. The test is skipped if ARSA_CORPORA is unset."""
    directory = os.environ.get("ARSA_CORPORA")
    if not directory:
        pytest.skip("requires ARSA_CORPORA, the directory of the public corpora")
    return Path(directory).resolve()


@pytest.fixture
def create_user_client(db):
    """A function that creates a user with `roles`, and returns a logged-in client. `client.user` is that user."""

    def create_client(*roles, name=None):
        user = User(username=name or "-".join(roles) or "outsider")
        user.roles = [Role(role) for role in roles]
        user.set_password(PASSWORD)
        user.save()
        client = Client()
        client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
        client.user = user
        return client

    return create_client


@pytest.fixture
def admin(create_user_client):
    return create_user_client("admin")


@pytest.fixture
def linguist(create_user_client):
    return create_user_client("linguist")


@pytest.fixture
def researcher(create_user_client):
    return create_user_client("researcher")


@pytest.fixture
def annotator(create_user_client):
    return create_user_client("annotator")


@pytest.fixture
def team_lexicon(db):
    """The editable default lexicon."""
    return get_default_lexicon()


@pytest.fixture
def run_pending_jobs(db, django_capture_on_commit_callbacks):
    """A function that runs jobs in this process until none is claimable, and then runs their on-commit callbacks."""

    def drain_queue():
        with django_capture_on_commit_callbacks(execute=True):
            while job := list_claimable_jobs().first():
                run_job(job.pk)

    return drain_queue


@pytest.fixture
def demo_dataset(run_pending_jobs):
    """The demo dataset of 300 reviews, with the campaigns and the run that the first start creates."""
    jobs.enqueue_job(task="load_demo", title=Message("demo"), owner=None)
    run_pending_jobs()
    return Dataset.objects.get()


@pytest.fixture
def create_dataset(run_pending_jobs):
    """A function that imports the CSV text `content` as the dataset `name`, and returns that dataset."""

    def import_dataset(content, name="Reviews"):
        upload = uploads.store_upload(file=ContentFile(content.encode(), name="reviews.csv"), owner=None)
        columns = review_reader.infer_columns(open_table(upload.path, review_reader.HEADERS.is_header))
        review_imports.start_import(
            upload=upload, layout={}, columns=columns, label_polarities={}, owner=None, name=name
        )
        run_pending_jobs()
        return Dataset.objects.get(name=name)

    return import_dataset


@pytest.fixture
def run_arsa(tmp_path):
    """A function that runs `arsa` in a subprocess, in `tmp_path`, with ARSA_HOME set to `tmp_path / "home"`.

    Keyword arguments are environment variables. It asserts that no traceback was printed, and returns the
    CompletedProcess, with the decoded standard output and standard error as the extra attributes `out` and `err`.
    """

    def run_subprocess(*arguments, stdin=b"", **variables):
        result = subprocess.run(
            [sys.executable, "-m", "arsa_site", *map(str, arguments)],
            input=stdin,
            capture_output=True,
            env=build_home_environment(tmp_path / "home") | variables,
            cwd=tmp_path,
        )
        result.out = result.stdout.decode()
        result.err = result.stderr.decode()
        assert "Traceback" not in result.err, result.err
        return result

    return run_subprocess


@pytest.fixture(scope="session")
def template_home(tmp_path_factory):
    """A home directory in which `arsa serve` has started once. Tests must not change it: they use `demo_home`."""
    home = tmp_path_factory.mktemp("template") / "home"
    with Server(home):
        return home


@pytest.fixture
def demo_home(template_home, tmp_path):
    """A home directory that is already migrated and contains the demo, so that a server starts quickly in it."""
    return copy_home(template_home, tmp_path / "demo-home")


@pytest.fixture
def create_api_client(create_user_client):
    """Return a function that creates a user with `roles`, and returns a client with that user's token and `.user`."""
    cache.clear()  # resets the rate limit's counters

    def create_client(*roles, name=None):
        client = AssertingApiClient()
        client.user = create_user_client(*roles, name=name).user
        client.credentials(HTTP_AUTHORIZATION=f"Bearer {tokens.issue_token(user=client.user, name='test')}")
        return client

    return create_client
