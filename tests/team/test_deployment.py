"""The deployment guide's configuration files, with nginx, PostgreSQL and Redis as local processes instead of Docker.

Only the addresses and paths in those files are replaced.
"""

import json
import re
import signal
import subprocess
import sys
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest
import requests
import waitress
import yaml

from benchmarks.server import PASSWORD
from benchmarks.services import (
    PostgreSQL,
    Redis,
    Service,
    build_home_environment,
    ensure_database,
    find_free_port,
    wait_until,
)
from tests.team.conftest import require_executables, requires_postgresql, write_distinct_reviews

ROOT = Path(__file__).parents[2]
COMPOSE_SERVICES = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]
SECRET_KEY = "0123456789abcdef" * 4


def create_certificate(directory):
    """Write a self-signed certificate for localhost to `fullchain.pem` in `directory`, and its key to `privkey.pem`."""
    command = (
        "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost "
        "-keyout privkey.pem -out fullchain.pem"
    )
    subprocess.run(command.split(), cwd=directory, check=True, capture_output=True)


class TlsRedis(Redis):
    """A Redis server that accepts only TLS, with a self-signed certificate for localhost."""

    def build_command(self):
        create_certificate(self.directory)
        tls_options = "--tls-cert-file fullchain.pem --tls-key-file privkey.pem --tls-auth-clients no".split()
        return [*super().build_command(), "--port", "0", "--tls-port", str(self.port), *tls_options]


