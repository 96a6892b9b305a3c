import html

from rbmcore.experiments.evaluation.driver import run_evaluation
from rbmcore.experiments.evaluation.plan import EvaluationPlan
from rbmcore.experiments.evaluation.report import report_of
from rbmcore.experiments.evaluation.stored import Evaluation
from rbmcore.ui.experiments import control
from tests.visiting import checked, keyed, markup, visit

AWKWARD = "<img src=x> ![a](b) $x$"


def pressed(app, label):
    return checked(next(button for button in app.button if button.label.startswith(label)).click())


def test_an_evaluation_is_planned_started_once_resumed_read_and_deleted(monkeypatch):
    def here(evaluation, workers=None):
        evaluation.uncancel()
        run_evaluation(evaluation, workers=1, report=lambda done, _: done == stops[0] and evaluation.cancel())
        stops.pop(0)

    stops = [3, None]
    monkeypatch.setattr(control, "start", here)
    form = {"dataset": "digits", "ours": "hybrid", "rivals": "logistic", "repeats": "2", "name": AWKWARD}
    form |= {"changes": "epochs = 2, n_train=100"}
    app = pressed(
        visit("compare", **{f"new.{name}": text for name, text in form.items()}), "Or compare the methods"
    )
    assert "too few" in keyed(app.text_input, "compare.labels").set_value("5").run().error[0].value
    checked(keyed(app.text_input, "compare.labels").set_value("20, 40"))
    assert "8 fits" in markup(app)
    link = dict(app.query_params)
    assert "3 of 8 fits" in markup(pressed(app, "Start the evaluation"))
    pressed(app, "Resume")
    app = pressed(visit("compare", **link), "Open the evaluation")
    ((evaluation,), _) = Evaluation.scan()
    assert (app.query_params["view"], app.query_params["evaluation"]) == ("methods", evaluation.id)
    report, shown = report_of(evaluation), markup(app)
    assert all(
        html.escape(text) in shown for text in [AWKWARD, *report["verdicts"], *report["notes"].values()]
    )
    assert (len(report["verdicts"]), len(app.get("plotly_chart")), len(app.get("download_button"))) == (
        2,
        2,
        6,
    )
    checked(keyed(app.selectbox, f"compare.against.{evaluation.id}").set_value("hybrid"))
    assert "vs Hybrid RBM" in markup(visit("compare", **app.query_params))
    assert "was deleted" in pressed(app, "Delete this evaluation").info[0].value
    assert Evaluation.scan() == ([], {})


def test_an_evaluation_is_not_shown_to_a_stranger_or_on_tune(digits, monkeypatch):
    link = {"view": "methods", "evaluation": Evaluation.create(digits, EvaluationPlan(("nn",))).id}
    app = visit("compare", **link)
    assert "No fit has finished" in app.info[0].value
    app.query_params.clear()
    app.query_params["runs"] = "0" * 12  # as the Runs page links to it
    assert checked(app).query_params["view"] == "runs"
    assert "was deleted" in visit("tune", sweep=link["evaluation"]).info[0].value
    monkeypatch.setenv("RBMCORE_PRIVATE", "1")
    assert "someone else's" in visit("compare", **link).info[0].value
