"""A multi-process ARSA deployment whose web servers, workers, database and broker can each be crashed."""

import subprocess
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

import psutil

from benchmarks.server import Server
from benchmarks.services import PostgreSQL, Redis, ensure_database, wait_until


class Worker:
    """An `arsa worker` process with the settings of `server`.

    On PostgreSQL it has its own home directory, as on another machine. On SQLite it must share the server's.
    """

    def __init__(self, server: Server, name: str) -> None:
        self.server = server
        self.log_path = server.home.with_name(f"{name}.log")
        self.home = server.home.with_name(name) if server.env.get("DATABASE_URL") else server.home

    def start(self) -> None:
        env = self.server.env | {"ARSA_HOME": str(self.home)}
        with self.log_path.open("wb") as log:
            self.process = subprocess.Popen([*self.server.command, "worker"], env=env, stdout=log, stderr=log)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


class Installation:
    """A context manager that runs a deployment with its files in `directory`. `env` sets extra environment variables.

    If `worker_count` is 0, there is no Redis broker, and each web server runs its built-in worker.
    """

    def __init__(
        self, directory: Path, *, postgresql: bool, worker_count: int = 0, web_server_count: int = 1, **env: str
    ) -> None:
        self.directory = directory
        self.env = {"DATABASE_URL": ""} | env
        self.database: PostgreSQL | None = None
        self.broker: Redis | None = None
        self.workers: list[Worker] = []
        self._uses_postgresql = postgresql
        self._initial_worker_count = worker_count
        self._web_server_count = web_server_count

    def __enter__(self) -> Self:
        env = {"ARSA_FILES": str(self.directory / "files"), "ARSA_SECRET_KEY": "0123456789" * 5} | self.env
        with ExitStack() as stack:
            if self._uses_postgresql:
                self.database = stack.enter_context(PostgreSQL())
                env["DATABASE_URL"] = ensure_database(self.directory, self.database.url)
            if self._initial_worker_count:
                self.broker = stack.enter_context(Redis())
                env["ARSA_BROKER_URL"] = self.broker.url
            self.web_servers: list[Server] = []
            for index in range(self._web_server_count):
                # On SQLite the database is in the home directory, so all web servers share the first one's.
                home = self.directory / f"web{index if self._uses_postgresql else 0}"
                self.web_servers.append(Server(home, env=env, log_path=self.directory / f"web{index}.log"))
            stack.callback(self.stop_workers)
            # The workers start first, so that they race with the web servers to migrate the database.
            for _ in range(self._initial_worker_count):
                self.add_worker()
            for web_server in self.web_servers:
                stack.enter_context(web_server)
            self.wait_until_idle()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def add_worker(self) -> Worker:
        """Start another worker and return it, without waiting until it is ready."""
        worker = Worker(self.web_servers[0], f"worker{len(self.workers)}")
        self.workers.append(worker)
        worker.start()
        return worker

    def stop_workers(self) -> None:
        while self.workers:
            self.workers.pop().kill()

    def run_query(self, sql: str) -> list[tuple[Any, ...]]:
        """Return the rows of `sql`, read directly from the database."""
        return self.web_servers[0].run_query(sql)

    def wait_until_idle(self, timeout: float = 300) -> None:
        """Wait until every worker has started, and then at most `timeout` seconds until no job is queued or running."""
        for worker in self.workers:
            wait_until(lambda: "waiting for jobs" in worker.log_path.read_text(), "a worker to start")
        active_jobs_sql = "SELECT id FROM jobs_job WHERE state IN ('queued', 'running')"
        wait_until(lambda: not self.run_query(active_jobs_sql), "every job to end", timeout)

    def list_components(self) -> list[str]:
        """Return the names that `crash_and_restart` accepts: "web" and "worker", followed by the services in use."""
        services = {"PostgreSQL": self.database, "Redis": self.broker}
        return ["web", "worker", *(name for name, service in services.items() if service)]

    def crash_and_restart(self, component: str, instance_index: int = 0) -> None:
        """Kill `component` without a graceful shutdown, and restart it as a process supervisor would.

        `instance_index` selects the web server or worker, modulo their number.
        """
        web_server = self.web_servers[instance_index % len(self.web_servers)]
        if component == "web":
            web_server.process.kill()
            web_server.process.wait()
            web_server.__enter__()
        elif component == "worker" and self.workers:
            worker = self.workers[instance_index % len(self.workers)]
            worker.kill()
            worker.start()
        elif component == "worker":  # the web server restarts its built-in worker itself
            children = wait_until(psutil.Process(web_server.process.pid).children, "the server to start its worker")
            children[0].kill()
        elif service := (self.database if component == "PostgreSQL" else self.broker):
            service.crash()
            service.start()
