"""A dip x λ grid with the epochs before dip shared, against training each trial from scratch."""

import multiprocessing
import statistics
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.timing import Row, ratio_row
from rbmcore import load_dataset
from rbmcore.experiments.sweeps.driver import run_sweep
from rbmcore.experiments.sweeps.plan import GRID_PRESETS, Plan
from rbmcore.experiments.sweeps.sweep import Sweep
from rbmcore.training.presets import resolve

DIPS = 3


def _timed_sweep(share: bool) -> tuple[float, list[object]]:
    """A whole sweep on one worker, with its scoring and saving: the seconds, and each trial's results.

    The grid is Xie's for FDA-RBM, on the validation split: the paper's eleven values of λ, and DIPS values
    of dip, each in the middle of an equal part of its range, so that their mean is that of the full grid.
    """
    data = load_dataset("mnist-5k")
    base = resolve(data, "fda-rbm", device="cpu")
    all_dips, lams = (axis.values for axis in Plan.of(base, GRID_PRESETS["xie-lam"].vary(base)).axes)
    dips = [all_dips[(2 * part + 1) * len(all_dips) // (2 * DIPS)] for part in range(DIPS)]
    plan = Plan.of(base, {"dip": ",".join(map(str, dips)), "lam": ",".join(map(str, lams))})
    with tempfile.TemporaryDirectory() as home:
        sweep = Sweep.create(data, plan, home=Path(home))
        started = time.perf_counter()
        run_sweep(sweep, workers=1, share=share)
        seconds = time.perf_counter() - started
        return seconds, [(trial.params, trial.scores, trial.curve) for trial in sweep.trials()]


def run() -> Iterator[Row]:
    # One core trains from scratch while another shares three times, so that a slow spell hits both.
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        (from_scratch, trials), *shared = pool.map(_timed_sweep, (False, True, True, True))
    if any(again != trials for _, again in shared):
        raise AssertionError("Sharing epochs changed a trial's result.")
    work = f"a dip x λ grid of {len(trials)} FDA-RBM trials, sharing the epochs before dip"
    yield ratio_row(work, from_scratch, statistics.mean(seconds for seconds, _ in shared), "faster")
