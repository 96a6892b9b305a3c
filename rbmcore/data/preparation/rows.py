"""A table's rows as features, labels and ids, with a clear message for each cell that cannot be used."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rbmcore.data.preparation.columns import numbers_of
from rbmcore.data.preparation.spelling import names_in
from rbmcore.data.preprocessing import Preprocessing
from rbmcore.data.readers.excel import UNSAVED
from rbmcore.data.readers.names import quoted
from rbmcore.data.readers.numbers import MISSING, is_number
from rbmcore.data.readers.options import ReadOptions
from rbmcore.data.readers.table import RawTable, given_name, mapped
from rbmcore.data.scaling import transposed
from rbmcore.errors import InputError

LARGEST_VALUE = 1e30  # leaves room for sums and differences in float32


@dataclass(frozen=True)
class Roles:
    """What the columns of one table are for."""

    features: list[str]
    """In the model's order."""
    categorical: Collection[str] = ()
    label: Sequence[str] = ()
    """The label's column, or its one-hot columns."""
    id_column: str | None = None
    group_columns: Sequence[str] = ()
    """The ids whose rows stay on one side of every split."""
    verbatim: Collection[str] = ()
    """The columns whose names count exactly as they are written."""


@dataclass(frozen=True)
class RawRows:
    """Rows in their file's units. Their index is their row number in the file, for messages."""

    name: str
    x: pd.DataFrame
    """Columns of numbers, and columns of categories as text. NaN is a missing value."""
    labels: pd.Series
    """Each row's class, or "" if it has none."""
    ids: pd.Series
    groups: pd.DataFrame
    """The group columns, with None for a missing id."""

    def take(self, rows: Any) -> "RawRows":
        return RawRows(self.name, *(each.iloc[rows] for each in (self.x, self.labels, self.ids, self.groups)))


class MissingValueError(InputError):
    """A value is missing. The option `missing` can allow that."""

    def __init__(self, message: str, name: str = "") -> None:
        """`name` is the cell's text, such as NA, where that could be a class or category."""
        self.name = name = name if name[:1].isalpha() else ""
        super().__init__(message + f" If {name!r} is a name, say so (--not-missing {name})." * bool(name))


def fault(name: str, cells: pd.Series, cause: str, advice: str) -> str:
    """An error message that names the file, the column and the first of the bad `cells`."""
    column = (
        ""
        if cells.name is None
        else f", column {quoted(cells.name)}"
        if given_name(cells.name)
        else f", {cells.name}"
    )
    more = f"; {len(cells):,} cells of this column are affected" * (len(cells) > 1)
    return f"{name!r}, row {cells.index[0]}{column}: {cause}{more}. {advice}."


def raw_rows(
    table: RawTable, roles: Roles, fitted: Preprocessing, notes: list[str], classes: Sequence[str] = ()
) -> RawRows:
    """Take the features, labels and ids out of a table.

    The features get their names from the training file.
    """
    x = table.numbers[roles.features].copy(deep=False)
    for column, name in zip(roles.features, fitted.features or roles.features, strict=True):
        if column in roles.categorical:
            known = set(fitted.categories.get(name, ()))
            x[column] = _saved(table, names_in(table, column, known, column in roles.verbatim, notes))
        elif column in table.texts:
            x[column] = _numbers(table, column)
    if table.are_pixels and not fitted.image_files:
        x = pd.DataFrame(_in_raw_units(x.to_numpy(), fitted), x.index, x.columns)
    x.columns = pd.Index(fitted.features or [f"column {at + 1}" for at in range(x.shape[1])], object)
    ids = table.spelled(roles.id_column) if roles.id_column else table.ids
    groups = pd.DataFrame({column: group_ids(table, column) for column in roles.group_columns}, x.index)
    ids = pd.Series(range(1, len(x) + 1), name="row") if ids is None else ids
    return RawRows(table.name, x, _labels(table, roles, fitted, classes, notes), ids, groups)


def group_ids(table: RawTable, column: str) -> pd.Series:
    """A column of ids, with one spelling for each, and None where it is missing."""
    return mapped(names_in(table, column, (), False, []), lambda id_: None if id_.lower() in MISSING else id_)


