"""A load test of a whole team, with optional crashes: `python -m benchmarks.crowd --help`.

Annotators label through the labelling page's requests, linguists edit scores, an admin imports files continuously, and
a researcher starts runs continuously. The database is then compared with the writes that the server acknowledged. The
test suite runs a smaller version.
"""

import argparse
import random
import threading
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import count, cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import requests

from benchmarks.client import UserClient
from benchmarks.installation import Installation

OVERLAP = 3
SYNTHETIC_TERMS = ("زرقوم", "طرفوش", "خربوق")  # non-words, one for each linguist
_MAX_REQUEST_ATTEMPTS = 600
_DOUBLE_SUBMIT_PROBABILITY = 0.05
_STORED_LABELS_SQL = """
    SELECT annotator.name, review.text, CAST(annotation.label_id AS TEXT) FROM annotation_annotation annotation
    JOIN annotation_member member ON member.id = annotation.member_id
    JOIN annotation_annotator annotator ON annotator.id = member.annotator_id AND annotator.user_id IS NOT NULL
    JOIN annotation_item item ON item.id = annotation.item_id
    JOIN annotation_review review ON review.id = item.review_id
"""
# Each query selects the rows that violate its invariant.
_VIOLATION_SQL_BY_INVARIANT = {
    "an item's free slots and assignments sum to its required_label_count": """
        SELECT id FROM annotation_item item WHERE gold_id IS NULL AND random_rank > 0
        AND required_label_count <> free_slot_count +
        (SELECT count(*) FROM annotation_assignment WHERE item_id = item.id AND state IN ('leased', 'labelled'))""",
    "a member's label_count equals the number of its current annotations": """
        SELECT id FROM annotation_member member
        WHERE label_count <> (SELECT count(*) FROM annotation_annotation WHERE member_id = member.id AND is_current)""",
    "a dataset is ready and has review_count reviews": """
        SELECT id FROM annotation_dataset dataset
        WHERE NOT is_ready OR review_count <> (SELECT count(*) FROM annotation_review WHERE dataset_id = dataset.id)""",
    "a run is finished and has a prediction for every review": """
        SELECT run.id FROM analysis_run run JOIN annotation_dataset dataset ON dataset.id = run.dataset_id
        WHERE finished IS NULL OR review_count <> (SELECT count(*) FROM analysis_prediction WHERE run_id = run.id)""",
    "a lexicon has a change set for every revision": """
        SELECT id FROM lexicon_lexicon lexicon
        WHERE revision <> (SELECT count(*) FROM lexicon_changeset WHERE lexicon_id = lexicon.id)""",
    "a job is completed, or failed after its worker was killed in every attempt": """
        SELECT id, state, error FROM jobs_job WHERE state <> 'done' AND NOT (state = 'failed' AND attempt > 3)""",
}


class SubmittedLabel(NamedTuple):
    """A label that an annotator submitted. It equals the corresponding row of `_STORED_LABELS_SQL`."""

    username: str
    text: str
    label_id: str


