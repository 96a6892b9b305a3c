"""Finding the rows that must stay on one side of every split: copies, and rows that share an id.

Identical rows are not always copies. In a table of a few categories they arise by chance, and they will
turn up among new rows too, so holding them out together would understate a model. They count as copies
only if chance cannot explain them, by either of two tests:

- Identical pairs far outnumber what the pairs that differ in just one column would suggest.
- Many rows occur exactly k times, but few occur k - 1 or k + 1 times, as when a file was appended to itself.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import gammainc

from rbmcore.data.dataset import Labels, digest_of

EXCESS, SIGNIFICANCE = 10, 0.01
"""Identical pairs are copies if there are this many times more than expected, at this p-value."""
SMALLEST_SPIKE = 30
"""The second test needs this many different rows that each occur equally often."""
COLUMNS_EXAMINED = 256
"""The first test looks for near misses in this many columns, those with the fewest zeros."""
_BLOCK_VALUES = 1 << 20
Hashes = NDArray[np.uint64]


def find_groups(x: Any, ids: ArrayLike | None = None) -> Labels | None:
    """Give each row a group number. Copies share one, and so do rows with equal `ids`.

    `x` is an array, a sparse matrix or a DataFrame of features. `ids` may have several columns, and rows then
    share a group if they agree in any. A missing id joins no group. The result is None if every row is alone
    in its group.

    >>> find_groups(np.eye(4), ids=["ann", "bo", "ann", None]).tolist()
    [0, 1, 0, 2]
    """
    keys = [pd.factorize(column)[0] for _, column in pd.DataFrame(ids).items()]
    groups = linked([key for key in (find_copies(x), *keys) if key is not None], x.shape[0])
    return groups if groups.max(initial=-1) + 1 < len(groups) else None


def linked(keys: Iterable[Labels], n: int) -> Labels:
    """A number for each of `n` rows, shared along every chain of equal keys. A negative key links nothing."""
    links = [np.empty((2, 0), np.int64)]
    for key in keys:
        _, first, inverse = np.unique(key, return_index=True, return_inverse=True)
        links.append(np.stack([np.arange(n), first[inverse]])[:, key >= 0])
    edges = np.concatenate(links, axis=1)
    graph = sparse.coo_array((np.ones(edges.shape[1]), tuple(edges)), shape=(n, n))
    return connected_components(graph, directed=False)[1].astype(np.int64)


def find_copies(x: Any) -> Labels | None:
    """Give each row a number that its copies share, or return None if chance explains the identical rows.

    Rows of zeros, such as empty documents, are never copies of each other.
    """
    x = _as_numbers(x)
    hashes, used = _row_hashes(x)
    rows = np.flatnonzero(hashes)
    _, inverse, counts = np.unique(hashes[rows], return_inverse=True, return_counts=True)
    if len(counts) == len(rows):
        return None
    if not _has_spike(counts):
        columns = np.sort(np.argsort(-used, kind="stable")[:COLUMNS_EXAMINED])
        found, expected = _pairs(hashes[rows]), _pairs_by_chance(x[:, columns][rows], columns, hashes[rows])
        # gammainc(k, m) is the chance that a Poisson count of mean m reaches k.
        if found < EXCESS * expected or gammainc(found, expected) > SIGNIFICANCE:
            return None
    copies = np.arange(len(hashes)) + len(counts)
    copies[rows] = inverse
    return copies


def _as_numbers(x: Any) -> Any:
    if isinstance(x, pd.DataFrame):
        words = x.select_dtypes(exclude=["number", "bool"])
        if not words.columns.empty:
            x = x.copy(deep=False)
            x[words.columns] = words.apply(lambda column: pd.factorize(column)[0] + 1)
        return x.to_numpy(float if x.dtypes.nunique() > 1 else None)
    return sparse.csr_array(x) if sparse.issparse(x) else np.asarray(x)


def _cell_hashes(values: NDArray[Any], columns: ArrayLike) -> Hashes:
    """A hash of each value with its column's number, by SplitMix64's mixing. That of a zero is 0."""
    numbers = values.astype(np.float64)
    numbers[np.isnan(numbers)] = np.nan  # NaN has many bit patterns
    bits = numbers.view(np.uint64) + np.asarray(columns, np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    return bits * (numbers != 0)


def _row_hashes(x: Any) -> tuple[Hashes, Labels]:
    """Each row's sum of its cells' hashes, and each column's count of values other than zero."""
    n, width = x.shape
    hashes, used = np.zeros(n, np.uint64), np.zeros(width, np.int64)
    if sparse.issparse(x):
        cells = x.tocoo()
        np.add.at(hashes, cells.row, _cell_hashes(cells.data, cells.col))
        return hashes, np.bincount(cells.col, minlength=width)
    for start in range(0, n, step := max(1, _BLOCK_VALUES // max(1, width))):
        block = x[start : start + step]
        hashes[start : start + step] = _cell_hashes(block, np.arange(width)).sum(axis=1)
        used += np.count_nonzero(block, axis=0)
    return hashes, used


def _pairs(hashes: Hashes) -> int:
    """The number of pairs that are equal."""
    counts = np.unique(hashes, return_counts=True)[1]
    return int((counts * (counts - 1) // 2).sum())


def _variables(x: Any, columns: Labels) -> Iterator[Hashes]:
    """Yield each column's hashes. Adjacent one-hot columns count as one variable, so theirs are summed."""
    category, is_taken = np.zeros(x.shape[0], np.uint64), np.zeros(x.shape[0], bool)
    for place, column in enumerate(columns):
        values = x[:, [place]].toarray().ravel() if sparse.issparse(x) else x[:, place]
        hashes, is_hot = _cell_hashes(values, [column]), values > values.min()
        if not (values == np.where(is_hot, values.max(), values.min())).all():
            yield hashes
        elif (is_hot & is_taken).any():
            yield category
            category, is_taken = hashes, is_hot
        else:
            category, is_taken = category + hashes, is_taken | is_hot
    yield category


def _pairs_by_chance(x: Any, columns: Labels, hashes: Hashes) -> float:
    """How many identical pairs of rows to expect, judged by the pairs that differ in just one variable.

    If two rows agree on a variable with probability q, there are (1 - q) / q such near misses for each
    identical pair. Counting them allows for columns that depend on each other.
    """
    n, identical = len(hashes), _pairs(hashes)
    seen, redundant = set(), set()
    for place, variable in enumerate(_variables(x, columns)):
        codes, values = pd.factorize(variable)
        if (partition := digest_of(codes)) in seen and len(values) ** 2 <= n:
            redundant.add(place)  # it repeats another column, as a code repeats a name
            hashes = hashes - variable
        seen.add(partition)
    near_misses, odds = 1, 0.0  # starting at 1, so that seeing none in a tiny table proves nothing
    for variable in (each for place, each in enumerate(_variables(x, columns)) if place not in redundant):
        near_misses += _pairs(hashes - variable) - identical
        odds += n**2 / (2 * _pairs(variable) + n) - 1
    return near_misses / odds if odds else float(identical)


def _has_spike(counts: Labels) -> bool:
    """Whether too many rows occur equally often to be independent draws from any distribution.

    With f[k] rows that occur k times, such draws give about f[k]² ≤ 1.5 f[k - 1] f[k + 1].
    """
    f = np.bincount(counts, minlength=counts.max() + 2).astype(float)
    return bool(((f[2:-1] >= SMALLEST_SPIKE) & (f[2:-1] ** 2 > 9 * (f[1:-2] + 3) * (f[3:] + 3))).any())
