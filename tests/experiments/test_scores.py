"""Sweeps that rank their trials by another score than accuracy."""

import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score

from rbmcore import load_dataset
from rbmcore.errors import InputError
from rbmcore.experiments.evaluation.plan import EvaluationPlan
from rbmcore.experiments.evaluation.stored import Evaluation
from rbmcore.experiments.sweeps import driver, models
from rbmcore.experiments.sweeps.choice import choose
from rbmcore.experiments.sweeps.driver import run_sweep
from rbmcore.experiments.sweeps.plan import Plan
from rbmcore.experiments.sweeps.sweep import Sweep
from rbmcore.experiments.sweeps.trials import best_trial, trial_table
from rbmcore.experiments.sweeps.verdict import standings
from rbmcore.models.likelihood import pseudo_likelihood
from rbmcore.store import RunStore
from rbmcore.training.presets import resolve
from rbmcore.training.run import Run
from rbmcore.viz.sweep_charts import SweepResults, overview
from tests.saved_runs import tiny


@pytest.fixture
def data(tmp_path):
    y = np.repeat([0, 1], [270, 30])
    np.savez(tmp_path / "own.npz", x=np.random.default_rng(0).normal(size=(300, 3)) + y[:, None], y=y)
    return load_dataset(tmp_path / "own.npz")


@pytest.mark.parametrize(
    ("score", "unit", "expected"),
    [
        ("balanced-accuracy", "%", lambda run, x, y: balanced_accuracy_score(y, run.predict(x))),
        ("pseudo-likelihood", "nats", lambda run, x, y: float(pseudo_likelihood(run.model, x).mean())),
    ],
)
def test_the_score_ranks_is_stored_and_is_shown_in_its_unit(cli, monkeypatch, data, score, unit, expected):
    plan = Plan.of(resolve(data, "hybrid", epochs=3), {"learning_rate": "0.001,0.03,100"}, score=score)
    sweep = Sweep(Sweep.create(data, plan).folder)
    monkeypatch.setattr(models, "MODEL_BYTES", 0)
    run_sweep(sweep, workers=1)
    trials = sweep.trials()
    best = best_trial(trials)
    run = Run(data, plan.settings(best.params)).train(measure=False)
    assert best.score == pytest.approx(expected(run, *run.split.task.validation)) and best.spread > 0
    assert [trial.state for trial in trials] == ["complete", "complete", "diverged"]
    assert [path.name for path in sweep.folder.glob("trials/*.model.*")] == [
        f"{best.number}.model.safetensors"
    ]
    assert trial_table(plan, trials)[score.replace("-", "_")][0] == best.score

    choose(sweep, best, RunStore())
    chosen = RunStore().load(sweep.choice["run"])
    assert sweep.choice["test_score"] == pytest.approx(expected(chosen, *chosen.split.test))
    figure, out = f"{best.score * (100 if unit == '%' else 1):.2f}", cli("sweep", "show", sweep.id).out
    assert f"{figure} ±" in out and "discriminative term (alpha=100)" in out
    assert f"{figure} {unit}" in cli("sweep", "list").out
    results = SweepResults(plan, trials, standings(plan, trials), sweep.baselines(), best)
    assert f"{figure} {unit}" in overview(results).figure.to_json()


def test_a_plan_that_names_no_score_ranks_lopsided_classes_by_balanced_accuracy(data):
    plan = Plan.of(resolve(data, "pca"), {"n_components": "1,2"})
    run_sweep(sweep := Sweep.create(data, plan), workers=1)
    assert "balanced_accuracy" in trial_table(plan, sweep.trials())
    assert Evaluation.create(data, EvaluationPlan.of("pca,nn")).plan.score == "balanced-accuracy"


def test_a_plan_warns_of_misleading_scores_and_refuses_meaningless_ones(data):
    base = resolve(data, "hybrid", alpha=0)
    assert "lopsided" in Plan.of(base, {"alpha": "0,1"}, score="accuracy").warnings(data)[0]
    assert "fewer updates" in Plan.of(base, {"n_train": "50,99"}, score="balanced-accuracy").warnings(data)[0]
    assert Plan.of(base, {"alpha": "0,1"}).additions["alpha"] == "0,1"
    assert "centre" not in Plan.of(base, {"centre": "false"}).additions
    with pytest.raises(InputError, match="Choose from accuracy, balanced-accuracy"):
        Plan.of(resolve(data, "pca"), {"n_components": "1,2"}, score="pseudo-likelihood")
    with pytest.raises(InputError, match="cannot be compared"):
        Plan.of(base, {"visible": "bernoulli,gaussian"}, score="pseudo-likelihood")


def test_a_sweep_does_not_mix_two_definitions_of_the_pseudo_likelihood(digits, monkeypatch):
    sweep = Sweep.create(
        digits, Plan.of(tiny(digits, "rbm"), {"n_hidden": "2,3,4,5,6"}, score="pseudo-likelihood")
    )
    with monkeypatch.context() as earlier:
        earlier.setattr(driver, "ROUNDS_ROWS", "something else")
        driver.run_sweep(sweep, workers=1, report=lambda done, workers: done == 1 and sweep.cancel())
    with pytest.raises(InputError, match="earlier definition"):
        driver.run_sweep(sweep, workers=1)
