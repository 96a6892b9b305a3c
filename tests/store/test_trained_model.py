"""A model that is handed over answers raw rows as its run answered the prepared ones."""

import io

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.datasets import load_wine

from rbmcore import load_dataset, load_model, load_run
from rbmcore.errors import InputError
from rbmcore.store import RunStore
from rbmcore.training.calibration import calibrate
from rbmcore.training.methods import METHODS
from tests.saved_runs import kept


@pytest.fixture
def wine(tmp_path, monkeypatch):
    """The training file's dataset, and its test rows raw: shuffled columns, an id, and no label."""
    monkeypatch.chdir(tmp_path)
    table = load_wine(as_frame=True).frame
    table["target"] = np.array(["barolo", "=grignolino", "barbera"])[table["target"]]
    table.insert(0, "id", [f"w{number}" for number in range(len(table))])
    table.drop(table.index[::4]).to_csv("train.csv", index=False)
    table[::4].to_csv("test.csv", index=False)
    new = table[::4].drop(columns="target").iloc[:, ::-1]
    new.to_csv("new.csv", index=False)
    return load_dataset("train.csv", test="test.csv"), new


@pytest.mark.parametrize("method", METHODS)
def test_every_method_answers_raw_rows_as_its_run_does(cli, wine, method, tmp_path):
    data, new = wine
    run = kept(RunStore(), data, method, name="wine").run
    assert cli("runs", "export", "wine", "wine.safetensors", "--with-training-rows").status == 0
    expected = np.array(data.class_names)[run.predict(run.split.test.x).numpy()]
    features = run.model.features(run.split.test.x).numpy()
    for model in (load_model("wine.safetensors"), load_model("wine")):
        assert model.predict(new).tolist() == expected.tolist()
        np.testing.assert_allclose(model.transform("new.csv"), features, atol=1e-5)
    assert str(tmp_path).encode() not in (tmp_path / "wine.safetensors").read_bytes()

    estimator = load_run("wine")
    np.testing.assert_allclose(estimator.transform(data.x_test), features, atol=1e-4)
    with pytest.raises(InputError, match="load_model"):
        estimator.transform(new[list(data.feature_names)].to_numpy())


def test_predict_and_transform_on_the_command_line(cli, wine):
    data, new = wine
    run = kept(RunStore(), data, "hybrid", name="wine").run
    calibration = calibrate(run.model, run.split.task, run.settings)
    printed = pd.read_csv(io.StringIO(cli("predict", "wine", "new.csv").out))
    assert list(printed) == [
        "id",
        "prediction",
        *(f"p_{name}" for name in data.class_names),
        "unfamiliar",
        "filled",
    ]
    assert printed["id"].tolist() == new["id"].tolist()
    assert "'=grignolino" in set(printed["prediction"])  # a spreadsheet must not run it
    np.testing.assert_allclose(
        printed.filter(like="p_"), run.model.class_probabilities(run.split.test.x, calibration), atol=1e-5
    )
    for ending in ("csv", "npz"):
        assert cli("transform", "wine", "new.csv", "--output", f"features.{ending}").status == 0
    table, arrays = pd.read_csv("features.csv"), np.load("features.npz")
    assert list(table)[1:] == arrays["feature_names"].tolist() and list(table)[-1] == "irrelevant_3"
    np.testing.assert_allclose(table.iloc[:, 1:], arrays["x"], atol=1e-6)
    new.drop(columns="proline").to_csv("short.csv", index=False)
    assert "would replace" in cli("predict", "wine", "new.csv", "--output", "./new.csv").err
    refused = cli("predict", "wine", "short.csv")
    assert refused.status == 2 and "proline" in refused.err


@pytest.mark.parametrize("method", ["hybrid", "mfa-rbm"])
def test_a_good_file_opens_whatever_the_default_dtype(wine, method):
    data, new = wine
    kept(RunStore(), data, method, name="wine")
    load_model("wine").save("wine.safetensors")
    expected = {name: load_model(name).prediction_table(new) for name in ("wine.safetensors", "wine")}
    torch.set_default_dtype(torch.float64)
    try:
        for name, table in expected.items():
            pd.testing.assert_frame_equal(load_model(name).prediction_table(new), table)
        load_model("wine").save("again.safetensors")
    finally:
        torch.set_default_dtype(torch.float32)
    found = load_model("again.safetensors").prediction_table(new)
    pd.testing.assert_frame_equal(found, expected["wine.safetensors"])


def test_flat_rows_of_dark_ink_are_answered_as_light_ink(tmp_path):
    data = load_dataset("mnist-5k")
    kept(RunStore(), data, "hybrid", name="digits", n_train=500, epochs=1, validation=0.5)
    model, light = load_model("digits"), (255 * data.x_test[:40]).round()
    noise = np.random.default_rng(0).integers(150, 256, (1, 784))
    np.savetxt(tmp_path / "dark.csv", np.r_[255 - light[:20], light[20:], noise], "%d", ",")
    with pytest.warns(UserWarning, match="20 of 41 images were inverted"):
        rows = model.read(tmp_path / "dark.csv")
    np.testing.assert_allclose(rows.x, np.r_[light, noise] / 255, atol=1e-6)
