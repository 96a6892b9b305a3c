"""A batch's two graphs, drawn over its thumbnails and as adjacency matrices."""

import base64
import math
from html import escape

import numpy as np
from numpy.typing import NDArray

from rbmcore.data.dataset import Dataset, Labels, Rows
from rbmcore.viz.mosaic import Mosaic, mosaic, tiles
from rbmcore.viz.palette import CLASSES, NEUTRAL, SHADES

WITHIN, BETWEEN = "#2F7FE0", "#E0662F"
"""The two ends of the signed colour scale, so that the drawing and the matrices agree."""
MOST_ON_A_RING = 12
SPACING = 1.25
"""Between neighbouring thumbnails, in thumbnails."""
STRENGTHS = 8


def _ring(count: int, gap: float) -> NDArray[np.float64]:
    """Points on the smallest circle that keeps them `gap` apart."""
    angles = 2 * np.pi * (np.arange(count) - 0.5) / count
    radius = gap / 2 / math.sin(math.pi / count) if count > 1 else 0
    return radius * np.stack([np.sin(angles), -np.cos(angles)], 1)


def _cluster(count: int, gap: float) -> NDArray[np.float64]:
    """A ring or, for many points, a sunflower, which wastes no room in the middle."""
    if count <= MOST_ON_A_RING:
        return _ring(count, gap)
    turns = np.arange(count) * math.pi * (3 - math.sqrt(5))
    return gap * 0.8 * np.sqrt(np.arange(count) + 0.5)[:, None] * np.stack([np.cos(turns), np.sin(turns)], 1)


def places(y: Labels, gap: float = SPACING) -> NDArray[np.float64]:
    """A place for each row, in a cluster with its class. The clusters lie on a ring, or many on a grid."""
    labels, counts = np.unique(y, return_counts=True)
    clusters = [_cluster(count, gap) for count in counts]
    widths = np.array([2 * np.hypot(*cluster.T).max() + 1.5 * gap for cluster in clusters])
    if len(labels) <= MOST_ON_A_RING:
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


def _edges(weights: Rows, points: NDArray[np.float64], colour: str) -> str:
    """One path for each strength. The more edges there are, the fainter each is."""
    starts, ends = np.nonzero(np.triu(weights, 1) > 0)
    if not len(starts):
        return ""
    strengths = np.ceil(weights[starts, ends] / weights[starts, ends].max() * STRENGTHS)
    opacity, paths = min(0.9, 9 / math.sqrt(len(starts)), 450 / len(starts)), []
    for strength in np.unique(strengths):
        pairs = np.hstack([points[starts], points[ends]])[strengths == strength]
        course = "".join("M{:.2f} {:.2f}L{:.2f} {:.2f}".format(*pair) for pair in pairs)
        width = 0.01 + 0.09 * strength / STRENGTHS
        paths.append(
            f'<path d="{course}" stroke="{colour}" stroke-width="{width:.3f}" opacity="{opacity:.2f}"/>'
        )
    return "".join(paths)


def graph_picture(x: Rows, y: Labels, data: Dataset, within: Rows | None, between: Rows | None) -> str:
    """An SVG data URI. A table's rows are discs that bear the start of their class's name."""
    pictures = tiles(x, data, signed=False)
    aspect = 1.0 if pictures is None else pictures.shape[2] / pictures.shape[1]
    width, height = min(aspect, 1), min(1 / aspect, 1)
    points = places(y, 1.6)
    parts = [
        _edges(edges, points, colour)
        for edges, colour in ((between, BETWEEN), (within, WITHIN))
        if edges is not None
    ]
    for row, label, (across, down) in zip(x, y, points, strict=True):
        if pictures is None:
            parts.append(
                f'<circle cx="{across:.2f}" cy="{down:.2f}" r="0.5" fill="{CLASSES[label % len(CLASSES)]}"/>'
                f'<text x="{across:.2f}" y="{down + 0.17:.2f}" font-size="0.5" font-family="sans-serif" '
                f'text-anchor="middle" fill="#fff">{escape("".join(filter(str.isprintable, data.class_names[label]))[:2])}</text>'
            )
        else:
            box = f'x="{across - width / 2:.2f}" y="{down - height / 2:.2f}" width="{width:.2f}" height="{height:.2f}"'
            parts.append(
                f'<image {box} href="{mosaic(row[None], data, 1, signed=False).uri}"/>'
                f'<rect {box} fill="none" stroke="{NEUTRAL}" stroke-width="0.03"/>'
            )
    low, size = points.min(0) - 0.6, np.ptp(points, axis=0) + 1.2
    svg = (
        '<svg xmlns="http://www.w3.org/2000/svg" style="image-rendering:pixelated" '
        f'viewBox="{low[0]:.2f} {low[1]:.2f} {size[0]:.2f} {size[1]:.2f}">{"".join(parts)}</svg>'
    )
    return "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()


def adjacency(weights: Rows, y: Labels, *, pulls: bool) -> Mosaic:
    """The matrix with its rows sorted by class: blue where a pair is pulled together, red where pushed."""
    order = np.argsort(y, kind="stable")
    scaled = weights[np.ix_(order, order)] / (np.abs(weights).max() or 1) * (-0.8 if pulls else 0.8)
    return Mosaic(((scaled / 2 + 0.5) * (SHADES - 1) + 0.5).astype(np.uint8), signed=True)
