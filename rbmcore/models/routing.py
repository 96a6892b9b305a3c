"""Matrix products in which each row meets only its own class's block of weights, (C, R, D)."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor

from rbmcore.models.gradient import Outer, Product


class Route(Protocol):
    """The labels of K rows, arranged for products with per-class weights."""

    def up(self, x: Tensor, weights: Tensor) -> Tensor:
        """(K, D) to (K, R)."""

    def down(self, h: Tensor, weights: Tensor) -> Tensor:
        """(K, R) to (K, D)."""

    def outer(self, h: Tensor, x: Tensor) -> Product:
        """Σₙ hₙ ⊗ xₙ, each row added to its class's block."""


def spread(h: Tensor, share: Tensor) -> Tensor:
    """(K, R) activations laid out as (K, C, R), weighted by each row's (K, C) share in the classes."""
    return share[:, :, None] * h[:, None, :]


class Masked:
    """Compute every class and mask. C times the arithmetic, but its shapes never depend on the labels."""

    def __init__(self, y: Tensor, n_classes: int) -> None:
        self.y = y
        self.mask = (y[:, None] == torch.arange(n_classes, device=y.device)).float()  # (K, C)

    def up(self, x: Tensor, weights: Tensor) -> Tensor:
        every = (x @ weights.flatten(0, 1).T).view(len(x), *weights.shape[:2])
        return every[torch.arange(len(x), device=x.device), self.y]

    def down(self, h: Tensor, weights: Tensor) -> Tensor:
        return spread(h, self.mask).flatten(1) @ weights.flatten(0, 1)

    def outer(self, h: Tensor, x: Tensor) -> Product:
        return Outer(spread(h, self.mask).flatten(1), x)


class BlockOuter(NamedTuple):
    hidden: Tensor  # (C, depth, R)
    visible: Tensor  # (C, depth, D)

    def add_to(self, target: Tensor, *, keep: float, scale: float) -> None:
        target.baddbmm_(self.hidden.mT, self.visible, beta=keep, alpha=scale)

    def with_visible(self, change: Callable[[Tensor], Tensor]) -> "BlockOuter":
        return BlockOuter(self.hidden, change(self.visible))


class Stacked:
    """Deal the rows into one zero-padded stack a class, and multiply all the stacks at once."""

    def __init__(self, y: Tensor, n_classes: int) -> None:
        labels = y.numpy()
        counts = np.bincount(labels, minlength=n_classes)
        place = np.empty_like(labels)
        place[labels.argsort(kind="stable")] = np.arange(len(y)) - np.repeat(counts.cumsum() - counts, counts)
        self.n_classes, self.depth = n_classes, int(counts.max())
        self.slots = torch.from_numpy(labels * self.depth + place)

    def _deal(self, rows: Tensor) -> Tensor:
        stacks = rows.new_zeros(self.n_classes * self.depth, rows.shape[1])
        return stacks.index_copy_(0, self.slots, rows).view(self.n_classes, self.depth, -1)

    def _gather(self, stacks: Tensor) -> Tensor:
        return stacks.flatten(0, 1).index_select(0, self.slots)

    def up(self, x: Tensor, weights: Tensor) -> Tensor:
        return self._gather(torch.bmm(self._deal(x), weights.mT))

    def down(self, h: Tensor, weights: Tensor) -> Tensor:
        return self._gather(torch.bmm(self._deal(h), weights))

    def outer(self, h: Tensor, x: Tensor) -> Product:
        return BlockOuter(self._deal(h), self._deal(x))


def route(y: Tensor, n_classes: int) -> Route:
    """Stacks on the CPU. On a GPU, finding their depth would stall the device for more than it saves."""
    return Stacked(y, n_classes) if y.device.type == "cpu" else Masked(y, n_classes)
