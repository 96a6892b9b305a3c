"""A recording's past is the run's own."""

import torch

from rbmcore.offline import retraining
from rbmcore.offline.retraining import SavedPast, frames_of_run, saved_stops
from rbmcore.store import Checkpointer, RunStore
from rbmcore.training.run import Run
from rbmcore.training.trainer import Event
from tests.saved_runs import tiny


def steered(data):
    """A saved run with changes before, at and after its checkpoint, and its weights at each epoch."""
    script = [Event(4, {"learning_rate": 0.3}), Event(12, {"lam": 3.0}), Event(16, {"momentum": 0.2})]
    run = Run(data, tiny(data), script)
    checkpointer, weights = Checkpointer(RunStore(), run), {0: run.model.components().clone()}

    def note():
        weights[run.trainer.epoch] = run.model.components().clone()

    run.train(callbacks=[note, checkpointer.save])
    checkpointer.save(force=True)
    return run, RunStore().read(checkpointer.id), weights


def test_each_frame_has_the_weights_and_the_history_of_its_epoch(digits):
    run, saved, weights = steered(digits)
    past, history = SavedPast(RunStore(), saved.id, retrain=True), list(run.history)
    for frames in ([*map(past.frame_at, saved_stops([saved]))], [*frames_of_run(run)]):
        assert [frame.epoch for frame in frames] == [*range(9)]
        assert all(torch.equal(frame.model.components(), weights[frame.epoch]) for frame in frames)
        assert all(frame.history[-1]["epoch"] == frame.epoch for frame in frames)
        assert [bool(frame.final) for frame in frames] == [False] * 8 + [True]
    assert run.history == history and RunStore().read(saved.id).updated == saved.updated


def test_a_long_run_is_pictured_at_its_checkpoints_without_training(digits, monkeypatch):
    _, saved, weights = steered(digits)
    monkeypatch.setattr(retraining, "RETRAINING_SECONDS", 0)
    monkeypatch.setattr(Run, "train", None)
    past = SavedPast(RunStore(), saved.id, retraining.is_retrained([saved]))
    assert saved_stops([saved]) == [0, *(point.epoch for point in saved.checkpoints), 8]
    for epoch in saved_stops([saved]):
        assert torch.equal(past.frame_at(epoch).model.components(), weights[epoch])
