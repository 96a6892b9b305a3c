"""What commit 957c705 stored and offered still works. freeze_957c705.py wrote the archive."""

import json
import runpy
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch

from rbmcore import load_dataset, load_model
from rbmcore.data.dataset import Dataset
from rbmcore.data.scaling import scale_rows
from rbmcore.data.storage import open_dataset
from rbmcore.experiments.reproduction.experiment import Job
from rbmcore.experiments.reproduction.results import Results
from rbmcore.experiments.reproduction.runner import Runner, plan_work
from rbmcore.experiments.sweeps.models import keep_trial
from rbmcore.experiments.sweeps.sweep import Sweep, find_sweep
from rbmcore.store import RunStore
from rbmcore.training import presets
from rbmcore.training.additions import additions
from tests.released.archive import assert_weights, load, succeeded, unpack

METHODS = ["rbm", "fda-rbm", "mfa-rbm", "hkmfa-rbm", "hybrid", "nn", "pca", "fda", "mfa", "hkmfa"]
RUNS = [*METHODS, "fine-tuned", "steered", "own", "own-1nn"]


@pytest.fixture(autouse=True)
def facts(isolated, tmp_path, monkeypatch):
    return unpack("957c705", tmp_path, monkeypatch)


@pytest.mark.parametrize("name", RUNS)
def test_a_run_opens_and_resumes_to_the_same_weights(cli, facts, name):
    assert_weights(load(name), name, "saved", tolerance=0)
    assert load(name).test_accuracy() == facts["runs"][name]["test_accuracy"]
    succeeded(cli("runs", "resume", name))
    assert_weights(load(name), name, "end")


@pytest.mark.parametrize("name", ["hybrid", "fine-tuned", "mfa-rbm"])
def test_a_run_is_trained_again_from_its_start_and_from_a_checkpoint(name):
    for epoch in (0, 1):
        assert_weights(load(name, epoch).train(measure=False), name, "end")


def test_a_released_run_is_a_model_for_raw_rows():
    for name in ("own", "own-1nn"):
        run, answers = load(name), load_model(name).predict("shells.csv")
        rows = torch.from_numpy(scale_rows(pd.read_csv("shells.csv").iloc[:, :4], run.data.preprocessing))
        assert answers.tolist() == [run.data.class_names[label] for label in run.predict(rows)]


def test_an_exported_zip_imports_with_its_data(cli, monkeypatch):
    monkeypatch.setenv("RBMCORE_HOME", "elsewhere")
    run_id = succeeded(cli("runs", "import", "own.zip")).strip()
    assert_weights(load(run_id).train(measure=False), "own", "end")


def test_an_upload_opens_and_its_file_still_gives_the_same_rows(facts):
    upload = open_dataset(next(Path("home/uploads").iterdir()))
    assert upload.fingerprint == facts["upload"] == load_dataset("shells.csv").fingerprint


def test_a_sweep_resumes_and_its_models_open(cli, facts, monkeypatch):
    succeeded(cli("sweep", "resume", "cut", "--workers", 1))
    sweep = Sweep(find_sweep("cut"))
    assert [[trial.params, trial.scores] for trial in sweep.trials()] == facts["sweep"]
    monkeypatch.delattr(type(sweep.plan), "settings")  # so the model cannot be trained again
    assert_weights(load(keep_trial(sweep, sweep.trials()[0], RunStore())), "trial 0", "end", tolerance=0)


def test_the_python_recipe():
    assert_weights(runpy.run_path("steered.py")["run"], "steered", "end")


@pytest.mark.parametrize("name", ["steered", "own"])
def test_the_command_line_recipe(cli, name):
    result = json.loads(succeeded(cli(*shlex.split(Path(f"{name}.sh").read_text())[1:], "--json")))
    assert_weights(load(result["run"]), name, "end")


def test_a_reproduction_keeps_its_results_and_resumes_from_its_checkpoint(facts):
    job = Job(
        "tiny", "digits", "hybrid", "default", {"epochs": 4, "n_relevant": 1, "n_irrelevant": 3}, (0, 1)
    )
    shares = []
    runner = Runner(Results(Path("reproduce"), "tiny"), shares.append)
    (left,) = runner.remaining(plan_work([job], device="cpu"))
    assert runner.run(left).values == {"test_accuracy": facts["reproduction"]}
    assert shares == [0.75, 1]


def test_released_presets_keep_their_values(facts):
    for method, values in facts["presets"].pop("general")["default"].items():
        assert method == "about" or values.items() <= presets.method_defaults(method).used().items()
    for dataset in ("norb", "norb-foveal"):  # `default` and `best` changed, which the changelog says
        released = facts["presets"].pop(dataset)
        paper = released["default"]["hybrid"] | released["paper"]["hybrid"]
        x, y = np.zeros((2, 4), np.float32), np.arange(2)
        settings = presets.resolve(
            Dataset(dataset, x, y, x, y, ("a", "b"), None, "gaussian"), "hybrid", "paper"
        )
        assert paper.items() <= settings.used().items() and not additions(settings)
    for dataset, released in facts["presets"].items():
        for name, tables in released.items():
            for method in tables.keys() - {"about"}:
                assert presets._files()[dataset][name][method] == tables[method], (dataset, name, method)
