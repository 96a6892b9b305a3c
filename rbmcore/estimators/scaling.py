"""How an estimator takes rows in any units. `x` is a numpy array or a SciPy CSR matrix throughout."""

import math
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils.extmath import row_norms
from sklearn.utils.sparsefuncs import mean_variance_axis, min_max_axis

from rbmcore.data.preparation.detection import choose_scaling, find_shape
from rbmcore.data.preprocessing import BOUNDED, SCALINGS, Scaling
from rbmcore.data.readers.options import ReadOptions
from rbmcore.data.scaling import fit_scaling, scale_rows
from rbmcore.errors import InputError
from rbmcore.training.split import is_unit_range

SMALLEST_IMAGE, SAMPLE_VALUES = 8, 2_000_000
UNSCALED = Scaling().model_dump()


class Units(NamedTuple):
    """What suits some training rows."""

    scaling: dict[str, Any]
    """The `kind`, `offset` and `scale` of `rbmcore.data.scaling`."""
    visible: str
    image_shape: tuple[int, ...] | None


def dense_sample(x: Any) -> NDArray[Any]:
    """Evenly spaced rows, few enough to be made dense."""
    some = x[:: max(1, math.prod(x.shape) // SAMPLE_VALUES)]
    return some.toarray() if sparse.issparse(some) else some


def typical_size(x: Any) -> float:
    """The median row's root mean square. A few outliers do not move it."""
    return float(np.median(row_norms(x))) / math.sqrt(x.shape[1])


def _extremes(x: Any) -> NDArray[np.float64]:
    """Each column's lowest and highest value: (2, D)."""
    return np.array(min_max_axis(x, 0) if sparse.issparse(x) else (x.min(0), x.max(0)), np.float64)


def _is_standardised(sample: NDArray[Any], spans: NDArray[np.float64]) -> bool:
    """Roughly. One-hot columns, which span 1, are centred but never divided."""
    deviations = sample.std(0, dtype=np.float64)[(spans > 0) & ~np.isclose(spans, 1)]
    return bool((abs(sample.mean(0)) < 0.5).all() and ((deviations > 0.5) & (deviations < 2)).all())


def _fitted(x: Any, kind: str, extremes: NDArray[np.float64]) -> dict[str, Any]:
    """A sparse matrix is not shifted unless it must be, so that it stays sparse."""
    is_one_hot = (extremes[0] == 0) & (extremes[1] == 1) & np.isin(dense_sample(x), (0, 1)).all(0)
    if not sparse.issparse(x):
        return fit_scaling(x, kind, is_one_hot).model_dump()
    if kind in BOUNDED:
        return fit_scaling(np.vstack([extremes, np.zeros(x.shape[1])]), kind).model_dump()
    mean, variance = mean_variance_axis(x.astype(np.float64), 0)
    deviation = np.sqrt(variance) * (extremes[1] > extremes[0])
    same_moments = np.array([mean - deviation, mean + deviation])
    return fit_scaling(same_moments, kind, is_one_hot).model_dump() | {"offset": 0.0}


def choose_units(x: Any, kind: str | None, visible: str | None, *, is_stream: bool = False) -> Units:
    """The scaling and the visible units for these rows, each by the rules for files unless it is given.

    Rows that the user has scaled already, to 0..1 or to standard columns, stay as they are. `is_stream`
    says that more rows will follow, so that these need not fill the range.
    """
    if kind is not None and not (isinstance(kind, str) and kind in SCALINGS):
        raise InputError(f"scaling must be None or one of {', '.join(SCALINGS)}, not {kind!r:.60}.")
    extremes, is_unit, side = _extremes(x), is_unit_range(x), math.isqrt(x.shape[1])
    if abs(extremes).max() > np.finfo(np.float32).max:
        raise InputError("X has a value too large for float32. Look for outliers.")
    sample, spans = dense_sample(x), extremes[1] - extremes[0]
    if is_unit:
        shape = (side, side) if side >= SMALLEST_IMAGE and side**2 == x.shape[1] else None
        extremes = extremes.clip(0, 1)
    else:
        shape = find_shape(sample, None)
    if kind is None and is_unit and visible != "gaussian":
        is_narrow = spans.any() and np.quantile(spans[spans > 0], 0.25) < 0.5
        kind = "minmax" if is_narrow and not shape and not is_stream else "none"
    elif kind is None and not is_unit and visible != "bernoulli" and _is_standardised(sample, spans):
        kind = "none"
    try:
        options, rows = ReadOptions(scaling=kind, visible=visible), np.vstack([sample, extremes])
        kind, visible = choose_scaling(rows.clip(*extremes), bool(shape), False, None, options)
    except InputError as error:  # without the command line's flags
        raise InputError(re.sub(r" \(--\w+\)", "", str(error))) from None
    return Units(dict(UNSCALED) if kind == "none" else _fitted(x, kind, extremes), visible, shape)


def scaled(x: Any, scaling: Mapping[str, Any], dtype: Any = np.float32) -> Any:
    """The rows in the model's units. They are not copied if nothing changes."""
    if scaling["kind"] == "none":
        return x.astype(dtype, copy=False)
    with np.errstate(over="ignore"):
        if sparse.issparse(x) and not np.any(scaling["offset"]):
            values = x.data / np.broadcast_to(scaling["scale"], x.shape[1])[x.indices]
            values = (values.clip(0, 1) if scaling["kind"] in BOUNDED else values).astype(np.float32)
            rows = sparse.csr_array((values, x.indices, x.indptr), x.shape)
        else:
            values = rows = scale_rows(x.toarray() if sparse.issparse(x) else x, {"scaling": scaling})
    if not np.isfinite(values).all():
        raise InputError("A value is too far from the training values to scale. Look for outliers.")
    return rows.astype(dtype, copy=False)


def unscaled(x: NDArray[Any], scaling: Mapping[str, Any]) -> NDArray[Any]:
    """Rows that the model made, in the units of the training rows."""
    return (x * np.asarray(scaling["scale"]) + np.asarray(scaling["offset"])).astype(x.dtype)


def log_jacobian(scaling: Mapping[str, Any], n_features: int) -> float:
    """What turns a row's log density in the model's units into its log density as given."""
    return -float(np.log(np.broadcast_to(scaling["scale"], n_features)).sum())
