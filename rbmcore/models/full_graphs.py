"""MFA's two graphs over all training rows (Xie, eq. 18-21), and their scatter matrices XᵀLX.

No n x n matrix is ever held: distances come a block of rows at a time, and a graph is a list of edges,
each the one number i·n + j of its rows i < j.
"""

from collections.abc import Iterator

import torch
from torch import Tensor

from rbmcore import work

BLOCK_VALUES = 1 << 22
VALUES_AN_EDGE = 64
"""The room that an edge takes while its block is made a sparse Laplacian."""


def _blocks(n_rows: int, width: int) -> Iterator[slice]:
    step = max(1, BLOCK_VALUES // max(1, width))
    for start in range(0, n_rows, step):
        work.give_way()
        yield slice(start, start + step)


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


def most_edges(y: Tensor, k1: int, k2: int) -> tuple[int, int]:
    """How many pairs the within-class and the between-class graph choose, some of them twice."""
    sizes = y.unique(return_counts=True)[1]
    return int((sizes * (sizes - 1).clamp(max=k1)).sum()), int((sizes * (len(y) - sizes)).clamp(max=k2).sum())


def _undirected(pairs: Iterator[tuple[Tensor, Tensor]], count: int, y: Tensor) -> Tensor:
    """Each of `count` pairs once, in order: the OR of eq. 18 and 19. They are sorted and sifted in place."""
    edges, filled = torch.empty(count, dtype=torch.int64), 0
    for i, j in pairs:
        edges[filled : filled + len(i)] = torch.minimum(i, j) * len(y) + torch.maximum(i, j)
        filled += len(i)
    edges, kept = edges[:filled], 0
    edges.numpy().sort()
    for part in _blocks(filled, VALUES_AN_EDGE):
        new = edges[part].unique_consecutive()
        new = new[new != edges[kept - 1]] if kept else new
        edges[kept : kept + len(new)] = new
        kept += len(new)
    return edges[:kept].to(y.device)


def _nearest_in_class(x: Tensor, y: Tensor, k1: int) -> Iterator[tuple[Tensor, Tensor]]:
    for label in work.steps(y.unique().tolist()):
        members = (y == label).nonzero()[:, 0]
        if len(members) == 1:
            continue
        own = x[members]
        for rows, distances in _distance_blocks(own, own):
            distances.diagonal(rows.start).fill_(torch.inf)
            i, j = _smallest(distances, min(k1, len(members) - 1)).nonzero().T
            yield members[rows][i], members[j]


def within_edges(x: Tensor, y: Tensor, k1: int) -> Tensor:
    """Eq. 18: each row is joined to its k₁ nearest rows of the same class."""
    with work.job("Joining neighbours"):
        return _undirected(_nearest_in_class(x, y, k1), most_edges(y, k1, 0)[0], y)


def _closest_across(x: Tensor, y: Tensor, k2: int) -> Iterator[tuple[Tensor, Tensor]]:
    for label in work.steps(y.unique().tolist()):
        inside, outside = (y == label).nonzero()[:, 0], (y != label).nonzero()[:, 0]
        if len(outside) == 0:
            continue
        lengths, best = x.new_empty(0), y.new_empty(0)  # `best` holds places in the inside x outside table
        for rows, distances in _distance_blocks(x[inside], x[outside]):
            places = (distances.view(-1) < (lengths.max() if len(lengths) == k2 else torch.inf)).nonzero()[
                :, 0
            ]
            lengths = torch.cat([lengths, distances.view(-1)[places]])
            best = torch.cat([best, places.add_(rows.start * len(outside))])
            keep = _smallest(lengths, min(k2, len(lengths)))
            lengths, best = lengths[keep], best[keep]
        yield inside[best // len(outside)], outside[best % len(outside)]


def between_edges(x: Tensor, y: Tensor, k2: int) -> Tensor:
    """Eq. 19: for each class, the k₂ closest pairs of a row inside it and a row outside."""
    with work.job("Pairing the classes"):
        return _undirected(_closest_across(x, y, k2), most_edges(y, 0, k2)[1], y)


def _heat(squared_distances: Tensor, tau: Tensor) -> Tensor:
    """Eq. 20 and 21. τ is 0 only if every edge joins duplicates, and those weigh 1."""
    return torch.exp(-squared_distances / tau.clamp(min=1e-30))


def _laplacian(edges: Tensor, w: Tensor, n_rows: int) -> Tensor:
    i, j = edges // n_rows, edges % n_rows
    with torch.sparse.check_sparse_tensor_invariants(False):
        places = torch.stack([torch.cat([i, j, i, j]), torch.cat([j, i, i, j])])
        return torch.sparse_coo_tensor(places, torch.cat([-w, -w, w, w]), (n_rows, n_rows)).coalesce()


def edge_scatter(x: Tensor, edges: Tensor, heat_kernel: bool) -> Tensor:
    """XᵀLX = Σ w (xᵢ − xⱼ)(xᵢ − xⱼ)ᵀ over the edges, in float64."""
    lengths = x.new_zeros(len(edges) * heat_kernel)
    for part in _blocks(len(lengths), max(x.shape[1], VALUES_AN_EDGE)):
        lengths[part] = (x[edges[part] // len(x)] - x[edges[part] % len(x)]).square().sum(1)
    tau, centred = lengths.mean(), x.to(torch.float64, copy=True).sub_(x.mean(0))
    pulls = torch.zeros_like(centred)  # LX
    for part in _blocks(len(edges), VALUES_AN_EDGE):
        weights = _heat(lengths[part], tau) if heat_kernel else torch.ones_like(edges[part])
        pulls.addmm_(_laplacian(edges[part], weights.double(), len(x)), centred)
    return centred.T @ pulls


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
    for label in work.steps(labels[:-1].tolist()):  # each against the later ones, so a pair is met once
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
