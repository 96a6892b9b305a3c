"""The run that Slow motion, Graphs and Inspect look at: a copy of the lab's, a lesson's or a saved one."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from weakref import ref

import streamlit as st

from rbmcore.live.runner import LiveRun
from rbmcore.paths import page_path
from rbmcore.probes.held_out import HeldOutResults
from rbmcore.probes.inputs import ImageLayout, measure_layout
from rbmcore.training.methods import METHODS
from rbmcore.training.run import Run
from rbmcore.ui import session
from rbmcore.ui.choices import linked, overruling_choice, relink
from rbmcore.ui.learn import lesson_runs
from rbmcore.ui.learn.lesson_runs import RUN
from rbmcore.ui.learn.linked_model import offer_training, write_changes
from rbmcore.ui.presenting import hidden
from rbmcore.ui.session import LAB, ON_SCREEN
from rbmcore.ui.text import plain
from rbmcore.ui.widgets import controlled

SOURCE = "subject.source"
ABOUT_A_RUN = {
    *("unit", "show", "cell", "page", "row", "erase", "start", "steps", "hold", "part"),
    *("slide", "updates", "join"),
    *("dataset", "criterion", "set.k1", "set.k2", "rows"),
}
"""The URL's keys that apply to one run only. They are dropped when another run is picked."""
ABOUT_A_MOMENT = {"cell", "page", "updates", "join"}
"""The URL's keys that apply to one epoch only. They are dropped by Catch up."""


@dataclass
class InspectedRun:
    """A frozen copy of a run, with the results that the pages have computed from it."""

    run: Run
    source: str = ""
    origin: object = None
    version: object = None
    memo: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def results(self) -> HeldOutResults:
        return HeldOutResults(self.run)

    @cached_property
    def layout(self) -> ImageLayout:
        return measure_layout(self.run.data)

    @property
    def key(self) -> str:
        """Prefixes the keys of choices and widgets that belong to this run, so that none reaches another."""
        return f"{self.source}-{self.run.data.fingerprint[:8]}-{self.run.settings.method}"

    @property
    def title(self) -> str:
        """Begins the names of exported files."""
        return f"{self.run.settings.method} on {self.run.data.name}"


def _live_runs() -> dict[str, tuple[str, LiveRun]]:
    found = {}
    if live := session.current_run():
        place = "In the lab, untrained" if live.untouched else "In the lab"
        found[LAB] = f"{place}: {METHODS[live.settings.method].title} on {live.data.name}", live
    names = [st.query_params.get(RUN, ""), *(st.session_state.get(key, "") for key in (ON_SCREEN, SOURCE))]
    named = [*map(lesson_runs.find, names)]  # first, as one of them may bring the tab's other lessons
    for one in filter(None, [*lesson_runs.trained(), *named]):
        found[one.id] = f"Lesson: {one.lesson.title}", one
    return found


def _wanted(runs: dict[str, tuple[str, LiveRun]]) -> str | None:
    """The run to show: the URL's, or else the one just seen in the lab or a lesson, or else the last."""
    shown = st.session_state.pop(ON_SCREEN, None)
    if named := st.query_params.get(RUN):
        return named
    if "unit" in st.query_params and LAB in runs:  # as the lab's mosaics link to a unit
        return LAB
    if shown in runs and not (shown == LAB and runs[LAB][1].untouched):
        return shown
    return st.session_state.get(SOURCE)


def _sources(runs: dict[str, tuple[str, LiveRun]]) -> dict[str, str]:
    """The title of each run on offer: first the trained live runs, then saved ones, then untrained ones."""
    trained = {source: title for source, (title, live) in runs.items() if not live.untouched}
    saved = {
        run.id: f"Saved: {run.title}, epoch {run.epoch:.4g} ({run.id})" for run in session.store().list()
    }
    return trained | saved | {source: title for source, (title, _) in runs.items()}


def _open(source: str, live: LiveRun | None) -> tuple[InspectedRun, bool]:
    """Return the tab's copy of the run, and whether the real run has trained on since or is training.

    The copy stays until the visitor presses Catch up, so that it does not change during an explanation.
    """
    held: InspectedRun | None = st.session_state.get("subject")
    origin, now = (ref(live), live.frame) if live else (source, session.store().read(source))
    version = (now.epoch, now.settings)
    if held is None or held.origin != origin:
        run = live.snapshot() if live else session.store().load(source)
        held = st.session_state["subject"] = InspectedRun(run, source, origin, version)
    return held, held.version != version or bool(live and live.playing)


def _catch_up() -> None:
    st.session_state.pop("subject", None)
    for key in ABOUT_A_MOMENT & st.query_params.keys():
        del st.query_params[key]


def _invite(purpose: str) -> None:
    st.info(f"There is no run to {purpose} yet. Train one, which takes a few seconds, and come back.")
    with st.container(horizontal=True):
        st.page_link(page_path("lab"), label="Train a model in the lab", icon=":material/science:")
        st.page_link(page_path("learn"), label="Run a lesson", icon=":material/school:")


def _choose(source: str) -> None:
    for key in ABOUT_A_RUN & st.query_params.keys():
        del st.query_params[key]
    relink("subject", RUN, source)


def _picker(sources: dict[str, str], source: str | None) -> None:
    if sources and not hidden(RUN):
        titles = ({} if source else {"": "Choose a run"}) | sources
        controlled(
            st.selectbox,
            "subject.picker",
            source or "",
            _choose,
            label="Run",
            options=list(titles),
            format_func=titles.get,
            label_visibility="collapsed",
            width=430,
        )


def choose_inspected(purpose: str | None) -> InspectedRun | None:
    """Draw the run picker, and return the picked run. A run that is gone is never replaced by another.

    `purpose` ends the sentence "There is no run to ...". It is None for a page that can do without a run,
    given a `dataset` in the URL.
    """
    if chosen := overruling_choice("subject", RUN):
        _choose(chosen)
    runs = _live_runs()
    sources, source = _sources(runs), _wanted(runs)
    if not purpose and "dataset" in st.query_params and st.query_params.get(RUN) not in sources:
        source = None
    elif source := source or next(iter(sources), None):
        if RUN not in st.query_params:
            st.query_params[RUN] = source
        source, _ = linked("subject", RUN, [source, *sources])
    is_offered = False
    if source and source not in sources:
        if not (is_offered := offer_training(source)):
            st.warning("The run that this page was to show is gone, or is not among yours.")
        source = None
    if purpose and not sources and not is_offered:
        _invite(purpose)
    with st.container(horizontal=True, vertical_alignment="center"):
        _picker(sources, source)
        if source is None:
            return None
        st.session_state[SOURCE] = source
        live = runs[source][1] if source in runs else None
        write_changes(live)
        inspected, is_behind = _open(source, live)
        trainer = inspected.run.trainer
        if is_behind:
            st.button("Catch up", icon=":material/refresh:", on_click=_catch_up)
        st.caption(plain(f"A copy, at epoch {trainer.epoch:.4g}. Nothing here changes the run."))
        if inspected.run.split.task.unlabelled is not None:
            st.caption(f"Only {len(trainer.task.train.y)} training rows have a label and can be neighbours.")
    if purpose and not trainer.step:
        st.info("This model has learnt nothing yet: its weights are random. Train it first.")
    return inspected
