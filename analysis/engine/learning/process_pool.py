"""Parallel execution of training tasks on all cores.

It uses processes, because liblinear has one random state per process, so results in threads would not be reproducible.
"""

import threading
from collections.abc import Callable, Hashable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait

from loky import ProcessPoolExecutor, cpu_count
from threadpoolctl import threadpool_limits

from arsa_site.core.progress import Progress

MIN_PARALLEL_WORKLOAD = 10_000  # task count times text count; a smaller workload runs serially
_SINGLE_THREAD_ENVIRONMENT = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_IDLE_TIMEOUT_SECONDS = 20  # so that the processes exit soon after their parent is killed
_POLL_SECONDS = 0.3


def run_tasks[Key: Hashable, Result](
    tasks: Mapping[Key, Callable[[], Result]], text_count: int, progress: Progress, *, has_short_tasks: bool = False
) -> Iterator[tuple[Key, Result]]:
    """Yield the key and result of each of the picklable `tasks` as it completes. An exception in `progress` stops them.

    `text_count` is the number of texts that a task processes. If `has_short_tasks` is set, the current process replaces
    one of the pool's, because starting a process costs as much as a few short tasks. It never runs a long task beside
    the pool, because it cannot be stopped during one.
    """
    worker_count = min(cpu_count(), len(tasks))
    if worker_count < 2 or len(tasks) * text_count < MIN_PARALLEL_WORKLOAD:
        for completed_count, (key, task) in enumerate(tasks.items()):
            progress(completed_count / len(tasks))
            yield key, task()
        return
    local_worker_count = 1 if has_short_tasks else 0
    local_slots = threading.Semaphore(local_worker_count)
    pool = ProcessPoolExecutor(
        worker_count - local_worker_count, timeout=_IDLE_TIMEOUT_SECONDS, env=_SINGLE_THREAD_ENVIRONMENT
    )

    def run_task(task: Callable[[], Result]) -> Result:
        """Run `task` in this process if its slot is free, or else in the pool."""
        if not local_slots.acquire(blocking=False):
            return pool.submit(task).result()
        try:
            return task()
        finally:
            local_slots.release()

    with threadpool_limits(1), ThreadPoolExecutor(worker_count) as threads:
        try:
            pending_keys = {threads.submit(run_task, task): key for key, task in tasks.items()}
            while pending_keys:
                progress(1 - len(pending_keys) / len(tasks))
                for future in wait(pending_keys, _POLL_SECONDS, FIRST_COMPLETED).done:
                    yield pending_keys.pop(future), future.result()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            pool.shutdown(kill_workers=True)
