"""A model's answers to uploaded rows, on the Predict page and in a run's Try new rows."""

from typing import Any

import pandas as pd
import streamlit as st

from rbmcore.errors import InputError
from rbmcore.paths import asset
from rbmcore.store.trained_model import TrainedModel
from rbmcore.ui.downloads import export_rows
from rbmcore.ui.markup import heading_html
from rbmcore.ui.text import guarded, plain
from rbmcore.ui.upload_box import upload_box
from rbmcore.ui.working import working
from rbmcore.ui.your_data.draft import Upload, on_page
from rbmcore.ui.your_data.form import new_row_options
from rbmcore.viz.exports.menu import answers_menu

SHOWN_ROWS, SHOWN_COLUMNS = 1000, 110
ROW_HEIGHT, ROWS_IN_VIEW = 35, 8
MARKS = {
    "unfamiliar": "The row is unlike the training rows, so trust it less. About 1 % of normal rows are too.",
    "filled": "A missing value in the row was filled with the training median or commonest category.",
}


def rows_box(key: str, label: str) -> Any:
    """Draw the upload box for one file or several images. Return its files, or None if it is empty."""
    files = upload_box(label, key, accept_multiple_files=True, help="In any format that Your data takes.")
    return files or None


def show(model: TrainedModel, files: list[Any], key: str) -> None:
    """The table of answers, with its downloads and the options for reading the file."""
    results, reading = st.container(), st.container()
    with reading:
        options = new_row_options(f"{key}.{files[0].file_id}")
    with results, guarded():
        with st.spinner("Reading"), working("Classifying"):
            try:
                rows = model.read_quietly(_upload(files), **options)
            except InputError as error:
                raise InputError(on_page(str(error))) from error
            table = (
                model.prediction_table(rows, as_text=True) if model.can_predict else model.feature_table(rows)
            )
        st.html(
            heading_html(f"{len(table):,} {'row' if len(table) == 1 else 'rows'}", _summary(model, table))
        )
        if rows.notes:
            st.info("  \n".join(plain(on_page(note)) for note in rows.notes))
        _table(table)
        menu = answers_menu(model, rows)
        if not model.can_predict:
            del menu["predictions"]
        export_rows(menu, files[0].name.rpartition(".")[0] if len(files) == 1 else "images")


def _upload(files: list[Any]) -> Upload:
    folder = "" if len(files) == 1 else "the files/"
    contents = {folder + file.name: file.getvalue() for file in files}
    if len(contents) < len(files):
        raise InputError("Two of the files have the same name. Remove or rename one.")
    return Upload(contents)


def _summary(model: TrainedModel, table: pd.DataFrame) -> str:
    if not model.can_predict:
        return "This model was saved without labels or a classifier, so these are the rows' features."
    counts = {"unfamiliar": "unlike the training rows", "filled": "with a missing value filled"}
    parts = [
        f"{table[name].sum():,} {words}."
        for name, words in counts.items()
        if name in table and table[name].any()
    ]
    return " ".join(parts + [f"The first {SHOWN_ROWS:,} are shown."] * (len(table) > SHOWN_ROWS))


def _table(table: pd.DataFrame) -> None:
    """Draw the answers. The warnings come right after the prediction, so many classes cannot hide them."""
    table = table.drop(columns="filled") if "filled" in table and not table["filled"].any() else table
    marks = [name for name in MARKS if name in table]
    order = [*table.columns[:2], *marks, *(name for name in table.columns[2:] if name not in marks)]
    columns: dict[str, Any] = {name: st.column_config.TextColumn(help=MARKS[name]) for name in marks}
    columns |= {name: st.column_config.NumberColumn(format="%.3f") for name in table.select_dtypes("float")}
    height = ROW_HEIGHT * (min(len(table), ROWS_IN_VIEW) + 1) + 8
    shown = table.iloc[:SHOWN_ROWS][order[:SHOWN_COLUMNS]]
    shown = shown.assign(**{name: shown[name].map({True: "⚠ yes", False: ""}) for name in marks})
    st.html(asset("answers.css"))
    st.container(key="answers").dataframe(
        shown, hide_index=True, height=height, row_height=ROW_HEIGHT, column_config=columns
    )
