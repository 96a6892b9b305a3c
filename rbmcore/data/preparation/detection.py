"""Detects the image shape, scaling and unit type that suit the training rows, unless the user chose them."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rbmcore.data.preprocessing import BOUNDED, Preprocessing
from rbmcore.data.readers.options import NOT_IMAGES, ReadOptions
from rbmcore.data.readers.polarity import common_paper
from rbmcore.errors import InputError

_PROBE_VALUES = 2_000_000


def _probe(x: NDArray[Any]) -> NDArray[np.float64]:
    return x[:: max(1, x.size // _PROBE_VALUES)].astype(np.float64)


def _named_as_pixels(names: tuple[str, ...] | None) -> bool:
    return all(re.match(r"(?i)(pixel|pix|px)[\W_]*\d|\d+x\d+$", name) for name in names or ("",))


def _looks_like_bytes(x: NDArray[Any]) -> bool:
    """Whole numbers in 0..255, of which most columns that vary reach the upper half."""
    if x.shape[1] < 16 or x.min() < 0 or not 200 <= x.max() <= 255 or (_probe(x) % 1).any():
        return False
    peaks = x.max(axis=0)
    return bool(np.median(peaks[peaks > 0]) > 127)


def _is_smooth(x: NDArray[Any], side: int) -> bool:
    """Whether each value resembles those beside and below it more than distant ones, as pixels do."""
    centred = _probe(x)
    centred -= centred.mean(axis=0)

    def likeness(lag: int) -> float:
        return float((centred[:, lag:] * centred[:, :-lag]).mean())

    margin = 0.1 * float(np.square(centred).mean())
    return min(likeness(1), likeness(side)) > likeness(side + side // 2) + margin


def find_shape(x: NDArray[Any], names: tuple[str, ...] | None) -> tuple[int, int] | None:
    """A square image shape, if the columns' names, values or correlations look like pixels. Else None."""
    side = math.isqrt(x.shape[1])
    if side * side != x.shape[1] or side < 4:
        return None
    if _named_as_pixels(names):
        return side, side
    if len({re.sub(r"\d+", "", name) for name in names or ()}) > 1:
        return None
    bounded = side >= 16 and x.min() >= 0 and x.max() <= 1
    return (side, side) if bounded or _looks_like_bytes(x) or (side > 4 and _is_smooth(x, side)) else None


def choose_shape(
    x: NDArray[Any], stated: tuple[int, ...] | None, names: tuple[str, ...] | None, options: ReadOptions
) -> tuple[int, ...] | None:
    if options.image_shape == NOT_IMAGES:
        return None
    if options.shape is None or (stated and stated[-2:] == options.shape):
        return stated or find_shape(x, names)
    if math.prod(options.shape) != x.shape[1]:
        raise InputError(
            f"An image of {options.image_shape} has {math.prod(options.shape):,} pixels, but the rows have "
            f"{x.shape[1]:,} features. Correct the image shape (--image-shape), or set it to none."
        )
    return options.shape


def with_image_traits(fitted: Preprocessing, x: NDArray[Any], shape: Sequence[int]) -> Preprocessing:
    """Record the rows' image shape, value range and background, so that new images can match them."""
    sample = _probe(x)
    low, high = float(sample.min()), float(sample.max())
    if low >= 0 and (high <= 1 or 100 < high <= 255):
        low, high = 0, 1 if high <= 1 else 255
    paper = common_paper(sample.reshape(-1, *shape))
    return fitted.updated(
        decoded_shape=shape, pixel_range=[low, high if high > low else low + 1], paper=paper
    )


def choose_scaling(
    x: NDArray[Any], is_image: bool, from_files: bool, names: tuple[str, ...] | None, options: ReadOptions
) -> tuple[str, str]:
    """The kind of scaling and of visible units. If the user chose one, the other is chosen to suit it."""
    low, high = float(x.min()), float(x.max())
    is_unit = low >= 0 and high <= 1
    scaling = options.scaling
    if scaling is None:
        as_pixels = is_image or from_files or _named_as_pixels(names) or _looks_like_bytes(x)
        if options.visible == "gaussian" or (options.visible is None and as_pixels and low < 0):
            scaling = "global" if as_pixels else "standard"
        elif from_files or (as_pixels and low >= 0 and 100 < high <= 255):
            scaling = "pixels"
        elif is_unit and (as_pixels or options.visible or ((x == 0) | (x == 1)).all()):
            scaling = "none"
        elif as_pixels:
            scaling = "range"
        else:
            scaling = "minmax" if options.visible else "standard"
    span = f"the values run from {low:g} to {high:g}"
    if scaling == "pixels" and (low < 0 or high > 255):
        raise InputError(f"The scaling 'pixels' needs 0..255, but {span}. Choose range (--scaling).")
    bounded = scaling in BOUNDED or (scaling == "none" and is_unit)
    if options.visible == "bernoulli" and not bounded:
        cause = span if scaling == "none" else f"the scaling {scaling!r} leaves that range"
        raise InputError(
            f"Bernoulli units need values in 0..1, but {cause}. "
            "Choose the scaling minmax (--scaling), or Gaussian units (--visible)."
        )
    return scaling, options.visible or ("bernoulli" if bounded else "gaussian")
