"""The pages, for runs with persistent chains or few labels."""

import re

import pytest

from rbmcore.models.ais import log_likelihood
from rbmcore.stage.scene import panels_of
from tests.pages.test_teaching_pages import address, checked, press, saved, shaped, text, visit
from tests.ui import test_lab as lab
from tests.visiting import keyed, labelled, on_stage

BOTH = {"sampler": "pcd", "n_train": 200, "n_labelled": 20, "centre_hidden": True}


def moved(app, **query):
    app.query_params.update(query)
    return checked(app)


@pytest.mark.parametrize(
    ("method", "changes", "slide", "says"),
    [
        ("hybrid", {"alpha": 1}, "persistent-chains", "a chain of its own class"),
        ("classrbm", {}, "label-y", "For the 90 unlabelled rows"),
        ("hybrid", {"sampler": "cd"}, "label-y", "of the batch's 110 rows"),
        ("mfa-rbm", {}, "parts", "The graphs join only the labelled rows"),
        ("hybrid", {"alpha": 1, "whiten": 5}, "whitening", "the whitened components $p$ = 5"),
    ],
)
def test_slow_motion_tells_of_chains_and_unlabelled_rows(digits, method, changes, slide, says):
    app = visit("slow_motion", run=saved(digits, method, **BOTH | changes).id)
    assert re.search("from 20 training rows.* 90 unlabelled rows join", text(app))
    assert says in text(moved(app, slide=slide))
    assert ("chains x̃" in text(moved(app, slide="gibbs-step-1"))) == ("sampler" not in changes)
    moved(app, slide="parts")
    assert ("PCD" in text(app)) == ("sampler" not in changes)
    assert (r"\text{ labelled}" in app.latex[0].value) == ("sampler" not in changes)


def test_inspect_generates_freely_completes_and_estimates_the_likelihood(digits):
    checkpointer = saved(digits, "hybrid", **BOTH)
    app = visit("inspect_run", run=checkpointer.id, view="generate")
    assert [address(app)[key] for key in ("hold", "start", "steps")] == ["false", "noise", "500"]
    for view in ("filters", "mistakes", "map", "input"):
        moved(app, view=view, input="pick")
    assert "Only 20 training rows have a label" in text(app)
    assert "On the 32 erased values" in text(moved(app, view="complete"))
    assert "Erase something" in text(moved(app, part="hand"))

    moved(app, view="likelihood", anneal="200")
    assert "nats" not in text(app)
    found = log_likelihood(checkpointer.run.model, checkpointer.run.split.task.validation.x, steps=200)
    shown = text(press(app, "Estimate"))
    assert all(f"{value:.1f}" in shown for value in (found.mean, *found.interval)) and "as a coin" in shown
    assert not any("as a coin" in warning.value for warning in app.warning)


def test_a_tables_chosen_columns_are_completed(digits):
    run_id = saved(shaped(digits, "table"), "rbm", **BOTH).id
    app = visit("inspect_run", run=run_id, view="complete", part="hand", erase="2,5,7")
    assert "On the 3 erased values" in text(app)


def test_compare_plots_the_pseudo_likelihood_and_the_other_pages_open(digits):
    checkpointers = [saved(digits, "rbm", **BOTH, seed=seed) for seed in (0, 1)]
    for checkpointer in checkpointers:
        checkpointer.run.measure()
        checkpointer.save(force=True)
    app = visit("compare", runs=",".join(one.id for one in checkpointers), curve="pseudo_likelihood")
    assert "Estimated pseudo-likelihood" in text(app)
    assert "Between classes" in text(visit("graphs", run=checkpointer.id))
    assert "labelled rows 20" in text(visit("runs", run=checkpointer.id))


def test_the_labs_slider_hides_labels_and_its_twin_lacks_the_unlabelled_rows():
    def labels(app):
        return {widget.label for widget in (*app.number_input, *app.toggle, *app.select_slider)}

    app = lab.open_lab(method="hybrid", n_train="200", epochs="2", twin="1", view="samples")
    assert "Labelled rows" not in labels(app)
    app.session_state["lab.group.Data and seed"] = app.session_state["lab.group.Optimiser"] = True
    assert not labels(app.run()) & {"Chains per class", "Use unlabelled rows", "Labelled rows first"}
    slider = keyed(app.select_slider, "lab.n_labelled.stops")
    assert (slider.value, slider.options) == (0, ["10", "20", "50", "100", "all"])
    app = lab.press(slider.set_value(20).run(), "Play")
    assert (
        app.select_slider[0].label == "Labelled rows"
        and labelled(app.selectbox, "Twin").value == "no-unlabelled"
    )
    frame = lab.live_of(app).frame
    assert frame.marks == [(0.2, "unlabelled rows")]
    (twin,) = frame.twins.values()
    assert (twin.settings.difference(frame.settings), len(frame.rows)) == ({"use_unlabelled": False}, 20)
    assert frame.trained_on == "20 labelled and 180 unlabelled rows"
    scene = on_stage(app)
    assert "Raw pixels, 20 labels" in [score.label for score in scene.status.scores]
    hints = " ".join(panel.hint for panel in panels_of(scene.layout))
    assert "of 20 labelled rows" in hints and hints.count("500 Gibbs sweeps from noise") == 2
