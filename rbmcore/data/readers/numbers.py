"""Numbers as people write them: with a decimal point or comma, and with marks between thousands."""

import math
import re
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from rbmcore.data.readers.samples import quoted
from rbmcore.errors import InputError

MISSING = frozenset({"", "nan", "na", "n/a", "#n/a", "<na>", "null", "?"})
_GAPS = " \u00a0\u202f\u2009'’"


def _spelling(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{thousands}{_GAPS}]\d{{3}})+"
    return re.compile(rf"[-+−]?(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?")


_SPELLINGS = {"point": _spelling(".", ","), "comma": _spelling(",", ".")}
_TO_PYTHON = {
    "point": str.maketrans("−", "-", "," + _GAPS),
    "comma": str.maketrans("−,", "-.", "." + _GAPS),
}


class Stored(str):
    """A number from a spreadsheet's cell, in Python's spelling whatever the text cells use."""


def is_number(cell: str) -> bool:
    return any(spelling.fullmatch(cell.strip()) for spelling in _SPELLINGS.values())


def is_word(cell: str) -> bool:
    """Whether a cell is text that does not stand for a number, as "n/a", "inf" and "#DIV/0!" do."""
    cell = cell.strip().lower()
    stands_in = cell in MISSING or re.fullmatch(r"[-+]?inf(inity)?|#[a-z/0]+[!?]", cell)
    return not stands_in and not is_number(cell)


def to_number(cell: str, decimal: str) -> float:
    """NaN for a cell that is not a number."""
    if isinstance(cell, Stored):
        return float(cell)
    cell = cell.strip()
    return float(cell.translate(_TO_PYTHON[decimal])) if _SPELLINGS[decimal].fullmatch(cell) else math.nan


def to_numbers(cells: Sequence[str], decimal: str) -> NDArray[np.float64]:
    """`to_number` for a column, several times faster where float() reads every cell rightly."""
    joined = "".join(cells)
    if "_" not in joined and (decimal == "point" or "." not in joined):
        plain = cells if decimal == "point" else [cell.replace(",", ".") for cell in cells]
        try:
            return np.fromiter(map(float, plain), np.float64, len(cells))
        except ValueError:
            pass
    return np.array([to_number(cell, decimal) for cell in cells])


def decimal_mark(
    columns: Iterable[Sequence[str]], rows: Sequence[int], delimiter: str | None, name: str
) -> str | None:
    """The decimal mark that most cells prove, or None if no cell has a mark.

    1,234 and 1.234 prove nothing. A column of nothing else is read as decimals, which is off by a constant
    factor at worst. Beside plain whole numbers they are refused, unless the delimiter settles the matter.
    """
    votes = {"point": 0, "comma": 0}
    guess, doubt = None, None
    for cells in columns:
        joined = "".join(cells)
        if "." not in joined and "," not in joined:
            continue
        for row, cell in zip(rows, cells, strict=True):
            if isinstance(cell, Stored) or ("." not in cell and "," not in cell):
                continue
            fits = [mark for mark, spelling in _SPELLINGS.items() if spelling.fullmatch(cell.strip())]
            if len(fits) == 1:
                votes[fits[0]] += 1
            elif fits:
                guess = "comma" if "," in cell else "point"
                if not doubt and _could_be_thousands(guess, delimiter, joined, len(cells)):
                    doubt = (row, cell)
    if any(votes.values()):
        return max(votes, key=lambda mark: votes[mark])
    if doubt:
        raise InputError(
            f"{name!r}, row {doubt[0]}: {quoted(doubt[1].strip())} is ambiguous, as its mark may be a "
            "decimal mark or stand between thousands. Set the decimal mark (--decimal point or comma)."
        )
    return guess


def _could_be_thousands(mark: str, delimiter: str | None, joined: str, n_cells: int) -> bool:
    if mark == "point":
        return delimiter in (";", None) and joined.count(".") < n_cells
    return delimiter == "," or joined.count(",") < n_cells
