"""The two pictures of a unit: its weights, and the mean of the rows that excite it most."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch.nn.functional import embedding_bag

from rbmcore.data.dataset import Dataset, Labels, Rows
from rbmcore.live.frame import Frame
from rbmcore.models.base import Model
from rbmcore.training.split import labelled
from rbmcore.viz.mosaic import Mosaic, mosaic, tile_aspect

WEIGHTS, EXCITES = "weights", "excites"
PICTURE_TITLES = {WEIGHTS: "Weights", EXCITES: "What excites them"}
EXCITING_ROWS = 20


def usual_picture(per_class: bool) -> str:
    """Only units that belong to a class have weights that can be read: the others' are speckle."""
    return WEIGHTS if per_class else EXCITES


def n_exciting(n_rows: int) -> int:
    """How many rows a mean takes. Of a small table, twenty would give every unit much the same one."""
    return min(EXCITING_ROWS, max(n_rows // 4, 1))


def exciting_means(weights: Rows, rows: Rows) -> Rows:
    """For each unit, the mean of the rows, of any class, that give it the largest input: (units, D).

    A bias, the centring and the sigmoid all leave that ranking as it is, so the weights suffice.
    """
    x = labelled(rows, np.empty(0, np.int64)).x
    inputs = torch.from_numpy(np.nan_to_num(weights)) @ x.T  # (units, N)
    return embedding_bag(inputs.topk(n_exciting(len(x)), sorted=False).indices, x, mode="mean").numpy()


@dataclass(frozen=True)
class UnitPainter:
    """Draws units as `show` says, WEIGHTS or EXCITES. The exciting rows are sought among `rows`."""

    data: Dataset
    rows: Rows
    show: str

    @property
    def tile_aspect(self) -> float | None:
        return tile_aspect(self.data, signed=self.show == WEIGHTS)

    @property
    def key(self) -> str:
        """A sentence on how to read a tile."""
        if self.show == WEIGHTS:
            return "Weights: red excites a unit, blue holds it back."
        return f"Mean of the {n_exciting(len(self.rows))} rows that excite a unit most."

    def mosaic(self, weights: Rows, columns: int, labels: Sequence[str] = ()) -> Mosaic:
        if self.show == WEIGHTS:
            return mosaic(weights, self.data, columns, labels=labels)
        return mosaic(exciting_means(weights, self.rows), self.data, columns, signed=False, labels=labels)


def unit_mosaic(frame: Frame, units: Labels, columns: int, show: str, labels: Sequence[str] = ()) -> Mosaic:
    """These units of a live run."""
    picture = UnitPainter(frame.data, frame.rows, show).mosaic(frame.filters[units], columns, labels)
    return replace(picture, units=tuple(units.ravel().tolist()))


def unit_name(model: Model, unit: int, class_names: Sequence[str]) -> str:
    """Its number, and its kind if the model has several."""
    relevant = model.unit_groups().get("relevant")
    if relevant and unit < relevant.stop:
        return f"Unit {unit}, relevant to class {class_names[unit * len(class_names) // relevant.stop]}"
    return f"Unit {unit}, class-irrelevant" if relevant else f"Unit {unit}"
