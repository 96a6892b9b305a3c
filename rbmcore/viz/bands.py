"""Overlaid curves with error bands, as ECharts options."""

import math
from collections.abc import Sequence
from typing import Any

from rbmcore.viz.charts import MOST_POINTS
from rbmcore.viz.comparison import Curve
from rbmcore.viz.palette import NEUTRAL

Option = dict[str, Any]


def band(curve: Curve, stack: str) -> list[Option]:
    """An unseen lower edge, and the band's height stacked on it. They share the curve's legend entry."""
    if not curve.spread:
        return []
    rows = [*zip(curve.x, curve.y, curve.spread, strict=True)]
    common: Option = {
        "type": "line",
        "name": curve.label,
        "color": curve.colour,
        "stack": stack,
        "symbol": "none",
    }
    common |= {
        "silent": True,
        "lineStyle": {"opacity": 0},
        "tooltip": {"show": False},
        "stackStrategy": "all",
    }
    return [
        common | {"data": [[x, y - spread] for x, y, spread in rows]},
        common | {"data": [[x, 2 * spread] for x, _, spread in rows], "areaStyle": {"opacity": 0.16}},
    ]


def _upright(at: float, colour: str, dashes: str, width: float) -> Option:
    return {"xAxis": at, "lineStyle": {"color": colour, "type": dashes, "width": width}}


def _thinned(curve: Curve) -> Curve:
    stride = math.ceil(len(curve.x) / MOST_POINTS)

    def some(values: list[float]) -> list[float]:
        return [round(value, 4) for value in (*values[:-1:stride], values[-1])]

    return curve._replace(x=some(curve.x), y=some(curve.y), spread=curve.spread and some(curve.spread))


def value_axis(curves: Sequence[Curve], percent: bool) -> Option:
    """Accuracy's axis spans the later part of the curves: their first epochs would flatten the rest."""
    axis: Option = {"type": "value", "scale": True, "splitNumber": 4}
    if percent and curves:
        edges = [
            (y - spread, y + spread, x >= curve.x[-1] / 5)
            for curve in curves
            for x, y, spread in zip(curve.x, curve.y, curve.spread or [0.0] * len(curve.x), strict=True)
        ]
        low, high = min(low for low, _, late in edges if late), max(high for _, high, _ in edges)
        step = next(step for step in (1, 2, 5, 10, 20) if step * 5 >= high - low or step == 20)
        axis |= {"min": max(step * math.floor(low / step - 0.2), 0), "interval": step}
        axis |= {
            "max": min(step * math.ceil(high / step + 0.1), 100),
            "axisLabel": {"formatter": "{value} %"},
        }
    return axis


def overlay(curves: Sequence[Curve], *, percent: bool, cursor: float | None = None) -> Option:
    """Against epochs. Dotted lines mark dip and mid-run changes, and a solid one the `cursor`."""
    series = []
    for number, curve in enumerate(map(_thinned, curves)):
        line = {"type": "line", "name": curve.label, "color": curve.colour, "showSymbol": len(curve.x) <= 2}
        line |= {"data": [*map(list, zip(curve.x, curve.y, strict=True))], "emphasis": {"focus": "series"}}
        series += [line | {"lineStyle": {"width": 2.5}}, *band(curve, f"band {number}")]
    marks = [_upright(at, NEUTRAL, "dotted", 1) for at in sorted({at for c in curves for at in c.marks})]
    marks += [] if cursor is None else [_upright(cursor, NEUTRAL, "solid", 2)]
    uprights = {"silent": True, "symbol": "none", "label": {"show": False}, "data": marks}
    return {
        "animation": False,
        "grid": {"left": 52, "right": 52, "top": 36, "bottom": 24, "outerBoundsMode": "none"},
        "legend": {"type": "scroll", "top": 0, "left": 0, "itemWidth": 20, "itemStyle": {"opacity": 0}}
        | {
            "textStyle": {"width": 260, "overflow": "truncate"}
            if any(len(c.label) > 45 for c in curves)
            else {}
        },
        "tooltip": {"trigger": "axis", "confine": True, "valueFormatter": "%.2f" if percent else "%.4f"},
        "xAxis": {"type": "value", "name": "epoch", "nameGap": 10, "min": 0, "max": "dataMax"}
        | {"minInterval": 1, "splitLine": {"show": False}},
        "yAxis": value_axis(curves, percent),
        "series": [*series, {"type": "line", "data": [], "markLine": uprights}],
    }
