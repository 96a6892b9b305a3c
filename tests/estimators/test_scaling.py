"""The estimators take rows in any units."""

import numpy as np
import pytest
import torch
from scipy import sparse
from sklearn.datasets import load_breast_cancer, load_iris, load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler, minmax_scale, scale

from rbmcore import FDA, RBM, ClassRBM, HybridRBM, SubspaceRBM
from rbmcore.errors import InputError
from rbmcore.estimators.scaling import choose_units

pytestmark = pytest.mark.filterwarnings("error")
WINE, CULTIVAR = load_wine(return_X_y=True)


def held_out_score(x, y, *steps):
    return make_pipeline(*steps).fit(x[::2], y[::2]).score(x[1::2], y[1::2])


@pytest.mark.parametrize("kind", [HybridRBM, ClassRBM])
@pytest.mark.parametrize("load", [load_iris, load_wine, load_breast_cancer])
def test_the_defaults_keep_up_with_a_scaled_logistic_regression(kind, load):
    table = load(return_X_y=True)
    rival = held_out_score(*table, StandardScaler(), LogisticRegression())
    for first in ([], [MinMaxScaler()]):
        assert held_out_score(*table, *first, kind(random_state=0)) > rival - 0.03


@pytest.mark.parametrize("model", [RBM(random_state=0), SubspaceRBM(random_state=0), FDA()], ids=repr)
def test_features_of_a_raw_table_keep_up_with_its_standardised_columns(model):
    rival = held_out_score(WINE, CULTIVAR, StandardScaler(), KNeighborsClassifier(1))
    assert held_out_score(WINE, CULTIVAR, model, KNeighborsClassifier(1)) > rival - 0.03


def test_what_is_chosen(digits):
    def chosen(x, kind=None, visible=None):
        units = choose_units(x, kind, visible)
        return units.scaling["kind"], units.visible

    assert chosen(WINE) == chosen(minmax_scale(WINE), visible="gaussian") == ("standard", "gaussian")
    assert chosen(scale(WINE)) == chosen(WINE, "none") == ("none", "gaussian")
    assert chosen(minmax_scale(WINE)) == chosen(digits.x_train) == ("none", "bernoulli")
    assert chosen(WINE / 2000) == chosen(WINE, visible="bernoulli") == ("minmax", "bernoulli")
    assert chosen((digits.x_train * 255).round()) == ("pixels", "bernoulli")
    with pytest.raises(InputError, match=r"Bernoulli units need .* minmax, or"):
        chosen(WINE, "none", "bernoulli")
    with pytest.raises(InputError, match="scaling must be"):
        chosen(WINE, "robust")


def test_every_answer_is_in_the_units_of_the_rows():
    raw, plain = (
        HybridRBM(2, 4, epochs=3, sampler="pcd", random_state=0).fit(x, CULTIVAR) for x in (WINE, scale(WINE))
    )

    def answers(model, x):
        rebuilt, drawn = model.inverse_transform(model.transform(x)), model.sample(3, sweeps=2)
        return np.vstack([rebuilt, drawn, model.gibbs(x), model.swap_class(x, 1)])

    def nats(model, x):
        return np.append(model.score_samples(x), model.log_likelihood(x, steps=200).mean)

    x, z, deviations = WINE[:5], scale(WINE)[:5], WINE.std(0)
    np.testing.assert_allclose((answers(raw, x) - WINE.mean(0)) / deviations, answers(plain, z), atol=1e-3)
    np.testing.assert_allclose(nats(raw, x), nats(plain, z) - np.log(deviations).sum(), atol=1e-2)
    logits = raw.to_torch()(torch.tensor(x, dtype=torch.float32))
    np.testing.assert_allclose(logits.softmax(1).detach(), raw.predict_proba(x), atol=1e-4)


def test_a_raw_sparse_table_gives_the_dense_ones_features():
    dense, thin = (RBM(4, epochs=2, random_state=0).fit(x) for x in (WINE, sparse.csr_array(WINE)))
    for model in (dense, thin):
        np.testing.assert_allclose(model.transform(sparse.csr_array(WINE)), dense.transform(WINE), atol=1e-3)


def test_a_model_of_values_from_0_to_1_refuses_raw_rows_but_not_an_outlier(digits):
    model, x = RBM(4, epochs=1).fit(digits.x_train), digits.x_test.copy()
    with pytest.raises(InputError, match="as the training rows were"):
        model.transform(x * 255)
    x[0, 10] = 1000
    assert np.isfinite(model.transform(x)).all()


def test_values_too_large_to_scale_are_refused():
    with pytest.raises(InputError, match="too large"):
        RBM().fit(WINE * 1e200)
    with pytest.raises(InputError, match="too far"):
        RBM(2, epochs=1).fit(WINE).transform(WINE * 1e200)
