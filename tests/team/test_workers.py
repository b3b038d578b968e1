"""Celery workers without a shared disk: each has its own home directory, and files are stored in a local S3 server."""

import re
from typing import Any, NamedTuple

import boto3
import pytest
from moto.server import ThreadedMotoServer

from analysis import demo
from benchmarks.client import UserClient
from benchmarks.installation import Installation
from benchmarks.server import Server
from benchmarks.services import wait_until
from tests.team.conftest import ON_POSTGRESQL, require_executables

pytestmark = require_executables("redis-server")
DEMO_DATASET_ID = 1
SWEEP_RUN_ID = 3  # it follows the demo's run and the hybrid run
SWEEP_SETTINGS = {"rankings": ["chi2"], "classifiers": ["naive_bayes"], "step": 10, "most": 250, "folds": 2}


class S3Storage(NamedTuple):
    bucket: Any
    variables: dict[str, str]  # the environment variables that make ARSA use the bucket


class RunResult(NamedTuple):
    """The database rows that a run produced."""

    predictions: list[tuple]
    metrics_and_report: list[tuple]


@pytest.fixture(scope="module")
def reviews_path(tmp_path_factory):
    """A CSV file of 15,000 reviews: 50 copies of the demo."""
    header, *lines = demo.REVIEWS_PATH.read_text().splitlines(keepends=True)
    path = tmp_path_factory.mktemp("reviews") / "reviews.csv"
    path.write_text(header + "".join(lines * 50))
    return path


@pytest.fixture(scope="module")
def s3_storage():
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    host, port = server.get_host_and_port()
    url = f"http://{host}:{port}"
    credentials = {"aws_access_key_id": "test", "aws_secret_access_key": "test"}
    bucket = boto3.resource("s3", "us-east-1", endpoint_url=url, **credentials).create_bucket(Bucket="arsa")
    variables = {"ARSA_FILES": "s3://arsa/files", "AWS_ENDPOINT_URL": url}
    yield S3Storage(bucket, variables | {name.upper(): value for name, value in credentials.items()})
    server.stop()


def load_run_result(admin, job):
    """Wait until `job` ends, assert that it succeeded, and return the `RunResult` of its run."""
    job_path = f"jobs/{job['id']}/"
    wait_until(lambda: admin.call_api("GET", job_path)["finished"], "the job")
    job = admin.call_api("GET", job_path)
    assert job["state"] == "done", job
    run_id = job["result"]["run"]
    predictions_query = f"""SELECT review_id, held_out, true_label, predicted_label, score, decided_by, confidence,
        runner_up_label, weights FROM analysis_prediction WHERE run_id = {run_id} ORDER BY review_id"""
    metrics_query = f"SELECT metrics, report FROM analysis_run WHERE id = {run_id}"
    return RunResult(admin.server.run_query(predictions_query), admin.server.run_query(metrics_query))


def run_analyses(server, reviews_path, on_first_run_started=lambda job: None):
    """Import `reviews_path`, and return the `RunResult` of each of three runs.

    They are the hybrid method on those reviews, a sweep on the demo, and the sweep's saved model on those reviews.
    """
    admin = UserClient(server, server.admin_link, "admin")
    admin.create_token()
    dataset_id = admin.import_file("datasets", reviews_path, "Large")

    hybrid_job = admin.call_api("POST", "runs/", json={"dataset": dataset_id, "method": "hybrid"})
    on_first_run_started(hybrid_job)
    hybrid_result = load_run_result(admin, hybrid_job)

    sweep_body = {"dataset": DEMO_DATASET_ID, "method": "fff", "settings": SWEEP_SETTINGS}
    sweep_result = load_run_result(admin, admin.call_api("POST", "runs/", json=sweep_body))

    model_path = admin.wait_for_job(admin.post(f"/runs/{SWEEP_RUN_ID}/keep/", {}))
    admin.post(f"{model_path}apply/", {"dataset": dataset_id})
    newest_job = admin.call_api("GET", "jobs/")["results"][0]
    return [hybrid_result, sweep_result, load_run_result(admin, newest_job)]


def kill_subtask_worker(installation, job):
    """Kill and restart the worker that runs a subtask of `job` but not `job` itself, until a subtask has been rerun."""
    worker_query = f"""SELECT subtask.worker FROM jobs_job subtask JOIN jobs_job parent ON parent.id = subtask.parent_id
        WHERE subtask.state = 'running' AND subtask.worker <> parent.worker AND parent.id = {job["id"]}"""

    def is_subtask_rerun():
        logs = (worker.log_path.read_text() for worker in installation.workers)
        return any(re.search(r"run_subtask \d+ started attempt 2", log) for log in logs)

    while not is_subtask_rerun():  # the subtask may finish just before its worker is killed
        [(worker_name,), *_] = wait_until(lambda: installation.run_query(worker_query), "a worker to claim a shard", 60)
        [worker] = (worker for worker in installation.workers if worker_name.endswith(f":{worker.process.pid}"))
        worker.kill()
        if installation.run_query(f"SELECT id FROM jobs_job WHERE state = 'running' AND worker = '{worker_name}'"):
            wait_until(is_subtask_rerun, "the killed worker's shard to be claimed again")
        worker.start()


def test_distributed_runs_equal_single_worker_runs_even_if_a_worker_is_killed(
    tmp_path, reviews_path, s3_storage, demo_home
):
    with Server(demo_home) as server:
        expected_results = run_analyses(server, reviews_path)
    assert len(expected_results[0].predictions) == 15_000

    variables = {"ARSA_SHARD_SIZE": "5000"} | s3_storage.variables
    with Installation(tmp_path, postgresql=ON_POSTGRESQL, worker_count=2, **variables) as installation:
        server = installation.web_servers[0]
        actual_results = run_analyses(server, reviews_path, lambda job: kill_subtask_worker(installation, job))
        assert actual_results == expected_results

        # Ids are sequential, so the gap after the sweep's job counts its subtasks, whose rows have been deleted.
        newest_job_ids = installation.run_query("SELECT id FROM jobs_job ORDER BY id DESC LIMIT 3")
        [_apply_job_id], [save_job_id], [sweep_job_id] = newest_job_ids
        assert save_job_id - sweep_job_id > 2
        assert installation.run_query("SELECT id FROM jobs_job WHERE parent_id IS NOT NULL") == []

        object_keys = [s3_object.key for s3_object in s3_storage.bucket.objects.all()]
        assert {key.split("/")[1].split("-")[0] for key in object_keys} == {"cache", "models"}
        assert not any("parts" in key for key in object_keys)  # the subtasks' shared files
        assert not list(tmp_path.glob("w*/files"))  # the home directories of the web servers and workers
        server.run_command("backup", tmp_path / "backup.zip")
    assert b"files/models/" in (tmp_path / "backup.zip").read_bytes()
