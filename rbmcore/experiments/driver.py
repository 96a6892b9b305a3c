"""The loop that sweeps and evaluations share: it hands fits to workers, and passes back their outcomes."""

import itertools
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterator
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

    def run(self, workers: int | None, scheduler: str | None, report: OnProgress) -> None:
        """Train the trials that are not finished, until all are or the experiment is cancelled."""
        experiment = self.experiment
        if workers is not None and workers < 1:
            raise InputError(f"The {experiment.KIND} needs at least 1 worker, not {workers}.")
        with experiment.held():
            self.load()
            if (left := experiment.plan.n_trials - self.n_finished) <= 0:
                return
            count = min(workers or local_cores(), left)
            try:
                with open_workers(self.worker(), count, scheduler, experiment.stop_if_cancelled) as pool:
                    self._drive(pool, report)
            except ExperimentCancelledError:
                pass
            except (OSError, *STORAGE_FAULTS) as error:
                raise InputError(
                    f"The {experiment.KIND} stopped: {cause_of(error)}. "
                    "What has finished is safe: mend that, then resume it."
                ) from error

    def _drive(self, pool: Workers, report: OnProgress) -> None:
        waiting = self.waiting()
        active: dict[Any, Steps] = {}
        count, recount_at = 0, 0.0
        while self.n_finished < self.experiment.plan.n_trials:
            self.experiment.stop_if_cancelled()
            if time.monotonic() >= recount_at:  # a cluster grows and shrinks
                count, recount_at = pool.capacity(), time.monotonic() + RECOUNT_SECONDS
                report(self.n_finished, count)
            for steps in itertools.islice(waiting, max(count - len(active), 0)):
                if first := next(steps, None):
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
