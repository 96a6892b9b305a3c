import json

import numpy as np
import pytest
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from rbmcore.data import preprocessing
from rbmcore.data.preprocessing import SCALINGS
from rbmcore.data.scaling import fit_scaling, scale_rows
from rbmcore.errors import InputError


def fitted(x, kind):
    return json.loads(json.dumps({"scaling": fit_scaling(x, kind).model_dump(), "n_features": x.shape[1]}))


@pytest.mark.parametrize(
    ("kind", "scaler"), [("standard", StandardScaler()), ("minmax", MinMaxScaler(clip=True))]
)
def test_column_scalings_agree_with_scikit_learn(kind, scaler, monkeypatch):
    monkeypatch.setattr(preprocessing, "_BLOCK_VALUES", 10)
    train, new = np.random.default_rng(0).normal([0, 1e9, -5], [1, 1, 1e-4], (2, 50, 3))
    assert np.allclose(scale_rows(new, fitted(train, kind)), scaler.fit(train).transform(new), atol=1e-5)


@pytest.mark.parametrize("kind", ["standard", "minmax"])
def test_a_constant_column_becomes_zero(kind):
    x = np.column_stack([np.full(7, 0.1), np.arange(7)])
    assert not scale_rows(x, fitted(x, kind))[:, 0].any()


@pytest.mark.parametrize("kind", SCALINGS)
def test_bytes_scale_as_their_values_do(kind):
    x = np.array([[-128, 5], [127, 9], [3, 100]], np.int8)
    assert np.array_equal(scale_rows(x, fitted(x, kind)), scale_rows(x * 1.0, fitted(x * 1.0, kind)))


def test_images_keep_their_shape_and_other_widths_are_refused():
    saved = fitted(np.zeros((2, 4)), "pixels")
    assert scale_rows(np.full((3, 2, 2), 255), saved).tolist() == [[1.0] * 4] * 3
    with pytest.raises(InputError, match=r"5 columns.* had 4"):
        scale_rows(np.zeros((1, 5)), saved)
