"""A sweep's results, filling in as its process records them."""

from html import escape
from pathlib import Path

import streamlit as st

from rbmcore.experiments.sweeps.sweep import Sweep
from rbmcore.experiments.sweeps.trials import (
    COMPLETE,
    Trial,
    best_trial,
    describe,
    importances,
    ranked,
    trial_table,
)
from rbmcore.experiments.sweeps.verdict import standings, verdict
from rbmcore.training.additions import additions_note
from rbmcore.training.monitor import SCORED_ROWS
from rbmcore.ui import panels, plots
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
from rbmcore.viz.sweep_charts import SweepResults

OVERVIEW_PIXELS, CURVE_PIXELS = 245, 200


@st.cache_resource(max_entries=2, scope="session", show_spinner=False)
def open_sweep(folder: Path) -> Sweep:
    """Cached between refreshes, so that its study reads only the new trials. It is freed with the tab."""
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
        lines = sweep_charts.learning_curves(sweep.plan, trials, trials[0], sweep.baselines())
        return curves_figure([(f"Accuracy, up to {SCORED_ROWS:,} held-out rows (%)", lines)], ending)

    return {
        "trials": Export("Trials", ("csv",), lambda _: to_csv(trial_table(sweep.plan, sweep.trials()))),
        "curves": Export("Best trials' curves", FIGURE_FORMATS, curves),
    }


def _controls(sweep: Sweep, running: bool, n_finished: int) -> None:
    """Draw the sweep's heading and buttons.

    They are outside the refreshing fragment, which can lose a click.
    """
    with st.container(horizontal=True, vertical_alignment="center"):
        plan = sweep.plan
        search = "TPE" if plan.search == "tpe" else "Grid"
        about = f"{search} on {sweep.data_note.name}: " + "; ".join(f"{a.label} {a.text}" for a in plan.axes)
        if plan.only:
            about = f"Seeds {plan.base.seed} to {plan.base.seed + plan.seeds - 1}: "
            about += "; ".join(describe(plan, params) for params in plan.grid())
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


def _status(sweep: Sweep, trials: list[Trial], baselines: dict[str, Trial], running: bool) -> None:
    total, best, choice = sweep.plan.n_trials, best_trial(trials), sweep.choice
    activity = sweep.status(len(trials)).capitalize()
    if running and sweep.is_cancelled:
        activity = "Cancelling"
    elif running and (len(trials) >= total or st.session_state.get(f"choosing.{sweep.id}")):
        activity = (
            "Scoring the chosen trial"
            if st.session_state.get(f"choosing.{sweep.id}")
            else "Scoring the baselines"
        )
    for state in sorted({trial.state for trial in trials} - {COMPLETE}):
        activity += f", {sum(trial.state == state for trial in trials)} {state}"
    metric = sweep.plan.metric
    label = f"Best, trial {best.number}" if best else "Best"
    cells = panels.figure(label, best.score if best else None, text=metric.text)
    cells += "".join(panels.figure(title, one.score, text=metric.text) for title, one in baselines.items())
    label = f"Test, trial {choice['trial']}" if choice else "Test, once chosen"
    tested = choice.get("test_score", choice["test_accuracy"]) if choice else None  # 0.1 stored no test_score
    cells += panels.figure(label, tested, "apart", metric.text)
    bar = progress.progress_html(len(trials), total, "trials", activity)
    st.html(f'<div class="status">{bar}{cells}</div>')


def _verdict(results: SweepResults, is_final: bool) -> None:
    sentences = verdict(results.plan, results.standings, results.baselines)
    first, *others = [*map(escape, sentences)] or [""]
    note = escape(additions_note(results.plan.additions))
    so_far = "So far: " * bool(first and not is_final)
    st.html(f'<p class="verdict"><b>{so_far}{first}</b> {" ".join(others)} <small>{note}</small></p>')


def _results(sweep: Sweep, running: bool) -> None:
    plan, trials = sweep.plan, sweep.trials()
    baselines = sweep.baselines()
    _status(sweep, trials, baselines, running)
    if not trials:
        waiting = "The first trial is training. Results appear here as they finish."
        st.info(
            waiting if running else "No trial has finished. Press Resume.", icon=":material/hourglass_top:"
        )
        return
    selected, pick = trial_picking.selected(sweep, trials)
    results = SweepResults(
        plan, trials, standings(plan, trials, sweep.validation_groups), baselines, selected
    )
    _verdict(results, len(trials) >= plan.n_trials)
    left, right = st.columns([1.3, 1], gap="medium")
    with left:
        trial_picking.overview(sweep, results, pick, OVERVIEW_PIXELS)
        has_importances = len(plan.axes) > 2 and not plan.only
        curves, *beside = st.columns([1.8, 1] if has_importances else 1)
        with curves:
            plots.chart(sweep_charts.learning_chart(results), "learning", CURVE_PIXELS)
        for column in beside:
            step = max(len(trials) // 10, 1) if running else 1  # the forest is too slow for every refresh
            shares = _importances(sweep, len(trials) - len(trials) % 2 ** (step.bit_length() - 1))
            all_tie = all(map(results.standings.ties, results.standings.trials))
            with column:
                plots.chart(
                    sweep_charts.importance_chart(plan, shares, all_tie=all_tie), "importances", CURVE_PIXELS
                )
    with right:
        with guarded():
            one_trial.show_trial(sweep, selected, running)
        trial_picking.table(sweep, results, pick)


def show_results(sweep: Sweep) -> None:
    running = sweep.is_running
    if not running:
        st.session_state.pop(f"choosing.{sweep.id}", None)
    _controls(sweep, running, len(sweep.trials()))
    progress.follow(sweep, running, lambda: _results(sweep, running))
