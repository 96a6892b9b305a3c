"""Inspect: one unit, picked from the mosaic."""

import streamlit as st

from rbmcore.ui import plots
from rbmcore.ui.address import linked_value
from rbmcore.ui.inspect.components import picker
from rbmcore.ui.inspected_run import InspectedRun
from rbmcore.ui.layout import array, class_names, columns, figure_html
from rbmcore.ui.markup import heading_html
from rbmcore.ui.mosaic_controls import mosaic_switch
from rbmcore.ui.panels import side_by_side
from rbmcore.ui.widgets import controlled
from rbmcore.viz.inspection import class_bars, unit_norm_chart
from rbmcore.viz.mosaic import mosaic
from rbmcore.viz.palette import GROUP_COLOURS, MODEL
from rbmcore.viz.sheets import sheet
from rbmcore.viz.units import UnitPainter, unit_name

STRIPS, LINES, EXCITING = 30, 8, 8
COLOURS = GROUP_COLOURS | {"": MODEL}


def _kind(inspected: InspectedRun, unit: int) -> tuple[str, slice]:
    groups = inspected.run.model.unit_groups().items()
    return next(((name, part) for name, part in groups if part.start <= unit < part.stop), ("", slice(None)))


def _choose(inspected: InspectedRun) -> int:
    run, key = inspected.run, f"inspect.{inspected.key}"
    groups, filters = run.model.unit_groups(), run.model.filters()
    painter = UnitPainter(run.data, run.monitor.reference_rows, mosaic_switch(key, bool(groups)))
    aspect = painter.tile_aspect
    order = inspected.results.separation.argsort(descending=True, stable=True).tolist()
    hint = "Those that tell the classes apart best come first."
    if groups:
        order, hint = list(range(len(filters))), "The relevant units class by class, then the irrelevant."
    unit, pick = linked_value(key, "unit", order, order[0])
    across = max(int(10 / (aspect or 10)), 1)
    size = STRIPS if aspect is None else across * LINES
    pages, page = -(-len(order) // size), order.index(unit) // size
    shown = order[page * size : (page + 1) * size]
    st.html(heading_html("Click a unit", f"{painter.key} {hint}"))
    names = [(number, unit_name(run.model, number, run.data.class_names)) for number in shown]
    picker("inspect-filters", painter.mosaic(filters[shown], across), across, names, unit, pick, "Filters")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        controlled(
            st.number_input,
            f"{key}.unit.box",
            unit,
            pick,
            label="Unit",
            min_value=0,
            max_value=len(order) - 1,
            width=140,
        )
        if pages > 1:
            for label, other in (("Previous page", page - 1), ("Next page", page + 1)):
                st.button(label, key=f"{key}.{label}", on_click=pick, args=(order[other % pages * size],))
    return unit


def show(inspected: InspectedRun) -> None:
    run, results = inspected.run, inspected.results
    left, right = columns("filters", [4, 6])
    with left:
        unit = _choose(inspected)
    kind, part = _kind(inspected, unit)
    activity, colour = results.unit_activity(unit), COLOURS[kind]
    top = activity.argsort(descending=True, stable=True)[:EXCITING]
    labels = class_names(run.data, results.rows.y[top])
    with right:
        own = mosaic(run.model.filters()[[unit]], run.data, 1)
        exciting = sheet(array(results.rows.x[top])[None], run.data, columns=labels)
        side_by_side(
            [
                figure_html(
                    unit_name(run.model, unit, run.data.class_names),
                    "Weights: red excites it.",
                    own,
                    "12rem",
                    colour,
                    narrow=True,
                ),
                figure_html(
                    f"The {run.scored_on} rows that excite it most",
                    "Strongest first, with their classes.",
                    exciting,
                    "12rem",
                ),
            ]
        )
        norms = run.unit_norms.noted(run.trainer.epoch, run.model.filter_norms())
        curve = unit_norm_chart(
            norms.epochs, norms.of(unit), [float(n[part].mean()) for n in norms.norms], colour
        )
        bars = class_bars(
            "Its mean activation by class",
            "Even bars mean that it says little about the class.",
            run.data.class_names,
            results.by_class(activity),
            colour,
            unit=bool(activity.min() >= 0 and activity.max() <= 1),
        )
        for column, chart in zip(st.columns(2), (curve, bars), strict=True):
            with column:
                plots.chart(chart, key=f"inspect.{chart.title}", height=240)
