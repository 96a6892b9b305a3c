"""An Excel workbook's sheet as rows of cells."""

import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from typing import Any

from rbmcore.data.readers.files import File, unzipped
from rbmcore.data.readers.layout import HEAD_ROWS, Row
from rbmcore.data.readers.numbers import Stored, is_number
from rbmcore.data.readers.options import ReadOptions
from rbmcore.data.readers.samples import listed, quoted
from rbmcore.data.readers.table import Table, read_table
from rbmcore.errors import InputError

_LAST_ROW = 1 << 20  # Excel's own limit


@contextmanager
def _sheets(file: File) -> Iterator[dict[str, Any]]:
    from openpyxl import load_workbook

    with unzipped(file):  # checks the unpacked size
        pass
    try:
        with file.open() as stream, warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # about styles that it would not save
            with closing(load_workbook(stream, read_only=True, data_only=True, keep_links=False)) as book:
                yield {sheet.title: sheet for sheet in book.worksheets}
    except InputError:
        raise
    except Exception as error:  # openpyxl lets every parser's own errors through
        raise InputError(f"{file.name!r} cannot be read as a workbook. Save it again as .xlsx.") from error


def read_excel(file: File, options: ReadOptions, is_test: bool = False) -> Table:
    with _sheets(file) as sheets:
        wanted = None if is_test and len(sheets) == 1 else options.sheet
        title = _named(list(sheets), wanted, file.name) if wanted else _with_data(sheets, file.name)
        table = read_table(file.name, _rows(sheets[title]), options, delimiter=None)
        if len(sheets) > 1:
            table.notes.append(f"The sheet {quoted(title)} was read.")
    return table


def _named(titles: list[str], wanted: str, name: str) -> str:
    by_number = {str(number): title for number, title in enumerate(titles, start=1)}
    known = by_number | {title.casefold(): title for title in titles}
    if wanted.casefold() not in known:
        raise InputError(f"{name!r} has no sheet {quoted(wanted)}. Choose from {listed(titles, 10)}.")
    return known[wanted.casefold()]


def _with_data(sheets: dict[str, Any], name: str) -> str:
    def has_data(sheet: Any) -> bool:
        head = islice(_rows(sheet), HEAD_ROWS)
        return sum(len(cells) > 1 and any(map(is_number, cells)) for _, cells in head) >= 4

    titles = [title for title, sheet in sheets.items() if sheet.sheet_state == "visible" and has_data(sheet)]
    if len(titles) > 1:
        raise InputError(f"{name!r} has tables in the sheets {listed(titles)}. Choose one (--sheet).")
    return (titles or list(sheets))[0]


def _rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some writers state a wrong size, and openpyxl would stop there
    for number, values in enumerate(islice(sheet.iter_rows(values_only=True), _LAST_ROW), start=1):
        cells = [_cell(value) for value in values]
        while cells and not cells[-1].strip():
            cells.pop()
        if cells:
            yield number, cells


def _cell(value: Any) -> str:
    if type(value) in (int, float):
        return Stored(value)
    return "" if value is None else str(value)
