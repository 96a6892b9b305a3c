"""Long work that a page does itself: it takes turns with the runs, and shows how far it has got."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from rbmcore.live.scheduler import scheduler
from rbmcore.ui.text import plain
from rbmcore.work import Progress, job

BAR_SECONDS, FREE_SECONDS = 0.3, 1.0
"""Seconds between two updates of the bar, and before the bar appears and the work starts to take turns."""


@contextmanager
def working(title: str) -> Iterator[None]:
    """Show a progress bar if this block takes long. A click, or leaving the page, cancels the work."""
    bar, due = st.empty(), time.monotonic() + FREE_SECONDS

    def show(progress: Progress | None) -> None:
        nonlocal due
        if progress and time.monotonic() >= due:
            bar.progress(progress.share, plain(progress))
            due = time.monotonic() + BAR_SECONDS

    try:
        with scheduler().taking_turns(show, FREE_SECONDS), job(title):
            yield
    finally:
        bar.empty()
