"""The visitor's saved runs: listing, choosing and importing them."""

from collections.abc import Callable, Sequence
from datetime import date, datetime

import streamlit as st

from rbmcore.data.dataset import Dataset
from rbmcore.errors import InputError
from rbmcore.paths import page_path
from rbmcore.store import SavedRun
from rbmcore.store.archive import import_run
from rbmcore.ui import deleting, session
from rbmcore.ui.datasets import open_data
from rbmcore.ui.run_picker import label_of, linked_name, pick_one
from rbmcore.ui.runs.rewinding import EPOCH_KEY
from rbmcore.ui.text import plain
from rbmcore.ui.upload_box import upload_box
from rbmcore.ui.visitor import visitor_id
from rbmcore.viz.comparison import last_score

MAX_LISTED = 40
RUN_PARAMETER, RUNS_PARAMETER = "run", "runs"
"""The URL's keys for the run that Runs shows, and for the runs that Compare shows."""


def saved_runs() -> tuple[list[SavedRun], dict[str, str]]:
    """Save the lab's run, then return the saved runs and a message for each that cannot be read."""
    if (live := session.current_run()) and not live.untouched:
        live.save_now()
    return session.store().scan()


def data_of(saved: SavedRun) -> Dataset:
    """A saved run's dataset, from the app's cache."""
    return open_data(saved.data.name if saved.data.copy is None else f"own-{saved.data.copy}")


def when(timestamp: float) -> str:
    moment = datetime.fromtimestamp(timestamp)
    return moment.strftime("%H:%M" if moment.date() == date.today() else "%d %b")


def caption(saved: SavedRun) -> str:
    of_total = "" if saved.status == "finished" else f"/{saved.planned_epochs}"
    parts = [f"{int(saved.epoch)}{of_total} epochs"] if saved.settings.has_epochs else []
    score, words = last_score(saved)
    if saved.failure:
        parts.append("diverged")
    elif score is not None:
        parts.append(f"{100 * score:.1f} %" + (f" on {' '.join(words)}" if words else ""))
    return " · ".join([*parts, when(saved.created)])


def listed(runs: list[SavedRun], always: list[str]) -> list[SavedRun]:
    """The runs to list, newest first, with a search box if there are many.

    The ids in `always` are included.
    """
    wanted = ""
    if len(runs) > MAX_LISTED // 4:
        wanted = st.text_input(
            "Find", placeholder="Name, method or dataset", icon=":material/search:"
        ).lower()
    runs = sorted(runs, key=lambda run: -run.created)
    found = [r.id for r in runs if wanted in f"{r.title} {r.settings.method} {r.data.name} {r.id}".lower()]
    if len(found) > MAX_LISTED:
        st.caption(f"The newest {MAX_LISTED} of {len(found)}.")
    return [run for run in runs if run.id in (*found[:MAX_LISTED], *always)]


def choose(runs: list[SavedRun], problems: dict[str, str]) -> SavedRun | None:
    """Draw the list, and return the run that the URL names, or None if it is gone.

    The default is the latest.
    """
    if runs and not st.query_params.get(RUN_PARAMETER):  # as it was left when there were none
        st.query_params.pop(RUN_PARAMETER, None)
    current, link = linked_name("runs", RUN_PARAMETER, runs[0].id if runs else "")

    def open_run(run_id: str) -> None:
        st.query_params.pop(EPOCH_KEY, None)
        link(run_id)

    _import_button(open_run)
    for run_id, problem in problems.items():
        st.warning(plain(problem))
        delete_button(run_id, run_id)
    if runs:
        shown = listed(runs, [current])
        labels = {run.id: label_of(run.title, run.id) for run in shown}
        pick_one("Saved runs", labels, [*map(caption, shown)], current, open_run)
    return next((run for run in runs if run.id == current), None)


def _import_button(open_run: Callable[[str], None]) -> None:
    key = f"run_list.import.{st.session_state.get('run_list.imports', 0)}"

    def take() -> None:
        st.session_state["run_list.imports"] = (
            st.session_state.get("run_list.imports", 0) + 1
        )  # empties the box
        try:
            if file := st.session_state[key]:
                open_run(import_run(session.store(), file))
        except InputError as problem:
            st.session_state["run_list.refusal"] = str(problem)

    with st.expander("Import a run", icon=":material/upload:"):
        upload_box("A run exported as .zip", key, type="zip", on_change=take)
    if refusal := st.session_state.pop("run_list.refusal", None):
        st.error(plain(refusal), icon=":material/error:")


def delete_button(run_id: str, title: str) -> None:
    def delete() -> None:
        session.registry().evict((visitor_id(), run_id))
        if run_id in session.store():
            session.store().delete(run_id)

    deleting.delete_button("run", run_id, title, "Its branches stay.", delete)


def invitation(text: str) -> None:
    st.info(text, icon=":material/history:")
    st.page_link(page_path("lab"), label="Go to the lab and press Play", icon=":material/science:")


def with_partner(run: SavedRun, runs: Sequence[SavedRun]) -> list[str]:
    """The ids of two runs to compare: the run's parent or else the latest other run, and the run itself."""
    others = [other for other in runs if other.id != run.id]
    others.sort(key=lambda other: (other.id not in run.origin, other.data != run.data))
    return [one.id for one in (*others[:1], run)]
