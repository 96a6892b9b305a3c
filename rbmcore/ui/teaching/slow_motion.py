"""A traced update told as a row of stages, each with its equation, a sentence and its pictures."""

from collections.abc import Callable
from functools import partial
from html import escape
from typing import NamedTuple

import streamlit as st
from torch import Tensor

from rbmcore.data.dataset import Dataset
from rbmcore.experiments.teaching.trace import Trace
from rbmcore.models.hybrid import HybridChain
from rbmcore.models.rbm import Chain
from rbmcore.ui.teaching import graph_view
from rbmcore.ui.teaching.layout import array, class_names, figure_html, side_by_side
from rbmcore.ui.teaching.update_parts import contrast, new_filters, parts
from rbmcore.viz.mosaic import Mosaic, mosaic, tiles
from rbmcore.viz.sheets import layer_strips, layer_tiles

ROWS, MOST_LAYERS = 10, 6
MOST_CELLS = 60
"""Of a table's hidden layer, the units shown."""


class Stage(NamedTuple):
    name: str
    equation: str
    sentence: str
    draw: Callable[[], None]


class Layer(NamedTuple):
    name: str
    values: Tensor  # (K, D) or (K, units)
    visible: bool = False


def _picture(layer: Layer, data: Dataset, aspect: float | None, labels: list[str]) -> Mosaic:
    values = array(layer.values[: len(labels)])
    if layer.visible:
        return mosaic(values, data, len(labels), signed=False, labels=() if aspect else labels)
    return layer_tiles(values, aspect) if aspect else layer_strips(values[:, :MOST_CELLS], labels)


def _layers(trace: Trace, data: Dataset, layers: list[Layer], new: int) -> None:
    """The data, and under it the latest layers of the chain, with the `new` last ones framed."""
    sample = tiles(data.x_train[:1], data, signed=False)
    aspect = None if sample is None else sample.shape[2] / sample.shape[1]
    labels = class_names(data, trace.batch.y[: ROWS if aspect is None else max(int(ROWS / aspect), 1)])
    if aspect is None:
        cells = []
        for layer in layers[:1] + layers[1:][-max(new, 2) :]:
            hint = "A line a row, a cell a " + ("column." if layer.visible else "unit: white is 1.")
            cells.append(figure_html(layer.name, hint, _picture(layer, data, None, labels), "20rem"))
        side_by_side(cells)
        return
    shown = layers[:1] + layers[1:][1 - MOST_LAYERS :]
    lines = [f"<span>class</span><div>{''.join(f'<bdi>{escape(label)}</bdi>' for label in labels)}</div>"]
    for place, layer in enumerate(shown):
        kind, picture = "new" if place >= len(shown) - new else "", _picture(layer, data, aspect, labels)
        alt = escape(f"{layer.name}, for the batch's first {len(labels)} rows")
        lines.append(
            f'<span class="{kind}">{escape(layer.name)}</span><img class="{kind}" src="{picture.uri}" alt="{alt}" '
            f'style="--aspect:{aspect * len(labels):.3f}">'
        )
    st.html(f'<div class="layers">{"".join(lines)}</div>')


class _Story:
    """Stages that each add layers to one growing picture."""

    def __init__(self, trace: Trace, data: Dataset) -> None:
        self.trace, self.data = trace, data
        self.stages: list[Stage] = []
        self.layers: list[Layer] = []
        rows = len(trace.batch.y)
        self.add(
            "Data",
            rf"\{{ (x^{{(t)}}, y^{{(t)}}) \}}_{{t=1}}^{{K}}, \quad K = {rows}",
            f"The update learns from these {rows} training rows $x$, with classes $y$. The first few are shown.",
            Layer("data x", trace.batch.x, visible=True),
        )

    def add(self, name: str, equation: str, sentence: str, *layers: Layer) -> None:
        new = [layer for layer in layers if layer.values.shape[1]]
        self.layers = self.layers + new
        self.stages.append(
            Stage(name, equation, sentence, partial(_layers, self.trace, self.data, self.layers, len(new)))
        )

    def repainting(self, drive: str) -> str:
        settings = self.trace.settings
        if settings.visible == "gaussian":
            return rf"x^- \sim \mathcal{{N}}({drive},\ 1)" if settings.sample_visible else f"x^- = {drive}"
        return (
            rf"x^- \sim \mathrm{{Bernoulli}}\big(\sigma({drive})\big)"
            if settings.sample_visible
            else rf"x^- = \sigma({drive})"
        )

    @property
    def centring(self) -> str:
        return " The weights see each input less its training mean." if self.trace.settings.centre else ""


COINS = "Each unit tosses a coin with its probability. This bottleneck stops the model from simply copying its input."
AGAIN = "The chain goes round again: new coins, from the last probabilities. Each round leads further from the data."


