"""The loop that sweeps and evaluations share: it hands fits to workers, and passes back their outcomes."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Any

from rbmcore.errors import InputError
from rbmcore.experiments.stored import STORAGE_FAULTS, ExperimentCancelledError, StoredExperiment, cause_of
from rbmcore.experiments.workers import Worker, Workers, local_cores, open_workers

POLL_SECONDS, RECOUNT_SECONDS = 0.005, 1.0

Steps = Generator[Any, Any, None]
"""One trial: it yields each fit, is sent the outcome, and records its result."""
OnProgress = Callable[[int, int], object]
"""Hears now and then how many trials are finished, and how many workers there are."""


class Driver(ABC):
    """The one loop that keeps workers busy. A kind of experiment says what its trials and its worker are."""

    def __init__(self, experiment: StoredExperiment[Any]) -> None:
        self.experiment = experiment

    @abstractmethod
    def load(self) -> None:
        """Read what is finished. From now on, no other process writes to the study."""

    @property
    @abstractmethod
    def n_finished(self) -> int: ...

    @abstractmethod
    def worker(self) -> Worker: ...

    @abstractmethod
    def waiting(self) -> Iterator[Steps]:
        """The trials that are not finished."""

    def closing(self) -> list[Steps]:
        """What is left to fit once every trial is finished."""
        return []

    def run(self, workers: int | None, scheduler: str | None, report: OnProgress) -> None:
        """Train the trials that are not finished, until all are or the experiment is cancelled."""
        experiment = self.experiment
        if workers is not None and workers < 1:
            raise InputError(f"The {experiment.KIND} needs at least 1 worker, not {workers}.")
        with experiment.held():
            self.load()
            if (left := experiment.plan.n_trials - self.n_finished) <= 0 and not self.closing():
                return
            count = min(workers or local_cores(), max(left, 1))
            try:
                with open_workers(self.worker(), count, scheduler, experiment.stop_if_cancelled) as pool:
                    self._drive(pool, self.waiting(), report)
                    self._drive(pool, self.closing(), report)
            except ExperimentCancelledError:
                pass
            except (OSError, *STORAGE_FAULTS) as error:
                raise InputError(
                    f"The {experiment.KIND} stopped: {cause_of(error)}. "
                    "What has finished is safe: mend that, then resume it."
                ) from error

    def _drive(self, pool: Workers, trials: Iterable[Steps], report: OnProgress) -> None:
        waiting, is_drained = iter(trials), False
        active: dict[Any, Steps] = {}
        count, recount_at = 0, 0.0
        while active or not is_drained:
            self.experiment.stop_if_cancelled()
            if time.monotonic() >= recount_at:  # a cluster grows and shrinks
                count, recount_at = pool.capacity(), time.monotonic() + RECOUNT_SECONDS
                report(self.n_finished, count)
            for _ in range(count - len(active)):
                if (steps := next(waiting, None)) is None:
                    is_drained = True
                elif first := next(steps, None):
                    active[pool.submit(first)] = steps
            if not (ready := [future for future in active if future.done()]):
                time.sleep(POLL_SECONDS)
            for future in ready:
                steps = active.pop(future)
                try:
                    fit = steps.send(pool.outcome(future))
                except StopIteration:
                    report(self.n_finished, count)
                else:
                    active[pool.submit(fit)] = steps
