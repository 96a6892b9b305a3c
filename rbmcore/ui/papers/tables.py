"""A results table whose cells are buttons, and what a cell shows when it is clicked."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from rbmcore.data.catalogue import CATALOGUE
from rbmcore.experiments.reproduction.experiment import Experiment, Job, ResultsTable
from rbmcore.experiments.reproduction.results import Record
from rbmcore.experiments.reproduction.scores import CellScore, Records, format_number, grid, runs_of
from rbmcore.training.presets import resolve
from rbmcore.training.settings import Settings
from rbmcore.ui import session
from rbmcore.ui.catalogue import download_panel
from rbmcore.ui.datasets import open_data
from rbmcore.ui.markup import heading_html
from rbmcore.ui.text import guarded, plain


def _label(score: CellScore) -> str:
    mean, _, spread = score.ours.partition(" ")
    ours = f":gray[*{score.ours}*]" if score.mean is None else f"**{mean}** {spread}"
    return ours + (f" :orange[({score.published})]" if score.published else "")


def show_table(experiment: Experiment, table: ResultsTable, records: Records) -> None:
    columns, rows = grid(table, records)
    widths = [max(map(len, rows)) + 2]
    for number, name in enumerate(columns):
        scores = [score for row in rows.values() if (score := row[number])]
        widths.append(max(len(name), *(len(f"{score.ours} ({score.published})") for score in scores)) + 2)
    st.html(heading_html(table.title, table.about))
    with st.container(key=f"results-{experiment.tables.index(table)}", gap=None):
        for place, name in zip(st.columns(widths, gap=None, wrap=False), ["", *columns], strict=True):
            place.caption(plain(name))
        for row, row_scores in rows.items():
            head, *places = st.columns(widths, gap=None, vertical_alignment="center", wrap=False)
            head.markdown(plain(row))
            for place, score in zip(places, row_scores, strict=True):
                if score is None:
                    continue
                key = f"{table.title}/{row}/{score.cell.column}"
                if score.cell.job is None:
                    place.markdown(f":orange[({score.published})] :gray[*cited*]")
                elif place.button(_label(score), key, type="tertiary", wrap=True):
                    _details(experiment.job(score.cell.job), score, runs_of(score.cell.job, records))


def _runs_table(score: CellScore, runs: list[Record]) -> None:
    rows = {
        f"seed {run.seed}": {
            "Result": format_number(score.cell, score.by_seed[run.seed])
            if run.seed in score.by_seed
            else "failed",
            "Training": f"{run.seconds:.1f} s",
            "Machine": plain(run.machine),
            "Commit": plain(run.commit),
        }
        for run in runs
    }
    st.table(pd.DataFrame.from_dict(rows, orient="index"))
    for run in runs:
        if failure := run.values.get("failure"):
            st.warning(plain(f"Seed {run.seed}: {failure}"))
    settings = runs[0].values.get("chosen", runs[0].settings)
    values = (f"{name} {value}" for name, value in settings.items() if name != "seed")
    st.caption(plain(" · ".join(values)))


def _settings(job: Job, runs: list[Record]) -> Settings:
    """The settings of the cell's first run, or the job's own if it has not been run."""
    if runs:
        return Settings(job.method).changed(runs[0].settings)
    return resolve(open_data(job.dataset), job.method, job.preset, **job.overrides, seed=job.seeds[0])


@st.dialog("Behind this figure", width="medium")
def _details(job: Job, score: CellScore, runs: list[Record]) -> None:
    with guarded():
        cell, entry = score.cell, CATALOGUE[job.dataset]
        st.markdown(f"**{plain(cell.row)}**, {plain(cell.column)}, on {plain(entry.title)}: {_label(score)}")
        if runs:
            _runs_table(score, runs)
        if runs and runs[0].quick:
            job = replace(job, overrides={**job.overrides, **(job.quick or {})})
        st.code(job.command(runs[0].seed if runs else job.seeds[0]), language="bash", wrap_lines=True)
        if job.rival:
            return
        if not entry.is_available():
            st.markdown("To open it in the lab, download its data first.")
            download_panel(entry)
        elif st.button("Open in the lab", f"open {job.key}", type="primary", icon=":material/science:"):
            session.start_in_lab(job.dataset, _settings(job, runs))
