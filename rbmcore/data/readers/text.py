"""Delimited text. We choose the delimiter and check that the rows are even; pandas reads the cells."""

import csv
import io
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import dropwhile, islice
from statistics import median_low

import chardet
import pandas as pd

from rbmcore.data.preprocessing import Preprocessing
from rbmcore.data.readers import exchange, limits
from rbmcore.data.readers.files import reading
from rbmcore.data.readers.header import HEAD_ROWS, filled_width, find_start
from rbmcore.data.readers.numbers import is_number, proven_marks
from rbmcore.data.readers.options import DELIMITERS, ReadOptions
from rbmcore.data.readers.table import RawTable, expected_mark, from_frame
from rbmcore.errors import InputError

_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_CODE_PAGES = ["gb18030", *(f"cp{page}" for page in (932, 949, 1250, 1251, 1252, 1253, 1255, 1256))]
_NO_ROW = re.compile(r'(```\w*|"?sep=.?"?)?[\s,;|\x1a]*$')


def read_text(name: str, content: bytes, options: ReadOptions, fitted: Preprocessing | None) -> RawTable:
    offered = _UNICODE + ([fitted.encoding] if fitted and fitted.encoding else _CODE_PAGES)
    encoding = (
        options.encoding
        or chardet.detect(content, max_bytes=len(content) + 1, include_encodings=offered)["encoding"]
    )
    if not encoding:
        raise InputError(f"{name!r} is not a table of text. If it is text, set the encoding (--encoding).")
    with reading(name, "Save it as UTF-8, or set the encoding (--encoding)"):
        text = io.TextIOWrapper(io.BytesIO(content), encoding)
        lines = [line.lstrip("\ufeff").replace("\0", " ") for line in text]
    read = exchange.reader_of(name, lines[: 10 * HEAD_ROWS])
    table = read(name, lines, fitted) if read else _read_delimited(name, lines, options, fitted)
    if encoding.lower().startswith(("utf", "ascii")):
        return table
    note = f"The text was read as {encoding}. If names look wrong, set it (--encoding)."
    return table.noting([note] * (not options.encoding), encoding=encoding)


