"""Measuring a copy of a model on another thread, while the model itself trains on."""

import time
from concurrent.futures import Future
from concurrent.futures import wait as wait_for
from copy import deepcopy

from rbmcore.training.helper_threads import hand_over, suits_helpers
from rbmcore.training.monitor import Measurement
from rbmcore.training.run import Run
from rbmcore.work import give_way


class SideMeasurements:
    """At most one for each run is under way. Its result is the same as if training had waited for it."""

    def __init__(self) -> None:
        self.seconds = 0.0
        """What the last `timed` measurement took."""
        self._pending: dict[Run, tuple[float, Future[Measurement | None]]] = {}

    def start(self, run: Run, timed: bool = False) -> bool:
        """Start on a run at a whole epoch. False if it is better measured in place."""
        self._finish(run)
        if run.trainer.done or not suits_helpers(run):
            return False
        model = deepcopy(run.model)

        def measure() -> Measurement | None:
            started = time.monotonic()
            measured = run.monitor.measure(model)
            self.seconds = time.monotonic() - started if timed else self.seconds
            return measured

        if result := hand_over(measure):
            self._pending[run] = run.trainer.epoch, result
        return result is not None

    def collect(self, wait: bool = False) -> None:
        """Put the results that are ready into their runs' histories: with `wait`, all of them."""
        for run, (_, result) in list(self._pending.items()):
            if wait or result.done():
                self._finish(run)

    def _finish(self, run: Run) -> None:
        if run in self._pending:
            epoch, result = self._pending[run]
            while wait_for([result], timeout=0.02).not_done:
                give_way()
            del self._pending[run]
            if measured := result.result():
                run.note_measurement(epoch, measured)
