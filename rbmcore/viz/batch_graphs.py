"""A batch's two graphs, drawn over its thumbnails and as adjacency matrices."""

import base64
import math
from collections.abc import Sequence
from html import escape
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from rbmcore.data.dataset import Dataset, Labels, Rows
from rbmcore.viz.mosaic import Mosaic, mosaic, tiles
from rbmcore.viz.palette import CLASSES, NEUTRAL, SHADES

WITHIN, BETWEEN = "#2F7FE0", "#E0662F"
"""The two ends of the signed colour scale, so that the drawing and the matrices agree."""
MAX_ON_A_RING = 12
SPACING = 1.7
"""Between neighbouring thumbnails, in thumbnails."""
MARGIN = 0.7


def _ring(count: int, gap: float) -> NDArray[np.float64]:
    """Points on the smallest circle that keeps them `gap` apart."""
    angles = 2 * np.pi * (np.arange(count) - 0.5) / count
    radius = gap / 2 / math.sin(math.pi / count) if count > 1 else 0
    return radius * np.stack([np.sin(angles), -np.cos(angles)], 1)


def _cluster(count: int, gap: float) -> NDArray[np.float64]:
    """A ring or, for many points, a sunflower, which wastes no room in the middle."""
    if count <= MAX_ON_A_RING:
        return _ring(count, gap)
    turns = np.arange(count) * math.pi * (3 - math.sqrt(5))
    return gap * 0.8 * np.sqrt(np.arange(count) + 0.5)[:, None] * np.stack([np.cos(turns), np.sin(turns)], 1)


def places(y: Labels, gap: float = SPACING) -> NDArray[np.float64]:
    """A place for each row, in a cluster with its class. The clusters lie on a ring, or many on a grid."""
    labels, counts = np.unique(y, return_counts=True)
    clusters = [_cluster(count, gap) for count in counts]
    widths = np.array([2 * np.hypot(*cluster.T).max() + 1.5 * gap for cluster in clusters])
    if len(labels) <= MAX_ON_A_RING:
        angles = 2 * np.pi * (widths.cumsum() - widths / 2) / widths.sum()
        centres = np.stack([np.sin(angles), -np.cos(angles)], 1)
        apart = np.linalg.norm(centres[:, None] - centres, axis=2) + np.diag(np.full(len(labels), np.inf))
        centres *= ((widths[:, None] + widths) / 2 / apart).max()
    else:
        centres = np.zeros((len(labels), 2))
        line_width, across, top, tallest = 1.15 * math.sqrt(np.square(widths).sum()), 0.0, 0.0, widths.max()
        for at in np.argsort(-widths, kind="stable"):  # on shelves, the widest first
            if across and across + widths[at] > line_width:
                across, top, tallest = 0.0, top + tallest, widths[at]
            centres[at] = across + widths[at] / 2, top + tallest / 2
            across += widths[at]
    found = np.zeros((len(y), 2))
    for label, cluster, centre in zip(labels, clusters, centres, strict=True):
        found[y == label] = cluster + centre
    return found


def drawn_edges(weights: Rows) -> tuple[NDArray[np.int64], NDArray[np.floating], float]:
    """The pairs, their widths in thumbnails, and their opacity.

    The heavier an edge, the wider. The more edges there are, the fainter each is.
    """
    found = np.argwhere(np.triu(weights, 1) > 0)
    heaviness, count = weights[*found.T], max(len(found), 1)
    return (
        found,
        0.01 + 0.08 * heaviness / heaviness.max(initial=0),
        min(0.9, 9 / math.sqrt(count), 220 / count),
    )


def _edges(weights: Rows | None, points: NDArray[np.float64], colour: str) -> str:
    if weights is None:
        return ""
    found, widths, opacity = drawn_edges(weights)
    lines = [
        '<path d="M{:.2f} {:.2f}L{:.2f} {:.2f}" stroke-width="{:.3f}"/>'.format(*ends.ravel(), width)
        for ends, width in zip(points[found], widths, strict=True)
    ]
    return f'<g stroke="{colour}" stroke-opacity="{opacity:.3f}">{"".join(lines)}</g>'


def short_names(names: Sequence[str]) -> list[str]:
    """Two letters a class: the first two after any shared start or, if those clash, the class's number."""
    printable = ["".join(filter(str.isprintable, name)) for name in names]
    shared = len(list(takewhile(lambda letters: len(set(letters)) == 1, zip(*printable, strict=False))))
    short = [name[shared:].strip()[:2] or name[:2] for name in printable]
    return short if len(set(short)) == len(short) else [str(label + 1) for label in range(len(names))]


def _disc(place: NDArray[np.float64], label: int, initials: str) -> str:
    return (
        f'<circle cx="{place[0]:.2f}" cy="{place[1]:.2f}" r="0.5" fill="{CLASSES[label % len(CLASSES)]}"/>'
        f'<text x="{place[0]:.2f}" y="{place[1] + 0.17:.2f}" font-size="0.5" font-family="sans-serif" '
        f'text-anchor="middle" fill="#fff">{escape(initials)}</text>'
    )


def thumbnail(row: Rows, data: Dataset) -> tuple[Mosaic, NDArray[np.floating]]:
    """A row's picture, and the width and height at which it is drawn."""
    picture = mosaic(row[None], data, 1, signed=False)
    return picture, 1.2 * np.array(picture.pixels.shape[::-1]) / max(picture.pixels.shape)


def _thumbnail(place: NDArray[np.float64], row: Rows, data: Dataset) -> str:
    picture, size = thumbnail(row, data)
    box = 'x="{:.2f}" y="{:.2f}" width="{:.2f}" height="{:.2f}"'.format(*(place - size / 2), *size)
    return (
        f'<image {box} href="{picture.uri}"/><rect {box} fill="none" stroke="{NEUTRAL}" stroke-width=".03"/>'
    )


def graph_picture(x: Rows, y: Labels, data: Dataset, within: Rows | None, between: Rows | None) -> str:
    """An SVG data URI. A table's rows are discs that bear their class's short name."""
    points, is_table = places(y), tiles(x[:1], data, signed=False) is None
    parts = [_edges(between, points, BETWEEN), _edges(within, points, WITHIN)]
    names = short_names(data.class_names)
    for row, label, place in zip(x, y, points, strict=True):
        parts.append(_disc(place, label, names[label]) if is_table else _thumbnail(place, row, data))
    low, size = points.min(0) - MARGIN, np.ptp(points, axis=0) + 2 * MARGIN
    svg = (
        '<svg xmlns="http://www.w3.org/2000/svg" '
        f'viewBox="{low[0]:.2f} {low[1]:.2f} {size[0]:.2f} {size[1]:.2f}">{"".join(parts)}</svg>'
    )
    return "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()


def adjacency(weights: Rows, y: Labels, *, pulls: bool) -> Mosaic:
    """The matrix with its rows sorted by class: blue where a pair is pulled together, red where pushed."""
    order = np.argsort(y, kind="stable")
    scaled = weights[np.ix_(order, order)] / (np.abs(weights).max() or 1) * (-0.8 if pulls else 0.8)
    return Mosaic(((scaled / 2 + 0.5) * (SHADES - 1) + 0.5).astype(np.uint8), signed=True)
