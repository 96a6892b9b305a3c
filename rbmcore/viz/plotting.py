"""What every Plotly chart shares. The page supplies the light or dark theme."""

from collections.abc import Sequence
from html import escape
from typing import Any, NamedTuple

import plotly.graph_objects as go
from plotly.colors import hex_to_rgb

from rbmcore.viz.palette import MODEL, NEUTRAL

SYMBOLS = ("circle", "square", "triangle-up", "diamond")
TOOLBAR_PIXELS = 30
LONGEST_LEGEND_ENTRY, LONGEST_TICK = 40, 12


class Chart(NamedTuple):
    title: str
    hint: str
    figure: go.Figure


def literal(text: str, most: int | None = None) -> str:
    """Text that a chart shows as it is, cut to `most` letters.

    Plotly reads tags, entities and templates in its labels, and Streamlit replaces some colour codes.
    """
    if most and len(text) > most:
        text = f"{text[: most - 1]}…"
    return escape(text, quote=False).replace("#", "&#35;").replace("%{", "&#37;{")


def translucent(colour: str, opacity: float) -> str:
    return "rgba({}, {}, {}, {})".format(*hex_to_rgb(colour), opacity)


def new_figure(**layout: Any) -> go.Figure:
    """An empty figure with its legend above it, and its toolbar in a margin of its own on the right."""
    legend = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "maxheight": 0.3}
    usual = {
        "margin": {"l": 0, "r": TOOLBAR_PIXELS, "t": 8, "b": 0, "pad": 3},
        "legend": legend | {"traceorder": "normal", "tracegroupgap": 0},
        "modebar": {
            "orientation": "v",
            "bgcolor": "rgba(0, 0, 0, 0)",
            "color": NEUTRAL,
            "activecolor": MODEL,
        },
        "dragmode": "zoom",
        "hovermode": "closest",
        "hoverlabel": {"namelength": -1},
        "xaxis": {"title": {"standoff": 4}},
        "yaxis": {"title": {"standoff": 8}},
    }
    return go.Figure(layout=usual).update_layout(layout)


def named_ticks(names: Sequence[str], most: int | None = LONGEST_TICK) -> dict[str, Any]:
    """An axis with these names at 0, 1, 2 and so on. Unlike categories, they may repeat or be dates."""
    ticks = {"tickvals": [*range(len(names))], "ticktext": [literal(name, most) for name in names]}
    return ticks | {"range": [-0.5, len(names) - 0.5], "showgrid": False, "zeroline": False}


def pickable(numbers: Sequence[int], tips: Sequence[str]) -> dict[str, Any]:
    """The part of a scatter trace that gives each point a tooltip, and a number that a click reports."""
    return {
        "customdata": [*numbers],
        "hovertext": [*map(literal, tips)],
        "hoverinfo": "text",
        "showlegend": False,
        "unselected": {"marker": {"opacity": 1}},
    }


def outline_cell(figure: go.Figure, column: float, row: float, colour: str) -> None:
    corners = {"x0": column - 0.5, "x1": column + 0.5, "y0": row - 0.5, "y1": row + 0.5}
    figure.add_shape(type="rect", line={"color": colour, "width": 3}, **corners)


def with_text_size(figure: go.Figure, pixels: int) -> go.Figure:
    """A copy with larger text, for a projector."""
    font = {"size": pixels}
    larger = go.Figure(figure).update_layout(font=font, legend_font=font, hoverlabel_font=font)
    larger.update_layout(coloraxis_colorbar_tickfont=font)
    return larger.update_xaxes(tickfont=font, title_font=font).update_yaxes(tickfont=font, title_font=font)
