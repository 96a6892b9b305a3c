"""Tune: sweep settings, and watch the results fill in."""

import streamlit as st

from rbmcore.errors import InputError
from rbmcore.experiments.sweeps.sweep import scan_sweeps, sweeps_folder
from rbmcore.ui.shell import enter
from rbmcore.ui.text import plain
from rbmcore.ui.tuning import sweep_form, sweep_results
from rbmcore.ui.tuning.sweep_control import SWEEP_KEY
from rbmcore.ui.visitor import visitor_home

enter(__file__)

NEW = "new"
sweeps, problems = scan_sweeps(visitor_home())
running = [sweep.id for sweep in sweeps if sweep.is_running]
titles = {NEW: ":material/add: New sweep"}
titles |= {sweep.id: plain(sweep.title) + "\u2060" * number for number, sweep in enumerate(sweeps)}
asked = st.query_params.get(SWEEP_KEY, running[0] if running else NEW)
shown = st.session_state["tune.sweep"] = st.query_params[SWEEP_KEY] = asked if asked in titles else NEW

with st.sidebar:
    st.radio(
        "Sweeps",
        [*titles],
        format_func=titles.__getitem__,
        captions=["", *(sweep_results.caption(sweep, sweep.id in running) for sweep in sweeps)],
        key="tune.sweep",
        on_change=lambda: st.query_params.update({SWEEP_KEY: st.session_state["tune.sweep"]}),
    )
    for sweep_id, problem in problems.items():
        st.warning(plain(problem))
        sweep_results.delete_button(sweeps_folder(visitor_home()) / sweep_id)

if shown == NEW:
    sweep_form.show_form()
else:
    sweep = sweep_results.open_sweep(sweeps_folder(visitor_home()) / shown)
    try:
        sweep.trials()
    except InputError:
        sweep_results.delete_button(sweep.folder)
        raise
    sweep_results.show_results(sweep)
