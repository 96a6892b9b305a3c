"""A few rows rebuilt from each kind of unit, and redrawn as each class, as labelled mosaics."""

from collections.abc import Sequence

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

Form = tuple[str, Tensor]
"""One version of some rows, such as "real" or "rebuilt": its name, and (rows, D) values."""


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


def swap_forms(model: BoltzmannModel, x: Tensor, classes: Tensor, data: Dataset) -> list[Form]:
    """The rows redrawn as each of `classes`, under that class's name."""
    redrawn = swap_table(model, x, classes).unbind(1)
    return [(data.class_names[label], rows) for label, rows in zip(classes.tolist(), redrawn, strict=True)]


def forms_sheet(forms: Sequence[Form], data: Dataset, tall: bool) -> Mosaic:
    """Each form takes a column if `tall`, and otherwise a line."""
    names, pictures = [name for name, _ in forms], torch.stack([x for _, x in forms]).cpu().numpy()
    return sheet(pictures.swapaxes(0, 1), data, columns=names) if tall else sheet(pictures, data, names)


def swap_sheet(model: BoltzmannModel, x: Tensor, classes: Tensor, data: Dataset) -> Mosaic:
    """A line for each row: the row itself, and then the row redrawn as each of `classes`."""
    return forms_sheet([(ORIGINAL, x), *swap_forms(model, x, classes, data)], data, tall=True)


def rebuilds_sheet(model: BoltzmannModel, x: Tensor, y: Tensor, data: Dataset) -> Mosaic:
    """A column for each row, and below it the row rebuilt from class y's units, the shared ones, and both.

    A table's strips are grouped by row instead.
    """
    forms = [(ORIGINAL, x), *partial_reconstructions(model, x, y).items()]
    return forms_sheet(forms, data, tall=tile_aspect(data, signed=False) is None)
