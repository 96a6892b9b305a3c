"""A run and its twins trained in step, and measured on a schedule and, between, within a time budget."""

import math
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from rbmcore.models.base import Classifier
from rbmcore.training.helper_threads import advancing, suits_helpers
from rbmcore.training.run import Run, passed_on
from rbmcore.training.shared_epochs import SharedEpochs
from rbmcore.training.side_measuring import SideMeasurements
from rbmcore.training.trainer import Event

MEASURING_SHARE, SHARE_BESIDE_A_CLASSIFIER, CLASSIFYING_SHARE = 0.25, 0.03, 0.015
"""The share of the time that live measurements may take, apart from those at the scheduled epochs.
A model with its own classifier has a cheap accuracy, with a share of its own, so its neighbour searches can
be rare."""
LONG_EPOCH = 2.0
"""An epoch of more seconds than this is also measured on the way."""
SCHEDULED_POINTS, AFTER_A_MILESTONE = 28, (0, 1, 2, 3, 5, 8)

Twins = Mapping[str, Mapping[str, Any]]
"""For each twin's label, the settings in which it differs."""


def scheduled_epochs(planned: int, milestones: Iterable[int] = ()) -> set[int]:
    """The epochs that are measured however fast training runs.

    The curves bend most at the start and after a milestone, so the gaps are shortest there.
    """
    steps = range(SCHEDULED_POINTS + 1)
    epochs = {max(step, round(planned * (step / SCHEDULED_POINTS) ** 2)) for step in steps}
    epochs |= {start + later for start in milestones for later in AFTER_A_MILESTONE}
    return {epoch for epoch in epochs if epoch <= planned}


