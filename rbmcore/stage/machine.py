"""A run's model as nodes and weighted edges: the whole of a tiny one, or a few units of a large one."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor

from rbmcore.data.dataset import Dataset, Labels
from rbmcore.lessons.claims import EXACT_PIXELS
from rbmcore.live.frame import Frame
from rbmcore.models.base import BoltzmannModel, Classifier
from rbmcore.stage.scene import Block, Example, Machine, MachineWeights, Term
from rbmcore.viz.filters import Panel
from rbmcore.viz.mosaic import mosaic
from rbmcore.viz.palette import CLASSES, IRRELEVANT, RELEVANT

EXACT_UNITS = 6
"""A model of at most this many units and `EXACT_PIXELS` is drawn whole, with exact probabilities."""
PIXELS, PLAIN_UNITS, BLOCKS, BLOCK_UNITS, SHARED_UNITS, ROWS_PER_CLASS = 6, 5, 4, 2, 3, 3
"""How much of a larger one is drawn."""
DIGITS = 4


def _numbers(tensor: Tensor) -> list[Any]:
    return tensor.nan_to_num(0, 0, 0).double().round(decimals=DIGITS).tolist()


def _is_exact(frame: Frame) -> bool:
    data, is_small = frame.data, len(frame.filters) <= EXACT_UNITS
    return is_small and data.n_features <= EXACT_PIXELS and frame.settings.visible == "bernoulli"


def _blocks(frame: Frame, is_exact: bool) -> list[tuple[Block, Labels]]:
    """Each block with the numbers of its units. A plain RBM is one block with no name."""
    units, groups, names = np.arange(len(frame.filters)), frame.unit_groups, frame.data.class_names

    def block(name: str, colour: str, label: int | None, own: Labels, most: int) -> tuple[Block, Labels]:
        shown = own if is_exact else own[:most]
        return Block(name, colour, label, len(shown)), shown

    if not groups:
        return [block("", "", None, units, PLAIN_UNITS)]
    relevant, shared = units[groups["relevant"]].reshape(len(names), -1), units[groups["irrelevant"]]
    found = [
        block(f"y = {names[label]}" if is_exact else names[label], RELEVANT, label, own, BLOCK_UNITS)
        for label, own in enumerate(relevant if is_exact else relevant[:BLOCKS])
    ]
    return found + [block("irrelevant", IRRELEVANT, None, shared, SHARED_UNITS)] * bool(len(shared))


def _terms(frame: Frame, blocks: list[Block]) -> list[Term]:
    """Xie's term acts on the units that tell the class, and our μ on the irrelevant ones."""
    used = frame.settings.used()
    is_on = frame.epoch > used.get("dip", math.inf)
    wait = "" if is_on else f", from epoch {used.get('dip')}"
    shared = [at for at, block in enumerate(blocks) if block.name and block.label is None]
    deciding = [at for at in range(len(blocks)) if at not in shared]
    terms = []
    if used.get("lam"):
        terms.append(Term(f"Xie's λ · L₂ draws the classes apart{wait}", deciding, is_on))
    if used.get("mu") and shared:
        terms.append(Term("Our μ mixes them", shared, is_on))
    return terms


def _telling_pixels(frame: Frame) -> Labels:
    """The pixel that varies most in each stretch of the image. They stay the same throughout a run."""
    spread = frame.held_out.x.var(0, correction=0).cpu().numpy()
    stretches = np.array_split(np.arange(len(spread)), min(PIXELS, len(spread)))
    return np.array([stretch[spread[stretch].argmax()] for stretch in stretches])


def _example_rows(frame: Frame, is_exact: bool) -> tuple[Tensor, Tensor, Tensor]:
    """Rows, their labels and their shares of the data: every distinct row, or a few of the first classes."""
    x, y = frame.held_out
    if is_exact:
        x, y = frame.task.train
        distinct, counts = torch.cat([x, y[:, None]], 1).unique(dim=0, return_counts=True)
        return distinct[:, :-1], distinct[:, -1].long(), counts / len(y)
    rows = torch.cat([(y == label).nonzero()[:ROWS_PER_CLASS, 0] for label in y.unique()[:BLOCKS]])
    return x[rows], y[rows], torch.zeros(len(rows))


def _picture(row: Tensor, data: Dataset) -> str:
    return mosaic(row[None].cpu().numpy(), data, 1, signed=False).uri if _shape(data)[0] > 1 else ""


def _shape(data: Dataset) -> tuple[int, ...]:
    return data.image_shape if data.image_shape and len(data.image_shape) == 2 else (1, data.n_features)


def machine_panel(frame: Frame, label: str) -> Machine | Panel:
    model, data, title = frame.model, frame.data, f"The machine: {label}"
    if not isinstance(model, BoltzmannModel) or (isinstance(model, Classifier) and not frame.unit_groups):
        return Panel(title, "Only the plain RBM, Xie's RBMs and the hybrids can be drawn.", "", None)
    is_exact = _is_exact(frame)
    blocks, members = map(list, zip(*_blocks(frame, is_exact), strict=True))
    units = np.concatenate(members)
    pixels = np.arange(data.n_features) if is_exact else _telling_pixels(frame)
    model = model.with_centre(None)  # the same distribution, with the energy of the textbooks
    class_bias = model.tensors().get("class_bias", torch.zeros(data.n_classes if frame.unit_groups else 1))
    parts = (model.components()[units][:, pixels], model.hidden_biases()[units], model.visible.bias[pixels])

    x, y, shares = _example_rows(frame, is_exact)
    features, hidden = model.features(x)[:, units], model.hidden_given(x, y)[:, units]
    examples = [
        Example(
            _numbers(x[at, pixels]),
            int(y[at]),
            CLASSES[int(y[at]) % len(CLASSES)],
            float(shares[at]),
            _numbers(features[at]),
            _numbers(hidden[at]),
            "" if is_exact or y[at] in y[:at] else _picture(x[at], data),
        )
        for at in range(len(y))
    ]
    terms, kind = _terms(frame, blocks), "pixel" if data.image_shape else "column"
    if is_exact:
        hint = "Click a pixel or a unit. Drag a weight or a bias up or down, or use the arrow keys."
    else:
        hint = f"{len(pixels)} of its {data.n_features} {kind}s and {len(units)} of its {len(frame.filters)} "
        hint += f"units, lit by a {frame.scored_on} row. Point at a weight."
    hint += " Click a class to set the label." * bool(frame.unit_groups)
    hint += " Dots are rows, coloured by class." * bool(terms)
    return Machine(
        title,
        hint,
        is_exact,
        MachineWeights(*map(_numbers, (*parts, class_bias))),
        blocks,
        terms,
        examples,
        _shape(data),
        pixels.tolist(),
        [f"{kind} {pixel + is_exact}" for pixel in pixels],
        _unit_names(blocks) if is_exact else [f"unit {unit}" for unit in units],
    )


def _unit_names(blocks: list[Block]) -> list[str]:
    """As the drawing numbers them: from 1 in each block."""
    return [
        f"unit {at + 1} of {block.name}" if block.label is not None else f"{block.name} unit {at + 1}".strip()
        for block in blocks
        for at in range(block.size)
    ]
