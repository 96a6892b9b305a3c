"""Rows made by hand: a drawing placed as the dataset's images are, and images with noise or a hole."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from rbmcore.data.dataset import Dataset, Rows

CANVAS = 280
"""The side of the square on which strokes are drawn before they are scaled down."""
STUDIED_ROWS = 300

Strokes = list[list[tuple[float, float]]]
"""Each stroke's points as (across, down), from 0 to 1."""


def _extent(ink: NDArray[np.bool_]) -> tuple[slice, slice]:
    down, across = np.flatnonzero(ink.any(1)), np.flatnonzero(ink.any(0))
    return slice(down[0], down[-1] + 1), slice(across[0], across[-1] + 1)


def _centre_of_mass(ink: Rows) -> NDArray[np.float64]:
    return np.array([(axis * ink).sum() for axis in np.indices(ink.shape)]) / ink.sum()


@dataclass(frozen=True)
class ImageLayout:
    """How a dataset places its figures, measured on its training images."""

    shape: tuple[int, ...]
    paper: float
    ink: float
    size: float
    """The median length of a figure's longer side, in pixels."""
    pen: float
    """The median width of a stroke, in pixels."""
    centre: tuple[float, float]
    by_mass: bool
    """Whether the centres of mass stay put, as in MNIST, or the middles of the bounding boxes."""
    binary: bool


def _telling_side(data: Dataset, shape: tuple[int, ...]) -> int:
    """The longer side of the region in which the classes' means differ. Clutter may reach further."""
    means = np.stack([data.x_train[data.y_train == label].mean(0) for label in np.unique(data.y_train)])
    spread = np.ptp(means, axis=0).reshape(-1, *shape).mean(0)
    return max(side.stop - side.start for side in _extent(spread >= 0.3 * spread.max()))


def measure_layout(data: Dataset) -> ImageLayout:
    """Needs an `image_shape`. Of several views, the mean is measured."""
    assert data.image_shape is not None
    rows = data.x_train[:: max(1, len(data.x_train) // STUDIED_ROWS)]
    images = rows.reshape(len(rows), -1, *data.image_shape[-2:]).mean(1)
    low, high = float(images.min()), float(images.max())
    paper = float(np.median(np.concatenate([images[:, [0, -1]].ravel(), images[:, :, [0, -1]].ravel()])))
    ink = high if high - paper >= paper - low else low
    sizes, pens, masses, middles = [], [], [], []
    for image in ((images - paper) / (ink - paper or 1)).clip(0, 1):
        if (inked := image > 0.25).any():
            down, across = _extent(inked)
            sizes.append(max(down.stop - down.start, across.stop - across.start))
            outline = np.hypot(*np.gradient(np.pad(image, 2))).sum()
            pens.append(2 * image.sum() / outline)  # a long stroke's area over half its outline
            masses.append(_centre_of_mass(image))
            middles.append([(down.start + down.stop - 1) / 2, (across.start + across.stop - 1) / 2])
    if not sizes:  # blank images
        middle = [(side - 1) / 2 for side in images.shape[1:]]
        sizes, pens, masses, middles = [min(images.shape[1:])], [1], [np.array(middle)], [middle]
    by_mass = bool(np.std(masses, axis=0).sum() < np.std(middles, axis=0).sum())
    row, column = np.median(masses if by_mass else middles, axis=0)
    size = float(min(np.median(sizes), _telling_side(data, images.shape[1:])))
    binary = bool(np.isin(images, (low, high)).all())
    return ImageLayout(
        data.image_shape, paper, ink, size, float(np.median(pens)), (row, column), by_mass, binary
    )


def _stroked(strokes: list[NDArray[np.float64]], size: tuple[int, int], zoom: int, pen: float) -> Rows:
    """Strokes given in pixels of an image of `size` (height, width), drawn large and averaged down."""
    sheet = Image.new("L", (size[1] * zoom, size[0] * zoom))
    draw, radius = ImageDraw.Draw(sheet), pen * zoom / 2
    for stroke in strokes:
        points = [(across * zoom, down * zoom) for across, down in stroke]
        draw.line(points, fill=255, width=round(2 * radius))
        for point in points:
            draw.circle(point, radius, fill=255)
    return np.asarray(sheet.reduce(zoom), np.float32) / np.float32(255)


def drawing_row(strokes: Strokes, layout: ImageLayout) -> Rows | None:
    """The drawing with the dataset's size, centre, pen and values, in every view. None if it is empty."""
    lines = [np.array(stroke, np.float64) for stroke in strokes if stroke]
    if not lines:
        return None
    height, width = layout.shape[-2:]
    zoom, points = max(1, CANVAS // max(height, width)), np.concatenate(lines)
    low, high = points.min(0), points.max(0)
    room = np.maximum(np.minimum([width, height], layout.size) - layout.pen, 1)
    scale = (room / np.maximum(high - low, 0.02)).min()  # a dot stays a dot
    centre = np.array(layout.centre[::-1]) + 0.5
    lines = [(line - (low + high) / 2) * scale + centre for line in lines]
    image = _stroked(lines, (height, width), zoom, layout.pen)
    if layout.by_mass and image.any():
        shift = (layout.centre - _centre_of_mass(image))[::-1]
        image = _stroked([line + shift for line in lines], (height, width), zoom, layout.pen)
    if layout.binary:
        image = (image >= 0.5 * max(image.max(), 1e-6)).astype(np.float32)
    values = layout.paper + image * np.float32(layout.ink - layout.paper)
    return np.broadcast_to(values, layout.shape).astype(np.float32).ravel()


def erased(row: Rows, strokes: Strokes, layout: ImageLayout, width: float) -> Rows:
    """The row with paper wherever strokes of that `width`, a share of one view, pass. Every view alike."""
    height, across = layout.shape[-2:]
    lines = [np.array(stroke, np.float64) * (across, height) for stroke in strokes if stroke]
    zoom = max(1, CANVAS // max(height, across))
    hole = _stroked(lines, (height, across), zoom, width * across) >= 0.5
    return np.where(hole, np.float32(layout.paper), row.reshape(layout.shape)).ravel()


def with_noise(row: Rows, share: float, data: Dataset, seed: int = 0) -> Rows:
    """About that share of the values replaced at random. Raising the share keeps the earlier damage."""
    rng = np.random.default_rng(seed)
    hit = rng.random(len(row)) < share
    junk = rng.standard_normal(len(row)) if data.visible == "gaussian" else rng.random(len(row)) < 0.5
    return np.where(hit, junk, row).astype(np.float32)
