"""Inspect: the confusion matrix with the rows behind each cell, and the 2-D maps."""

import streamlit as st
import torch

from rbmcore.models.base import Classifier
from rbmcore.ui import plots
from rbmcore.ui.address import linked_value
from rbmcore.ui.inspected_run import InspectedRun
from rbmcore.ui.layout import array, class_names, columns, figure_html
from rbmcore.ui.presenting import is_presenting
from rbmcore.ui.widgets import controlled
from rbmcore.viz.inspection import class_map, confusion_chart, filled_cells
from rbmcore.viz.sheets import sheet

CASES, NEIGHBOURS = 4, 5


def _cases(inspected: InspectedRun, true: int, answer: int) -> None:
    data, results = inspected.run.data, inspected.results
    rows = results.in_cell(true, answer)
    pages = -(-len(rows) // CASES)
    scope = f"inspect.{inspected.key}.{true}.{answer}"
    page, turn_to = linked_value(scope, "page", range(1, pages + 1), 1)
    if pages > 1:
        controlled(
            lambda value, **more: st.pagination(pages, default=value, **more),
            f"{scope}.{pages}",
            page,
            turn_to,
        )
    rows = rows[(page - 1) * CASES : page * CASES]
    space = "relevant units" if results.model.unit_groups() else "features"
    for row, near in zip(rows.tolist(), results.neighbours(results.rows.x[rows], NEIGHBOURS), strict=True):
        names = class_names(data, results.train.y[near])
        line = torch.cat([results.rows.x[[row]], results.train.x[near]])
        picture = sheet(array(line)[None], data, columns=[f"true: {data.class_names[true]}", *names])
        title = f"{inspected.run.scored_on.capitalize()} row {row}, then its nearest training rows by {space}"
        st.html(figure_html(title, "", picture, "13rem" if picture.strips else "5.5rem"))


def _offer_all_rows(inspected: InspectedRun) -> None:
    count, of = len(inspected.results.scored), len(inspected.results.rows.y)
    if count == of:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.info(f"1-NN is slow on so many rows, so this is a sample: {count:,} of {of:,}.")
        is_asked = st.button("Classify all rows", key=f"inspect.{inspected.key}.all")
    if is_asked:
        inspected.results.classify_all()
        st.rerun()


def show(inspected: InspectedRun) -> None:
    _offer_all_rows(inspected)
    results, names = inspected.results, inspected.run.data.class_names
    confusion, cells = results.confusion, filled_cells(results.confusion)
    listed = sorted(cells, key=lambda cell: (cell[0] == cell[1], -confusion[cell]))
    key = f"inspect.{inspected.key}"
    cell, choose = linked_value(key, "cell", listed, listed[0])

    def pick(cell: tuple[int, int]) -> None:
        st.query_params.pop("page", None)
        choose(cell)

    def describe(cell: tuple[int, int]) -> str:
        true, answer = (names[label] for label in cell)
        fate = "recognised" if cell[0] == cell[1] else f"taken for {answer}"
        return f"{true} {fate}: {confusion[cell]} of {confusion[cell[0]].sum()}"

    left, right = columns("mistakes", [1, 1])
    with left:
        chart = confusion_chart(confusion, names, cell)
        right_answers, rule = (
            confusion.trace(),
            "P(y|x)" if isinstance(results.model, Classifier) else "The nearest neighbour (1-NN)",
        )
        title = f"{rule} gets {right_answers} of {confusion.sum()} {inspected.run.scored_on} rows right"
        height = 510 if is_presenting() else 540
        plots.chart(
            chart._replace(title=title), "inspect.confusion", height, lambda place: pick(cells[place])
        )
    with right:
        controlled(
            st.selectbox,
            f"{key}.cell.list.{confusion.sum()}.{inspected.run.trainer.step}",  # new counts need a new widget
            cell,
            pick,
            label="Cell, the commonest mistakes first",
            options=listed,
            format_func=describe,
        )
        _cases(inspected, *cell)


def show_maps(inspected: InspectedRun) -> None:
    data, (inputs, features, labels) = inspected.run.data, inspected.results.maps
    space = "relevant units" if inspected.results.model.unit_groups() else "features"
    charts = [
        class_map(
            "The pixels" if data.image_shape else "The columns",
            f"{len(labels)} {inspected.run.scored_on} rows on their two leading principal components.",
            inputs,
            labels,
            data.class_names,
        ),
        class_map(
            f"The {space}",
            "The same rows. Do the classes overlap less? Two dimensions show only a part.",
            features,
            labels,
            data.class_names,
        ),
    ]
    for number, (column, chart) in enumerate(zip(columns("maps", [1, 1]), charts, strict=True)):
        with column.container(border=True):
            plots.chart(chart, key=f"inspect.map.{number}", height=515)
