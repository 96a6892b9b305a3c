"""Our results beside the papers', as charts and mosaics."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from rbmcore.data.dataset import Dataset, Rows
from rbmcore.viz.bands import Curve, overlay
from rbmcore.viz.mosaic import Mosaic, mosaic
from rbmcore.viz.palette import IRRELEVANT, MODEL, NEUTRAL, RELEVANT, TWIN
from rbmcore.viz.plotting import new_figure

Number = float | None
COLUMNS = 10
"""Of a mosaic, as in the papers."""


def comparison_chart(rows: Sequence[tuple[str, Number, Number, Number]], axis: str) -> go.Figure:
    """A line for each (label, our mean, our spread, the published figure). Any number may be None."""
    labels, means, spreads, published = map(list, zip(*rows, strict=True))
    gaps = [(label, number) for label, ours, _, theirs in rows for number in (ours, theirs, None)]
    gap_labels, gap_ends = zip(*gaps, strict=True)
    figure = new_figure()
    figure.add_scatter(
        x=gap_ends,
        y=gap_labels,
        mode="lines",
        line={"color": NEUTRAL, "width": 1, "dash": "dot"},
        showlegend=False,
        hoverinfo="skip",
    )
    hollow = {"symbol": "diamond-open", "size": 11, "color": TWIN, "line": {"width": 2}}
    figure.add_scatter(x=published, y=labels, name="published", mode="markers", marker=hollow)
    figure.add_scatter(
        x=means,
        y=labels,
        name="ours",
        mode="markers",
        marker={"size": 10, "color": MODEL},
        error_x={"array": [spread or 0 for spread in spreads], "width": 0, "thickness": 2.5},
    )
    figure.update_xaxes(title_text=axis, showgrid=True, hoverformat=".2f")
    figure.update_yaxes(type="category", autorange="reversed", showgrid=False, dtick=1)
    return figure


def paper_curves(lines: Sequence[tuple[str, Sequence[Sequence[float]], bool, bool]]) -> go.Figure:
    """A curve for each (label, [epoch, value] pairs, whether class-relevant, whether a control)."""
    curves = []
    for label, points, relevant, control in lines:
        colour = TWIN if control else RELEVANT if relevant else IRRELEVANT
        curves.append(Curve(label, colour, [x for x, _ in points], [y for _, y in points], dashed=control))
    return overlay(curves, percent=False).update_yaxes(rangemode="tozero")


def filter_mosaic(filters: Rows, image_shape: tuple[int, ...]) -> Mosaic:
    """Stored filters, which must show even where their dataset is not downloaded."""
    none, labels = filters[:0], np.zeros(0, np.int64)
    return mosaic(filters, Dataset("", none, labels, none, labels, (), image_shape), COLUMNS)
