import json

import pandas as pd
import pytest

from rbmcore.store import RunStore
from rbmcore.training import monitor
from rbmcore.training.run import Run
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


def test_exported_filters_can_show_what_excites_them(cli, digits, tmp_path):
    kept(RunStore(), digits, until=1, name="mine")
    one, both = tmp_path / "one.svg", tmp_path / "both.svg"
    cli("runs", "export", "mine", one, "--what", "filters", "--show", "excites")
    cli("runs", "compare", "mine", "--output", both, "--what", "filters", "--show", "excites")
    assert all("What excites each unit" in path.read_text("utf-8") for path in (one, both))


def test_a_samples_score_never_passes_for_the_full_one(cli, digits, monkeypatch, tmp_path):
    monkeypatch.setattr(monitor, "REFERENCE_ROWS", 20)
    store = RunStore()
    run = kept(store, digits, validation=0, name="done").run
    paused = kept(store, digits, validation=0, until=2, name="paused").run
    full, sample, so_far = (
        f"{100 * score:.2f}"
        for score in (run.test_accuracy(), run.history[-1]["accuracy"], paused.history[-1]["accuracy"])
    )
    assert full != sample

    assert cli("runs", "compare", "done").out.split()[-4:] == ["A:", "done", "test", full]
    both = cli("runs", "compare", "done", "paused", "--output", tmp_path / "s.csv", "--what", "scores")
    assert [line.split()[2:] for line in both.out.splitlines()[:3]] == [
        ["all", "rows", "%", "sample,", "last", "%"],
        ["test", full, sample],
        ["test", "-", so_far],
    ]
    table = pd.read_csv(tmp_path / "s.csv")
    assert (f"{100 * table['last'][0]:.2f}", [*table["last_on_all_rows"]]) == (full, [True, False])
    listing = cli("runs", "list").out
    assert f"{full} (test)" in listing and f"{so_far} (test, sample)" in listing
    assert json.loads(cli("runs", "show", "done", "--json").out)["accuracy"] == run.test_accuracy()

    path = store.path(store.find("done")) / "run.json"  # as it was saved before runs kept their scores
    record = json.loads(path.read_bytes())
    del record["final_scores"], record["history_on_all_rows"]
    path.write_text(json.dumps(record))
    assert f"{sample} (test, sample)" in cli("runs", "list").out
    cli("runs", "resume", "done")
    assert f"{full} (test)" in cli("runs", "list").out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("show nobody", "no run 'nobody'"),
        ("delete mine nobody", "no run 'nobody'"),
        ("export mine out.docx", "must end in"),
        ("export mine out.gif --what features", "must end in .csv, .npz"),
        ("export mine missing/out.csv", "folder that exists"),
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
