"""The last three slides of slow motion: the update's parts, and the filters that come of them."""

from collections.abc import Callable, Collection
from functools import partial
from typing import NamedTuple

import numpy as np
import streamlit as st
from torch import Tensor

from rbmcore.data.dataset import Dataset
from rbmcore.probes.trace import FILTERS, RATE, RATES, Trace
from rbmcore.ui.layout import array, figure_html
from rbmcore.ui.panels import side_by_side
from rbmcore.viz.mosaic import fitted_mosaic
from rbmcore.viz.palette import GROUP_COLOURS

UNITS = 24
HEIGHT = "max(11rem, 100vh - 35rem)"


class Slide(NamedTuple):
    name: str
    equation: str
    sentence: str
    draw: Callable[[], None]


Part = tuple[str, Tensor, slice, str]
"""A title, one row a unit, the units that it is about, and a colour."""

EVERY = slice(None)
CD, OPTIMISER = ("data", "model"), ("decay", "momentum")


def _sums(trace: Trace, names: Collection[str]) -> dict[str, str]:
    """For each kind of unit that the model has, the LaTeX of those terms that move it."""
    terms = [term.latex for name, term in trace.terms.items() if name in names]
    return {group: " ".join(latex.get(group, "") for latex in terms) for group in trace.groups}


def _step(trace: Trace, names: Collection[str], mark: str = "") -> str:
    lines = [
        rf"\Delta{mark} {FILTERS[group]} &= \tfrac{{{RATES[group]}}}{{K}} \textstyle \big( {total} \big)"
        for group, total in _sums(trace, names).items()
    ]
    return r"\begin{aligned}" + r" \\ ".join(lines) + r"\end{aligned}"


def _in_this_update(trace: Trace, names: Collection[str]) -> str:
    """The value that each symbol of those terms has now, which a schedule may have moved from its setting."""
    symbols = {k: v for name, term in trace.terms.items() if name in names for k, v in term.symbols.items()}
    listed = [f"{symbol} = {float(f'{value:.3g}'):g}" for symbol, value in symbols.items()]
    if not symbols:
        return ""
    if symbols.get(RATE, trace.settings.learning_rate) != trace.settings.learning_rate:
        listed[0] += f" (fallen from {trace.settings.learning_rate:g})"
    centring = r" $\bar x$ is the training rows' mean." * (trace.settings.centre and "data" in names)
    return f"\n\nIn this update: {', '.join(listed)}.{centring}"


def _draw(data: Dataset, items: list[Part], caption: str = "") -> None:
    cells = []
    for title, rows, units, colour in items:
        if len(rows := rows[units]):
            shown = np.unique(np.linspace(0, len(rows) - 1, UNITS).round().astype(int))
            hint = f"Mean length {float(rows.norm(dim=1).mean()):.3g}. {len(shown)} of {len(rows)} units."
            picture = fitted_mosaic(array(rows[shown]), data, aspect=1.5)
            cells.append(figure_html(title, hint, picture, HEIGHT, colour))
    side_by_side(cells)
    st.caption(
        f"{caption} Red is positive and blue negative. Each picture has its own scale: compare the lengths."
    )


def contrast(trace: Trace, data: Dataset) -> Slide:
    told = trace.explanation
    negatives, name = "reconstructions", "contrastive divergence (CD)"
    if told.is_persistent:
        negatives, name = (
            "chains' states",
            "persistent contrastive divergence (PCD), which is not in the papers",
        )
    items = [
        ("Towards the data", trace.parts["data"], EVERY, ""),
        (f"Away from the {negatives}", trace.parts["model"], EVERY, ""),
        (f"Their sum: the {told.rule} step", trace.contrastive, EVERY, ""),
    ]
    sentence = (
        f"Each filter moves towards the rows $x$ that switched it on, and away from the {negatives} $x^-$"
        f" that did ({'after ' * told.is_persistent}{told.source}). This is {name}:"
        f" what is left is what the model gets wrong. {told.negatives}"
    )
    return Slide(
        "Contrast",
        _step(trace, CD, rf"_{{\text{{{told.rule}}}}}"),
        sentence + _in_this_update(trace, CD),
        partial(_draw, data, items),
    )


def parts(trace: Trace, data: Dataset) -> Slide:
    items: list[Part] = []
    told = trace.explanation
    for group, units in trace.groups.items():
        colour = GROUP_COLOURS.get(group, "")
        items.append(
            (told.rule + (f", {group} units" if group else "'s part"), trace.contrastive, units, colour)
        )
        items += [
            (t.title, t.values, units, colour) for t in trace.terms.values() if t.title and group in t.latex
        ]
    names = trace.terms.keys() - OPTIMISER
    sentence = f"{told.remark} {told.negatives}{_in_this_update(trace, names)}"
    return Slide("Parts", _step(trace, names), sentence, partial(_draw, data, items))


def new_filters(trace: Trace, data: Dataset) -> Slide:
    change = trace.after - trace.before
    items = [
        ("Before", trace.before, EVERY, ""),
        ("The whole change", change, EVERY, ""),
        ("After", trace.after, EVERY, ""),
    ]
    lengths = {trace.explanation.rule: trace.contrastive} | {
        name: part for name, part in trace.parts.items() if name not in CD
    }
    listed = ", ".join(f"{name} {float(part.norm(dim=1).mean()):.2g}" for name, part in lengths.items())
    caption = f"Mean lengths of the parts: {listed}."
    caption += f" Their sum is the trainer's own update, to within {trace.mismatch:.0e}."
    lines = [
        rf"v \leftarrow \Delta {FILTERS[group]} {total},"
        rf" \quad {FILTERS[group]} \leftarrow {FILTERS[group]} + v"
        for group, total in _sums(trace, OPTIMISER).items()
    ]
    sentence = (
        "Each filter changes by $v$."
        + " Momentum carries over some of the last change." * ("momentum" in trace.terms)
        + " Weight decay shrinks the filter." * ("decay" in trace.terms)
        + " One update is almost too small to see: learning takes hundreds."
    )
    return Slide(
        "New filters",
        r"\begin{gathered}" + r" \\ ".join(lines) + r"\end{gathered}",
        sentence + _in_this_update(trace, OPTIMISER),
        partial(_draw, data, items, caption),
    )
