"""One choice among a few, as a row of buttons, and kept in the URL."""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any

import streamlit as st

from rbmcore.ui.presenting import hidden, is_presenting
from rbmcore.ui.widgets import controlled


def button_row(
    key: str, label: str, titles: dict[str, str], chosen: str, on_change: Callable[[str], None]
) -> None:
    """One of `titles`' keys is always pressed. The titles are Markdown."""

    def pills(value: str, **more: Any) -> None:
        st.pills(
            label,
            list(titles),
            default=value,
            required=True,
            wrap=not is_presenting(),
            label_visibility="collapsed",
            **more,
        )

    controlled(pills, key, chosen, on_change, format_func=titles.get)


def linked(page: str, name: str, options: Collection[str]) -> tuple[str, Callable[[str], None]]:
    """The option that the URL's `name` holds, or else the page's last or the first; and how to change it."""
    kept = f"{page}.{name}"
    wanted = st.query_params.get(name, st.session_state.get(kept, ""))
    value = st.session_state[kept] = wanted if wanted in options else next(iter(options))
    if st.query_params.get(name) != value:
        st.query_params[name] = value
    return value, partial(st.query_params.__setitem__, name)


def linked_choice(page: str, name: str, titles: dict[str, str], label: str) -> str:
    """One of `titles`' keys, chosen with a row of buttons and kept in the URL as `name`."""
    value, choose = linked(page, name, titles)
    if not hidden(name):
        button_row(f"{page}.{name}.buttons", label, titles, value, choose)
    return value
