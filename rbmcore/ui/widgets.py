"""Widgets made from the table of settings."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from rbmcore.training.settings import Setting

LADDER = (1, 1.5, 2, 3, 5, 7)
REACH = 30
"""A slider runs from this many times below its usual value to this many times above."""


def controlled(
    widget: Callable[..., Any], key: str, value: Any, on_change: Callable[[Any], None], **more: Any
) -> None:
    """A widget that always shows `value`, and reports a new one instead of holding it."""
    if key in st.session_state and st.session_state[key] != value:
        st.session_state[key] = value
    # The value is its default too, or a widget that mounts late would report its first option as a change.
    by_index = widget in (st.selectbox, st.radio)
    more |= {"index": list(more["options"]).index(value)} if by_index else {"value": value}
    widget(key=key, on_change=lambda: on_change(st.session_state[key]), **more)


def stops(setting: Setting, usual: float, value: float) -> list[Any]:
    """Round values on a logarithmic scale around `usual`, with 0 where it is allowed."""
    assert setting.bounds is not None
    low, high = setting.bounds
    centre = usual or setting.default or 1
    ladder = [float(f"{rung}e{power}") for power in range(-8, 10) for rung in LADDER]
    near = [number for number in ladder if centre / REACH <= number <= centre * REACH]
    kind = type(setting.default)
    return sorted({kind(number) for number in (0, usual, value, *near) if low <= number <= high})


def setting_widget(
    setting: Setting,
    value: Any,
    on_change: Callable[[Any], None],
    *,
    key: str,
    usual: float | None = None,
    up_to: int | None = None,
) -> None:
    """A slider around `usual` or from 0 `up_to`, if either is given; otherwise a box for exact values."""
    when = "It can change mid-run." if setting.live else "A change needs a restart."
    common: dict[str, Any] = {"label": setting.title, "help": f"{setting.help} {when}"}
    if isinstance(setting.default, bool):
        controlled(st.toggle, key, value, on_change, **common)
    elif setting.bounds is None:
        controlled(st.selectbox, key, value, on_change, options=setting.choices, **common)
    elif up_to is not None:
        controlled(
            st.slider, f"{key}.range", value, on_change, min_value=0, max_value=max(up_to, value), **common
        )
    elif usual is not None:
        options = stops(setting, usual, value)
        controlled(
            st.select_slider,
            f"{key}.stops",
            value,
            on_change,
            options=options,
            format_func="{:g}".format,
            **common,
        )
    else:
        kind = type(setting.default)
        if kind is float:
            common |= {"format": "%g", "step": float(f"{abs(setting.default) or 1:.0e}") / 5}
        low, high = map(kind, setting.bounds)
        controlled(
            st.number_input, key, value, on_change, min_value=low, max_value=high, required=True, **common
        )
