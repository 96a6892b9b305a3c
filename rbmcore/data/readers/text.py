"""Delimited text as rows of cells: the encoding and the delimiter."""

import codecs
import csv
import io
import re
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, suppress
from itertools import islice
from statistics import median_low
from typing import Any

from charset_normalizer import from_bytes

from rbmcore.data.readers import limits
from rbmcore.data.readers.files import File
from rbmcore.data.readers.layout import HEAD_ROWS, Row
from rbmcore.data.readers.numbers import is_number
from rbmcore.data.readers.options import DELIMITERS, ReadOptions
from rbmcore.data.readers.table import Table, read_table
from rbmcore.errors import InputError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_WINDOWS_PAGES = ["cp1250", "cp1251", "cp1252", "cp1253", "cp1255", "cp1256", "cp932", "cp949", "gb18030"]
_FILLER = ' \t\r\n,;|"\x1a\x00'
_LONGEST_LINE = 100 * limits.MAX_FEATURES


def read_text(file: File, options: ReadOptions) -> Table:
    encoding, guessed = (options.encoding, False) if options.encoding else _encoding(file)
    with closing(_lines(file, encoding)) as lines:
        head = list(islice(filter(_has_content, lines), HEAD_ROWS))
    delimiter = DELIMITERS[options.delimiter] if options.delimiter else _delimiter(head, file.name)
    _check_size(file, encoding, _width(_split(head, delimiter)))
    with closing(_lines(file, encoding)) as lines:
        table = read_table(file.name, _rows(lines, delimiter, file.name), options, delimiter)
    if guessed:
        table.notes.append(f"The text was read as {encoding}. If names look wrong, set it (--encoding).")
    return table


def _encoding(file: File) -> tuple[str, bool]:
    """The encoding, and whether it is a guess."""
    start = file.start(4096)
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding, False
    for offset, encoding in enumerate(("utf-16-be", "utf-16-le")):
        if start[offset::2].count(0) > max(len(start) / 4, 4 * start[1 - offset :: 2].count(0)):
            return encoding, False
    if len(re.findall(rb"[\x00-\x08\x0e-\x19]", start)) > len(start) / 20:
        raise InputError(
            f"{file.name!r} is not a table of text. Use CSV, TSV, Excel (.xlsx), NPZ, MATLAB, "
            "or a folder or zip of images or IDX files."
        )
    decoder = codecs.getincrementaldecoder("utf-8")()
    with file.open() as stream:
        while chunk := stream.read(1 << 20):
            try:
                decoder.decode(chunk)
            except UnicodeDecodeError:
                return _code_page(chunk), True
    return "utf-8", False


def _code_page(chunk: bytes) -> str:
    # Numbers drown the detector, so it sees only the words that are not ASCII.
    cells = dict.fromkeys(re.split(rb"[,;\t\r\n]", chunk))
    words = b" ".join(cell for cell in cells if not cell.isascii())[:10_000]
    runs = re.findall(rb"[\x80-\xff]+", words)
    if sum(len(run) for run in runs if len(run) > 2) < sum(map(len, runs)) / 3:  # accents in Latin words
        with suppress(UnicodeDecodeError):
            words.decode("cp1252")
            return "cp1252"
    best = from_bytes(words, cp_isolation=_WINDOWS_PAGES).best()
    return best.encoding if best else "latin-1"


def _lines(file: File, encoding: str) -> Generator[str]:
    with file.open() as stream:
        text = io.TextIOWrapper(stream, encoding=encoding)
        try:
            while line := text.readline(_LONGEST_LINE):
                if len(line) == _LONGEST_LINE:
                    limits.check_size(file.name, 1, _LONGEST_LINE)
                yield line.lstrip("\ufeff")
        except UnicodeError as error:
            raise InputError(
                f"{file.name!r} is not {encoding} text throughout. "
                "Save it as UTF-8, or set the encoding (--encoding)."
            ) from error


def _has_content(line: str) -> bool:
    return bool(line.lstrip(_FILLER)) and not line.startswith("```")


def _check_size(file: File, encoding: str, n_columns: int) -> None:
    """Count the rows before any is kept. Room is left for a header, a label and an id."""
    with closing(_lines(file, encoding)) as lines:
        for n_rows, _ in enumerate(filter(_has_content, lines)):
            if n_rows % 1000 == 0:
                limits.check_size(file.name, n_rows - HEAD_ROWS, max(1, n_columns - 2))


def _reader(lines: Iterable[str], delimiter: str, strict: bool) -> Any:
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _split(lines: list[str], delimiter: str) -> list[list[str]]:
    try:
        return list(_reader(lines, delimiter, strict=False))
    except csv.Error:
        return []


def _width(rows: list[list[str]]) -> int:
    return median_low([len(row) for row in rows[len(rows) // 2 :]] or [0])


def _delimiter(head: list[str], name: str) -> str:
    """The delimiter that cuts the lines into the largest share of numbers. Spaces are the last resort."""
    if head and (stated := re.match(r'"?sep=(.)', head[0])) and stated[1] in DELIMITERS.values():
        return stated[1]
    shares: dict[str, float] = {}
    for delimiter in DELIMITERS.values():
        rows = _split(head, delimiter)
        if _width(rows) > 1 and (delimiter != " " or not any(shares.values())):
            cells = [cell for row in rows[-10:] for cell in row[:200] if cell.strip()]
            shares[delimiter] = sum(map(is_number, cells)) / max(1, len(cells))
    if head and not shares and _width(_split(head, ",")) and not any('"' in line for line in head):
        raise InputError(
            f"{name!r} has a single column. It needs a label and features, "
            "separated by commas, semicolons or tabs."
        )
    return max(shares, key=lambda delimiter: shares[delimiter], default=",")


def _rows(lines: Iterable[str], delimiter: str, name: str) -> Iterator[Row]:
    wanted = (line if _has_content(line) or '"' in line else "" for line in lines)
    reader = _reader(wanted, delimiter, strict=True)
    number = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)) and not (number == 1 and cells[0].startswith("sep=")):
                yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{name!r}, row {number}: a quotation mark is not closed, or text follows it. Fix that row."
        ) from error
