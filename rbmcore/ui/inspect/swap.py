"""Inspect: held-out rows redrawn as each class, and rebuilt from each kind of unit."""

from functools import partial

import streamlit as st
import torch
from torch import Tensor

from rbmcore.data.splits import balanced_order
from rbmcore.models.base import BoltzmannModel, Classifier
from rbmcore.training.methods import METHODS
from rbmcore.ui.downloads import export_button
from rbmcore.ui.inspect.generation import generator_of
from rbmcore.ui.inspect.one_input import pick_row
from rbmcore.ui.inspected_run import InspectedRun
from rbmcore.ui.layout import columns, figure_html
from rbmcore.ui.panels import side_by_side
from rbmcore.viz.exports.figures import FIGURE_FORMATS, mosaics_figure
from rbmcore.viz.exports.menu import Export
from rbmcore.viz.mosaic import tile_aspect
from rbmcore.viz.swaps import (
    REBUILDS_TITLE,
    SWAP_TITLE,
    classes_around,
    rebuilds_sheet,
    swap_hint,
    swap_sheet,
)

ROWS = 8
HEIGHT = "max(18rem, 100vh - 21rem)"


def _rows(inspected: InspectedRun, picked: int) -> tuple[Tensor, Tensor]:
    """The picked row and, if they are images, a few others below it."""
    x, y = inspected.results.rows
    numbers = [picked]
    if tile_aspect(inspected.run.data, signed=False):
        others = balanced_order(y.cpu().numpy(), seed=0)[:ROWS].tolist()
        numbers += [number for number in others if number != picked][: ROWS - 1]
    chosen = torch.tensor(numbers, device=y.device)
    return x[chosen], y[chosen]


def _show(inspected: InspectedRun, model: BoltzmannModel) -> None:
    data, (left, right) = inspected.run.data, columns("swap", [1, 3])
    with left:
        x, y = _rows(inspected, pick_row(inspected))
    classes = classes_around(y[0], data.n_classes)
    pictures = {"swap": (SWAP_TITLE, swap_hint(model), swap_sheet(model, x, classes, data))}
    if model.unit_groups():
        hint = "The relevant units are those of each row's true class."
        pictures["rebuilds"] = REBUILDS_TITLE, hint, rebuilds_sheet(model, x, y, data)
    with right:
        side_by_side([figure_html(*picture, HEIGHT) for picture in pictures.values()])
        if len(classes) < data.n_classes:
            st.caption(
                f"Of the {data.n_classes} classes, the {len(classes)} around the picked row's are shown."
            )
    with left:
        menu = {
            name: Export(title, FIGURE_FORMATS, partial(mosaics_figure, [(title, picture)]))
            for name, (title, _, picture) in pictures.items()
        }
        export_button(menu, inspected.title)


def show(inspected: InspectedRun) -> None:
    if not isinstance(inspected.run.model, Classifier):
        title = METHODS[inspected.run.settings.method].title
        st.info(
            f"{title} has no label among its units, so it has none to swap. Choose a run of a hybrid RBM."
        )
    elif (model := generator_of(inspected)) is not None:
        _show(inspected, model)
