"""Choosing which columns of repeating ids keep their rows together, where a table has several."""

import math

import numpy as np
import pandas as pd

from rbmcore.data.dataset import Labels
from rbmcore.data.groups import linked
from rbmcore.data.preparation.columns import names_people
from rbmcore.data.preparation.labels import Label
from rbmcore.data.preparation.rows import group_ids
from rbmcore.data.readers.names import quoted
from rbmcore.data.readers.table import RawTable
from rbmcore.errors import InputError

LARGEST_GROUP = 0.5
"""Ids are joined as long as no group has more than this share of the rows."""
NEAR_TIE = 0.1
TELLING, STANDARD_ERRORS = 0.1, 3
"""An id tells the label if its rows' agreement goes this share of the way from chance to 1, beyond noise."""


def group_columns(table: RawTable, repeating: list[str], label: Label) -> list[str]:
    """The ids that form the groups, the one that would leak most first.

    Some ids cross, as when every patient meets every doctor, and no split can keep both apart. The second
    is then passed over if it says nothing of the label. Otherwise the user has to choose.
    """
    if len(repeating) < 2:
        return repeating
    ids = {column: pd.factorize(group_ids(table, column))[0] for column in repeating}
    y = pd.MultiIndex.from_arrays([table.spelled(column) for column in label]).factorize()[0]

    def leak(column: str) -> float:
        agreement = _pairs(ids[column], y) / max(_pairs(ids[column]), 1)
        return agreement + NEAR_TIE * names_people(column)

    first, *others = sorted(repeating, key=leak, reverse=True)
    chosen, groups = [first], linked([ids[first]], len(y))
    for column in others:
        joined = linked([groups, ids[column]], len(y))
        if np.bincount(joined).max() <= max(LARGEST_GROUP * len(y), np.bincount(groups).max()):
            chosen, groups = [*chosen, column], joined
        elif _tells_label(ids[column], groups, y):
            raise InputError(
                f"{table.name!r}: rows with the same {quoted(column)} tend to share a label, but no split "
                f"can keep both them and those with the same {quoted(first)} together. "
                "Name the id that will be new when the model is used (--group)."
            )
    return chosen


def _pairs(*keys: Labels) -> int:
    """The number of pairs of rows that agree in all the keys. A negative key is missing."""
    rows = np.stack(keys, axis=1)
    sizes = np.unique(rows[(rows >= 0).all(axis=1)], axis=0, return_counts=True)[1]
    return int((sizes * (sizes - 1) // 2).sum())


def _tells_label(ids: Labels, groups: Labels, y: Labels) -> bool:
    """Whether rows of different groups share a label more often when they share this id."""
    if not (pairs := _pairs(ids) - _pairs(ids, groups)):
        return False
    agreement = (_pairs(ids, y) - _pairs(ids, groups, y)) / pairs
    chance = (_pairs(y) - _pairs(groups, y)) / (math.comb(len(y), 2) - _pairs(groups))
    noise = math.sqrt(chance * (1 - chance) / pairs)
    return agreement - chance > max(TELLING * (1 - chance), STANDARD_ERRORS * noise)
