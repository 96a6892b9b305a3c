import json

import pytest

from rbmcore.training.run import Run
from rbmcore.training.store import RunStore
from tests.saved_runs import kept, same_weights, tiny


def test_a_run_is_resumed_branched_compared_moved_and_deleted(cli, digits, tmp_path):
    store = RunStore()
    assert "No run is saved" in cli("runs").out
    run_id = kept(store, digits, until=5).id
    assert "5 of 8  unfinished" in cli("runs", "list").out
    assert cli("runs", "rename", run_id[:6], "first").status == 0
    assert json.loads(cli("runs", "resume", "first", "--json").out)["run"] == run_id
    assert same_weights(store.load(run_id), Run(digits, tiny(digits)).train())

    assert cli("runs", "branch", "first", "--set", "lam=3", "--name", "second").status == 0
    assert json.loads(cli("runs", "show", "second", "--json").out)["events"] == [[12, {"lam": 3}]]
    assert "λ → 3 at epoch 4" in cli("runs", "show", "second").out
    compared = cli("runs", "compare", "first", "second", "--output", tmp_path / "s.csv", "--what", "scores")
    assert "0.5 → 3" in compared.out and "Learning rate" not in compared.out
    assert "B: second" in (tmp_path / "s.csv").read_text("utf-8")

    assert cli("runs", "export", "second", tmp_path / "run.zip").status == 0
    assert cli("runs", "delete", "first", "second").status == 0
    new_id = cli("runs", "import", tmp_path / "run.zip").out.strip()
    assert [(run["id"], run["name"]) for run in json.loads(cli("runs", "list", "--json").out)] == [
        (new_id, "second")
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("show nobody", "no run 'nobody'"),
        ("delete mine nobody", "no run 'nobody'"),
        ("export mine out.docx", "must end in"),
        ("export mine out.gif --what features", "must end in .csv, .npz"),
        ("export mine missing/out.csv", "could not be written"),
        ("export mine out.npz --epoch 50", "from 0 to 2"),
        ("import missing.zip", "cannot be read"),
        ("import text.zip", "not an exported run"),
        ("branch mine", "no dip"),
        ("resume mine --set n_hidden=3", "cannot change mid-run"),
    ],
)
def test_bad_input_is_one_line_and_costs_nothing(cli, digits, tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "text.zip").write_text("hello")
    kept(RunStore(), digits, "rbm", until=2, name="mine")
    status, _, err = cli("runs", *words.split())
    assert (status, err.count("\n")) == (2, 1)
    assert message in err
    assert [saved.epoch for saved in RunStore().list()] == [2]
