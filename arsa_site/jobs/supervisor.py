"""Start and supervise the worker process of `arsa serve`."""

import logging
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

# -P omits the working directory from `sys.path`, where a user's analysis.py would shadow ARSA's package.
_WORKER_COMMAND = [sys.executable, "-P", "-m", "arsa_site", "worker"]
_POLL_SECONDS = 0.5
logger = logging.getLogger(__name__)


def run_worker_until_idle() -> None:
    """Run the pending jobs in a child process, so that the libraries they import use no memory in the web process."""
    subprocess.run([*_WORKER_COMMAND, "--until-idle"], check=False)


@contextmanager
def supervise_worker() -> Iterator[None]:
    """Keep a worker process running for the duration of the block, and restart it whenever it exits."""
    stop_event = threading.Event()
    supervisor_thread = threading.Thread(target=_keep_worker_running, args=(stop_event,))
    supervisor_thread.start()
    try:
        yield
    finally:
        stop_event.set()
        supervisor_thread.join()


def _keep_worker_running(stop_event: threading.Event) -> None:
    """Start a worker, replace it whenever it exits, and terminate it when `stop_event` is set."""
    worker = _start_worker()
    while not stop_event.wait(_POLL_SECONDS):
        if worker.poll() is not None:
            logger.warning("The worker exited with status %s. Restarting it.", worker.returncode)
            worker.communicate()  # closes the pipe
            worker = _start_worker()
    worker.terminate()
    worker.communicate()


def _start_worker() -> subprocess.Popen[bytes]:
    """Start a worker that exits when its standard input closes, which happens even if this process is killed."""
    return subprocess.Popen([*_WORKER_COMMAND, "--while-stdin-is-open"], stdin=subprocess.PIPE)
