"""The server around the pages: start-up, shutdown, and the message for a host name that is not allowed."""

import asyncio
import signal
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from streamlit.cli_util import open_browser
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.web.server import server_util
from streamlit.web.server.starlette.starlette_websocket import is_host_allowed

from rbmcore.memory import share_memory_between_threads
from rbmcore.ui import closed_tabs, loading, page_change

UNKNOWN_HOST = (
    "RBM Lab was not started for the address {host}.\n\n"
    "If this is your server, start it with that name after --server.allowedHosts. "
    "Each visitor then has runs and uploads of their own."
)


def _explain_unknown_hosts(app: ASGIApp) -> ASGIApp:
    """Answer a host name that is not allowed with an explanation.

    Streamlit would send the page and then refuse its websocket, which leaves the page blank.
    """

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope) if scope["type"] == "http" else Headers()
        if "text/html" in headers.get("accept", "") and not is_host_allowed(headers.get("host")):
            refusal = PlainTextResponse(UNKNOWN_HOST.format(host=headers.get("host")), status_code=403)
            await refusal(scope, receive, send)
        else:
            await app(scope, receive, send)

    return answer


MIDDLEWARE = [Middleware(_explain_unknown_hosts)]


def skip_component_search() -> None:
    """Streamlit would search every installed package for components before it serves. Ours need no search."""
    BidiComponentManager.discover_and_register_components = lambda *_, **__: None  # type: ignore[method-assign]


def _open_browser() -> None:
    """Open the app in a browser. `streamlit run` does this for a plain script, but not for an `st.App`."""
    named = st.get_option("browser.serverAddress")
    address = st.get_option("server.address") or named if named == "localhost" else named
    open_browser(server_util.get_url(server_util.get_display_address(address)))


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    share_memory_between_threads()  # for `streamlit run`, which has started only its file watchers
    page_change.drop_late_messages()
    loaded = loading.start()
    closing = asyncio.create_task(closed_tabs.keep_closing())
    if not st.get_option("server.headless"):
        _open_browser()
    yield
    closing.cancel()
    await asyncio.to_thread(loaded.join)  # a thread inside torch at exit would abort the process
    if hasattr(signal, "pthread_sigmask"):
        # uvicorn raises the signal that stopped it again, which would skip the last saves or end in failure.
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM})
