"""An upload as the model will see it."""

from html import escape

import numpy as np
import pandas as pd
import streamlit as st

from rbmcore.data.dataset import Dataset
from rbmcore.data.preparation.summary import class_counts, detected
from rbmcore.data.readers.table import RawTable
from rbmcore.ui.markup import heading_html, picture
from rbmcore.ui.text import plain
from rbmcore.ui.your_data.draft import on_page
from rbmcore.viz.mosaic import Mosaic, mosaic, tile_aspect

MAX_CLASSES, MAX_STRIPS, MAX_COLUMNS, FIRST_ROWS = 10, 30, 40, 5


def _samples(data: Dataset) -> Mosaic:
    """The first training rows of the first classes. Where a class runs out of images, the rest is blank."""
    members = [np.flatnonzero(data.y_train == code) for code in range(min(data.n_classes, MAX_CLASSES))]
    if aspect := tile_aspect(data):
        each = max(1, min(round(max(8, 1.7 * len(members)) / aspect), max(map(len, members))))
    else:
        each = min(MAX_STRIPS // len(members), *map(len, members))
    rows = np.full((len(members), each, data.n_features), np.nan, np.float32)
    for code, found in enumerate(members):
        rows[code, : len(found)] = data.x_train[found[:each]]
    labels = data.class_names[: len(members)]
    return mosaic(rows.reshape(-1, data.n_features), data, each, signed=False, labels=labels)


def _counts_html(data: Dataset) -> str:
    counts = class_counts(data)
    most = max(train + test for _, train, test in counts)
    lines = "".join(
        f'<bdi title="{escape(name)}">{escape(name)}</bdi><div><i style="width:{train / most:.1%}"></i>'
        f'<i style="width:{test / most:.1%}"></i></div><span>{train:,} + {test:,}</span>'
        for name, train, test in counts
    )
    return f'<div class="class-counts">{lines}</div>'


def headline(data: Dataset) -> str:
    facts = detected(data)
    return f"{data.n_classes:,} classes, {facts['features']} features. Rows: {facts['rows']}."


def show(data: Dataset) -> None:
    samples, counts = st.columns([3, 2], gap="medium")
    with samples:
        some = f" of the first {MAX_CLASSES} classes" if data.n_classes > MAX_CLASSES else ""
        if data.image_shape:
            hint = "Check that they are upright and in the right class."
        else:
            hint = "A strip a row, after scaling. Look for columns that differ by class."
        st.html(heading_html(f"Samples{some}", hint))
        picture(_samples(data), "Training samples, grouped by class", height="290px")
    with counts:
        st.html(heading_html("Rows in each class", "Training + test.") + _counts_html(data))
    if notes := data.preprocessing.notes:
        st.info("  \n".join(plain(on_page(note)) for note in notes), icon=":material/info:")


def first_rows(table: RawTable) -> None:
    places = list(range(len(table.columns)))
    is_cut = len(places) > MAX_COLUMNS
    places = places[: MAX_COLUMNS - 3] + places[-3:] if is_cut else places
    hint = f"{MAX_COLUMNS} of {len(table.columns):,} columns, " * is_cut + "with the file's row numbers."
    st.html(heading_html("The first rows", hint.capitalize()))
    named = table.numbers.iloc[:FIRST_ROWS, places]
    st.dataframe(pd.DataFrame(table.spell(places, FIRST_ROWS).to_numpy(), named.index, named.columns))
