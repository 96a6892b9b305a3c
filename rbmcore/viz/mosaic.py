"""Rows of weights or data laid out as one picture."""

import base64
import io
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from rbmcore.data.catalogue import CATALOGUE
from rbmcore.data.dataset import Dataset, Rows
from rbmcore.viz.grey_levels import grey_levels
from rbmcore.viz.palette import INK, SHADES, SIGNED

LARGEST_TILE = 64
LONGEST_STRIP = 256
MAX_COLUMN_LABELS = 32
FAINTEST = 0.15
"""Each filter is scaled to its own peak, but to no less than this share of the mosaic's, so that a unit
that has learnt nothing looks pale and not noisy."""


@dataclass(frozen=True)
class Mosaic:
    """Labels are plain text, spread evenly along their side."""

    pixels: NDArray[np.uint8]
    signed: bool
    strips: bool = False
    """Whether it is a table's heat strips, which may be stretched to any shape."""
    row_labels: tuple[str, ...] = ()
    column_labels: tuple[str, ...] = ()
    grid: tuple[int, int] = (1, 1)
    """The lines and columns of tiles, which lie one clear pixel apart."""
    units: tuple[int, ...] = ()
    """Where the tiles or strips are a model's units, their numbers, in reading order."""
    rows: tuple[int, ...] = ()
    """Where they show held-out rows, the numbers of those."""
    breaks: tuple[int, ...] = ()
    """The columns of tiles before which there is a wider space."""

    @cached_property
    def gapless(self) -> "Mosaic":
        """The tiles edge to edge. Scaling drops gutters of one pixel, so they are ruled over this instead."""
        pixels = self.pixels
        for axis, count in enumerate(self.grid):
            pitch = (pixels.shape[axis] + 1) // count
            pixels = np.delete(pixels, slice(pitch - 1, None, pitch), axis)
        return replace(self, pixels=pixels, grid=(1, 1))

    def image(self) -> Image.Image:
        image = Image.fromarray(self.pixels)
        image.putpalette((SIGNED if self.signed else INK).tobytes() + b"\xff\xff\xff")
        image.info["transparency"] = SHADES
        return image

    @cached_property
    def uri(self) -> str:
        """A PNG data URI at native size."""
        file = io.BytesIO()
        self.image().save(file, "png", compress_level=0)  # noise does not compress, and trying is slow
        return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()


def tiles(rows: Rows, data: Dataset, *, signed: bool = True) -> Rows | None:
    """Rows as (n, height, width) pictures, several views side by side. None for a table."""
    entry = None if data.is_own else CATALOGUE.get(data.name)
    if data.image_shape is not None:
        pictures = rows.reshape(len(rows), *data.image_shape)
    elif entry and entry.draw and len(rows) and (not signed or data.n_features > LONGEST_STRIP):
        pictures = entry.draw(rows)
    else:
        return None
    stride = math.ceil(max(pictures.shape[-2:]) / LARGEST_TILE)
    pictures = pictures[..., ::stride, ::stride]
    return np.concatenate(list(pictures.swapaxes(0, 1)), axis=2) if pictures.ndim == 4 else pictures


def _shades(values: NDArray[np.floating], signed: bool) -> NDArray[np.uint8]:
    unit: NDArray[np.floating] = values
    if signed:
        peaks = np.abs(values).max(axis=tuple(range(1, values.ndim)), keepdims=True)
        unit = values / np.maximum(peaks, FAINTEST * float(peaks.max()) + 1e-12) / 2 + 0.5
    return (np.nan_to_num(unit).clip(0, 1) * (SHADES - 1) + 0.5).astype(np.uint8)


def _strips(rows: Rows, data: Dataset, signed: bool, labels: Sequence[str]) -> Mosaic:
    stride = math.ceil(data.n_features / LONGEST_STRIP)
    standardised = not signed and data.visible == "gaussian"  # 2.5 deviations to either side are shown
    shades = _shades(rows[:, ::stride] / 5 + 0.5 if standardised else rows[:, ::stride], signed)
    names = data.feature_names or tuple(str(number + 1) for number in range(data.n_features))
    names, count = names[::stride], min(shades.shape[1], MAX_COLUMN_LABELS)
    # Of too many columns, each label names the one that it stands under.
    names = tuple(names[int((at + 0.5) * len(names) / count)] for at in range(count))
    return Mosaic(shades, signed or standardised, True, tuple(labels), names)


def mosaic(
    rows: Rows, data: Dataset, columns: int, *, signed: bool = True, labels: Sequence[str] = ()
) -> Mosaic:
    """One row or more, `columns` to a line, with a label a line. A table's rows become heat strips.

    `signed` is for weights, on a scale centred on zero; otherwise the rows are data.
    """
    is_grey = not signed and data.visible == "gaussian" and tiles(rows[:1], data, signed=False) is not None
    pictures = tiles(grey_levels(rows, data) if is_grey else rows, data, signed=signed)
    if pictures is None:
        return _strips(rows, data, signed, labels)
    count, height, width = pictures.shape
    columns = min(columns, count)
    lines = math.ceil(count / columns)
    cells = np.full((lines * columns, height + 1, width + 1), SHADES, np.uint8)
    cells[:count, :height, :width] = _shades(pictures, signed)
    grid = cells.reshape(lines, columns, height + 1, width + 1).swapaxes(1, 2)
    pixels = grid.reshape(lines * (height + 1), -1)[:-1, :-1]
    return Mosaic(pixels, signed, row_labels=tuple(labels), grid=(lines, columns))


def tile_aspect(data: Dataset, *, signed: bool = True) -> float | None:
    """A tile's width over its height, or None when the rows are drawn as heat strips."""
    sample = tiles(data.x_train[:1], data, signed=signed)
    return None if sample is None else sample.shape[2] / sample.shape[1]


def fitted_columns(count: int, aspect: float) -> int:
    """The columns for `count` square tiles in a box of that aspect: large tiles, and few empty places."""
    sizes = {
        columns: min(aspect / columns, 1 / math.ceil(count / columns)) for columns in range(1, count + 1)
    }
    large = [columns for columns, size in sizes.items() if size >= 0.85 * max(sizes.values())]
    return min(large, key=lambda columns: (-count % columns, -sizes[columns]))


def fitted_mosaic(rows: Rows, data: Dataset, aspect: float = 1.0) -> Mosaic:
    """Filters in as many columns as make the whole about `aspect` times as wide as high."""
    return mosaic(rows, data, fitted_columns(len(rows), aspect / (tile_aspect(data) or 1)))
