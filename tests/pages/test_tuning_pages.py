import html
import json
import math

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from rbmcore import load_dataset
from rbmcore.experiments.sweeps.choice import choose
from rbmcore.experiments.sweeps.driver import run_sweep
from rbmcore.experiments.sweeps.models import find_trial, keep_trial
from rbmcore.experiments.sweeps.sweep import scan_sweeps
from rbmcore.experiments.sweeps.trials import ranked
from rbmcore.store import RunStore
from rbmcore.training.methods import METHODS
from rbmcore.ui.experiments import control
from rbmcore.ui.unit_links import linked_panels
from rbmcore.viz.mosaic import mosaic
from rbmcore.viz.units import WEIGHTS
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
    assert "was deleted" in app.info[0].value and not app.main.button  # no other run stands in for it
    checked(app.radio[0].set_value(good))
    last = markup(app)
    checked(labelled(app.select_slider, "Epoch").set_value(2.0))
    assert "Epoch 8" in last and "Epoch 2 " in markup(app)
    assert "Epoch 2 " in markup(visit("runs", **app.query_params))
    checked(labelled(app.text_input, "Name").set_value(AWKWARD))
    assert store.read(good).name == AWKWARD
    assert "![a](b)" not in app.radio[0].options[0]
    checked(app.button(f"confirm.{bad}").click())
    checked(app.button(f"confirm.{good}").click())
    assert store.scan() == ([], {})


@pytest.mark.parametrize("method", METHODS)
def test_every_method_is_swept_and_shown_on_every_page_of_results(digits, method):
    sweep = swept(digits, {"n_train": "100,150"}, base=tiny(digits, method))
    run_id = keep_trial(sweep, find_trial(sweep), RunStore())
    assert "<img" in markup(visit("tune", sweep=sweep.id))
    assert "<img" in markup(visit("runs", run=run_id))
    assert "line" in series(visit("compare", runs=run_id))


def test_a_file_dropped_on_a_model_is_answered_or_told_what_it_lacks():
    def page(run_id):
        from rbmcore.store import RunStore
        from rbmcore.ui.runs.new_rows import dialog

        dialog((saved := RunStore().read(run_id)), saved.epoch)

    data, rows = load_dataset(SHELLS), pd.read_csv(SHELLS)
    app = checked(
        AppTest.from_function(page, args=(kept(RunStore(), data, "hybrid").id,), default_timeout=60)
    )
    checked(
        app.file_uploader[0].set_value(
            ("new.csv", rows.iloc[:, 3::-1].to_csv(index=False).encode(), "text/csv")
        )
    )
    answers = app.dataframe[0].value
    assert len(answers) == len(rows) and set(answers["prediction"]) <= set(data.class_names)
    app.file_uploader[0].set_value(
        ("new.csv", rows.iloc[:, :3].to_csv(index=False).encode(), "text/csv")
    ).run()
    assert "ridges" in app.error[0].value
    text = rows.assign(mass=None).to_csv(index=False)
    app.file_uploader[0].set_value(("new.csv", text.encode(), "text/csv")).run()
    assert "“Missing values”" in app.error[0].value
    assert (
        "ascii"
        in next(box for box in app.text_input if box.label == "Encoding")
        .set_value("ascii")
        .run()
        .error[0]
        .value
    )


def test_runs_of_any_kind_can_be_shown_and_compared(digits):
    store = RunStore()
    ids = [kept(store, digits, "hybrid", epochs=2, seed=seed, name=AWKWARD).id for seed in (0, 1)]
    ids += [kept(store, load_dataset(SHELLS), "pca", validation=0).id, kept(store, digits, "nn").id]
    for run_id in ids[1:]:
        app = visit("runs", run=run_id)
        assert '<img src="data:' in markup(app)
        assert ("Branch" in [button.label for button in app.button]) == (run_id == ids[1])
    app = visit("compare", runs=",".join([*ids, "0" * 12]))
    assert "Left out: 1 of the runs" in app.warning[0].value
    assert f"A: {html.escape(AWKWARD)} (2 seeds)" in markup(app)
    assert "±" in app.table[0].value["Last"][0]
    checked(labelled(app.toggle, "Mean over seeds").set_value(False))
    assert len(app.table[0].value) == 4
    checked(labelled(app.selectbox, "Curve").set_value("within_scatter"))
    for run_id in ids[:2]:  # without the hybrids, there are other curves to choose from
        checked(app.checkbox(key=f"compare.{run_id}").uncheck())
    for page in (app, visit("compare", **app.query_params)):
        assert len(page.table[0].value) == 2
        assert (labelled(page.selectbox, "Curve").value, page.toggle[0].value) == ("within_scatter", False)


