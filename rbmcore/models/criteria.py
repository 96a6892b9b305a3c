"""The slopes ∂L₂/∂H of Xie's subspace criteria, for hidden probabilities H of shape (K, F)."""

import torch
from torch import Tensor

from rbmcore.models.graphs import Graphs, fisher_graphs

NO_SCATTER = 1e-9
"""Between-class scatter below this, or this share of the within-class scatter, is rounding."""


def fisher_slope(h: Tensor, graphs: Graphs) -> Tensor:
    """Of L₂ = sw / sb (Xie eq. 15, Algorithm 1). Zero when the classes do not scatter, as with one class."""
    # These graphs' rows sum to 1 and 0, and Aw·H holds each row's class mean, so one product gives both:
    # Lw·H = H − class mean and Lb·H = class mean − batch mean.
    class_mean = graphs.within @ h
    within, between = h - class_mean, class_mean - h.mean(0)
    sw, sb = within.square().sum(), between.square().sum()
    inverse = torch.where(sb > NO_SCATTER * (1 + sw), 1 / sb, 0)
    return within.mul_(2 * inverse).sub_(between.mul_(2 * sw * inverse**2))


def between_class_slope(h: Tensor, y: Tensor) -> Tensor:
    """Of half the scatter between classes, ½ Σₙ ‖mean of row n's class − batch mean‖² (Xie eq. 12)."""
    return fisher_graphs(y).within @ h - h.mean(0)


def marginal_slope(h: Tensor, graphs: Graphs) -> Tensor:
    """Of L₂ = Σᵢⱼ (Aw − Ab)ᵢⱼ ‖hᵢ − hⱼ‖² (Xie eq. 17)."""
    edges = graphs.between - graphs.within
    edges.diagonal().sub_(edges.sum(1))  # now Lw − Lb
    return edges.mul_(4) @ h