def _delimiter(head: list[str], fitted: Preprocessing | None) -> str:
    """Choose the delimiter that gives the largest share of numeric cells. Spaces are the last resort.

    The training file's delimiter is kept if it gives enough columns and the lines contain no other.
    """
    shares, widths = {}, {}
    for delimiter in DELIMITERS.values():
        with suppress(csv.Error):
            lines = _aligned(head[len(head) // 2 :], delimiter)
            rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
            widths[delimiter] = set(map(len, rows))
            if rows and median_low(map(len, rows)) > 1:
                cells = [cell for row in rows[-10:] for cell in row[:200] if cell.strip()]
                shares[delimiter] = sum(map(is_number, cells)) / max(1, len(cells))
    if fitted and fitted.delimiter in widths:
        is_enough = max(widths[fitted.delimiter], default=0) >= len(fitted.features)
        # Blanks and commas also stand inside cells. But a lone cell with a comma must be a number.
        is_cell = fitted.delimiter in shares or all("," not in line or is_number(line) for line in head[:1])
        inside = {" ", ","} if is_cell else {" "}
        if is_enough and not set(shares) - inside - {fitted.delimiter}:
            return fitted.delimiter
    is_tabs_and_blanks = set(shares) == {"\t", " "} and len(widths[" "]) == 1 < len(widths["\t"])
    if set(shares) - {" "} and not is_tabs_and_blanks:
        shares.pop(" ", None)
    return max(shares, key=lambda delimiter: shares[delimiter], default=",")


def _aligned(lines: list[str], delimiter: str, is_known: bool = False) -> list[str]:
    """Collapse the runs of spaces or tabs that only align the columns.

    Two consecutive tabs normally enclose a missing value. They are collapsed if the training file was aligned
    (`is_known`), or if rows with equally many values have different numbers of tabs.
    """
    if delimiter == " ":
        return [" ".join(line.split()) + "\n" for line in lines]
    if delimiter != "\t" or not any("\t\t" in line for line in lines):
        return lines
    single = [re.sub(r"\t\s+", "\t", line.strip()) + "\n" for line in lines]
    usual = median_low(line.count("\t") for line in single if line.strip())
    full = [line for line, short in zip(lines, single, strict=True) if short.count("\t") == usual]
    do_differ = all(len({cut(line).count("\t") for line in full}) > 1 for cut in (str, str.rstrip))
    return single if is_known or do_differ else lines


def _rows(name: str, lines: list[str], delimiter: str) -> Iterator[tuple[int, list[str], str]]:
    """The number, cells and text of each row that is not empty. A quoted cell may run over several lines."""
    reader, top = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True), 0
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield top + 1, cells, "".join(lines[top : reader.line_num])
            top = reader.line_num
    except csv.Error as error:
        cause = "a quotation mark is not closed, or text follows it"
        raise InputError(f"{name!r}, row {top + 1}: {cause}. Fix it.") from error


def _body(name: str, lines: list[str], delimiter: str, first: int, width: int) -> dict[int, str]:
    """The text of each row from number `first` on, checked to have `width` fields.

    pandas would silently pad a short row, and so hide a shifted value.
    """
    body = {number: line for number, line in enumerate(lines[first - 1 :], first) if line != "\n"}
    if all(line.count(delimiter) == width - 1 and '"' not in line for line in body.values()):
        return body
    body = {}
    for number, cells, text in dropwhile(lambda row: row[0] < first, _rows(name, lines, delimiter)):
        if (found := max(filled_width(cells), min(len(cells), width))) != width:
            hint = " A comma inside a number or a name needs quotes." * (found > width and delimiter == ",")
            raise InputError(
                f"{name!r}, row {number}: it has {found} field{'s' * (found != 1)}, but the table has "
                f"{width} columns. Fix or delete that row.{hint}"
            )
        body[number] = text
    return body


def _read_delimited(
    name: str, lines: list[str], options: ReadOptions, fitted: Preprocessing | None
) -> RawTable:
    lines = ["\n" if _NO_ROW.match(line) else line for line in lines]
    filled = [line for line in lines if line != "\n"]
    delimiter = DELIMITERS[options.delimiter] if options.delimiter else _delimiter(filled[:HEAD_ROWS], fitted)
    written, lines = lines, _aligned(lines, delimiter, bool(fitted and fitted.aligned))
    head = {number: cells for number, cells, _ in islice(_rows(name, lines, delimiter), HEAD_ROWS)}
    start = find_start(name, head, options.header_row, fitted)
    if start.width == 1 and fitted is None:
        raise InputError(
            f"{name!r} has a single column, but needs a label and features. Set the delimiter (--delimiter)."
        )
    limits.check_table(name, len(filled) - start.first_row, start.width)
    body = _body(name, lines, delimiter, list(head)[start.first_row], start.width)
    content = "".join(body.values()).encode()

    def read(places: list[int], n_rows: int | None, **more: object) -> pd.DataFrame:
        layout = {"sep": delimiter, "header": None, "skipinitialspace": True, "keep_default_na": False}
        with reading(name), warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return pd.read_csv(io.BytesIO(content), usecols=places, nrows=n_rows, **layout, **more)

    decimal = options.decimal or _evident_mark(list(head.values())[start.first_row :], delimiter, fitted)
    # Until the mark is known, numbers that have one stay text.
    mark = {"point": ".", "comma": ",", None: "\x01"}[decimal]
    frame = read(list(range(start.width)), None, decimal=mark, na_values=[""])
    frame.columns = start.header or frame.columns
    table = replace(
        from_frame(name, frame, decimal, fitted, delimiter, list(body)), spell=partial(read, dtype=str)
    )
    is_aligned = delimiter == "\t" and lines is not written
    return table.noting(start.notes, delimiter=delimiter, aligned=is_aligned, skipped_rows=start.skipped_rows)


def _evident_mark(rows: list[list[str]], delimiter: str, fitted: Preprocessing | None) -> str | None:
    """The decimal mark, if the first rows settle it. pandas can then read the numbers, and far faster."""
    proven = proven_marks(set().union(*rows))
    if fitted:
        proven = [mark for mark in proven if mark == expected_mark(fitted, delimiter)]
    return proven[0] if proven else None
