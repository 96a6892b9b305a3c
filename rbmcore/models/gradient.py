"""Weight gradients kept as their two factors, and the optimisers that apply them."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import torch
from torch import Tensor


class Product(Protocol):
    """A weight gradient that can be added to a tensor without being built first."""

    def add_to(self, target: Tensor, *, keep: float, scale: float) -> None:
        """target ← keep · target + scale · gradient."""

    def with_visible(self, change: Callable[[Tensor], Tensor]) -> "Product":
        """The same product after a linear change of its visible rows."""


class Outer(NamedTuple):
    """Σₙ hiddenₙ ⊗ visibleₙ. Both phases of CD are rows of it, so they cost one matrix product."""

    hidden: Tensor  # (N, units)
    visible: Tensor  # (N, D)

    def add_to(self, target: Tensor, *, keep: float, scale: float) -> None:
        target.view(self.hidden.shape[1], self.visible.shape[1]).addmm_(
            self.hidden.T, self.visible, beta=keep, alpha=scale
        )

    def with_visible(self, change: Callable[[Tensor], Tensor]) -> "Outer":
        return Outer(self.hidden, change(self.visible))


Gradients = dict[str, Tensor | Product]
"""Directions of ascent by parameter name, summed over the batch's rows."""


def dense(gradient: Tensor | Product, like: Tensor) -> Tensor:
    """A gradient written out in the shape of its parameter."""
    if isinstance(gradient, Tensor):
        return gradient
    written = torch.zeros_like(like)
    gradient.add_to(written, keep=1, scale=1)
    return written


def _accumulate(target: Tensor, gradient: Tensor | Product, keep: float, scale: float) -> None:
    if isinstance(gradient, Tensor):
        (target if keep == 1 else target.mul_(keep)).add_(gradient, alpha=scale)
    else:
        gradient.add_to(target, keep=keep, scale=scale)


def ascend(
    parameter: Tensor,
    gradient: Tensor | Product,
    velocity: Tensor | None,
    *,
    rows: int,
    rate: float,
    momentum: float,
    decay: float,
) -> None:
    """v ← momentum · v + rate · (gradient / rows − decay · θ), then θ ← θ + v."""
    if velocity is None:
        _accumulate(parameter, gradient, 1 - rate * decay, rate / rows)
        return
    _accumulate(velocity, gradient, momentum, rate / rows)
    if decay:
        velocity.add_(parameter, alpha=-rate * decay)
    parameter.add_(velocity)


def adam(
    parameter: Tensor, gradient: Tensor, mean: Tensor, square: Tensor, *, step: int, rate: float
) -> None:
    """One step of Adam uphill, `step` counting from 1. (torch.optim takes seconds to import.)"""
    mean.lerp_(gradient, 0.1)
    square.mul_(0.999).addcmul_(gradient, gradient, value=0.001)
    spread = square.div(1 - 0.999**step).sqrt_().add_(1e-8)
    parameter.addcdiv_(mean, spread, value=rate / (1 - 0.9**step))
