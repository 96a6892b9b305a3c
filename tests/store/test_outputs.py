import os
import shutil
from pathlib import Path

import pytest

from rbmcore import load_dataset, load_model
from rbmcore.errors import InputError
from rbmcore.store import RunStore
from rbmcore.store.outputs import write_output
from tests.saved_runs import SHELLS, kept, swept


def test_no_command_replaces_its_data_from_any_folder(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("mine.csv", "held.csv", "new.csv"):
        shutil.copy(SHELLS, name)
    data = load_dataset("mine.csv", unlabelled="held.csv")
    run, sweep = kept(RunStore(), data, "pca").id, swept(data, {"lam": "1"}).id
    evaluate = ("evaluate", "--methods", "pca", "--repeats", 1, "--workers", 1)
    assert cli(*evaluate, "--dataset", "mine.csv", "--unlabelled", "held.csv", "--name", "e").status == 0
    load_model(run).save(model := tmp_path / "m.safetensors")
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    for command in (
        (*evaluate, "--dataset", "../mine.csv", "--unlabelled", "../held.csv", "--output"),
        ("evaluate", "show", "e", "--output"),
        ("evaluate", "resume", "e", "--output"),
        ("runs", "export", run),
        ("runs", "compare", run, run, "--output"),
        ("sweep", "show", sweep, "--output"),
        ("predict", run, "../new.csv", "--output"),
        ("transform", model, "../new.csv", "--output"),
    ):
        for target in ("../mine.csv", tmp_path / "held.csv"):
            status, _, err = cli(*command, target)
            assert (status, "would replace" in err) == (2, True), command
    assert {path.read_bytes() for path in tmp_path.glob("*.csv")} == {SHELLS.read_bytes()}
    assert [cli("predict", run, "../new.csv", "--output", "new.csv").status for _ in range(2)] == [0, 0]


@pytest.mark.skipif(os.name != "posix", reason="makes links and a pipe")
def test_only_an_ordinary_file_that_nothing_needs_is_replaced(digits, tmp_path):
    (tmp_path / "images" / "cat").mkdir(parents=True)
    for name in ("images/cat/1.png", "data.csv", "locked.csv", "old.csv"):
        (tmp_path / name).write_text("kept")
    (tmp_path / "locked.csv").chmod(0o444)
    (tmp_path / "link.csv").symlink_to("data.csv")
    (tmp_path / "latest.csv").symlink_to("old.csv")
    os.mkfifo(tmp_path / "pipe")
    record = RunStore().path(kept(RunStore(), digits, "pca").id) / "run.json"
    for target, sources, reason in (
        ("images/cat/1.png", [tmp_path / "images"], "made from"),
        ("images/cat/1.png", [Path("images")], "made from"),
        ("link.csv", [tmp_path / "data.csv"], "made from"),
        ("data.csv", [tmp_path / "link.csv"], "made from"),
        ("locked.csv", [], "read-only"),
        ("pipe", [], "not an ordinary file"),
        (record, [], "saved work"),
        ("x" * 300, [], "could not be written"),
    ):
        with pytest.raises(InputError, match=reason):
            write_output(tmp_path / target, b"lost", sources)
    write_output(tmp_path / "latest.csv", b"new", [tmp_path / "data.csv"])
    assert (tmp_path / "old.csv").read_text() == "new"
