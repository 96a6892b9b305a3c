"""Snapshots of a fixed sample of a model's filters, and the rule that keeps a run's snapshots few."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from rbmcore.data.dataset import Rows
from rbmcore.training.learners.base import Learner

MOST_UNITS, MOST_CLASSES, UNITS_A_CLASS = 100, 20, 10
MOST_SNAPSHOTS, FEWEST_SNAPSHOTS, SNAPSHOT_BYTES = 64, 12, 32 * 2**20


@dataclass(frozen=True, eq=False)
class Filters:
    """The same units at every epoch of a run, in half precision."""

    epoch: float
    groups: Mapping[str, Tensor]
    """By kind of unit: (units, D), or (classes, units, D) for units that belong to a class."""

    @property
    def n_bytes(self) -> int:
        return sum(group.nbytes for group in self.groups.values())

    def arrays(self) -> dict[str, Rows]:
        """The groups in float32, those that belong to a class first."""
        ordered = sorted(self.groups.items(), key=lambda item: -item[1].ndim)
        return {name: group.numpy().astype(np.float32) for name, group in ordered}


def take_filters(learner: Learner, epoch: float) -> Filters:
    components = learner.components()
    groups = {}
    for name, part in (learner.unit_groups() or {"units": slice(None)}).items():
        units = components[part]
        if not len(units):
            continue
        if name == "relevant":
            units = units.unflatten(0, (learner.task.n_classes, -1))[:MOST_CLASSES, :UNITS_A_CLASS]
        else:
            units = units[:MOST_UNITS]
        groups[name] = units.nan_to_num().clamp(-6e4, 6e4).to("cpu", torch.float16)
    return Filters(epoch, groups)


def snapshot_allowance(one: Filters) -> int:
    return max(FEWEST_SNAPSHOTS, min(MOST_SNAPSHOTS, SNAPSHOT_BYTES // max(one.n_bytes, 1)))


def thinned(epochs: Collection[float], most: int, pinned: Collection[float] = ()) -> set[float]:
    """About `most` of the epochs: the last, the pinned, the first few, and multiples of a power of two.

    Filters change fastest at first, and two runs thinned by this rule have epochs in common.
    """
    always = {*pinned, 1, 2, 4, max(epochs)}
    stride = 1
    while True:
        kept = {epoch for epoch in epochs if epoch in always or epoch % stride == 0}
        if len(kept) <= most or stride > max(epochs):
            return kept
        stride *= 2
