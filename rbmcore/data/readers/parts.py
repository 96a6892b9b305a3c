"""Chooses a file's test rows: the part that the file marks as such, or else a share of each class."""

from typing import Any

import pandas as pd
from numpy.typing import NDArray

from rbmcore.data.dataset import Labels
from rbmcore.data.readers.options import TEST_SHARE, ReadOptions
from rbmcore.data.splits import split_by_class


def held_out_part(parts: NDArray[Any] | None) -> str | None:
    """The part that a file holds out: "test", or else "val". None unless the file has several parts."""
    if parts is None or len(names := set(parts)) == 1:
        return None
    return "test" if "test" in names else "val"


def split_rows(
    labels: pd.Series, options: ReadOptions, groups: Labels | None = None
) -> tuple[Labels, Labels]:
    """The indices of the training rows and of the test rows."""
    share = max(options.test_share or TEST_SHARE, 1 / len(labels))
    return split_by_class(pd.factorize(labels)[0], share, options.split_seed or 0, groups)
