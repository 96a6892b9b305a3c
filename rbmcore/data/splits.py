"""Seeded splits that keep the classes' proportions."""

import numpy as np

from rbmcore.data.dataset import Labels


def balanced_order(y: Labels, seed: int) -> Labels:
    """A shuffle of the rows in which every prefix holds the classes in proportion.

    One row of each class comes first, so no prefix of C rows or more lacks a class.
    """
    shuffled = np.random.default_rng(seed).permutation(len(y))
    by_class = shuffled[np.argsort(y[shuffled], kind="stable")]
    counts = np.bincount(y)
    rank = np.empty(len(y))
    rank[by_class] = np.arange(len(y)) - np.repeat(np.cumsum(counts) - counts, counts)
    position = np.where(rank == 0, 0, (rank + 0.5) / counts[y])
    return shuffled[np.argsort(position[shuffled], kind="stable")]


def split_by_class(y: Labels, share: float, seed: int) -> tuple[Labels, Labels]:
    """Shuffled row numbers (kept, held out), with `share` of each class held out and a row at least kept."""
    order = balanced_order(y, seed)
    kept = max(len(y) - round(share * len(y)), len(np.unique(y)))
    return order[:kept], order[kept:]
