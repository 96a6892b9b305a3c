"""A batch's two graphs over its thumbnails, with matplotlib."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import Circle

from rbmcore.data.dataset import Dataset, Labels, Rows
from rbmcore.viz.batch_graphs import (
    BETWEEN,
    MARGIN,
    WITHIN,
    drawn_edges,
    places,
    short_names,
    thumbnail,
)
from rbmcore.viz.exports.figures import print_figure, saved_as
from rbmcore.viz.mosaic import tile_aspect
from rbmcore.viz.palette import CLASSES

INCHES = 5.0
POINTS_A_THUMBNAIL = 14
"""About the size of a thumbnail in a batch of a hundred. Edges' widths are given in thumbnails."""


def draw_graphs(
    axes: Axes, x: Rows, y: Labels, data: Dataset, within: Rows | None, between: Rows | None
) -> None:
    """The picture of `batch_graphs.graph_picture`."""
    points, names = places(y), short_names(data.class_names)
    for weights, colour in ((between, BETWEEN), (within, WITHIN)):
        if weights is not None:
            pairs, widths, opacity = drawn_edges(weights)
            style = {"colors": colour, "alpha": opacity, "linewidths": POINTS_A_THUMBNAIL * widths}
            axes.add_collection(LineCollection(list(points[pairs]), zorder=1, **style))
    is_table = tile_aspect(data, signed=False) is None
    for row, label, (across, down) in zip(x, y, points, strict=True):
        if is_table:
            axes.add_patch(Circle((across, down), 0.5, color=CLASSES[label % len(CLASSES)], zorder=2))
            axes.text(
                across, down, names[label], color="white", size=5, ha="center", va="center", parse_math=False
            )
            continue
        picture, (width, height) = thumbnail(row, data)
        box = across - width / 2, across + width / 2, down + height / 2, down - height / 2
        axes.imshow(np.asarray(picture.image().convert("RGB")), extent=box, interpolation="none", zorder=2)
    low, high = points.min(0) - MARGIN, points.max(0) + MARGIN
    axes.set(xlim=(low[0], high[0]), ylim=(high[1], low[1]), aspect="equal")
    axes.set_axis_off()


def graphs_figure(x: Rows, y: Labels, data: Dataset, within: Rows, between: Rows, file_format: str) -> bytes:
    with print_figure(2 * INCHES, INCHES + 0.3) as figure:
        pulled, pushed = figure.subplots(1, 2)
        draw_graphs(pulled, x, y, data, within, None)
        draw_graphs(pushed, x, y, data, None, between)
        pulled.set_title("Within classes: these pairs are pulled together", color=WITHIN, size=12)
        pushed.set_title("Between classes: these pairs are pushed apart", color=BETWEEN, size=12)
        return saved_as(figure, file_format)
