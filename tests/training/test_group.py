import threading
from itertools import pairwise

import pytest

from rbmcore import load_dataset
from rbmcore.training import group as group_module
from rbmcore.training.group import RunGroup, scheduled_epochs
from rbmcore.training.presets import resolve
from rbmcore.training.run import Run
from tests.saved_runs import same_weights, tiny


def test_the_opening_demo_and_its_twin_get_25_neighbour_scores_with_no_time_to_spare(digits, monkeypatch):
    monkeypatch.setattr(group_module, "SHARE_BESIDE_A_CLASSIFIER", 1e-9)
    epochs = resolve(load_dataset("mnist-5k"), "hybrid", "lecture").epochs
    small = {"n_train": 50, "n_relevant": 2, "n_irrelevant": 4, "patience": 0}
    group = RunGroup(Run(digits, resolve(digits, "hybrid", epochs=epochs, **small)))
    group.measure()
    group.enter({"twin": {"n_irrelevant": 0}})
    while group.lagging or not group.run.trainer.done:
        group.advance()
    own, twin = (
        [point["epoch"] for point in run.history if "nn_relevant" in point]
        for run in (group.run, group.twins["twin"])
    )
    assert own == twin
    assert 25 <= len(own) < 0.6 * epochs
    assert (own[:10], own[-1]) == ([*range(10)], epochs)
    assert max(after - before for before, after in pairwise(own)) <= epochs / 12


def test_the_schedule_is_dense_again_after_a_milestone_and_keeps_to_the_plan():
    assert {900, 901, 902, 903} <= scheduled_epochs(1000, [900])
    assert scheduled_epochs(3, [2, 60]) == {0, 1, 2, 3}


def with_twin(data):
    group = RunGroup(Run(data, tiny(data, "mfa-rbm", device="cpu", dip=0)))  # so that they share no epochs
    group.enter({"twin": {"lam": 0.0}})
    return group, group.twins["twin"]


def test_a_parallel_twin_trains_at_the_same_time_and_stops_at_the_end_of_the_epoch(digits, monkeypatch):
    group, twin = with_twin(digits)
    both = threading.Barrier(2, timeout=30)
    for run in (group.run, twin):
        monkeypatch.setattr(run.trainer.learner, "update", lambda *_: both.wait())
    group.advance(parallel_batches=1000)
    assert group.run.trainer.epoch == twin.trainer.epoch == 1


def test_a_parallel_twin_follows_steering_and_a_failure(digits, monkeypatch):
    group, twin = with_twin(digits)
    group.advance(parallel_batches=1)
    group.change({"learning_rate": 0.02})
    group.advance(parallel_batches=1000)
    with monkeypatch.context() as broken:
        broken.setattr(group.run.trainer.learner, "health_check", lambda *_: "It failed.")
        group.advance(parallel_batches=1000)
    assert (group.run.trainer.epoch, twin.trainer.epoch) == (1, 2)
    group.change({"learning_rate": 0.01})
    while group.lagging or not group.run.trainer.done:
        group.advance(parallel_batches=2)
    assert same_weights(group.twins["twin"], group.run.twin().train(measure=False))


def test_an_error_in_a_parallel_twin_is_raised(digits, monkeypatch):
    group, twin = with_twin(digits)
    monkeypatch.setattr(twin.trainer.learner, "update", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        group.advance(parallel_batches=2)
