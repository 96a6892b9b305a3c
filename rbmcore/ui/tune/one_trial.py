"""One trial of a sweep: its filters, and what can be done with it."""

import streamlit as st
from filelock import FileLock

from rbmcore.data.dataset import Dataset
from rbmcore.experiments.sweeps import models
from rbmcore.experiments.sweeps.choice import check_choice
from rbmcore.experiments.sweeps.sweep import Sweep
from rbmcore.experiments.sweeps.trials import Trial, describe
from rbmcore.paths import page_path
from rbmcore.ui import panels, session
from rbmcore.ui.datasets import open_data
from rbmcore.ui.experiments import control
from rbmcore.ui.markup import heading_html
from rbmcore.ui.mosaic_controls import mosaic_switch
from rbmcore.ui.runs.branching import BRANCH_AT_ONCE
from rbmcore.ui.runs.run_list import RUN_PARAMETER
from rbmcore.ui.text import plain
from rbmcore.ui.working import working
from rbmcore.viz.snapshots import has_class_units, snapshot_panels


def _data(sweep: Sweep) -> Dataset:
    return sweep.data if sweep.data_note.copy else open_data(sweep.data_note.name)


def _as_run(sweep: Sweep, trial: Trial) -> str:
    with working("Saving it as a run"):
        store = session.store()
        with FileLock(sweep.folder / "keeping.lock"):  # a second click waits, and then finds the first's run
            return models.keep_trial(sweep, trial, store)


def _choose_button(sweep: Sweep, trial: Trial, running: bool, key: str) -> None:
    refused = running or trial.score is None
    with st.popover(f"Choose trial {trial.number}", icon=":material/check:", disabled=refused, key=key):
        st.markdown(
            f"Train trial {trial.number} ({plain(describe(sweep.plan, trial.params))}) again with no rows "
            "held out, and score it on the test rows.  \n"
            "A sweep allows this **once**, so that the test rows never choose a setting."
        )
        label = f"Score trial {trial.number} on the test rows"
        if st.button(label, f"{key}.confirm", type="primary", disabled=refused):
            check_choice(sweep, trial)
            st.session_state[f"choosing.{sweep.id}"] = True
            control.start(sweep, chosen=trial.number)
            st.rerun()


def show_trial(sweep: Sweep, trial: Trial, running: bool) -> None:
    """The buttons are keyed by the trial, so a click meant for one never acts on another."""
    result = f"{trial.state.capitalize()}."
    if trial.score is not None:
        result = f"{sweep.plan.metric.text(trial.score, trial.spread)}."
    title = f"Trial {trial.number}: {describe(sweep.plan, trial.params)}"
    if filters := models.trial_filters(sweep, trial):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.html(heading_html(title, f"{result} After epoch {filters.epoch:g}:"))
            show = mosaic_switch("tune", has_class_units(filters))
        items = snapshot_panels(filters, _data(sweep), 1.3 if len(filters.groups) > 1 else 2.6, show)
        panels.row([item._replace(hint="") for item in items], "max(130px, 100vh - 41rem)")
    else:
        st.html(heading_html(title, f"{result} Its filters are not kept. Opening it trains it again."))
    if trial.failure:
        st.warning(plain(trial.failure))
    key = f"{sweep.id}.{trial.number}"
    with st.container(horizontal=True):
        to_lab = st.button("Open in the lab", f"lab.{key}", icon=":material/science:", type="primary")
        to_runs = sweep.plan.base.has_epochs and st.button(
            "Branch", f"branch.{key}", icon=":material/fork_right:", help="Opens it on the Runs page."
        )
        if not sweep.choice:
            _choose_button(sweep, trial, running, f"choose.{key}")
    if to_lab:
        session.open_in_lab(_as_run(sweep, trial))
    if to_runs:
        run_id = st.session_state[BRANCH_AT_ONCE] = _as_run(sweep, trial)
        st.switch_page(page_path("runs"), query_params={RUN_PARAMETER: run_id})


def link_to_scored_run(sweep: Sweep) -> None:
    """After Choose, link to the run that was scored on the test rows, if it is still saved."""
    if (choice := sweep.choice) and (run_id := choice["run"]) and run_id in session.store():
        label = f"The scored run of trial {choice['trial']}"
        st.page_link(
            page_path("runs"), label=label, icon=":material/history:", query_params={RUN_PARAMETER: run_id}
        )
