"""An estimator's labels: the rows that have one, the classes, and the rule for −1."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import column_or_1d

from rbmcore.data.dataset import Labels
from rbmcore.data.unlabelled_marker import could_mark_unlabelled
from rbmcore.errors import InputError


def in_own_type(y: Any) -> Any:
    """Turn pandas' nullable integers and Booleans into numpy's. scikit-learn would make them floats."""
    kind = getattr(getattr(y, "dtype", None), "numpy_dtype", None)
    return y.to_numpy(kind) if kind is not None and kind.kind in "biu" and not pd.isna(y).any() else y


def without_marker(y: Any, marker: Any) -> tuple[Any, NDArray[np.bool_] | None]:
    """The labels other than the marker of unlabelled rows, and where they stand.

    A marker of None or False marks nothing, and gives y and None.
    """
    if marker is None or marker is False or y is None:
        return y, None
    given = column_or_1d(np.asarray(y, dtype=object), warn=True)
    if pd.isna(marker):
        has_label = pd.notna(given)
    elif pd.isna(given).any():
        raise InputError("y has missing values. If they mark unlabelled rows, pass unlabelled=numpy.nan.")
    else:  # among names, numpy and CSV files turn -1 into "-1"
        has_label = (given != marker) & (given != str(marker))
    if not has_label.any():
        raise InputError("Every row of y is unlabelled. Give some labelled rows too.")
    return np.array(given[has_label].tolist()), has_label


def check_minus_one(classes: Any, marker: Any) -> None:
    """Refuse a −1 among these distinct labels that could mean "no label", unless the user has said."""
    if marker is None and could_mark_unlabelled(classes):
        raise InputError(
            "y has the label -1, which scikit-learn gives to rows that have no label. "
            "Pass unlabelled=-1 if that is what it means, or unlabelled=False if it is a class."
        )


def class_numbers(targets: NDArray[Any], classes: NDArray[Any], name: str = "y") -> Labels:
    """Each label's place among the sorted classes."""
    if len(unknown := np.asarray(targets)[~np.isin(targets, classes)]):
        raise InputError(
            f"{name} has the label {unknown.tolist()[0]!r:.60}, which is not among the model's classes."
        )
    return np.searchsorted(classes, targets)
