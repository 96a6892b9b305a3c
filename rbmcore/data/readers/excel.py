"""The sheet of an Excel workbook that holds a table."""

import io
import re
import warnings

import pandas as pd

from rbmcore.data.preprocessing import Preprocessing
from rbmcore.data.readers import limits
from rbmcore.data.readers.files import File, reading
from rbmcore.data.readers.header import HEAD_ROWS, find_start
from rbmcore.data.readers.names import listed, quoted
from rbmcore.data.readers.numbers import is_number
from rbmcore.data.readers.options import ReadOptions
from rbmcore.data.readers.table import RawTable, from_frame
from rbmcore.errors import InputError

UNSAVED = "#UNSAVED!"
"""The placeholder for a cell whose formula has no saved value."""
_UNSAVED_CELL = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[^>]*(/>|>[^<]*</f>)(<v ?/>|<v></v>)?</c>')
_FILLED_ROW = re.compile(rb"</c>(?:<c [^>]*/>)*</row>")


def read_excel(
    name: str, content: bytes, members: list[File], options: ReadOptions, fitted: Preprocessing | None
) -> RawTable:
    sheets = [member for member in members if "worksheets/sheet" in member.name and member.suffix == ".xml"]
    for sheet in sheets if len(sheets) == 1 or not options.sheet else ():
        _check_size(name, sheet.read())
    with (
        reading(name, "If it is a damaged workbook, save it again as .xlsx"),
        warnings.catch_warnings(action="ignore", category=UserWarning),  # about unsaved styles
        pd.ExcelFile(io.BytesIO(content), engine="openpyxl") as book,
    ):
        heads = {each.title: _cells(book, each.title, 2 * HEAD_ROWS) for each in book.book.worksheets}
        title = _chosen(name, book, heads, None if fitted and len(heads) == 1 else options.sheet)
        n_rows = min(limits.MAX_ROWS, limits.MAX_VALUES // max(1, heads[title].shape[1] - 2)) + 2 * HEAD_ROWS
        frame = _cells(book, title, n_rows)
        if any(_UNSAVED_CELL.search(each.read()) for each in sheets):
            with pd.ExcelFile(io.BytesIO(content), "openpyxl", engine_kwargs={"data_only": False}) as unsaved:
                formulas = _cells(unsaved, title, n_rows)
            frame = frame.reindex_like(formulas).astype(object).fillna("")
            frame = frame.mask((frame == "") & (formulas != ""), UNSAVED)
    head = {at + 1: list(map(str, cells)) for at, cells in frame[:HEAD_ROWS].iterrows()}
    start = find_start(name, head, options.header_row, fitted)
    frame, beyond = frame.iloc[start.first_row :, : start.width], frame.iloc[start.first_row :, start.width :]
    limits.check_table(name, *frame.shape)
    if len(rows := beyond.index[(beyond != "").any(axis=1)]):
        raise InputError(f"{name!r}, row {rows[0] + 1}: it has a value beyond the last column. Delete it.")
    notes = start.notes + [f"The sheet {quoted(title)} was read."] * (len(heads) > 1)
    frame.columns = start.header or frame.columns
    table = from_frame(name, frame.infer_objects(), options.decimal, fitted, None, frame.index + 1)
    return table.noting(notes, skipped_rows=start.skipped_rows)


def _check_size(name: str, xml: bytes) -> None:
    """Count the filled rows and cells without parsing them. A sheet's stated size includes empty cells."""
    n_rows = len(_FILLED_ROW.findall(xml))
    limits.check_table(name, n_rows - 1, xml.count(b"</c>") // max(1, n_rows))


def _cells(book: pd.ExcelFile, title: str, n_rows: int) -> pd.DataFrame:
    """A sheet's rows that are not empty. pandas gives NaN for an error, such as a division by zero."""
    frame = pd.read_excel(book, title, header=None, dtype=object, na_filter=False, nrows=n_rows)
    frame = frame.where(frame.notna(), "#N/A")
    return frame.loc[[any(str(cell).strip() for cell in row) for row in frame.to_numpy()]]


def _chosen(name: str, book: pd.ExcelFile, heads: dict[str, pd.DataFrame], wanted: str | None) -> str:
    if wanted:
        known = {str(at): title for at, title in enumerate(heads, 1)} | {t.casefold(): t for t in heads}
        if wanted.casefold() not in known:
            raise InputError(
                f"{name!r} has no sheet {quoted(wanted)}. Choose from {listed(list(heads), 10)}."
            )
        return known[wanted.casefold()]
    shown = [title for title in heads if book.book[title].sheet_state == "visible"]
    wide = {title: [row for row in heads[title].astype(str).to_numpy() if any(row[1:])] for title in shown}
    titles = [title for title in shown if sum(any(map(is_number, row)) for row in wide[title]) >= 4]
    if len(titles := titles or [title for title in shown if len(wide[title]) >= 4]) > 1:
        raise InputError(f"{name!r} has tables in the sheets {listed(titles)}. Choose one (--sheet).")
    return titles[0] if titles else max(shown, key=lambda title: len(wide[title]))
