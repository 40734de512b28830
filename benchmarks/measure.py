"""Clocks and memory gauges shared by the benchmarks."""

import multiprocessing
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

Result = TypeVar("Result")


def timed(function: Callable[[], Result], repeats: int = 1) -> tuple[Result, float]:
    """Return the result of `function` and its shortest wall time in seconds."""
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = function()
        seconds.append(time.perf_counter() - started)
    return result, min(seconds)


class PeerUnavailableError(RuntimeError):
    """A benchmark's peer is not installed."""


def run_r(script: str, *arguments: Any) -> None:
    """Run one of this folder's R scripts."""
    if shutil.which("Rscript") is None:
        raise PeerUnavailableError(
            "Rscript is not on PATH; docs/contributing.md says how to get it."
        )
    subprocess.run(["Rscript", Path(__file__).with_name(script), *map(str, arguments)], check=True)


def _with_peak(function: Callable[..., Result], *arguments: Any) -> tuple[Result, float]:
    result = function(*arguments)
    if sys.platform == "linux":
        # Here getrusage would count the parent's peak too.
        status = Path("/proc/self/status").read_text()
        return result, int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    return result, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def in_new_process(function: Callable[..., Result], *arguments: Any) -> tuple[Result, float]:
    """Return ``function(*arguments)`` from a fresh process, and its peak memory in MB."""
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_with_peak, function, *arguments).result()
