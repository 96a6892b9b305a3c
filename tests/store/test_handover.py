"""By default a model file holds no training row, and nothing from which one can be rebuilt."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer

from rbmcore import load_dataset, load_model
from rbmcore.errors import InputError
from rbmcore.store import RunStore
from rbmcore.store.files import unpack
from rbmcore.store.trained_model import TrainedModel
from rbmcore.training.presets import resolve
from rbmcore.training.run import Run
from tests.saved_runs import kept


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def dataset(table, **options):
    table.to_csv("secret-study.csv", index=False)
    return load_dataset("secret-study.csv", label="target", **options)


def model_of(data, method, **changes):
    return TrainedModel.of(Run(data, resolve(data, method, **changes)).train(measure=False))


def patients():
    table = load_breast_cancer(as_frame=True).frame
    return table.assign(patient_id=[f"P-{number:04}" for number in range(len(table))])


def noise(n_rows, n_columns):
    x = np.random.default_rng(0).normal(size=(n_rows, n_columns))
    return pd.DataFrame(x).add_prefix("gene ").assign(target=np.arange(n_rows) % 2)


@pytest.mark.filterwarnings("ignore:Values over ten deviations")
def test_only_the_file_with_training_rows_gives_the_table_away_and_it_says_so(cli):
    table = patients()
    run = kept(RunStore(), dataset(table), n_hidden=50, n_train=0, name="study").run
    x, y = run.split.task.train

    said = cli("runs", "export", "study", "rows.safetensors", "--with-training-rows").err
    assert "give the rows away" in said
    exact = load_model("rows.safetensors")
    inputs = exact.neighbours.x.logit(1e-7) - exact.model.hidden_bias
    rebuilt = inputs @ exact.model.weights.pinverse().T + exact.model.visible.centre
    assert (rebuilt - x).abs().median() < 1e-3

    said = cli("runs", "export", "study", "m.safetensors").err
    tensors, fields = unpack(Path("m.safetensors").read_bytes())
    assert max(max(tensor.shape) for tensor in tensors.values()) < len(y) / 5
    assert not re.search(r"secret|P-\d|/tmp", json.dumps(fields))
    shared, (x_held, y_held) = load_model("m.safetensors"), run.split.task.validation
    accuracy = (shared.classifier.predict(run.model.features(x_held)) == y_held).float().mean()
    assert f"{100 * accuracy:.1f} %, and that of 1-NN is {100 * run.validation_accuracy():.1f} %" in said
    assert np.mean(shared.predict(table) == table["target"]) > 0.9

    exact.save("again.safetensors")  # a file with rows loses them by default too
    assert load_model("again.safetensors").neighbours is None
    assert "all of your data" in cli("runs", "export", "study", "run.zip").err
    assert "can be rebuilt" in cli("runs", "export", "study", "features.npz").err


@pytest.mark.parametrize("method", ["hybrid", "classrbm", "rbm"])
def test_persistent_chains_and_the_optimiser_stay_behind(digits, method):
    run = kept(RunStore(), digits, method, sampler="pcd", epochs=1).run
    assert run.trainer.learner.slots
    assert not unpack(TrainedModel.of(run).to_bytes())[0].keys() & run.trainer.learner.slots.keys()


def test_with_no_validation_rows_the_test_rows_are_not_scored(digits):
    scores = model_of(digits, "pca", validation=0, n_train=200).without_training_features().accuracies
    assert (scores.n_rows, scores.on_validation) == (40, False)


@pytest.mark.parametrize("method", ["hybrid", "mfa-rbm", "pca", "nn"])
def test_a_category_of_one_row_leaves_with_its_weights(cli, method):
    table = noise(90, 3).assign(job=["nurse", "clerk", "cook"] * 30)
    table.loc[:5, "job"] = [f"bishop of {town}" for town in "ABCDEF"]
    kept(RunStore(), dataset(table), method, name="jobs", n_train=0)
    assert "only one or two rows have are left out" in cli("runs", "export", "jobs", "m.safetensors").err
    whole, shared = load_model("jobs"), load_model("m.safetensors")
    assert b"bishop" in whole.to_bytes(with_training_rows=True) and b"bishop" not in shared.to_bytes()
    if method != "nn":
        rare = ["bishop" in name for name in whole.preprocessor.feature_names]
        assert not shared.model.components()[:, rare].any()
    np.testing.assert_allclose(shared.transform(table[6:]), whole.transform(table[6:]), atol=1e-2)
    with pytest.warns(UserWarning, match="bishop"):
        assert shared.predict(table[:6]).tolist() == shared.predict(table[:6].assign(job="bishop")).tolist()


@pytest.mark.parametrize("method", ["pca", "fda", "rbm"])
def test_filters_that_span_a_wide_table_are_not_handed_over(cli, method, tmp_path):
    model = model_of(dataset(noise(30, 120)), method)
    with pytest.raises(InputError, match=r"training rows can be rebuilt.*--with-training-rows"):
        model.save("m.safetensors")
    assert not (tmp_path / "m.safetensors").exists()
    model.save("m.safetensors", with_training_rows=True)


def test_a_few_directions_of_a_wide_table_are_handed_over():
    model_of(dataset(noise(30, 120)), "pca", n_components=5).save("m.safetensors")


def test_a_model_that_draws_its_training_images_is_not_handed_over():
    pixels = np.random.default_rng(0).integers(2, size=(12, 100))
    data = dataset(pd.DataFrame(pixels).add_prefix("pixel ").assign(target=np.arange(12) % 2))
    with pytest.raises(InputError, match="can be rebuilt"):
        model_of(data, "hybrid", n_relevant=3, n_irrelevant=0, epochs=300, learning_rate=0.1).to_bytes()


@pytest.mark.parametrize(("method", "options"), [("pca", {"scaling": "none"}), ("nn", {"scaling": "minmax"})])
def test_an_outlier_that_is_a_direction_or_every_maximum_is_not_handed_over(method, options):
    table = noise(200, 12)
    table.to_csv("test.csv", index=False)
    table.iloc[0, :12] = 200 + 50 * table.iloc[0, :12]
    data = dataset(table, test="test.csv", group="none", **options)
    with pytest.raises(InputError, match="1 of the training rows"):
        model_of(data, method, validation=0).to_bytes()