class Nginx(Service):
    """An HTTPS proxy to `web_port` that uses `docs/nginx.conf` and a self-signed certificate."""

    crash_signal = signal.SIGTERM

    def __init__(self, web_port):
        super().__init__()
        self.url = f"https://localhost:{self.port}"
        self.certificate_path = self.directory / "fullchain.pem"
        create_certificate(self.directory)
        self._write_configuration(web_port)

    def build_command(self):
        return ["nginx", "-p", self.directory, "-c", "nginx.conf", "-e", "stderr"]

    def _write_configuration(self, web_port):
        server_block = (
            (ROOT / "docs/nginx.conf")
            .read_text()
            .replace("/etc/letsencrypt/live/arsa.example.org", str(self.directory))
            .replace("listen 443", f"listen 127.0.0.1:{self.port}")
            .replace(":8000", f":{web_port}")
        )
        temporary_paths = "".join(
            f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        main_directives = "daemon off; master_process off; pid pid; events {}"
        (self.directory / "nginx.conf").write_text(f"{main_directives} http {{ {temporary_paths} {server_block} }}")


def test_the_dockerfile_and_the_compose_file_start_the_same_command():
    dockerfile_command = re.search(r"^CMD (.+)", (ROOT / "Dockerfile").read_text(), re.MULTILINE)[1]
    assert json.loads(dockerfile_command) == COMPOSE_SERVICES["web"]["command"]


@require_executables("openssl", "redis-server")
@pytest.mark.parametrize(
    ("host", "is_trusted", "expected"),
    [("localhost", True, True), ("localhost", False, False), ("127.0.0.1", True, False)],
)
def test_a_tls_broker_needs_a_trusted_certificate_for_its_host(run_arsa, host, is_trusted, expected):
    with TlsRedis() as broker:
        variables = {"ARSA_BROKER_URL": f"rediss://{host}:{broker.port}/0"}
        if is_trusted:
            variables["SSL_CERT_FILE"] = str(broker.directory / "fullchain.pem")
        script = "from arsa_site.jobs import broker; print(broker.is_reachable())"
        assert run_arsa("shell", "--no-imports", "--command", script, **variables).out.strip() == str(expected)


@require_executables("nginx", "openssl")
def test_a_download_that_breaks_off_fails_behind_the_proxy():
    def send_partial_file(_environ, start_response):
        start_response("200 OK", [("Content-Type", "text/csv")])
        yield b"id,text\n"
        raise OSError("The export failed.")

    server = waitress.create_server(send_partial_file, host="127.0.0.1", port=0)
    server_thread = threading.Thread(target=server.run, daemon=True)
    server_thread.start()
    try:
        with Nginx(server.effective_port) as proxy, requests.Session() as session:
            session.trust_env = False
            with pytest.raises((requests.exceptions.ChunkedEncodingError, requests.ConnectionError)):
                session.get(proxy.url, verify=str(proxy.certificate_path))
    finally:
        server.trigger.pull_trigger(server.close)
        server_thread.join()
        server.task_dispatcher.shutdown()


@requires_postgresql
@require_executables("nginx", "openssl", "redis-server")
def test_the_compose_services_run_behind_https_and_report_outages(tmp_path):
    with ExitStack() as stack:
        web_port = find_free_port()
        database = stack.enter_context(PostgreSQL())
        broker = stack.enter_context(Redis())
        proxy = stack.enter_context(Nginx(web_port))
        compose_variables = COMPOSE_SERVICES["web"]["environment"]
        local_variables = {
            "ARSA_URL": proxy.url,
            "ARSA_SECRET_KEY": SECRET_KEY,
            "ARSA_BROKER_URL": broker.url,
            "DATABASE_URL": ensure_database(tmp_path, database.url),
        }
        assert local_variables.keys() < compose_variables.keys()

        def start_process(name, command):
            """Start `command` with a home directory of its own, as in a container, and log to `name`.log."""
            environment = build_home_environment(tmp_path / name) | compose_variables | local_variables
            environment["ARSA_FILES"] = str(tmp_path / "files")
            executable, *arguments = (argument.replace("8000", str(web_port)) for argument in command)
            with (tmp_path / f"{name}.log").open("wb") as log:
                process = subprocess.Popen(
                    [Path(sys.executable).with_name(executable), *arguments], env=environment, stdout=log, stderr=log
                )
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        def read_log(name):
            return (tmp_path / f"{name}.log").read_text()

        for name in ("web", "worker"):
            start_process(name, COMPOSE_SERVICES[name]["command"])
        wait_until(lambda: "one-time link" in read_log("web"), "the web process")
        admin_link = re.search(r"one-time link: (\S+)", read_log("web"))[1]
        assert admin_link.startswith(proxy.url)
        assert start_process("health", COMPOSE_SERVICES["web"]["healthcheck"]["test"][1:]).wait() == 0
        assert start_process("check", ["arsa", "check", "--deploy", "--fail-level", "WARNING"]).wait() == 0
        assert "no issues (2 silenced)" in read_log("check")

        session = requests.Session()
        session.trust_env = False
        session.verify = str(proxy.certificate_path)
        session.headers["Origin"] = proxy.url
        http_response = session.get(f"http://127.0.0.1:{web_port}/login/", allow_redirects=False)
        assert http_response.headers["Location"] == f"{proxy.url}/login/"
        assert session.get(admin_link).headers["Strict-Transport-Security"] == "max-age=15552000"

        # Django logs the path of this CSRF failure. The log is checked below for the link's secret.
        assert session.post(admin_link).status_code == 403

        def post_form(url, data):
            return session.post(url, data | {"csrfmiddlewaretoken": session.cookies["arsa_csrf"]})

        account_form = {"username": "admin", "password1": PASSWORD, "password2": PASSWORD}
        assert post_form(admin_link, account_form).url == f"{proxy.url}/"
        assert all(cookie.secure for cookie in session.cookies if cookie.name.startswith("arsa_"))
        assert f'value="{proxy.url}/join/' in post_form(f"{proxy.url}/people/", {"roles": "annotator"}).text

        token = re.search(r"arsa_[\w-]{40,}", post_form(f"{proxy.url}/tokens/", {"name": "test"}).text)[0]
        session.headers["Authorization"] = f"Bearer {token}"
        files = {"file": ("reviews.csv", write_distinct_reviews(tmp_path / "reviews.csv", 20_000).read_bytes())}
        job = session.post(f"{proxy.url}/api/v1/datasets/import/", {"name": "Shop"}, files=files).json()
        wait_until(lambda: session.get(f"{proxy.url}/api/v1/jobs/{job['id']}/").json()["state"] == "done", "the import")

        assert re.search(r"POST join 302 \d+ ms", read_log("web"))
        link_secret = admin_link.split("/")[-2]
        assert read_log("web").count(link_secret) == 1  # in the startup message
        assert "import_reviews" in read_log("worker")

        health_url = f"{proxy.url}/health"
        assert session.get(health_url).json() == {"database": "ok", "workers": "ok", "broker": "ok"}
        broker.crash()
        assert session.get(health_url).json()["broker"] == "down"
        database.crash()
        page = session.get(proxy.url, headers={"Accept": "text/html"})
        assert (session.get(health_url).status_code, page.status_code) == (503, 503)
        assert "The database is not responding" in page.text
        database.start()
        assert session.get(f"{proxy.url}/datasets/").status_code == 200
        broker.start()


@pytest.mark.parametrize(
    ("variables", "expected_cause"),
    [
        ({}, "not a loopback address"),
        ({"ARSA_URL": "https://arsa.example.org"}, "ARSA_PROXY"),
        ({"ARSA_URL": "http://arsa.example.org", "ARSA_PROXY": "*"}, "Plain HTTP"),
        ({"ARSA_SECRET_KEY": "secret"}, "50 or more"),
        ({"DATABASE_URL": "mysql://arsa:secret@localhost/arsa"}, "postgresql://"),
        ({"ARSA_FILES": "ftp://localhost/files"}, "s3://"),
    ],
)
def test_unsafe_or_invalid_settings_are_rejected_with_the_cause(run_arsa, variables, expected_cause):
    result = run_arsa("serve", "--host", "0.0.0.0", "--port", 0, **variables)
    assert result.returncode != 0
    assert expected_cause in result.err
    assert "secret@" not in result.err
