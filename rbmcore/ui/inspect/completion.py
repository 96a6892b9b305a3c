"""Inspect: the model fills in an erased part of a row, while the rest is clamped."""

import numpy as np
import streamlit as st
import torch
from numpy.typing import NDArray

from rbmcore.data.dataset import Rows
from rbmcore.models.generation import complete
from rbmcore.ui.address import linked_buttons
from rbmcore.ui.inspect.generation import STRIPS, generator_of, sampling_seed
from rbmcore.ui.inspect.one_input import MAX_LISTED_COLUMNS, erase_by_hand, erased_columns, pick_row
from rbmcore.ui.inspected_run import InspectedRun
from rbmcore.ui.layout import array, columns, figure
from rbmcore.viz.sheets import sheet

CHAINS, SWEEPS = 8, 200
BY_HAND = "hand"
IMAGE_PARTS = {"lower": "Lower", "upper": "Upper", "right": "Right", BY_HAND: "By hand"}
TABLE_PARTS = {"lower": "Last half", "upper": "First half", BY_HAND: "Chosen"}


def _hole(inspected: InspectedRun, row: Rows) -> NDArray[np.bool_]:
    """Which of the row's values the visitor has erased."""
    shape = inspected.run.data.image_shape
    titles = dict(IMAGE_PARTS if shape else TABLE_PARTS)
    if not shape and len(row) > MAX_LISTED_COLUMNS:
        del titles[BY_HAND]
    part = linked_buttons(f"inspect.{inspected.key}", "part", titles, "The part to erase")
    if part == BY_HAND and shape:
        return ~np.isnan(erase_by_hand(inspected, row, np.full_like(row, np.nan)))
    if part == BY_HAND:
        return np.isin(np.arange(len(row)), erased_columns(inspected))
    place = np.indices(shape or (len(row), 1))[-1 if part == "right" else -2].ravel()
    return (place > place.max() / 2) != (part == "upper")


def show(inspected: InspectedRun) -> None:
    if (model := generator_of(inspected)) is None:
        return
    data, (left, right) = inspected.run.data, columns("completion", [1, 3])
    with left:
        x = inspected.results.rows.x[pick_row(inspected)]
        hole = torch.from_numpy(_hole(inspected, array(x))).to(x.device)
        seed = sampling_seed()
    with right:
        if not hole.any():
            st.info("Erase something, and the model will fill it in.")
            return
        guesses = complete(model, x, ~hole, CHAINS, SWEEPS, seed)
        given = x.masked_fill(hole, 0 if model.visible.gaussian else 0.5)
        rows = array(torch.stack([x, given, guesses.mean(0)]))[None]
        picture = sheet(rows, data, columns=["the row", "what the model is given", "its mean guess"])
        hint = "Not in the papers. The model is told neither the erased values nor the class."
        figure("Completing a row", hint, picture, STRIPS if picture.strips else "13rem")
        picture = sheet(array(guesses)[None], data)
        hint = f"The erased part starts as noise and takes {SWEEPS} Gibbs sweeps, while the rest is clamped."
        figure(f"{CHAINS} guesses", hint, picture, STRIPS if picture.strips else "8rem")
        errors = [
            (guess - x)[hole].square().mean()
            for guess in (guesses.mean(0), inspected.results.train.x.mean(0))
        ]
        st.caption(
            f"On the {int(hole.sum())} erased values, the mean guess has a squared error of {errors[0]:.3f}. "
            f"Filling them with the labelled training rows' mean has {errors[1]:.3f}."
        )
