"""The buttons that start a demo with one click."""

import streamlit as st

from rbmcore.lessons.demos import DEMOS, Demo
from rbmcore.live.runner import LiveRun
from rbmcore.ui import session
from rbmcore.ui.lab import player, views
from rbmcore.ui.lab_config import LabConfig
from rbmcore.ui.presenting import hidden

IN_VIEW = 3
"""How many demos have a button in the lab's first row. The others are under More."""


def _start(demo: Demo) -> None:
    player.start(LabConfig.of_demo(demo))
    views.open_on(demo.view)
    st.session_state["lab.more_demos"] = False


def caption(live: LiveRun) -> str:
    """That of the demo which this run is, for as long as nobody has changed its settings."""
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
