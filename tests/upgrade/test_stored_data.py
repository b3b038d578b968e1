"""Release 1's home directory and backup open, and the API and commands return what release 1 returned."""

import csv
import hashlib
import io
import json

import pytest

from benchmarks.server import Server
from tests.team.conftest import ON_POSTGRESQL
from tests.upgrade.api_client import ApiClient
from tests.upgrade.comparison import assert_contains, index_rows, parse_json_lines
from tests.upgrade.release1 import EXPECTED, FIXTURE, RELEASE1_DIRECTORY, create_admin_session, extract_home

INFERENCE_TOLERANCE = 1e-3  # a saved model's probabilities depend on the libraries' versions
sqlite_only = pytest.mark.skipif(ON_POSTGRESQL, reason="the home directory contains a SQLite database")


@pytest.fixture(scope="module", params=[pytest.param("home", marks=sqlite_only), "backup"])
def server(request, tmp_path_factory):
    """A server that has upgraded release 1's home directory, or restored its backup."""
    server = Server(tmp_path_factory.mktemp(request.param) / "home")
    if request.param == "home":
        extract_home(server.home)
    else:
        server.run_command("restore", RELEASE1_DIRECTORY / "backup.zip")
    with server:
        yield server


def create_client(server, username):
    return ApiClient(server.url, FIXTURE["tokens"][username])


@pytest.fixture
def api(server):
    return create_client(server, "admin")


def test_the_audit_log_keeps_its_events(api):
    assert_contains(index_rows(api.fetch_list("audit/"), "id"), EXPECTED["audit_log"])


def test_accounts_keep_their_roles_tokens_and_passwords(server, api):
    tokens = {}
    for username in FIXTURE["tokens"]:
        response = create_client(server, username).send_request("GET", "people/me/")
        tokens[username] = response.json() | {"status": response.status_code}
    with create_admin_session(server.url) as session:
        home_page = session.get(f"{server.url}/")
    actual = {
        "tokens": tokens,
        "people": index_rows(api.fetch_list("people/"), "username"),
        "password_works": home_page.ok and "/login/" not in home_page.url,
    }
    assert_contains(actual, EXPECTED["accounts"])


def test_datasets_keep_their_reviews_and_imports(api):
    actual = {"count": len(api.fetch_list("datasets/"))}
    for dataset_id in FIXTURE["datasets"]:
        path = f"datasets/{dataset_id}/"
        export = api.fetch_response(f"{path}export/?format=jsonl&real_names=true")
        actual[str(dataset_id)] = api.fetch_json(path) | {
            "working_reviews": index_rows(api.fetch_list(f"{path}reviews/"), "id"),
            "export": index_rows(parse_json_lines(export.content), "id"),
            "imports": index_rows(api.fetch_list(f"{path}imports/"), "id"),
        }
    actual["set_aside"] = api.fetch_json("datasets/{dataset}/reviews/{review}/".format(**FIXTURE["set_aside"]))
    assert_contains(actual, EXPECTED["datasets"])


def test_a_campaign_keeps_its_members_and_labels(server, api):
    path = f"campaigns/{FIXTURE['campaign']}/"
    actual = {
        "settings": api.fetch_json(path),
        "members": index_rows(api.fetch_list(f"{path}members/"), "name"),
        "labels": index_rows(api.fetch_list(f"{path}labels/"), "id"),
        "own_labels": index_rows(create_client(server, "annotator1").fetch_list(f"{path}labels/"), "id"),
    }
    assert_contains(actual, EXPECTED["campaigns"])


