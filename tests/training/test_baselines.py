import json
from unittest import mock

import numpy as np
import pytest
import torch

from benchmarks.guards import random_rows
from rbmcore import load_model, load_run
from rbmcore.errors import InputError
from rbmcore.live.frame import Frame
from rbmcore.methods.linear import learner
from rbmcore.models.projections import IdentityModel
from rbmcore.store import RunStore
from rbmcore.training.presets import resolve
from rbmcore.training.run import Run
from rbmcore.viz.filters import filter_panels


@pytest.mark.parametrize(
    ("dataset", "method", "changes", "percent"),
    [
        ("pendigits", "nn", [], 85.22),
        ("pendigits", "pca", [], 89.42),
        ("pendigits", "pca", ["--set", "n_components=200"], 85.65),
        ("caltech20", "pca", [], 77.67),
        ("caltech20", "pca", ["--set", "n_components=500"], 77.75),
        ("pendigits-dyn", "nn", [], 97.74),
    ],
)
def test_the_defaults_give_the_published_figures(real_data, cli, dataset, method, changes, percent):
    outcome = cli("train", "--dataset", dataset, "--method", method, *changes, "--json")
    assert round(100 * json.loads(outcome.out)["test_accuracy"], 2) == percent


def test_a_change_of_graph_is_solved_in_one_more_step_and_survives_a_copy(digits):
    steered = Run(digits, resolve(digits, "mfa", k1=3)).train()
    assert steered.trainer.done
    steered.trainer.change({"k1": 20})
    steered = steered.copy().train()
    direct = Run(digits, resolve(digits, "mfa", k1=20)).train()
    assert [point["epoch"] for point in steered.history] == [0, 1, 2]
    assert torch.equal(steered.trainer.learner.model.components(), direct.trainer.learner.model.components())


def test_nn_scores_the_inputs_themselves(digits):
    run = Run(digits, resolve(digits, "nn")).train()
    assert run.history[-1]["accuracy"] == run.monitor.raw_accuracy


def test_more_directions_than_features_are_refused(digits):
    with pytest.raises(InputError, match="at most 64 directions"):
        Run(digits, resolve(digits, "pca", n_components=65))


@pytest.mark.parametrize(
    ("method", "changes"),
    [("pca", {}), ("fda", {}), ("mfa", {}), ("mfa", {"k2": 50}), ("hkmfa", {}), ("hkmfa", {"k2": 50})],
)
def test_the_span_of_the_rows_gives_the_direct_solution(monkeypatch, method, changes):
    data = random_rows(30, 90, 3)
    data.x_train.round(out=data.x_train)  # so that distances tie
    settings = resolve(data, method, n_components=40, validation=0, **changes)
    direct = Run(data, settings).train()
    monkeypatch.setattr(learner, "WIDE", 0)
    monkeypatch.setattr(torch.linalg, "eigh", eigh := mock.Mock(wraps=torch.linalg.eigh))
    spanned = Run(data, settings).train()
    assert max(len(call.args[0]) for call in eigh.call_args_list) == 40
    ours, theirs = spanned.model.components(), direct.model.components()
    torch.testing.assert_close(ours[:29], theirs[:29], atol=1e-4, rtol=0)  # 30 rows span 29 directions
    torch.testing.assert_close(ours.norm(dim=1), torch.ones(40))
    assert spanned.test_accuracy() == direct.test_accuracy()


@pytest.mark.parametrize("method", ["nn", "pca", "fda", "mfa"])
def test_a_wide_table_trains_is_shown_and_opens_in_little_memory(monkeypatch, cli, tmp_path, method):
    monkeypatch.setenv("RBMCORE_MEMORY_MB", "300")
    monkeypatch.setattr(IdentityModel, "components", None)  # it would take 900 MB
    rng, y = np.random.default_rng(0), np.arange(60) % 3
    x = (rng.normal(size=(60, 15_000)) + rng.normal(size=(3, 15_000))[y]).astype(np.float32)
    np.savez(file := tmp_path / "wide.npz", x=x, y=y)
    result = json.loads(cli("train", "--dataset", file, "--method", method, "--json").out)
    assert result["test_accuracy"] == 1
    export = ("runs", "export", result["run"], model := tmp_path / "model.safetensors")
    assert ("can be rebuilt" in cli(*export).err) == (method != "nn")  # so few rows span the directions
    assert cli(*export, "--with-training-rows").status == 0
    assert load_model(model).predict(x).tolist() == y.tolist()
    run = RunStore().load(result["run"])
    features = run.model.features(run.split.test.x).cpu()
    np.testing.assert_allclose(load_run(result["run"]).transform(run.data.x_test), features, atol=1e-3)
    run.measure()
    assert all(panel.mosaic for panel in filter_panels(Frame.of(run)))


def test_the_filters_of_nn_are_the_identity():
    assert (IdentityModel(torch.ones(5)).filters() == np.eye(5)).all()
