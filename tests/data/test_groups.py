import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_iris

from rbmcore.data.groups import find_copies, find_groups


def categories(rng, n=600, columns=4, shares=(0.4, 0.3, 0.3)):
    return rng.choice(len(shares), (n, columns), p=shares) + 1


def one_hot(codes):
    return pd.get_dummies(pd.DataFrame(codes).astype(str)).to_numpy(np.float32)


def votes(rng):
    """Answers that follow one of two parties, so that whole rows agree far more often than columns do."""
    return (rng.random((435, 16)) < 0.12) ^ (rng.random((435, 1)) < 0.5) ^ (np.arange(16) % 2 == 0)


BY_CHANCE = {
    "categories": categories,
    "skewed": lambda rng: categories(rng, 2000, 8, (0.9, 0.07, 0.03)),
    "words": lambda rng: pd.DataFrame(categories(rng)).map("c{}".format),
    "one-hot": lambda rng: one_hot(categories(rng, 600, 12, (0.5, 0.5))),
    "standardised one-hot": lambda rng: (one_hot(categories(rng, columns=7)) - 0.3) / 0.4,
    "sparse one-hot": lambda rng: sparse.csr_matrix(one_hot(categories(rng))),
    "a redundant column": lambda rng: categories(rng)[:, [0, 1, 2, 3, 3]],
    "every column twice": lambda rng: np.tile(categories(rng), 2) * np.arange(1, 9),
    "votes": votes,
    "one column": lambda rng: rng.integers(18, 90, (500, 1)),
    "empty rows": lambda rng: rng.random((500, 30)) * (rng.random((500, 1)) < 0.5),
    "iris": lambda rng: load_iris().data,
}
ORIGINALS = {
    "measurements": lambda rng: rng.normal(size=(200, 5)),
    "rounded": lambda rng: rng.normal(size=(200, 3)).round(1),
    "missing values": lambda rng: np.where(rng.random((200, 9)) < 0.1, np.nan, rng.random((200, 9))),
    "many categories": lambda rng: one_hot(categories(rng, 200, 20)),
    "bits": lambda rng: rng.integers(0, 2, (200, 400)),
}


@pytest.mark.parametrize("kind", BY_CHANCE)
def test_rows_that_agree_by_chance_are_no_copies(kind):
    assert all(find_copies(BY_CHANCE[kind](np.random.default_rng(seed))) is None for seed in range(3))


@pytest.mark.parametrize("kind", ORIGINALS)
@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame, sparse.csr_matrix])
def test_copies_are_found_however_they_were_made(kind, form):
    rng = np.random.default_rng(0)
    x, once = ORIGINALS[kind](rng), np.arange(200)
    oversampled = np.append(once, rng.integers(0, 5, 200))
    for rows in (np.tile(once, 3), np.append(once, once[:15]), rng.integers(0, 200, 200), oversampled):
        copies = find_copies(form(x[rows]))
        assert (pd.Series(copies).groupby(rows).nunique() == 1).all()
        assert len(set(copies)) >= len(set(rows)) - 2


def test_a_table_of_categories_that_was_appended_to_itself_has_copies():
    x = categories(np.random.default_rng(0), 300, 6)
    assert find_copies(x) is None
    copies = find_copies(np.tile(x, (2, 1)))
    assert (copies[:300] == copies[300:]).all()


def test_a_copy_under_another_id_joins_both_ids():
    x = np.random.default_rng(0).random((40, 20))
    assert find_groups(x) is find_groups(x, np.arange(40)) is None
    x[2] = x[0]
    assert find_groups(x, np.arange(40) // 2)[:6].tolist() == [0, 0, 0, 0, 1, 1]
