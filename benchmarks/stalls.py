"""How long one visitor's training stands still while another's long work goes on."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from itertools import pairwise

from benchmarks.guards import random_rows
from benchmarks.timing import Row, mnist_rows
from rbmcore import load_dataset
from rbmcore.data.dataset import Dataset
from rbmcore.live.runner import LiveRun
from rbmcore.live.scheduler import scheduler
from rbmcore.models import ais
from rbmcore.models.base import BoltzmannModel
from rbmcore.training.presets import resolve
from rbmcore.training.run import Run
from rbmcore.ui.downloads import Downloads
from rbmcore.ui.working import FREE_SECONDS
from rbmcore.viz.exports.figures import mosaics_figure
from rbmcore.viz.exports.menu import Export
from rbmcore.viz.exports.tables import features_file
from rbmcore.viz.mosaic import mosaic


def _in_the_lab(data: Dataset, method: str) -> None:
    live = LiveRun(Run(data, resolve(data, method, validation=0.2)))
    live.speed = math.inf
    live.play()
    while live.busy:
        time.sleep(0.05)
    assert live.frame.final and not live.frame.sampled, live.problem


def _annealing(run: Run, steps: int) -> None:
    assert isinstance(run.model, BoltzmannModel)
    with scheduler().taking_turns(lambda _: None, FREE_SECONDS):  # as a page does
        ais.log_likelihood(run.model, run.split.test.x, steps=steps)


def _download(make: Callable[[str], bytes], ending: str) -> None:
    assert Downloads(lambda: True).make(Export("", (ending,), make), ending)


def _beside_a_run(title: str, work: Callable[[], object]) -> Row:
    """The stall is the longest time between two batches, so it includes the run's own measurements."""
    data, batches, has_begun = load_dataset(), [], threading.Event()
    run = Run(data, resolve(data, "hybrid", "lecture", epochs=100_000, patience=0))
    advance = run.advance

    def timed(count: int) -> None:
        advance(count)
        batches.append(time.perf_counter())
        if run.trainer.epoch > 1:
            has_begun.set()

    run.advance = timed  # type: ignore[assignment]
    live = LiveRun(run)
    live.speed = math.inf
    live.play()
    has_begun.wait()
    started = time.perf_counter()
    work()
    ended = time.perf_counter()
    live.stop()
    while live.busy:
        time.sleep(0.05)
    during = [started, *(at for at in batches if started < at < ended), ended]
    stall, speed = max(b - a for a, b in pairwise(during)), (len(during) - 2) / (ended - started)
    detail = f"the work took {ended - started:.1f} s; the run made {speed:.0f} batches a second"
    return Row(f"a run's longest stall beside {title}", f"{stall:.2f} s", detail)


def run(scale: float = 1.0) -> Iterator[Row]:
    """A `scale` below 1 shrinks the work, to try the benchmark out."""
    count, small = round(40_000 * scale), load_dataset()
    x, y = mnist_rows(count)
    cut = count * 4 // 5
    large = Dataset("digits", x[:cut], y[:cut], x[cut:], y[cut:], small.class_names)
    wide = random_rows(round(5000 * scale), round(3000 * scale), 10)
    trained = Run(small, resolve(small, "rbm")).train(1, measure=False)
    panels = [("Filters", mosaic(trained.model.filters()[:100], small, 10))] * max(round(8 * scale), 1)
    exported = Run(large, resolve(large, "rbm"))
    works: dict[str, Callable[[], object]] = {
        "nothing": lambda: time.sleep(5 * scale),
        f"1-NN on {count:,} rows": lambda: _in_the_lab(large, "nn"),
        f"MFA on {count:,} rows": lambda: _in_the_lab(large, "mfa"),
        f"PCA on {wide.n_features:,} features": lambda: _in_the_lab(wide, "pca"),
        "AIS": lambda: _annealing(trained, round(ais.STEPS * scale)),
        f"{count:,} rows' features as CSV": lambda: _download(lambda to: features_file(exported, to), "csv"),
        "a figure of filters": lambda: _download(lambda to: mosaics_figure(panels, to), "pdf"),
    }
    for title, work in works.items():
        yield _beside_a_run(title, work)
