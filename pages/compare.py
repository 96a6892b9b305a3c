"""Compare: saved runs side by side."""

import streamlit as st

from rbmcore.ui import session
from rbmcore.ui.shell import enter
from rbmcore.ui.tuning import shelf, side_by_side
from rbmcore.ui.tuning.downloads import export_button
from rbmcore.ui.tuning.one_run import epoch_slider
from rbmcore.viz import comparison
from rbmcore.viz.exports.menu import comparison_menu

enter(__file__)

runs, _ = shelf.saved_runs()
with st.sidebar:
    chosen = side_by_side.choose(runs) if runs else []

if not runs:
    st.header("Compare", anchor=False)
    shelf.invitation("Train two runs, or one and a branch of it, and see them side by side here.")
elif not chosen:
    st.info("Tick the runs to compare, on the left.", icon=":material/checklist:")
else:
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        metric = st.selectbox(
            "Curve",
            comparison.metrics_of(chosen),
            format_func=comparison.METRICS.__getitem__,
            label_visibility="collapsed",
            width=300,
        )
        over_seeds = st.toggle("Mean over seeds", True, help="Join the runs that differ only in their seed.")
        st.space("stretch")
        exports = st.container(width="content")
    if len(runs) == 1:
        st.caption("This is your only run. Branch it on the Runs page, or train another in the lab.")
    groups = comparison.group_runs(chosen, over_seeds)
    left, right = st.columns([1.1, 1], gap="medium")
    with left:
        side_by_side.curves(groups, metric)
    with right:
        side_by_side.tables(groups)
    epochs = comparison.common_epochs([group.runs[0] for group in groups])
    epoch = epoch_slider("Filters at epoch", epochs, {}, "compare.epoch")
    side_by_side.mosaics(groups, epoch)
    with exports:
        export_button(comparison_menu(session.store(), groups, metric, epoch), "comparison")
