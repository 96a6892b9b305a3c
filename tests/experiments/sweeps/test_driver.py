import errno
import itertools
import json
import os
import sqlite3
from contextlib import closing

import optuna
import pytest

from rbmcore.errors import InputError
from rbmcore.experiments.sweeps import fits, models
from rbmcore.experiments.sweeps.choice import choose
from rbmcore.experiments.sweeps.cost import estimate
from rbmcore.experiments.sweeps.driver import run_sweep
from rbmcore.experiments.sweeps.plan import Plan
from rbmcore.experiments.sweeps.sweep import Sweep, delete_sweep, scan_sweeps
from rbmcore.experiments.sweeps.trials import best_trial, importances
from rbmcore.store import RunStore
from rbmcore.training import devices, shared_prefix
from rbmcore.training.run import Run
from tests.saved_runs import results, same_weights, swept, tiny

GRID = {"lam": "0,0.5,5", "dip": "3,6"}


@pytest.mark.parametrize(
    ("method", "vary"),
    [
        ("fda-rbm", {"lam": "0,50", "dip": "0,5,9"}),
        ("mfa-hybrid", {"mu": "0,30", "lam": "0,0.1", "dip": "3,6"}),
        ("hkmfa-rbm", {"k1": "1,4", "k2": "0,9", "learning_rate": "0.01,0.05"}),
    ],
)
def test_trials_that_share_epochs_end_at_the_weights_of_a_run_trained_alone(digits, method, vary):
    sweep, store = swept(digits, vary, base=tiny(digits, method, rate_decay=0.5)), RunStore()
    for trial in sweep.trials():
        alone = Run(digits, sweep.plan.base.changed(trial.params)).train(measure=False)
        assert trial.score == alone.validation_accuracy()
        assert same_weights(store.load(models.keep_trial(sweep, trial, store)), alone)


def test_sharing_saves_the_epochs_that_the_estimate_says_and_changes_no_result(digits):
    shared, alone = (swept(digits, GRID, folds=2, share=share) for share in (True, False))
    assert results(shared) == results(alone)
    cost = estimate(digits, shared.plan, 1)
    assert sum(trial.epochs_trained for trial in shared.trials()) == cost.epochs == 2 * (8 + 2 * 5 + 2 * 2)
    assert sum(trial.epochs_trained for trial in alone.trials()) == cost.epochs_from_scratch == 2 * 6 * 8


def test_the_joint_model_trains_the_hybrids_epochs_once(digits):
    sweep = swept(digits, {"mu": "1,30", "k1": "1,3"}, base=tiny(digits, "mfa-hybrid", dip=5))
    assert sum(trial.epochs_trained for trial in sweep.trials()) == 5 + 4 * 3


def test_shared_starts_stay_within_their_room(digits, monkeypatch):
    expected = results(swept(digits, GRID))
    monkeypatch.setattr(shared_prefix, "CACHE_BYTES", 1)
    assert results(swept(digits, GRID)) == expected


def test_each_seed_is_an_ordinary_run(digits):
    (trial,) = swept(digits, {"temperature": "2"}, base=tiny(digits, "hybrid"), seeds=2).trials()
    runs = [Run(digits, tiny(digits, "hybrid", temperature=2, seed=seed)) for seed in (0, 1)]
    assert trial.scores == [run.train(measure=False).validation_accuracy() for run in runs]


def test_a_diverged_or_refused_trial_is_recorded_and_the_rest_go_on(digits):
    sweep = swept(digits, {"learning_rate": "0.05,100", "n_train": "5,150"})
    found = {(t.params["learning_rate"], t.params["n_train"]): t for t in sweep.trials()}
    assert [trial.state for trial in found.values()] == ["refused", "complete", "refused", "diverged"]
    assert "Lower the learning rate" in found[100, 150].failure
    assert best_trial(found.values()) is found[0.05, 150]


def test_tpe_prunes_and_its_complete_trials_equal_runs_trained_alone(digits):
    vary = {"learning_rate": "0.001:30:log", "dip": "2:6", "k1": "1,5"}
    sweep = swept(digits, vary, search="tpe", tpe_trials=18)
    trials, best = sweep.trials(), best_trial(sweep.trials())
    pruned = [trial for trial in trials if trial.state == "pruned"]
    assert len(trials) == 18
    assert pruned and all(trial.curve[-1][0] < 8 and trial.score is None for trial in pruned)
    assert best.score == Run(digits, sweep.plan.settings(best.params)).train().validation_accuracy()
    study = optuna.load_study(study_name=sweep.id, storage=f"sqlite:///{sweep.folder / 'study.db'}")
    assert (study.best_params, study.best_value) == (best.params, best.score)


def test_importances_find_the_setting_that_matters(digits):
    sweep = swept(digits, {"n_hidden": "1,3,20", "k1": "1,2"}, base=tiny(digits, epochs=1))
    assert importances(sweep.plan, sweep.trials())["n_hidden"] > 0.8


