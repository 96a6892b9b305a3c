"""Loading torch and the lab in the background, while the browser fetches Streamlit's scripts."""

import gc
import sys
import threading
from importlib import import_module

import streamlit as st

from rbmcore.data.catalogue import DEFAULT_DATASET, load_dataset
from rbmcore.data.dataset import Dataset

LAB_MODULES = ("rbmcore.ui.lab.demos", "rbmcore.ui.lab.sidebar")
_ready = threading.Event()
_ready.set()  # without a server, as in tests, pages import what they need themselves


@st.cache_resource(show_spinner=False)  # the loader has no page to show one on
def _default_data() -> Dataset:
    return load_dataset(DEFAULT_DATASET)


@st.cache_resource(max_entries=5, show_spinner="Loading the data")
def _other_data(name: str) -> Dataset:
    return load_dataset(name)


def from_catalogue(name: str) -> Dataset:
    """A catalogue dataset. All visitors share one copy."""
    return _default_data() if name == DEFAULT_DATASET else _other_data(name)


def _load() -> None:
    usual = sys.getswitchinterval()
    sys.setswitchinterval(usual / 10)  # so that serving the first page does not wait long for the GIL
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
    """Start loading on a thread of its own, and return that thread."""
    _ready.clear()
    thread = threading.Thread(target=_load, name="loader")
    thread.start()
    return thread


def wait() -> None:
    with st.empty():  # there on every run, so that what follows keeps its place in the page
        if not _ready.is_set():
            st.caption("Loading PyTorch. The lab follows in a few seconds.")
            _ready.wait()
            st.empty()
