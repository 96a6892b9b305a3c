"""The within-class and between-class graphs of one batch (Xie eq. 13, 14 and 18 to 21).

No shape here depends on the tensors' values, so a GPU never has to wait for the host.
"""

from typing import NamedTuple

import torch
from torch import Tensor


class Graphs(NamedTuple):
    """Symmetric (K, K) edge weights."""

    within: Tensor
    between: Tensor

    def edge_counts(self) -> tuple[int, int]:
        return int(self.within.triu(1).count_nonzero()), int(self.between.triu(1).count_nonzero())


def fisher_graphs(y: Tensor) -> Graphs:
    """Xie eq. 13 and 14."""
    same = (y[:, None] == y).float()
    within = same / same.sum(1, keepdim=True)
    return Graphs(within, torch.ones_like(within) / len(y) - within)


def squared_distances(x: Tensor) -> Tensor:
    gram = x @ x.T
    lengths = gram.diagonal()
    return torch.add(lengths[:, None] + lengths, gram, alpha=-2).clamp_(min=0)


def _nearest(distances: Tensor, k: int) -> Tensor:
    """1 at each row's k smallest finite entries."""
    found, columns = distances.topk(min(k, distances.shape[1]), largest=False, sorted=False)
    return torch.zeros_like(distances).scatter_(1, columns, (found < torch.inf).to(distances.dtype))


def _argsort(keys: Tensor) -> Tensor:
    # numpy's vectorised sort is several times faster than torch's on the CPU.
    return torch.from_numpy(keys.numpy().argsort()) if keys.device.type == "cpu" else keys.argsort()


def _closest_pairs(distances: Tensor, y: Tensor, k: int) -> Tensor:
    """True at the k smallest entries among the rows of each class."""
    # Floats that are not negative sort as their bits do, so one key orders pairs by class, then by distance.
    order = _argsort(((y << 32)[:, None] + distances.view(torch.int32)).flatten())
    classes, count = y.sort().values, torch.arange(len(y), device=y.device)
    rank_in_class = ((count - torch.searchsorted(classes, classes)) * len(y))[:, None] + count  # of `order`
    chosen = (rank_in_class < k).flatten()
    return torch.empty_like(chosen).scatter_(0, order, chosen).view_as(distances)


def _heat(edges: Tensor, distances: Tensor) -> Tensor:
    """Xie eq. 20 and 21, with τ the mean squared length of the graph's edges."""
    tau = (edges * distances).sum() / edges.sum().clamp(min=1)
    return (distances / -tau.clamp(min=1e-12)).clamp_(min=-80).exp_().mul_(edges)


def marginal_graphs(x: Tensor, y: Tensor, *, k1: int, k2: int, heat: bool) -> Graphs:
    """Each row's k1 nearest of its class (eq. 18), and each class's k2 closest pairs with others (eq. 19).

    k2 = 0 takes every pair. An edge stands when either end chooses it.
    """
    distances = squared_distances(x)
    other = y[:, None] != y
    within = _nearest(distances.masked_fill(other, torch.inf).fill_diagonal_(torch.inf), k1)
    chosen = other & _closest_pairs(torch.where(other, distances, torch.inf), y, k2) if k2 else other
    between = chosen.to(x.dtype)
    within, between = torch.maximum(within, within.T), torch.maximum(between, between.T)
    return Graphs(_heat(within, distances), _heat(between, distances)) if heat else Graphs(within, between)
