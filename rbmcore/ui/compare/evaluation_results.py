"""An evaluation's results, filling in as its process records them."""

from html import escape
from pathlib import Path

import streamlit as st

from rbmcore.errors import InputError
from rbmcore.experiments.evaluation.plan import TITLES
from rbmcore.experiments.evaluation.report import baseline, report_of
from rbmcore.experiments.evaluation.stored import Evaluation
from rbmcore.experiments.evaluation.time_left import seconds_left
from rbmcore.experiments.sweeps.cost import duration
from rbmcore.experiments.workers import local_cores
from rbmcore.paths import asset
from rbmcore.ui import plots
from rbmcore.ui.choices import linked
from rbmcore.ui.downloads import export_button
from rbmcore.ui.experiments import progress
from rbmcore.ui.markup import heading_html
from rbmcore.ui.widgets import controlled
from rbmcore.viz import evaluation as views
from rbmcore.viz.evaluation import Report
from rbmcore.viz.exports.evaluation import evaluation_menu

ROW_PIXELS, AXIS_PIXELS, CURVE_PIXELS = 24, 60, 250


@st.cache_resource(max_entries=2, scope="session", show_spinner=False)
def _open(folder: Path) -> Evaluation:
    """Cached between refreshes, so that its study reads only the new fits."""
    return Evaluation(folder)


def _choose_baseline(evaluation: Evaluation) -> str:
    plan = evaluation.plan
    against, choose = linked("compare", "against", [baseline(plan), *plan.methods])
    controlled(
        st.selectbox,
        f"compare.against.{evaluation.id}",
        against,
        choose,
        label="Differences from",
        options=plan.methods,
        format_func=lambda name: f"vs {TITLES[name]}",
        label_visibility="collapsed",
        width=220,
    )
    return against


def _table_html(report: Report) -> str:
    header, rows = views.text_table(report)

    def line(tag: str, cells: list[str]) -> str:
        return "".join(
            f'<{tag} class="{"words" * (name in views.WORD_COLUMNS)}">{escape(cell)}</{tag}>'
            for name, cell in zip(header, cells, strict=True)
        )

    body = "".join(
        f'<tr class="{"first" * (before[0] != row[0])}">{line("td", row)}</tr>'
        for before, row in zip([header, *rows], rows, strict=False)
    )
    return f'<div class="scores"><table><tr>{line("th", header)}</tr>{body}</table></div>'


def _charts(report: Report) -> None:
    scores, differences = views.score_whiskers(report), views.difference_whiskers(report)
    height = ROW_PIXELS * len(scores) + AXIS_PIXELS
    if len(views.budgets(report)) > 1:
        height = max(ROW_PIXELS * len(differences) + AXIS_PIXELS, CURVE_PIXELS)
    left, right = st.columns(2, gap="medium")
    if scores:
        with left:
            plots.chart(views.score_chart(report), "evaluation.scores", height)
    if differences:
        with right:
            plots.chart(views.difference_chart(report), "evaluation.differences", height)


def _results(evaluation: Evaluation, against: str, running: bool) -> None:
    report = report_of(evaluation, against)
    done, total = len(report["fits"]), evaluation.plan.n_trials
    if running or done < total:
        activity = "Cancelling" if running and evaluation.is_cancelled else report["status"].capitalize()
        activity += ". The results below are not final" * bool(done)
        workers = st.session_state.get(f"workers.{evaluation.id}", local_cores())
        if running and (left := seconds_left(evaluation.plan, evaluation.results(), workers)):
            activity += f". About {duration(left)} left"
        st.html(f'<div class="status">{progress.progress_html(done, total, "fits", activity)}</div>')
    if not done:
        waiting = "The first fit is training. Results appear here as they finish."
        st.info(waiting if running else "No fit has finished. Press Resume.", icon=":material/hourglass_top:")
        return
    _charts(report)
    verdicts = "".join(f"<li>{escape(sentence)}</li>" for sentence in report["verdicts"])
    notes = "".join(
        f"<p><b>{escape(heading)}.</b> {escape(text)}</p>"
        for heading, text in report["notes"].items()
        if heading != "Unfinished"
    )
    st.html(f'<div class="evaluation"><ul>{verdicts}</ul>{_table_html(report)}{notes}</div>')


def show_results(folder: Path) -> None:
    evaluation = _open(folder)
    running, plan = evaluation.is_running, evaluation.plan
    try:
        n_finished = len(evaluation.results())
    except InputError:
        progress.delete_button(Evaluation, folder, evaluation.title)
        raise
    st.html(asset("evaluation.css"))
    with st.container(horizontal=True, vertical_alignment="center"):  # outside the part that refreshes
        about = f"{plan.repeats} repeat{'s' * (plan.repeats > 1)} of {evaluation.data_note.name}"
        st.html(heading_html(evaluation.title, about))
        against = _choose_baseline(evaluation) if len(plan.methods) > 1 else plan.methods[0]
        progress.cancel_or_resume(evaluation, running, n_finished)
        if not running:
            if n_finished:
                export_button(evaluation_menu(report_of(evaluation, against)), evaluation.title)
            progress.delete_button(Evaluation, folder, evaluation.title)
    progress.follow(evaluation, running, lambda: _results(evaluation, against, running))
