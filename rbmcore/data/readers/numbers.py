"""Numbers as people write them: with a decimal point or comma, marks between thousands, a currency or %."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

MISSING = frozenset({"", "nan", "na", "n/a", "#n/a", "<na>", "null", "<null>", "?"})
_SPACES = " \u00a0\u202f\u2009'’"
_CODES = (
    "AED ARS AUD BDT BGN BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR ISK JPY KES KRW LKR "
    "MXN MYR NGN NOK NZD PHP PKR PLN RMB RON RUB SAR SEK SGD THB TRY TWD UAH USD VND ZAR Rs Rp RM kr zł Kč"
)
_CURRENCY = rf"[A-Z]{{0,2}}\$|[¢£¥฿৳₠-₿￠￡￥￦円元원]|(?:{'|'.join(_CODES.split())})\b\.?"
_MULTIPLES = {"k": "e3", "K": "e3", "m": "e6", "M": "e6", "B": "e9", "bn": "e9"}
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_UNIT = re.compile(rf"^([-+−]?)({_CURRENCY}|%)\s*|\s*({_CURRENCY}|%)$")


def _spelling(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{thousands}{_SPACES}]\d{{3}})+"
    whole += r"|[1-9]\d?(?:,\d\d)+,\d{3}" * (decimal == ".")  # India's 12,34,567
    finite = rf"(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:e[-+]?\d+)?"
    return re.compile(rf"[-+−]?(?:{finite}|(?a:inf|infinity))", re.IGNORECASE)


_SPELLINGS = {"point": _spelling(".", ","), "comma": _spelling(",", ".")}
_TO_PYTHON = {
    "point": str.maketrans("−", "-", "," + _SPACES),
    "comma": str.maketrans("−,", "-.", "." + _SPACES),
}


def split_unit(cell: str) -> tuple[str, str]:
    """A cell without its currency or percent sign, and that sign.

    Accountants' spellings become plain ones: brackets or a last dash for a minus, and a lone dash for zero.

    >>> split_unit("-$1,200"), split_unit("(3,50 €)"), split_unit("45%")
    (('-1,200', '$'), ('-3,50', '€'), ('45', '%'))
    >>> split_unit("€1.5M"), split_unit("$ -"), split_unit("12,- €"), split_unit("3.50-")
    (('1.5e6', '€'), ('0', '$'), ('12,0', '€'), ('-3.50', ''))
    """
    cell = cell.strip() if cell.isascii() else cell.strip().translate(_FULL_WIDTH)
    if cell.endswith(")") and not cell[1:-1].isdecimal():
        cell = re.sub(r"^(\D*)\((.*)\)$", r"-\1\2", cell)
    unit = ""
    if found := _UNIT.search(cell):
        cell, unit = cell[: found.start()] + (found[1] or "") + cell[found.end() :], found[2] or found[3]
        if multiple := re.fullmatch(rf"(.*\d) ?({'|'.join(_MULTIPLES)})", cell):
            cell = multiple[1] + _MULTIPLES[multiple[2]]
    if cell.endswith("-"):
        if unit and cell == "-":
            cell = "0"
        elif re.search(r"\d[.,]-$", cell):
            cell = cell[:-1] + "0"
        elif unit or re.search(r"[.,]\d+-$", cell):  # a bare "65-" may be a range
            cell = "-" + cell[:-1]
    return cell, unit


def possible_marks(cell: str) -> list[str]:
    """The decimal marks under which a cell is a number. Both fit 12 and 1,234, but $1,234 has a point."""
    digits, unit = split_unit(cell)
    marks = [mark for mark, spelling in _SPELLINGS.items() if spelling.fullmatch(digits)]
    return marks[:1] if unit in ("$", "£") and "," in digits else marks


@lru_cache(4096)
def is_number(cell: str) -> bool:
    return cell.isdecimal() or bool(possible_marks(cell))


def is_ambiguous(cell: str) -> bool:
    """Whether a cell's value depends on the decimal mark, as that of 1,234 does."""
    return ("." in cell or "," in cell) and len(possible_marks(cell)) == 2


def is_word(cell: str) -> bool:
    """Whether a cell is text that does not stand for a number, as "n/a" and "#DIV/0!" do."""
    plain = cell.strip().lower()
    return not (is_number(cell) or plain in MISSING or re.fullmatch(r"#[a-z/0]+[!?]", plain))


def to_number(cell: str, decimal: str) -> float:
    """NaN for a cell that is not a number. 45% is 0.45, as in a spreadsheet."""
    digits, unit = split_unit(cell)
    if not _SPELLINGS[decimal].fullmatch(digits):
        return math.nan
    return float(digits.translate(_TO_PYTHON[decimal])) / (100 if unit == "%" else 1)


def proven_marks(cells: Iterable[str]) -> list[str]:
    """The decimal marks for which some cell is unambiguous evidence, the commoner first.

    1.5 proves a point, but 1,234 and 1.234 prove nothing.
    """
    fits = (possible_marks(cell) for cell in cells if "." in cell or "," in cell)
    votes = Counter(marks[0] for marks in fits if len(marks) == 1)
    return sorted(filter(votes.get, _SPELLINGS), key=lambda mark: -votes[mark])
