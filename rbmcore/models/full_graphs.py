"""MFA's two graphs over all training rows (Xie, eq. 18-21), and their scatter matrices XᵀLX.

No n x n matrix is ever held: distances come a block of rows at a time, and a graph is a list of edges.
"""

from collections.abc import Iterator

import torch
from torch import Tensor

BLOCK_VALUES = 1 << 22


def _blocks(n_rows: int, width: int) -> Iterator[slice]:
    step = max(1, BLOCK_VALUES // max(1, width))
    return (slice(start, start + step) for start in range(0, n_rows, step))


def _distance_blocks(a: Tensor, b: Tensor) -> Iterator[tuple[slice, Tensor]]:
    """Squared distances from some rows of `a` at a time to all of `b`. Exact for binary rows."""
    b_norms = b.square().sum(1)
    for rows in _blocks(len(a), len(b)):
        distances = torch.addmm(b_norms, a[rows], b.T, alpha=-2)
        yield rows, distances.add_(a[rows].square().sum(1, keepdim=True)).clamp_(min=0)


def _smallest(values: Tensor, k: int) -> Tensor:
    """A mask of the k smallest values along the last axis. Ties go to the first."""
    limit = values.topk(k, largest=False).values[..., -1:]
    below, tied = values < limit, values == limit
    return below | (tied & (tied.cumsum(-1) <= k - below.sum(-1, keepdim=True)))


def _undirected(pairs: list[Tensor], n_rows: int) -> Tensor:
    """Each pair once, as (edges, 2) with the lower row first: the OR of eq. 18 and 19."""
    ends = torch.cat(pairs).sort(1).values
    codes = (ends[:, 0] * n_rows + ends[:, 1]).unique()
    return torch.stack([codes // n_rows, codes % n_rows], 1)


def within_edges(x: Tensor, y: Tensor, k1: int) -> Tensor:
    """Eq. 18: each row is joined to its k₁ nearest rows of the same class."""
    pairs = [y.new_empty(0, 2)]
    for label in y.unique():
        members = (y == label).nonzero()[:, 0]
        if len(members) == 1:
            continue
        own = x[members]
        for rows, distances in _distance_blocks(own, own):
            distances.diagonal(rows.start).fill_(torch.inf)
            i, j = _smallest(distances, min(k1, len(members) - 1)).nonzero().T
            pairs.append(torch.stack([members[rows][i], members[j]], 1))
    return _undirected(pairs, len(x))


def between_edges(x: Tensor, y: Tensor, k2: int) -> Tensor:
    """Eq. 19: for each class, the k₂ closest pairs of a row inside it and a row outside."""
    pairs = [y.new_empty(0, 2)]
    for label in y.unique():
        inside, outside = (y == label).nonzero()[:, 0], (y != label).nonzero()[:, 0]
        if len(outside) == 0:
            continue
        lengths, best = x.new_empty(0), y.new_empty(0, 2)
        for rows, distances in _distance_blocks(x[inside], x[outside]):
            i, j = (distances < (lengths.max() if len(lengths) == k2 else torch.inf)).nonzero().T
            lengths = torch.cat([lengths, distances[i, j]])
            best = torch.cat([best, torch.stack([inside[rows][i], outside[j]], 1)])
            keep = _smallest(lengths, min(k2, len(lengths)))
            lengths, best = lengths[keep], best[keep]
        pairs.append(best)
    return _undirected(pairs, len(x))


def _heat(squared_distances: Tensor, tau: Tensor) -> Tensor:
    """Eq. 20 and 21. τ is 0 only if every edge joins duplicates, and those weigh 1."""
    return torch.exp(-squared_distances / tau.clamp(min=1e-30))


def edge_scatter(x: Tensor, edges: Tensor, heat_kernel: bool) -> Tensor:
    """XᵀLX = Σ w (xᵢ − xⱼ)(xᵢ − xⱼ)ᵀ over the edges, in float64."""
    weights = x.new_ones(len(edges))
    if heat_kernel:
        for rows in _blocks(len(edges), x.shape[1]):
            weights[rows] = (x[edges[rows, 0]] - x[edges[rows, 1]]).square().sum(1)
        weights = _heat(weights, weights.mean())
    i, j, w = *edges.T, weights.double()
    with torch.sparse.check_sparse_tensor_invariants(False):
        laplacian = torch.sparse_coo_tensor(
            torch.stack([torch.cat([i, j, i, j]), torch.cat([j, i, i, j])]),
            torch.cat([-w, -w, w, w]),
            (len(x), len(x)),
        ).coalesce()
    centred = x.to(torch.float64, copy=True).sub_(x.mean(0))
    return centred.T @ torch.sparse.mm(laplacian, centred)


def total_scatter(x: Tensor) -> Tensor:
    """Σ (x − mean)(x − mean)ᵀ, in float64."""
    mean = float64_mean(x)
    scatter = mean.new_zeros(len(mean), len(mean))
    for rows in _blocks(*x.shape):
        centred = x[rows] - mean
        scatter.addmm_(centred.T, centred)
    return scatter


def float64_mean(x: Tensor) -> Tensor:
    return torch.stack([x[rows].double().sum(0) for rows in _blocks(*x.shape)]).sum(0) / len(x)


def cross_class_scatter(x: Tensor, y: Tensor, heat_kernel: bool) -> Tensor:
    """XᵀLX of the graph that joins every two rows of different classes: k₂ = 0."""
    labels, sizes = y.unique(return_counts=True)
    scatter = len(x) * total_scatter(x)  # all pairs, less the pairs within each class
    for label, size in zip(labels, sizes, strict=True):
        scatter -= size * total_scatter(x[y == label])
    if not heat_kernel:
        return scatter
    tau = scatter.trace() / ((sizes * (len(x) - sizes)).sum() / 2).clamp(min=1)
    scatter.zero_()
    mean, degree = x.mean(0), scatter.new_zeros(len(x))
    for label in labels[:-1]:  # each class against the later ones, so that a pair is met once
        inside, later = (y == label).nonzero()[:, 0], (y > label).nonzero()[:, 0]
        own, others = x[inside].sub_(mean), x[later].sub_(mean)
        for rows, distances in _distance_blocks(own, others):
            weights = _heat(distances, tau)
            degree[inside[rows]] += weights.sum(1)
            degree[later] += weights.sum(0)
            scatter.addmm_(own[rows].double().T, (weights @ others).double(), alpha=-2)
    for rows in _blocks(*x.shape):
        centred = (x[rows] - mean).double()
        scatter.addmm_(centred.T, degree[rows, None] * centred)
    return (scatter + scatter.T) / 2
