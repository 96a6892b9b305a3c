"""What commit bda5173 stored still works. freeze_bda5173.py wrote the archive."""

import json
import runpy
import shlex
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest

from rbmcore import load_model
from rbmcore.data.storage import dataset_key, open_dataset
from rbmcore.experiments.evaluation.stored import Evaluation
from rbmcore.experiments.sweeps.models import keep_trial
from rbmcore.experiments.sweeps.sweep import Sweep, find_sweep
from rbmcore.store import RunStore
from tests.released.archive import assert_weights, expected, load, succeeded, unpack

RUNS = [
    *(f"{method}-{kind}" for method in ("rbm", "hybrid", "classrbm") for kind in ("pcd", "few-labels")),
    *("classrbm", "mfa-rbm-few-labels", "unlabelled", "visits", "visits-1nn", "visits-fda", "bars"),
]
MODELS = ["visits", "visits-1nn", "visits-fda", "bars", "classrbm"]
RECIPES = ["classrbm-few-labels", "visits"]


@pytest.fixture(autouse=True)
def facts(isolated, tmp_path, monkeypatch):
    return unpack("bda5173", tmp_path, monkeypatch)


@pytest.mark.parametrize("name", RUNS)
def test_a_run_opens_and_resumes_to_the_same_weights(cli, facts, name):
    assert_weights(load(name), name, "saved", tolerance=0)
    assert load(name).test_accuracy() == facts["runs"][name]["test_accuracy"]
    assert_weights(load(name, 0).train(measure=False), name, "end")
    succeeded(cli("runs", "resume", name))
    assert_weights(load(name), name, "end")


def test_a_zip_and_an_upload_keep_their_unlabelled_rows(cli, facts, monkeypatch):
    upload = open_dataset(next(Path("home/uploads").iterdir()))
    assert {"fingerprint": upload.fingerprint, "n_unlabelled": len(upload.x_unlabelled)} == facts["upload"]
    assert Path("home/uploads", dataset_key(upload)).is_dir()
    monkeypatch.setenv("RBMCORE_HOME", "elsewhere")
    run_id = succeeded(cli("runs", "import", "unlabelled.zip")).strip()
    assert_weights(load(run_id).train(measure=False), "unlabelled", "end")


@pytest.mark.parametrize("name", MODELS)
def test_a_model_file_gives_the_same_answers(facts, name):
    model, noted = load_model(f"{name}.safetensors"), facts["models"][name]
    assert [*map(str, model.predict(noted["source"]))] == noted["answers"]
    features = expected(f"model {name}")["features"]
    np.testing.assert_allclose(model.transform(noted["source"]), features, atol=1e-5)


def test_a_model_file_loses_its_training_rows_when_it_is_saved_again():
    (old := load_model("visits-1nn.safetensors")).save("new.safetensors")
    new = load_model("new.safetensors")
    assert old.neighbours and new.neighbours is None
    assert set(new.prediction_table("visits-test.csv")["prediction"]) <= set(old.classes_)


def test_a_model_file_without_training_features_still_transforms():
    found = load_model("no-features.safetensors").transform("visits-test.csv")
    np.testing.assert_allclose(found, expected("model visits-1nn")["features"], atol=1e-5)


def test_a_sweep_resumes_on_its_own_folds_and_its_models_open(cli, facts, monkeypatch):
    succeeded(cli("sweep", "resume", "cut", "--workers", 1))
    sweep = Sweep(find_sweep("cut"))
    assert [[trial.params, trial.scores] for trial in sweep.trials()] == facts["sweep"]
    monkeypatch.delattr(type(sweep.plan), "settings")  # so the model cannot be trained again
    assert_weights(load(keep_trial(sweep, sweep.trials()[0], RunStore())), "trial 0", "end", tolerance=0)


def test_an_evaluation_opens_and_a_cut_one_resumes_on_its_own_splits(cli, facts):
    def results(name, keys):
        found = Evaluation(Evaluation.find(name)).results()
        return [{key: asdict(result)[key] for key in keys} for result in found]

    whole = facts["whole evaluation"]
    assert results("whole", whole[0]) == whole
    succeeded(cli("evaluate", "resume", "cut", "--workers", 1))
    scores = ["method", "labels", "repeat", "n_labelled", "n_test", "accuracy"]
    assert results("cut", scores) == results("whole", scores)


@pytest.mark.parametrize("name", RECIPES)
def test_the_recipes(cli, name):
    recipe, ungrouped = Path(f"{name}.py"), "missing='fill', group='none', include='patient_id'"
    recipe.write_text(recipe.read_text().replace("missing='fill'", ungrouped))  # as the changelog says
    assert_weights(runpy.run_path(str(recipe))["run"], name, "saved")
    upgrade_step = ["--set", "full_supervised_step=false"] * ("few-labels" in name)
    upgrade_step += ["--group", "none", "--include", "patient_id"] * (name == "visits")
    printed = succeeded(cli(*shlex.split(Path(f"{name}.sh").read_text())[1:], *upgrade_step, "--json"))
    assert_weights(load(json.loads(printed.splitlines()[-1])["run"]), name, "end")
