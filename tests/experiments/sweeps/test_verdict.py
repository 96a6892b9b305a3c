from dataclasses import replace

import numpy as np
import pytest

from rbmcore.errors import InputError
from rbmcore.experiments.sweeps.driver import run_sweep
from rbmcore.experiments.sweeps.plan import Plan
from rbmcore.experiments.sweeps.repeat import repeat_plan, twin_settings
from rbmcore.experiments.sweeps.sweep import Sweep
from rbmcore.experiments.sweeps.trials import Trial, best_trial
from rbmcore.experiments.sweeps.verdict import standings, verdict
from rbmcore.training.paired import ROWS_ONLY
from rbmcore.training.run import Run
from rbmcore.training.settings import Settings
from rbmcore.viz import sweep_charts
from tests.saved_runs import swept, tiny


def accuracy(data, settings):
    return Run(data, settings).train(measure=False).validation_accuracy()


def test_the_best_trial_is_set_against_its_own_twin_and_the_raw_inputs(digits):
    sweep = swept(digits, {"n_train": "60,150"})
    best = best_trial(sweep.trials())
    settings = sweep.plan.settings(best.params)
    run = Run(digits, settings).train(measure=False)
    x, y = run.split.task.validation
    assert best.row_hits.tolist() == (run.predict(x) == y).tolist()
    assert {title: one.score for title, one in Sweep(sweep.folder).baselines().items()} == {
        "Control, λ = 0": accuracy(digits, settings.changed({"lam": 0})),
        "Raw inputs, 1-NN": accuracy(digits, replace(settings, method="nn")),
    }
    first, control, raw, coverage = verdict(
        sweep.plan, standings(sweep.plan, sweep.trials()), sweep.baselines()
    )
    assert first.startswith("training rows 150 against") and first.endswith(": better.")
    assert ("control" in control, "raw inputs" in raw, coverage) == (True, True, ROWS_ONLY)


def test_a_repeat_trains_just_the_given_settings_on_new_seeds(digits):
    first = tiny(digits, epochs=5, seed=3)
    candidates = [first, first.changed({"lam": 5, "k1": 1}), twin_settings(first, digits), first]
    sweep = Sweep(Sweep.create(digits, repeat_plan(candidates)).folder)
    run_sweep(sweep, workers=1)
    trials = {(trial.params["lam"], trial.params["k1"]): trial for trial in sweep.trials()}
    assert trials.keys() == {(0.5, 5), (5, 1), (0, 5)}
    assert trials[5, 1].scores == [accuracy(digits, candidates[1].changed({"seed": s})) for s in range(4, 9)]
    assert "5 seeds" in verdict(sweep.plan, standings(sweep.plan, sweep.trials()), sweep.baselines())[-1]
    with pytest.raises(InputError, match="different methods"):
        repeat_plan([first, tiny(digits, "rbm")])


def test_noise_is_marked_as_ties_and_takes_no_colour():
    plan, rng = Plan.of(Settings("mfa-rbm"), {"lam": "1,2,3,4", "k1": "1,2,3"}), np.random.default_rng(0)
    difficulty, trials = rng.beta(1.2, 0.2, 400), []
    for number, params in enumerate(plan.grid()):
        hits = rng.random(400) < (difficulty if number else 0.5)
        packed = np.packbits(hits).tobytes().hex()
        trials.append(Trial(number, params, "complete", [hits.mean()], 400, [], 0, None, None, packed))
    found = standings(plan, trials)
    assert [found.ties(trial) for trial in trials] == [False] + [True] * 11
    figure = sweep_charts.overview(sweep_charts.SweepResults(plan, trials, found, {}, trials[0])).figure
    assert sorted(text[0] for text in figure.data[1].text)[1:] == ["≈"] * 10 + ["★"]
    scale, scores = figure.layout.coloraxis, [100 * trial.score for trial in trials[1:]]
    assert np.ptp(scores) > 2 and scale.colorscale[1][1] == scale.colorscale[2][1]
    assert (min(scores) - scale.cmin) / (scale.cmax - scale.cmin) >= scale.colorscale[1][0]
