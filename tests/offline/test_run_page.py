"""The pages of a run and of a comparison, as the command line and a notebook make them."""

import html

import numpy as np
import pytest

from rbmcore import RBM, plot
from rbmcore.errors import InputError
from rbmcore.offline import run_page
from rbmcore.offline.recording import SHADE_STEP
from rbmcore.store import RunStore
from rbmcore.training.methods import METHODS
from rbmcore.training.run import Run
from rbmcore.training.trainer import Event
from rbmcore.viz.mosaic import mosaic
from tests.offline_pages import Recorded
from tests.saved_runs import kept, tiny

pytestmark = pytest.mark.usefixtures("small_recordings")


def short(data, method, **changes):
    settings = tiny(data, method, **changes)
    return Run(data, settings.changed({"epochs": 1}) if "epochs" in settings.used() else settings).train()


def test_a_page_shows_the_saved_weights_and_scores(cli, digits, tmp_path):
    run = kept(RunStore(), digits, "hybrid", epochs=2, name="mine").run
    outcome = cli("runs", "export", "mine", tmp_path / "page.html")
    assert outcome.status == 0 and "example rows of public data" in outcome.err
    recorded = Recorded((tmp_path / "page.html").read_text("utf-8"))
    assert recorded.epochs == [0, 1, 2]
    frame = recorded.frame()
    assert frame["status"]["scores"][0]["text"] == f"{100 * run.validation_accuracy():.1f} %"
    shown = frame["panels"][0]["mosaic"]
    units = recorded.json(shown["form"])["units"]
    expected = np.delete(mosaic(run.model.filters()[units], digits, 1).pixels, slice(8, None, 9), 0)
    assert np.abs(recorded.shades(shown) - expected.reshape(len(units), -1)).max() <= SHADE_STEP / 2
    assert {*units} <= dict(recorded.stops[-1]["units"]).keys() and "Click to" not in recorded.text


@pytest.mark.parametrize("method", METHODS)
def test_every_method_has_a_page_and_a_hybrid_of_images_has_a_square_to_draw_on(digits, method):
    run = short(digits, method)
    page = run_page.run_page(run).html
    assert Recorded(page).epochs[-1] == run.trainer.epoch
    assert ('class="drawing"' in page) == bool(run.model.unit_groups())


def test_stops_are_left_out_until_the_page_fits(digits, monkeypatch):
    run = Run(digits, tiny(digits, "rbm", epochs=9)).train()
    whole = run_page.run_page(run).html
    text = whole.partition('data-take="">')[2].partition("<")[0]
    monkeypatch.setattr(run_page, "MOST_BYTES", len(text) * 3 // 4)
    thinned = run_page.run_page(run).html
    assert len(whole) - len(thinned) >= len(text) // 4
    before, after = Recorded(whole), Recorded(thinned)
    assert after.epochs[0] == 0 and after.epochs[-1] == 9 and len(after.epochs) < len(before.epochs)
    assert np.array_equal(*(one.shades(one.frame()["panels"][0]["mosaic"]) for one in (before, after)))


def test_a_run_that_stopped_early_has_a_page_that_says_so(digits):
    store = RunStore()
    diverged = kept(store, digits, "rbm", visible="gaussian", script=[Event(3, {"learning_rate": 10.0})])
    paused = kept(store, digits, "rbm", until=1)
    paused.run.advance()
    paused.save(force=True)
    first, second = (
        Recorded(run_page.saved_run_page(store, store.read(one.id)).html) for one in (diverged, paused)
    )
    assert first.frame()["status"]["notes"][-1].endswith(diverged.run.trainer.failure)
    assert second.epochs == [0, 1, 4 / 3] and second.frame()["status"]["progress"] == "Epoch 1.3 of 8"


def test_a_comparison_plays_runs_of_other_lengths_and_averages_seeds(cli, digits, tmp_path):
    store = RunStore()
    seeds = [kept(store, digits, "rbm", epochs=3, seed=seed) for seed in (0, 1)]
    hybrid = kept(store, digits, "hybrid", epochs=1)
    page = tmp_path / "page.html"
    assert cli("runs", "compare", *(one.id for one in [*seeds, hybrid]), "--output", page).status == 0
    recorded = Recorded(page.read_text("utf-8"))
    first, second, accuracy, _ = recorded.frame()["panels"]
    assert first["hint"].startswith("Epoch 3.") and second["hint"].startswith("Epoch 1.")
    mean = np.mean([one.run.history[-1]["accuracy"] for one in seeds])
    assert accuracy["lines"][0]["points"][-1] == [3, pytest.approx(100 * mean)]
    unit = recorded.json(second["mosaic"]["form"])["units"][5]
    assert recorded.json(dict(recorded.stops[-1]["units"])[unit])["title"] == "Unit 5, relevant to class 2"


def test_replay_takes_a_run_or_a_name_and_says_what_else_is_wrong(digits, tmp_path):
    run = kept(RunStore(), digits, "rbm", epochs=1, name="mine").run
    replay = plot.replay("mine", show="excites")
    replay.save(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert html.escape(page) in replay._repr_html_() and Recorded(page).views[0] == "What excites them"
    assert Recorded(plot.replay(run, show="excites").page.html).text == Recorded(page).text
    for given, message in ((RBM(), "estimator"), (Run(digits, run.settings), "train"), ("gone", "no run")):
        with pytest.raises(InputError, match=message):
            plot.replay(given)
