import io
import shlex
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from rbmcore import load_dataset, load_run
from rbmcore.errors import InputError
from rbmcore.store import Checkpointer, RunStore
from rbmcore.store.trained_model import TrainedModel
from rbmcore.training.run import Run
from rbmcore.ui.your_data.draft import Draft, Upload, example
from rbmcore.viz.comparison import group_runs
from rbmcore.viz.exports.menu import comparison_menu, run_menu
from rbmcore.viz.exports.tables import features_file
from tests.saved_runs import SHELLS, kept, same_weights, tiny

AWKWARD = "=$\\frac$ <b>"


def export(run_id, what, ending, epoch=None):
    return run_menu(RunStore(), RunStore().read(run_id), epoch)[what].make(ending)


def svg_text(content):
    return " ".join(ElementTree.fromstring(content).itertext())


def steered(data, method, *steps, **changes):
    """As in the lab: so many batches, then a change, and so on."""
    checkpointer = Checkpointer(RunStore(), Run(data, tiny(data, method, **changes)))
    for batches, change in steps:
        checkpointer.run.advance(batches)
        checkpointer.run.trainer.change(change)
    checkpointer.run.train()
    checkpointer.save()
    return checkpointer


def branched(data):
    checkpointer = Checkpointer.branch(RunStore(), kept(RunStore(), data).id, 4, {"k2": 7, "epochs": 9})
    checkpointer.run.train()
    checkpointer.save()
    return checkpointer


def own_file(_):
    shutil.copy(SHELLS, "it's mine.csv")
    data = load_dataset("it's mine.csv", test_share=0.3, scaling="minmax")
    return steered(data, "rbm", (2, {"learning_rate": 0.01}))


@pytest.mark.parametrize(
    "make",
    [
        lambda data: steered(data, "mfa-rbm", (5, {"dip": 2, "lam": 1 / 3}), (99, {"epochs": 10}), seed=3),
        lambda data: steered(data, "hybrid", (4, {"sample_visible": True}), (99, {"finetune_epochs": 2})),
        lambda data: steered(data, "mfa", (1, {"k1": 2})),
        branched,
        own_file,
    ],
)
def test_the_snippet_and_the_command_line_reach_the_same_weights(digits, cli, tmp_path, monkeypatch, make):
    monkeypatch.chdir(tmp_path)
    original, names = make(digits), {}
    exec(export(original.id, "recipe", "py"), names)
    assert same_weights(names["run"], original.run)
    program, *words = shlex.split(export(original.id, "recipe", "sh").decode())
    if original.run.data.is_own:  # the recipe outlives a change of the rules
        monkeypatch.setattr("rbmcore.training.presets.data_defaults", lambda *_, **__: {"momentum": 0.1})
    assert (program, cli(*words, "--name", "again").status) == ("rbmcore", 0)
    assert same_weights(RunStore().load(RunStore().find("again")), original.run)


@pytest.mark.parametrize(("method", "epoch"), [("mfa-rbm", 3), ("hybrid", 2 + 1 / 3)])
def test_a_rewound_runs_recipes_and_model_are_of_one_epoch(digits, cli, method, epoch):
    run_id = steered(digits, method, (4, {"learning_rate": 0.02}), (10, {"momentum": 0.1})).id
    then, names = RunStore().load(run_id, epoch), {}
    exec(export(run_id, "recipe", "py", epoch), names)
    assert same_weights(names["run"], then)
    command = export(run_id, "recipe", "sh", epoch).decode()
    assert "momentum=0.1" not in command
    assert cli(*shlex.split(command)[1:], "--name", "again").status == 0
    assert same_weights(RunStore().load(RunStore().find("again")), then)
    model = TrainedModel.from_bytes(export(run_id, "model", "safetensors", epoch))
    assert model.epoch == epoch and model.model.components().equal(then.model.components())
    menu = run_menu(RunStore(), RunStore().read(run_id), epoch)
    assert {what for what in menu if menu[what].epoch == epoch} >= {"features", "recipe", "model"}
    assert run_menu(RunStore(), RunStore().read(run_id))["model"].epoch is None


