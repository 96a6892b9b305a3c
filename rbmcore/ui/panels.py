"""Pictures and figures at rest, as HTML."""

from collections.abc import Callable, Sequence
from html import escape

import streamlit as st

from rbmcore.ui.markup import Markup, heading_html, picture_html
from rbmcore.viz.filters import Panel
from rbmcore.viz.mosaic import Mosaic


def side_by_side(cells: Sequence[str]) -> None:
    """Pieces of HTML in a row that wraps."""
    st.html(Markup(f'<div class="panels">{"".join(cells)}</div>'))


def row(items: Sequence[Panel], height: str) -> None:
    """Mosaics side by side."""

    def cell(title: str, hint: str, colour: str, mosaic: Mosaic | None) -> str:
        letters = max(map(len, mosaic.row_labels), default=0) if mosaic else 0
        drawing = picture_html(mosaic, f"{title}. {hint}", height) if mosaic else ""
        return f'<div style="--letters:{letters}">{heading_html(title, hint, colour)}{drawing}</div>'

    side_by_side([cell(*item) for item in items])


def figure(
    label: str, value: float | None, kind: str = "", text: Callable[[float], str] | None = None
) -> str:
    """A score under its label: in percent, unless `text` writes it otherwise."""
    shown = "–" if value is None else text(value) if text else f"{100 * value:.1f} %"
    return f'<div class="{kind}"><small>{escape(label)}</small><b>{shown}</b></div>'
