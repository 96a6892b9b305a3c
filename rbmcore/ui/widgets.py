"""Widgets that report only a person's own changes, and the widget for each declared setting."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st

from rbmcore.training.declarations import Setting

LADDER = (1, 1.5, 2, 3, 5, 7)
REACH = 30
"""A slider runs from this many times below its usual value to this many times above."""


@dataclass
class _Mount:
    """One instance of a controlled widget in the browser. Only a person changes its value."""

    key: str
    number: int
    value: Any
    """The value that the widget was drawn with, or has reported since."""

    def news(self) -> Any:
        """The value that the browser sent last, which is `value` again if nobody has touched the widget."""
        return st.session_state.get(self.key, self.value)


def controlled(
    widget: Callable[..., Any], key: str, value: Any, on_change: Callable[[Any], None], **more: Any
) -> None:
    """Draw a widget that always shows `value`, and calls `on_change` when a person changes it.

    Every message from the browser carries the values of all widgets. If the server overwrote one, a message
    already on its way would look like a person setting it back. So a value that comes from elsewhere gets a
    new widget, keyed `key--1`, `key--2` and so on. A widget that a person moves stays, and keeps its focus.

    `on_change` may be interrupted by the next message and called again, so it must be safe to repeat.
    """
    by_index = widget in (st.selectbox, st.radio)
    mounts: dict[str, _Mount] = st.session_state.setdefault("widgets.mounts", {})
    mount = mounts.setdefault(key, _Mount(key, 0, value))

    def is_change(sent: Any) -> bool:
        return sent != mount.value and (not by_index or sent in more["options"])

    def report() -> None:
        if is_change(sent := mount.news()):
            on_change(sent)
            mount.value = sent

    if is_change(sent := mount.news()):  # Streamlit dropped the callback, or stopped it halfway
        mount.value = sent
        on_change(sent)
        st.rerun()
    if value != mount.value:
        mount = mounts[key] = _Mount(f"{key}--{mount.number + 1}", mount.number + 1, value)
    more |= {"index": list(more["options"]).index(value)} if by_index else {"value": value}
    widget(key=mount.key, on_change=report, **more)
    mount.value = mount.news()  # after a restart of the server, the browser brings values from before it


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
    bounded: bool = True,
) -> None:
    """Draw the widget for a setting.

    A number gets a slider around `usual` or from 0 to `up_to`, if either is given, and otherwise a box. A
    `bounded` box does not report a value out of range, so the page goes on with the last good one. A form
    with a start button should pass `bounded=False`, and refuse such a value itself.
    """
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
        low, high = map(kind, setting.bounds) if bounded else (None, None)
        controlled(
            st.number_input, key, value, on_change, min_value=low, max_value=high, required=True, **common
        )
