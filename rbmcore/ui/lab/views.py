"""The lab's panels: the picture that the visitor has picked and, beside it, accuracy and one more curve."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import streamlit as st

from rbmcore.data.dataset import Dataset
from rbmcore.live.frame import Frame
from rbmcore.live.runner import LiveRun
from rbmcore.paths import page_path
from rbmcore.training.methods import METHODS
from rbmcore.ui import panels
from rbmcore.ui.choices import linked
from rbmcore.ui.mosaic_controls import clicked_unit, linked_about, mosaic_switch
from rbmcore.ui.presenting import hidden
from rbmcore.ui.samples import samples_of
from rbmcore.ui.widgets import controlled
from rbmcore.viz import charts
from rbmcore.viz.filters import class_pages, filter_panels, reconstruction_panels, twin_panel
from rbmcore.viz.palette import MODEL, TWINS
from rbmcore.viz.samples import real_rows_panel, samples_panel

ASPECT = 0.7
"""The width over the height of each of the two mosaics."""
FILTERS, TWIN, SAMPLES = "filters", "twin", "samples"


class View(NamedTuple):
    title: str
    curve: Callable[[Frame], charts.Chart]
    """The chart below the accuracy."""


VIEWS = {
    FILTERS: View("Filters", charts.norm_chart),
    TWIN: View("Twin's filters", charts.norm_chart),
    "reconstructions": View("Reconstructions", charts.reconstruction_chart),
    SAMPLES: View("Samples", charts.likelihood_chart),
    "map": View("2-D map", charts.scatter_chart),
}


def open_on(name: str) -> None:
    """Make this the view, from a button's callback."""
    linked("lab", "view", VIEWS)[1](name)


def _choose_view(live: LiveRun) -> str:
    absent = {TWIN: not live.twins} | dict.fromkeys(
        ["reconstructions", SAMPLES], live.frame.generator is None
    )
    titles = {name: view.title for name, view in VIEWS.items() if not absent.get(name)}
    name, choose = linked("lab", "view", titles)

    def buttons(value: str, **more: Any) -> None:
        st.segmented_control(
            "View", titles, default=value, required=True, label_visibility="collapsed", **more
        )

    if not hidden("view"):
        controlled(buttons, "lab.view.buttons", name, choose, format_func=titles.get)
    return name


def _choose_classes(data: Dataset) -> range | int:
    """A few units for each of several classes, or all of one class's."""
    names, pages = data.class_names, class_pages(data.n_classes)
    options: dict[str, range | int] = {"all": pages[0]}
    titles = {"all": "All classes"}
    if len(pages) > 1:
        options = {f"{page[0]}-{page[-1]}": page for page in pages}
        titles = {key: f"Classes, page {number}" for number, key in enumerate(options, 1)}
    options |= {str(number): number for number in range(len(names))}
    titles |= {str(number): f"Class {name}" for number, name in enumerate(names)}
    key, choose = linked_about(data.fingerprint, "lab", "class", options)
    if not hidden("class"):
        box = {"label": "Classes shown", "label_visibility": "collapsed"}
        controlled(
            st.selectbox,
            f"lab.class.{data.fingerprint}",
            key,
            choose,
            options=[*options],
            format_func=titles.get,
            **box,
        )
    return options[key]


def _filters(frame: Frame, *, of_twin: bool, classes: range | int | None, show: str) -> None:
    items = panels.drawn(frame, filter_panels, classes, show, ASPECT)
    if of_twin and (twin := next(iter(frame.twins.values()), None)):
        items = [items[0], panels.drawn(twin, twin_panel, classes, show, ASPECT)]
    panels.row(items, linked=True)


def _samples(live: LiveRun, frame: Frame) -> None:
    """The run's samples beside the twin's, or else beside real rows."""
    own, *others = samples_of(live, frame)
    items = [samples_panel(frame, own, "Samples (not in the papers)", MODEL)]
    if others:
        items.append(samples_panel(frame, others[0], "The same for the twin", TWINS[0]))
    elif own:
        items.append(real_rows_panel(frame, own))
    panels.row(items)


def _tip(name: str, live: LiveRun) -> str:
    if name != SAMPLES:
        return "Click a unit to inspect it" if name == FILTERS else ""
    if live.settings.sampler == "pcd":
        return "These chains are for show: training has its own"
    return "A CD model's samples tend to fade: try Sampler pcd, under Optimiser"


def _picture(name: str, live: LiveRun) -> Callable[[Frame], None]:
    """Draw the view's own controls, and return what draws its picture."""
    if name == "map":
        return lambda frame: panels.chart(panels.drawn(frame, charts.map_chart), "lab.map", "stretch")
    if name == SAMPLES:
        return partial(_samples, live)
    if name == "reconstructions":
        return lambda frame: panels.row(panels.drawn(frame, reconstruction_panels))
    per_class = bool(live.frame.unit_groups)
    show = mosaic_switch("lab", per_class)
    classes = _choose_classes(live.data) if per_class else None
    return partial(_filters, of_twin=name == TWIN, classes=classes, show=show)


def show(live: LiveRun, before: panels.ViewState) -> None:
    status_line = st.container()
    with st.container(key="view-controls", horizontal=True, vertical_alignment="center"):
        name = _choose_view(live)
        picture = _picture(name, live)
        about = f"{METHODS[live.settings.method].title} on {live.frame.trained_on} of {live.data.name}"
        panels.note(about, _tip(name, live))
    if (unit := clicked_unit("lab-unit")) is not None:
        st.session_state.pop("subject", None)  # Inspect's copy of the run may be older than the picture
        st.switch_page(
            page_path("inspect_run"), query_params={"run": "lab", "view": "filters", "unit": str(unit)}
        )

    curve = VIEWS[name].curve
    if curve is charts.norm_chart and "epochs" not in live.settings.used():
        curve = charts.scatter_chart  # a method that is solved at once has directions of length 1

    def draw(frame: Frame) -> None:
        with st.container(key="stage", horizontal=True):
            with st.container(key="stage-picture"):
                picture(frame)  # the slow part first, so that the browser gets the whole frame at once
            with st.container(key="stage-curves"):
                for place, make in enumerate((charts.accuracy_chart, curve)):
                    panels.chart(panels.drawn(frame, make), f"lab.curve.{place}", "stretch")
        with status_line:
            panels.status(live, frame)

    panels.watch(live, draw, before)
