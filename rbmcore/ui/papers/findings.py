"""What surrounds an experiment's tables: its chart, the verdicts, and the paper's figures drawn anew."""

import math
from collections.abc import Sequence

import streamlit as st

from rbmcore.data.catalogue import CATALOGUE
from rbmcore.data.dataset import Dataset
from rbmcore.experiments.reproduction.experiment import CurvesFigure, Experiment, FiltersFigure
from rbmcore.experiments.reproduction.results import Results
from rbmcore.experiments.reproduction.scores import Records, runs_of, score, verdict
from rbmcore.ui import plots
from rbmcore.ui.choices import button_row, linked
from rbmcore.ui.datasets import open_data
from rbmcore.ui.markup import heading_html, picture
from rbmcore.ui.mosaic_controls import mosaic_switch
from rbmcore.ui.text import plain
from rbmcore.viz.palette import IRRELEVANT, RELEVANT
from rbmcore.viz.papers import COLUMNS, comparison_chart, filter_mosaic, paper_curves
from rbmcore.viz.plotting import Chart
from rbmcore.viz.snapshots import reference_rows
from rbmcore.viz.units import EXCITES, UnitPainter

MARKS = {
    True: ":green[:material/check_circle:]",
    False: ":red[:material/cancel:]",
    None: ":gray[:material/help:]",
}
AXES = {"accuracy": "Test accuracy (%): right is better", "error": "Test error (%): left is better"}


def comparison(experiment: Experiment, records: Records) -> None:
    """Chart one column of the first table, together with the comparable cells of the other tables."""
    first = experiment.tables[0].cells
    cells = [cell for table in experiment.tables for cell in table.cells if cell.unit == first[0].unit]
    columns = list(dict.fromkeys(cell.column for cell in first))
    runs = {
        name: sum(len(runs_of(cell.job, records)) for cell in cells if cell.column == name)
        for name in columns
    }
    fullest_first = sorted(columns, key=lambda name: -runs[name])
    column, choose = linked(f"papers.{experiment.name}", "column", fullest_first)
    titles = {name: plain(name) for name in columns}
    button_row(f"papers.{experiment.name}.column.buttons", "Column to chart", titles, column, choose)
    others = set(columns) - {column}
    scores = [score(cell, records) for cell in cells if cell.column not in others or cell.job is None]
    rows = [(one.cell.row, one.mean, one.spread, one.cell.published) for one in scores]
    chart = Chart(
        f"Our figures and the published ones: {column}", "", comparison_chart(rows, AXES[first[0].unit])
    )
    plots.chart(chart, f"papers.{experiment.name}.chart", 110 + 27 * len(rows))


def claims(experiment: Experiment, records: Records) -> None:
    st.html(heading_html("Do the paper's claims hold?", "Judged from the results on this page."))
    for claim in experiment.claims:
        holds, words = verdict(claim, records)
        st.markdown(f"{MARKS[holds]} {plain(claim.text)} :gray[{plain(words)}]")


def _exciting_data(experiment: Experiment, mosaics: Sequence[FiltersFigure]) -> Dataset | None:
    """The mosaics' dataset, if it is downloaded and the visitor asks what excites the units."""
    dataset = experiment.job(mosaics[0].job).dataset
    if not CATALOGUE[dataset].is_available():
        st.caption(f"With {CATALOGUE[dataset].title} downloaded, these can also show what excites each unit.")
        return None
    return open_data(dataset) if mosaic_switch("papers", per_class=True) == EXCITES else None


def _filters(figure: FiltersFigure, results: Results, records: Records, data: Dataset | None) -> None:
    st.html(heading_html(figure.title, figure.about, RELEVANT if figure.relevant else IRRELEVANT))
    runs = runs_of(figure.job, records)
    filters = results.array(figure.job, runs[0].seed, figure.value) if runs else None
    if filters is None or filters.shape[1:] != (math.prod(figure.image_shape),):
        st.caption("Not run.")
    elif data:
        painter = UnitPainter(data, reference_rows(data), EXCITES)
        picture(painter.mosaic(filters.astype("float32"), COLUMNS), figure.about, height="440px")
        st.caption(f"{painter.key} They may be of any class. Not in the paper.")
    else:
        picture(filter_mosaic(filters, figure.image_shape), figure.about, height="440px")


def _curves(figure: CurvesFigure, records: Records) -> None:
    lines, absent = [], []
    for line in figure.lines:
        runs = runs_of(line.job, records)
        if runs and (points := runs[0].values.get(line.value)):
            lines.append((line.label, points, line.relevant, line.control))
        else:
            absent.append(line.label)
    if lines:
        chart = Chart(figure.title, f"{figure.axis}. {figure.about}", paper_curves(lines))
        plots.chart(chart, f"papers.{figure.title}", 320)
    else:
        st.html(heading_html(figure.title, figure.about))
    if absent:
        st.caption(plain(f"Not run: {'; '.join(absent)}."))


def figures(experiment: Experiment, results: Results, records: Records) -> None:
    """The mosaics in one row, and the curves in the next."""
    mosaics = [figure for figure in experiment.figures if isinstance(figure, FiltersFigure)]
    data = _exciting_data(experiment, mosaics) if mosaics else None
    for kind in (FiltersFigure, CurvesFigure):
        chosen = [figure for figure in experiment.figures if isinstance(figure, kind)]
        for place, figure in zip(
            st.columns(len(chosen), gap="medium") if chosen else (), chosen, strict=True
        ):
            with place:
                if isinstance(figure, FiltersFigure):
                    _filters(figure, results, records, data)
                else:
                    _curves(figure, records)
