"""Finds where a table's data start, by recognising titles, the header and a row of units."""

import hashlib
import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from rbmcore.data.preprocessing import Preprocessing
from rbmcore.data.readers.names import bare, quoted, tidy
from rbmcore.data.readers.numbers import is_number, is_word, to_number
from rbmcore.data.readers.table import given_name
from rbmcore.errors import InputError

HEAD_ROWS = 100
LABEL_NAMES = (
    {"label", "labels", "class", "classes", "target", "klasse", "classe", "clase"},
    {"species", "category", "digit", "diagnosis", "outcome", "variety", "classname", "classlabel", "classid"},
)
"""Names that mark the label column, the surer ones first."""
_LIKE_A_NUMBER = re.compile(r"\s*[<>≤≥~]?=?\s*[-+]?\.?\d")


@dataclass(frozen=True)
class Start:
    header: list[str] | None
    first_row: int
    """The index of the first data row among the rows that were examined."""
    width: int
    notes: list[str]
    skipped_rows: list[str]
    """The digests of the skipped rows, for `Preprocessing.skipped_rows`."""


def is_label_name(name: str) -> bool:
    return any(bare(name) in names for names in LABEL_NAMES)


def filled_width(cells: list[str]) -> int:
    return next((at + 1 for at in range(len(cells) - 1, -1, -1) if cells[at].strip()), 0)


