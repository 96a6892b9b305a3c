"""The slider that goes back through saved runs' snapshots."""

import math
from collections.abc import Mapping, Sequence

import streamlit as st

from rbmcore.ui.run_picker import linked_name
from rbmcore.ui.widgets import controlled

EPOCH_KEY = "epoch"
LATEST = math.inf


def _stop_at(text: str, stops: Sequence[float]) -> float:
    """The last stop at or before the URL's epoch. A run in training may have dropped that very snapshot."""
    try:
        wanted = float(text)
    except ValueError:
        wanted = LATEST
    return max((stop for stop in stops if stop <= wanted), default=stops[0])


def epoch_slider(
    label: str, epochs: Sequence[float], marks: Mapping[str, int], key: str, *, finished: bool
) -> float:
    """Draw a slider over `epochs`, and return the chosen one. The URL keeps it, and the last is the default.

    Unless the runs are `finished`, the last stop is called "latest" and follows them as they train.
    """
    if len(epochs) < 2:
        return epochs[0]
    stops = [*epochs[:-1], LATEST]
    names = {float(at): f" ({name})" for name, at in marks.items()}

    def shown(stop: float) -> str:
        epoch = min(stop, epochs[-1])
        return "latest" if stop == LATEST and not finished else f"{epoch:g}{names.get(epoch, '')}"

    def move(stop: float) -> None:
        link("latest" if stop == LATEST else str(stop).removesuffix(".0"))

    text, link = linked_name(key, EPOCH_KEY, "latest")
    stop = _stop_at(text, stops)
    controlled(st.select_slider, f"{key}.slider", stop, move, label=label, options=stops, format_func=shown)
    return min(stop, epochs[-1])
