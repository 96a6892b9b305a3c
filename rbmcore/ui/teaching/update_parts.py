"""The last three stages of slow motion: the update's parts, and the filters that come of them."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import streamlit as st
from torch import Tensor

from rbmcore.data.dataset import Dataset
from rbmcore.experiments.teaching.trace import Trace
from rbmcore.ui.panels import side_by_side
from rbmcore.ui.teaching.layout import array, figure_html
from rbmcore.viz.mosaic import fitted_mosaic
from rbmcore.viz.palette import IRRELEVANT, RELEVANT

UNITS = 16
HEIGHT = "max(15rem, 40vh)"


class Stage(NamedTuple):
    name: str
    equation: str
    sentence: str
    draw: Callable[[], None]


Part = tuple[str, Tensor, slice, str]
"""A title, one row a unit, the units that it is about, and a colour."""

EVERY = slice(None)


def _draw(data: Dataset, items: list[Part], caption: str = "") -> None:
    cells = []
    for title, rows, units, colour in items:
        if len(rows := rows[units]):
            shown = np.unique(np.linspace(0, len(rows) - 1, UNITS).round().astype(int))
            hint = f"Mean length {float(rows.norm(dim=1).mean()):.3g}. {len(shown)} of {len(rows)} units."
            cells.append(figure_html(title, hint, fitted_mosaic(array(rows[shown]), data), HEIGHT, colour))
    side_by_side(cells)
    st.caption(
        f"{caption} Red is positive and blue negative. Each picture has its own scale: compare the lengths."
    )


def contrast(trace: Trace, data: Dataset, groups: dict[str, slice]) -> Stage:
    items = [
        ("Towards the data", trace.parts["data"], EVERY, ""),
        ("Away from the reconstructions", trace.parts["model"], EVERY, ""),
        ("Their sum: the CD step", trace.contrastive, EVERY, ""),
    ]
    return Stage(
        "Contrast",
        r"\Delta w_j^{\text{CD}} = \frac{\eta}{K} \sum_t \big( h_j\, x - h_j^-\, x^- \big)",
        "Each filter moves towards the rows that switched it on, and away from the reconstructions that did"
        rf" ({'Luo eq. 15 and 16' if groups else 'Xie eq. 7'}). "
        r" $\eta$ is the learning rate. What is left is what the model gets wrong.",
        partial(_draw, data, items),
    )


def _hybrid_parts(trace: Trace, data: Dataset, groups: dict[str, slice]) -> Stage:
    items = [
        ("CD, relevant units", trace.contrastive, groups["relevant"], RELEVANT),
        ("CD, irrelevant units", trace.contrastive, groups["irrelevant"], IRRELEVANT),
    ]
    sentence = (
        "The labels only route the step. A class's units learn from its rows and unlearn those with its $y^-$"
        " (Luo eq. 16), while the irrelevant units learn from every row (eq. 15)."
    )
    if "discriminative" in trace.parts:
        items.insert(
            1, ("Discriminative term α", trace.parts["discriminative"], groups["relevant"], RELEVANT)
        )
        sentence += r" The term $\alpha \, T \, \nabla \log P(y \mid x)$ is not in the paper."
    equation = (
        r"\Delta w^k_j \propto \sum_{y = k} h_j\, x - \sum_{y^- = k} h_j^-\, x^- \qquad"
        r" \Delta w^0_j \propto \sum_t \big( g_j\, x - g_j^-\, x^- \big)"
    )
    return Stage("Parts", equation, sentence, partial(_draw, data, items))


def parts(trace: Trace, data: Dataset, groups: dict[str, slice]) -> Stage:
    if groups:
        return _hybrid_parts(trace, data, groups)
    items: list[Part] = [("CD's part", trace.contrastive, EVERY, "")]
    if "regulariser" in trace.parts:
        items.append(("The regulariser's part", trace.parts["regulariser"], EVERY, ""))
        sentence = (
            "CD improves the reconstructions. The regulariser moves the filters so that the graphs' pairs"
            r" come closer or part, with strength $\lambda$ (Xie eq. 16 and Algorithm 1)."
        )
    elif trace.graphs is None:
        sentence = r"A plain RBM has no regulariser: $\lambda$ is 0, and the labels play no part."
    else:
        why = r"$\lambda$ is 0" if not trace.settings.lam else f"it joins in at epoch {trace.settings.dip}"
        sentence = f"The regulariser has no part in this update, since {why}."
    equation = (
        r"\Delta w_j = \Delta w_j^{\text{CD}} - \lambda \, \frac{\eta}{K} \sum_t"
        r" \frac{\partial L_2}{\partial h_j} \, h_j (1 - h_j) \, x"
    )
    return Stage("Parts", equation, sentence, partial(_draw, data, items))


def new_filters(trace: Trace, data: Dataset, groups: dict[str, slice]) -> Stage:
    change = trace.after - trace.before
    items = [
        ("Before", trace.before, EVERY, ""),
        ("The whole change", change, EVERY, ""),
        ("After", trace.after, EVERY, ""),
    ]
    lengths = {"CD": trace.contrastive} | {
        name: part for name, part in trace.parts.items() if name not in ("data", "model")
    }
    listed = ", ".join(f"{name} {float(part.norm(dim=1).mean()):.2g}" for name, part in lengths.items())
    caption = f"Mean lengths of the parts: {listed}."
    caption += f" Their sum is the trainer's own update, to within {trace.mismatch:.0e}."
    return Stage(
        "New filters",
        r"v \leftarrow m \, v + \Delta w - \eta \, d \, w \qquad w \leftarrow w + v",
        "Momentum $m$ carries over some of the last change $v$, and weight decay $d$ shrinks the filter."
        " One update is almost too small to see: learning takes hundreds.",
        partial(_draw, data, items, caption),
    )
