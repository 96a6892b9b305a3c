"""A run's frames at past epochs. A run keeps few whole models, so those between them are trained again."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from rbmcore import work
from rbmcore.live.frame import Frame, models_of
from rbmcore.store import Checkpointer, RunStore, SavedRun
from rbmcore.training.run import Run

STOPS, AFTER_A_MILESTONE = 18, (0, 1, 2, 4)
RETRAINING_SECONDS = 60
"""Runs that trained for longer than this, together, are pictured at their checkpoints alone."""


def stops(end: float, milestones: Iterable[int] = (), count: int = STOPS) -> list[float]:
    """The epochs to record. The gaps are shortest at the start and after a milestone, where most happens."""
    epochs = {max(step, round(end * (step / count) ** 1.5)) for step in range(count)}
    epochs |= {start + later for start in milestones for later in AFTER_A_MILESTONE}
    return [*sorted(float(epoch) for epoch in epochs if epoch < end), end]


def saved_stops(runs: Sequence[SavedRun]) -> list[float]:
    if is_retrained(runs):
        milestones = [at for saved in runs for at in saved.milestones.values()]
        return sorted({*stops(max(saved.epoch for saved in runs), milestones), *(s.epoch for s in runs)})
    return sorted({0.0, *(point.epoch for saved in runs for point in (*saved.checkpoints, saved.last))})


def is_retrained(runs: Sequence[SavedRun]) -> bool:
    return sum(saved.seconds for saved in runs) <= RETRAINING_SECONDS


def last_frame(run: Run) -> Frame:
    """Measured, since that ranks the units. They then keep their places at every earlier epoch."""
    run.measure()
    return Frame.of(run, final={rows: score.accuracy for rows, score in run.known_scores.items()})


def _earlier(last: Frame, run: Run) -> Frame:
    """`last` as it was when its run stood where `run` does."""
    epoch, (model, generator) = run.trainer.epoch, models_of(run.trainer)
    history = [point for point in last.history if point["epoch"] <= epoch]
    then = replace(last, epoch=epoch, settings=run.settings, history=history, done=False, failure=None)
    return replace(then, model=model, generator=generator, final={}, recalls={})


def frames_of_run(run: Run) -> Iterator[Frame]:
    """Of a run in memory, which is left as it is. A copy is trained from the start."""
    last, again = last_frame(run.copy()), run.twin_with({})
    for epoch in work.steps(stops(last.epoch, run.milestones.values())[:-1]):
        yield _earlier(last, again.train(epoch, measure=False))
    yield last


class SavedPast:
    """Walks forwards through a saved run.

    Training starts afresh at each checkpoint. So where this machine rounds otherwise than the run's did,
    the pictures cannot drift far, and the last one is always the saved model.
    """

    def __init__(self, store: RunStore, run_id: str, retrain: bool) -> None:
        self._store, self._saved, self._retrain = store, store.read(run_id), retrain
        self.last = last_frame(Checkpointer.resume(store, run_id).run)
        self._run: Run | None = None

    def frame_at(self, epoch: float) -> Frame:
        """At the latest epoch up to that one that can be had. Ask in rising order."""
        saved, run = self._saved, self._run
        if epoch >= saved.epoch:
            return self.last
        checkpoint = max((point.epoch for point in saved.checkpoints if point.epoch <= epoch), default=0.0)
        if run is None or run.trainer.epoch < checkpoint:
            run = self._run = self._store.load(saved.id, checkpoint)
            run.trainer.script = [event for event in saved.events if event.step > run.trainer.step]
        if self._retrain:
            run.train(int(epoch), measure=False)
        return _earlier(self.last, run)
