"""What a sweep will cost: its epochs are counted, and a few batches are timed on this machine."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rbmcore.data.dataset import Dataset
from rbmcore.experiments.sweeps.plan import Params, Plan, shared_epochs
from rbmcore.experiments.sweeps.trial_run import CURVE_POINTS
from rbmcore.training.methods import METHODS
from rbmcore.training.run import Run
from rbmcore.training.settings import Settings
from rbmcore.training.shared_prefix import shared_prefix

PROBE_ROWS, PROBE_BATCHES = 1000, 5
START_SECONDS, RECORD_SECONDS = 5.0, 0.03
"""Rough allowances for starting the workers, and for writing one trial."""


class Cost(NamedTuple):
    trials: int
    fits: int
    epochs: int
    """With the epochs before dip counted once."""
    epochs_from_scratch: int
    seconds: float
    workers: int

    def __str__(self) -> str:
        fits = f" ({self.fits:,} fits)" if self.fits != self.trials else ""
        saved = f" instead of {self.epochs_from_scratch:,}" if self.epochs < self.epochs_from_scratch else ""
        workers = f"{self.workers} worker{'s' if self.workers > 1 else ''}"
        return (
            f"{self.trials:,} trials{fits}, {self.epochs:,} epochs{saved}: "
            f"roughly {duration(self.seconds)} on {workers}"
        )


def duration(seconds: float) -> str:
    for size, unit in ((86400, "days"), (3600, "hours"), (60, "minutes")):
        if seconds >= 1.5 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{5 * math.ceil(seconds / 5)} seconds"


def _typical_trials(plan: Plan) -> list[Params]:
    if plan.search == "grid":
        return plan.grid()
    draw = np.random.default_rng(0).integers
    return [{a.name: a.values[draw(len(a.values))] for a in plan.axes} for _ in range(plan.n_trials)]


def timed(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def epoch_seconds(run: Run) -> float:
    """The quickest of a few batches, as the first pays for warming up."""
    trainer = run.trainer
    batches = min(PROBE_BATCHES, trainer.batches_per_epoch * trainer.planned_epochs)
    times = [timed(trainer.advance) for _ in range(batches) if not trainer.done]
    return min(times) * trainer.batches_per_epoch


def estimate(data: Dataset, plan: Plan, workers: int) -> Cost:
    """The cost of a sweep. Pruning and stopping rules can only make it cheaper."""
    plan.check(data)
    typical = plan.settings({axis.name: axis.values[len(axis.values) // 2] for axis in plan.axes})
    method = METHODS[typical.method]
    available = len(data.y_train) * (1 - typical.validation)
    probe = typical.changed({"n_train": max(min(typical.n_train or PROBE_ROWS, PROBE_ROWS), data.n_classes)})
    run = Run(data, probe.changed({"dip": 0} if method.after_shared_epochs else {}))  # past any shared prefix
    own_epoch = epoch_seconds(run)
    plain_epoch = (
        epoch_seconds(Run(data, shared_prefix(probe)[0])) if method.after_shared_epochs else own_epoch
    )
    measuring = min(timed(run.measure) for _ in range(2))
    held_out = run.split.task.validation
    assert held_out is not None
    # An accuracy costs about one measurement.
    scoring = measuring if plan.metric.is_percent else timed(lambda: plan.metric.measure(run, held_out))

    def size(settings: Settings) -> float:
        rows = min(settings.n_train or available, available)
        return (
            rows * method.learner.n_units(settings, data.n_features, data.n_classes) * (2 + settings.cd_steps)
        )

    def seconds(settings: Settings, epochs: int, of: int, an_epoch: float) -> float:
        return size(settings) / size(probe) * epochs * (an_epoch + measuring * min(CURVE_POINTS / of, 1))

    own_epochs, from_scratch, own_seconds = 0, 0, 0.0
    starts: dict[Settings, int] = {}
    for params in _typical_trials(plan):
        settings = plan.settings(params)
        plain, shared = shared_prefix(settings)[0], shared_epochs(settings)
        planned = run.trainer.learner.planned_epochs(settings)
        starts[plain] = max(starts.get(plain, 0), shared)
        own_epochs, from_scratch = own_epochs + planned - shared, from_scratch + planned
        own_seconds += seconds(settings, planned - shared, planned, own_epoch) + measuring + scoring
    shared_seconds = sum(
        seconds(plain, epochs, plain.epochs, plain_epoch) for plain, epochs in starts.items()
    )
    workers = 1 if run.trainer.device.type == "cuda" else min(workers, plan.n_trials)
    copies = min(workers, plan.n_trials / len(starts))  # each worker trains the shared epochs for itself
    training = plan.repeats * (own_seconds + copies * shared_seconds) / workers
    training += plan.repeats * own_seconds / plan.n_trials  # the control, which costs about one trial
    return Cost(
        trials=plan.n_trials,
        fits=plan.n_trials * plan.repeats,
        epochs=plan.repeats * (own_epochs + sum(starts.values())),
        epochs_from_scratch=plan.repeats * from_scratch,
        seconds=START_SECONDS + training + RECORD_SECONDS * plan.n_trials,
        workers=workers,
    )
