"""Standardised images as they looked before they were scaled, so that black is drawn black."""

from weakref import WeakKeyDictionary

import numpy as np

from rbmcore.data.dataset import Dataset, Rows
from rbmcore.data.scaling import transposed

SAMPLE_ROWS = 200
STRAY_SHARE = 0.001
"""This share of the values may be darker than black, and as many brighter than white."""

_levels: WeakKeyDictionary[Dataset, tuple[float, float]] = WeakKeyDictionary()


def _unscaled(rows: Rows, data: Dataset) -> Rows:
    scaling, shape = data.preprocessing.scaling, data.preprocessing.transpose
    scale, offset = (np.broadcast_to(part, (1, data.n_features)) for part in (scaling.scale, scaling.offset))
    if shape:  # the scaling was fitted before the images were turned
        scale, offset = transposed(scale, shape), transposed(offset, shape)
    return rows * scale + offset


def _black_and_white(values: Rows) -> tuple[float, float]:
    black, white = np.quantile(np.nan_to_num(values), (STRAY_SHARE, 1 - STRAY_SHARE))
    return (black, white) if white > black else (black - 1, white + 1)


def grey_levels(rows: Rows, data: Dataset) -> Rows:
    """The rows with 0 for the training images' black and 1 for their white.

    A dataset that only describes a model has no training images, and then the rows themselves decide.
    """
    if len(data.x_train) and data not in _levels:
        some = data.x_train[:: max(len(data.x_train) // SAMPLE_ROWS, 1)]
        _levels[data] = _black_and_white(_unscaled(some, data))
    values = _unscaled(rows, data)
    black, white = _levels.get(data) or _black_and_white(values)
    return ((values - black) / (white - black)).astype(np.float32)
