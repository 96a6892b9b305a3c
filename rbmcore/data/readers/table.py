"""The frame that every format is read into, before its columns have roles."""

import math
import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rbmcore.data.preprocessing import Preprocessing
from rbmcore.data.readers import limits
from rbmcore.data.readers.names import number_name, quoted, tidy
from rbmcore.data.readers.numbers import is_ambiguous, proven_marks, split_unit, to_number
from rbmcore.errors import InputError

_CUSTOMARY_MARKS = {",": "point", ";": "comma"}
"""The decimal mark that spreadsheets write with each delimiter."""


@dataclass(frozen=True)
class RawTable:
    name: str
    has_header: bool
    numbers: pd.DataFrame
    """All columns, with distinct names and the file's row numbers. A cell that is no number is NaN."""
    texts: dict[str, pd.Series]
    """The cells that are neither numbers nor empty, for the columns that have any."""
    spell: Callable[[list[int], int | None], pd.DataFrame]
    """`spell(columns, n_rows)` returns the columns at those indices as the file spells them."""
    found: Preprocessing = Preprocessing()  # noqa: RUF009
    """What the reader learnt about the file, such as its decimal mark."""
    notes: list[str] = field(default_factory=list)
    nominal: Collection[str] = ()
    """The columns that the file declares to be categories."""
    strings: Collection[str] = ()
    """The columns that the file declares to be text."""
    usual_label: str | None = None
    """The column in which the format keeps its label."""
    labels: pd.Series | None = None
    """Each row's class, where the format keeps it apart from the columns: in an array, or as a folder."""
    class_names: tuple[str, ...] = ()
    """The names that the file gives to its numbered classes, in order."""
    parts: NDArray[Any] | None = None
    """Whether each row is "train", "val" or "test", where the file says so."""
    ids: pd.Series | None = None
    """What identifies the rows apart from the columns: file names, or a DataFrame's index."""
    are_pixels: bool = False
    """Whether the values are decoded images, which are upright and span 0..255."""

    @cached_property
    def columns(self) -> list[str]:
        return self.numbers.columns.tolist()

    @cached_property
    def values(self) -> dict[str, NDArray[Any]]:
        """The columns of `numbers`, without the cost of a Series each."""
        return dict(zip(self.columns, self.numbers.to_numpy().T, strict=True))

    def cells(self, column: str) -> pd.Series:
        """A column as text, in which each number has one spelling: 3 and 3.0 are both "3"."""
        cells = mapped(self.numbers[column], lambda value: "" if math.isnan(value) else number_name(value))
        if column in self.texts:
            cells.iloc[cells.index.get_indexer(self.texts[column].index)] = self.texts[column].to_numpy()
        return cells

    def spelled(self, column: str) -> pd.Series:
        """A column as the file spells it."""
        if len(self.texts.get(column, ())) == len(self.numbers):
            return self.texts[column]
        spelled = self.spell([self.columns.index(column)], None).to_numpy()[:, 0]
        return mapped(pd.Series(spelled, self.numbers.index, object, column), tidy)

    def noting(self, notes: list[str], **found: Any) -> "RawTable":
        """A copy of the table with further notes, and further fields in `found`."""
        return replace(self, notes=notes + self.notes, found=self.found.updated(**found))


def mapped(cells: pd.Series, convert: Callable[[Any], Any], kind: type = object) -> pd.Series:
    """`cells.map(convert)`, with one call for each distinct cell."""
    codes, distinct = pd.factorize(cells.to_numpy(), use_na_sentinel=False)
    return pd.Series(
        np.array(list(map(convert, distinct.tolist())), kind)[codes], cells.index, kind, cells.name
    )


def given_name(column: str) -> str:
    """A column's name in the file's header, or "" if the name is a generated one such as "column 3"."""
    return "" if re.fullmatch(r"column \d+", column) else column


def column_names(header: Iterable[Any]) -> list[str]:
    """The tidy, distinct names by which a header's columns are known."""
    names: dict[str, None] = {}
    for number, given in enumerate(header, start=1):
        name = tidy(str(given)) or f"column {number}"
        while name in names:
            name = f"{name} (column {number})"
        names[name] = None
    return list(names)


def from_frame(
    name: str,
    frame: pd.DataFrame,
    decimal: str | None = None,
    fitted: Preprocessing | None = None,
    delimiter: str | None = ",",
    rows: Any = None,
) -> RawTable:
    """Make a table of a DataFrame. Columns named 0, 1, 2 and so on mean that it has no header.

    `rows` are the rows' numbers in the file. Numbers written as text are read with the `decimal` mark, or
    else the one that `_mark` finds.
    """
    if frame.empty:
        raise InputError(f"{name!r} has no rows. Export it again.")
    frame = frame.set_axis(range(1, len(frame) + 1) if rows is None else rows)
    has_header = frame.columns.tolist() != list(range(frame.shape[1]))
    frame = _with_lists_spread(name, frame)
    names = column_names(frame.columns if has_header else [""] * frame.shape[1])
    kinds: dict[str, Any] = dict(zip(names, frame.dtypes, strict=True))
    frame.columns = pd.Index(kinds, object)
    mixed = {
        column: _plain(frame[column])
        for column, kind in kinds.items()
        if not isinstance(kind, np.dtype) or kind.kind not in "iuf"
    }
    decimal = decimal or _mark(name, mixed.values(), delimiter, fitted)
    numbers, texts = frame.copy(deep=False), {}
    for column, cells in mixed.items():
        numbers[column] = read = _as_numbers(cells, decimal or "point")
        if (is_text := np.isnan(read.to_numpy()) & (cells.to_numpy() != "")).any():
            texts[column] = mapped(cells[is_text], tidy)
    values = numbers.to_numpy()
    could_be_bytes = values.dtype != np.uint8 and values.min() >= 0 and values.max() <= 255
    if could_be_bytes and (values == (small := values.astype(np.uint8))).all():
        values = small
    return RawTable(
        name,
        has_header,
        pd.DataFrame(values, frame.index, frame.columns, copy=False),
        texts,
        lambda places, n_rows: frame.iloc[:n_rows, places].apply(_plain).astype(str),
        Preprocessing.model_validate({"decimal": decimal}),
        notes=["Numbers were read with decimal commas."] * (decimal == "comma"),
        nominal={column for column in mixed if kinds[column] == "category"},
    )


