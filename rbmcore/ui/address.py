"""Choices that are numbers, tuples or names, kept in the URL. `choices` does the same for plain text."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import streamlit as st

from rbmcore.ui.choices import linked
from rbmcore.ui.text import plain
from rbmcore.ui.widgets import controlled

Value = TypeVar("Value")


def _text(value: object) -> str:
    if isinstance(value, tuple):
        return "-".join(map(_text, value))
    return f"{value:g}" if isinstance(value, float) else str(value).lower().replace(" ", "-").replace("⁻", "")


def left_out(why: object) -> None:
    """Warn that part of the link was ignored, and say why."""
    st.warning(plain(f"Part of the link was left out. {why}"))


def linked_value(
    scope: str, name: str, options: Iterable[Value], default: Value
) -> tuple[Value, Callable[[Value], None]]:
    """Return the option that the URL holds under `name`, and a function that changes it.

    If the URL has none, the option is the last one chosen in `scope`, or else `default`.
    """
    by_text = {_text(option): option for option in (default, *options)}
    if (sent := st.query_params.get(name)) is not None and sent not in by_text:
        left_out(f"There is no {name} {sent!r:.60} here.")
    text, choose = linked(scope, name, by_text)
    return by_text[text], lambda value: choose(_text(value))


def linked_widget(
    widget: Callable[..., Any], scope: str, name: str, values: Iterable[Value], default: Value, **more: Any
) -> Value:
    """A widget whose value, one of `values`, is kept in the URL as `name`."""
    value, choose = linked_value(scope, name, values, default)
    controlled(widget, f"{scope}.{name}.widget", value, choose, **more)
    return value


def linked_buttons(scope: str, name: str, titles: dict[str, str], label: str, **more: Any) -> str:
    """Draw a segmented control, and return the chosen key of `titles`. The first is the default."""

    def buttons(value: str, **common: Any) -> None:
        st.segmented_control(label, list(titles), default=value, required=True, **common)

    return linked_widget(buttons, scope, name, titles, next(iter(titles)), format_func=titles.get, **more)
