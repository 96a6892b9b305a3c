"""The charts of a model at rest."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from rbmcore.data.dataset import Labels, Rows
from rbmcore.viz.bands import Curve, overlay
from rbmcore.viz.palette import CLASSES, MODEL, NEUTRAL
from rbmcore.viz.plotting import (
    LONGEST_LEGEND_ENTRY,
    SYMBOLS,
    Chart,
    literal,
    named_ticks,
    new_figure,
    outline_cell,
    pickable,
)

MAX_NUMBERED = 20
"""Classes, beyond which the confusion matrix's cells are too small for their counts."""
MATRIX_PIXELS = 480


def unit_norm_chart(
    epochs: Sequence[float], own: Sequence[float], mean: Sequence[float], colour: str
) -> Chart:
    curves = [
        Curve("this unit", colour, [*epochs], [*own]),
        Curve("mean of its kind", NEUTRAL, [*epochs], [*mean], dashed=True),
    ]
    figure = overlay(curves, percent=False).update_yaxes(rangemode="tozero")
    return Chart("Its norm over time", "A long filter makes an all-or-nothing unit.", figure)


def class_bars(
    title: str, hint: str, names: Sequence[str], values: Sequence[float | None], colour: str, *, unit: bool
) -> Chart:
    """A bar a class, on an axis from 0 to 1 if `unit`."""
    figure = new_figure(xaxis=named_ticks(names), yaxis={"range": [0, 1.02], "dtick": 0.5} if unit else {})
    tip = "%{hovertext}: %{y:.4g}<extra></extra>"
    figure.add_bar(y=[*values], marker_color=colour, hovertext=[*map(literal, names)], hovertemplate=tip)
    return Chart(title, hint, figure.update_layout(hovermode="x"))


def class_map(title: str, hint: str, points: Rows, classes: Labels, names: Sequence[str]) -> Chart:
    """Points on a plane, by class."""
    figure = new_figure(xaxis_visible=False, yaxis_visible=False, showlegend=True)
    figure.add_traces(
        [
            go.Scatter(
                x=points[classes == label, 0],
                y=points[classes == label, 1],
                name=literal(names[label], LONGEST_LEGEND_ENTRY) + "\u2003",  # to keep the next symbol off it
                mode="markers",
                marker={"color": CLASSES[label % len(CLASSES)], "symbol": SYMBOLS[label % 3], "size": 8},
                opacity=0.85,
                hoverinfo="name",
            )
            for label in np.unique(classes).tolist()
        ]
    )
    return Chart(title, hint, figure)


def filled_cells(confusion: NDArray[np.int64]) -> list[tuple[int, int]]:
    """(true class, answer) of each cell with rows in it. A click on the chart gives a place in this list."""
    return [(int(true), int(answer)) for true, answer in np.argwhere(confusion)]


def confusion_chart(confusion: NDArray[np.int64], names: Sequence[str], chosen: tuple[int, int]) -> Chart:
    """Right answers are blue. Mistakes are red, on a scale of their own, or they would all look white."""
    worst = max(int((confusion - np.diag(confusion.diagonal())).max()), 1)
    shades = 0.2 + 0.8 * confusion / worst
    np.fill_diagonal(shades, -confusion.diagonal() / confusion.sum(1).clip(1))
    figure = new_figure(
        xaxis=named_ticks(names) | {"title_text": "The model's answer"},
        yaxis=named_ticks(names) | {"title_text": "True class", "range": [len(names) - 0.5, -0.5]},
        hoverdistance=max(MATRIX_PIXELS // len(names) // 2, 4),
    )
    colours = {"colorscale": ["#8DBBE0", "#F4F3F0", "#EC7040"], "zmin": -1, "zmax": 1, "showscale": False}
    figure.add_heatmap(z=np.where(confusion, shades, np.nan), hoverinfo="skip", xgap=1, ygap=1, **colours)
    cells = filled_cells(confusion)
    tips = [f"{names[true]} taken for {names[answer]}: {confusion[true, answer]}" for true, answer in cells]
    figure.add_scatter(  # a heat map reports no clicks, so unseen points lie over it
        x=[answer for _, answer in cells],
        y=[true for true, _ in cells],
        text=[str(confusion[cell]) for cell in cells],
        mode="markers+text" if len(names) <= MAX_NUMBERED else "markers",
        marker_color="rgba(0, 0, 0, 0)",
        textfont_color="#16181E",
        **pickable(range(len(cells)), tips),
    )
    outline_cell(figure, chosen[1], chosen[0], MODEL)
    return Chart("Confusion matrix", "Off the diagonal are the mistakes. Click a cell to open it.", figure)
