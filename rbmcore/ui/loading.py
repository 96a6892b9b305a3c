"""Loading torch and the lab in the background, and what a visitor sees meanwhile."""

import gc
import sys
import threading
from importlib import import_module

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from rbmcore.data.catalogue import CATALOGUE, DEFAULT_DATASET, load_dataset
from rbmcore.data.dataset import Dataset
from rbmcore.paths import asset
from rbmcore.ui.lab.opening import samples_html, sentence_html
from rbmcore.ui.markup import Markup, heading_html

LAB_MODULES = ("rbmcore.ui.lab.welcome", "rbmcore.ui.lab.sidebar")
_ready = threading.Event()
_ready.set()  # without a server, as in tests, pages import what they need themselves


@st.cache_resource(show_spinner=False)  # the loader has no page to show one on
def _default_data() -> Dataset:
    return load_dataset(DEFAULT_DATASET)


@st.cache_resource(max_entries=5, show_spinner="Loading the data")
def _other_data(name: str) -> Dataset:
    return load_dataset(name)


def from_catalogue(name: str) -> Dataset:
    """One copy for all visitors."""
    return _default_data() if name == DEFAULT_DATASET else _other_data(name)


def _load() -> None:
    usual = sys.getswitchinterval()
    sys.setswitchinterval(usual / 10)  # or each step of serving the first page would wait long for its turn
    gc.disable()  # imports leave little garbage, and a collection stops every thread
    try:
        _default_data()
        for module in LAB_MODULES:
            import_module(module)
        gc.freeze()  # spares each full collection a walk through all of torch's objects
    finally:
        gc.enable()
        sys.setswitchinterval(usual)
        _ready.set()


def start() -> threading.Thread:
    """Load while the browser fetches its scripts."""
    _ready.clear()
    thread = threading.Thread(target=_load, name="loader")
    thread.start()
    return thread


def _lab_so_far(side: DeltaGenerator) -> None:
    entry = CATALOGUE.get(st.query_params.get("dataset", DEFAULT_DATASET))
    side.html(heading_html(entry.title, entry.about) if entry else heading_html("Your data"))
    st.html(asset("lab.css"))
    with st.container(horizontal=True, vertical_alignment="center"):
        if entry and entry.source is None:
            st.html(Markup(samples_html(from_catalogue(entry.name), 2)), width="content")
        st.html(sentence_html())


def first_page(title: str, in_lab: bool) -> None:
    """While the server is loading, show what needs no torch, and wait."""
    # The places are there in every run, so that nothing below them moves in the page's tree.
    main, side = st.empty(), st.sidebar.empty() if in_lab else None
    if _ready.is_set():
        return
    with main.container():
        if side:
            _lab_so_far(side)
        else:
            st.header(title, anchor=False)
        st.caption("Loading PyTorch. The controls follow in a few seconds.")
    _ready.wait()
    for place in filter(None, (main, side)):
        place.empty()
