"""The buttons that start a demo with one click."""

from functools import partial

import streamlit as st

from rbmcore.data.catalogue import CATALOGUE
from rbmcore.lessons.demos import DEMOS, Demo
from rbmcore.live.runner import LiveRun
from rbmcore.ui import session
from rbmcore.ui.catalogue import download_panel
from rbmcore.ui.lab import player, views
from rbmcore.ui.lab_config import LabConfig
from rbmcore.ui.presenting import hidden
from rbmcore.ui.text import plain

IN_VIEW = 3
"""How many demos have a button in the lab's first row. The others are under More."""
AWAITED = "lab.awaited_demo"
"""The session's key of a demo that was clicked before its dataset was downloaded."""


def _stop_waiting() -> None:
    st.session_state.pop(AWAITED, None)


def _play(demo: Demo) -> None:
    _stop_waiting()
    player.start(LabConfig.of_demo(demo))
    views.open_on(demo.view)


def _start(demo: Demo) -> None:
    if CATALOGUE[demo.dataset].is_available():
        _play(demo)
    else:
        st.session_state[AWAITED] = demo
    st.session_state["lab.more_demos"] = False


@st.dialog("This demo needs a download", width="medium", on_dismiss=_stop_waiting)
def _offer_download(demo: Demo) -> None:
    entry = CATALOGUE[demo.dataset]
    if entry.is_available():  # another visitor has fetched it meanwhile
        _play(demo)
        st.rerun()
    st.markdown(f"**{plain(entry.title)}.** {plain(entry.about)} The demo starts once it is here.")
    st.caption(plain(f"Credit: {entry.credit}"))
    download_panel(entry, then=partial(_play, demo))


def caption(live: LiveRun) -> str:
    """The caption of the demo that this run is. It is empty once any setting has been changed."""
    config = session.config()
    for demo in DEMOS.values():
        own = LabConfig.of_demo(demo)
        is_same = all(
            getattr(own, part) == getattr(config, part)
            for part in ("dataset", "method", "preset", "comparison")
        )
        if is_same and live is session.steerable_run() and live.settings == own.settings(live.data):
            return demo.caption
    return ""


def buttons() -> None:
    if hidden("demos"):
        return
    demos = list(DEMOS.values())
    with st.container(
        horizontal=True, vertical_alignment="center", gap="xsmall", width="content", key="demos"
    ):
        st.html("<small>Demos:</small>", width="content")
        for demo in demos[:IN_VIEW]:
            st.button(demo.title, help=demo.caption, on_click=_start, args=(demo,))
        with st.popover("More", key="lab.more_demos", on_change="rerun"):
            for demo in demos[IN_VIEW:]:
                st.button(demo.title, help=demo.caption, on_click=_start, args=(demo,), width="stretch")
    if awaited := st.session_state.get(AWAITED):
        _offer_download(awaited)
