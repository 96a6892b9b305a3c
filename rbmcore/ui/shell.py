"""What surrounds every page: navigation, styles, and what the URL carries from page to page."""

import gc
import runpy
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache

import streamlit as st

from rbmcore.paths import asset, page_path
from rbmcore.ui import presenting, session
from rbmcore.ui.text import guarded
from rbmcore.ui.visitor import remember_visitor

PAGES = [  # file name and URL path, title, icon
    ("lab", "Lab", "science"),
    ("learn", "Learn", "school"),
    ("slow_motion", "Slow motion", "slow_motion_video"),
    ("graphs", "Graphs", "hub"),
    ("inspect_run", "Inspect", "search"),
    ("runs", "Runs", "history"),
    ("compare", "Compare", "compare_arrows"),
    ("tune", "Tune", "tune"),
    ("papers", "Papers", "article"),
    ("datasets", "Datasets", "dataset"),
    ("your_data", "Your data", "upload_file"),
]

_inside = ContextVar("inside the shell", default=False)


@cache
def _freeze_imports() -> None:
    gc.freeze()  # spares each full collection a walk through all of torch's objects


def show(body: Callable[[], object] | None = None) -> None:
    """Draw the navigation, then `body` or else the page that the URL names."""
    st.set_page_config(page_icon=str(asset("icon.svg")), layout="wide")
    pages = [
        st.Page(page_path(name), title=title, icon=f":material/{icon}:", url_path=name, default=name == "lab")
        for name, title, icon in PAGES
    ]
    page = st.navigation(pages, position="top")
    st.logo(str(asset("logo.svg")), size="large")
    st.html(asset("app.css"))
    remember_visitor()
    token = _inside.set(True)
    try:
        with presenting.around_page(), guarded():
            session.arrive()
            (body or page.run)()
    finally:
        _inside.reset(token)
    _freeze_imports()


def enter(file: str) -> None:
    """Every page's first line. A deep link into a cold server runs the page without app.py."""
    if not _inside.get():
        # Declaring the navigation puts app.py in charge of later runs. Widgets drawn before that would have
        # other ids, and lose their first click, so the first run only asks for a second.
        is_first = not st.session_state.get("entered")
        st.session_state["entered"] = True
        show(st.rerun if is_first else lambda: runpy.run_path(file, run_name="__main__"))
        st.stop()
