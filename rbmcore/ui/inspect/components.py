"""Two things that Streamlit has no widget for: a square to draw on, and a mosaic to click."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
import streamlit as st

from rbmcore.paths import asset
from rbmcore.probes.inputs import Strokes
from rbmcore.viz.mosaic import Mosaic

MAX_POINTS = 4000
PEN, ERASER = 0.06, 0.16
"""The widths of the pen and the eraser, as fractions of the square's side."""

_HTML = {
    "sketch": '<div class="sheet"><canvas role="img" width="560" height="560"></canvas><p></p></div>'
    "<button>Undo</button><button>Clear</button>",
    "picker": '<div class="grid" role="group"></div>',
}


@cache
def _source(file: str) -> str:
    return asset(f"teaching/{file}").read_text("utf-8")


def _mount(name: str, **arguments: Any) -> None:
    # Declare the component each time, as Streamlit registers it with a runtime that tests replace.
    declared = st.components.v2.component(
        f"rbmlab_{name}", html=_HTML[name], css=_source(f"{name}.css"), js=_source(f"{name}.js")
    )
    declared(**arguments)


def checked_strokes(sent: Any) -> Strokes:
    """The strokes that the browser sent, clipped to the square. Empty if they are malformed."""
    try:
        strokes = [np.array(stroke, float).reshape(len(stroke), 2) for stroke in sent]
    except (TypeError, ValueError):
        return []
    if sum(map(len, strokes)) > MAX_POINTS or not all(np.isfinite(stroke).all() for stroke in strokes):
        return []
    return [
        [(across, down) for across, down in stroke.clip(0, 1).tolist()] for stroke in strokes if len(stroke)
    ]


def sketch(key: str, alt: str, invitation: str, background: Mosaic | None = None) -> Strokes:
    """Draw the sketchpad, and return its strokes so far. Over a `background`, the pen is an eraser."""
    kept = f"{key}.strokes"

    def keep() -> None:
        st.session_state[kept] = checked_strokes(st.session_state[key].get("strokes"))

    strokes = st.session_state.get(kept, [])
    data = {"strokes": strokes, "alt": alt, "invitation": invitation, "colour": "#FFFFFF", "width": PEN}
    if background:
        data |= {"background": background.uri, "colour": "#E08A00B0", "width": ERASER}
    _mount("sketch", key=key, data=data, on_strokes_change=keep)
    return strokes


def picker(
    key: str,
    picture: Mosaic,
    columns: int,
    tiles: Sequence[tuple[int, str]],
    chosen: int,
    on_pick: Callable[[int], None],
    alt: str,
) -> None:
    """Draw a mosaic whose tiles can be clicked. `tiles` has each tile's value and plain-text name."""

    def pick() -> None:
        if (value := st.session_state[key].get("picked")) in [value for value, _ in tiles]:
            on_pick(int(value))

    height, width = picture.gapless.pixels.shape
    columns = 1 if picture.strips else min(columns, len(tiles))
    data = {
        "picture": picture.gapless.uri,
        "columns": columns,
        "lines": -(-len(tiles) // columns),
        "aspect": None if picture.strips else width / height,
        "tiles": list(tiles),
        "chosen": chosen,
        "alt": alt,
    }
    _mount("picker", key=key, data=data, on_picked_change=pick)
