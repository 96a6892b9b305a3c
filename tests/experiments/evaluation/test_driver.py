import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from rbmcore import load_dataset
from rbmcore.errors import InputError
from rbmcore.experiments import launch, workers
from rbmcore.experiments.evaluation import fits, rivals, splits
from rbmcore.experiments.evaluation.driver import evaluate, run_evaluation
from rbmcore.experiments.evaluation.fits import EvaluationWorker
from rbmcore.experiments.evaluation.plan import TITLES, Case, EvaluationPlan
from rbmcore.experiments.evaluation.report import report_of
from rbmcore.experiments.evaluation.stored import Evaluation
from rbmcore.experiments.evaluation.time_left import seconds_left
from rbmcore.experiments.sweeps.sweep import scan_sweeps
from rbmcore.training.methods import METHODS
from tests.saved_runs import SHELLS

QUICK = ["epochs=2", "n_train=150"]


def untimed(results):
    return [replace(result, seconds=0, tuning_seconds=0) for result in results]


def test_every_method_is_evaluated_on_own_data(monkeypatch):
    monkeypatch.setattr(rivals, "MLP_EPOCHS", 3)
    data, plan = load_dataset(SHELLS), EvaluationPlan.of(",".join(TITLES), "9", ["epochs=2"], repeats=1)
    run_evaluation(evaluation := Evaluation.create(data, plan), workers=1)
    report = report_of(evaluation)
    assert [(row["method"], row["fits"]) for row in report["results"]] == [(name, 1) for name in TITLES]
    users = [row["method"] for row in report["results"] if row["unlabelled"]]
    assert users == [name for name, method in METHODS.items() if "use_unlabelled" in str(method.settings)]
    assert {each["verdict"] for each in report["differences"]} == {"cannot tell"}
    assert "Classification RBM: the model itself" in report["notes"]["Not in the papers"]
    assert scan_sweeps() == ([], {})


def test_all_get_the_same_rows_and_a_rival_scores_as_scikit_learn_does(digits, monkeypatch):
    seen, tune, run = [], fits.tune, fits.Run
    monkeypatch.setattr(fits, "tune", lambda rival, x, *more: seen.append(x) or tune(rival, x, *more))
    monkeypatch.setattr(fits, "Run", lambda *given: seen.append(run(*given)) or seen[-1])
    report = evaluate(digits, "rbm,svm", "40", assignments=QUICK, repeats=2)
    ours, theirs = [each.split.task for each in seen[::2]], seen[1::2]
    assert all(np.array_equal(task.train.x, x) for task, x in zip(ours, theirs, strict=True))
    assert not np.array_equal(*theirs)
    assert (len(ours[0].train.y), len(ours[0].unlabelled), ours[0].validation) == (40, 110, None)

    rows, last = splits.repeat_data(digits, 1, 40, 150), report["fits"][-1]
    gamma = last["settings"]["gamma_factor"] / (64 * rows.x_train.var())
    svm = SVC(C=last["settings"]["C"], gamma=gamma).fit(rows.x_train, rows.y_train)
    assert last["accuracy"] == svm.score(rows.x_test, rows.y_test)
    assert last["balanced_accuracy"] == balanced_accuracy_score(rows.y_test, svm.predict(rows.x_test))
    scores = np.reshape([fit["accuracy"] for fit in report["fits"]], (2, 2))
    row = report["results"][0]
    assert (row["accuracy"], row["accuracy_sd"]) == pytest.approx(
        (scores[:, 0].mean(), scores[:, 0].std(ddof=1))
    )
    paired = scores[:, 0] - scores[:, 1]
    reach = 12.7062 * paired.std(ddof=1) * np.sqrt(1 / 2 + 359 / 1438)
    assert row["difference"]["high"] == pytest.approx(paired.mean() + reach, abs=1e-5)


