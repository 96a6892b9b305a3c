from dataclasses import replace

import numpy as np
import pytest

from rbmcore import load_dataset
from rbmcore.errors import InputError
from rbmcore.experiments.sweeps.axes import parse_axis
from rbmcore.experiments.sweeps.plan import GRID_PRESETS, Plan, fold_task, held_out_folds
from tests.saved_runs import SHELLS, tiny


@pytest.mark.parametrize(
    ("name", "text", "values"),
    [
        ("lam", "1, 0.5,1,", (0.5, 1.0)),
        ("lam", "0.1:0.3:0.1", (0.1, 0.2, 0.3)),
        ("lam", "0.01:100:log", (0.01, 0.1, 1.0, 10.0, 100.0)),
        ("dip", "10:50", (10, 20, 30, 40, 50)),
        ("k1", "1:3", (1, 2, 3)),
        ("centre", "true,false", (False, True)),
        ("graph_space", "input,hidden", ("hidden", "input")),
    ],
)
def test_values_are_read_and_written_back(name, text, values):
    axis = parse_axis("mfa-rbm", name, text)
    assert axis.values == values
    assert parse_axis("mfa-rbm", name, axis.text) == axis


@pytest.mark.parametrize(
    ("vary", "options", "message"),
    [
        ({}, {}, "Nothing is swept"),
        ({"lam": ""}, {}, "needs from 1"),
        ({"lam": "-1,2"}, {}, "lam must be"),
        ({"lam": "5:1"}, {}, "rising range"),
        ({"lam": "0:1:log"}, {}, "above 0"),
        ({"lam": "0:1:0"}, {}, "step of lam"),
        ({"lam": "0:1:1e-9"}, {}, "step of lam"),
        ({"dip": "1:5:0.5"}, {}, "whole number"),
        ({"temperature": "1,2"}, {}, "does not use"),
        ({"seed": "1,2"}, {}, "--seeds"),
        ({"dip": "1:999:1", "k2": "1:999:1"}, {}, "10000 trials"),
        ({"lam": "1"}, {"folds": 0}, "folds"),
        ({"lam": "1"}, {"search": "random"}, "grid or tpe"),
    ],
)
def test_a_bad_plan_says_what_is_wrong(digits, vary, options, message):
    with pytest.raises(InputError, match=message):
        Plan.of(tiny(digits), vary, **options)


def test_a_plan_that_the_data_or_the_memory_cannot_bear_is_refused(digits, monkeypatch):
    shells = load_dataset(SHELLS)
    with pytest.raises(InputError, match="too few for 20 folds"):
        Plan.of(tiny(shells), {"lam": "1"}, folds=20).check(shells)
    monkeypatch.setenv("RBMCORE_MEMORY_MB", "50")
    with pytest.raises(InputError, match="over the limit"):
        Plan.of(tiny(digits), {"n_hidden": "10,20000"}).check(digits)


@pytest.mark.parametrize("folds", [2, 5, 7])
def test_folds_are_stratified_and_hold_out_every_row_once(digits, folds):
    numbered = replace(digits, x_train=np.arange(len(digits.y_train), dtype=np.float32)[:, None])
    settings = Plan.of(tiny(digits, n_train=0), {"lam": "1"}, folds=folds).settings({})
    everyone, held = [*range(len(digits.y_train))], []
    for fold in range(folds):
        task = fold_task(numbered, settings, fold, folds)
        held += task.validation.x[:, 0].tolist()
        assert sorted(task.train.x[:, 0].tolist() + task.validation.x[:, 0].tolist()) == everyone
        assert np.abs(np.bincount(task.validation.y) - np.bincount(digits.y_train) / folds).max() < 2
    assert sorted(held) == everyone


@pytest.mark.parametrize(
    ("name", "method", "points"), [("xie-lam", "fda-rbm", 11), ("xie-k2", "mfa-rbm", 31)]
)
def test_xies_grids_have_the_papers_size(digits, name, method, points):
    base, preset = tiny(digits, method, epochs=40), GRID_PRESETS[name]
    plan = Plan.of(base, preset.vary(base), folds=preset.folds)
    assert (plan.axes[0].values, plan.n_trials, plan.folds) == (tuple(range(20, 40)), 20 * points, 5)


def test_folds_keep_groups_whole_and_need_enough_of_them(digits):
    groups = np.random.default_rng(0).integers(0, 200, 1797)
    plan = Plan.of(tiny(digits), {"lam": "1"}, folds=4)
    folds = held_out_folds(replace(digits, groups=groups), plan.settings({}), 4)
    assert sorted(np.concatenate(folds)) == [*range(1438)]
    assert sum(len(set(groups[fold])) for fold in folds) == len(set(groups[:1438]))
    groups[np.flatnonzero(digits.y_train == 7)] = 200
    with pytest.raises(InputError, match="'7' has 1 groups"):
        plan.check(replace(digits, groups=groups))
