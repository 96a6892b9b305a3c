"""Runs: go back through a saved run, branch it, and export it."""

import streamlit as st

from rbmcore.ui import disk_space, session
from rbmcore.ui.experiments.repeating import repeat_runs_button
from rbmcore.ui.mosaic_controls import mosaic_switch
from rbmcore.ui.runs import one_run, run_list
from rbmcore.ui.runs.branching import BRANCH_AT_ONCE, branch_dialog
from rbmcore.ui.runs.rewinding import epoch_slider
from rbmcore.ui.shell import enter
from rbmcore.viz.snapshots import has_class_units

enter(__file__)

runs, problems = run_list.saved_runs()
with st.sidebar:
    disk_space.meter()
    saved = run_list.choose(runs, problems)

if not runs:
    st.header("Runs", anchor=False)
    run_list.invitation(
        "Every run is saved here as it trains, to go back through, branch and export. None is yet."
    )
elif saved is None:
    st.header("Runs", anchor=False)
    st.info("That run was deleted, or is someone else's. Pick another on the left.", icon=":material/delete:")
else:
    # Deleting comes before the data are opened, so that it works for a run whose data are gone.
    with st.container(key="run-actions", horizontal=True, vertical_alignment="center", gap="xsmall"):
        one_run.name_box(saved)
        buttons = st.container(horizontal=True, width="content", gap="xsmall")
        run_list.delete_button(saved.id, saved.title)
    one_run.story(saved)
    data = run_list.data_of(saved)
    replay, epoch = False, saved.epoch
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        if saved.settings.has_epochs:
            replay = st.button(
                "Replay", icon=":material/replay:", help="Watch the filters form, from the start."
            )
            finished = saved.status != "unfinished"
            epoch = epoch_slider(
                "Epoch", [*saved.snapshots], saved.milestones, f"epoch.{saved.id}", finished=finished
            )
        show = mosaic_switch("runs", has_class_units(session.store().filters(saved)))
        repeat_runs_button([saved], run_list.data_of)
    with buttons:
        one_run.actions(saved, data, epoch, show, runs)
    if st.session_state.pop(BRANCH_AT_ONCE, None) == saved.id:
        branch_dialog(saved, epoch)
    one_run.past(saved, data, epoch, replay, show)
    one_run.recipes(saved, data, epoch)
