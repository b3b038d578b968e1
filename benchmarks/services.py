"""Temporary PostgreSQL and Redis servers on loopback ports, and isolated ARSA environments. The tests also use them."""

import hashlib
import os
import shutil
import signal
import socket
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, Self, override

import psycopg

# If this variable has the URL of a temporary PostgreSQL cluster, each home gets a database there instead of SQLite.
CLUSTER_VARIABLE = "ARSA_TEST_CLUSTER"
_EXCLUDED_VARIABLES = (
    "DATABASE_URL",
    "ARSA_HOME",
    "ARSA_FILES",
    "ARSA_BROKER_URL",
    "ARSA_URL",
    "ARSA_PROXY",
    "ARSA_SECRET_KEY",
    "DJANGO_ALLOW_ASYNC_UNSAFE",
)


def find_free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until[Result](predicate: Callable[[], Result], description: str, timeout: float = 120) -> Result:
    """Poll `predicate` and return its first truthy result. After `timeout` seconds, raise TimeoutError.

    `description` completes the error message "Timed out after 120 s waiting for ...".
    """
    deadline = time.monotonic() + timeout
    while not (result := predicate()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Timed out after {timeout} s waiting for {description}.")
        time.sleep(0.05)
    return result


def find_executable(name: str) -> str | None:
    """Return the path of the program `name` on PATH or in Debian's PostgreSQL directories, which are not on PATH."""
    debian_directories = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    return shutil.which(name, path=os.pathsep.join(map(str, [*os.get_exec_path(), *debian_directories])))


class Service(ABC):
    """A server process that can be crashed and restarted with the same port and files.

    As a context manager it starts the process, and on exit kills it and deletes its temporary `directory`.
    """

    crash_signal = signal.SIGKILL
    user_options: dict[str, Any] = {}  # the `subprocess` arguments that select the user to run as

    def __init__(self) -> None:
        self.port = find_free_port()
        self.directory = Path(mkdtemp(prefix="arsa-service-"))

    @abstractmethod
    def build_command(self) -> list[str | Path]:
        """Return the command line that runs the server in the foreground, listening on `port`."""

    def is_ready(self) -> bool:
        """Return whether the server accepts connections."""
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True
        return False

    def start(self) -> None:
        """Start the process and wait until it is ready. Raise RuntimeError with its log if it exits."""
        name = type(self).__name__
        log_path = self.directory / "log"
        with log_path.open("ab") as log:
            self.process = subprocess.Popen(
                self.build_command(), stdout=log, stderr=log, cwd=self.directory, **self.user_options
            )
        wait_until(lambda: self.is_ready() or self.process.poll() is not None, f"{name} to start")
        if self.process.poll() is not None:
            raise RuntimeError(f"{name} exited with status {self.process.returncode}:\n{log_path.read_text()}")

    def crash(self) -> None:
        """Stop the process without a graceful shutdown, and wait for it to exit."""
        self.process.send_signal(self.crash_signal)
        self.process.wait()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.crash()
        shutil.rmtree(self.directory)


class Redis(Service):
    """A Redis server without persistence, so a crash loses its queued messages."""

    @property
    def url(self) -> str:
        return f"redis://127.0.0.1:{self.port}/0"

    @override
    def build_command(self) -> list[str | Path]:
        return ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]


class PostgreSQL(Service):
    """A new PostgreSQL cluster. `settings` are server parameters, such as `fsync="off"`.

    The data directory is created in `data_parent`, if given, for example on a small disk that a test fills. The
    write-ahead log stays outside it, because PostgreSQL shuts down when it cannot write that log.
    """

    crash_signal = signal.SIGQUIT  # an immediate shutdown: the next start recovers from the write-ahead log
    user_options = {"user": "nobody"} if os.geteuid() == 0 else {}  # PostgreSQL refuses to run as root

    def __init__(self, data_parent: Path | None = None, **settings: str) -> None:
        super().__init__()
        self.data_directory = Path(mkdtemp(dir=data_parent or self.directory))
        initdb = find_executable("initdb")
        if not initdb:
            raise RuntimeError("PostgreSQL is not installed: initdb was not found.")
        self.bin_directory = Path(initdb).parent
        self.settings = settings
        self.password = os.urandom(12).hex()
        password_path = self.directory / "password"
        password_path.write_text(self.password)
        if self.user_options:
            for directory in (self.directory, self.data_directory):
                shutil.chown(directory, self.user_options["user"])
        user_arguments = ["-U", "arsa", "-A", "md5", f"--pwfile={password_path}"]
        storage_arguments = [f"--waldir={self.directory}/wal", "-E", "UTF8", "--locale=C.UTF-8", "--no-sync"]
        subprocess.run(
            [initdb, self.data_directory, *user_arguments, *storage_arguments],
            check=True,
            capture_output=True,
            cwd=self.directory,
            **self.user_options,
        )

    @property
    def url(self) -> str:
        """The URL of the cluster, without a database name."""
        return f"postgresql://arsa:{self.password}@127.0.0.1:{self.port}"

    @override
    def build_command(self) -> list[str | Path]:
        listen_arguments = ["-h", "127.0.0.1", "-p", str(self.port), "-k", ""]  # TCP only, with no Unix socket
        settings = [f"--{name}={value}" for name, value in self.settings.items()]
        return [self.bin_directory / "postgres", "-D", self.data_directory, *listen_arguments, *settings]

    @override
    def is_ready(self) -> bool:
        with suppress(psycopg.OperationalError), psycopg.connect(f"{self.url}/postgres"):
            return True
        return False


def ensure_database(home: Path, cluster_url: str, template_home: Path | None = None) -> str:
    """Return the URL of the database for `home`. If it does not exist, create it empty or copy `template_home`'s."""
    name = _compute_database_name(home)
    template_name = _compute_database_name(template_home) if template_home else "template1"
    with (
        psycopg.connect(f"{cluster_url}/postgres", autocommit=True) as connection,
        suppress(psycopg.errors.DuplicateDatabase),
    ):
        connection.execute(f"CREATE DATABASE {name} TEMPLATE {template_name}")
    return f"{cluster_url}/{name}"


def _compute_database_name(home: Path) -> str:
    return f"home_{hashlib.sha256(bytes(home)).hexdigest()[:16]}"


def copy_home(source: Path, target: Path) -> Path:
    """Copy the home directory `source`, and its database in the test cluster if there is one. Return `target`."""
    shutil.copytree(source, target)
    if cluster_url := os.environ.get(CLUSTER_VARIABLE):
        ensure_database(target, cluster_url, source)
    return target


def build_isolated_environment() -> dict[str, str]:
    """Return this process's environment without the variables that would select the user's own ARSA installation."""
    return {name: value for name, value in os.environ.items() if name not in _EXCLUDED_VARIABLES}


def build_home_environment(home: Path) -> dict[str, str]:
    """Return the environment for an `arsa` command on `home`, with its database in the test cluster if there is one."""
    environment = build_isolated_environment() | {"ARSA_HOME": str(home)}
    if cluster_url := os.environ.get(CLUSTER_VARIABLE):
        environment["DATABASE_URL"] = ensure_database(home, cluster_url)
    return environment