class RunGroup:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.twins: dict[str, Run] = {}
        self.side_measurements = SideMeasurements()
        self.shared = SharedEpochs()
        self.are_peers = False
        """Whether the twins train to their own ends, even if the run stops early."""
        self.take_in: Callable[[str, Run], Run] = lambda label, twin: twin
        """Hears of each new twin, and may give one that has trained already in its place."""
        self._overrides: Twins = {}
        self._measured_at = self._due = self._brief_due = 0.0
        self._share = SHARE_BESIDE_A_CLASSIFIER if isinstance(run.model, Classifier) else MEASURING_SHARE
        self._measured_epochs = {point["epoch"] for point in run.history if "within_scatter" in point}

    def enter(self, twins: Twins) -> None:
        """Train beside these twins. A newcomer starts at step 0, and the run waits for it to catch up."""
        self.bring_level()
        self.twins = {
            label: self.twins[label]
            if self._overrides.get(label) == overrides
            else self._start(label, overrides)
            for label, overrides in twins.items()
        }
        self._overrides = twins
        pairs = self.shared.leaders.items()
        self.shared.leaders = {a: b for a, b in pairs if {a, b} <= {self.run, *self.twins.values()}}
        self.shared.begin(self.run, self.twins.values())

    def _start(self, label: str, overrides: Mapping[str, Any]) -> Run:
        twin = self.take_in(label, self.run.twin_with(overrides))
        if not twin.is_measured:
            twin.measure()
        return twin

    def bring_level(self) -> None:
        """Give the twins that only copy another's progress all of it, as far as the run has come."""
        for leader in dict.fromkeys(self.shared.leaders.values()):
            leader.advance(max(self.run.trainer.step - leader.trainer.step, 0))
        self.shared.copy_progress()

    def _share_epochs(self) -> None:
        """Copy the progress, and let go of the twins that must train by themselves from here on."""
        self.bring_level()
        if (leaders := self.shared.regrouped()) != self.shared.leaders:
            self.side_measurements.collect(wait=True)  # so that their histories lack nothing
            self.shared.copy_progress()
            self.shared.leaders = leaders

    def change(self, changes: Mapping[str, Any]) -> None:
        """Steer the run, and with it the twins."""
        self.bring_level()
        self.run.trainer.change(changes)
        step = self.run.trainer.step
        for label, twin in self.twins.items():
            followed = passed_on(changes, twin.settings, self._overrides[label])
            if twin.trainer.step < step:
                twin.trainer.script.append(Event(step, followed))
            elif twin.trainer.step == step:
                twin.trainer.change(followed)
            else:  # the run has stepped back from a failure, so the twin replays it from the start
                self.twins[label] = self._start(label, self._overrides[label])
        self._share_epochs()
        if self.run.trainer.done:  # ending a run early may have put the best weights back
            self.measure()

    @property
    def lagging(self) -> Run | None:
        """A twin that has yet to catch up."""
        trainer = self.run.trainer
        step = math.inf if self.are_peers and trainer.done and not trainer.failure else trainer.step
        return next((r for r in self._training if r.trainer.step < step and not r.trainer.done), None)

    @property
    def _training(self) -> list[Run]:
        """The twins that do not just copy another's progress."""
        return [twin for twin in self.twins.values() if twin not in self.shared.leaders]

    def advance(self, spare_time: bool = False, parallel_batches: int = 0) -> None:
        """One batch, for a twin that is behind or else for the run. Spare time lifts the measuring budget.

        Without it, measurements may be made on a helper thread, and reach the history a little later.
        With `parallel_batches`, the run takes up to that many while helper threads train the twins.
        """
        self.side_measurements.collect()
        if behind := self.lagging:
            behind.advance()
            self._measure_twin(behind, spare_time)
        else:
            self._advance_run(spare_time, parallel_batches)
        if self.shared.leaders and self.run.trainer.epoch.is_integer() and not self.lagging:
            self._share_epochs()

    def _advance_run(self, spare_time: bool, parallel_batches: int) -> None:
        helped = self._training if parallel_batches and suits_helpers(self.run) else ()
        twins = [t for t in helped if t.trainer.step == self.run.trainer.step and not t.trainer.done]
        count = min(
            parallel_batches if twins else 1, *(r.trainer.batches_left_in_epoch for r in (self.run, *twins))
        )
        with advancing(twins, count):
            self.run.advance(count)
        self._measure_if_due(spare_time)
        for twin in twins:
            if not twin.is_measured:
                self._measure_twin(twin, spare_time)

    def _measure_twin(self, twin: Run, spare_time: bool) -> None:
        if twin.trainer.epoch in self._measured_epochs or twin.trainer.done:
            if spare_time or not self._measure_on_helper(twin):
                self.side_measurements.collect(wait=True)
                twin.measure()
        elif twin.trainer.epoch.is_integer():
            twin.measure_briefly()

    def _measure_if_due(self, spare_time: bool) -> None:
        run, trainer = self.run, self.run.trainer
        is_due = time.monotonic() >= self._due
        if not trainer.epoch.is_integer():
            slow = run.seconds > LONG_EPOCH * max(trainer.epoch, 0.25)
            if slow and is_due and time.monotonic() >= self._measured_at + LONG_EPOCH / 2:
                self.measure()
        elif is_due or spare_time or trainer.done or self._is_scheduled():
            if spare_time or not self._measure_on_helper(run):
                self.measure()
        elif (started := time.monotonic()) >= self._brief_due:
            run.measure_briefly()
            self._brief_due = started + (time.monotonic() - started) / CLASSIFYING_SHARE

    def _measure_on_helper(self, run: Run) -> bool:
        if not (run.trainer.epoch.is_integer() and self.side_measurements.start(run, timed=run is self.run)):
            return False
        if run is self.run:
            self._note_measured(time.monotonic())
        return True

    def _note_measured(self, started: float) -> None:
        self._measured_epochs.add(self.run.trainer.epoch)
        self._measured_at = time.monotonic()
        self._due = started + self.side_measurements.seconds * (1 + len(self._training)) / self._share

    def _is_scheduled(self) -> bool:
        trainer = self.run.trainer
        milestones = trainer.learner.milestones(trainer.settings).values()
        return trainer.epoch in scheduled_epochs(trainer.planned_epochs, milestones)

    def measure(self) -> None:
        """Measure the run now, and the twins when they reach the same point."""
        self.side_measurements.collect(wait=True)
        started = time.monotonic()
        self.run.measure()
        self.side_measurements.seconds = time.monotonic() - started
        self._note_measured(started)
        for twin in self._training:
            if twin.trainer.step == self.run.trainer.step and not twin.is_measured:
                twin.measure()
        if not self.lagging:
            self.shared.copy_progress()
