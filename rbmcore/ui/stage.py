"""Puts the stage on a page, either to follow a live run or to show still pictures."""

import base64
import secrets
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import streamlit as st

from rbmcore.live.runner import LiveRun
from rbmcore.paths import asset
from rbmcore.stage.feed import Showing
from rbmcore.stage.scene import Layout, Scene
from rbmcore.stage.wire import Encoder
from rbmcore.ui import stage_routes
from rbmcore.ui.text import plain
from rbmcore.ui.visitor import COOKIE, request_header, visitor_token

OUTLET = "stage.outlet"
TRIGGERS = ("unit", "branch", "outdated")


class Clicks(NamedTuple):
    """What the visitor has just asked for on the stage."""

    unit: int | None
    branch: tuple[str, float] | None
    """The run's name and the epoch to branch from."""


@cache
def _sources() -> dict[str, Any]:
    return {
        "js": asset("stage_component.js").read_text("utf-8"),
        "css": "".join(asset(name).read_text("utf-8") for name in ("stage/stage.css", "stage_component.css")),
    }


def _mount(key: str, data: dict[str, Any]) -> Clicks:
    # Declare the component each time, as Streamlit registers it with a runtime that tests replace.
    component = st.components.v2.component("rbmlab_stage", **_sources())
    listeners: dict[str, Any] = {f"on_{name}_change": lambda: None for name in TRIGGERS}
    sent = component(key=key, data=data | {"modules": stage_routes.modules_path()}, **listeners)
    unit, branch = sent.get("unit"), sent.get("branch")
    return Clicks(unit, branch and (branch["run"], float(branch["epoch"])))


def follow(showing: Showing, state: str) -> Clicks:
    """Draw the page's one live stage. Its scenes come over their own websocket, so the page need not rerun.

    `state` is the run's `controls_state` from before the page drew its controls. When the state changes, the
    stage makes the page rerun.
    """
    if OUTLET not in st.session_state:
        token = visitor_token()
        has_cookie = st.context.cookies.get(COOKIE) == token
        st.session_state[OUTLET] = stage_routes.Outlet(showing, request_header("Origin"), token, has_cookie)
    outlet = st.session_state[OUTLET]
    outlet.showing = showing
    given = {"socket": stage_routes.socket_path(), "key": outlet.key, "run": showing.run, "state": state}
    return _mount("stage", given)


def still(key: str, layouts: Sequence[Layout], height: str) -> int | None:
    """Draw still pictures in a box of that CSS height, and return the unit that was just clicked, if any.

    Several layouts are played in turn, and the last one stays.
    """
    encoder = Encoder()
    frames = [base64.b64encode(encoder.encode(Scene(layout))).decode() for layout in layouts]
    replay = secrets.token_hex(4) if len(frames) > 1 else ""  # so that a second one starts afresh
    return _mount(key, {"frames": frames, "height": height, "replay": replay}).unit


def alerts(live: LiveRun) -> None:
    """Say what has gone wrong with a run."""
    frame = live.frame
    if frame.failure:
        message = f"Stopped at the last good state, epoch {frame.epoch:g}. {frame.failure} Then press Play."
        st.error(plain(message), icon=":material/error:")
    if live.problem:
        st.error(plain(live.problem), icon=":material/error:")
    for label, twin in frame.twins.items():
        if twin.failure and not frame.failure:
            name = f"The run with {label}" if live.comparison else f"The {label}"
            st.warning(plain(f"{name} stopped at epoch {twin.epoch:g}. {twin.failure}"))
    if live.unsaved:
        st.warning(plain(live.unsaved), icon=":material/save:")
