"""Scalings that are fitted on training rows, saved with a run, and applied to new rows."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rbmcore.data.dataset import Rows
from rbmcore.data.preprocessing import BOUNDED, Preprocessing, Scaling, row_blocks
from rbmcore.errors import InputError


def _moments(x: NDArray[Any], axis: int | None) -> tuple[Any, Any]:
    mean = x.mean(axis=axis, dtype=np.float64)
    squares = sum(np.square(x[rows] - mean, dtype=np.float64).sum(axis=axis) for rows in row_blocks(x))
    return mean, np.sqrt(squares / (x.size if axis is None else len(x)))


def fit_scaling(x_train: NDArray[Any], kind: str, is_one_hot: ArrayLike = False) -> Scaling:
    """Fit a scaling of this `kind`.

    Standard scaling centres one-hot columns but does not divide them, or a rare category would dominate.
    """
    offset: Any = 0.0
    scale: Any = 255.0 if kind == "pixels" else 1.0
    if kind not in ("pixels", "none"):
        axis = 0 if kind in ("minmax", "standard") else None
        low, high = (np.asarray(end(axis=axis), np.float64) for end in (x_train.min, x_train.max))
        offset, scale = (low, high - low) if kind in BOUNDED else _moments(x_train, axis)
        # A constant column becomes 0. Its computed deviation may be rounding noise, so the range decides.
        offset, scale = np.where(high > low, offset, low), np.where((high > low) & (scale > 0), scale, 1.0)
    if kind == "standard":
        scale = np.where(is_one_hot, 1.0, scale)
    return Scaling(kind=kind, offset=np.asarray(offset).tolist(), scale=np.asarray(scale).tolist())


def divided_by(largest: int) -> Preprocessing:
    """The preprocessing that only takes 0..largest to 0..1."""
    return Preprocessing(scaling=Scaling(kind="pixels" if largest == 255 else "range", scale=largest))


def transposed(rows: NDArray[Any], shape: list[int]) -> NDArray[Any]:
    """Flat images of this shape, with their rows and columns swapped."""
    return rows.reshape(len(rows), *shape).swapaxes(-1, -2).reshape(rows.shape)


def scale_rows(x: ArrayLike, preprocessing: Preprocessing | Mapping[str, Any]) -> Rows:
    """Scale new rows, given in the units of the user's file, as the model's training rows were scaled.

    `preprocessing` is a dataset's or a saved run's. Scalings to 0..1 clip what lies beyond the training
    range. Images may be given flat or in their shape.

    >>> scale_rows([[0, 51, 300]], divided_by(255))
    array([[0. , 0.2, 1. ]], dtype=float32)
    """
    fitted, rows = Preprocessing.model_validate(preprocessing), np.atleast_2d(np.asarray(x))
    rows = rows.reshape(len(rows), int(np.prod(rows.shape[1:])))
    if rows.dtype.kind not in "biuf":
        raise InputError("The rows hold text or objects. Pass the feature columns alone, as numbers.")
    if fitted.n_features not in (0, rows.shape[1]):
        raise InputError(
            f"The rows have {rows.shape[1]} columns, but the training rows had {fitted.n_features}. "
            "Pass the same feature columns, in the same order."
        )
    scaled = fitted.scaling.apply(rows)
    return transposed(scaled, fitted.transpose) if fitted.transpose else scaled


def unscale_rows(x: NDArray[Any], fitted: Preprocessing) -> NDArray[np.float64]:
    """The inverse of `scale_rows`."""
    if shape := fitted.transpose:
        x = transposed(x, [*shape[:-2], shape[-1], shape[-2]])
    return fitted.scaling.undo(x)
