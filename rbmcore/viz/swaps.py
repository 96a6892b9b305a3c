"""A few rows rebuilt from each kind of unit, and redrawn as each class, as labelled mosaics."""

import torch
from torch import Tensor

from rbmcore.data.dataset import Dataset
from rbmcore.models.base import BoltzmannModel
from rbmcore.models.generation import partial_reconstructions
from rbmcore.models.swap import swap_table
from rbmcore.viz.mosaic import Mosaic, tile_aspect
from rbmcore.viz.sheets import sheet

MAX_CLASSES = 10
ORIGINAL = "input"
SWAP_TITLE, REBUILDS_TITLE = "Redrawn as each class", "Rebuilt from each kind of unit"


def classes_around(label: Tensor, n_classes: int) -> Tensor:
    """All the classes or, where there are too many to draw, ten that include `label`."""
    first = max(min(int(label) - int(label) % MAX_CLASSES, n_classes - MAX_CLASSES), 0)
    return torch.arange(first, min(first + MAX_CLASSES, n_classes), device=label.device)


def swap_hint(model: BoltzmannModel) -> str:
    if not model.unit_groups():
        return "The model rebuilds the input again and again, with each label held in turn."
    if not len(model.tensors()["irrelevant"]):
        return "With no irrelevant units, nothing of the input is carried over."
    return "The irrelevant units stay as the input set them, and each class's units draw the rest."


def swap_sheet(model: BoltzmannModel, x: Tensor, classes: Tensor, data: Dataset) -> Mosaic:
    """A line for each row: the row itself, and then the row redrawn as each of `classes`."""
    table = torch.cat([x[:, None], swap_table(model, x, classes)], 1)
    names = [ORIGINAL, *(data.class_names[label] for label in classes.tolist())]
    return sheet(table.cpu().numpy(), data, columns=names)


def rebuilds_sheet(model: BoltzmannModel, x: Tensor, y: Tensor, data: Dataset) -> Mosaic:
    """A column for each row, and below it the row rebuilt from class y's units, the shared ones, and both.

    A table's strips are grouped by row instead.
    """
    parts = {ORIGINAL: x} | partial_reconstructions(model, x, y)
    table = torch.stack(list(parts.values())).cpu().numpy()
    if tile_aspect(data, signed=False) is None:
        return sheet(table.swapaxes(0, 1), data, columns=list(parts))
    return sheet(table, data, lines=list(parts))
