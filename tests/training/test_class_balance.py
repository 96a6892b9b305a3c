"""Balanced accuracy, recalls and the warning of lopsided classes, wherever final scores are given."""

import json

import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score, recall_score

from rbmcore import load_dataset
from rbmcore.live.frame import Frame
from rbmcore.stage.carryover import Carryover
from rbmcore.stage.lab_view import LabView
from rbmcore.store import RunStore
from rbmcore.training.class_balance import lopsided_warning, recalls_note
from rbmcore.training.settings import Settings
from tests.visiting import visit


@pytest.fixture
def lopsided(tmp_path):
    y = np.repeat(["common", "rare"], [360, 40])
    x = np.random.default_rng(0).normal(size=(400, 3)) + (y == "rare")[:, None]
    np.savez(tmp_path / "lopsided.npz", x=x, y=y)
    return tmp_path / "lopsided.npz"


def test_train_and_the_saved_run_give_recalls_and_name_the_additions(cli, lopsided):
    command = ("train", "--dataset", lopsided, "--method", "hybrid", "--set", "epochs=3")
    result = json.loads(cli(*command, "--json").out)
    run = RunStore().load(result["run"])
    for name, (x, y) in (("test", run.split.test), ("validation", run.split.task.validation)):
        recalls = dict(zip(("common", "rare"), recall_score(y, run.predict(x), average=None), strict=True))
        assert result[f"{name}_recall"] == pytest.approx(recalls)
        assert result[f"{name}_balanced_accuracy"] == pytest.approx(
            balanced_accuracy_score(y, run.predict(x))
        )
    assert result["test_balanced_accuracy"] < result["test_accuracy"]
    assert result["not_in_papers"]["alpha"] == 100 and "common scores 90.0 %" in result["warning"]
    shown = json.loads(cli("runs", "show", result["run"], "--json").out)
    assert all(shown[key] == result[key] for key in ("test_recall", "not_in_papers"))

    outcome = cli(*command, "--no-keep")
    assert f"balanced: {result['test_balanced_accuracy']:.2%}; recall by class: common at" in outcome.out
    assert "Not in the papers: discriminative term (alpha=100)" in outcome.out
    assert "--set balance_classes=true" in outcome.err
    story = " ".join(line.value for line in visit("runs", run=result["run"]).caption)
    assert "Balanced test accuracy" in story and "discriminative term" in story
    status = LabView().status(Frame.of(run, final=run.final_scores()), Carryover())
    ours, (recalls,) = status.badge, status.notes
    assert "α = 100" in ours and f"rare at {100 * result['validation_recall']['rare']:.1f} %" in recalls


def test_classes_of_like_size_get_no_warning(tmp_path):
    np.savez(tmp_path / "even.npz", x=np.random.default_rng(0).normal(size=(90, 2)), y=np.arange(90) % 3 > 0)
    assert lopsided_warning(load_dataset(tmp_path / "even.npz"), Settings("rbm")) is None


def test_of_many_classes_the_worst_are_named():
    note = recalls_note({f"c{number}": 1 - number / 100 for number in range(100)})
    assert note.startswith("lowest recalls by class: c99 at 1.0 %") and "c0" not in note
