import pytest

from rbmcore.experiments.sweeps.choice import choose
from rbmcore.experiments.sweeps.driver import run_sweep
from rbmcore.experiments.sweeps.models import find_trial, keep_trial
from rbmcore.experiments.sweeps.sweep import scan_sweeps
from rbmcore.experiments.sweeps.trials import ranked
from rbmcore.store import RunStore
from rbmcore.training.methods import METHODS
from rbmcore.ui.experiments import control
from tests.saved_runs import swept, tiny
from tests.visiting import charts, checked, labelled, markup, mosaic_headings, series, visit


@pytest.mark.parametrize("method", METHODS)
def test_every_method_is_swept_and_shown_on_every_page_of_results(digits, method):
    sweep = swept(digits, {"n_train": "100,150"}, base=tiny(digits, method))
    run_id = keep_trial(sweep, find_trial(sweep), RunStore())
    assert "<img" in markup(visit("tune", sweep=sweep.id))
    assert mosaic_headings(visit("runs", run=run_id))
    assert "scatter" in series(visit("compare", runs=run_id))


@pytest.mark.parametrize(
    ("vary", "options", "expected"),
    [
        ({"learning_rate": "0.01,0.05,100"}, {"seeds": 2}, "Bars:"),
        ({"lam": "0.1:5:log", "dip": "2:6"}, {"search": "tpe", "tpe_trials": 3}, "Ties share one colour"),
        ({"lam": "0.1,5", "centre": "true,false", "k1": "1,2"}, {}, "A line a complete trial"),
    ],
)
def test_results_get_the_chart_that_suits_their_settings(digits, vary, options, expected):
    sweep = swept(digits, vary, base=tiny(digits, epochs=5), **options)
    app = visit("tune", sweep=sweep.id)
    assert expected in " ".join(charts(app)) and "heatmap" not in series(app)
    assert f"Trial {find_trial(sweep).number}:" in markup(app)
    assert "Control, λ = 0" in markup(app) and "Raw inputs" in markup(app)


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
    for label, wrong, right in (("Seeds", 21, 1), ("Epochs", -1, 3)):
        labelled(app.number_input, label).set_value(wrong).run()
        assert f"{label} must be" in app.error[0].value and not app.main.button
        checked(labelled(app.number_input, label).set_value(right))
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