def test_a_cancelled_sweep_resumes_with_no_trial_lost_or_repeated(digits):
    sweep = Sweep.create(digits, Plan.of(tiny(digits), GRID))
    run_sweep(sweep, workers=1, report=lambda done, _: done == 2 and sweep.cancel())
    first = sweep.trials()
    assert (len(first), sweep.status(2)) == (2, "cancelled")
    sweep.uncancel()
    run_sweep(resumed := Sweep(sweep.folder), workers=1)
    assert (resumed.trials()[:2], len(resumed.trials())) == (first, 6)
    assert results(resumed) == results(swept(digits, GRID))


@pytest.mark.filterwarnings("error::UserWarning")
def test_tpe_that_is_killed_again_and_again_equals_an_unbroken_sweep(digits, monkeypatch):
    base, vary = tiny(digits, "rbm", epochs=3), {"learning_rate": "0.001,0.01,0.1,1", "n_hidden": "1,2,4,12"}
    whole = swept(digits, vary, base=base, search="tpe", tpe_trials=14)
    assert any(t.state == "pruned" for t in whole.trials()) and any(
        not t.epochs_trained for t in whole.trials()
    )
    sweep, calls, work = Sweep.create(digits, whole.plan), itertools.count(1), fits.TrialWorker.work

    def killed_at_times(*arguments):
        if next(calls) % 6 == 0:
            raise KeyboardInterrupt
        return work(*arguments)

    monkeypatch.setattr(fits.TrialWorker, "work", killed_at_times)
    for kills in itertools.count():
        try:
            run_sweep(Sweep(sweep.folder), workers=1)
            break
        except KeyboardInterrupt:
            assert kills < 14
    assert kills > 3
    assert sweep.trials() == whole.trials()


def test_a_sweep_that_was_planned_on_a_gpu_goes_on_without_one(digits, monkeypatch):
    monkeypatch.setattr(devices, "cuda_works", lambda: False)
    sweep = Sweep.create(digits, Plan.of(tiny(digits, device="cuda"), {"lam": "1"}))
    run_sweep(sweep, workers=1)
    assert [trial.state for trial in sweep.trials()] == ["complete"]


