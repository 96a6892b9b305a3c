import numpy as np
import pytest
import torch
from sklearn.neighbors import KNeighborsClassifier

from rbmcore.errors import InputError
from rbmcore.models.random_streams import RandomStreams
from rbmcore.training import monitor, scoring
from rbmcore.training.group import RunGroup
from rbmcore.training.presets import resolve
from rbmcore.training.run import Run, best_point


def new_run(data, method="mfa-rbm", **changes):
    small = {"n_relevant": 4} if method == "hybrid" else {"n_hidden": 20, "dip": 2}
    return Run(data, resolve(data, method, **{"epochs": 4, "n_train": 300} | small | changes))


def weights(run):
    return run.model.components()


@pytest.mark.parametrize("method", ["mfa-rbm", "hybrid"])
def test_measuring_does_not_change_the_result(digits, method):
    watched = new_run(digits, method).train()
    assert weights(watched).equal(weights(new_run(digits, method).train(measure=False)))
    assert [point["epoch"] for point in watched.history if "accuracy" in point] == [0, 1, 2, 3, 4]
    assert watched.history[-1]["accuracy"] == pytest.approx(watched.validation_accuracy(), abs=0.005)


def test_training_and_validation_rows_are_apart(digits):
    task = new_run(digits).split.task
    assert (len(task.train.y), len(task.validation.y)) == (300, 288)
    assert torch.cdist(task.train.x, task.validation.x).min() > 0.01
    assert set(task.train.y.bincount().tolist()) <= {29, 30, 31}


def test_too_few_rows_for_the_classes_are_refused(digits):
    with pytest.raises(InputError, match="each of the 10 classes needs a row"):
        new_run(digits, n_train=5)


def test_the_twin_is_the_plain_rbm_under_the_same_steering(digits):
    group = RunGroup(new_run(digits))
    plain = Run(digits, resolve(digits, "rbm", epochs=4, n_train=300, n_hidden=20))
    for _ in range(4):
        group.advance()
    group.enter({"twin": {"lam": 0.0}})  # late, so it has to catch up
    group.change({"lam": 2.0, "learning_rate": 0.1})
    plain.advance(4)
    plain.trainer.change({"learning_rate": 0.1})
    while group.lagging or not group.run.trainer.done:
        group.advance()
    assert weights(group.twins["twin"]).equal(weights(plain.train()))
    assert not weights(group.run).equal(weights(plain))
    assert group.twins["twin"].is_measured


def test_a_twin_that_is_a_batch_behind_is_steered_and_not_restarted(digits):
    group = RunGroup(new_run(digits, dip=0))  # so that they share no epochs
    group.enter({"twin": {"lam": 0.0}})
    for _ in range(5):
        group.advance()
    twin = group.lagging
    group.change({"learning_rate": 0.1})
    group.advance()
    assert group.twins["twin"] is twin
    assert twin.trainer.events == group.run.trainer.events


def test_further_counts_from_the_present_when_the_plan_was_cut(digits):
    trainer = new_run(digits).train(measure=False).trainer
    trainer.change({"epochs": 1})
    assert trainer.further(2) == {"epochs": 6}


def test_the_hybrids_twin_shares_its_random_numbers(digits):
    run = new_run(digits, "hybrid", device="cpu")
    twin = run.twin()
    assert weights(twin).equal(weights(run)[:40])
    ours, theirs = (one.train(measure=False).trainer.random.state()["host"] for one in (run, twin))
    assert all(ours[stream] == theirs[stream] for stream in ("h", "y"))


def test_best_is_the_first_highest_whole_epoch():
    history = [{"epoch": e, "accuracy": a} for e, a in [(0.0, 0.1), (1.0, 0.8), (1.5, 0.9), (2.0, 0.8)]]
    assert best_point([*history, {"epoch": 3.0}])["epoch"] == 1


def test_large_data_are_measured_on_a_subsample_and_scored_in_full(digits, monkeypatch):
    monkeypatch.setattr(monitor, "REFERENCE_ROWS", 20)
    run = new_run(digits).train()
    assert run.monitor.is_subsample
    assert run.final_scores()["validation"] > run.history[-1]["accuracy"] + 0.05


def test_nearest_rows_in_blocks_are_scikit_learns(monkeypatch):
    monkeypatch.setattr(scoring, "BLOCK", 7)
    reference, queries = RandomStreams(0).normal("r", (50, 4)), RandomStreams(0).normal("q", (30, 4))
    theirs = KNeighborsClassifier(1).fit(reference, np.arange(50) % 2).kneighbors(queries)[1][:, 0]
    assert scoring.nearest_rows(reference, queries).tolist() == theirs.tolist()
    assert scoring.quick_nearest_rows(reference, queries).tolist() == theirs.tolist()


@pytest.mark.parametrize("block", [1, 100])
def test_a_tie_goes_to_the_first_row_despite_rounding(monkeypatch, block):
    monkeypatch.setattr(scoring, "BLOCK", block)
    for reference in ([[0.9], [0.1], [0.3]], [[0.9], [0.3], [0.1]]):
        assert scoring.nearest_rows(torch.tensor(reference), torch.tensor([[0.2]])).item() == 1


def test_scatter_splits_the_variance():
    features, y = torch.tensor([[0.0, 0], [0, 2], [4, 0], [4, 2]]), torch.tensor([0, 0, 2, 2])
    assert [part.tolist() for part in scoring.unit_scatter(features, y, 3)] == [[0, 1], [4, 0]]


def test_the_map_does_not_flip_between_frames(digits):
    features = torch.from_numpy(digits.x_test)
    first = monitor.steady_map(features, None)
    for previous in (first, -first, first[:, ::-1].copy()):
        moved = monitor.steady_map(features + RandomStreams(0).normal("n", features.shape) / 100, previous)
        assert np.abs(moved - previous).mean() < 0.15


def test_runs_share_their_rows_only_when_dealt_the_same(digits):
    one, same, other = (Run(digits, resolve(digits, "rbm", seed=seed)).split.task for seed in (0, 0, 1))
    assert one.train.x is same.train.x
    assert not one.train.x.equal(other.train.x)
