"""The Graphs page's controls. They start at the run's own settings, and never change the run."""

from functools import partial
from typing import Any

import streamlit as st

from rbmcore.data.catalogue import DEFAULT_DATASET
from rbmcore.errors import InputError
from rbmcore.training.learners.base import Labelled
from rbmcore.training.presets import resolve
from rbmcore.training.run import Run
from rbmcore.training.settings import TABLE
from rbmcore.ui.datasets import open_data
from rbmcore.ui.presenting import hidden
from rbmcore.ui.teaching import graph_view
from rbmcore.ui.teaching.subject import Subject
from rbmcore.ui.text import plain
from rbmcore.ui.widgets import controlled

STOPS = {
    "k1": (1, 2, 3, 5, 10, 20),
    "k2": (1, 2, 5, 10, 20, 50, 100, 300),
    "rows": (10, 20, 40, 70, 100, 150),
}


def _example() -> Subject:
    """Graphs are built on the inputs, so they need no training."""
    if "graphs.example" not in st.session_state:
        data = open_data(DEFAULT_DATASET)
        st.session_state["graphs.example"] = Subject(Run(data, resolve(data, "mfa-rbm", k1=2, k2=5)))
    st.caption(f"A batch of {DEFAULT_DATASET}. Once you have a run, this page shows its next batch.")
    return st.session_state["graphs.example"]


def _controls(chosen: dict[str, Any], n_rows: int) -> None:
    fisher = chosen["criterion"] == "fda"
    widgets: dict[str, tuple[Any, dict[str, Any]]] = {
        "criterion": (
            st.selectbox,
            {
                "label": "Criterion",
                "options": list(graph_view.CRITERIA),
                "format_func": graph_view.CRITERIA.get,
            },
        ),
    }
    for name in ("k1", "k2"):
        stops = sorted({*STOPS[name], chosen[name]} - {0}) + ([0] if name == "k2" else [])
        widgets[name] = (
            st.select_slider,
            {
                "label": TABLE[name].title,
                "help": TABLE[name].help,
                "options": stops,
                "disabled": fisher,
                "format_func": lambda k: str(k or "all"),
            },
        )
    if len(sizes := sorted({min(size, n_rows) for size in STOPS["rows"]})) > 1:
        widgets["rows"] = (
            st.select_slider,
            {
                "label": "Rows of the batch",
                "options": sizes,
                "help": "The graphs are built on this many. Fewer are easier to read.",
            },
        )
    with st.container(horizontal=True, gap="medium"):
        for name, (widget, arguments) in widgets.items():
            if not hidden(name):
                controlled(
                    widget, f"graphs.{name}", chosen[name], partial(chosen.__setitem__, name), **arguments
                )


def _from_link() -> dict[str, Any]:
    found: dict[str, Any] = {}
    if st.query_params.get("criterion") in graph_view.CRITERIA:
        found["criterion"] = st.query_params["criterion"]
    for name in ("k1", "k2"):
        if text := st.query_params.get(f"set.{name}"):
            try:
                found[name] = TABLE[name].parse(text)
            except InputError as error:
                st.warning(plain(f"Part of the link was left out. {error}"))
    return found


def show(subject: Subject | None) -> None:
    subject = subject or _example()
    run, (x, y) = subject.run, subject.run.trainer.next_batch()
    if "graphs" not in subject.memo:
        own = {
            "criterion": graph_view.criterion_of(run.settings),
            "k1": run.settings.k1,
            "k2": run.settings.k2,
        }
        subject.memo["graphs"] = own | {
            "rows": min(len(y), graph_view.MOST_DRAWN if len(y) <= graph_view.MOST_DRAWN else 100)
        }
        if not st.session_state.get("graphs.link read"):
            subject.memo["graphs"] |= _from_link()
    st.session_state["graphs.link read"] = True
    chosen = subject.memo["graphs"]
    st.query_params.update({"criterion": chosen["criterion"], "set.k1": chosen["k1"], "set.k2": chosen["k2"]})
    _controls(chosen, len(y))
    batch = Labelled(x[: chosen["rows"]], y[: chosen["rows"]])
    on_hidden = run.settings.used().get("graph_space") == "hidden"
    points = run.trainer.learner.features(batch.x) if on_hidden else batch.x
    graphs = graph_view.build_graphs(points, batch.y, chosen["criterion"], chosen["k1"], chosen["k2"])
    graph_view.show(batch, graphs, run.data, "max(20rem, 53vh)")
    st.latex(graph_view.EQUATIONS[chosen["criterion"]])
    st.markdown(graph_view.SENTENCES[chosen["criterion"]])
