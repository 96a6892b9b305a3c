"""Redrawing a row as another class. K rows, D visible units, C classes with R relevant units each."""

import torch
from torch import Tensor

from rbmcore.models.base import BoltzmannModel
from rbmcore.models.generation import shared_units
from rbmcore.models.routing import route

STEPS = 20


def swap_class(model: BoltzmannModel, x: Tensor, labels: Tensor) -> Tensor:
    """Each row redrawn as the class at its place in `labels`: (K, D). Nothing is sampled.

    A hybrid's irrelevant units g are held at P(g | x). The new class's units h start fully on, and then the
    means of x and h take turns (Luo eq. 12 and 11). So only g carries anything over from the row.
    A classifier with one kind of unit has nothing to hold, and its turns start at the row itself.
    """
    if "relevant" not in model.unit_groups():
        for _ in range(STEPS):
            x = model.visible_given(model.hidden_given(x, labels))
        return x
    tensors, visible = model.tensors(), model.visible
    weights, bias = tensors["relevant"], tensors["relevant_bias"][labels]  # (C, R, D), (K, R)
    held = torch.addmm(visible.bias, shared_units(model, x), tensors["irrelevant"])  # (K, D)
    by_class, h = route(labels, len(weights)), torch.ones_like(bias)
    for _ in range(STEPS):
        x = visible.mean(by_class.down(h, weights).add_(held))
        h = by_class.up(visible.centred(x), weights).add_(bias).sigmoid_()
    return x


def swap_table(model: BoltzmannModel, x: Tensor, classes: Tensor) -> Tensor:
    """Every row redrawn as each of the classes: (K, len(classes), D)."""
    redrawn = swap_class(model, x.repeat_interleave(len(classes), 0), classes.repeat(len(x)))
    return redrawn.unflatten(0, (len(x), len(classes)))