def find_start(
    name: str, head: dict[int, list[str]], header_row: int | None, fitted: Preprocessing | None
) -> Start:
    """Find the header and the first data row in `head`, the first non-empty rows by their row numbers.

    In a training file, titles and a row of units are recognised by their look. In a test file or new rows, a
    row is skipped only if it is above the header, or if the training file had the same row skipped.
    """
    numbers, rows = list(head), list(head.values())
    if not rows:
        raise InputError(f"{name!r} is empty. Export it again.")
    typical, notes = rows[len(rows) // 2 :][:20], []
    votes = Counter(at for cells in typical for at, cell in enumerate(cells) if is_number(cell))
    numeric = sorted(at for at, count in votes.items() if 2 * count >= len(typical))
    width = Counter(map(filled_width, typical)).most_common(1)[0][0]
    if header_row and header_row not in head:
        raise InputError(f"{name!r} has no header in row {header_row}. Correct it (--header-row).")
    at = numbers.index(header_row) if header_row else None
    if header_row is None and (not fitted or (at := _row_of_known_names(rows, fitted)) is None):
        at = _header_place(rows, numeric, width) if numeric else _header_of_words(rows, width)
        if fitted and at is not None and not _is_surely_header(rows[at], numeric, fitted):
            at = None
        if at is not None and not _is_wordy(rows[at], numeric):
            notes.append(f"Row {numbers[at]} was taken as the header. If it is data, give 0 (--header-row).")

    def is_skipped(place: int) -> bool:
        if fitted:
            return _digest(rows[place]) in fitted.skipped_rows
        return _is_remark(rows[place:], numeric, width, under_header=at is not None)

    first = 0 if at is None else at + 1
    while first < len(rows) and is_skipped(first):
        first += 1
    if first == len(rows):
        raise InputError(f"{name!r} has a header but no rows of numbers or categories. Export it again.")
    if skipped := [place for place in range(first) if place != at]:
        where, text = ", ".join(str(numbers[place]) for place in skipped), tidy(" ".join(rows[skipped[0]]))
        notes.append(f"Left out as a title or units: row {where} ({quoted(text)}).")
    digests = [_digest(rows[place]) for place in skipped]
    if at is None:  # a separator that ends every row of a training file starts no column
        filled = max(len(row) if fitted else filled_width(row) for row in rows[first:])
        return Start(None, first, min(filled, len(rows[max(first, len(rows) // 2)])), notes, digests)
    header = [tidy(cell) for cell in rows[at]]
    header[0] = header[0].removeprefix("# ")  # as numpy.savetxt writes it
    if len(header) == width - 1 and len({cells[0] for cells in rows[first:]}) == len(rows) - first:
        header.insert(0, "")  # R leaves the column of row names out of the header
    width = max(filled_width(header), min(width, len(header)))
    return Start(header[:width], first, width, notes, digests)


def _digest(cells: list[str]) -> str:
    return hashlib.sha256(tidy(" ".join(cells)).encode()).hexdigest()[:12]


def _cells_at(cells: list[str], places: list[int]) -> list[str]:
    return [cells[at] if at < len(cells) else "" for at in places]


def _n_filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _is_wordy(cells: list[str], numeric: list[int]) -> bool:
    """Whether a row has words where the others have numbers."""
    there = _cells_at(cells, numeric)
    return sum(map(is_word, there)) > sum(map(is_number, there))


def _recurring(rows: list[list[str]]) -> list[int]:
    """The columns where the first row has a word that a later row repeats, as a class or category does."""
    words = [(at, cell) for at, cell in enumerate(rows[0]) if is_word(cell)]
    return [at for at, cell in words if any(other[at : at + 1] == [cell] for other in rows[1:])]


def _is_remark(rows: list[list[str]], numeric: list[int], width: int, under_header: bool) -> bool:
    """Whether the first of these rows is a title or units."""
    cells, there = rows[0], _cells_at(rows[0], numeric)
    if set(_recurring(rows)) - set(numeric):
        return False
    if _n_filled(cells) == 1 < width and is_word(cells[0]) and not under_header:
        return True
    if any(map(_LIKE_A_NUMBER.match, there)):  # "Rows:,150" is a remark; "5 cm,<3" is data
        return not under_header and is_word(cells[0]) and 2 * _n_filled(cells) < width
    return any(map(is_word, there))


def _row_of_known_names(rows: list[list[str]], fitted: Preprocessing) -> int | None:
    """The row with most of the training file's feature names. Names that are numbers must all be there."""
    names = {name.casefold() for name in fitted.features}
    found = [names.intersection(tidy(cell).casefold() for cell in row) for row in rows[: 20 * bool(names)]]
    counts = [len(each) * (each == names or any(map(is_word, each))) for each in found]
    return counts.index(max(counts)) if counts and 2 * max(counts) >= len(names) else None


def _is_surely_header(cells: list[str], numeric: list[int], fitted: Preprocessing) -> bool:
    """Whether a row with none of the training file's names is a header, and cannot be a faulty row."""
    if any(cell.strip() in values for values in fitted.categories.values() for cell in cells):
        return False
    if any(map(is_label_name, cells)):
        return True
    if not _is_wordy(cells, numeric):
        return [cell.strip() for cell in cells if cell.strip()][:6] == list(
            "012345"
        )  # as pandas numbers them
    # Where the features have names, a header without them is refused, so no row can be lost.
    return any(map(given_name, fitted.features)) or len(set(filter(is_word, _cells_at(cells, numeric)))) >= 3


def _header_of_words(rows: list[list[str]], width: int) -> int | None:
    """Find the header of a table with no numbers: the first full row, unless its words recur below."""
    full = [at for at, cells in enumerate(rows) if _n_filled(cells) >= max(width - 1, min(2, width))]
    return full[0] if full and 4 * len(_recurring(rows[full[0] :])) <= width else None


def _header_place(rows: list[list[str]], numeric: list[int], width: int) -> int | None:
    """The fullest row of distinct names above the first row of data."""
    candidates = []
    for at, cells in enumerate(rows):
        if _n_filled(cells) < max(min(2, width), width / 2):
            continue
        there, recurring = _cells_at(cells, numeric), set(_recurring(rows[at:])) - set(numeric)
        is_odd = len(set(there)) < len(there) or any(map(_LIKE_A_NUMBER.match, there))
        if len(recurring) + is_odd > 1:
            break
        if _is_wordy(cells, numeric) or _numbers_are_names(rows[at:], numeric):
            candidates.append(at)
        elif sum(map(is_number, there)) >= 0.8 * len(numeric):
            break

    def merit(at: int) -> tuple[bool, bool, int]:
        # A title with commas in it may be as full as the header, or fuller.
        fits = filled_width(rows[at]) <= max(width, len(rows[-1]))
        return fits, any(map(is_label_name, rows[at])), len(set(map(bare, rows[at])) - {""})

    return max(candidates, key=merit, default=None)


def _numbers_are_names(rows: list[list[str]], numeric: list[int]) -> bool:
    """Whether a first row of numbers is a header, such as pandas' 0, 1, 2, years or wavelengths."""
    cells, below = rows[0], rows[1:]
    numbers = [to_number(cell.replace(",", "."), "point") for cell in cells if is_number(cell)]
    steps = {after - before for before, after in pairwise(numbers)}
    if not below or not numbers or not (all(s > 0 for s in steps) or all(s < 0 for s in steps)):
        return False
    words = {at for at, cell in enumerate(cells) if is_word(cell)}.difference(_recurring(rows))
    if any(is_label_name(cells[at]) for at in words):
        return True
    if len(steps) == 1 and len(numbers) >= 3 and not re.search("[.,]", "".join(cells)):
        fractions = any("." in c or "," in c for row in below for c in _cells_at(row, numeric))
        if numbers[0] in (0, 1) and steps == {1}:
            return len(numbers) >= 6 or fractions or bool(words)
        if words and len(below) >= 10 and (fractions or 1900 <= min(numbers) <= 2100):
            return True
    return len(numbers) >= 8 and any(at in numeric or at == len(cells) - 1 for at in words)
