"""A dip x λ grid with the epochs before dip shared, against training each trial from scratch."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.timing import Row, ratio_row
from rbmcore import load_dataset
from rbmcore.experiments.sweeps.driver import run_sweep
from rbmcore.experiments.sweeps.plan import GRID_PRESETS, Plan
from rbmcore.experiments.sweeps.sweep import Sweep
from rbmcore.training.presets import resolve


class Times(NamedTuple):
    shared: float
    from_scratch: float
    trials: int

    @property
    def ratio(self) -> float:
        return self.from_scratch / self.shared


def time_sweeps(dataset: str = "mnist-5k", preset: str = "small", dips: int = 4) -> Times:
    """Whole sweeps on one worker, with their scoring and saving. Raises if any score differs.

    The grid is Xie's for FDA-RBM, on the validation split: the paper's eleven values of λ, and `dips` values
    of dip, each in the middle of an equal part of its range, so that their mean is that of the full grid.
    """
    data = load_dataset(dataset)
    base = resolve(data, "fda-rbm", preset)
    all_dips, lams = (axis.values for axis in Plan.of(base, GRID_PRESETS["xie-lam"].vary(base)).axes)
    some_dips = [all_dips[(2 * part + 1) * len(all_dips) // (2 * dips)] for part in range(dips)]
    plan = Plan.of(base, {"dip": ",".join(map(str, some_dips)), "lam": ",".join(map(str, lams))})
    seconds, scores = [], []
    with tempfile.TemporaryDirectory() as home:
        for share in (True, False):
            sweep = Sweep.create(data, plan, home=Path(home))
            started = time.perf_counter()
            run_sweep(sweep, workers=1, share=share)
            seconds.append(time.perf_counter() - started)
            scores.append([(trial.params, trial.scores, trial.curve) for trial in sweep.trials()])
    if scores[0] != scores[1]:
        raise AssertionError("Sharing epochs changed a trial's result.")
    return Times(seconds[0], seconds[1], plan.n_trials)


def run() -> Iterator[Row]:
    times = time_sweeps()
    work = f"A dip x λ grid of {times.trials} FDA-RBM trials on mnist-5k, sharing the epochs before dip"
    yield ratio_row(work, times.from_scratch, times.shared, "faster than each from scratch")