def test_a_full_disk_stops_the_sweep_with_a_message(digits, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    sweep = Sweep.create(digits, Plan.of(tiny(digits), {"lam": "1,2"}))
    with monkeypatch.context() as patch, pytest.raises(InputError, match="No space left"):
        run_sweep(sweep, workers=1, report=lambda done, _: done and patch.setattr(os, "fsync", full))
    run_sweep(sweep, workers=1)
    assert [trial.params["lam"] for trial in sweep.trials()] == [1, 2]


def test_the_test_rows_are_scored_once_for_the_chosen_trial_only(digits, monkeypatch):
    scored, score, predict = [], Run.test_accuracy, Run.predict

    def noting(run, x):
        if x is run.split.test.x and run not in scored:
            scored.append(run)
        return predict(run, x)

    monkeypatch.setattr(Run, "predict", noting)
    sweep = swept(digits, {"lam": "1,2"})
    one, other = sweep.trials()
    assert (scored, sweep.choice, len(fits.TrialWorker(digits).data.x_test)) == ([], None, 0)
    for _ in range(2):
        choose(sweep, other, RunStore())
    with pytest.raises(InputError, match="already scored, for trial 1"):
        choose(sweep, one, RunStore())
    assert len(scored) == 1
    expected = Run(digits, tiny(digits, lam=2, validation=0)).train(measure=False)
    assert sweep.choice["test_accuracy"] == score(expected)
    assert same_weights(RunStore().load(sweep.choice["run"]), expected)
    assert RunStore().read(sweep.choice["run"]).history[-1]["accuracy"] == pytest.approx(
        score(expected), abs=0.01
    )


def test_a_kill_during_the_choice_leaves_no_run(digits, monkeypatch):
    sweep, epochs = swept(digits, {"lam": "1"}), iter(range(5))
    monkeypatch.setattr(sweep, "stop_if_cancelled", lambda: 1 / (4 - next(epochs)))
    with pytest.raises(ZeroDivisionError):
        choose(sweep, sweep.trials()[0], RunStore())
    assert (RunStore().list(), sweep.choice) == ([], None)


def test_the_worst_models_make_room_and_can_be_trained_again(digits, monkeypatch):
    monkeypatch.setattr(models, "MODEL_BYTES", 1)
    sweep, store = swept(digits, {"lam": "0.1,1,5"}, folds=2), RunStore()
    best = best_trial(sweep.trials())
    assert [path.name for path in sweep.folder.glob("trials/*.model.*")] == [
        f"{best.number}.model.safetensors"
    ]
    for trial in sweep.trials():
        run_id = models.keep_trial(sweep, trial, store)
        assert store.load(run_id).validation_accuracy() == trial.scores[0]
        assert models.keep_trial(sweep, trial, store) == run_id
    assert [point.epoch for point in store.read(models.keep_trial(sweep, best, store)).checkpoints] == [4]


def test_a_damaged_sweep_costs_no_other(digits):
    bad_plan, bad_study = (swept(digits, {"lam": "1"}) for _ in range(2))
    (bad_plan.folder / "sweep.json").write_text("{")
    (bad_study.folder / "study.db").write_text("not a database" * 100)
    (listed,), problems = scan_sweeps()
    assert "damaged" in problems[bad_plan.id]
    with pytest.raises(InputError, match="cannot be opened"):
        listed.trials()
    delete_sweep(bad_plan.folder)
    assert scan_sweeps()[1] == {}


def test_each_damaged_field_is_a_message(digits, cli):
    sweep = swept(digits, {"lam": "1"})
    choose(sweep, sweep.trials()[0], RunStore())
    for name in ("sweep.json", "choice.json"):
        good = json.loads((path := sweep.folder / name).read_bytes())
        spoilt = [[], *(good | {key: [1]} for key in good)]
        if "plan" in good:
            spoilt += [good | {"plan": good["plan"] | {key: 1.5}} for key in good["plan"]]
            spoilt += [good | {"created": 1e300}, good | {"data": good["data"] | {"copy": "../.."}}]
        for record in spoilt:
            path.write_text(json.dumps(record))
            assert cli("sweep", "list").status == 0
            assert "is damaged" in cli("sweep", "show", sweep.id).err, record
        path.write_text(json.dumps(good | {"format": 2}))
        assert "newer RBM Lab" in cli("sweep", "show", sweep.id).err
        path.write_text(json.dumps(good))


@pytest.mark.parametrize("search", ["grid", "tpe"])
def test_a_damaged_trial_is_trained_again(digits, cli, search):
    sweep = swept(digits, {"lam": "1,2,3"}, base=tiny(digits, epochs=1), search=search, tpe_trials=3)
    before = results(sweep)
    with closing(sqlite3.connect(sweep.folder / "study.db")) as study, study:
        spoil = "UPDATE trial_user_attributes SET value_json = json_set(value_json, ?, json(?))"
        spoil += " WHERE trial_id = ?"
        study.executemany(spoil, [("$.scores", "[]", 1), ("$.curve", '"x"', 2)])
    assert "1 of 3" in cli("sweep", "list").out
    run_sweep(resumed := Sweep(sweep.folder), workers=1)
    assert [trial.number for trial in resumed.trials()] == [2, 3, 4]
    assert all(models.trial_filters(resumed, t) for t in resumed.trials() if t.epochs_trained)
    assert search == "tpe" or results(resumed) == before


def test_tpe_trains_no_values_twice(digits):
    trials = swept(digits, {"lam": "0.1,5"}, search="tpe", tpe_trials=6).trials()
    assert len(trials) == 6
    assert sum(trial.epochs_trained > 0 for trial in trials) == len(
        {(t.params["lam"], t.score) for t in trials}
    )


@pytest.mark.parametrize("storage", [None, "sqlite:///study.db", "sqlite:///study.db?timeout=9"])
def test_a_database_stays_in_its_folder_and_is_found_from_another(digits, tmp_path, monkeypatch, storage):
    (here := tmp_path / ("a%20b #1" + "?" * (os.name == "posix"))).mkdir()
    monkeypatch.chdir(here)
    sweep = Sweep.create(digits, Plan.of(tiny(digits), {"lam": "1"}), home=here, storage=storage)
    run_sweep(sweep, workers=1)
    assert ((here if storage else sweep.folder) / "study.db").is_file()
    assert not (storage and os.name == "posix" and sweep.folder.stat().st_mode & 0o077)
    monkeypatch.chdir(tmp_path)
    assert len(Sweep(sweep.folder).trials()) == 1


def test_a_hybrid_trial_keeps_the_start_of_its_fine_tuning(digits):
    sweep, store = swept(digits, {"finetune_epochs": "2"}, base=tiny(digits, "hybrid")), RunStore()
    saved = store.read(models.keep_trial(sweep, sweep.trials()[0], store))
    assert [point.epoch for point in saved.checkpoints] == [8]


def test_the_rows_that_score_a_trial_pick_no_epoch_of_its_fine_tuning(digits):
    base = tiny(digits, "hybrid", finetune_rate=1, finetune_temperature=0.01)  # which does harm
    sweep = swept(digits, {"finetune_epochs": "0,2"}, base=base)
    without, harmed = (trial.score for trial in sweep.trials())
    stored = Plan.from_record(sweep.plan.record() | {"base": vars(base)})  # as a sweep of 0.1 has it
    assert (
        harmed < without <= Run(digits, stored.settings({"finetune_epochs": 2})).train().validation_accuracy()
    )


def test_too_few_swept_epochs_for_dip_get_a_warning(digits):
    assert "never join in" in Plan.of(tiny(digits), {"epochs": "3,20"}).advice()
