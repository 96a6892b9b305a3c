"""The last slides of slow motion: the update's parts, and the filters that come of them."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import streamlit as st
from torch import Tensor

from rbmcore.data.dataset import Dataset
from rbmcore.probes.trace import FILTERS, RATE, RATES, Trace
from rbmcore.ui.layout import array, figure_html
from rbmcore.ui.panels import side_by_side
from rbmcore.viz.mosaic import Mosaic, fitted_mosaic, mosaic
from rbmcore.viz.palette import GROUP_COLOURS

UNITS, ACROSS = 24, 6
HEIGHT = "max(11rem, 100vh - 35rem)"


class Slide(NamedTuple):
    name: str
    equation: str
    sentence: str
    draw: Callable[[], None]


Part = tuple[str, Tensor, Collection[str]]
"""A title, a tensor with one row for each unit, and the kinds of unit to show."""

CD, OPTIMISER = ("data", "model"), ("decay", "momentum")
WHITENING = ("whitening",)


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
    """A sentence with each symbol's value in this update. A schedule may have moved it from its setting."""
    symbols = {k: v for name, term in trace.terms.items() if name in names for k, v in term.symbols.items()}
    listed = [f"{symbol} = {float(f'{value:.3g}'):g}" for symbol, value in symbols.items()]
    if not symbols:
        return ""
    if symbols.get(RATE, trace.settings.learning_rate) != trace.settings.learning_rate:
        listed[0] += f" (fallen from {trace.settings.learning_rate:g})"
    centring = r" $\bar x$ is the training rows' mean." * (trace.settings.centre and "data" in names)
    return f"\n\nIn this update: {', '.join(listed)}.{centring}"


def _lengths(trace: Trace, rows: Tensor, groups: Collection[str]) -> str:
    """The mean norm for each kind of unit separately, so that a term shows the same figure on every slide."""
    lengths = {group: float(rows[trace.groups[group]].norm(dim=1).mean()) for group in groups}
    return ", ".join(f"{length:.2g} {group * (len(groups) > 1)}".strip() for group, length in lengths.items())


def _picture(trace: Trace, data: Dataset, rows: Tensor, groups: Collection[str]) -> tuple[Mosaic, int]:
    """A mosaic of evenly spaced units, and their number. Two kinds of unit get half of it each."""
    kinds = [array(rows[trace.groups[group]]) for group in groups]
    each = min(UNITS // len(kinds), *map(len, kinds))
    each -= each % ACROSS if len(kinds) > 1 and each > ACROSS else 0
    shown = np.concatenate([kind[np.linspace(0, len(kind) - 1, each).round().astype(int)] for kind in kinds])
    if len(kinds) == 1:
        return fitted_mosaic(shown, data, aspect=1.5), each
    return mosaic(shown, data, min(each, ACROSS), labels=list(groups)), len(shown)


def _draw(trace: Trace, data: Dataset, items: Sequence[Part], caption: str = "", first: str = "") -> None:
    """Draw the parts side by side. `first` is the HTML of a figure to put before them."""
    cells = [first] if first else []
    for title, rows, groups in items:
        picture, count = _picture(trace, data, rows, groups)
        total = sum(len(rows[trace.groups[group]]) for group in groups)
        hint = f"Mean length {_lengths(trace, rows, groups)}. {count} of {total} units."
        colour = GROUP_COLOURS.get(next(iter(groups)), "") if len(groups) == 1 else ""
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
        ("Towards the data", trace.parts["data"], trace.groups),
        (f"Away from the {negatives}", trace.parts["model"], trace.groups),
        (f"Their sum: the {told.rule} step", trace.contrastive, trace.groups),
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
        partial(_draw, trace, data, items),
    )


def parts(trace: Trace, data: Dataset) -> Slide:
    items: list[Part] = []
    told = trace.explanation
    for group in trace.groups:
        items.append((told.rule + (f", {group} units" if group else "'s part"), trace.contrastive, [group]))
        items += [(t.title, t.values, [group]) for t in trace.terms.values() if t.title and group in t.latex]
    names = trace.terms.keys() - OPTIMISER - {*WHITENING}
    sentence = f"{told.remark} {told.negatives}{_in_this_update(trace, names)}"
    return Slide("Parts", _step(trace, names), sentence, partial(_draw, trace, data, items))


def whitening(trace: Trace, data: Dataset) -> Slide:
    assert trace.whitening is not None
    directions, figure = trace.whitening.directions, ""
    if len(directions):
        shown = fitted_mosaic(array(directions[:UNITS]), data, aspect=1.5)
        hint = f"{min(len(directions), UNITS)} of {len(directions)}, the strongest first."
        figure = figure_html("Principal components u", hint, shown, HEIGHT, "")
    whitened = sum((part for name, part in trace.parts.items() if name not in OPTIMISER), 0 * trace.before)
    items = [
        ("The parts' sum", whitened - trace.parts["whitening"], trace.groups),
        ("Whitened", whitened, trace.groups),
    ]
    lines = [
        rf"\Delta {FILTERS[group]} \leftarrow \Delta {FILTERS[group]} {removed}"
        for group, removed in _sums(trace, WHITENING).items()
    ]
    sentence = (
        "Not in the papers: the step is shrunk along the training rows' leading principal components $u_i$,"
        " each in proportion to its variance $e_i$. Those would otherwise drown the finer detail, and force a"
        " low learning rate."
    )
    return Slide(
        "Whitening",
        r"\begin{gathered}" + r" \\ ".join(lines) + r"\end{gathered}",
        sentence + _in_this_update(trace, WHITENING),
        partial(_draw, trace, data, items, first=figure),
    )


def new_filters(trace: Trace, data: Dataset) -> Slide:
    change = trace.after - trace.before
    items = [
        ("Before", trace.before, trace.groups),
        ("The whole change", change, trace.groups),
        ("After", trace.after, trace.groups),
    ]
    lengths = {trace.explanation.rule: _lengths(trace, trace.contrastive, trace.groups)} | {
        name: _lengths(trace, term.values, [group for group in trace.groups if group in term.latex])
        for name, term in trace.terms.items()
        if name not in CD
    }
    listed = "; ".join(f"{name} {length}" for name, length in lengths.items())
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
        partial(_draw, trace, data, items, caption),
    )
