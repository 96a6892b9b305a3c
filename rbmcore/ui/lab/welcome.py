"""The lab's first row: the data, what this is, and demos that one click starts."""

from typing import NamedTuple

import streamlit as st

from rbmcore.data.dataset import Dataset
from rbmcore.ui import session
from rbmcore.ui.lab import player, views
from rbmcore.ui.lab.opening import samples_html, sentence_html
from rbmcore.ui.lab_config import LabConfig
from rbmcore.ui.markup import Markup
from rbmcore.ui.presenting import hidden, is_presenting


class Demo(NamedTuple):
    title: str
    about: str
    config: LabConfig
    view: str = views.FILTERS
    """The one that it opens on."""


DEMOS = [
    Demo(
        "Hybrid RBM (Luo)",
        "Each digit gets units of its own, and shared units take the strokes that all digits have.",
        LabConfig.opening(),
    ),
    Demo(
        "Labels join in (Xie)",
        "An RBM learns without labels; then marginal Fisher analysis (MFA) draws each class together.",
        LabConfig("mnist-5k", "mfa-rbm", twin=True),
    ),
    Demo(
        "Clutter",
        "The hybrid RBM on outlines behind random bars, which say nothing about the class.",
        LabConfig("shapes", "hybrid", twin=True),
    ),
    Demo("No labels", "A plain RBM, small enough to see every unit.", LabConfig("mnist-5k", "rbm", "small")),
    Demo(
        "Draw digits",
        "Not in the papers: with persistent chains, the hybrid RBM learns to draw each digit from noise.",
        LabConfig("mnist-5k", "hybrid", "generative"),
        views.SAMPLES,
    ),
    Demo(
        "100 labels",
        "Not in the papers: the hybrid RBM also learns from unlabelled rows, and its twin does not.",
        LabConfig("mnist-5k", "hybrid", "few-labels", twin=True),
    ),
]


def _start(demo: Demo) -> None:
    player.start(demo.config)
    views.open_on(demo.view)


def _demo_buttons() -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="demos"):
        st.html("<small>Demos:</small>", width="content")
        for demo in DEMOS:
            st.button(demo.title, help=demo.about, on_click=_start, args=(demo,))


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
