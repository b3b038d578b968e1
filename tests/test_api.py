"""The REST API as a whole. `test_access.py` tests the roles."""

import re
from pathlib import Path

from drf_spectacular.drainage import GENERATOR_STATS

from benchmarks.client import UserClient, extract_match
from benchmarks.server import Server
from tests.api_client import AssertingApiClient

API_GUIDE_PATH = Path(__file__).parent.parent / "docs/api.md"


def test_the_schema_is_generated_without_warnings(db):
    GENERATOR_STATS.reset()
    assert AssertingApiClient().call_api("get", "schema/")["paths"]
    assert not GENERATOR_STATS


def test_a_session_cookie_does_not_authenticate_an_api_request(admin):
    assert admin.get("/api/v1/people/me/").status_code == 401


def test_requests_above_the_rate_limit_return_429(create_api_client, settings):
    settings.ARSA_API_RATE = "2/day"
    client = create_api_client("admin")
    assert [client.get("/api/v1/jobs/").status_code for _ in range(3)] == [200, 200, 429]


def test_the_code_blocks_of_the_api_guide_run_against_a_real_server(tmp_path, monkeypatch):
    code_blocks = re.findall(r"```python\n(.*?)```", API_GUIDE_PATH.read_text(), re.DOTALL)
    namespace = {}
    with Server(tmp_path / "home") as server:
        tokens_page = UserClient(server, server.admin_link, "admin").post("/tokens/", {"name": "Guide"})
        monkeypatch.setenv("ARSA_URL", server.url)
        monkeypatch.setenv("ARSA_TOKEN", extract_match('value="(arsa_[^"]+)', tokens_page))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        for code in code_blocks:
            exec(compile(code, code, "exec"), namespace)  # the code is its own file name, so a traceback shows it
    assert namespace["again"]["label"] == "negative"


def test_a_json_body_is_accepted_up_to_the_documented_limit_and_then_gets_a_json_error(create_api_client):
    client = create_api_client("researcher")

    def post_padded_body(megabyte_count):
        body = '{"texts": ["ممتاز"]}' + " " * (megabyte_count * 2**20)
        return client.post("/api/v1/score/", body, content_type="application/json")

    assert post_padded_body(15).json()["results"][0]["label"] == "positive"
    response = post_padded_body(16)
    assert (response.status_code, response.json()) == (400, {"detail": "The request is larger than 16 MB."})