def _rbm_stages(story: _Story, chain: Chain) -> list[Stage]:
    story.add(
        "Hidden probabilities",
        r"h_j = P(h_j{=}1 \mid x) = \sigma(w_j^\top x + c_j)",
        "Each hidden unit $j$ compares the row with its filter $w_j$ (Xie eq. 4). A cell is a unit, and white is 1."
        + story.centring,
        Layer("P(h | x)", chain.h),
    )
    story.add(
        "Samples",
        r"\hat h_j \sim \mathrm{Bernoulli}(h_j)",
        COINS,
        Layer("sampled ĥ", chain.steps[0].h_sample),
    )
    for number, step in enumerate(chain.steps, 1):
        first = "The units that are on paint a reconstruction $x^-$ (Xie eq. 5), and the hidden layer answers it in turn."
        story.add(
            f"Gibbs step {number}",
            story.repainting(r"W \hat h + b") + r" \qquad h^- = P(h{=}1 \mid x^-)",
            AGAIN if number > 1 else first,
            *[Layer(f"sampled ĥ, step {number}", step.h_sample)][: number - 1],
            Layer(f"x⁻, step {number}", step.x, visible=True),
            Layer(f"P(h | x⁻), step {number}", step.h),
        )
    trace = story.trace
    if trace.graphs is None:
        return story.stages
    criterion = graph_view.criterion_of(trace.settings)
    draw = partial(graph_view.show, trace.batch, trace.graphs, story.data, "max(20rem, 52vh)")
    return [
        *story.stages,
        Stage("Graphs", graph_view.EQUATIONS[criterion], graph_view.SENTENCES[criterion], draw),
    ]


def _negative_labels(chain: HybridChain, data: Dataset) -> None:
    true, rebuilt = class_names(data, chain.y[:ROWS]), array(chain.steps[-1].x[:ROWS])
    drawn = chain.p_negative.argmax(1) if chain.y_negative is None else chain.y_negative
    labels = [f"{y} → {negative}" for y, negative in zip(true, class_names(data, drawn[:ROWS]), strict=True)]
    odds = layer_strips(array(chain.p_negative[:ROWS]), labels)
    names = data.class_names if data.n_classes <= 20 else ()
    kind = "most likely" if chain.y_negative is None else "sampled"
    hint = (
        f"Left: y → the {kind} y⁻. They differ in {int((drawn != chain.y).sum())} of the {len(drawn)} rows."
    )
    height = f"{2 * len(true) + 4.5}rem"
    side_by_side(
        [
            figure_html(
                "The reconstructions x⁻",
                "Each is labelled with its true class.",
                mosaic(rebuilt, data, 1, signed=False, labels=true),
                f"{2 * len(true)}rem",
            ).replace("upright", "upright narrow", 1),
            figure_html(
                "P(y | x⁻): a column a class, white is 1",
                hint,
                Mosaic(odds.pixels, False, True, odds.row_labels, names),
                height,
            ),
        ]
    )


def _hybrid_stages(story: _Story, chain: HybridChain) -> list[Stage]:
    story.add(
        "Hidden probabilities",
        r"h_j = \sigma(x^\top w^{y}_j + c^{y}_j) \qquad g_j = \sigma(x^\top w^0_j + c^0_j)",
        "Only the relevant units $h$ of the row's own class $y$ answer; the irrelevant units $g$ answer every row"
        " (Luo eq. 10 and 11). A cell is a unit, and white is 1." + story.centring,
        Layer("relevant P(h | x, y)", chain.h),
        Layer("irrelevant P(g | x)", chain.g),
    )
    equation = r"\hat h_j \sim \mathrm{Bernoulli}(h_j) \qquad \hat g_j \sim \mathrm{Bernoulli}(g_j)"
    for number, step in enumerate(chain.steps, 1):
        samples = [Layer("sampled ĥ", step.h_sample), Layer("sampled ĝ", step.g_sample)]
        if number == 1:
            story.add("Samples", equation, COINS, *samples)
        story.add(
            f"Gibbs step {number}",
            story.repainting(r"W^{y} \hat h + W^0 \hat g + b"),
            AGAIN
            if number > 1
            else "Both kinds of unit paint the reconstruction $x^-$, with the class held fixed (Luo eq. 12).",
            *(samples if number > 1 else []),
            Layer(f"x⁻, step {number}", step.x, visible=True),
        )
    use = (
        "Every class's units will unlearn it, in proportion."
        if chain.y_negative is None
        else "The class $y^-$ that is drawn will unlearn it."
    )
    label = Stage(
        "Label y⁻",
        r"y^- \sim P(y{=}k \mid x^-) \propto \exp \Big( \tfrac{1}{T} \textstyle\sum_j \log \big(1 + e^{\, x^{-\top} w^k_j + c^k_j}\big) \Big)",
        f"Which class would claim this reconstruction? The temperature $T$ blurs the vote (Luo eq. 21). {use}",
        partial(_negative_labels, chain, story.data),
    )
    return [*story.stages, label]


def stages(trace: Trace, data: Dataset, groups: dict[str, slice]) -> list[Stage]:
    story, chain = _Story(trace, data), trace.chain
    told = _hybrid_stages(story, chain) if isinstance(chain, HybridChain) else _rbm_stages(story, chain)
    return told + [Stage(*tell(trace, data, groups)) for tell in (contrast, parts, new_filters)]