@dataclass
class LoadTest:
    """Simulated users of `installation`, with one thread each. Call `prepare`, then `run`, then `find_failures`."""

    installation: Installation
    think_time: float = 2  # the mean number of seconds between a user's actions
    acknowledged_labels: list[SubmittedLabel] = field(default_factory=list)
    acknowledged_edits: list[str] = field(default_factory=list)  # the unique `reason` of each edit
    label_latencies: list[float] = field(default_factory=list)  # seconds until a label is acknowledged, with retries
    errors: list[str] = field(default_factory=list)
    interruptions: list[str] = field(default_factory=list)  # no response, or 503: acceptable only during a crash
    crashes: list[str] = field(default_factory=list)  # the names of the components that were killed
    stop_event: threading.Event = field(default_factory=threading.Event)

    def prepare(self, reviews_path: Path, large_file: Path, annotator_count: int) -> None:
        """Create the users, a campaign on `reviews_path`, and each linguist's entry. `run` imports `large_file`."""
        web_servers = self.installation.web_servers
        self.admin = UserClient(web_servers[-1], web_servers[-1].admin_link, "admin")
        self.large_file = large_file
        self.dataset_id = self.admin.import_file("datasets", reviews_path, "To label")
        self.campaign_path, self.label_ids = self.admin.start_campaign(self.dataset_id, OVERLAP)
        self.annotators = [self.admin.invite_user(f"annotator{index}", "annotator") for index in range(annotator_count)]
        self.linguists = [
            self.admin.invite_user(f"linguist{index}", "linguist") for index in range(len(SYNTHETIC_TERMS))
        ]
        self.researcher = self.admin.invite_user("researcher", "researcher")
        for client in (self.admin, self.researcher, *self.linguists):
            client.create_token()
        for client, web_server in zip([*self.annotators, *self.linguists], cycle(web_servers)):
            client.server = web_server
        [(self.lexicon_id,)] = self.installation.run_query("SELECT min(id) FROM lexicon_lexicon WHERE builtin = ''")
        self.entry_keys = [
            self.admin.call_api("POST", f"lexicons/{self.lexicon_id}/entries/", json={"term": term, "score": 5})["key"]
            for term in SYNTHETIC_TERMS
        ]
        # These continue across calls of `run`, so that dataset names and edit reasons stay unique.
        self._import_counter = count()
        self._edit_counters = [count() for _term in SYNTHETIC_TERMS]

    def run(self, seconds: float, crashing_components: list[str]) -> None:
        """Run all users for `seconds`, crash each of `crashing_components` at a random time, and wait for all jobs.

        The component names are those of `Installation.list_components`, and can repeat.
        """
        with ThreadPoolExecutor(len(self.annotators) + len(self.linguists) + 2) as pool:
            futures = [pool.submit(self._simulate_annotator, client) for client in self.annotators]
            futures += [pool.submit(self._simulate_linguist, index) for index in range(len(self.linguists))]
            futures += [pool.submit(self._simulate_admin), pool.submit(self._simulate_researcher)]
            try:
                start = time.monotonic()
                schedule = sorted((random.uniform(0, seconds), component) for component in crashing_components)
                for offset_seconds, component in schedule:
                    time.sleep(max(start + offset_seconds - time.monotonic(), 0))
                    self.installation.crash_and_restart(component, random.randrange(100))
                    self.crashes.append(component)
                time.sleep(max(start + seconds - time.monotonic(), 2))
            finally:
                self.stop_event.set()
            for future in futures:
                future.result()
        self.installation.wait_until_idle()

    def find_failures(self) -> list[str]:
        """Return a message for each error response, mismatch with the acknowledged writes, and violated invariant.

        Interruptions count as failures only if nothing was crashed.
        """
        run_query = self.installation.run_query
        edit_rows = run_query("SELECT reason FROM lexicon_changeset WHERE reason LIKE 'edit %'")
        failures = [
            *self.errors,
            *_compare_writes("labels", self.acknowledged_labels, run_query(_STORED_LABELS_SQL)),
            *_compare_writes("edits", self.acknowledged_edits, [reason for (reason,) in edit_rows]),
        ]
        for invariant, sql in _VIOLATION_SQL_BY_INVARIANT.items():
            if rows := run_query(sql):
                failures.append(f"These rows violate the invariant “{invariant}”: {rows}")
        return failures if self.crashes else failures + self.interruptions

    def _try_request[Result](self, send_request: Callable[[], Result]) -> Result | None:
        """Return `send_request()`. If it fails, record an error or an interruption, pause, and return None."""
        try:
            return send_request()
        except requests.RequestException as error:
            is_unavailable = error.response is None or error.response.status_code == 503
            body = "" if error.response is None else error.response.text[:200]
            (self.interruptions if is_unavailable else self.errors).append(f"{error} {body}")
            time.sleep(0.3)
            return None

    def _retry_request[Result](self, send_request: Callable[[], Result]) -> Result:
        """Repeat `send_request` until it succeeds, as a user would, and return its result."""
        for _ in range(_MAX_REQUEST_ATTEMPTS):
            if (result := self._try_request(send_request)) is not None:
                return result
        last_failure = self.errors[-1:] or self.interruptions[-1:]
        raise RuntimeError(f"The request failed {_MAX_REQUEST_ATTEMPTS} times: {last_failure}")

    def _wait_for_next_action(self) -> bool:
        """Sleep for a random think time, and return whether the test is still running."""
        return not self.stop_event.wait(random.uniform(0, 2 * self.think_time))

    def _simulate_annotator(self, client: UserClient) -> None:
        """Submit random labels until the test stops or no review remains. Some are sent twice, as by a double press."""
        step = self._retry_request(lambda: client.submit_label_step(self.campaign_path))
        while "assignment" in step and self._wait_for_next_action():
            label_id = random.choice(self.label_ids)
            start = time.perf_counter()
            next_step = self._retry_request(lambda: client.submit_label_step(self.campaign_path, step, label_id))
            self.label_latencies.append(time.perf_counter() - start)
            self.acknowledged_labels.append(SubmittedLabel(client.username, step["text"], label_id))
            if random.random() < _DOUBLE_SUBMIT_PROBABILITY:
                self._try_request(lambda: client.submit_label_step(self.campaign_path, step, label_id))
            step = next_step

    def _simulate_linguist(self, index: int) -> None:
        """Repeatedly change the score of this linguist's entry, and check that a random web server uses the new one."""
        client = self.linguists[index]
        entry_path = f"lexicons/{self.lexicon_id}/entries/{self.entry_keys[index]}/"
        scoring_body = {"texts": [SYNTHETIC_TERMS[index]], "lexicon": self.lexicon_id}
        while self._wait_for_next_action():
            edit_number = next(self._edit_counters[index])
            score = edit_number % 4 + 1
            reason = f"edit {edit_number} by {client.username}"
            self._retry_request(lambda: client.call_api("PATCH", entry_path, json={"score": score, "reason": reason}))
            self.acknowledged_edits.append(reason)
            client.server = random.choice(self.installation.web_servers)
            [result] = self._retry_request(lambda: client.call_api("POST", "score/", json=scoring_body))["results"]
            if result["score"] != score:
                self.errors.append(f"After {reason}, expected the score {score}, got {result['score']}")

    def _simulate_admin(self) -> None:
        """Import copies of `large_file` until the test stops. An extra row gives each copy a distinct hash."""
        for number in self._import_counter:
            content = self.large_file.read_bytes() + f"last,copy {number}\n".encode()
            files = {"file": ("large.csv", content)}
            if not self._run_job(self.admin, "datasets/import/", files=files, data={"name": f"Large {number}"}):
                return

    def _simulate_researcher(self) -> None:
        """Start one lexicon run after another until the test stops."""
        while self._run_job(self.researcher, "runs/", json={"dataset": self.dataset_id, "method": "lexicon"}):
            pass

    def _run_job(self, client: UserClient, path: str, **options: Any) -> bool:
        """Start a job with a POST to the API `path`, poll until it ends, and return whether the test is running."""
        job = self._try_request(lambda: client.call_api("POST", path, **options))
        while not self.stop_event.wait(0.5) and job and job["state"] in ("queued", "running"):
            job_path = f"jobs/{job['id']}/"
            job = self._try_request(lambda: client.call_api("GET", job_path)) or job
        return not self.stop_event.wait(self.think_time)


