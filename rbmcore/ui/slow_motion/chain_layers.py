"""A Gibbs chain's layers drawn one below the other, a column for each of a few of the update's rows."""

from html import escape
from typing import NamedTuple

import streamlit as st
import torch
from torch import Tensor

from rbmcore.data.dataset import Dataset
from rbmcore.training.explanation import CHAINS_LAYER, Layer, NegativeLabels
from rbmcore.ui.layout import array, class_names, figure_html
from rbmcore.ui.panels import side_by_side
from rbmcore.viz.mosaic import Mosaic, mosaic, tile_aspect
from rbmcore.viz.sheets import layer_strips, layer_tiles

ROWS, MAX_LAYERS, MAX_CLASSES = 10, 4, 12
MAX_CELLS = 60
"""The most hidden units that are shown for a table."""


class UpdateRows(NamedTuple):
    """The rows of one update. The first `labelled` have their true class in `y`.

    The others have the class that the model drew for them, or −1.
    """

    x: Tensor
    y: Tensor
    labelled: int

    def few(self, room: int) -> Tensor:
        """The indices of up to `room` rows to show. Unlabelled rows get at most half of them."""
        numbers = torch.arange(len(self.y), device=self.y.device)
        others = numbers[self.labelled :][: room // 2]
        return torch.cat([numbers[: self.labelled][: room - len(others)], others])

    def names(self, numbers: Tensor, data: Dataset) -> list[str]:
        return [
            (data.class_names[label] if label >= 0 else "") + "?" * (number >= self.labelled)
            for number, label in zip(numbers.tolist(), self.y[numbers].tolist(), strict=True)
        ]


def _room(data: Dataset) -> int:
    return max(int(ROWS / max(tile_aspect(data, signed=False) or 1, 1)), 1)


def _picture(layer: Layer, data: Dataset, labels: list[str]) -> Mosaic:
    values, aspect = array(layer.values[: len(labels)]), tile_aspect(data, signed=False)
    if layer.visible:
        return mosaic(values, data, len(labels), signed=False, labels=() if aspect else labels)
    return layer_tiles(values, aspect) if aspect else layer_strips(values[:, :MAX_CELLS], labels)


def _texts(names: list[str]) -> str:
    return "".join(f'<bdi title="{escape(name)}">{escape(name)}</bdi>' for name in names)


def _line(layer: Layer, data: Dataset, labels: list[str], kind: str = "") -> str:
    uri, aspect = _picture(layer, data, labels).uri, (tile_aspect(data, signed=False) or 1) * len(labels)
    alt = escape(f"{layer.name}, for {len(labels)} rows of the batch")
    image = f'<img class="{kind}" src="{uri}" alt="{alt}" style="--aspect:{aspect:.3f}">'
    return f'<span class="{kind}">{escape(layer.name)}</span>{image}'


def _strips(layer: Layer, data: Dataset, labels: list[str]) -> str:
    hint = "A line a row, a cell a " + ("column." if layer.visible else "unit: white is 1.")
    return figure_html(layer.name, hint, _picture(layer, data, labels), "20rem")


def _latest(layers: list[Layer], room: int) -> list[Layer]:
    """The chain's starting layer (the persistent chains, or else the data), then its last `room` layers."""
    earlier, latest = layers[:-room], layers[1:][-room:]
    return [next((layer for layer in earlier if layer.name == CHAINS_LAYER), layers[0]), *latest]


def show(rows: UpdateRows, data: Dataset, layers: list[Layer], new: int) -> None:
    """The chain's start, and under it the latest layers, with the `new` last ones framed."""
    few = rows.few(_room(data))
    labels, layers = rows.names(few, data), [layer._replace(values=layer.values[few]) for layer in layers]
    if tile_aspect(data, signed=False) is None:
        side_by_side([_strips(layer, data, labels) for layer in _latest(layers, max(new, 2))])
        return
    shown = _latest(layers, MAX_LAYERS - 1)
    lines = [_line(layer, data, labels, "new" * (at >= len(shown) - new)) for at, layer in enumerate(shown)]
    classes = f"<span>class y</span><div>{_texts(labels)}</div>" * (shown[0] is layers[0])
    st.html(f'<div class="layers">{classes}{"".join(lines)}</div>')


def show_negative_labels(
    batch: UpdateRows, negative: NegativeLabels, data: Dataset, persistent: bool
) -> None:
    """Draw the probabilities of the negative label y⁻, for the rows whose true class is least likely.

    `persistent` chains do not start from the rows, so for them the first few are shown.
    """
    drawn = negative.probabilities.argmax(1) if negative.y is None else negative.y
    doubt = 1 - negative.probabilities.gather(1, batch.y[:, None])[:, 0]
    rows = (
        batch.few(_room(data)) if persistent else doubt.argsort(descending=True, stable=True)[: _room(data)]
    )
    classes = negative.probabilities[rows].amax(0).argsort(descending=True)[:MAX_CLASSES].sort().values
    odds, names = layer_strips(array(negative.probabilities[rows][:, classes].T)), class_names(data, classes)
    true, kind = batch.names(rows, data), "likeliest" if negative.y is None else "sampled"
    pictures = [Layer("data x", batch.x[rows], True), Layer("x⁻", negative.x[rows], True)]
    st.html(
        f'<div class="layers"><span>class y</span><div>{_texts(true)}</div>'
        + "".join(_line(layer, data, true) for layer in pictures if tile_aspect(data, signed=False))
        + f'<span class="classes">{_texts(names)}</span><img class="new" src="{odds.uri}" '
        f'style="height:{1.25 * len(names)}rem" alt="The probability of each class, for each of these rows">'
        f'<span class="new">{kind} y⁻</span><div>{_texts(class_names(data, drawn[rows]))}</div></div>'
    )
    about = (
        "These are the rows whose true class is least likely, the least first. "
        f"y⁻ differs from y in {int((drawn != batch.y).sum())} of the batch's {len(drawn)} rows."
    )
    if persistent:
        about = "The chains have their own classes, which need not be those of the rows."
    if unlabelled := len(drawn) - batch.labelled:
        about += f" For the {unlabelled} unlabelled rows, marked ?, y is the model's own draw."
    st.caption(f"Framed: the probability of each class as y⁻, where white is 1. {about}")
