"""Tune: sweep settings, and watch the results fill in."""

import streamlit as st

from rbmcore.errors import InputError
from rbmcore.experiments.sweeps.sweep import scan_sweeps, sweeps_folder
from rbmcore.ui.experiments.draft import FORM_PREFIX
from rbmcore.ui.run_picker import label_of, linked_name, pick_one
from rbmcore.ui.shell import enter
from rbmcore.ui.text import plain
from rbmcore.ui.tune import sweep_form, sweep_results
from rbmcore.ui.tune.trial_picking import TRIAL_KEY
from rbmcore.ui.visitor import visitor_home

enter(__file__)

NEW = "new"
sweeps, problems = scan_sweeps(visitor_home())
running = [sweep.id for sweep in sweeps if sweep.is_running]
labels = {NEW: ":material/add: New sweep"} | {sweep.id: label_of(sweep.title, sweep.id) for sweep in sweeps}
shown, link = linked_name("tune", "sweep", running[0] if running else NEW)


def open_sweep(sweep_id: str) -> None:
    for key in [key for key in st.query_params if key == TRIAL_KEY or key.startswith(FORM_PREFIX)]:
        del st.query_params[key]
    link(sweep_id)


with st.sidebar:
    captions = ["", *(sweep_results.caption(sweep, sweep.id in running) for sweep in sweeps)]
    pick_one("Sweeps", labels, captions, shown, open_sweep)
    for sweep_id, problem in problems.items():
        st.warning(plain(problem))
        sweep_results.delete_button(sweeps_folder(visitor_home()) / sweep_id, sweep_id)

if shown == NEW:
    sweep_form.show_form(open_sweep)
elif shown not in labels:
    st.header("Tune", anchor=False)
    st.info(
        "That sweep was deleted, or is someone else's. Pick another on the left, or a new one.",
        icon=":material/delete:",
    )
else:
    sweep = sweep_results.open_sweep(sweeps_folder(visitor_home()) / shown)
    try:
        sweep.trials()
    except InputError:
        sweep_results.delete_button(sweep.folder, sweep.title)
        raise
    sweep_results.show_results(sweep)
