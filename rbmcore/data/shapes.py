"""A generated dataset whose truth is known: the shape is the class, and the bars across it are not."""

import numpy as np
from numpy.typing import NDArray

from rbmcore.data.dataset import Dataset, Rows

SIDE = 20
CLASS_NAMES = ("ring", "square", "triangle", "cross")
BAR_CHANCE = 0.15


def clutter_patterns() -> Rows:
    """The bars that every class shares, one a row: two pixels wide, across or down the whole image."""
    across = np.repeat(np.eye(SIDE // 2, dtype=np.float32), 2, axis=1)[:, :, None].repeat(SIDE, axis=2)
    return np.concatenate([across, across.transpose(0, 2, 1)]).reshape(-1, SIDE * SIDE)


def _outlines(radius: NDArray[np.float64], centre: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each pixel's distance from each of the four outlines: (shape, row, SIDE, SIDE)."""
    grid = np.arange(SIDE) - (SIDE - 1) / 2
    u = grid[None, None, :] - centre[:, 0, None, None]
    v = grid[None, :, None] - centre[:, 1, None, None]
    r = radius[:, None, None]
    box = np.maximum(abs(u), abs(v))
    return np.stack(
        [
            abs(np.hypot(u, v) - r),
            abs(box - 0.9 * r),
            abs(np.maximum(0.866 * abs(u) - 0.5 * (v - 1.5), v - 1.5) - 0.6 * r),
            np.maximum(abs(abs(u) - abs(v)) / np.sqrt(2), box - 0.9 * r),
        ]
    )


def load_shapes() -> Dataset:
    rng = np.random.default_rng(0)
    n_train, n = 2000, 2600
    y = np.arange(n, dtype=np.int64) % len(CLASS_NAMES)
    distance = _outlines(rng.uniform(5.5, 7.0, n), rng.uniform(-0.5, 0.5, (n, 2)))[y, np.arange(n)]
    shape = np.clip(1.4 - distance, 0, 1).reshape(n, -1)
    bars = clutter_patterns()
    clutter = (rng.random((n, len(bars))) < BAR_CHANCE) @ bars
    x = np.maximum(shape, clutter > 0).astype(np.float32)
    return Dataset("shapes", x[:n_train], y[:n_train], x[n_train:], y[n_train:], CLASS_NAMES, (SIDE, SIDE))
