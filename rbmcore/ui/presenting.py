"""Presentation mode (`?present=1`), and links that hide controls (`?hide=dataset,lam`).

Both follow the visitor from page to page. Hiding tidies a page; it is not access control.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlencode

import streamlit as st

from rbmcore.paths import asset
from rbmcore.training.settings import SETTINGS
from rbmcore.ui.session import RUN_PARAMETER

NAVIGATION = "navigation"
NO_NAVIGATION = "<style>[data-testid='stToolbar'] .rc-overflow { display: none; }</style>"


def _carried(name: str) -> str:
    """Read `name` from the URL. If the URL lacks it, restore the value that this tab last had."""
    key = f"presenting.{name}"
    value = st.session_state[key] = st.query_params.get(name, st.session_state.get(key, ""))
    if value and name not in st.query_params:
        st.query_params[name] = value
    return value


def _hidden_names() -> list[str]:
    return [name.strip() for name in st.session_state.get("presenting.hide", "").split(",") if name.strip()]


def hidden(name: str) -> bool:
    """Whether the link hides this control. Calling this also lists the control in the Link menu."""
    st.session_state.setdefault("presenting.controls", {})[name] = None
    return name in _hidden_names()


def is_presenting() -> bool:
    return st.session_state.get("presenting.present", "") not in ("", "0", "false")


def _toggle() -> None:
    st.session_state["presenting.present"] = "1" if st.session_state["presenting.toggle"] else ""
    st.query_params.pop("present", None)


def _link_maker() -> None:
    names = [*st.session_state["presenting.controls"]]
    chosen = st.multiselect(
        "Controls to hide",
        names,
        format_func=lambda name: SETTINGS[name].title if name in SETTINGS else name.capitalize(),
        placeholder="None",
        key="presenting.chosen",
    )
    query = {name: value for name, value in st.query_params.items() if name not in (RUN_PARAMETER, "present")}
    if "lesson" in query:  # on Learn, each reader gets a run of their own
        query.pop("run", None)
    if hide := ",".join(dict.fromkeys([*_hidden_names(), *chosen])):
        query["hide"] = hide
    st.code(
        f"{st.context.url or ''}?{urlencode(query, safe=',')}".rstrip("?"), language=None, wrap_lines=True
    )
    st.caption("It carries this page's settings. Whoever opens it trains a run of their own.")


@contextmanager
def around_page() -> Iterator[None]:
    """Wrap a page: apply presentation mode before it, and draw the Link menu after it."""
    _carried("present")
    _carried("hide")
    st.session_state["presenting.controls"] = {}
    sheets = ["pages.css", "present.css"] if is_presenting() else ["pages.css"]
    styles = "".join(asset(f"teaching/{name}").read_text("utf-8") for name in sheets)
    st.html(f"<style>{styles}</style>{NO_NAVIGATION if hidden(NAVIGATION) else ''}")
    corner = st.container(key="presenting", horizontal=True, vertical_alignment="center")
    st.session_state["presenting.toggle"] = is_presenting()
    corner.toggle("Present", key="presenting.toggle", on_change=_toggle)
    yield
    with corner.popover("Link", icon=":material/link:", type="tertiary"):
        _link_maker()
