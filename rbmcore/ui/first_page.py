"""The HTML that a browser gets: Streamlit's, with our first script and, while torch loads, a first page."""

import asyncio
from functools import cache
from pathlib import Path

import streamlit as st
from starlette.requests import Request
from starlette.responses import HTMLResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from streamlit.file_util import get_static_dir

from rbmcore.data.catalogue import DEFAULT_DATASET
from rbmcore.paths import asset
from rbmcore.ui import loading
from rbmcore.ui.lab.opening import samples_html, sentence_html
from rbmcore.ui.shell import PAGES

WAIT = "Loading PyTorch. The controls follow in a few seconds."


@cache
def _index() -> str:
    script = f"<script>{asset('message_bursts.js').read_text('utf-8')}</script>"
    return Path(get_static_dir(), "index.html").read_text("utf-8").replace("</head>", f"{script}</head>")


def page_html(with_data: bool) -> str:
    """`with_data` is for the lab on its opening dataset, whose rows need no torch."""
    if loading.is_ready():
        return _index()
    parts = [asset("logo.svg").read_text("utf-8")]
    if with_data:
        parts += [samples_html(loading.from_catalogue(DEFAULT_DATASET), 2), sentence_html(is_new=False)]
    style = f"<style>{asset('first_page.css').read_text('utf-8')}</style>"
    shown = f'<div id="first-page">{style}{"".join(parts)}<small>{WAIT}</small></div>'
    return _index().replace("</body>", f"{shown}</body>")


def _page_name(path: str) -> str | None:
    """The page at this address: "" for the lab, and None for anything else."""
    base = f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")
    return {f"{base}/{name}": name for name in ("", *(name for name, _, _ in PAGES))}.get(path)


def serve_pages(app: ASGIApp) -> ASGIApp:
    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "GET" or (name := _page_name(scope["path"])) is None:
            return await app(scope, receive, send)
        dataset = Request(scope).query_params.get("dataset", DEFAULT_DATASET)
        html = await asyncio.to_thread(page_html, name == "" and dataset == DEFAULT_DATASET)
        await HTMLResponse(html, headers={"Cache-Control": "no-cache"})(scope, receive, send)

    return answer
