"""Time every page, API route and command, slowest first: `python -m benchmarks.everywhere [SIZE ...] [--only NAME]`.

The routes come from the tests' populated site, so a new route is included automatically. The site's dataset, campaign
and run are replaced by large ones, and a real server handles the requests. A read is timed once cold, after the server
starts, and then warm. A write is timed once, and any job that it starts is cancelled.
"""

import argparse
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any, Literal, NamedTuple

import django
import requests

from benchmarks.label_studio import LabelStudio
from benchmarks.large_site import build_request_bodies, enlarge_site
from benchmarks.server import Server
from benchmarks.services import build_isolated_environment, wait_until
from benchmarks.texts import write_texts
from benchmarks.timing import measure_median_seconds, measure_seconds

# A write whose route name contains one of these could break later requests. Such writes are sent last, in this order.
_DESTRUCTIVE_WORDS = "delete destroy undo remove withdraw revoke edit_user password logout".split()
_MAX_LABEL_STUDIO_SIZE = 100_000

type RequestKind = Literal["page", "API", "download", "write", "command"]


class Endpoint(NamedTuple):
    """A request to time. It has the same fields as `tests.populated.Endpoint`."""

    name: str  # a URL name, or an API operation ID
    url: str
    method: str


class Timing(NamedTuple):
    """One row of the report."""

    kind: RequestKind
    name: str
    cold_seconds: float
    warm_seconds: float | None = None  # measured only for reads
    note: str = ""

    @property
    def typical_seconds(self) -> float:
        return self.warm_seconds or self.cold_seconds


def measure_reads(session: requests.Session, server: Server, endpoints: list[Endpoint]) -> Iterator[Timing]:
    """Yield the cold and the median warm time of a GET to each of `endpoints`, skipping those that do not allow GET."""
    for name, url, _method in endpoints:
        start = time.perf_counter()
        response = session.get(server.url + url, allow_redirects=False)
        cold_seconds = time.perf_counter() - start
        if response.status_code == 405:
            continue
        kind: RequestKind = "API" if url.startswith("/api/") else "page"
        if "Content-Disposition" in response.headers:
            kind = "download"
        round_count = 1 if cold_seconds > 2 else 5
        warm_seconds = median(
            measure_seconds(lambda: session.get(server.url + url, allow_redirects=False)) for _ in range(round_count)
        )
        note = "" if response.status_code == 200 else str(response.status_code)
        yield Timing(kind, name, cold_seconds, warm_seconds, note)


def measure_writes(
    session: requests.Session, server: Server, endpoints: list[Endpoint], bodies: dict[str, dict[str, Any]]
) -> Iterator[Timing]:
    """Yield the time of one request to each of `endpoints`, with its body from `bodies` or else an empty one."""
    from arsa_site.jobs.models import ACTIVE_STATES, Job

    def rank_destructiveness(endpoint: Endpoint) -> list[bool]:
        return [word in endpoint.name for word in reversed(_DESTRUCTIVE_WORDS)]

    active_jobs = Job.objects.filter(state__in=ACTIVE_STATES)
    for name, url, method in sorted(endpoints, key=rank_destructiveness):
        options: dict[str, Any] = {"json" if url.startswith("/api/") else "data": bodies.get(name, {})}
        start = time.perf_counter()
        response = session.request(method, server.url + url, allow_redirects=False, **options)
        seconds = time.perf_counter() - start
        is_rejected = response.status_code >= 400 or "errorlist" in response.text
        yield Timing("write", name, seconds, note=f"{response.status_code}: only its checks ran" if is_rejected else "")
        active_jobs.update(cancel_requested=True)
        wait_until(lambda: not active_jobs.exists(), "the cancelled jobs to end", 600)


def measure_commands(server: Server, reviews_path: Path, lexicon_name: str) -> Iterator[Timing]:
    """Yield the time of each `arsa` command, as a whole process, on the data of `server`."""
    directory = reviews_path.parent
    lexicon_path = directory / "words.csv"
    backup_path = directory / "backup.zip"
    votes_path = directory / "votes.csv"
    export_path = directory / "export.csv"
    labels = re.findall(r",(positive|negative)$", reviews_path.read_text(), re.MULTILINE)
    votes_path.write_text("first,second\n" + "".join(f"{first},{second}\n" for first, second in pairwise(labels)))
    for arguments in [
        ("--help",),
        ("admin_link",),
        ("score", reviews_path, "-o", directory / "scores.csv"),
        ("evaluate", reviews_path, "--method", "lexicon"),
        ("agreement", votes_path),
        ("export_lexicon", lexicon_name, "-o", lexicon_path),
        ("lint_lexicon", lexicon_path),
        ("import_lexicon", lexicon_path, "--name", "Copy"),
        ("export_reviews", "Large", "-o", export_path),
        ("backup", backup_path),
        ("import_reviews", export_path, "--name", "Copy"),
        ("undo_import", "Copy"),
        ("worker", "--until-idle"),
    ]:
        yield Timing("command", str(arguments[0]), measure_seconds(lambda: server.run_command(*arguments)))
    restore_seconds = measure_seconds(lambda: Server(directory / "restored").run_command("restore", backup_path))
    yield Timing("command", "restore", restore_seconds)


