"""The estimators on input that trips other RBM libraries."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.neighbors import KNeighborsClassifier

from rbmcore import FDA, MFA, RBM, ClassRBM, HybridRBM, SubspaceRBM

pytestmark = pytest.mark.filterwarnings("error")

QUICK = {"epochs": 6, "batch_size": 20, "random_state": 0}
BOLTZMANN = [
    RBM(12, **QUICK),
    SubspaceRBM(12, criterion="fda", lam=20, dip=2, **QUICK),
    SubspaceRBM(12, criterion="mfa", dip=2, **QUICK),
    SubspaceRBM(12, criterion="hkmfa", dip=2, visible="gaussian", scaling="none", **QUICK),
    ClassRBM(12, learning_rate=1, **QUICK),
    HybridRBM(4, 4, **QUICK),
    HybridRBM(4, 4, visible="gaussian", **QUICK),
]
EVERY = [*BOLTZMANN, FDA(2), MFA(2), MFA(2, heat_kernel=True)]


@pytest.fixture(params=EVERY, ids=lambda model: type(model).__name__)
def model(request):
    return clone(request.param)


def bits(y):
    """Noisy binary rows in which each class has four columns of its own."""
    chance = np.where(np.arange(12) // 4 == y[:, None], 0.9, 0.1)
    return (np.random.default_rng(0).random(chance.shape) < chance).astype(np.float32)


Y = np.arange(60) % 3
X = bits(Y)


def test_every_container_and_type_gives_the_same_features(model):
    expected = model.fit(X, Y).transform(X)
    frame = pd.DataFrame(X, columns=list("abcdefghijkl")).astype({"a": int, "b": bool, "c": "Int64"})
    forms = [X.astype(kind) for kind in (np.float64, np.float16, np.int64, np.uint8, bool, ">f4")]
    forms += [np.asfortranarray(X), X[::-1].copy()[::-1], X.tolist(), frame]
    forms += [sparse.csr_matrix(X), sparse.csc_array(X.astype(int)), sparse.coo_array(X)]
    for form in forms:
        np.testing.assert_allclose(clone(model).fit(form, Y).transform(form), expected, atol=1e-5)


def test_labels_of_any_kind_give_the_same_features_and_come_back(model):
    expected = model.fit(X, Y).transform(X)
    words = np.array(["ant", "bee", "été"])[Y]
    for labels in (words, words.tolist(), pd.Series(words), pd.Series(words, dtype="category"), Y * 7 - 2):
        np.testing.assert_array_equal(model.fit(X, labels).transform(X), expected)
        if hasattr(model, "predict"):
            assert np.mean(model.predict(X) == np.asarray(labels)) > 0.8


@pytest.mark.parametrize(
    "y",
    [np.arange(6) % 3, np.arange(41) % 3, np.array([1, 2] + [0] * 198)],
    ids=["fewer rows than a batch", "one row left over", "heavy imbalance"],
)
def test_awkward_numbers_of_rows(model, y):
    features = model.fit(bits(y), y).transform(bits(y))
    assert np.isfinite(features).all()
    assert len(np.unique(features, axis=0)) >= len(set(y))


def test_constant_columns(model):
    x = np.column_stack([X, np.zeros(60), np.ones(60), np.full(60, 0.3)])
    features = model.fit(x, Y).transform(x)
    assert KNeighborsClassifier(1).fit(features[:30], Y[:30]).score(features[30:], Y[30:]) > 0.8


def test_the_input_is_left_alone(model):
    x = X.copy()
    model.fit(x, Y).transform(x)
    assert np.array_equal(x, X)
