import html

from rbmcore import load_dataset
from rbmcore.store import RunStore
from tests.saved_runs import SHELLS, kept
from tests.visiting import AWKWARD, checked, labelled, markup, visit


def test_an_empty_page_says_what_to_do():
    assert visit("compare").info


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
