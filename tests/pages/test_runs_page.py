import math

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from rbmcore import load_dataset
from rbmcore.store import RunStore
from rbmcore.ui.unit_links import linked_panels
from rbmcore.viz.mosaic import mosaic
from rbmcore.viz.units import WEIGHTS
from tests.saved_runs import SHELLS, kept
from tests.visiting import AWKWARD, checked, labelled, mosaic_headings, visit


def test_an_empty_page_says_what_to_do():
    assert visit("runs").info


def test_a_run_is_scrubbed_named_and_deleted_beside_a_damaged_one(digits):
    store = RunStore()
    good, bad = kept(store, digits).id, kept(store, digits, until=1).id
    (store.path(bad) / "run.json").write_text("{")
    app = visit("runs", run="../elsewhere")
    assert "damaged" in app.warning[0].value
    assert "was deleted" in app.info[0].value and not app.main.button  # no other run stands in for it
    checked(app.radio[0].set_value(good))
    last = mosaic_headings(app)
    checked(labelled(app.select_slider, "Epoch").set_value(2.0))
    assert "Epoch 8" in last and "Epoch 2 " in mosaic_headings(app)
    assert "Epoch 2 " in mosaic_headings(visit("runs", **app.query_params))
    checked(labelled(app.text_input, "Name").set_value(AWKWARD))
    assert store.read(good).name == AWKWARD
    assert "![a](b)" not in app.radio[0].options[0]
    checked(app.button(f"confirm.{bad}").click())
    checked(app.button(f"confirm.{good}").click())
    assert store.scan() == ([], {})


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
    assert set(app.dataframe[0].value["filled"]) == {"⚠ yes"}
    next(box for box in app.selectbox if box.label == "Missing values").set_value("refuse").run()
    assert "the value is missing" in app.error[0].value
    assert (
        "ascii"
        in next(box for box in app.text_input if box.label == "Encoding")
        .set_value("ascii")
        .run()
        .error[0]
        .value
    )


@pytest.mark.parametrize(("page", "key"), [("runs", "run"), ("compare", "runs")])
def test_a_run_that_trains_on_stays_where_it_was_rewound_to(digits, page, key):
    checkpointer = kept(RunStore(), digits, until=3)
    app = visit(page, **{key: checkpointer.id})
    for stop, shown in ((2.0, "Epoch 2"), (math.inf, "Epoch 5.667")):
        app.select_slider[0].set_value(stop)
        checkpointer.run.advance(4)
        checkpointer.save(force=True)
        assert shown in mosaic_headings(checked(app))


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


def test_a_branch_refuses_a_value_out_of_range(digits):
    def page(run_id):
        from streamlit import session_state

        from rbmcore.store import RunStore
        from rbmcore.ui.runs.branching import _dialog, _Draft

        _dialog(RunStore().read(run_id), 4, session_state.setdefault("draft", _Draft()))

    app = checked(AppTest.from_function(page, args=(kept(RunStore(), digits).id,), default_timeout=60))
    for label, wrong, right in (("Regulariser strength", -1.0, 2.0), ("From epoch", 9, 4)):
        labelled(app.number_input, label).set_value(wrong)
        labelled(app.button, "Train the branch").click().run()
        assert app.error[0].value.startswith(label) and len(RunStore().list()) == 1
        checked(labelled(app.number_input, label).set_value(right))
