"""A page of the user's own data holds rows only if asked, and says which it is."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rbmcore import load_dataset
from rbmcore.live.frame import Frame
from rbmcore.offline.run_page import run_page
from rbmcore.store import RunStore
from rbmcore.training.learner import Labelled
from rbmcore.training.presets import resolve
from rbmcore.training.run import Run
from tests.offline_pages import Recorded
from tests.saved_runs import kept


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch, small_recordings):
    monkeypatch.chdir(tmp_path)


def table(n_rows=120, n_columns=9, **more):
    x = np.random.default_rng(0).normal(size=(n_rows, n_columns))
    pd.DataFrame(x).add_prefix("gene ").assign(**more, target=np.arange(n_rows) % 2).to_csv(
        "own.csv", index=False
    )
    return load_dataset(Path("own.csv").absolute(), label="target")


@pytest.mark.parametrize("command", [["export", "a"], ["compare", "a", "b", "--output"]], ids=lambda c: c[0])
def test_the_rows_make_no_difference_to_a_page_unless_they_are_asked_for(cli, command, monkeypatch, tmp_path):
    data = table()
    for name, method in (("a", "hybrid"), ("b", "rbm")):
        kept(RunStore(), data, method, epochs=1, n_train=0, name=name)

    def pages():
        plain = cli("runs", *command, "plain.html")
        asked = cli("runs", *command, "asked.html", "--with-example-rows")
        assert "no rows of the data" in plain.err and "held-out rows of the data" in asked.err
        return Path("plain.html").read_text("utf-8"), Path("asked.html").read_text("utf-8")

    plain, asked = pages()
    assert "no rows of the data" in plain and str(tmp_path) not in plain + Recorded(plain).text
    assert Recorded(plain).frame()["panels"][0]["mosaic"]
    frame_of = Frame.of

    def with_other_rows(*given, **named):
        frame = frame_of(*given, **named)
        return replace(frame, rows=frame.rows + 1, held_out=Labelled(frame.held_out.x + 1, frame.held_out.y))

    monkeypatch.setattr(Frame, "of", with_other_rows)
    assert [now == before for now, before in zip(pages(), (plain, asked), strict=True)] == [True, False]


def test_a_category_of_one_row_is_not_named():
    data = table(town=["Ely", "Rye", "Wells"] * 38 + [f"Secret {n}" for n in range(6)])
    run = Run(data, resolve(data, "rbm", epochs=1)).train()
    plain, asked = (Recorded(run_page(run, with_rows=rows).html).text for rows in (False, True))
    assert "Secret" in asked and "Secret" not in plain and "town=Ely" in plain


def test_a_dataset_that_was_made_in_python_is_the_users_own(digits):
    data = replace(digits, name="mine")
    page = run_page(Run(data, resolve(data, "hybrid", epochs=1, n_train=300, n_irrelevant=4)).train())
    assert "no rows" in page.contents and Recorded(page.html).views == ["Weights"]
    assert 'class="drawing"' in page.html


def test_weights_that_give_the_rows_away_are_left_out():
    data = table(20, 200)
    page = run_page(Run(data, resolve(data, "pca", n_components=16)).train())
    assert "could be rebuilt are left out" in page.contents
    recorded = Recorded(page.html)
    assert (
        not any(panel.get("mosaic") for panel in recorded.frame()["panels"])
        and not recorded.stops[-1]["units"]
    )


def test_a_page_does_not_replace_the_data_that_it_is_made_from(cli):
    kept(RunStore(), table(), "rbm", epochs=1, n_train=0, name="a")
    Path("page.html").symlink_to("own.csv")
    for command in (["export", "a"], ["compare", "a", "--output"]):
        assert "made from" in cli("runs", *command, "page.html").err
    assert Path("own.csv").read_text().startswith("gene 0")