def test_lexicons_keep_their_entries_history_proposals_and_releases(server):
    api = create_client(server, "linguist")
    actual = {}
    for lexicon_id in FIXTURE["lexicons"]:
        path = f"lexicons/{lexicon_id}/"
        history = [
            change_set | {"edits": api.fetch_list(f"{path}change-sets/{change_set['revision']}/edits/")}
            for change_set in api.fetch_list(f"{path}change-sets/")
        ]
        proposals = [proposal | proposal["edit"] for proposal in api.fetch_list(f"{path}proposals/")]
        actual[str(lexicon_id)] = api.fetch_json(path) | {
            "own_entries": index_rows(api.fetch_list(f"{path}entries/", only="own"), "key"),
            "history": index_rows(history, "revision"),
            "proposals": index_rows(proposals, "id"),
            "releases": index_rows(api.fetch_list(f"{path}releases/"), "id"),
            "entry_status": {
                term: api.send_request("GET", f"{path}entries/{key}/").status_code
                for term, key in FIXTURE["keys"].items()
            },
        }
    assert_contains(actual, EXPECTED["lexicons"])


def test_runs_keep_their_metrics_and_predictions(api):
    actual = {}
    for name, run_id in FIXTURE["runs"].items():
        export = api.fetch_response(f"runs/{run_id}/export/?format=jsonl&held_out=true")
        actual[name] = api.fetch_json(f"runs/{run_id}/") | {
            "predictions": index_rows(api.fetch_list(f"runs/{run_id}/predictions/"), "review"),
            "export": index_rows(parse_json_lines(export.content), "id"),
        }
    assert_contains(actual, EXPECTED["runs"])


def test_a_dataset_release_downloads_unchanged(api):
    path = f"datasets/{FIXTURE['set_aside']['dataset']}/releases/"
    releases = api.fetch_list(path)
    for release in releases:
        download = api.fetch_response(f"{path}{release['id']}/download/")
        release["download_sha256"] = hashlib.sha256(download.content).hexdigest()
    assert_contains(index_rows(releases, "id"), EXPECTED["releases"])


def test_saved_models_predict_the_same_probabilities(api):
    assert_contains(index_rows(api.fetch_list("models/"), "id"), EXPECTED["models"])
    actual = {
        name: api.fetch_json(f"models/{model_id}/predict/", "POST", json={"texts": FIXTURE["texts"]})["results"]
        for name, model_id in FIXTURE["models"].items()
    }
    assert_contains(actual, EXPECTED["model_predictions"], INFERENCE_TOLERANCE)


def test_a_job_that_was_queued_before_the_upgrade_completes(api):
    """Its metrics depend on the starter lexicon, so only its reviews are compared."""
    path = f"runs/{api.wait_for_result(FIXTURE['queued_job'])['run']}/"
    reviews = sorted(row["external_id"] for row in api.fetch_list(f"{path}predictions/"))
    state = api.fetch_json(f"jobs/{FIXTURE['queued_job']}/")["state"]
    assert_contains(api.fetch_json(path) | {"state": state, "reviews": reviews}, EXPECTED["queued_job"])


def test_the_export_commands_write_the_same_rows(server, tmp_path):
    reviews_path = tmp_path / "reviews.jsonl"
    entries_path = tmp_path / "entries.csv"
    server.run_command("export_reviews", "Shop", "-o", reviews_path)
    server.run_command("export_lexicon", "Imported words", "-o", entries_path)
    with entries_path.open(encoding="utf-8-sig", newline="") as file:
        entries = [row for row in csv.DictReader(file) if row["note"].startswith("fixture")]
    actual = {
        "export_reviews": index_rows(parse_json_lines(reviews_path.read_bytes()), "id"),
        "export_lexicon": index_rows(entries, "term"),
    }
    assert_contains(actual, EXPECTED["command_exports"])


@pytest.mark.parametrize("file_name", FIXTURE["model_files"])
def test_a_downloaded_model_file_gives_the_same_labels(run_arsa, tmp_path, file_name):
    lines = [json.dumps({"text": text}) + "\n" for text in FIXTURE["texts"]]
    (tmp_path / "texts.jsonl").write_text("".join(lines))
    result = run_arsa("score", "texts.jsonl", "--model", RELEASE1_DIRECTORY / file_name)
    assert result.returncode == 0, result.err
    rows = csv.DictReader(io.StringIO(result.out.removeprefix("\ufeff")))
    actual = [{"label": row["label"], "confidence": float(row["confidence"])} for row in rows]
    assert_contains(actual, EXPECTED["model_files"][file_name], INFERENCE_TOLERANCE)
