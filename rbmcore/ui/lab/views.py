"""The row of controls that picks what the lab's stage shows, and the stage below it."""

import math
from functools import partial
from typing import Any

import streamlit as st

from rbmcore.data.dataset import Dataset
from rbmcore.live.runner import WATCHABLE, LiveRun
from rbmcore.paths import page_path
from rbmcore.stage.comparison_view import ComparisonView, views_of_each
from rbmcore.stage.feed import Showing, View
from rbmcore.stage.lab_view import FILTERS, SWAP, TITLES, TWIN_VIEW, LabView, views_of
from rbmcore.ui import session, stage
from rbmcore.ui.choices import linked
from rbmcore.ui.lab import comparing, player, tries
from rbmcore.ui.mosaic_controls import linked_about, mosaic_switch
from rbmcore.ui.presenting import hidden, is_presenting
from rbmcore.ui.widgets import controlled
from rbmcore.viz.filters import class_pages
from rbmcore.viz.units import WEIGHTS

INVITATION = "A restricted Boltzmann machine (RBM) learns features from data like those below. Press Play."
SPEEDS = {
    WATCHABLE: "Watchable speed",
    math.inf: "Full speed",
    4.0: "4 epochs a second",
    1.0: "1 epoch a second",
    0.25: "1 epoch in 4 s",
}


def open_on(name: str) -> None:
    """Switch to the view of this name. For use in a button's callback."""
    linked("lab", "view", TITLES)[1](name)


def _choose_view(live: LiveRun) -> str:
    titles = views_of_each(live.frame) if live.comparison else views_of(live.frame, bool(live.twins))
    name, choose = linked("lab", "view", titles)

    def buttons(value: str, **more: Any) -> None:
        st.segmented_control(
            "View", titles, default=value, required=True, label_visibility="collapsed", **more
        )

    if not hidden("view"):
        controlled(buttons, "lab.view.buttons", name, choose, format_func=titles.get)
    return name


def _choose_classes(data: Dataset) -> range | int:
    """Let the visitor pick a page of classes, with a few units each, or all the units of one class."""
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
        box = {"label": "Classes shown", "options": [*options], "format_func": titles.get}
        controlled(st.selectbox, f"lab.class.{data.fingerprint}", key, choose, **box)
    return options[key]


def _choose_speed(live: LiveRun) -> None:
    def choose(speed: float) -> None:
        st.session_state["speed"] = speed
        if current := session.current_run():
            current.speed = speed

    if not hidden("speed"):
        box = {"label": "Speed", "options": [*SPEEDS], "format_func": SPEEDS.get}
        controlled(st.selectbox, "lab.speed", live.speed, choose, **box)


def controls(live: LiveRun, caption: str) -> View:
    """Draw the row of controls, and return the view that they select."""
    per_class = bool(live.frame.unit_groups)
    with st.container(key="view-controls", horizontal=True, vertical_alignment="center", gap="xsmall"):
        name = _choose_view(live)
        show = mosaic_switch("lab", per_class) if name in (FILTERS, TWIN_VIEW) else WEIGHTS
        st.space("stretch")
        earlier = () if live.comparison else tries.earlier(live)
        tries.clear_button(len(earlier))
        comparing.repeat(live)
        has_classes = per_class and name in (FILTERS, TWIN_VIEW, SWAP)
        with st.popover("Options", icon=":material/tune:", type="tertiary"):
            _choose_speed(live)
            classes = _choose_classes(live.data) if has_classes else None
        if live.checkpointer and not live.untouched and not hidden("links"):
            link = partial(st.page_link, page_path("runs"), query_params={"run": live.checkpointer.id})
            link(label="Export", icon=":material/download:", help="This run on the Runs page.")
    caption = "" if is_presenting() else caption
    if live.comparison:
        return ComparisonView(live.comparison.labels[0], name, show, classes, caption)
    return LabView(name, show, classes, INVITATION, caption, earlier)


def show(live: LiveRun, view: View, state: str) -> None:
    can_branch = live.settings.has_epochs and not hidden("branch")
    clicks = stage.follow(Showing(live, view, st.session_state["run_id"], can_branch), state)
    if clicks.unit is not None:
        query = {"run": "lab", "view": "filters", "unit": str(clicks.unit)}
        st.switch_page(page_path("inspect_run"), query_params=query)
    if clicks.branch:
        player.branch(*clicks.branch)
