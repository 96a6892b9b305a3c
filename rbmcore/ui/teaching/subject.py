"""The run that Slow motion, Graphs and Inspect look at: a copy of the lab's, a lesson's or a saved one."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import streamlit as st

from rbmcore.experiments.teaching.inputs import Layout, measure_layout
from rbmcore.experiments.teaching.survey import Survey
from rbmcore.paths import page_path
from rbmcore.training.methods import METHODS
from rbmcore.training.run import Run
from rbmcore.ui import session
from rbmcore.ui.presenting import hidden
from rbmcore.ui.text import plain
from rbmcore.ui.widgets import controlled

LAB, LESSON = "lab", "lesson"


@dataclass
class Subject:
    """A run that no longer trains, with what has been worked out about it."""

    run: Run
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


def _lab_is_new() -> bool:
    """Whether the lab has trained another run since this was last asked."""
    live, before = session.current_run(), st.session_state.get("subject.lab")
    if live and not live.untouched:
        st.session_state["subject.lab"] = st.session_state["run_id"]
    return st.session_state.get("subject.lab") != before


def hand_over(run: Run, title: str, page: str) -> None:
    """Go to `page` with a copy of a lesson's run. Not for use in a callback."""
    _lab_is_new()
    st.session_state.update({"subject.lesson": (title, Subject(run)), "subject.source": LESSON})
    st.switch_page(page_path(page))


def _sources() -> dict[str, str]:
    sources, live = {}, session.current_run()
    if live and not live.untouched:
        sources[LAB] = f"In the lab: {METHODS[live.settings.method].title} on {live.data.name}"
    if "subject.lesson" in st.session_state:
        sources[LESSON] = f"Lesson: {st.session_state['subject.lesson'][0]}"
    for saved in session.store().list():
        sources[saved.id] = f"Saved: {saved.title}, epoch {saved.epoch:.4g} ({saved.id})"
    if live and LAB not in sources:
        sources[LAB] = f"In the lab, untrained: {METHODS[live.settings.method].title} on {live.data.name}"
    return sources


def _open(source: str) -> Subject:
    if source == LESSON:
        return st.session_state["subject.lesson"][1]
    held: Subject | None = st.session_state.get("subject")
    version: object
    if source == LAB:
        live = session.current_run()
        assert live is not None
        version = (st.session_state["run_id"], live.frame.epoch, live.settings)
        if held and live.playing and held.memo.get("of") == st.session_state["run_id"]:
            return held  # or every click would move the ground under the last one
        take = live.snapshot
    else:
        saved = session.store().read(source)
        version = (source, saved.epoch, saved.settings)

        def take() -> Run:
            return session.store().load(source)

    if held is None or held.version != version:
        held = st.session_state["subject"] = Subject(take(), version)
        held.memo["of"] = st.session_state["run_id"] if source == LAB else None
    return held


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
    sources = _sources()
    if not sources:
        if purpose:
            _invite(purpose)
        return None
    if (linked := st.query_params.get("run")) and linked not in sources:
        st.warning("The run that the link names is not among yours.")
    if _lab_is_new():
        st.session_state["subject.source"] = LAB
    wanted = linked or st.session_state.get("subject.source")
    source = wanted if wanted in sources else next(iter(sources))
    if linked == source:
        st.session_state["subject.source"] = source
    elif source not in (LAB, LESSON) and not linked:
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
        subject = _open(source)
        trainer, live = subject.run.trainer, session.current_run()
        if source == LAB and live and live.playing:
            st.button(
                "Catch up", icon=":material/refresh:", on_click=st.session_state.pop, args=("subject", None)
            )
        st.caption(plain(f"A copy, at epoch {trainer.epoch:.4g}. Nothing here changes the run."))
    if purpose and not trainer.step:
        st.info("This model has learnt nothing yet: its weights are random. Press Play in the lab first.")
    return subject