@pytest.mark.parametrize("method", ["hybrid", "mfa-hybrid", "mfa-rbm", "logistic"])
def test_hidden_labels_change_nothing_and_test_labels_choose_nothing(digits, monkeypatch, method):
    plan = EvaluationPlan.of(
        "hybrid,mfa-hybrid,mfa-rbm,logistic", "40", [*QUICK, "dip=0", "finetune_epochs=1"]
    )
    _, hidden, test = dealing = splits.dealt(digits, 0, 40, 150)
    monkeypatch.setattr(splits, "dealt", lambda *given: dealing)

    def fitted(wrong):
        y = splits.pooled_labels(digits)
        y[wrong] = (y[wrong] + 1) % 10
        data = replace(digits, y_train=y[:1438], y_test=y[1438:])
        return untimed([EvaluationWorker(data, plan).work(Case(method, 40, 0))])[0]

    true, misled = fitted([]), fitted(test)
    assert fitted(hidden) == true
    assert misled.settings == true.settings and misled.accuracy != true.accuracy


def test_tuning_finds_what_the_default_misses():
    x = np.linspace(0, 1, 120, dtype=np.float32)[:, None]
    y = (x[:, 0] * 6).astype(np.int64) % 2
    assert rivals.tune(rivals.RIVALS["svm"], x, y, 0, "accuracy", lambda: None)["gamma_factor"] == 3


def test_ctrl_c_in_an_mlp_is_not_a_result(digits, monkeypatch):
    def interrupted(*given):
        raise KeyboardInterrupt

    monkeypatch.setattr(MLPClassifier, "_backprop", interrupted)
    with pytest.raises(KeyboardInterrupt):
        evaluate(digits, "mlp", "20")


def test_a_cancelled_evaluation_resumes_to_the_unbroken_results(digits, monkeypatch):
    plan = EvaluationPlan.of("hybrid,logistic", "20", QUICK, repeats=3)
    whole, broken = (Evaluation.create(digits, plan) for _ in range(2))
    run_evaluation(whole, workers=1)
    run_evaluation(broken, workers=1, report=lambda done, _: done == 3 and broken.cancel())
    before, report = broken.results(), report_of(broken)
    assert (report["status"], report["notes"]["Unfinished"]) == ("cancelled", "3 of 6 fits are done.")
    broken.uncancel()
    monkeypatch.setattr(launch, "NICENESS", 0)
    monkeypatch.setattr("sys.argv", ["launch", str(broken.folder), "--workers=1"])
    launch._main()  # as the page's process does
    assert broken.results()[:3] == before
    assert untimed(broken.results()) == untimed(whole.results())


def test_long_fits_get_a_process_that_a_cancel_can_kill(digits, monkeypatch):
    monkeypatch.setattr(workers, "_in_processes", lambda worker, count: "a process")
    monkeypatch.setattr(fits, "INTERRUPTIBLE_VALUES", 1000)
    assert (
        workers.open_workers(EvaluationWorker(digits, EvaluationPlan(("svm",))), 1, None, print)
        == "a process"
    )


def test_failed_fits_are_counted_and_left_out_of_the_pairs(digits, monkeypatch):
    settings = EvaluationPlan.settings
    monkeypatch.setattr(
        EvaluationPlan,
        "settings",
        lambda plan, rows, method, repeat=0: settings(plan, rows, method, repeat).changed(
            {"learning_rate": 100} if (method, repeat) == ("rbm", 1) else {}
        ),
    )
    report = evaluate(
        digits, "rbm,nn", assignments=["epochs=6", "n_train=150"], repeats=3, score="balanced-accuracy"
    )
    row, scores = report["results"][0], [fit["balanced_accuracy"] for fit in report["fits"]]
    assert (report["status"], row["fits"], row["failed"]) == ("finished", 2, 1)
    assert report["differences"][0]["mean"] == pytest.approx(
        (scores[0] - scores[1] + scores[4] - scores[5]) / 2
    )
    assert report["verdicts"][0] == "Plain RBM failed in 1 of 3 repeats."
    assert "Lower the learning rate" in report["notes"]["Failures"]


