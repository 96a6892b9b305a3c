"""Small NORB: its binary matrix format, and Luo's two ways of shrinking a stereo pair (section 6.2)."""

import gzip
import math
import struct
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rbmcore.data import sources
from rbmcore.data.dataset import Dataset, Labels, Rows
from rbmcore.data.preprocessing import Preprocessing
from rbmcore.data.published import Bytes, checked_labels, reading
from rbmcore.data.scaling import fit_scaling, scale_rows

CLASS_NAMES = ("animal", "human", "airplane", "truck", "car")
SIDE = 96
RING_WIDTHS = (8, 4, 2, 2)
UINT8_MAGIC, INT32_MAGIC = 0x1E3D4C55, 0x1E3D4C54
BLOCK_ROWS = 256


def read_blocks(path: Path, magic: int, item_shape: tuple[int, ...]) -> Iterator[NDArray[Any]]:
    """A gzipped NORB matrix, some rows at a time: the training images unpack to 448 MB."""
    dtype = np.dtype("u1" if magic == UINT8_MAGIC else "<i4")
    ndim = len(item_shape) + 1
    n_sizes = max(3, ndim)  # the header has three sizes at least, padded with ones
    with gzip.open(path) as file:
        found_magic, found_ndim, n_rows, *sizes = struct.unpack(
            f"<{2 + n_sizes}i", file.read(8 + 4 * n_sizes)
        )
        if (found_magic, found_ndim, tuple(sizes[: ndim - 1])) != (magic, ndim, item_shape) or n_rows < 1:
            raise ValueError("its header is not small NORB's")
        for start in range(0, n_rows, BLOCK_ROWS):
            size = min(BLOCK_ROWS, n_rows - start) * math.prod(item_shape) * dtype.itemsize
            content = file.read(size)
            if len(content) < size:
                raise ValueError(f"it ends before its {n_rows} rows do")
            yield np.frombuffer(content, dtype).reshape(-1, *item_shape)
        if file.read(1):  # reaching the end also makes gzip check its CRC
            raise ValueError(f"it goes on after its {n_rows} rows")


def subsample(pairs: Bytes) -> Rows:
    """(n, 2, 96, 96) to (n, 2048): the mean of each 3 x 3 block."""
    return pairs.reshape(-1, 2, 32, 3, 32, 3).mean(axis=(3, 5), dtype=np.float32).reshape(len(pairs), -1)


@cache
def _foveal_cells() -> NDArray[np.intp]:
    """For each pixel of one camera's image, the number of the feature that it is averaged into."""
    corner = np.arange(SIDE * SIDE).reshape(SIDE, SIDE)  # a cell is known by its top left pixel
    pixel, edge = corner.copy(), 0
    for width in (*RING_WIDTHS, 1):  # each ring fills its inside too, and the next overwrites that
        inside = slice(edge, SIDE - edge)
        corner[inside, inside] = pixel[inside, inside][::width, ::width].repeat(width, 0).repeat(width, 1)
        edge += width
    return np.unique(corner.ravel(), return_inverse=True)[1]


def foveate(pairs: Bytes) -> Rows:
    """(n, 2, 96, 96) to (n, 8976): the 64 x 64 centre as it is, and ever coarser rings around it."""
    cells = _foveal_cells()
    area = np.bincount(cells)
    by_cell = pairs.reshape(-1, SIDE * SIDE)[:, np.argsort(cells, kind="stable")]
    sums = np.add.reduceat(by_cell, np.cumsum(area) - area, axis=1, dtype=np.float32)
    return np.divide(sums, area, dtype=np.float32).reshape(len(pairs), -1)


def unfoveate(rows: Rows) -> Rows:
    """Pictures (n, 2, 96, 96) of foveal rows."""
    return rows.reshape(len(rows), 2, -1)[:, :, _foveal_cells()].reshape(-1, 2, SIDE, SIDE)


def _part(images: Path, labels: Path, shrink: Callable[[Bytes], Rows]) -> tuple[Rows, Labels]:
    with reading(images):
        x = np.concatenate([shrink(block) for block in read_blocks(images, UINT8_MAGIC, (2, SIDE, SIDE))])
    with reading(labels):
        y = np.concatenate(list(read_blocks(labels, INT32_MAGIC, ())))
        return x, checked_labels(y, len(x), len(CLASS_NAMES))


def _load(name: str, shrink: Callable[[Bytes], Rows], image_shape: tuple[int, ...] | None) -> Dataset:
    paths = sources.NORB.paths
    x_train, y_train = _part(paths[0], paths[1], shrink)
    standardise = Preprocessing(scaling=fit_scaling(x_train, "standard"))
    x_train = scale_rows(x_train, standardise)
    x_test, y_test = _part(paths[2], paths[3], shrink)
    x_test = scale_rows(x_test, standardise)
    parts = x_train, y_train, x_test, y_test
    return Dataset(name, *parts, CLASS_NAMES, image_shape, "gaussian", preprocessing=standardise)


def load_norb() -> Dataset:
    return _load("norb", subsample, (2, 32, 32))


def load_norb_foveal() -> Dataset:
    return _load("norb-foveal", foveate, None)
