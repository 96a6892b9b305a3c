"""Side-by-side timing, and the rows that benchmarks report."""

import os
import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from rbmcore.data.catalogue import CATALOGUE, load_dataset
from rbmcore.data.dataset import Labels, Rows
from rbmcore.experiments.workers import one_thread

SEEDS = (0, 1, 2)
REPEATS = int(os.environ.get("RBMCORE_BENCHMARK_REPEATS", 5))


class Row(NamedTuple):
    work: str
    result: str
    detail: str = ""


def mean_and_spread(values: Sequence[float], digits: int = 1) -> str:
    return f"{statistics.mean(values):.{digits}f} ± {statistics.stdev(values):.{digits}f}"


def cpu_seconds(work: Callable[[], object]) -> float:
    """On one thread, so that other work on the machine disturbs it little."""
    with one_thread(), threadpool_limits(1):
        started = time.process_time()
        work()
        return time.process_time() - started


def side_by_side(jobs: Mapping[str, Callable[[], object]], repeats: int = REPEATS) -> dict[str, float]:
    """Median seconds after a warm-up. The jobs take turns, so that a slow spell hits them all."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(repeats + 1):
        for name, job in jobs.items():
            time.sleep(0.15)  # lets the last library's spinning threads fall asleep
            started = time.perf_counter()
            job()
            times[name].append(time.perf_counter() - started)
    return {name: statistics.median(seconds[1:]) for name, seconds in times.items()}


def ratio_row(work: str, ratio_of: float, to: float, words: str) -> Row:
    return Row(work, f"{ratio_of / to:.2f}x {words}", f"{ratio_of:.3f} s to {to:.3f} s")


def mnist_rows(count: int) -> tuple[Rows, Labels]:
    """From full MNIST if it has been downloaded, and otherwise the bundled digits over and over."""
    data = load_dataset("mnist" if CATALOGUE["mnist"].is_available() else "mnist-5k")
    rows = np.arange(count) % len(data.y_train)
    return data.x_train[rows], data.y_train[rows]
