"""Loaders for MNIST, Pendigits and the Caltech silhouettes.

Rows keep their order in the files, since 1-NN breaks ties by it.
"""

import struct
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rbmcore.data import sources
from rbmcore.data.bundled import DIGIT_NAMES
from rbmcore.data.dataset import Dataset, Labels, Rows
from rbmcore.data.idx import read_idx
from rbmcore.data.scaling import divided_by
from rbmcore.data.splits import balanced_order
from rbmcore.errors import InputError

Bytes = NDArray[np.uint8]
PEN_FEATURES = tuple(f"{axis}{point}" for point in range(1, 9) for axis in "xy")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn whatever a damaged file raises into one line that names it."""
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "loadtxt: input contained no data")
            yield
    except InputError:
        raise
    except (OSError, EOFError, ValueError, LookupError, TypeError, struct.error, zlib.error) as error:
        cause = " ".join(str(error).split())[:120]
        raise InputError(
            f"Cannot read {path} ({cause}). Replace it, or let `rbmcore data fetch` download it again."
        ) from error


def checked_labels(labels: NDArray[np.integer], n_rows: int, n_classes: int) -> Labels:
    if labels.shape != (n_rows,) or n_rows == 0:
        raise ValueError(f"it has {labels.size} labels for {n_rows} images")
    if labels.min() < 0 or labels.max() >= n_classes:
        raise ValueError(f"its labels are not those of {n_classes} classes")
    return labels.astype(np.int64)


def _idx(path: Path, item_shape: tuple[int, ...]) -> Bytes:
    with path.open("rb") as file:
        array = read_idx(file, str(path))
    if array.dtype != np.uint8 or array.shape[1:] != item_shape:
        raise ValueError("its header is not MNIST's")
    return array


def _mnist_part(images: Path, labels: Path, n_rows: int | None) -> tuple[Rows, Labels]:
    with reading(images):
        x = _idx(images, (28, 28)).reshape(-1, 784)
    with reading(labels):
        y = checked_labels(_idx(labels, ()), len(x), 10)
    rows = slice(None) if n_rows is None else balanced_order(y, seed=0)[:n_rows]
    return np.divide(x[rows], 255, dtype=np.float32), y[rows]


def load_mnist(name: str = "mnist", n_rows: int | None = None) -> Dataset:
    """All of MNIST, or a fixed random draw of `n_rows` training and `n_rows` test images."""
    paths = sources.MNIST.paths
    train, test = _mnist_part(paths[0], paths[1], n_rows), _mnist_part(paths[2], paths[3], n_rows)
    return Dataset(name, *train, *test, DIGIT_NAMES, (28, 28), preprocessing=divided_by(255))


def _table(path: Path, n_columns: int, largest: int) -> Bytes:
    table = np.loadtxt(path, delimiter=",", dtype=np.uint8, ndmin=2, encoding="utf-8-sig")
    if table.shape[1] != n_columns or table.size == 0 or table.max() > largest:
        raise ValueError(f"its rows are not {n_columns} numbers from 0 to {largest}")
    return table


def _bitmaps_part(images: Path, labels: Path) -> tuple[Rows, Labels]:
    with reading(images):
        x = _table(images, 256, largest=1)
    with reading(labels):
        y = checked_labels(_table(labels, 1, largest=10)[:, 0] % 10, len(x), 10)  # 10 is the digit 0
    return x.astype(np.float32), y


def load_pendigits() -> Dataset:
    paths = sources.PENDIGITS_BITMAPS.paths
    train, test = _bitmaps_part(paths[0], paths[1]), _bitmaps_part(paths[2], paths[3])
    return Dataset("pendigits", *train, *test, DIGIT_NAMES, (16, 16))


def _strokes_part(path: Path) -> tuple[Rows, Labels]:
    with reading(path):
        table = _table(path, 17, largest=100)
        return np.divide(table[:, :16], 100, dtype=np.float32), checked_labels(table[:, 16], len(table), 10)


def load_pendigits_dyn() -> Dataset:
    train, test = map(_strokes_part, sources.PENDIGITS_STROKES.paths)
    return Dataset(
        "pendigits-dyn",
        *train,
        *test,
        DIGIT_NAMES,
        feature_names=PEN_FEATURES,
        preprocessing=divided_by(100),
    )


def draw_strokes(rows: Rows, side: int = 40) -> Rows:
    """Pictures (n, side, side) of `pendigits-dyn` rows: lines through the eight pen positions."""
    points = rows.reshape(len(rows), 8, 2)
    along = np.linspace(0, 1, 2 * side)[:, None]
    path = points[:, :-1, None] * (1 - along) + points[:, 1:, None] * along
    pixels = np.rint(2 + path.reshape(len(rows), -1, 2).clip(0, 1) * (side - 6)).astype(int)
    images = np.zeros((len(rows), side, side), np.float32)
    for dx, dy in np.ndindex(2, 2):  # the pen's y points up
        images[np.arange(len(rows))[:, None], side - 1 - pixels[..., 1] - dy, pixels[..., 0] + dx] = 1
    return images


def read_matlab(path: Path) -> dict[str, Any]:
    from scipy.io.matlab import MatReadError, loadmat  # slow to import, and needed only here

    try:
        return loadmat(path)
    except (MatReadError, NotImplementedError) as error:
        raise ValueError("it is not a MATLAB 5 file") from error


def load_silhouettes(name: str = "caltech101", n_classes: int = 101) -> Dataset:
    """The first classes, with 1 as the object. Both papers train on the file's validation rows too."""
    (path,) = sources.SILHOUETTES.paths

    def part(*splits: str) -> tuple[Rows, Labels]:
        columns_first = np.concatenate([content[f"{split}_data"] for split in splits]).reshape(-1, 28, 28)
        labels = np.concatenate([content[f"{split}_labels"].ravel() for split in splits])
        y = checked_labels(labels.astype(np.int64) - 1, len(columns_first), 101)
        images = columns_first[y < n_classes].transpose(0, 2, 1)
        return (images == 0).reshape(-1, 784).astype(np.float32), y[y < n_classes]

    with reading(path):
        content = read_matlab(path)
        names = tuple(str(cell[0]) for cell in content["classnames"].ravel()[:n_classes])
        return Dataset(name, *part("train", "val"), *part("test"), names, (28, 28))
