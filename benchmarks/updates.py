"""What the regularisers cost, what the hybrid's class blocks save, and how training grows with the rows."""

import multiprocessing
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numpy as np
import psutil
import torch

from benchmarks.timing import REPEATS, Row, mnist_rows, ratio_row, side_by_side
from rbmcore import RBM
from rbmcore.methods.hybrid.learner import HybridLearner
from rbmcore.models.routing import Masked
from rbmcore.training.presets import method_defaults
from rbmcore.training.split import make_task
from rbmcore.training.trainer import Trainer

ROWS, TURNS = 5000, 4 * REPEATS
"""Many turns, so that a ratio near 1 stands out from the machine's noise."""


def _trainer(method: str, n_classes: int = 10, **changes: Any) -> Trainer:
    settings = method_defaults(method).changed({"epochs": 1000, "validation": 0, "device": "cpu"} | changes)
    x, y = mnist_rows(ROWS)
    if n_classes != 10:  # the cost depends on the number of classes, not on what they mean
        y = np.arange(ROWS) % n_classes
    return Trainer(settings, make_task(x, y, n_classes, settings))


def _epoch(trainer: Trainer) -> Callable[[], None]:
    def train() -> None:
        trainer.advance(trainer.batches_per_epoch)  # the health check at its end waits for a GPU
        if trainer.failure:
            raise RuntimeError(trainer.failure)

    return train


def regularisers() -> Iterator[Row]:
    methods = ("fda-rbm", "mfa-rbm", "hkmfa-rbm")
    jobs = {method: _epoch(_trainer(method, n_hidden=500, cd_steps=3, dip=0)) for method in methods}
    seconds = side_by_side(jobs | {"rbm": _epoch(_trainer("rbm", n_hidden=500, cd_steps=3))}, TURNS)
    for method in methods:
        yield ratio_row(
            f"an epoch of {method} against a plain one", seconds[method], seconds["rbm"], "the time"
        )


def hybrid() -> Iterator[Row]:
    for n_classes, relevant, irrelevant in ((10, 100, 400), (101, 50, 500)):
        stacked, masked = (
            _trainer("hybrid", n_classes, n_relevant=relevant, n_irrelevant=irrelevant) for _ in range(2)
        )
        assert isinstance(masked.learner, HybridLearner)
        masked.learner.model.route = Masked
        seconds = side_by_side({"stacked": _epoch(stacked), "masked": _epoch(masked)}, TURNS)
        work = f"hybrid R{relevant}IR{irrelevant}, {n_classes} classes, against the dense masked form"
        yield ratio_row(work, seconds["masked"], seconds["stacked"], "faster")


def _fit(x: np.ndarray) -> None:
    RBM(500, epochs=1, device="cpu", random_state=0).fit(x)


def _megabytes_beyond_the_data(rows: int) -> float:
    """The peak of resident memory during a fit, over what the process held with the data loaded."""
    x, _ = mnist_rows(rows)
    process, finished = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def sample() -> None:
        while not finished.wait(0.002):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=sample).start()
    _fit(x)
    finished.set()
    return (max(sizes) - sizes[0]) / 2**20


def scaling() -> Iterator[Row]:
    x, _ = mnist_rows(60_000)
    seconds = side_by_side({"few": lambda: _fit(x[:6000]), "many": lambda: _fit(x)})
    yield ratio_row("60,000 rows against 6000", seconds["many"], seconds["few"], "the time")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as fresh:
        few, many = fresh.map(_megabytes_beyond_the_data, (6000, 60_000))
    yield Row("the same, memory beyond the data", f"{many / few:.2f}x", f"{many:.0f} MB to {few:.0f} MB")


def cuda() -> Iterator[Row]:
    if not torch.cuda.is_available():
        yield Row("CUDA against the CPU", "not run", "no CUDA device")
        return
    for method, changes in (
        ("rbm", {"n_hidden": 500}),
        ("mfa-rbm", {"n_hidden": 500, "cd_steps": 3, "dip": 0}),
        ("hybrid", {"n_relevant": 100, "n_irrelevant": 400}),
        ("hybrid", {"n_relevant": 100, "n_irrelevant": 6000, "learning_rate": 0.01}),
    ):
        seconds = side_by_side(
            {on: _epoch(_trainer(method, 10, **changes, device=on)) for on in ("cpu", "cuda")}
        )
        sizes = ", ".join(f"{name} {value}" for name, value in changes.items() if name.startswith("n_"))
        work = f"{method} ({sizes}) on {torch.cuda.get_device_name()} against the CPU"
        yield ratio_row(work, seconds["cpu"], seconds["cuda"], "faster")
