"""Tuning by eye in the lab: values side by side, earlier tries, and the verdict on the noise."""

from rbmcore.stage.comparison_view import views_of_each
from rbmcore.stage.scene import panels_of
from rbmcore.store import RunStore
from rbmcore.training.paired import ROWS_ONLY, difference_on_rows
from tests.ui.test_lab import assert_clean, live_of, open_lab, press, settled
from tests.visiting import keyed, on_stage

SMALL = {"method": "mfa-rbm", "n_train": "200", "n_hidden": "10", "epochs": "4", "dip": "2"}


def accuracy_lines(app):
    return panels_of(on_stage(app).layout)[-2].lines


def test_values_are_compared_from_the_slider_and_one_is_carried_on():
    app = press(open_lab(**SMALL, lam="1"), "Compare values of λ")
    assert app.query_params["vary"] == "lam:0,0.3,1,3" and app.query_params["view"] == "map"
    settled(keyed(app.multiselect, "lab.lam.values").set_value(["0", "1", "5"]).run())
    live = live_of(press(app, "Play"))
    assert [line.name for line in accuracy_lines(app)] == ["λ 0", "λ 1", "λ 5", "raw pixels"]
    assert on_stage(app).status.verdicts[0].figures == ROWS_ONLY and len(RunStore().list()) == 3
    for view in views_of_each(live.frame):
        assert_clean(app.segmented_control[0].set_value(view).run())
        assert [panel.title for panel in panels_of(on_stage(app, epoch=1).layout)[:3]] == [
            "λ 0",
            "λ 1",
            "λ 5",
        ]

    chosen = live_of(press(app, "λ 5"))
    assert (chosen.settings.lam, chosen.frame.epoch, chosen.twins) == (5, 4, {})
    assert "vary" not in app.query_params and not app.info and len(RunStore().list()) == 3


def test_a_comparison_outlasts_a_change_of_method_that_is_undone():
    app = press(open_lab(**SMALL, vary="lam:0,1"), "Step")
    keyed(app.selectbox, "lab.method").set_value("rbm").run()
    assert "Needs a restart: Method" in app.info[0].value and [*live_of(app).twins] == ["λ 1"]
    assert press(app, "Undo").query_params["vary"] == "lam:0,1" and not app.info


def test_there_is_no_verdict_before_dip_and_a_value_carried_on_elsewhere_is_followed():
    app = press(open_lab(**SMALL, lam="3", vary="lam:0,3"), "Step")
    assert not on_stage(app).status.verdicts
    live_of(app).compare(None)
    assert not settled(app).info and app.query_params["lam"] == "0.0"


def test_a_link_opens_a_comparison_and_a_bad_one_is_explained():
    assert [*live_of(open_lab(**SMALL, vary="k1:7,2")).twins] == ["k₁ 7"]
    app = open_lab(**SMALL, vary="k1:7")
    assert "Compare from 2 to 6 values" in app.warning[0].value and not live_of(app).twins


def test_a_value_that_the_data_cannot_take_is_refused_and_the_others_train():
    app = open_lab(dataset="digits", method="pca", vary="n_components:2,8,500")
    assert "The value 500 was left out" in app.warning[0].value
    live = live_of(press(app, "Play"))
    assert [*live.frame.twins] == ["Output dimension 8"] and app.query_params["vary"] == "n_components:2,8"
    box = keyed(app.multiselect, "lab.n_components.values")
    assert box.options.index("1") < box.options.index("15") < box.options.index("150")
    box.set_value(["2", "8", "70"]).run()
    assert live_of(app) is live and "at most 64 directions" in app.error[0].value


def test_an_earlier_try_is_named_against_all_that_the_run_has_used():
    app = press(press(open_lab(**SMALL, lam="1"), "Step"), "Reset")
    keyed(app.select_slider, "lab.lam.stops").set_value(0.0).run()
    keyed(press(app, "Step").select_slider, "lab.lam.stops").set_value(1.0).run()
    assert accuracy_lines(app)[1].name == "λ 1"


def test_a_slider_leaves_a_finished_run_alone_and_its_curve_stays_beside_the_next():
    app = press(open_lab(**SMALL, lam="1"), "Play")
    first = live_of(app)
    keyed(app.select_slider, "lab.lam.stops").set_value(3.0).run()
    assert first.settings.lam == 1 and not first.snapshot().trainer.events
    assert live_of(press(app, "Run with the new settings")).frame.done
    assert [(line.name, line.style) for line in accuracy_lines(app)][1] == ("λ 1", "faint")
    assert first.checkpointer.id == app.query_params["tries"]
    assert len(accuracy_lines(press(app, "Clear 1 try"))) == 2

    keyed(app.select_slider, "lab.lam.stops").set_value(5.0).run()
    assert live_of(press(app, "Train further")).frame.marks[-1][1].startswith("λ → 5") and not app.info


def test_the_twin_gets_a_verdict_on_the_same_validation_rows():
    app = press(open_lab(**SMALL, twin="1"), "Play")
    run = live_of(app).snapshot()
    x, y = run.split.task.validation
    expected = difference_on_rows(*(one.predict(x) == y for one in (run, run.twin().train())))
    (finding,) = on_stage(app).status.verdicts
    assert finding.word.lower() == expected.verdict and expected.text().partition(":")[0] in finding.says
    assert any(button.label == "Repeat on 5 seeds" for button in app.button)