def test_a_recipe_for_uploads_tells_files_of_one_name_apart_and_gives_the_example(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    test_rows = b"".join(example().contents["wine.csv"].splitlines(True)[::3])
    (draft := Draft(example(), Upload({"wine.csv": test_rows}))).read()
    original, names = kept(RunStore(), draft.data, "rbm", epochs=1, n_train=0), {}
    script = export(original.id, "recipe", "sh").decode()
    assert "rbmcore data example" in script and "in a folder named test" in script
    assert [cli("data", "example").status for _ in range(2)] == [0, 2]
    Path("test").mkdir()
    Path("test/wine.csv").write_bytes(test_rows)
    exec(export(original.id, "recipe", "py"), names)
    assert cli(*shlex.split(script, comments=True)[1:], "--name", "again").status == 0
    again = RunStore().read(RunStore().find("again")).data
    assert names["data"].fingerprint == again.fingerprint == draft.data.fingerprint


def test_curves_and_filters_come_in_every_format(digits):
    run = kept(RunStore(), digits, "hybrid", epochs=3)
    table = pd.read_csv(io.BytesIO(export(run.id, "curves", "csv")))
    assert table["accuracy"].tolist() == pytest.approx([point["accuracy"] for point in run.run.history])
    assert "irrelevant" in svg_text(export(run.id, "curves", "svg"))
    assert "Class-relevant, a row a class, epoch 2" in svg_text(export(run.id, "filters", "svg", 2))
    assert export(run.id, "curves", "pdf").startswith(b"%PDF")
    assert Image.open(io.BytesIO(export(run.id, "filters", "png"))).info["dpi"][0] == pytest.approx(
        300, abs=1
    )
    assert Image.open(io.BytesIO(export(run.id, "forming", "gif"))).n_frames == 4


def test_features_are_those_of_the_estimator(digits, monkeypatch):
    run_id = kept(RunStore(), digits).id
    arrays = np.load(io.BytesIO(export(run_id, "features", "npz", 4)), allow_pickle=False)
    np.testing.assert_allclose(
        arrays["x_test"], load_run(run_id, epoch=4).transform(digits.x_test), atol=1e-5
    )
    table = pd.read_csv(io.BytesIO(export(run_id, "features", "csv", 4)))
    train = table[table["split"] == "train"]
    np.testing.assert_allclose(train[arrays["feature_names"]], arrays["x_train"], atol=1e-6)
    assert (train["label"] == digits.y_train).all()
    run_id = kept(RunStore(), digits, n_hidden=100, epochs=1).id
    monkeypatch.setenv("RBMCORE_MEMORY_MB", "5")
    with pytest.raises(InputError, match="as NPZ"):
        export(run_id, "features", "csv")


def test_users_text_stays_text_in_spreadsheets_and_figures(tmp_path):
    table = pd.read_csv(SHELLS)
    label = table.select_dtypes(exclude="number").columns[-1]
    table[label] = table[label].map(dict(zip(table[label].unique(), [AWKWARD, "-1", "@a"], strict=True)))
    table.to_csv(tmp_path / "odd.csv", index=False)
    store = RunStore()
    data = load_dataset(tmp_path / "odd.csv", not_missing="-1")  # -1 could otherwise mean "no label"
    saved = store.read(kept(store, data, "hybrid", name=AWKWARD, epochs=1).id)
    labels = pd.read_csv(io.BytesIO(export(saved.id, "features", "csv")))["label"]
    assert set(labels) == {f"'{AWKWARD}", "-1", "'@a"}
    assert AWKWARD in svg_text(export(saved.id, "filters", "svg"))
    assert f"A: {AWKWARD}" in svg_text(comparison_menu(store, group_runs([saved]))["curves"].make("svg"))


def test_features_are_those_of_the_part_epoch_on_show_though_the_run_trains_on(digits):
    store = RunStore()
    checkpointer = kept(store, digits, until=2)
    checkpointer.run.advance(1)
    checkpointer.save(force=True)
    saved, expected = store.read(checkpointer.id), features_file(checkpointer.run, "csv")
    checkpointer.run.advance(4)
    checkpointer.save(force=True)
    assert run_menu(store, saved, saved.epoch)["features"].make("csv") == expected
