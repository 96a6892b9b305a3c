"""Which rows have a label, and whether the labels can be classes."""

import numpy as np
import pandas as pd

from rbmcore.data.preparation.rows import MissingValueError, RawRows, checked, fault
from rbmcore.data.preparation.spelling import alike_notes, plain_name
from rbmcore.data.preprocessing import Preprocessing
from rbmcore.data.readers import limits
from rbmcore.data.readers.names import listed, natural_key, quoted
from rbmcore.data.readers.numbers import is_number
from rbmcore.data.readers.options import ReadOptions
from rbmcore.data.readers.table import mapped
from rbmcore.data.unlabelled_marker import could_mark_unlabelled
from rbmcore.errors import InputError

MARKER = "-1"


class EmptyLabelError(MissingValueError):
    """A row has no label. The options `missing` and `empty_labels` can both allow that."""


class MarkerError(InputError):
    """The label −1, where it could be a class or scikit-learn's mark of an unlabelled row."""


def usable(
    rows: RawRows,
    options: ReadOptions,
    fitted: Preprocessing,
    notes: list[str],
    classes: tuple[str, ...] = (),
) -> tuple[RawRows, RawRows]:
    """Split the rows into labelled and unlabelled ones, after dropping those that the options drop.

    For test rows, pass the training `classes`. Test rows with no label are never kept.
    """
    keeps, labels = options.empty_labels == "unlabelled", rows.labels
    is_empty = mapped(
        labels, lambda name: options.is_missing(name) or name.lstrip("-") == "inf", bool
    ).to_numpy()
    if is_empty.all() or (is_empty.any() and not options.allows_missing and not keeps):
        advice = (
            "Give each row a class, drop such rows (--missing drop), or keep them (--empty-labels unlabelled)"
        )
        cells = labels[is_empty]
        message = fault(rows.name, cells, "the label is missing", advice)
        raise EmptyLabelError(message, cells.iloc[0] * options.is_missing(cells.iloc[0]))
    if MARKER not in (*classes, *options.not_missing) and could_mark_unlabelled(
        {*labels[~is_empty], *classes}
    ):
        if not keeps and not classes:
            advice = (
                "If those rows have no label, keep them so (--empty-labels unlabelled). "
                "If -1 is a class, say so (--not-missing -1)"
            )
            raise MarkerError(
                fault(rows.name, labels[labels == MARKER], "the label -1 may mean 'no label'", advice)
            )
        is_empty = is_empty | (keeps & (labels == MARKER).to_numpy())

    rows = checked(rows, options, fitted)
    is_drop, whose = options.missing == "drop", "test rows" if classes else "rows"
    is_kept = rows.x.notna().all(axis=1).to_numpy() if is_drop else np.ones(len(is_empty), bool)
    labelled, unlabelled = (
        rows.take(is_kept & ~is_empty),
        rows.take(is_kept & is_empty & keeps & (not classes)),
    )
    if labelled.x.empty:
        raise InputError(
            f"All the {whose} have missing values. Fill them (--missing fill), or omit columns (--ignore)."
        )
    if n_gone := len(is_empty) - len(labelled.x) - len(unlabelled.x):
        cause = "a missing value" if is_drop else "having no label"
        notes.append(f"Dropped for {cause}: {n_gone:,} of {len(is_empty):,} {whose}.")
    if lost := sorted(set(labels[~is_empty].unique()) - set(labelled.labels.unique())):
        notes.append(f"Classes that lost all their {whose}: {listed(lost)}.")
    return labelled, unlabelled


def looks_measured(counts: pd.Series) -> bool:
    """Whether labels with these counts are measurements or ids, which seldom repeat, and not classes."""
    n_single = int((counts == 1).sum())
    if any("." in name and is_number(name) for name in counts.index):
        return len(counts) > 10 or n_single > 1
    if len(counts) > 10 and 2 * len(counts) > counts.sum():
        return True
    return len(counts) > 20 and 5 * n_single > len(counts) and all(map(is_number, counts.index))


def find_classes(rows: RawRows, fitted: Preprocessing, must_split: bool, notes: list[str]) -> tuple[str, ...]:
    """The classes of the training rows, in order."""
    name, label, labels = rows.name, fitted.label, rows.labels
    counts, first = labels.value_counts(sort=False), labels.iloc[0]
    subject = f"The label {quoted(label)} of {name!r}" if label else repr(name)
    if len(counts) < 2:
        advice = ", or choose another label (--label)" if label else ""
        raise InputError(f"{subject} has a single class, {quoted(first)}. Add a second class{advice}.")
    if label and looks_measured(counts):
        kind = "a measurement" if is_number(first) else "an id or free text"
        raise InputError(
            f"{subject} looks like {kind}, not a class: it has {len(counts):,} different values in "
            f"{len(labels):,} rows. Choose another label (--label), or group its values into classes."
        )
    limits.check_classes(name, len(counts))
    if must_split and len(single := labels[labels.map(counts) == 1]):
        advice = "Add rows, delete it, or give a separate test file (--test)"
        if lookalike := _lookalike(single.iloc[0], list(counts.index)):
            advice = f"If it means {quoted(lookalike)}, spell it the same way"
        elif single.iloc[0] == first and "column 1" in fitted.columns:
            advice = "If that row is the header, say so (--header-row). Otherwise add rows, or delete it"
        more = f", like {len(single) - 1} more" * (len(single) > 1)
        raise InputError(
            f"{name!r}: the class {quoted(single.iloc[0])} has only one example ({_place(single)}){more}, "
            f"too few to split into training and test rows. {advice}."
        )
    names = tuple(sorted(counts.index, key=natural_key))
    notes += alike_notes(names, "classes")
    return names


def check_test_classes(labels: pd.Series, classes: tuple[str, ...]) -> None:
    if not len(unseen := labels[~labels.isin(classes)]):
        return
    name, advice = unseen.iloc[0], "Correct or delete those rows, or add training rows"
    if lookalike := _lookalike(name, list(classes)):
        how = "a trailing dot" if name.rstrip(".") == lookalike.rstrip(".") else "its spelling"
        advice = f"{quoted(name)} differs from {quoted(lookalike)} only by {how}. Write both files alike"
    raise InputError(
        f"The test rows have a class that training lacks: {listed(list(unseen.unique()))} "
        f"({_place(unseen)}). {advice}."
    )


def _lookalike(name: str, classes: list[str]) -> str | None:
    return next((each for each in classes if each != name and plain_name(each) == plain_name(name)), None)


def _place(labels: pd.Series) -> str:
    return f"{labels.index.name or 'row'} {labels.index[0]}"