def test_one_label_a_class_leaves_a_rival_untuned_and_says_so(digits):
    assert "nothing to validate on" in evaluate(digits, "svm", "10", repeats=1)["notes"]["Tuning"]


def test_damaged_and_newer_records_are_named(digits):
    evaluation = Evaluation.create(digits, EvaluationPlan(("nn",)))
    record = json.loads((path := evaluation.folder / "evaluation.json").read_text())
    for change, message in (({"format": 3}, "newer"), ({"plan": {"methods": ["gone"]}}, "damaged")):
        path.write_text(json.dumps(record | change))
        with pytest.raises(InputError, match=message):
            Evaluation(evaluation.folder)


def test_presets_and_changes_go_to_the_methods_that_have_them():
    data = load_dataset("mnist-5k")
    plan = EvaluationPlan.of(
        "hybrid,mfa-rbm,svm", "", ["hybrid.epochs=7", "epochs=3", "lam=2"], preset="few-labels"
    )
    hybrid, mfa = (plan.settings(data, method, 2) for method in plan.ours)
    assert (hybrid.epochs, mfa.epochs, mfa.lam, plan.preset_of(data, "hybrid")) == (7, 3, 2, "few-labels")
    assert {(each.n_labelled, each.n_train, each.validation, each.seed) for each in (hybrid, mfa)} == {
        (0, 0, 0, 2)
    }


def test_the_time_left_follows_each_methods_finished_fits():
    plan = EvaluationPlan.of("hybrid,svm", repeats=3)
    hybrid = fits.Result("hybrid", 0, 0, 10, 8, 0, 2, seconds=10)
    svm = replace(hybrid, method="svm", seconds=1, tuning_seconds=3)
    assert seconds_left(plan, [hybrid], 1) is None
    assert [seconds_left(plan, [hybrid, svm], workers) for workers in (1, 2, 8)] == [28, 14, 10]


def test_given_test_rows_are_kept_but_format_1_goes_on_pooling_them(tmp_path):
    x, y = np.random.default_rng(0).normal(size=(80, 3)), np.arange(80) % 2
    x[:, 0] += 9 * y
    x[60:, 1] += 9
    y[60:] = 1 - y[60:]  # the test rows come from elsewhere, and only pooling can learn them
    np.savez(tmp_path / "shifted.npz", x_train=x[:60], y_train=y[:60], x_test=x[60:], y_test=y[60:])
    data = load_dataset(tmp_path / "shifted.npz")
    report = evaluate(data, "nn,pca", repeats=2)
    assert all(fit["n_test"] == 20 and fit["accuracy"] <= 0.5 for fit in report["fits"])
    assert (report["same_test_rows"], report["differences"][0]["verdict"]) == (True, "within the noise")

    folder = Evaluation.create(data, EvaluationPlan(("nn",), repeats=1)).folder
    record = json.loads((folder / "evaluation.json").read_text())
    del record["plan"]["rules_of_format_1"]
    (folder / "evaluation.json").write_text(json.dumps(record | {"format": 1}))
    run_evaluation(stored := Evaluation(folder), workers=1)
    assert stored.results()[0].accuracy > 0.8


def test_lopsided_classes_are_weighed_by_every_method_that_can(tmp_path, monkeypatch):
    monkeypatch.setattr(rivals, "MLP_EPOCHS", 3)
    y = (np.arange(100) < 10).astype(int)
    np.savez(tmp_path / "rare.npz", x=np.random.default_rng(0).normal(y[:, None], 1, (100, 3)), y=y)
    report = evaluate(
        load_dataset(tmp_path / "rare.npz"), "hybrid,mlp,nn", assignments=["epochs=2"], repeats=1
    )
    hybrid, mlp, _ = (fit["settings"] for fit in report["fits"])
    assert (report["score"], hybrid["balance_classes"]) == ("balanced_accuracy", True)
    assert "class_weight" in mlp and "not weighted in 1-NN" in report["notes"]["Tuning"]
