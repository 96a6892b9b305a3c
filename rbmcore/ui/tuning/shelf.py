"""The visitor's saved runs: listing, choosing and importing them."""

from datetime import date, datetime

import streamlit as st

from rbmcore.data.dataset import Dataset
from rbmcore.errors import InputError
from rbmcore.paths import page_path
from rbmcore.training.store import SavedRun
from rbmcore.training.store.archive import import_run
from rbmcore.ui import session
from rbmcore.ui.datasets import open_data
from rbmcore.ui.text import guarded, plain

MOST_LISTED = 40
RUN_KEY = "run"


def saved_runs() -> tuple[list[SavedRun], dict[str, str]]:
    """With the lab's run as it stands, and what is wrong with those that cannot be read."""
    if (live := session.current_run()) and not live.untouched:
        live.save_now()
    return session.store().scan()


def data_of(saved: SavedRun) -> Dataset:
    """For drawing, from the app's cache."""
    return open_data(saved.data.name if saved.data.copy is None else f"own-{saved.data.copy}")


def when(timestamp: float) -> str:
    moment = datetime.fromtimestamp(timestamp)
    return moment.strftime("%H:%M" if moment.date() == date.today() else "%d %b")


def caption(saved: SavedRun) -> str:
    plan = "" if saved.status == "finished" else f"/{saved.planned_epochs}"
    parts = [f"{int(saved.epoch)}{plan} epoch{'' if saved.planned_epochs == 1 else 's'}"]
    if saved.failure:
        parts.append("diverged")
    elif saved.latest:
        parts.append(
            f"{100 * saved.latest['accuracy']:.1f} %{' on test' if saved.scored_on == 'test' else ''}"
        )
    return " · ".join([*parts, when(saved.created)])


def listed(runs: list[SavedRun], always: list[str]) -> list[SavedRun]:
    """The newest, or those that match a search once there are many. Their order holds while one trains."""
    wanted = ""
    if len(runs) > MOST_LISTED // 4:
        wanted = st.text_input(
            "Find", placeholder="Name, method or dataset", icon=":material/search:"
        ).lower()
    runs = sorted(runs, key=lambda run: -run.created)
    found = [r.id for r in runs if wanted in f"{r.title} {r.settings.method} {r.data.name} {r.id}".lower()]
    if len(found) > MOST_LISTED:
        st.caption(f"The newest {MOST_LISTED} of {len(found)}.")
    return [run for run in runs if run.id in (*found[:MOST_LISTED], *always)]


def choose(runs: list[SavedRun]) -> SavedRun:
    """The one that the URL names, or else the one last saved."""
    by_id = {run.id: run for run in runs}
    current = by_id.get(st.query_params.get(RUN_KEY, ""), runs[0]).id
    shown = listed(runs, [current])
    st.session_state["shelf.run"] = st.query_params[RUN_KEY] = current
    st.radio(
        "Saved runs",
        [run.id for run in shown],
        format_func=lambda run_id: plain(by_id[run_id].title) + "\u2060" * shown.index(by_id[run_id]),
        captions=[caption(run) for run in shown],
        key="shelf.run",
        on_change=lambda: st.query_params.update({RUN_KEY: st.session_state["shelf.run"]}),
    )
    return by_id[current]


def import_button() -> None:
    key = f"shelf.import.{st.session_state.get('shelf.imports', 0)}"

    def take() -> None:
        st.session_state["shelf.imports"] = st.session_state.get("shelf.imports", 0) + 1  # empties the box
        try:
            if file := st.session_state[key]:
                st.query_params[RUN_KEY] = import_run(session.store(), file)
        except InputError as problem:
            st.session_state["shelf.refusal"] = str(problem)

    with st.expander("Import a run", icon=":material/upload:"):
        st.file_uploader("A run exported as .zip", type="zip", key=key, on_change=take)
    if refusal := st.session_state.pop("shelf.refusal", None):
        st.error(plain(refusal), icon=":material/error:")


def unreadable(problems: dict[str, str]) -> None:
    for run_id, problem in problems.items():
        st.warning(plain(problem))
        if st.button(f"Delete {run_id}", icon=":material/delete:"):
            with guarded():
                session.store().delete(run_id)
                st.rerun()


def invitation(text: str) -> None:
    st.info(text, icon=":material/history:")
    st.page_link(page_path("lab"), label="Go to the lab and press Play", icon=":material/science:")