def _plain(cells: pd.Series) -> pd.Series:
    """Cells of any type as numbers and text."""
    given = np.where(cells.isna(), "", cells.astype(object))
    plain = [cell if type(cell) in (int, float) else str(cell).strip() for cell in given]
    return pd.Series(plain, cells.index, object, cells.name)


def _as_numbers(cells: pd.Series, decimal: str) -> pd.Series:
    """Convert cells to numbers. Text becomes NaN, and so does money in any but the commonest currency."""
    read = mapped(cells, lambda cell: to_number(cell, decimal) if isinstance(cell, str) else cell, float)
    units = mapped(cells[read.notna()], lambda cell: split_unit(cell)[1] if isinstance(cell, str) else "")
    if (units := units[units != ""]).nunique() > 1:
        read[units.index[units != units.mode()[0]]] = np.nan
    return read


def _with_lists_spread(name: str, frame: pd.DataFrame) -> pd.DataFrame:
    """A column of lists of numbers, as embeddings are saved, becomes the columns `name[0]`, `name[1]`, ..."""
    for at in np.flatnonzero(frame.dtypes == np.dtype(object))[::-1]:
        cells = frame.iloc[:, at].dropna()
        if cells.empty or not isinstance(cells.iloc[0], list | np.ndarray):
            continue
        lists = [np.hstack(cell) if np.ndim(next(iter(cell), 0)) else np.asarray(cell) for cell in cells]
        if lists[0].dtype.kind not in "biuf":
            continue
        width = len(lists[0])
        if odd := [row for row, each in zip(cells.index, lists, strict=True) if len(each) != width]:
            raise InputError(
                f"{name!r}, row {odd[0]}, column {quoted(str(cells.name))}: its list does not have "
                f"{width:,} numbers, as the first has. Save lists of one length, or leave the column out."
            )
        limits.check_table(name, len(frame), frame.shape[1] + width)
        spread = pd.DataFrame(np.stack(lists), cells.index, [f"{cells.name}[{k}]" for k in range(width)])
        frame = pd.concat([frame.iloc[:, :at], spread.reindex(frame.index), frame.iloc[:, at + 1 :]], axis=1)
    return frame


def expected_mark(fitted: Preprocessing, delimiter: str | None) -> str:
    """The decimal mark of new rows: the training file's, or else the one that goes with their delimiter."""
    return fitted.decimal or _CUSTOMARY_MARKS.get(delimiter or "", "point")


def _mark(
    name: str, columns: Collection[pd.Series], delimiter: str | None, fitted: Preprocessing | None
) -> str | None:
    """The decimal mark: the training file's, or the one that the cells prove. None if no number has one.

    A cell such as 1,234 is refused where the two disagree, or where nothing says what it means. So in new
    rows it has the expected mark or none, whatever rows stand beside it.
    """
    proven = proven_marks(cell for cells in columns for cell in cells.unique() if isinstance(cell, str))
    trained = fitted.decimal if fitted else None
    if trained and fitted and delimiter != fitted.delimiter and delimiter in _CUSTOMARY_MARKS:
        proven = proven or [_CUSTOMARY_MARKS[delimiter]]  # the file was saved another way than training's
    if proven and not fitted:
        return proven[0]
    if fitted and ((expected := expected_mark(fitted, delimiter)) in proven or (trained and not proven)):
        return expected
    mark = proven[0] if proven else None
    for cells in columns:
        marked = cells[mapped(cells, lambda cell: isinstance(cell, str) and is_ambiguous(cell), bool)]
        if marked.empty:
            continue
        # A training column of nothing but 1.234 and its like has decimals, and so has one of 1,234 between
        # semicolons. Between commas or tabs, a point is decimal in any case.
        is_whole_column = fitted is None and len(marked) == len(cells)
        mark = "comma" if "," in marked.iloc[0] else "point"
        if mark == "comma":
            is_usual = is_whole_column and delimiter == ";"
        else:
            is_usual = is_whole_column or delimiter not in (";", None)
        if trained or proven or not is_usual:
            cause = "its mark may be decimal, or stand between thousands"
            cause += (
                f". This file suggests a decimal {proven[0]}, but training had a {trained}" if trained else ""
            )
            raise InputError(
                f"{name!r}, row {marked.index[0]}: {quoted(marked.iloc[0])} is ambiguous: {cause}. "
                "Set the decimal mark (--decimal)."
            )
    return mark
