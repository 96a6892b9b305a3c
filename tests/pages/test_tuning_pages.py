import html
import json

import pytest

from rbmcore import load_dataset
from rbmcore.experiments.sweeps.choice import choose
from rbmcore.experiments.sweeps.driver import run_sweep
from rbmcore.experiments.sweeps.models import find_trial
from rbmcore.experiments.sweeps.sweep import scan_sweeps
from rbmcore.training.store import RunStore
from rbmcore.ui.tuning import sweep_control
from tests.saved_runs import SHELLS, kept, swept, tiny
from tests.visiting import checked, markup, visit

AWKWARD = "<img src=x> ![a](b) $x$"


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label.startswith(label))


def series(app):
    return [
        one["type"] for chart in app.get("echarts_chart") for one in json.loads(chart.proto.spec)["series"]
    ]


@pytest.mark.parametrize("page", ["runs", "compare"])
def test_an_empty_page_says_what_to_do(page):
    assert visit(page).info


def test_a_run_is_scrubbed_named_and_deleted_beside_a_damaged_one(digits):
    store = RunStore()
    good, bad = kept(store, digits).id, kept(store, digits, until=1).id
    (store.path(bad) / "run.json").write_text("{")
    app = visit("runs", run="../elsewhere")
    assert "damaged" in app.warning[0].value
    last = markup(app)
    checked(labelled(app.select_slider, "Epoch").set_value(2.0))
    assert "Epoch 8" in last and "Epoch 2 " in markup(app)
    checked(labelled(app.text_input, "Name").set_value(AWKWARD))
    assert store.read(good).name == AWKWARD
    assert "![a](b)" not in app.radio[0].options[0]
    checked(labelled(app.button, f"Delete {bad}").click())
    checked(labelled(app.button, "Delete this run").click())
    assert store.scan() == ([], {})


def test_runs_of_any_kind_can_be_shown_and_compared(digits):
    store = RunStore()
    ids = [kept(store, digits, "hybrid", epochs=2, seed=seed, name=AWKWARD).id for seed in (0, 1)]
    ids += [kept(store, load_dataset(SHELLS), "pca", validation=0).id, kept(store, digits, "nn").id]
    for run_id in ids[1:]:
        assert '<img src="data:' in markup(visit("runs", run=run_id))
    app = visit("compare", runs=",".join(ids))
    assert f"A: {html.escape(AWKWARD)} (2 seeds)" in markup(app)
    assert "±" in app.table[0].value["Last"][0]
    checked(labelled(app.toggle, "Mean over seeds").set_value(False))
    assert len(app.table[0].value) == 4
    checked(app.checkbox(key=f"compare.{ids[0]}").uncheck())
    assert len(app.table[0].value) == 3


@pytest.mark.parametrize(
    ("vary", "options", "expected"),
    [
        ({"learning_rate": "0.01,0.05,100"}, {"seeds": 2}, {"line"}),
        ({"lam": "0.1:5:log", "dip": "2:6"}, {"search": "tpe", "tpe_trials": 3}, {"scatter"}),
        ({"lam": "0.1,5", "centre": "true,false", "k1": "1,2"}, {}, {"parallel", "bar"}),
    ],
)
def test_results_get_the_chart_that_suits_their_settings(digits, vary, options, expected):
    sweep = swept(digits, vary, base=tiny(digits, epochs=5), **options)
    app = visit("tune", sweep=sweep.id)
    assert expected <= set(series(app)) and "heatmap" not in series(app)
    assert f"Trial {find_trial(sweep).number}:" in markup(app)


def test_a_sweep_is_planned_started_and_scored_once(monkeypatch):
    def here(sweep, workers=None, chosen=None):
        if chosen is None:
            return run_sweep(sweep, workers=1)
        return choose(sweep, find_trial(sweep, chosen), RunStore())

    monkeypatch.setattr(sweep_control, "start", here)
    app = visit("tune", dataset="digits", method="fda-rbm", epochs="4", n_hidden="12", n_train="150")
    checked(labelled(app.selectbox, "Grid").set_value("xie-lam"))
    assert "22 trials (110 fits)" in markup(app)
    checked(labelled(app.selectbox, "Grid").set_value("own"))
    labelled(app.text_input, "Regulariser strength").set_value("5:1").run()
    assert "rising range" in app.error[0].value
    checked(labelled(app.text_input, "Regulariser strength").set_value("1, 50"))
    checked(labelled(app.button, "Start the sweep").click())
    ((sweep,), _) = scan_sweeps()
    assert (sweep.plan.base.n_hidden, len(sweep.trials()), sweep.choice) == (12, 4, None)
    assert "heatmap" in series(app)
    checked(labelled(app.button, "Score it on the test rows").click())
    assert f"{100 * sweep.choice['test_accuracy']:.1f} %" in markup(app)
    assert labelled(app.button, "Score it on the test rows").disabled