@pytest.mark.parametrize(("page", "key"), [("runs", "run"), ("compare", "runs")])
def test_a_run_that_trains_on_stays_where_it_was_rewound_to(digits, page, key):
    checkpointer = kept(RunStore(), digits, until=3)
    app = visit(page, **{key: checkpointer.id})
    for stop, shown in ((2.0, "Epoch 2"), (math.inf, "Epoch 5.667")):
        app.select_slider[0].set_value(stop)
        checkpointer.run.advance(4)
        checkpointer.save(force=True)
        assert shown in markup(checked(app))


def test_each_tile_of_a_saved_mosaic_names_its_run_and_its_unit(digits):
    store = RunStore()
    keepers = [kept(store, digits, "hybrid", epochs=1, n_relevant=12), kept(store, digits, epochs=1)]
    runs = [store.read(checkpointer.id) for checkpointer in keepers]
    for place, (run, checkpointer) in enumerate(zip(runs, keepers, strict=True)):
        weights = checkpointer.run.model.components().half().float().numpy()
        for item in linked_panels(runs, run, store.filters(run), digits, WEIGHTS):
            units, places = np.divmod(item.mosaic.units, len(runs))
            assert set(places) == {place}
            assert np.array_equal(
                item.mosaic.pixels, mosaic(weights[units], digits, item.mosaic.grid[1]).pixels
            )


def test_a_branch_warns_of_a_dip_past_its_last_epoch(digits):
    app = visit("runs", run=kept(RunStore(), digits, epochs=4, dip=20).id)
    checked(labelled(app.button, "Branch").click())
    assert "labels never join in" in app.warning[0].value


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

    monkeypatch.setattr(control, "start", here)
    app = visit("tune", dataset="digits", method="fda-rbm", epochs="4", n_hidden="12", n_train="150")
    checked(labelled(app.selectbox, "Grid").set_value("xie-lam"))
    assert "22 trials (110 fits)" in markup(app)
    checked(labelled(app.selectbox, "Grid").set_value("own"))
    labelled(app.text_input, "Regulariser strength").set_value("5:1").run()
    assert "rising range" in app.error[0].value
    checked(labelled(app.text_input, "Regulariser strength").set_value("1, 50"))
    checked(labelled(app.text_input, "Plain epochs first").set_value("1, 3"))
    checked(labelled(app.number_input, "Epochs").set_value(3))
    app = visit("tune", **{name: text for name, text in app.query_params.items() if name.startswith("new.")})
    assert labelled(app.text_input, "Plain epochs first").value == "1, 3"
    assert "labels never join in" in app.warning[0].value
    checked(labelled(app.button, "Start the sweep").click())
    ((sweep,), _) = scan_sweeps()
    assert (sweep.plan.base.n_hidden, len(sweep.trials()), sweep.choice) == (12, 4, None)
    assert "heatmap" in series(app)
    worst = ranked(sweep.trials())[-1].number
    app = visit("tune", sweep=sweep.id, trial=str(worst))
    checked(labelled(app.button, f"Score trial {worst} on the test rows").click())
    assert sweep.choice["trial"] == worst
    assert f"{100 * sweep.choice['test_accuracy']:.1f} %" in markup(app)
    assert not [button for button in app.button if button.label.startswith("Score")]
    assert app.get("page_link")[0].proto.query_string == f"run={sweep.choice['run']}"
