"""A file of new rows, dropped on a saved run's model."""

import streamlit as st

from rbmcore.store import SavedRun
from rbmcore.store.trained_model import TrainedModel
from rbmcore.ui import session
from rbmcore.ui.predict import answers
from rbmcore.ui.text import guarded, plain
from rbmcore.ui.working import working


@st.dialog("Try new rows", width="large")
def dialog(saved: SavedRun, epoch: float) -> None:
    files = answers.rows_box(f"new_rows.{saved.id}", "A table, or images")
    st.caption(
        plain(f"Answered by {saved.title} at epoch {epoch:.4g}. Labels are not needed, and nothing is kept.")
    )
    if files:
        with guarded():
            with working("Opening the run"):
                model = TrainedModel.of(session.store().load(saved.id, epoch))
            answers.show(model, files, "new_rows")
