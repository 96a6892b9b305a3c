"""What a worker does: train one repeat of one trial, starting from the epochs that trials share."""

import math
import threading
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from safetensors.torch import save

from rbmcore.data.dataset import Dataset
from rbmcore.errors import InputError
from rbmcore.experiments.sweeps.plan import fold_task
from rbmcore.experiments.sweeps.trainee import Trainee
from rbmcore.training.run import Run
from rbmcore.training.settings import Settings
from rbmcore.training.split import Split, check_range, labelled
from rbmcore.training.stems import grafted, shared_start
from rbmcore.training.store.filters import Filters
from rbmcore.training.trainer import State

SHARED_BYTES = 256 * 2**20


class Job(NamedTuple):
    settings: Settings
    fold: int = 0
    folds: int = 1
    part: float = 1.0
    """How far to go, as a share of the trial's own epochs: those after the shared ones."""
    carry: bytes | None = None
    """The model of an earlier part, to go on from."""
    wants_model: bool = False


class Outcome(NamedTuple):
    score: float | None = None
    """Accuracy on all held-out rows. None if the run diverged or was refused."""
    n_scored: int = 0
    curve: tuple[tuple[float, float], ...] = ()
    epochs_trained: float = 0.0
    """By this job: without the epochs that it found ready."""
    failure: str | None = None
    refused: bool = False
    model: bytes | None = None
    filters: bytes | None = None


class Start(NamedTuple):
    """A plain run after some epochs."""

    state: State
    filters: dict[float, Filters]

    @property
    def n_bytes(self) -> int:
        tensors = sum(tensor.nbytes for tensor in self.state.tensors.values())
        return tensors + sum(filters.n_bytes for filters in self.filters.values())


class Bench:
    """One worker's training rows and shared starts. It is never given the test rows."""

    def __init__(self, data: Dataset, share: bool = True) -> None:
        self.data = replace(data, x_test=data.x_test[:0].copy(), y_test=data.y_test[:0].copy())
        self.share = share
        self._starts: dict[tuple[Settings, int, int], Start] = {}
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[type["Bench"], tuple[Dataset, bool]]:
        return Bench, (self.data, self.share)

    def work(self, job: Job, on_epoch: Callable[[], object] = lambda: None) -> Outcome:
        try:
            return self._work(job, on_epoch)
        except InputError as error:
            return Outcome(failure=str(error), refused=True)

    def _work(self, job: Job, on_epoch: Callable[[], object]) -> Outcome:
        data, settings = self.data, job.settings
        check_range(data.x_train, settings)
        split = Split(fold_task(data, settings, job.fold, job.folds), labelled(data.x_test, data.y_test))
        shared, trained = shared_start(settings)[1], 0.0
        if job.carry:
            trainee = Trainee.unpack(job.carry, data, split)
        elif shared and self.share:
            with self._lock:  # another thread may be training these very epochs
                start, trained = self._start(job, split, on_epoch)
            trainee = Trainee(
                Run.from_state(data, grafted(start.state, settings), split), dict(start.filters)
            )
        else:
            trainee = Trainee(Run(data, settings, split=split))
        run, trainer = trainee.run, trainee.run.trainer
        began = trainer.epoch
        until = shared + job.part * (trainer.planned_epochs - shared) if job.part < 1 else math.inf
        trainee.train(until, on_epoch)
        assert split.task.validation is not None
        return Outcome(
            score=None if trainer.failure else run.validation_accuracy(),
            n_scored=len(split.task.validation.y),
            curve=tuple((point["epoch"], point["accuracy"]) for point in run.history if "accuracy" in point),
            epochs_trained=trained + trainer.epoch - began,
            failure=trainer.failure,
            model=trainee.pack() if job.wants_model else None,
            filters=save(dict(trainee.filters[trainer.epoch].groups)) if job.wants_model else None,
        )

    def _start(self, job: Job, split: Split, on_epoch: Callable[[], object]) -> tuple[Start, float]:
        """The plain run at the trial's dip, and how many of its epochs had to be trained just now."""
        plain, dip = shared_start(job.settings)
        known = [epoch for *owner, epoch in self._starts if owner == [plain, job.fold] and epoch <= dip]
        start = self._starts[plain, job.fold, max(known)] if known else None
        trained = 0.0
        if start is None or dip not in known:
            if start:
                trainee = Trainee(Run.from_state(self.data, start.state, split), dict(start.filters))
            else:
                trainee = Trainee(Run(self.data, plain, split=split))
            began = trainee.run.trainer.epoch
            trainee.train(dip, on_epoch)
            start, trained = Start(trainee.run.state(), trainee.filters), trainee.run.trainer.epoch - began
        self._starts.pop((plain, job.fold, dip), None)
        self._starts[plain, job.fold, dip] = start  # the most recently used come last
        while len(self._starts) > max(SHARED_BYTES // start.n_bytes, job.folds):
            del self._starts[next(iter(self._starts))]
        return start, trained
