"""Runs that train in step and are still the same. One of them trains, and the others copy its progress."""

from collections.abc import Iterable

from rbmcore.training.run import Run
from rbmcore.training.shared_prefix import shared_prefix


class SharedEpochs:
    def __init__(self) -> None:
        self.leaders: dict[Run, Run] = {}
        """For each run that only copies, the run that trains for it."""

    def begin(self, first: Run, others: Iterable[Run]) -> None:
        """Let those that have not started copy `first`, or each other, if `first` has not started either."""
        if not (first.trainer.step or first.trainer.script):
            self.leaders = {run: first for run in others if not (run.trainer.step or run.trainer.script)}
            self.leaders = self.regrouped()

    def copy_progress(self) -> None:
        """A leader that has failed is not copied: the others meet the failure themselves."""
        self.leaders = {run: leader for run, leader in self.leaders.items() if not leader.trainer.failure}
        for run, leader in self.leaders.items():
            run.adopt(leader)

    def regrouped(self) -> dict[Run, Run]:
        """The leaders from now on. Runs stay together while they equal the same plain run."""
        firsts: dict[object, Run] = {}
        leaders = {}
        for run in dict.fromkeys([*self.leaders.values(), *self.leaders]):
            plain, end = shared_prefix(run.settings)
            if run.trainer.epoch < end and not run.trainer.done:
                leaders[run] = firsts.setdefault((self.leaders.get(run, run), plain), run)
        return {run: leader for run, leader in leaders.items() if leader is not run}
