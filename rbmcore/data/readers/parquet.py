"""Reads Parquet files. Their uncompressed size is checked before they are loaded."""

import io
from dataclasses import replace
from typing import Any

import pandas as pd

from rbmcore.data.preprocessing import Preprocessing
from rbmcore.data.readers import limits
from rbmcore.data.readers.files import reading
from rbmcore.data.readers.names import tidy
from rbmcore.data.readers.options import ReadOptions
from rbmcore.data.readers.table import RawTable, from_frame


def read_parquet(name: str, content: bytes, options: ReadOptions, fitted: Preprocessing | None) -> RawTable:
    with reading(name):
        _check_size(name, content)
        frame = pd.read_parquet(io.BytesIO(content))
        frame = frame.reset_index(drop=frame.index.names == [None], allow_duplicates=True)
        table = from_frame(name, frame, options.decimal, fitted)
    strings = [tidy(str(column)) for column, cells in frame.items() if pd.api.types.is_string_dtype(cells)]
    return replace(table, strings=strings)


def _check_size(name: str, content: bytes) -> None:
    """Refuse a file that would be too large in memory.

    The footer gives the number of values, including those in lists. It does not give the length of the text,
    since a repeated string is stored once. So the text is measured, in batches that fit in memory.
    """
    from pyarrow.parquet import ParquetFile

    stated = ParquetFile(io.BytesIO(content)).metadata
    groups = map(stated.row_group, range(stated.num_row_groups))
    chunks = [group.column(at) for group in groups for at in range(stated.num_columns)]
    width = sum(chunk.num_values for chunk in chunks) // max(1, stated.num_rows)
    limits.check_table(name, stated.num_rows, max(width, stated.num_columns))
    limits.check_unpacked_size(name, sum(chunk.total_uncompressed_size for chunk in chunks))
    if texts := [chunk for chunk in chunks if "BYTE_ARRAY" in chunk.physical_type]:
        longest, total = sum(chunk.total_uncompressed_size for chunk in texts), 0
        n_rows = max(1, min(65_536, limits.MAX_UNPACKED_BYTES // 4 // max(1, longest)))
        # Read as categories, a repeated text is not copied. pyarrow cannot read delta encodings that way.
        paths = {chunk.path_in_schema for chunk in texts}
        deltas = {chunk.path_in_schema for chunk in texts if "DELTA" in str(chunk.encodings)}
        file = ParquetFile(io.BytesIO(content), read_dictionary=list(paths - deltas))
        for batch in file.iter_batches(n_rows, columns=list(paths)):
            limits.check_unpacked_size(name, total := total + sum(map(_decoded_bytes, batch.columns)))


def _decoded_bytes(array: Any) -> int:
    """An Arrow array's size once each row has its own copy of its category."""
    from pyarrow import compute

    while hasattr(array.type, "value_field"):  # lists
        array = array.flatten()
    if not hasattr(array, "dictionary"):
        return int(array.nbytes)
    return int(compute.sum(compute.binary_length(array.dictionary).take(array.indices)).as_py() or 0)
