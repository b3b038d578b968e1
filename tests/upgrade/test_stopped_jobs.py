"""The jobs that failed or were cancelled in release 1 can be retried after the upgrade."""

import inspect
import json

import pytest

from arsa_site.core import hooks
from benchmarks.client import UserClient
from benchmarks.server import Server
from tests.upgrade.api_client import ApiClient
from tests.upgrade.release1 import RELEASE1_DIRECTORY

# The ids of the stopped jobs in `stopped-jobs.zip`.
PURGE_IMPORT_JOB_ID = 9
NEW_DATASET_JOB_ID = 10
APPENDED_REVIEWS_JOB_ID = 11
LABEL_IMPORT_JOB_ID = 12
CAMPAIGN_JOB_ID = 13
RUN_JOB_ID = 14
APPLIED_MODEL_JOB_ID = 15
LEXICON_JOB_ID = 16
SAVED_MODEL_JOB_ID = 17


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("jobs") / "home")
    server.run_command("restore", RELEASE1_DIRECTORY / "stopped-jobs.zip")
    with server:
        yield server


@pytest.fixture(scope="module")
def api(server):
    admin = UserClient(server, "/login/", "admin")
    admin.create_token()
    return ApiClient(server.url, admin.token)


def retry_job(api, job_id):
    """Retry the stopped job `job_id`, assert that it succeeds, and return the ids of what it created."""
    assert api.fetch_json(f"jobs/{job_id}/")["state"] in ("failed", "cancelled")
    api.fetch_json(f"jobs/{job_id}/retry/", "POST")
    return api.wait_for_result(job_id)


def query_run(server, run_id, columns):
    [row] = server.run_query(f"SELECT {columns} FROM analysis_run WHERE id = {run_id}")
    return row


def test_an_import_of_a_new_dataset_is_retried(api):
    dataset = api.fetch_json(f"datasets/{retry_job(api, NEW_DATASET_JOB_ID)['dataset']}/")
    assert (dataset["name"], dataset["terms"], dataset["size"]) == ("New", "MIT", 30)


def test_an_import_into_a_dataset_is_retried(api):
    path = f"datasets/{retry_job(api, APPENDED_REVIEWS_JOB_ID)['dataset']}/"
    assert api.fetch_json(path)["size"] == 15
    imports = api.fetch_list(f"{path}imports/")
    assert [(batch["name"], batch["added"]) for batch in imports] == [("more.csv", 5), ("growing.csv", 10)]


def test_an_import_of_labels_is_retried(api):
    members = api.fetch_list(f"campaigns/{retry_job(api, LABEL_IMPORT_JOB_ID)['campaign']}/members/")
    assert {member["name"]: member["done"] for member in members} == {"huda": 12, "sami": 12}


def test_the_preparation_of_a_campaign_is_retried(api):
    path = f"campaigns/{retry_job(api, CAMPAIGN_JOB_ID)['campaign']}/"
    campaign = api.fetch_json(path)
    assert (campaign["name"], campaign["overlap"], campaign["size"]) == ("Practice", 2, 80 - 3)  # 3 are gold
    assert [member["name"] for member in api.fetch_list(f"{path}members/")] == ["admin"]


def test_a_run_is_retried_with_its_training_dataset_and_excluded_labels(server, api):
    run_id = retry_job(api, RUN_JOB_ID)["run"]
    [shop] = api.fetch_list("datasets/", name="Shop")
    row = query_run(server, run_id, "training_dataset_id, CAST(excluded_labels AS TEXT), seed")
    assert row == (shop["id"], '["neutral"]', 7)
    assert api.fetch_json(f"runs/{run_id}/")["revision"] == 1


def test_the_application_of_a_saved_model_is_retried(server, api):
    run_id = retry_job(api, APPLIED_MODEL_JOB_ID)["run"]
    assert query_run(server, run_id, "applied_model_id") == (1,)
    assert server.run_query(f"SELECT count(*) FROM analysis_prediction WHERE run_id = {run_id}") == [(20,)]


def test_an_import_of_a_lexicon_is_retried(api):
    entries = api.fetch_list(f"lexicons/{retry_job(api, LEXICON_JOB_ID)['lexicon']}/entries/", only="own")
    assert {entry["term"]: entry["score"] for entry in entries} == {"مزنبق": -3, "رائع": 4}


def test_the_saving_of_a_model_is_retried(api):
    run_id = retry_job(api, SAVED_MODEL_JOB_ID)["run"]
    assert [model["run"] for model in api.fetch_list("models/", run=run_id)] == [run_id]


def test_the_purge_of_an_import_is_retried(api):
    retry_job(api, PURGE_IMPORT_JOB_ID)
    assert api.fetch_json(f"jobs/{PURGE_IMPORT_JOB_ID}/")["result_url"] == "/datasets/"


def test_every_job_has_parameters_that_its_task_accepts(server):
    """This includes the tasks that cannot be retried here, because they download a corpus or a model."""
    jobs = server.run_query("SELECT task, CAST(params AS TEXT) FROM jobs_job")
    assert {task for task, _params in jobs} >= {"allow_pretrained_model", "embed_words", "fetch_corpus"}
    for task, params in jobs:
        inspect.signature(hooks.TASKS.load(task).run).bind(None, **json.loads(params))
