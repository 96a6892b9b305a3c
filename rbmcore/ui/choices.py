"""Choices that are kept in the URL, so that reload, Back and a link all give the same view."""

import math
import time
from collections.abc import Callable, Collection
from functools import partial
from typing import Any

import streamlit as st

from rbmcore.ui.presenting import hidden, is_presenting
from rbmcore.ui.session import went_back
from rbmcore.ui.widgets import controlled

ROUND_TRIP_SECONDS = 3.0
"""How long a change of the URL may take to reach the browser and come back."""


def button_row(
    key: str, label: str, titles: dict[str, str], chosen: str, on_change: Callable[[str], None]
) -> None:
    """Draw a row of buttons, exactly one of which is pressed. `titles` maps each value to its Markdown."""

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


def _left_at(page: str, name: str) -> dict[str | None, float]:
    """The time at which the page last moved away from each value of `name`. None means "not in the URL"."""
    return st.session_state.setdefault(f"{page}.{name}.left_at", {})


def relink(page: str, name: str, option: str) -> None:
    """Make `option` the page's choice, and put it in the URL as `name`."""
    kept = f"{page}.{name}"
    for left in (st.session_state.get(kept), st.query_params.get(name)):
        _left_at(page, name)[left] = time.monotonic()
    st.session_state[kept] = st.query_params[name] = option


def overruling_choice(page: str, name: str) -> str | None:
    """Return the page's last choice if the URL is out of date, and otherwise None.

    A click sends the URL as the browser had it. Just after a change, that URL may still hold the old value.
    """
    last, sent = st.session_state.get(f"{page}.{name}"), st.query_params.get(name)
    is_recent = time.monotonic() - _left_at(page, name).get(sent, -math.inf) < ROUND_TRIP_SECONDS
    return last if is_recent and sent != last and not went_back() else None


def linked(page: str, name: str, options: Collection[str]) -> tuple[str, Callable[[str], None]]:
    """Return the option that the URL holds under `name`, and a function that changes it.

    If the URL has none, the option is the page's last choice, or else the first of `options`.
    """
    kept = f"{page}.{name}"
    if (wanted := overruling_choice(page, name)) is None:
        wanted = st.query_params.get(name, st.session_state.get(kept, ""))
    value = st.session_state[kept] = wanted if wanted in options else next(iter(options))
    if st.query_params.get(name) != value:
        st.query_params[name] = value
    return value, partial(relink, page, name)


def linked_choice(page: str, name: str, titles: dict[str, str], label: str) -> str:
    """One of `titles`' keys, chosen with a row of buttons and kept in the URL as `name`."""
    value, choose = linked(page, name, titles)
    if not hidden(name):
        button_row(f"{page}.{name}.buttons", label, titles, value, choose)
    return value
