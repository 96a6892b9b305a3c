"""The run that Slow motion, Graphs and Inspect look at: a copy of the lab's, a lesson's or a saved one."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from weakref import WeakSet, ref

import streamlit as st

from rbmcore.experiments.teaching.inputs import Layout, measure_layout
from rbmcore.experiments.teaching.survey import Survey
from rbmcore.paths import page_path
from rbmcore.training.methods import METHODS
from rbmcore.training.run import Run
from rbmcore.ui import session
from rbmcore.ui.live import LiveRun
from rbmcore.ui.presenting import hidden
from rbmcore.ui.text import plain
from rbmcore.ui.widgets import controlled

LAB, LESSON = "lab", "lesson"


@dataclass
class Subject:
    """A run that no longer trains, with what has been worked out about it."""

    run: Run
    origin: object = None
    version: object = None
    memo: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def survey(self) -> Survey:
        return Survey(self.run.trainer.learner, self.run.split.task.validation or self.run.split.test)

    @cached_property
    def layout(self) -> Layout:
        return measure_layout(self.run.data)

    @property
    def key(self) -> str:
        """Prefixes the keys of widgets whose choices belong to this model's data and size."""
        return f"{self.run.data.fingerprint[:8]}-{len(self.survey.rows.y)}-{self.run.settings.method}"


def offer_lesson(title: str, live: LiveRun) -> None:
    """Put a lesson's run on the list, in place of the last one."""
    st.session_state["subject.lesson"] = (title, live)


def hand_over(title: str, live: LiveRun, page: str) -> None:
    """Go to `page` with a lesson's run. Not for use in a callback."""
    offer_lesson(title, live)
    _follow_the_newest(_live_runs())
    st.session_state["subject.source"] = LESSON
    st.switch_page(page_path(page))


def _live_runs() -> dict[str, tuple[str, LiveRun]]:
    found = {}
    if live := session.current_run():
        place = "In the lab, untrained" if live.untouched else "In the lab"
        found[LAB] = f"{place}: {METHODS[live.settings.method].title} on {live.data.name}", live
    if lesson := st.session_state.get("subject.lesson"):
        found[LESSON] = f"Lesson: {lesson[0]}", lesson[1]
    return found


def _follow_the_newest(runs: dict[str, tuple[str, LiveRun]]) -> None:
    """A run that was started since the last look is the one that the visitor has come to see."""
    seen = st.session_state.setdefault("subject.seen", WeakSet())
    for source, (_, live) in reversed(runs.items()):
        if not live.untouched and live not in seen:
            seen.add(live)
            st.session_state["subject.source"] = source


def _sources(runs: dict[str, tuple[str, LiveRun]]) -> dict[str, str]:
    """Their titles: the live runs that have learnt something, the saved ones, then the rest."""
    trained = {source: title for source, (title, live) in runs.items() if not live.untouched}
    saved = {
        run.id: f"Saved: {run.title}, epoch {run.epoch:.4g} ({run.id})" for run in session.store().list()
    }
    return trained | saved | {source: title for source, (title, _) in runs.items()}


def _open(source: str, live: LiveRun | None) -> Subject:
    held: Subject | None = st.session_state.get("subject")
    origin, now = (ref(live), live.frame) if live else (source, session.store().read(source))
    version = (now.epoch, now.settings)
    # A run in play is not followed, or every click would move the ground under the last one.
    if held and held.origin == origin and (held.version == version or (live and live.playing)):
        return held
    st.session_state["subject"] = Subject(
        live.snapshot() if live else session.store().load(source), origin, version
    )
    return st.session_state["subject"]


def _choose(source: str) -> None:
    st.session_state["subject.source"] = source
    st.query_params.pop("run", None)


def _invite(purpose: str) -> None:
    st.info(f"There is no run to {purpose} yet. Train one, which takes a few seconds, and come back.")
    with st.container(horizontal=True):
        st.page_link(page_path("lab"), label="Train a model in the lab", icon=":material/science:")
        st.page_link(page_path("learn"), label="Run a lesson", icon=":material/school:")


def choose_subject(purpose: str | None) -> Subject | None:
    """The picker, and the run that it names. `purpose` ends the sentence "There is no run to ...".

    It is None for a page that can do without a trained run.
    """
    runs = _live_runs()
    sources = _sources(runs)
    if not sources:
        if purpose:
            _invite(purpose)
        return None
    if (linked := st.query_params.get("run")) and linked not in sources:
        st.warning("The run that the link names is not among yours.")
    _follow_the_newest(runs)
    wanted = linked or st.session_state.get("subject.source")
    source = wanted if wanted in sources else next(iter(sources))
    if linked == source:
        st.session_state["subject.source"] = source
    elif source not in runs and not linked:
        st.query_params["run"] = source
    with st.container(horizontal=True, vertical_alignment="center"):
        if not hidden("run"):
            controlled(
                st.selectbox,
                "subject.picker",
                source,
                _choose,
                label="Run",
                options=list(sources),
                format_func=sources.get,
                label_visibility="collapsed",
                width=430,
            )
        live = runs[source][1] if source in runs else None
        subject = _open(source, live)
        trainer = subject.run.trainer
        if live and live.playing:
            st.button(
                "Catch up", icon=":material/refresh:", on_click=st.session_state.pop, args=("subject", None)
            )
        st.caption(plain(f"A copy, at epoch {trainer.epoch:.4g}. Nothing here changes the run."))
    if purpose and not trainer.step:
        st.info("This model has learnt nothing yet: its weights are random. Train it first.")
    return subject
