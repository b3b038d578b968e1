"""Compare idle memory with Label Studio's: `python -m benchmarks.memory`. Shared pages count in each process."""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.client import UserClient
from benchmarks.installation import Installation
from benchmarks.label_studio import LabelStudio

# The IDs are those of the demo's dataset, run and lexicon.
_PAGE_PATHS = "/ /datasets/1/ /runs/1/ /runs/1/predictions/ /reviews/1/ /lexicons/3/ /lexicons/3/flags/ /campaigns/"
_IDLE_SECONDS = 320  # longer than the idle timeout after which a worker releases its memory


def measure_rss_megabytes(*pids: int) -> float:
    """Return the total resident memory of the processes `pids` and all their descendants."""
    roots = [psutil.Process(pid) for pid in pids]
    return (
        sum(process.memory_info().rss for root in roots for process in (root, *root.children(recursive=True))) / 2**20
    )


def measure_idle_memory(*, postgresql: bool, worker_count: int) -> tuple[float, float]:
    """Return a deployment's megabytes after its first start, and after some pages, a trained run and an idle period."""
    with (
        TemporaryDirectory() as directory,
        Installation(Path(directory), postgresql=postgresql, worker_count=worker_count) as installation,
    ):
        if worker_count:  # restart the worker, which has just used memory to load the demo
            installation.crash_and_restart("worker")
            installation.wait_until_idle()
        web_server = installation.web_servers[0]
        pids = [web_server.process.pid, *(worker.process.pid for worker in installation.workers)]
        admin = UserClient(web_server, web_server.admin_link, "admin")
        time.sleep(10)
        initial_megabytes = measure_rss_megabytes(*pids)
        admin.create_token()
        for path in _PAGE_PATHS.split():
            admin.get(path)
        admin.call_api("POST", "runs/", json={"dataset": 1, "method": "best"})
        installation.wait_until_idle()
        time.sleep(_IDLE_SECONDS)
        return initial_megabytes, measure_rss_megabytes(*pids)


def main() -> None:
    with TemporaryDirectory() as directory, LabelStudio(Path(directory, "peer")) as label_studio:
        label_studio.fetch_list_page()
        peer_megabytes = measure_rss_megabytes(label_studio.process.pid)
        print(f"Label Studio, with an empty project: {peer_megabytes:.0f} MB")

    def format_memory(megabytes: float) -> str:
        return f"{megabytes:.0f} MB ({megabytes / peer_megabytes:.2f})"

    with ThreadPoolExecutor(3) as pool:
        futures = {
            "SQLite": pool.submit(measure_idle_memory, postgresql=False, worker_count=0),
            "PostgreSQL": pool.submit(measure_idle_memory, postgresql=True, worker_count=0),
            "PostgreSQL and Celery": pool.submit(measure_idle_memory, postgresql=True, worker_count=1),
        }
        for name, future in futures.items():
            initial_megabytes, final_megabytes = future.result()
            print(f"{name}: {format_memory(initial_megabytes)}, after work {format_memory(final_megabytes)}")


if __name__ == "__main__":
    main()
