import json
from dataclasses import replace

import numpy as np
import pytest

from rbmcore.errors import InputError
from rbmcore.experiments.reproduction import runner
from rbmcore.experiments.reproduction.experiment import Job
from rbmcore.experiments.reproduction.results import Results
from rbmcore.experiments.reproduction.runner import Runner, plan_work
from rbmcore.training.run import Run

SMALL = {"n_hidden": 12, "epochs": 4, "n_train": 300}


def weights(run):
    return {"weights": run.model.components().tolist(), "filters": np.eye(3)}


def job(method, **changes):
    return Job(method, "digits", method, "default", SMALL | changes, (0, 1), {"epochs": 1}, weights)


@pytest.fixture
def results(tmp_path):
    return Results(tmp_path / "out", "toy")


@pytest.mark.parametrize("rate_decay", [0, 0.9])
def test_sharing_the_epochs_before_dip_changes_no_weight(results, rate_decay):
    jobs = [
        job("fda-rbm", dip=2, rate_decay=rate_decay),
        job("mfa-rbm", dip=3, rate_decay=rate_decay),
        job("hkmfa-rbm", dip=1, rate_decay=rate_decay),
        job("rbm", epochs=5, rate_decay=rate_decay),
    ]
    epochs = []
    shared = Runner(results, epochs.append)
    for work in plan_work(jobs, seeds=[3], device="cpu"):
        alone = Run(work.data, work.settings).train(measure=False)
        assert shared.run(work).values["weights"] == weights(alone)["weights"]
    assert len(epochs) == 4 + 2 + 4 + (5 if rate_decay else 2)


def test_an_interrupted_run_resumes_from_its_checkpoint(results, monkeypatch):
    monkeypatch.setattr(runner, "CHECKPOINT_SECONDS", 0)
    work, _ = plan_work([job("mfa-rbm", dip=1)], device="cpu")

    def interrupt(share):
        if share == 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Runner(results, interrupt).run(work)
    with monkeypatch.context() as older, pytest.raises(InputError, match="newer RBM Lab"):
        older.setattr(runner, "CHECKPOINT_FORMAT", 0)
        Runner(results).run(work)
    shares = []
    record = Runner(results, shares.append).run(work)
    assert shares == [0.75, 1]
    assert record.values["weights"] == weights(Run(work.data, work.settings).train())["weights"]
    assert not list(results.folder.glob("*.checkpoint"))


def test_only_missing_damaged_or_outdated_runs_remain(results):
    first, second = work = plan_work([job("rbm")])
    Runner(results).run(first)
    with results.path.open("a") as file:
        file.write('[]\n{"format": 1, "job": "rbm", "seed": 1, "data')
    assert Runner(results).remaining(work) == [second]
    changed = replace(first, settings=first.settings.changed({"epochs": 9}))
    assert Runner(results).remaining([changed]) == [changed]


def test_a_record_says_how_it_was_made(results, monkeypatch):
    monkeypatch.setenv("RBMCORE_COMMIT", "abc1234")
    (work,) = plan_work([job("rbm")], quick=True)
    Runner(results).run(work)
    stored = json.loads(results.path.read_text())
    assert (stored["commit"], stored["seed"], stored["settings"]["epochs"]) == ("abc1234", 0, 1)
    assert np.array_equal(results.array("rbm", 0, "filters"), np.eye(3))
    with pytest.raises(InputError, match="Quick and full"):
        Runner(results).run(plan_work([job("rbm")])[0])


def test_a_run_that_fails_reports_no_figure_and_is_tried_again(results):
    work, _ = plan_work([job("rbm", learning_rate=100, visible="gaussian")])
    assert list(Runner(results).run(work).values) == ["failure"]
    assert Runner(results).remaining([work]) == [work]


def test_results_of_a_newer_format_are_left_alone(results):
    results.folder.mkdir()
    results.path.write_text('{"format": 2}\n')
    with pytest.raises(InputError, match="newer"):
        Runner(results).run(plan_work([job("rbm")])[0])
    assert results.path.read_text() == '{"format": 2}\n'
