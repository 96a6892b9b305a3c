"""A file of new rows, dropped on a saved run's model."""

import streamlit as st

from rbmcore.errors import InputError
from rbmcore.store import SavedRun
from rbmcore.store.trained_model import TrainedModel
from rbmcore.ui import session
from rbmcore.ui.downloads import export_rows
from rbmcore.ui.text import guarded, plain
from rbmcore.ui.upload_box import upload_box
from rbmcore.ui.working import working
from rbmcore.ui.your_data.draft import on_page
from rbmcore.ui.your_data.form import new_row_options
from rbmcore.viz.exports.menu import answers_menu

SHOWN_ROWS = 1000


@st.dialog("Try new rows", width="large")
def dialog(saved: SavedRun, epoch: float) -> None:
    about = (
        "Raw rows or images, in any format that Your data takes. Labels are not needed, and nothing is kept."
    )
    upload = upload_box("A file, or a zip of images", f"new_rows.{saved.id}")
    if upload is None:
        st.caption(about)
        return
    with guarded(), st.spinner("Reading"), working("Classifying"):
        model = TrainedModel.of(session.store().load(saved.id, epoch))
        options = new_row_options(f"new_rows.{upload.file_id}", "fill" in model.preprocessor.table)
        try:
            rows = model.preprocessor.read(upload, **options)
        except InputError as error:
            raise InputError(on_page(str(error))) from error
        table = model.prediction_table(rows)
        for note in rows.notes:
            st.info(plain(on_page(note)))
        shown = f" The first {SHOWN_ROWS:,} are shown." * (len(table) > SHOWN_ROWS)
        st.caption(plain(f"{len(table):,} rows, answered by {saved.title} at epoch {epoch:.4g}.{shown}"))
        odds = {name: st.column_config.NumberColumn(format="%.3f") for name in table.columns[2:]}
        st.dataframe(table[:SHOWN_ROWS], hide_index=True, height=280, column_config=odds)
        export_rows(answers_menu(model, rows), upload.name.rpartition(".")[0])
