"""Defaults that follow from the data themselves. benchmarks/own_tables.py scores them on validation rows."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rbmcore.data.dataset import Dataset, Rows
from rbmcore.training.declarations import Method
from rbmcore.training.shared_settings import MAX_EPOCHS

UPDATES = 600
"""Small datasets get about this many updates, however few batches an epoch has."""
DECIDING = ("n_train", "n_labelled", "validation", "visible", "whiten")
"""On a user's own data, the other defaults follow these: the rows that train, and how the units see them."""
WHITENED, VALUES_PER_COMPONENT = 25, 8
"""How many components are whitened in photographs, if there are that many times as many rows and columns."""
SPECTRUM_ROWS = 200


def data_defaults(
    data: Dataset, method: Method, used: dict[str, Any], *, has_presets: bool, whiten: int | None
) -> dict[str, Any]:
    """Changes to the defaults that `method` has `used`.

    `has_presets` says that a file will be laid over them. `whiten` is the user's choice, if they made one.
    """
    changes = {"visible": data.visible, "n_components": min(used.get("n_components", 0), data.n_features)}
    if data.is_own and "epochs" in used:
        n_labels, n_rows = rows_that_train(data, used)
        if whiten is None:
            whiten = most_whitened(data, n_rows) if is_photographs(data) else 0
        schedule = _schedule(n_rows, data.n_classes)
        schedule |= {"n_rows": n_rows, "n_labels": n_labels, "whiten": whiten}
        changes |= schedule | method.own_data_defaults(data, schedule)
    elif data.visible == "gaussian" and not has_presets:  # nothing bounds Gaussian units' reconstructions
        changes["learning_rate"] = used.get("learning_rate", 0) / 10
    return {name: value for name, value in changes.items() if name in used}


def epochs_around_dip(derived: Any, wanted: Any) -> dict[str, int]:
    """`dip` and `epochs` that leave the labels their share of training, when a user sets only one of them.

    Fewer epochs bring dip forward in proportion. A later dip is followed by as many epochs as before.
    """
    return {
        "dip": min(derived.dip, derived.dip * wanted.epochs // derived.epochs),
        "epochs": min(derived.epochs + max(wanted.dip - derived.dip, 0), MAX_EPOCHS),
    }


def is_photographs(data: Dataset) -> bool:
    """Whether the rows are images for Gaussian units."""
    return data.image_shape is not None and data.visible == "gaussian"


def most_whitened(data: Dataset, n_rows: float) -> int:
    return min(WHITENED, int(min(n_rows, data.n_features)) // VALUES_PER_COMPONENT)


def rounded(value: float) -> float:
    return max(float(f"{value:.2g}"), 1e-7)


def rows_that_train(data: Dataset, used: dict[str, Any]) -> tuple[float, float]:
    """About how many have a label, and how many an epoch passes over."""
    drawn = min(len(data.y_train) * (1 - used["validation"]), used["n_train"] or math.inf)
    n_labels = min(drawn, used["n_labelled"] or math.inf)
    unlabelled = drawn - n_labels + (0 if data.x_unlabelled is None else data.x_unlabelled.shape[0])
    return n_labels, max(n_labels, unlabelled)


def _schedule(n_rows: float, n_classes: int) -> dict[str, Any]:
    # A batch needs a few rows of each class for its graphs.
    batch_size = 100 if n_rows > 2000 or n_classes > 15 else 32 if n_rows > 64 else 16
    epochs = UPDATES / math.ceil(n_rows / batch_size)
    epochs = min(max(10 * math.ceil(epochs / 10), 30 if n_rows < 10_000 else 10), 200)
    return {"batch_size": batch_size, "epochs": epochs, "rate_decay": 0.5}


def principal_variances(x: Rows, *, centred: bool = True) -> NDArray[np.float64]:
    """About the variance along each principal component, the largest first, from a sample of the rows."""
    sample = np.linspace(0, x.shape[0] - 1, min(x.shape[0], SPECTRUM_ROWS), dtype=int)
    some: Any = x[sample].astype(np.float64)
    rows = some if isinstance(some, np.ndarray) else some.toarray()
    rows -= rows.mean(axis=0) * centred
    return np.linalg.eigvalsh(rows @ rows.T)[::-1] / len(rows)


def variance_left(variances: NDArray[np.float64], whiten: int) -> float:
    """The largest variance that an update meets, once `whiten` components are whitened.

    Past a third of a sample's components its estimates fall below the true variances, and so are not used.
    """
    spanned = int((variances > 1e-5 * variances[0]).sum())
    return float(variances[max(min(whiten, spanned - 1, len(variances) // 3), 0)])


def leading_variance(x: Rows, whiten: int = 0, *, centred: bool = True) -> float:
    """`variance_left` of these rows, but 1 at least. A stable rate is inversely proportional to it."""
    return max(1, variance_left(principal_variances(x, centred=centred), whiten))