def _compare_writes(name: str, acknowledged: Iterable[Hashable], stored: Iterable[Hashable]) -> list[str]:
    """Return a one-item failure list if the `acknowledged` and `stored` writes differ as multisets, or else []."""
    acknowledged_counts, stored_counts = Counter(acknowledged), Counter(stored)
    lost_count = (acknowledged_counts - stored_counts).total()
    duplicated_count = (stored_counts - acknowledged_counts).total()
    return [f"{name}: {lost_count} lost, {duplicated_count} duplicated"] if lost_count or duplicated_count else []


def main() -> None:
    from benchmarks.texts import write_texts  # imports pandas, which the test suite's load test does not need

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgresql", action="store_true", help="use PostgreSQL, Redis, two web servers, two workers")
    parser.add_argument("--minutes", type=float, default=10, help="the duration of the test (default: 10)")
    parser.add_argument("--annotators", type=int, default=50, help="the number of annotators (default: 50)")
    parser.add_argument(
        "--kills",
        type=int,
        default=0,
        help="the number of web server and worker kills; PostgreSQL and Redis each restart a fifth as often",
    )
    arguments = parser.parse_args()
    options: dict[str, Any] = {"postgresql": arguments.postgresql}
    if arguments.postgresql:
        options |= {"worker_count": 2, "web_server_count": 2, "ARSA_SHARD_SIZE": "4000"}
    with TemporaryDirectory() as directory, Installation(Path(directory), **options) as installation:
        load_test = LoadTest(installation)
        reviews_path, large_file = (write_texts(Path(directory, f"{size}.csv"), size) for size in (10_000, 20_000))
        load_test.prepare(reviews_path, large_file, arguments.annotators)
        processes, services = installation.list_components()[:2], installation.list_components()[2:]
        load_test.run(arguments.minutes * 60, processes * (arguments.kills // 2) + services * (arguments.kills // 5))
        job_totals = installation.run_query(
            "SELECT task, state, count(*), sum(attempt) FROM jobs_job GROUP BY 1, 2 ORDER BY 1, 2"
        )
        failures = load_test.find_failures()
    print(f"Acknowledged {len(load_test.acknowledged_labels):,} labels and {len(load_test.acknowledged_edits):,} edits")
    print(f"Crashes: {dict(Counter(load_test.crashes))}, which interrupted {len(load_test.interruptions):,} requests")
    for task, state, job_count, attempt_count in job_totals:
        print(f"{task}: {job_count} {state}, in {attempt_count} attempts")
    latencies = sorted(load_test.label_latencies)
    median, p99 = latencies[len(latencies) // 2], latencies[len(latencies) * 99 // 100]
    print(f"Wait for the next review: median {median:.2f} s, 99% within {p99:.2f} s, longest {latencies[-1]:.2f} s")
    print(f"Faults: {len(failures)}", *failures[:20], sep="\n")


if __name__ == "__main__":
    main()
