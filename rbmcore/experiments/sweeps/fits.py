"""What a worker does: train one repeat of one trial, starting from the epochs that trials share."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from rbmcore.data.dataset import Dataset
from rbmcore.errors import InputError
from rbmcore.experiments.scores import ACCURACY, SCORES
from rbmcore.experiments.sweeps.plan import fold_task, shared_epochs
from rbmcore.experiments.sweeps.trial_run import pack_trial, train_trial, trial_timeline, unpack_trial
from rbmcore.store.files import pack
from rbmcore.training.run import Run
from rbmcore.training.settings import Settings
from rbmcore.training.shared_prefix import PrefixCache
from rbmcore.training.split import Split, check_range, labelled


class Fit(NamedTuple):
    """One repeat of one trial, or a part of it."""

    settings: Settings
    fold: int = 0
    folds: int = 1
    part: float = 1.0
    """How far to go, as a share of the trial's own epochs: those after the shared ones."""
    carry: bytes | None = None
    """The model of an earlier part, to go on from."""
    wants_model: bool = False
    score: str = ACCURACY


class Outcome(NamedTuple):
    score: float | None = None
    """On the held-out rows. None if the run diverged or was refused."""
    n_scored: int = 0
    curve: tuple[tuple[float, float], ...] = ()
    epochs_trained: float = 0.0
    """The epochs that this fit trained, without the epochs that it found ready."""
    failure: str | None = None
    refused: bool = False
    model: bytes | None = None
    filters: bytes | None = None
    error: float | None = None
    """The score's standard error."""
    hits: str = ""
    """For an accuracy, a bit for each held-out row that was classified right, in hexadecimal."""


class TrialWorker:
    """One worker's training rows and shared prefixes. It is never given the test rows."""

    is_interruptible = True

    def __init__(self, data: Dataset, share: bool = True) -> None:
        self.data = replace(data, x_test=data.x_test[:0].copy(), y_test=data.y_test[:0].copy())
        self.share = share
        self._prefixes = PrefixCache()

    def __reduce__(self) -> tuple[type["TrialWorker"], tuple[Dataset, bool]]:
        return TrialWorker, (self.data, self.share)

    def uses_cuda(self, fit: Fit) -> bool:
        return fit.settings.used().get("device", "cpu") != "cpu"

    def work(self, fit: Fit, on_epoch: Callable[[], object] = lambda: None) -> Outcome:
        try:
            return self._work(fit, on_epoch)
        except InputError as error:
            return Outcome(failure=str(error), refused=True)

    def _work(self, fit: Fit, on_epoch: Callable[[], object]) -> Outcome:
        data, settings = self.data, fit.settings
        check_range(data.x_train, settings)
        split = Split(fold_task(data, settings, fit.fold, fit.folds), labelled(data.x_test, data.y_test))
        shared, ready = shared_epochs(settings), 0.0
        if fit.carry:
            timeline = unpack_trial(fit.carry, data, split)
            ready = timeline.run.trainer.epoch
        else:
            timeline = trial_timeline(Run(data, settings, split=split))
        run, trainer, train = (
            timeline.run,
            timeline.run.trainer,
            partial(train_trial, timeline, on_epoch=on_epoch),
        )
        if shared and self.share and not fit.carry:
            self._prefixes.at_least = fit.folds
            ready = self._prefixes.fast_forward(timeline, (fit.fold, settings.epochs), train)
        train(shared + fit.part * (trainer.planned_epochs - shared) if fit.part < 1 else math.inf)
        held_out = run.split.task.validation
        assert held_out is not None
        score, error, hits = (
            (None, None, None) if trainer.failure else SCORES[fit.score].measure(run, held_out)
        )
        return Outcome(
            score=score,
            error=error,
            hits="" if hits is None else np.packbits(hits).tobytes().hex(),
            n_scored=len(held_out.y),
            curve=tuple((point["epoch"], point["accuracy"]) for point in run.history if "accuracy" in point),
            epochs_trained=trainer.epoch - ready,
            failure=trainer.failure,
            model=pack_trial(timeline) if fit.wants_model else None,
            filters=pack(timeline.snapshots[trainer.epoch].groups) if fit.wants_model else None,
        )
