"""The Graphs page's controls. They start at the run's own settings, and never change the run."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from rbmcore.data.catalogue import DEFAULT_DATASET
from rbmcore.errors import InputError
from rbmcore.models.graphs import batch_graphs
from rbmcore.training.learner import Labelled
from rbmcore.training.presets import resolve
from rbmcore.training.run import Run
from rbmcore.training.settings import SETTINGS
from rbmcore.ui.address import left_out, linked_value
from rbmcore.ui.datasets import key_of, open_data
from rbmcore.ui.downloads import export_button
from rbmcore.ui.graphs import view
from rbmcore.ui.inspected_run import InspectedRun
from rbmcore.ui.presenting import hidden
from rbmcore.ui.text import plain
from rbmcore.ui.widgets import controlled

STOPS = {
    "k1": (1, 2, 3, 5, 10, 20),
    "k2": (1, 2, 5, 10, 20, 50, 100, 300),
    "rows": (10, 20, 40, 70, 100, 150),
}


def _example() -> InspectedRun:
    """An untrained run on the URL's dataset, for a visitor with no run. The graphs need no training."""
    try:
        data = open_data(st.query_params.get("dataset", DEFAULT_DATASET))
    except InputError as error:
        left_out(error)
        data = open_data(DEFAULT_DATASET)
    held = st.session_state.get("graphs.example")
    if held is None or held.run.data is not data:
        held = st.session_state["graphs.example"] = InspectedRun(
            Run(data, resolve(data, "mfa-rbm", k1=2, k2=5))
        )
    st.caption(plain(f"A batch of {data.name}. With a run of yours, this page shows its next batch."))
    return held


def _linked_k(name: str) -> list[int]:
    """The URL's value of k1 or k2, as a list of one or none. It need not be one of the slider's stops."""
    try:
        return [SETTINGS[name].parse(st.query_params.get(f"set.{name}", ""))]
    except InputError:
        return []


def _controls(
    inspected: InspectedRun, n_rows: int, notes: DeltaGenerator, row: DeltaGenerator
) -> dict[str, Any]:
    settings, scope, chosen = inspected.run.settings, f"graphs.{inspected.key}", {}

    def control(widget: Any, name: str, values: Any, default: Any, **more: Any) -> None:
        with notes:
            chosen[name], choose = linked_value(
                scope, f"set.{name}" if name in SETTINGS else name, values, default
            )
        if widget is st.select_slider:  # k2's 0 stands for all pairs, so it comes last
            more["options"] = sorted({*more["options"], default, chosen[name]}, key=lambda k: (not k, k))
        if len(more["options"]) > 1 and not hidden(name):
            with row:
                controlled(widget, f"graphs.{name}", chosen[name], choose, **more)

    criteria = view.CRITERIA
    control(
        st.selectbox,
        "criterion",
        criteria,
        view.criterion_of(settings),
        label="Criterion",
        options=list(criteria),
        format_func=criteria.get,
    )
    for name, stops in (("k1", STOPS["k1"]), ("k2", (*STOPS["k2"], 0))):
        control(
            st.select_slider,
            name,
            [*stops, *_linked_k(name)],
            getattr(settings, name),
            label=SETTINGS[name].title,
            help=SETTINGS[name].help,
            options=stops,
            disabled=chosen["criterion"] == "fda",
            format_func=lambda k: str(k or "all"),
        )
    control(
        st.select_slider,
        "rows",
        range(2, min(n_rows, view.MAX_DRAWN) + 1),
        n_rows if n_rows <= view.MAX_DRAWN else 100,
        label="Rows of the batch",
        options=[min(size, n_rows) for size in STOPS["rows"]],
        help="The graphs are built on this many rows. Fewer are easier to read.",
    )
    return chosen


def show(inspected: InspectedRun | None) -> None:
    inspected = inspected or _example()
    run, (x, y) = inspected.run, inspected.run.trainer.next_batch()
    if "dataset" not in inspected.memo:
        inspected.memo["dataset"] = key_of(run.data)
    if st.query_params.get("dataset") != inspected.memo["dataset"]:
        st.query_params["dataset"] = inspected.memo["dataset"]
    notes, row = st.container(), st.container(horizontal=True, gap="medium", vertical_alignment="center")
    chosen = _controls(inspected, len(y), notes, row)
    batch = Labelled(x[: chosen["rows"]], y[: chosen["rows"]])
    points = batch.x if view.space_of(run.settings) == "x" else run.model.deciding_features(batch.x)
    graphs = batch_graphs(points, batch.y, chosen["criterion"], chosen["k1"], chosen["k2"])
    with row:
        export_button(view.export_menu(batch, graphs, run.data), inspected.title)
    view.show(batch, graphs, run.data, "var(--graph-height)")
    equation, sentence = view.explained(chosen["criterion"], run.settings)
    st.latex(equation)
    st.markdown(sentence)
