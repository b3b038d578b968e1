"""Time a large run on one worker, on two, and on two of which one is killed: `python -m benchmarks.workers [REVIEWS]`.

It uses PostgreSQL. Each run starts with no cached tokens, no earlier predictions and newly started workers.
"""

import shutil
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import psycopg

from benchmarks.client import UserClient
from benchmarks.installation import Installation
from benchmarks.services import wait_until
from benchmarks.texts import write_texts
from benchmarks.timing import measure_median_seconds, print_comparison

# The number of predictions, their checksum, and the checksum of the latest run's metrics and report.
_RESULT_CHECKSUMS_SQL = """
    SELECT count(*),
        md5(string_agg(concat_ws(' ', review_id, true_label, predicted_label, score, decided_by),
            '' ORDER BY review_id)),
        (SELECT md5(metrics || report) FROM analysis_run ORDER BY id DESC LIMIT 1)
    FROM analysis_prediction
"""
# The name, ending in ":<pid>", of each worker that is partway through a subtask of another worker's job.
_SUBTASK_WORKERS_SQL = """
    SELECT subtask.worker FROM jobs_job subtask JOIN jobs_job parent ON parent.id = subtask.parent_id
    WHERE subtask.state = 'running' AND subtask.worker <> parent.worker AND subtask.progress > 0.3
"""


def execute_sql(installation: Installation, sql: str) -> None:
    """Execute `sql` outside a transaction, as VACUUM requires."""
    with psycopg.connect(installation.web_servers[0].env["DATABASE_URL"], autocommit=True) as connection:
        connection.execute(sql)


def reset_installation(installation: Installation, worker_count: int, *, is_sharded: bool) -> None:
    """Delete the token cache and all predictions, and replace the workers with `worker_count` new ones."""
    installation.stop_workers()
    shutil.rmtree(installation.directory / "files/cache", ignore_errors=True)
    execute_sql(installation, "TRUNCATE analysis_prediction")
    execute_sql(installation, "CHECKPOINT")
    # New workers copy the first web server's environment.
    installation.web_servers[0].env["ARSA_SHARD_SIZE"] = "" if is_sharded else str(10**9)
    for _ in range(worker_count):
        installation.add_worker()
    installation.wait_until_idle()
    time.sleep(2)


def kill_subtask_worker(installation: Installation) -> None:
    """Wait until a worker is partway through a shard of another worker's run, and kill it."""
    rows = wait_until(lambda: installation.run_query(_SUBTASK_WORKERS_SQL), "the second worker to process a shard")
    worker_name = rows[0][0]
    next(worker for worker in installation.workers if worker_name.endswith(f":{worker.process.pid}")).kill()


def measure_run(
    installation: Installation,
    admin: UserClient,
    dataset_id: int,
    *,
    worker_count: int,
    is_sharded: bool = True,
    kills_worker: bool = False,
) -> float:
    """Return the seconds of a `lexicon` run from a cold start. Print them with the CPU usage and result checksums."""
    reset_installation(installation, worker_count, is_sharded=is_sharded)
    start = time.perf_counter()
    initial_idle_seconds = psutil.cpu_times().idle
    job = admin.call_api("POST", "runs/", json={"dataset": dataset_id, "method": "lexicon"})
    if kills_worker:
        kill_subtask_worker(installation)
    while not admin.call_api("GET", f"jobs/{job['id']}/")["finished"]:
        time.sleep(0.25)
    seconds = time.perf_counter() - start
    busy_cores = (psutil.cpu_count() or 1) - (psutil.cpu_times().idle - initial_idle_seconds) / seconds
    print(
        f"Workers {worker_count}, sharded {is_sharded}, one lost {kills_worker}: "
        f"{seconds:.1f} s with {busy_cores:.2f} cores busy"
    )
    print("   ", *installation.run_query(_RESULT_CHECKSUMS_SQL)[0], flush=True)
    return seconds


def main(review_count: int) -> None:
    with (
        TemporaryDirectory() as directory,
        Installation(Path(directory), postgresql=True, worker_count=1) as installation,
    ):
        web_server = installation.web_servers[0]
        admin = UserClient(web_server, web_server.admin_link, "admin")
        admin.create_token()
        reviews_path = write_texts(Path(directory, "reviews.csv"), review_count, labelled=True)
        start = time.perf_counter()
        dataset_id = admin.import_file("datasets", reviews_path, "Large")
        print(f"Imported {review_count:,} reviews in {time.perf_counter() - start:.0f} s", flush=True)
        execute_sql(installation, "VACUUM ANALYZE")  # otherwise autovacuum would run during the first measurement

        search_reviews = partial(admin.get, f"/datasets/{dataset_id}/", q="زرقوم")
        indexed_search_seconds = measure_median_seconds(search_reviews, 5)
        unsharded_seconds = measure_run(installation, admin, dataset_id, worker_count=1, is_sharded=False)
        one_worker_seconds = measure_run(installation, admin, dataset_id, worker_count=1)
        two_worker_seconds = measure_run(installation, admin, dataset_id, worker_count=2)
        measure_run(installation, admin, dataset_id, worker_count=2, kills_worker=True)
        execute_sql(installation, "DROP INDEX review_trigrams")
        unindexed_search_seconds = measure_median_seconds(search_reviews, 5)
        print_comparison(
            "Search for a word in no review", indexed_search_seconds, unindexed_search_seconds, "without trigrams"
        )
    print_comparison("Two workers", two_worker_seconds, one_worker_seconds, "one worker, in shards,")
    print_comparison("Two workers", two_worker_seconds, unsharded_seconds, "one worker, in one piece,")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
