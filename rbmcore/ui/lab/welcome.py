"""The lab's first row: the data, what this is, and demos that one click starts."""

import streamlit as st

from rbmcore.data.dataset import Dataset
from rbmcore.lessons.demos import DEMOS, Demo
from rbmcore.ui import session
from rbmcore.ui.lab import player, views
from rbmcore.ui.lab.opening import samples_html, sentence_html
from rbmcore.ui.lab_config import LabConfig
from rbmcore.ui.markup import Markup
from rbmcore.ui.presenting import hidden, is_presenting


def _start(demo: Demo) -> None:
    player.start(LabConfig.of_demo(demo))
    views.open_on(demo.view)


def _demo_buttons() -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="demos"):
        st.html("<small>Demos:</small>", width="content")
        for demo in DEMOS.values():
            st.button(demo.title, help=demo.caption, on_click=_start, args=(demo,))


def show(data: Dataset) -> None:
    """At a projector the teacher says the sentence, and the pictures get its height."""
    lines = 1 if is_presenting() else 2
    with st.container(horizontal=True, vertical_alignment="center", key="welcome"):
        st.html(Markup(samples_html(data, lines)), width="content")
        with st.container(gap=None):
            if not is_presenting():
                live = session.current_run()
                st.html(sentence_html(live is None or live.untouched))
            if not hidden("demos"):
                _demo_buttons()
