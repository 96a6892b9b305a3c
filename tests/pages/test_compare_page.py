from rbmcore import load_dataset
from rbmcore.experiments.sweeps.sweep import scan_sweeps
from rbmcore.store import RunStore
from rbmcore.ui.experiments import control
from tests.saved_runs import SHELLS, kept
from tests.visiting import AWKWARD, charts, checked, labelled, markup, mosaic_headings, visit


def test_an_empty_page_says_what_to_do():
    assert visit("compare").info


def test_runs_of_any_kind_can_be_shown_and_compared(digits):
    store = RunStore()
    ids = [kept(store, digits, "hybrid", epochs=2, seed=seed, name=AWKWARD).id for seed in (0, 1)]
    ids += [kept(store, load_dataset(SHELLS), "pca", validation=0).id, kept(store, digits, "nn").id]
    for run_id in ids[1:]:
        app = visit("runs", run=run_id)
        assert mosaic_headings(app)
        assert ("Branch" in [button.label for button in app.button]) == (run_id == ids[1])
    app = visit("compare", runs=",".join([*ids, "0" * 12]))
    assert "Left out: 1 of the runs" in app.warning[0].value
    assert f"A: {AWKWARD} (2 seeds)" in mosaic_headings(app)
    assert "A: &lt;img src=x&gt;" in str(charts(app)) and "<img" not in str(charts(app))
    assert app.dataframe[0].value["± seeds"].notna().tolist() == [True, False, False]
    assert labelled(app.button, "Repeat on 5 seeds").disabled
    checked(labelled(app.toggle, "Mean over seeds").set_value(False))
    assert len(app.dataframe[0].value) == 4
    checked(labelled(app.selectbox, "Curve").set_value("within_scatter"))
    for run_id in ids[:2]:  # without the hybrids, there are other curves to choose from
        checked(app.checkbox(key=f"compare.{run_id}").uncheck())
    for page in (app, visit("compare", **app.query_params)):
        assert len(page.dataframe[0].value) == 2
        assert (labelled(page.selectbox, "Curve").value, page.toggle[0].value) == ("within_scatter", False)


def test_two_runs_get_a_verdict_and_are_repeated_by_one_click(digits, monkeypatch):
    monkeypatch.setattr(control, "start", lambda sweep, workers: None)
    ids = [kept(RunStore(), digits, n_hidden=units).id for units in (2, 30)]
    for page, query in (
        ("compare", {"runs": ",".join(ids)}),
        ("compare", {"runs": ",".join(ids)}),
        ("runs", {"run": ids[0]}),
    ):
        app = visit(page, **query)
        assert page == "runs" or ("B against A: +" in markup(app) and "and not the seeds" in markup(app))
        checked(labelled(app.button, "Repeat on 5 seeds").click())
    grids = [sweep.plan.grid() for sweep in scan_sweeps()[0]]  # the second click found the first's sweep
    assert grids == [[{"lam": 0.5}, {"lam": 0}], [{"n_hidden": 2}, {"n_hidden": 30}]]