def create_owner_session(site: Any) -> requests.Session:
    """Return a session with the login cookie and the API token of the owner of the populated `site`."""
    csrf_token = "a" * 32  # any value is accepted if the cookie and the header agree
    session = requests.Session()
    session.trust_env = False
    cookies = {name: cookie.value for name, cookie in site.create_client().cookies.items()}
    session.cookies.update(cookies | {"arsa_csrf": csrf_token})
    session.headers.update({"Authorization": f"Bearer {site.api_token}", "X-CSRFToken": csrf_token})
    return session


def iter_timings(directory: Path, reviews_path: Path, name_pattern: str) -> Iterator[Timing]:
    """Populate a site with `reviews_path`, and time the routes whose names match `name_pattern`.

    The commands are timed if the pattern matches "commands". Django must already be set up on `directory / "home"`.
    """
    # These modules import Django models, and are not type-checked.
    access_rules = import_module("tests.test_access").build_access_rules()
    site = import_module("tests.populated").PopulatedSite()
    enlarge_site(site, reviews_path)
    all_endpoints = map(Endpoint._make, site.list_web_endpoints() + site.list_api_endpoints())
    endpoints = [endpoint for endpoint in all_endpoints if re.search(name_pattern, endpoint.name)]
    reads = [endpoint for endpoint in endpoints if endpoint.method == "get"]
    # Every page is listed with GET. The access table says which ones also accept POST.
    page_writes = [endpoint._replace(method="post") for endpoint in reads if (endpoint.name, "post") in access_rules]
    api_writes = [endpoint for endpoint in endpoints if endpoint.method != "get"]
    session = create_owner_session(site)
    with Server(directory / "home", env={"ARSA_API_RATE": "9999/second"}) as server:
        yield from measure_reads(session, server, reads)
        if re.search(name_pattern, "commands"):
            yield from measure_commands(server, reviews_path, "Team lexicon")
        yield from measure_writes(session, server, page_writes + api_writes, build_request_bodies(site))


def set_up_django(home: Path) -> None:
    """Set up Django in this process with a new database in `home`, ignoring the user's own ARSA variables."""
    for name in os.environ.keys() - build_isolated_environment().keys():
        del os.environ[name]
    os.environ.update(ARSA_HOME=str(home), DJANGO_SETTINGS_MODULE="arsa_site.settings")
    django.setup()
    import_module("arsa_site.management.startup").prepare_database()


def print_report(review_count: int, timings: list[Timing], peer_seconds: float | None) -> None:
    """Print `timings`, slowest first, with each request's ratio to Label Studio's list page if that was measured."""
    peer_note = f" Label Studio's plain list page: {peer_seconds * 1000:.0f} ms" if peer_seconds else ""
    print(f"\n{review_count:,} reviews.{peer_note}")
    print(f"{'':10}{'':44}{'first ms':>10}{'warm ms':>10}{'of peer':>9}")
    for timing in sorted(timings, key=lambda timing: -timing.typical_seconds):
        warm_text = f"{timing.warm_seconds * 1000:.0f}" if timing.warm_seconds else ""
        ratio_text = ""
        if peer_seconds and timing.kind not in ("command", "download"):
            ratio_text = f"{timing.typical_seconds / peer_seconds:.2f}"
        times = f"{timing.cold_seconds * 1000:10.0f}{warm_text:>10}{ratio_text:>9}"
        print(f"{timing.kind:10}{timing.name:44}{times}  {timing.note}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[1_000, 100_000, 1_000_000], help="numbers of reviews")
    parser.add_argument("--only", default="", help="a regular expression for route names, or `commands`")
    arguments = parser.parse_args()
    if len(arguments.sizes) > 1:  # Django's settings fix the home directory, so each size needs its own process
        for size in arguments.sizes:
            subprocess.run([sys.executable, "-m", __spec__.name, str(size), "--only", arguments.only], check=True)
        return
    [size] = arguments.sizes
    peer_seconds = None
    with TemporaryDirectory() as directory:
        reviews_path = write_texts(Path(directory, "reviews.csv"), size, labelled=True)
        set_up_django(Path(directory, "home"))
        timings = list(iter_timings(Path(directory), reviews_path, arguments.only))
        if size <= _MAX_LABEL_STUDIO_SIZE and os.environ.get("LABEL_STUDIO_VENV"):
            with LabelStudio(Path(directory, "peer")) as label_studio:
                label_studio.import_file(reviews_path)
                peer_seconds = measure_median_seconds(label_studio.fetch_list_page)
    print_report(size, timings, peer_seconds)


if __name__ == "__main__":
    main()
