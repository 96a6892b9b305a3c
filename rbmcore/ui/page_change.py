"""Drops the clicks and timed reruns that arrive from a page that its tab has already left.

The browser sends them until it learns of the new page. Streamlit would treat them as requests for the old
page, which blanks the new page or returns to the old one with the new one's query. It also keeps the stage's
own requests for a rerun from interrupting a person's click.
"""

import json

from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.proto.WidgetStates_pb2 import WidgetState
from streamlit.runtime.app_session import AppSession

_request_rerun = AppSession.request_rerun


def _latest_page(session: AppSession) -> str:
    """The hash of the page last asked for, by the browser or by `st.switch_page`. At first it is empty."""
    runner = session._scriptrunner
    return (runner._requests._rerun_data if runner else session._client_state).page_script_hash


def _triggers(message: ClientState) -> list[WidgetState]:
    """The buttons and components that have just fired."""
    widgets = message.widget_states.widgets
    return [widget for widget in widgets if (widget.WhichOneof("value") or "").endswith("trigger_value")]


def _is_late(session: AppSession, message: ClientState) -> bool:
    """Whether this is a click or timed rerun from an earlier page. A link or Back is neither."""
    is_action = bool(message.fragment_id or _triggers(message))
    return is_action and _latest_page(session) not in ("", message.page_script_hash)


def _would_interrupt(session: AppSession, message: ClientState) -> bool:
    """Whether the stage asks for a rerun while the page is running, perhaps in the middle of a click's work.

    The stage asks again if the page is still out of date afterwards.
    """
    fired = [json.loads(trigger.json_trigger_value or "[]") for trigger in _triggers(message)]
    is_stage = [[payload.get("event") for payload in payloads] for payloads in fired] == [["outdated"]]
    return is_stage and session._scriptrunner is not None


def drop_late_messages() -> None:
    """Patch Streamlit to drop such messages, for all sessions of this process."""

    def request_rerun(self: AppSession, client_state: ClientState | None) -> None:
        if not (client_state and (_is_late(self, client_state) or _would_interrupt(self, client_state))):
            _request_rerun(self, client_state)

    AppSession.request_rerun = request_rerun  # type: ignore[method-assign]
