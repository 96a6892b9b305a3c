import itertools

import numpy as np
import pytest
import torch

from rbmcore.models import full_graphs
from rbmcore.models.linear import mfa_scatters


def plain_scatters(x, y, k1, k2, heat_kernel):
    """Eq. 18-21 as loops. Python's sort is stable, so ties go to the first row."""
    rows = range(len(x))

    def length(pair):
        return ((x[pair[0]] - x[pair[1]]) ** 2).sum()

    within, between = [], []
    for i in rows:
        within += sorted(((i, j) for j in rows if j != i and y[j] == y[i]), key=length)[:k1]
    for label in set(y):
        pairs = [(i, j) for i, j in itertools.product(rows, rows) if y[i] == label != y[j]]
        between += sorted(pairs, key=length)[: k2 or None]
    for pairs in (between, within):
        edges = {tuple(sorted(pair)) for pair in pairs}
        tau = sum(map(length, edges)) / max(1, len(edges)) or 1
        scatter = np.zeros((x.shape[1], x.shape[1]))
        for i, j in edges:
            weight = np.exp(-length((i, j)) / tau) if heat_kernel else 1
            scatter += weight * np.outer(x[i] - x[j], x[i] - x[j])
        yield scatter


@pytest.mark.parametrize("heat_kernel", [False, True])
@pytest.mark.parametrize(("k1", "k2"), [(1, 1), (3, 7), (2, 0), (99, 9999)])
@pytest.mark.parametrize("case", ["real", "tied", "one class", "all equal"])
def test_blockwise_scatters_equal_a_plain_loop(monkeypatch, case, k1, k2, heat_kernel):
    monkeypatch.setattr(full_graphs, "BLOCK_VALUES", 40)
    rng = np.random.default_rng(0)
    x, y = rng.random((31, 5)), np.append(rng.integers(0, 3, 30), 5)  # the last class has one row
    x = {"tied": x.round(), "all equal": np.ones_like(x)}.get(case, x)
    y = y * 0 if case == "one class" else y
    found = mfa_scatters(torch.tensor(x, dtype=torch.float32), torch.tensor(y), k1, k2, heat_kernel)
    for ours, plain in zip(found, plain_scatters(x, y, k1, k2, heat_kernel), strict=True):
        np.testing.assert_allclose(ours, plain, atol=1e-4)
