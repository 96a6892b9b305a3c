"""Runs: go back through a saved run, branch it, and export it."""

import streamlit as st

from rbmcore.ui.shell import enter
from rbmcore.ui.tuning import one_run, shelf
from rbmcore.ui.tuning.branching import branch_dialog

enter(__file__)

runs, problems = shelf.saved_runs()
with st.sidebar:
    shelf.import_button()
    shelf.unreadable(problems)
    saved = shelf.choose(runs) if runs else None

if saved is None:
    st.header("Runs", anchor=False)
    shelf.invitation(
        "Every run is saved here as it trains, to go back through, branch and export. None is yet."
    )
else:
    # Deleting comes before the data are opened, so that it works for a run whose data are gone.
    with st.container(horizontal=True, vertical_alignment="center"):
        one_run.name_box(saved)
        buttons = st.container(horizontal=True, width="content")
        one_run.delete_button(saved)
    one_run.story(saved)
    data = shelf.data_of(saved)
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        replay = st.button("Replay", icon=":material/replay:", help="Watch the filters form, from the start.")
        epoch = one_run.epoch_slider("Epoch", [*saved.snapshots], saved.milestones, f"epoch.{saved.id}")
    with buttons:
        one_run.actions(saved, data, epoch)
    if st.session_state.pop("branch.at_once", False):
        branch_dialog(saved, epoch)
    one_run.past(saved, data, epoch, replay)
    one_run.recipes(saved, data)
