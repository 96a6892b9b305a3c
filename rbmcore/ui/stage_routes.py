"""The server's two routes for the stage: its modules, and the websocket that brings it a live run.

Streamlit gives an app's own routes neither the base path nor a check of who is asking, so both are done here.
"""

import asyncio
import hashlib
import secrets
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

import streamlit as st
from pydantic import ValidationError
from starlette.routing import BaseRoute, Mount, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.status import WS_1008_POLICY_VIOLATION
from starlette.websockets import WebSocket, WebSocketDisconnect, WebSocketState

from rbmcore.paths import asset
from rbmcore.ui.visitor import COOKIE

if TYPE_CHECKING:
    from rbmcore.stage.feed import Showing

KEY_SECONDS = 20
"""How long a new connection may take to send its key."""


@dataclass(eq=False)
class Outlet:
    """Connects one tab's stage to what it shows. Only that tab is told the key, which is never in a URL."""

    showing: "Showing"
    origin: str | None
    """The Origin header of the tab's Streamlit connection, which Streamlit has checked."""
    visitor: str
    """The token in the visitor's cookie."""
    has_cookie: bool
    key: str = field(default_factory=lambda: secrets.token_hex(16))

    def __post_init__(self) -> None:
        _outlets[self.key] = self

    def admits(self, origin: str | None, cookie: str | None) -> bool:
        """Whether a websocket with this origin and cookie belongs to the tab.

        A browser that has never sent the cookie, as inside another site's frame, needs only the key and
        origin.
        """
        if origin != self.origin:
            return False
        self.has_cookie |= cookie == self.visitor
        return cookie == self.visitor or not self.has_cookie


_outlets: WeakValueDictionary[str, Outlet] = WeakValueDictionary()
"""The outlets by key. Each lasts as long as the session that holds it."""


def _path(name: str) -> str:
    base = st.get_option("server.baseUrlPath").strip("/")
    return f"/{base}/stage/{name}" if base else f"/stage/{name}"


def socket_path() -> str:
    return _path("frames")


@cache
def _version() -> str:
    return hashlib.sha256(
        b"".join(file.read_bytes() for file in sorted(asset("stage").iterdir()))
    ).hexdigest()


def modules_path() -> str:
    """The URL path of the stage's modules. It holds their digest, so a browser never mixes two versions."""
    return _path(_version()[:10])


async def _serve(socket: WebSocket) -> None:
    origin = socket.headers.get("origin")
    with suppress(WebSocketDisconnect):
        if any(outlet.origin == origin for outlet in list(_outlets.values())):
            await socket.accept()
            with suppress(TimeoutError, ValidationError):  # no key came, or something that is no request
                outlet = _outlets.get(
                    (await asyncio.wait_for(socket.receive(), KEY_SECONDS)).get("text") or ""
                )
                if outlet and outlet.admits(origin, socket.cookies.get(COOKIE)):
                    from rbmcore.stage.streaming import Stream  # only now, as it imports torch

                    return await Stream(socket, lambda: outlet.showing).run()
        if socket.client_state is not WebSocketState.DISCONNECTED:
            await socket.close(WS_1008_POLICY_VIOLATION)


def routes() -> list[BaseRoute]:
    return [
        WebSocketRoute(socket_path(), _serve),
        Mount(modules_path(), StaticFiles(directory=asset("stage"))),
    ]
