import numpy as np
import pytest
import scipy.linalg
import torch
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from rbmcore.models.linear import fda_directions, mfa_directions, mfa_scatters, pca_directions


@pytest.fixture
def rows():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 3, 200)
    x = (rng.normal(size=(200, 6)) + rng.normal(size=(3, 6))[y]) @ rng.normal(size=(6, 6))
    return torch.tensor(x), torch.tensor(y)


def assert_same_lines(ours, theirs):
    cosines = (ours.numpy() * theirs).sum(1) / np.linalg.norm(theirs, axis=1)
    np.testing.assert_allclose(abs(cosines), 1, atol=1e-8)


def test_pca_is_scikit_learns(rows):
    assert_same_lines(pca_directions(rows[0]), PCA().fit(rows[0].numpy()).components_)


def test_fda_starts_with_scikit_learns_discriminants(rows):
    theirs = LinearDiscriminantAnalysis(solver="eigen").fit(*(part.numpy() for part in rows))
    assert_same_lines(fda_directions(*rows, reg=0)[:2], theirs.scalings_.T[:2])


def test_fdas_further_directions_leave_the_means_together_and_ignore_row_order(rows):
    x, y = rows
    directions = fda_directions(x, y, reg=5)
    means = torch.stack([x[y == label].mean(0) for label in range(3)])
    np.testing.assert_allclose((means - means[0]) @ directions[2:].T, 0, atol=1e-9)
    np.testing.assert_allclose(fda_directions(x.flip(0), y.flip(0), reg=5), directions, atol=1e-7)


def test_fdas_next_direction_is_where_the_classes_differ_in_spread():
    y = torch.arange(2000) % 2
    x = torch.randn(2000, 5, generator=torch.Generator().manual_seed(0))
    x[:, 0] += 4 * y
    x[:, 3] *= 0.2 + y
    assert fda_directions(x, y, reg=0)[:2].argmax(1).tolist() == [0, 3]


def test_mfa_solves_the_generalised_eigenproblem(rows):
    between, within = mfa_scatters(*rows, k1=4, k2=30, heat_kernel=False)
    _, vectors = scipy.linalg.eigh(between.numpy(), within.numpy() + 7 * np.eye(6))
    assert_same_lines(mfa_directions(*rows, k1=4, k2=30, reg=7), vectors.T[::-1])


@pytest.mark.parametrize("labels", [[0, 1, 0, 1], [0, 0, 0, 0], [0, 1, 2, 3]])
@pytest.mark.parametrize("spread", [0, 1])
def test_singular_data_without_a_ridge_still_gives_unit_directions(labels, spread):
    x, y = spread * torch.eye(4, 7), torch.tensor(labels)
    for directions in (pca_directions(x), fda_directions(x, y, 0), mfa_directions(x, y, 2, 0, 0, True)):
        np.testing.assert_allclose(directions.norm(dim=1), np.ones(7))
