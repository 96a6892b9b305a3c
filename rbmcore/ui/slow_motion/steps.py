"""A traced update told as a row of slides, each with its equation, a sentence and its pictures."""

from functools import partial

import torch

from rbmcore.data.dataset import Dataset
from rbmcore.probes.trace import Trace
from rbmcore.training.explanation import ChainStep, Layer
from rbmcore.training.learner import Labelled
from rbmcore.ui.graphs import view
from rbmcore.ui.slow_motion import chain_layers
from rbmcore.ui.slow_motion.update_parts import Slide, contrast, new_filters, parts, whitening


def _data_step(trace: Trace) -> ChainStep:
    batch, joined, rows = trace.batch, trace.explanation.unlabelled, len(trace.batch.y)
    if joined is None:
        return ChainStep(
            "Data",
            rf"\{{ (x^{{(t)}}, y^{{(t)}}) \}}_{{t=1}}^{{K}}, \quad K = {rows}",
            f"The update learns from {rows} training rows $x$, with classes $y$. The first few are shown.",
            (Layer("data x", batch.x, visible=True),),
        )
    total = rows + len(joined.y)
    equation = (
        rf"\{{ (x^{{(t)}}, y^{{(t)}}) \}}_{{t=1}}^{{{rows}}} \cup \{{ x^{{(t)}} \}}_{{t={rows + 1}}}^{{K}},"
        rf" \quad K = {total}"
    )
    sentence = (
        f"The update learns from {rows} training rows $x$ with classes $y$. Not in the papers:"
        f" {len(joined.y)} unlabelled rows join them. A few of each are shown, the unlabelled marked ?."
    )
    if joined.y[0] >= 0:
        equation += rf", \qquad y^{{(t)}} \sim P(y \mid x^{{(t)}}) \text{{ for }} t > {rows}"
        sentence += " Each of those draws a class from the model's own answer, and keeps it for this update."
    return ChainStep(
        "Data", equation, sentence, (Layer("data x", torch.cat([batch.x, joined.x]), visible=True),)
    )


def slides(trace: Trace, data: Dataset) -> list[Slide]:
    """The chain's steps add their layers to one growing picture. The graphs and the terms follow."""
    batch, told = trace.batch, trace.explanation
    rows = (
        batch
        if told.unlabelled is None
        else Labelled(*map(torch.cat, zip(batch, told.unlabelled, strict=True)))
    )
    shown = chain_layers.UpdateRows(rows.x, rows.y, len(batch.y))
    found, layers = [], list[Layer]()
    for name, equation, sentence, new, labels in (_data_step(trace), *told.chain_steps):
        layers = [*layers, *new]
        draw = partial(chain_layers.show, shown, data, layers, len(new))
        if labels is not None:
            draw = partial(chain_layers.show_negative_labels, shown, labels, data, told.is_persistent)
        found.append(Slide(name, equation, sentence, draw))
    if told.graphs is not None:
        draw = partial(view.show, batch, told.graphs, data, "max(20rem, 52vh)")
        criterion = view.criterion_of(trace.settings)
        found.append(Slide("Graphs", *view.explained(criterion, trace.settings), draw))
    tellers = [contrast, parts, *[whitening] * (trace.whitening is not None), new_filters]
    return found + [tell(trace, data) for tell in tellers]
