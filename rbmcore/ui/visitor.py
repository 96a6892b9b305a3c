"""Who is looking: a random token for each browser, kept in a cookie.

The URL cannot tell, because a link that a teacher shares carries the id of the teacher's run.
"""

import hashlib
import os
import re
import secrets
from pathlib import Path
from urllib.parse import quote, urlsplit

import streamlit as st
from streamlit import runtime

from rbmcore.paths import home_dir

COOKIE = "rbmlab_visitor"
A_YEAR = 365 * 24 * 3600
LOOPBACK = ("127.0.0.1", "localhost", "::1")
FORWARDING = ("forwarded", "x-forwarded-", "x-real-ip", "via")
"""Prefixes of the headers that a proxy adds."""


def visitor_token() -> str:
    if COOKIE not in st.session_state:
        sent = st.context.cookies.get(COOKIE)
        known = isinstance(sent, str) and re.fullmatch("[0-9a-f]{32}", sent)
        st.session_state[COOKIE] = sent if known else secrets.token_hex(16)
    return st.session_state[COOKIE]


def remember_visitor() -> None:
    """Set the visitor's cookie. It is limited to the base path, so other sites on the host never get it."""
    path = quote(st.get_option("server.baseUrlPath").strip("/"))
    secure = "; secure" if str(st.context.url).startswith("https:") else ""
    cookie = f"{COOKIE}={visitor_token()}; path=/{path}; max-age={A_YEAR}; samesite=lax{secure}"
    st.html(f'<script>document.cookie = "{cookie}"</script>', unsafe_allow_javascript=True)


def visitor_id() -> str:
    """Names this browser in folders and records, without giving its token away."""
    return hashlib.sha256(visitor_token().encode()).hexdigest()[:24]


def _serves_others() -> bool:
    """Whether the server listens beyond loopback or, as behind a proxy, answers to any other name."""
    option = st.get_option
    origins = [urlsplit(url if "//" in url else f"//{url}") for url in option("server.corsAllowedOrigins")]
    names = [
        option("server.address") or "*",
        *(option("server.allowedHosts") or ["*"]),
        *([origin.hostname or "*" for origin in origins] if option("server.enableCORS") else ["*"]),
        option("browser.serverAddress"),
    ]
    return any(name.strip().lower() not in LOOPBACK for name in names)


def request_header(name: str) -> str | None:
    """A header of the request with which this tab connected, or None."""
    value = st.context.headers.get(name)
    return value if isinstance(value, str) else None


def _is_plainly_local() -> bool:
    """Whether the browser itself went to a loopback address, with no proxy between.

    A proxy may rewrite Host to the server's own address, but Origin still says where the browser went.
    """
    host, origin = request_header("Host") or "", urlsplit(request_header("Origin") or "")
    is_forwarded = any(name.lower().startswith(FORWARDING) for name in st.context.headers)
    return origin.hostname in LOOPBACK and origin.netloc == host and not is_forwarded


def is_private() -> bool:
    """Whether this visitor has a folder of their own. That is so unless they are clearly the only user."""
    if chosen := os.environ.get("RBMCORE_PRIVATE", "").strip().lower():
        return chosen not in ("0", "false", "no")
    is_served = runtime.exists() and request_header("Host") is not None
    return runtime.exists() and (_serves_others() or (is_served and not _is_plainly_local()))


def visitor_home() -> Path:
    """The folder of this visitor's runs, studies and uploads."""
    return home_dir() / "visitors" / visitor_id() if is_private() else home_dir()
