"""Curves against epochs, overlaid, with error bands."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import plotly.graph_objects as go

from rbmcore.viz.palette import NEUTRAL
from rbmcore.viz.plotting import LONGEST_LEGEND_ENTRY, literal, new_figure, translucent

MOST_IN_ONE_TOOLTIP = 6


class Curve(NamedTuple):
    label: str
    colour: str
    x: list[float]
    y: list[float]
    spread: list[float] | None = None
    """Half the height of the band."""
    marks: tuple[float, ...] = ()
    dashed: bool = False


def _edges(curve: Curve) -> tuple[list[float], list[float]]:
    pairs = [*zip(curve.y, curve.spread or [0.0] * len(curve.y), strict=True)]
    return [y - spread for y, spread in pairs], [y + spread for y, spread in pairs]


def _band(curve: Curve, group: str) -> go.Scatter:
    low, high = _edges(curve)
    return go.Scatter(
        x=[*curve.x, *reversed(curve.x)],
        y=[*high, *reversed(low)],
        mode="none",
        fill="toself",
        fillcolor=translucent(curve.colour, 0.16),
        hoverinfo="skip",
        legendgroup=group,
        showlegend=False,
    )


def _line(curve: Curve, group: str, percent: bool) -> go.Scatter:
    digits = ".2f" if percent else ".4g"
    value = f"%{{y:{digits}}}" + f" ± %{{customdata:{digits}}}" * bool(curve.spread) + " %" * percent
    return go.Scatter(
        x=curve.x,
        y=curve.y,
        customdata=curve.spread,
        name=literal(curve.label, LONGEST_LEGEND_ENTRY),
        mode="lines" if len(curve.x) > 2 else "lines+markers",
        line={"color": curve.colour, "width": 2.5, "dash": "dash" if curve.dashed else "solid"},
        hovertemplate=value,
        legendgroup=group,
    )


def _accuracy_range(curves: Sequence[Curve]) -> list[float]:
    """It spans the later part of the curves, as their first epochs would flatten the rest."""
    low = min(y for one in curves for x, y in zip(one.x, _edges(one)[0], strict=True) if x >= one.x[-1] / 5)
    high = max(y for one in curves for y in _edges(one)[1])
    step = next((step for step in (1, 2, 5, 10) if step * 5 >= high - low), 20)
    return [max(step * math.floor(low / step - 0.2), 0), min(step * math.ceil(high / step + 0.1), 100.5)]


def overlay(curves: Sequence[Curve], *, percent: bool, cursor: float | None = None) -> go.Figure:
    """Dotted lines mark dip and mid-run changes, and a solid one the `cursor`."""
    curves = [curve for curve in curves if curve.x]
    figure = new_figure(
        showlegend=True, hovermode="x unified" if len(curves) <= MOST_IN_ONE_TOOLTIP else "closest"
    )
    figure.add_traces([_band(curve, str(number)) for number, curve in enumerate(curves) if curve.spread])
    figure.add_traces([_line(curve, str(number), percent) for number, curve in enumerate(curves)])
    marks = [(at, "dot", 1) for at in sorted({at for curve in curves for at in curve.marks})]
    for at, dash, width in marks + ([] if cursor is None else [(cursor, "solid", 2)]):
        line = {"color": NEUTRAL, "dash": dash, "width": width}
        figure.add_shape(type="line", x0=at, x1=at, yref="paper", y0=0, y1=1, line=line)
    figure.update_xaxes(title_text="Epoch", rangemode="tozero", unifiedhovertitle_text="Epoch %{x:.4~g}")
    if percent and curves:
        figure.update_yaxes(range=(shown := _accuracy_range(curves)), ticksuffix=" %")
        lowest, epoch = min((y, x) for one in curves for x, y in zip(one.x, _edges(one)[0], strict=True))
        if lowest < shown[0]:
            corner = {"yref": "paper", "y": 0, "xanchor": "left", "yanchor": "bottom", "showarrow": False}
            figure.add_annotation(x=epoch, text=f"▼ {lowest:.0f} %", xshift=12, **corner)
    return figure
