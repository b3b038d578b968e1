"""Measure time and memory, and print comparisons in the format that the benchmarks share."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from statistics import median
from typing import NamedTuple

import psutil


class ProcessResult(NamedTuple):
    """The measurements and the standard output of a finished process."""

    seconds: float
    peak_megabytes: float  # resident memory, sampled every 10 ms, excluding child processes
    output: str


def measure_seconds(action: Callable[[], object]) -> float:
    """Return the wall-clock time of one call of `action`."""
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def measure_median_seconds(action: Callable[[], object], round_count: int = 15) -> float:
    """Return the median wall-clock time of `round_count` calls of `action`, after one untimed warm-up call."""
    action()
    return median(measure_seconds(action) for _ in range(round_count))


def run_module(module: str, *arguments: object, **env: str) -> ProcessResult:
    """Run `python -m module` with the extra variables `env`, and measure it. Raise RuntimeError if it fails."""
    command = [sys.executable, "-m", module, *map(str, arguments)]
    peak_bytes = 0
    start = time.perf_counter()
    with psutil.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, env=os.environ | env
    ) as process:
        while process.poll() is None:
            peak_bytes = max(peak_bytes, process.memory_info().rss)
            time.sleep(0.01)
        if process.returncode:
            raise RuntimeError(f"{' '.join(command)} exited with status {process.returncode}.")
        return ProcessResult(time.perf_counter() - start, peak_bytes / 2**20, process.stdout.read())


def print_comparison(name: str, seconds: float, reference_seconds: float, reference_name: str) -> None:
    """Print both times in milliseconds, and the ratio `reference_seconds / seconds`."""
    reference = f"{reference_name} {reference_seconds * 1000:,.1f} ms"
    ratio = reference_seconds / seconds
    print(f"{name:52}{seconds * 1000:10.1f} ms   {reference}, which is {ratio:.2f} times that", flush=True)
