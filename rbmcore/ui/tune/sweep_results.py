"""A sweep's results, filling in as its process records them."""

from pathlib import Path

import streamlit as st

from rbmcore.experiments.sweeps.sweep import Sweep
from rbmcore.experiments.sweeps.trials import (
    COMPLETE,
    Trial,
    best_trial,
    importances,
    ranked,
    trial_table,
)
from rbmcore.training.additions import additions_note
from rbmcore.training.monitor import SCORED_ROWS
from rbmcore.ui import panels
from rbmcore.ui.downloads import export_button
from rbmcore.ui.experiments import progress
from rbmcore.ui.markup import heading_html
from rbmcore.ui.runs import run_list
from rbmcore.ui.text import guarded
from rbmcore.ui.tune import one_trial, trial_picking
from rbmcore.viz import sweep_charts
from rbmcore.viz.exports.figures import FIGURE_FORMATS, curves_figure
from rbmcore.viz.exports.menu import Export
from rbmcore.viz.exports.tables import to_csv


@st.cache_resource(max_entries=2, scope="session", show_spinner=False)
def open_sweep(folder: Path) -> Sweep:
    """Kept between ticks, as its study then reads only the new trials. It and its data go with the tab."""
    return Sweep(folder)


@st.cache_data(max_entries=16, hash_funcs={Sweep: lambda sweep: sweep.id}, show_spinner=False)
def _importances(sweep: Sweep, n_trials: int) -> dict[str, float]:
    return importances(sweep.plan, sweep.trials()[:n_trials])


def caption(sweep: Sweep, running: bool) -> str:
    trials = f"{sweep.plan.n_trials} trials" if sweep.plan.n_trials > 1 else "1 trial"
    return f"{trials} · {'running' if running else run_list.when(sweep.created)}"


def _menu(sweep: Sweep) -> dict[str, Export]:
    def curves(ending: str) -> bytes:
        trials = ranked(sweep.trials())
        lines = sweep_charts.learning_curves(sweep.plan, trials, trials[0])
        return curves_figure([(f"Accuracy, up to {SCORED_ROWS:,} held-out rows (%)", lines)], ending)

    return {
        "trials": Export("Trials", ("csv",), lambda _: to_csv(trial_table(sweep.plan, sweep.trials()))),
        "curves": Export("Best trials' curves", FIGURE_FORMATS, curves),
    }


def _controls(sweep: Sweep, running: bool, n_finished: int) -> None:
    """Outside the fragment that ticks, where a click could get lost."""
    with st.container(horizontal=True, vertical_alignment="center"):
        plan = sweep.plan
        search = "TPE" if plan.search == "tpe" else "Grid"
        about = f"{search} on {sweep.data_note.name}: " + "; ".join(f"{a.label} {a.text}" for a in plan.axes)
        st.html(heading_html(sweep.title, about if len(about) < 130 else f"{about[:128]}…"))
        progress.cancel_or_resume(sweep, running, n_finished)
        if running:
            return
        one_trial.link_to_scored_run(sweep)
        if n_finished:
            export_button(_menu(sweep), sweep.title)
        delete_button(sweep.folder, sweep.title)


def delete_button(folder: Path, title: str) -> None:
    progress.delete_button(Sweep, folder, title, "Runs that you opened from it stay.")


def _status(sweep: Sweep, trials: list[Trial], running: bool) -> None:
    total, best, choice = sweep.plan.n_trials, best_trial(trials), sweep.choice
    activity = sweep.status(len(trials)).capitalize()
    if running and sweep.is_cancelled:
        activity = "Cancelling"
    elif running and (len(trials) >= total or st.session_state.get(f"choosing.{sweep.id}")):
        activity = "Scoring the chosen trial" if st.session_state.get(f"choosing.{sweep.id}") else "Finishing"
    for state in sorted({trial.state for trial in trials} - {COMPLETE}):
        activity += f", {sum(trial.state == state for trial in trials)} {state}"
    metric = sweep.plan.metric
    label = f"Best, trial {best.number}" if best else "Best"
    cells = panels.figure(label, best.score if best else None, text=metric.text)
    label = f"Test, trial {choice['trial']}" if choice else "Test, once chosen"
    tested = choice.get("test_score", choice["test_accuracy"]) if choice else None  # released ones lack it
    cells += panels.figure(label, tested, "apart", metric.text)
    bar = progress.progress_html(len(trials), total, "trials", activity)
    note = panels.note_html(additions_note(sweep.plan.additions))
    st.html(f'<div class="status">{bar}{cells}</div>{note}')


def _results(sweep: Sweep, running: bool) -> None:
    plan, trials = sweep.plan, sweep.trials()
    _status(sweep, trials, running)
    if not trials:
        waiting = "The first trial is training. Results appear here as they finish."
        st.info(
            waiting if running else "No trial has finished. Press Resume.", icon=":material/hourglass_top:"
        )
        return
    selected, pick = trial_picking.selected(sweep, trials)
    left, right = st.columns([1.3, 1], gap="medium")
    with left:
        trial_picking.overview(sweep, trials, selected, pick)
        if len(plan.axes) > 2:
            step = max(len(trials) // 10, 1) if running else 1  # a forest is too slow to grow at every tick
            shares = _importances(sweep, len(trials) - len(trials) % 2 ** (step.bit_length() - 1))
            panels.chart(sweep_charts.importance_chart(plan, shares), "importances", 40 * len(plan.axes))
        curves = sweep_charts.learning_curves(plan, trials, selected)
        panels.chart(sweep_charts.learning_chart(plan, curves), "learning", 215)
    with right:
        with guarded():
            one_trial.show_trial(sweep, selected, running)
        trial_picking.table(sweep, trials, selected, pick)


def show_results(sweep: Sweep) -> None:
    running = sweep.is_running
    if not running:
        st.session_state.pop(f"choosing.{sweep.id}", None)
    _controls(sweep, running, len(sweep.trials()))
    progress.follow(sweep, running, lambda: _results(sweep, running))
