"""Shows the progress of a sweep or an evaluation, with its Cancel, Resume and Delete buttons."""

from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

import streamlit as st

from rbmcore.experiments.stored import StoredExperiment
from rbmcore.paths import asset
from rbmcore.ui import deleting
from rbmcore.ui.experiments import control
from rbmcore.ui.text import guarded, plain

REFRESH_SECONDS = 1.5


def cancel_or_resume(experiment: StoredExperiment[Any], running: bool, n_finished: int) -> None:
    key = experiment.id
    if running:
        if st.button("Cancel", f"cancel.{key}", icon=":material/stop:", disabled=experiment.is_cancelled):
            experiment.cancel()
            st.rerun()
    elif n_finished < experiment.plan.n_trials and st.button(
        "Resume", f"resume.{key}", icon=":material/play_arrow:", type="primary"
    ):
        control.start(experiment, st.session_state.get(f"workers.{key}"))
        st.rerun()


def delete_button(kind: control.Kind, folder: Path, title: str, note: str = "") -> None:
    def delete() -> None:
        if folder.is_dir():
            kind.delete(folder)

    deleting.delete_button(kind.KIND, folder.name, title, note, delete)


def progress_html(done: int, total: int, units: str, activity: str) -> str:
    """The first cell of a status line."""
    return (
        f'<div class="progress"><b>{done} of {total} {units}</b><span>{activity}</span>'
        f'<div class="bar"><div style="width:{min(done / total, 1):.1%}"></div></div></div>'
    )


def follow(experiment: StoredExperiment[Any], running: bool, draw: Callable[[], None]) -> None:
    """Call `draw` now, and again every few seconds while the experiment runs. Show its error, if any."""
    refreshes = count()
    st.html(asset("results.css"))
    with st.container(key="messages"):
        if not running and experiment.problem:
            st.error(plain(experiment.problem), icon=":material/error:")

    @st.fragment(run_every=REFRESH_SECONDS if running else None)
    def refresh() -> None:
        if not experiment.folder.is_dir():  # another tab has deleted it
            st.rerun()
        changed = experiment.is_running != running
        with guarded():
            draw()
        if next(refreshes) and changed:
            st.rerun()

    refresh()
