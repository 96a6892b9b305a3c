"""Frees the sessions of closed tabs, with their uploads and the runs that their widgets refer to.

Streamlit drops an expired session only when another one disconnects, so it would keep the last one forever.
"""

import asyncio
import time

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from rbmcore.memory import give_memory_back

SWEEP_SECONDS, SWEEPS_A_TIDY = 5.0, 4
KEPT_SHARE = 0.8
"""A session is closed after this share of `server.disconnectedSessionTTL`.

Once the whole of that time has passed, Streamlit can no longer find the session to close it.
"""

_seen_at: dict[str, float] = {}
"""When each session was last known to be connected."""


def session_id() -> str:
    context = get_script_run_ctx()
    return context.session_id if context else ""


def note_session() -> None:
    _seen_at[session_id()] = time.monotonic()


def _close(server: runtime.Runtime, session: str) -> None:
    if found := server._session_mgr.get_session_info(session):
        server.close_session(session)
        # Emptied too, as Streamlit's main loop goes on referring to the last session that it served.
        found.session.session_state.clear()
        found.session.session_state._new_widget_state.widget_metadata.clear()  # the callbacks
        found.session._fragment_storage.clear()
    server.media_file_mgr.remove_orphaned_files()  # it takes two calls to remove a download


def close_abandoned(now: float) -> None:
    """Close the sessions whose browsers have not reconnected in time. Call it on the event loop."""
    server, kept = runtime.get_instance(), KEPT_SHARE * st.get_option("server.disconnectedSessionTTL")
    for session, seen_at in list(_seen_at.items()):
        if server.is_active_session(session):
            _seen_at[session] = now
        elif now - seen_at > kept:
            del _seen_at[session]
            _close(server, session)


async def keep_closing() -> None:
    while True:
        for _ in range(SWEEPS_A_TIDY):
            await asyncio.sleep(SWEEP_SECONDS)
            close_abandoned(time.monotonic())
        await asyncio.to_thread(give_memory_back)
