"""The Extended Yale Face Database B at 32 x 32 pixels."""

import numpy as np

from rbmcore.data import sources
from rbmcore.data.dataset import Dataset
from rbmcore.data.preprocessing import Preprocessing
from rbmcore.data.published import checked_labels, read_matlab, reading
from rbmcore.data.scaling import fit_scaling, scale_rows, transposed
from rbmcore.data.splits import split_by_class

SIDE, PEOPLE, TEST_SHARE = 32, 38, 0.2


def load_yale() -> Dataset:
    """No split is published, so a fixed fifth of each person's photographs are the test rows."""
    (path,) = sources.YALE_B.paths
    with reading(path):
        content = read_matlab(path)
        if content["features"].dtype != np.uint8 or content["features"].shape[:-1] != (SIDE * SIDE,):
            raise ValueError(f"it does not hold images of {SIDE} x {SIDE} bytes")
        x = transposed(content["features"].T, [SIDE, SIDE])  # MATLAB stores an image column by column
        y = checked_labels(content["Label"].ravel().astype(np.int64) - 1, len(x), PEOPLE)
    train, test = map(np.sort, split_by_class(y, TEST_SHARE, seed=0))
    standardise = Preprocessing(scaling=fit_scaling(x[train], "global"))
    parts = scale_rows(x[train], standardise), y[train], scale_rows(x[test], standardise), y[test]
    names = tuple(str(number + 1) for number in range(PEOPLE))
    return Dataset("yale-b", *parts, names, (SIDE, SIDE), "gaussian", preprocessing=standardise)
