"""Earlier tries: the runs that Reset, a restart or a branch replaced. Their curves stay until cleared."""

from contextlib import suppress

import streamlit as st

from rbmcore.errors import InputError
from rbmcore.live.runner import LiveRun
from rbmcore.stage.lab_view import EarlierTry
from rbmcore.training.methods import METHODS
from rbmcore.training.naming import names_apart
from rbmcore.ui import session


def earlier(live: LiveRun) -> tuple[EarlierTry, ...]:
    """The earlier tries on this run's dataset, each named after the settings in which it differs."""
    saved = []
    for run_id in session.config().tries:
        with suppress(InputError):  # it has been deleted, or the link is someone else's
            saved.append(session.store().read(run_id))
    saved = [
        run
        for run in saved
        if run.data.fingerprint == live.data.fingerprint and run.id != st.session_state["run_id"]
    ]
    attempts = [run.attempt._replace(dataset=live.data.name) for run in saved]
    title = METHODS[live.settings.method].title  # the name of a try that nothing sets apart
    names = names_apart([*attempts, live.attempt])
    names = [
        name.replace(title, "earlier try") if name.partition(" (")[0] == title else name for name in names
    ]
    return tuple(EarlierTry(name, run.history) for name, run in zip(names, saved, strict=False))


def clear_button(count: int) -> None:
    if count:
        st.button(
            f"Clear {count} {'try' if count == 1 else 'tries'}",
            key="lab.clear_tries",
            icon=":material/ink_eraser:",
            type="tertiary",
            help="Take the faint curves off the chart. Their runs stay on the Runs page.",
            on_click=lambda: setattr(session.config(), "tries", ()),
        )
