"""Seeded splits that keep the classes' proportions, and keep each group of rows on one side.

`groups` has a number for each row, as `groups.find_groups` gives them. None means that rows are independent.
"""

import numpy as np

from rbmcore.data.dataset import Labels


def balanced_order(y: Labels, seed: int, groups: Labels | None = None) -> Labels:
    """A shuffle of the rows in which every prefix holds the classes in proportion.

    One row of each class comes first, so no prefix of C rows or more lacks a class. With `groups`, the rows
    of a group are neighbours, and a group of each class comes first.
    """
    if groups is not None:
        return _order_of_groups(y, seed, groups)
    shuffled = np.random.default_rng(seed).permutation(len(y))
    by_class = shuffled[np.argsort(y[shuffled], kind="stable")]
    counts = np.bincount(y)
    rank = np.empty(len(y))
    rank[by_class] = np.arange(len(y)) - np.repeat(np.cumsum(counts) - counts, counts)
    position = np.where(rank == 0, 0, (rank + 0.5) / counts[y])
    return shuffled[np.argsort(position[shuffled], kind="stable")]


def _order_of_groups(y: Labels, seed: int, groups: Labels) -> Labels:
    names, group = np.unique(groups, return_inverse=True)
    group = np.random.default_rng(seed).permutation(len(names))[group]
    sizes, counts = np.bincount(group), np.bincount(y)
    # A group of several classes is stratified by the rarest, which has most to lose.
    rarity = np.argsort(np.argsort(counts, kind="stable"))
    stratum = np.full(len(names), len(counts))
    np.minimum.at(stratum, group, rarity[y])
    by_stratum, totals = np.argsort(stratum, kind="stable"), np.bincount(stratum, sizes)
    rows_so_far = np.empty(len(names))
    rows_so_far[by_stratum] = np.cumsum(sizes[by_stratum])
    position = (rows_so_far - sizes / 2 - (np.cumsum(totals) - totals)[stratum]) / totals[stratum]
    first_of_class = np.full(len(counts), len(names))
    np.minimum.at(first_of_class, y, group)
    position[first_of_class[counts > 0]] = 0
    return np.lexsort((group, position[group]))


def group_starts(order: Labels, groups: Labels | None) -> Labels:
    """The positions at which `order` can be cut without splitting a group, including both ends."""
    if groups is None:
        return np.arange(len(order) + 1)
    return np.append(np.flatnonzero(np.diff(groups[order], prepend=-1)), len(order))


def always_kept(y: Labels, order: Labels, groups: Labels | None = None) -> int:
    """The length of the shortest prefix of a balanced order that has every class, in whole groups."""
    starts = group_starts(order, groups)
    return int(starts[starts > np.unique(y[order], return_index=True)[1].max(initial=-1)][0])


def split_by_class(y: Labels, share: float, seed: int, groups: Labels | None = None) -> tuple[Labels, Labels]:
    """Shuffle the row numbers into (kept, held out), holding out `share` of each class.

    Each class keeps at least one row. Groups stay whole, and come as near to the share as they can. Nothing
    is held out if every group is needed to keep the classes.
    """
    order, n_held = balanced_order(y, seed, groups), round(share * len(y))
    cuts = group_starts(order, groups)
    cuts = cuts[cuts >= always_kept(y, order, groups)]
    if n_held and len(cuts) > 1:
        cuts = cuts[:-1]
    kept = cuts[np.argmin(abs(len(y) - n_held - cuts))]
    return order[:kept], order[kept:]


def equal_parts(order: Labels, count: int, groups: Labels | None = None) -> list[Labels]:
    """An order cut into `count` parts of nearly equal size. One is empty only if the groups are too few."""
    if groups is None:
        return np.array_split(order, count)
    starts, cuts = group_starts(order, groups), [0]
    for left in range(count, 1, -1):
        wanted = starts[cuts[-1]] + (len(order) - starts[cuts[-1]]) / left
        nearest = min(int(np.argmin(abs(starts - wanted))), len(starts) - left)
        cuts.append(min(max(nearest, cuts[-1] + 1), len(starts) - 1))
    return np.split(order, starts[cuts[1:]])
