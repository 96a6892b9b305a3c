"""Keeping the test rows apart from the training rows: copies, and rows that share an id, stay on one side."""

import numpy as np
import pandas as pd

from rbmcore.data.dataset import Labels
from rbmcore.data.groups import find_groups
from rbmcore.data.preparation.rows import RawRows
from rbmcore.data.readers.names import quoted
from rbmcore.data.readers.options import NO_GROUPS, ReadOptions
from rbmcore.data.readers.parts import split_rows
from rbmcore.errors import InputError

_ADVICE = "If the rows are independent, say so (--group none)"


def split(rows: RawRows, options: ReadOptions, notes: list[str]) -> tuple[RawRows, RawRows, Labels | None]:
    """Hold out the test rows. Return the training rows, the test rows, and their groups in that order."""
    groups = _groups(rows, options, notes)
    train, test = split_rows(rows.labels, options, groups)
    if not len(test):
        raise InputError(
            f"{rows.name!r} has too few groups to hold one out for testing, since {_grouped(rows)} stay "
            f"together. Add rows, or give a test file (--test). {_ADVICE}."
        )
    return rows.take(train), rows.take(test), None if groups is None else groups[np.r_[train, test]]


def without_test_rows(train: RawRows, test: RawRows, options: ReadOptions, notes: list[str]) -> RawRows:
    """Drop the training rows that are copies of test rows, or that share a group with one.

    Only a group column that the user chose links the two files. A detected one does not, since each file may
    count its ids from 1.
    """
    if options.group == NO_GROUPS:
        return train
    ours, theirs = _main_ids(train), _main_ids(test)
    ids = pd.concat([ours, theirs]) if options.group else None
    if ids is None and ours.dropna().isin(theirs).any():
        notes.append(
            f"Values of {quoted(str(ours.name))} recur in the test rows. "
            "If they are the same ids, name it (--group)."
        )
    if (groups := find_groups(pd.concat([train.x, test.x]), ids)) is None:
        return train
    is_tested = np.isin(groups[: len(train.x)], groups[len(train.x) :])
    cause = "copies of test rows" + ", or in their groups" * bool(options.group)
    if lost := set(train.labels) - set(train.labels[~is_tested]):
        raise InputError(
            f"All the training rows of the class {quoted(min(lost))} are {cause}. "
            f"Test on other rows (--test). {_ADVICE}."
        )
    if is_tested.any():
        notes.append(f"Left out of training, as {cause}: {is_tested.sum():,} of {len(is_tested):,} rows.")
    return train.take(~is_tested)


def given_groups(train: RawRows, test: RawRows, options: ReadOptions, notes: list[str]) -> Labels | None:
    """The groups when the test rows were given. Each test row is its own group, as they are never split."""
    groups = _groups(train, options, notes)
    return None if groups is None else np.r_[groups, len(groups) + np.arange(len(test.x))]


def _groups(rows: RawRows, options: ReadOptions, notes: list[str]) -> Labels | None:
    groups = None if options.group == NO_GROUPS else find_groups(rows.x, rows.groups)
    if groups is not None:
        notes.append(
            f"The {len(groups):,} rows are {groups.max() + 1:,} groups: "
            f"{_grouped(rows)} stay on one side of every split."
        )
    return groups


def _main_ids(rows: RawRows) -> pd.Series:
    return pd.Series(None, rows.x.index, object) if rows.groups.empty else rows.groups.iloc[:, 0]


def _grouped(rows: RawRows) -> str:
    return "copies" if rows.groups.empty else f"rows with the same {' or '.join(map(quoted, rows.groups))}"