def _in_raw_units(pixels: Any, fitted: Preprocessing) -> Any:
    """Convert decoded images, which are upright and span 0..255, to the training rows' layout and range."""
    if fitted.transpose:  # they were decoded at the upright shape
        pixels = transposed(pixels, [*fitted.transpose[:-2], *fitted.transpose[:-3:-1]])
    black, white = fitted.pixel_range
    return pixels if (black, white) == (0, 255) else black + (white - black) * (pixels / 255)


def _numbers(table: RawTable, column: str) -> pd.Series:
    """Read a numeric column that also has text. Any text but True, False or a missing value is an error."""
    values, texts = numbers_of(table, column), _saved(table, table.texts[column])
    if not len(bad := texts[values[texts.index].isna() & ~texts.str.lower().isin(MISSING)]):
        return values
    cause, advice = "is text, not a number", "Correct it, delete the row, or leave the column out (--ignore)"
    if is_number(bad.iloc[0]):
        cause, advice = (
            "has another decimal mark or currency than the other numbers",
            "Correct it, or set the mark (--decimal)",
        )
    elif len(bad) > 1:
        advice = "Write plain numbers, or leave the column out (--ignore)"
        advice += ", or read it as categories (--categorical)" * (2 * bad.nunique() <= len(bad))
    raise InputError(fault(table.name, bad.rename(column), f"{quoted(bad.iloc[0])} {cause}", advice))


def _saved(table: RawTable, cells: pd.Series) -> pd.Series:
    if len(bad := cells[cells == UNSAVED]):
        advice = "Open the workbook in Excel or LibreOffice, and save it again"
        raise InputError(fault(table.name, bad, "the formula has no saved value", advice))
    return cells


def _labels(
    table: RawTable, roles: Roles, fitted: Preprocessing, classes: Sequence[str], notes: list[str]
) -> pd.Series:
    if not (label := roles.label):
        return pd.Series("", table.numbers.index, object) if table.labels is None else table.labels
    if len(label) == 1:
        return _saved(table, names_in(table, label[0], set(classes), label[0] in roles.verbatim, notes))
    names = fitted.label_columns
    if not all(map(given_name, names)) or all(map(is_number, names)):
        names = [str(code) for code in range(len(label))]
    hot = pd.concat([numbers_of(table, column) for column in label], axis=1)
    is_hot = ((hot == 1).sum(axis=1) == 1) & ((hot != 0).sum(axis=1) == 1)
    if len(bad := hot.loc[~is_hot & hot.notna().any(axis=1), label[0]]):
        cause = "the one-hot label needs a single 1 among zeros"
        raise InputError(fault(table.name, bad, cause, "Correct the row"))
    return pd.Series(np.array(names)[hot.to_numpy().argmax(axis=1)], hot.index, object).where(is_hot, "")


def checked(rows: RawRows, options: ReadOptions, fitted: Preprocessing, is_training: bool = True) -> RawRows:
    """Refuse infinite values, and missing ones unless the options allow them. Those become NaN."""
    x = rows.x
    missing, words = x.isna(), x.select_dtypes(exclude="number").columns
    for column in words:
        # Among categories, "?" is the answer "unknown", unless missing values are dropped or filled.
        names = {*fitted.categories.get(column, ()), *["?"] * (not options.allows_missing)} - {""}
        missing[column] = mapped(x[column], options.is_missing, bool) & ~x[column].isin(names)
    if not options.allows_missing and len(cells := _first_column(x, missing)):
        advice = "Drop such rows or fill them (--missing drop or fill), or omit the column (--ignore)"
        message = fault(rows.name, cells, "the value is missing", advice if is_training else "Fill it in")
        raise MissingValueError(message, cells.iloc[0] if cells.name in words and is_training else "")
    if len(cells := _first_column(x, x.select_dtypes("floating").abs() > LARGEST_VALUE)):
        cause = "the value is infinite" if np.isinf(cells.iloc[0]) else f"{cells.iloc[0]:g} is too large"
        raise InputError(fault(rows.name, cells, cause, "Correct or rescale it"))
    return replace(rows, x=x.mask(missing)) if len(words) and options.allows_missing else rows


def _first_column(x: pd.DataFrame, marks: pd.DataFrame) -> pd.Series:
    """The marked cells of the first column that has any."""
    columns = marks.columns[marks.any()]
    return x.loc[marks[columns[0]].to_numpy(), columns[0]] if len(columns) else pd.Series()
