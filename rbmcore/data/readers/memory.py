"""New rows that are Python objects: a DataFrame, a Series, dicts, lists, an array, or PIL images."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from rbmcore.data.preprocessing import Preprocessing
from rbmcore.data.readers.arrays import unlabelled_table
from rbmcore.data.readers.images import image_table
from rbmcore.data.readers.options import ReadOptions
from rbmcore.data.readers.table import RawTable, from_frame
from rbmcore.errors import InputError

NAME = "the new rows"


def read_object(source: Any, options: ReadOptions, fitted: Preprocessing) -> RawTable:
    items = source if isinstance(source, list | tuple) else [source]
    if items and all(isinstance(item, Image.Image) for item in items):
        return image_table(NAME, items, fitted, [])
    try:
        rows = _frame_or_array(source, fitted)
    except (TypeError, ValueError) as error:
        advice = "Pass a path, a DataFrame, an array, or rows of equal length"
        raise InputError(f"The new rows are not a table. {advice}.") from error
    if not rows.size:
        raise InputError("There are no new rows. Pass one at least.")
    if isinstance(rows, np.ndarray):
        return unlabelled_table(NAME, [rows], fitted)
    if set(rows.index.names) & set(fitted.features) - set(rows.columns):
        rows = rows.reset_index()
    table = from_frame(NAME, rows, options.decimal, fitted, delimiter=None)
    if not isinstance(source, pd.DataFrame | pd.Series):
        return table
    return replace(table, ids=pd.Series(list(rows.index), name=rows.index.name or "index"))


def _frame_or_array(source: Any, fitted: Preprocessing) -> Any:
    if isinstance(source, pd.Series):  # a row, unless the model has a single column and this is it
        names = fitted.features or range(fitted.n_features)
        is_column = len(names) == 1 and not (source.index.dtype.kind == "O" and names[0] in source)
        return source.to_frame() if is_column else source.to_frame().T.infer_objects()
    if isinstance(source, Mapping):
        return pd.DataFrame(dict(source) if any(map(np.ndim, source.values())) else [source])
    if isinstance(source, pd.DataFrame) or (
        isinstance(source, list | tuple) and source and isinstance(source[0], Mapping)
    ):
        return pd.DataFrame(source)
    array = source.toarray() if hasattr(source, "toarray") else np.asarray(source)
    if not array.ndim:
        raise TypeError
    if array.dtype.kind in "biuf":
        return array
    return pd.DataFrame(array if array.dtype.names else np.atleast_2d(np.asarray(source, object)))
