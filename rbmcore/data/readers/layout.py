"""Where a table starts: titles, the header and a row of units, told from the first rows."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from rbmcore.data.readers.numbers import is_number, is_word, to_number
from rbmcore.data.readers.samples import quoted, tidy
from rbmcore.errors import InputError

Row = tuple[int, list[str]]
"""A row's number in its file, and its cells. Empty rows are never passed on."""
HEAD_ROWS = 100
LABEL_NAMES = (
    {"label", "labels", "class", "classes", "target", "klasse", "classe", "clase"},
    {"species", "category", "digit", "diagnosis", "outcome", "variety", "classname", "classlabel", "classid"},
)
"""Names that mark the label column, the surer ones first."""


@dataclass(frozen=True)
class Layout:
    header: list[str] | None
    start: int
    """The place of the first row of data among the rows looked at."""
    width: int
    notes: list[str]


def bare(name: str) -> str:
    """A column's name without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", name.casefold())


def filled_width(cells: list[str]) -> int:
    return next((at + 1 for at in range(len(cells) - 1, -1, -1) if cells[at].strip()), 0)


def find_layout(name: str, head: list[Row], header_row: int | None) -> Layout:
    rows = [cells for _, cells in head]
    typical = rows[len(rows) // 2 :][:20]
    votes = Counter(at for cells in typical for at, cell in enumerate(cells) if is_number(cell))
    numeric = sorted(at for at, count in votes.items() if 2 * count >= len(typical))
    if not numeric:
        raise InputError(
            f"{name!r} has no rows of numbers. Each row needs a label and numbers without units, "
            "separated by commas, semicolons or tabs (--delimiter)."
        )
    width = Counter(map(filled_width, typical)).most_common(1)[0][0]
    notes = []
    if header_row:
        at = next((at for at, (number, _) in enumerate(head) if number == header_row), None)
        if at is None:
            raise InputError(f"{name!r} has no header in row {header_row}. Correct it (--header-row).")
    else:
        at = _header_place(rows, numeric, width) if header_row is None else None
        if at is not None and not _is_wordy(rows[at], numeric):
            notes.append(f"Row {head[at][0]} was taken as the header. If it is data, set --header-row 0.")

    start = 0 if at is None else at + 1
    while start < len(rows) and _is_remark(rows[start], numeric, width, under_header=at is not None):
        start += 1
    if start == len(rows):
        raise InputError(f"{name!r} has a header but no rows of data. Export it again.")
    if skipped := [row for place, row in enumerate(head[:start]) if place != at]:
        first = quoted(tidy(" ".join(skipped[0][1])))
        numbers = ", ".join(str(number) for number, _ in skipped)
        notes.append(f"Left out as a title or units: row {numbers} ({first}).")
    if at is None:
        return Layout(None, start, width, notes)
    header = [tidy(cell) for cell in rows[at]]
    header[0] = header[0].removeprefix("# ")  # as numpy.savetxt writes it
    if len(header) == width - 1 and len({cells[0] for cells in rows[start:]}) == len(rows) - start:
        header.insert(0, "")  # R leaves the column of row names out of the header
    return Layout(header, start, max(filled_width(header), min(width, len(header))), notes)


def _cells_at(cells: list[str], places: list[int]) -> list[str]:
    return [cells[at] if at < len(cells) else "" for at in places]


def _n_filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _is_wordy(cells: list[str], numeric: list[int]) -> bool:
    """Whether a row has words where the others have numbers."""
    there = _cells_at(cells, numeric)
    return sum(map(is_word, there)) > sum(map(is_number, there))


def _is_remark(cells: list[str], numeric: list[int], width: int, under_header: bool) -> bool:
    there = _cells_at(cells, numeric)
    if _n_filled(cells) == 1 and is_word(cells[0]) and not under_header:
        return True
    if any(re.match(r"\s*[-+]?\d", cell) for cell in there):  # "Rows:,150" is a remark; "5 cm,3 cm" is data
        return not under_header and is_word(cells[0]) and 2 * _n_filled(cells) < width
    return any(map(is_word, there))


def _header_place(rows: list[list[str]], numeric: list[int], width: int) -> int | None:
    """The fullest row of distinct names above the first row of data."""
    candidates = []
    for at, cells in enumerate(rows):
        wide = _n_filled(cells) >= max(2, width / 2)
        if wide and (_is_wordy(cells, numeric) or _numbers_are_names(cells, rows[at + 1 :], numeric)):
            candidates.append(at)
        elif wide and sum(map(is_number, _cells_at(cells, numeric))) >= 0.8 * len(numeric):
            break

    def merit(at: int) -> tuple[bool, bool, int]:
        names = set(map(bare, rows[at])) - {""}
        # A title with commas in it may be as full as the header, or fuller.
        return filled_width(rows[at]) <= width, bool(names & set.union(*LABEL_NAMES)), len(names)

    return max(candidates, key=merit, default=None)


def _numbers_are_names(cells: list[str], below: list[list[str]], numeric: list[int]) -> bool:
    """Whether a row of numbers is a header, such as pandas' 0, 1, 2 or a spectrum's wavelengths."""
    numbers = [to_number(cell.replace(",", "."), "point") for cell in cells if is_number(cell)]
    steps = [after - before for before, after in pairwise(numbers)]
    if not below or not numbers or not (all(s > 0 for s in steps) or all(s < 0 for s in steps)):
        return False
    words = [
        (at, cell)
        for at, cell in enumerate(cells)
        if is_word(cell) and all(other[at : at + 1] != [cell] for other in below)
    ]
    if any(bare(cell) in LABEL_NAMES[0] | LABEL_NAMES[1] for _, cell in words):
        return True
    counting = numbers[0] in (0, 1) and all(step == 1 for step in steps)
    if counting and len(numbers) >= 3:
        fractions = any("." in c or "," in c for row in below for c in _cells_at(row, numeric))
        spelled_whole = not any("." in c or "," in c for c in cells)
        return spelled_whole and (len(numbers) >= 6 or fractions or bool(words))
    return len(numbers) >= 8 and any(at in numeric or at == len(cells) - 1 for at, _ in words)
