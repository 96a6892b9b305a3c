"""What surrounds every page: navigation, styles, and what the URL carries from page to page."""

import json
import runpy
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from rbmcore.paths import asset, page_path
from rbmcore.training.settings import SETTINGS
from rbmcore.ui import closed_tabs, loading
from rbmcore.ui.text import guarded
from rbmcore.ui.upload_box import forgetting_files
from rbmcore.ui.visitor import remember_visitor

GROUPS = {  # each page's file name and URL path, title, icon; those of "" stand in the bar itself
    "": [("lab", "Lab", "science"), ("learn", "Learn", "school")],
    "Look inside": [
        ("slow_motion", "Slow motion", "slow_motion_video"),
        ("graphs", "Graphs", "hub"),
        ("inspect_run", "Inspect", "search"),
    ],
    "Results": [
        ("runs", "Runs", "history"),
        ("compare", "Compare", "compare_arrows"),
        ("tune", "Tune", "tune"),
        ("papers", "Papers", "article"),
    ],
    "Data": [
        ("datasets", "Datasets", "dataset"),
        ("your_data", "Your data", "upload_file"),
        ("predict", "Predict", "label"),
    ],
}
PAGES = [page for group in GROUPS.values() for page in group]

_inside = ContextVar("inside the shell", default=False)


@cache
def _script(run_key: str) -> str:
    """The script shell.js, with the list of the URL's keys whose changes add no step to the Back history."""
    slight = json.dumps([*SETTINGS, "twin", "tries", "epoch", "present", run_key])
    return f"<script>{{ const SLIGHT = {slight};\n{asset('shell.js').read_text('utf-8')} }}</script>"


def _page(name: str, title: str, icon: str) -> StreamlitPage:
    path = page_path(name)
    return st.Page(path, title=title, icon=f":material/{icon}:", url_path=name, default=name == "lab")


def show(body: Callable[[], object] | None = None) -> None:
    """Draw the navigation, then `body` or else the page that the URL names."""
    st.set_page_config(page_icon=str(asset("icon.svg")), layout="wide")
    pages = {group: [_page(*page) for page in members] for group, members in GROUPS.items()}
    page = st.navigation(pages, position="top")
    st.logo(str(asset("logo.svg")), size="large")
    st.html(asset("app.css"))
    closed_tabs.note_session()
    loading.wait()
    from rbmcore.ui import presenting, session  # only now, as they import torch

    with st.container(key="unseen"):
        remember_visitor()
        st.html(_script(session.RUN_PARAMETER), unsafe_allow_javascript=True)
    token = _inside.set(True)
    try:
        with forgetting_files(), presenting.around_page(), guarded():
            session.arrive(in_lab=page.url_path == "")
            if not body and page.url_path not in (name for name, *_ in GROUPS["Look inside"]):
                st.session_state.pop("subject", None)  # those pages' copy of a run: a later visit makes one
            (body or page.run)()
    finally:
        _inside.reset(token)


def enter(file: str) -> None:
    """Call this first in every page. If the page was run without app.py, it adds the shell."""
    if not _inside.get():
        # Declaring the navigation puts app.py in charge of later runs. Widgets drawn before that would have
        # other ids, and lose their first click, so the first run only asks for a second.
        is_first = not st.session_state.get("entered")
        st.session_state["entered"] = True
        show(st.rerun if is_first else lambda: runpy.run_path(file, run_name="__main__"))
        st.stop()
