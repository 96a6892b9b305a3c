import numpy as np
import pytest

from rbmcore.data.catalogue import CATALOGUE
from rbmcore.data.dataset import Dataset
from rbmcore.errors import InputError
from rbmcore.training.methods import METHODS
from rbmcore.training.presets import presets_for, resolve
from rbmcore.training.settings import SETTINGS, Settings


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("lam", "2", 2.0),
        ("epochs", "1e2", 100),
        ("centre", "True", True),
        ("visible", " gaussian", "gaussian"),
    ],
)
def test_text_becomes_the_settings_type(name, text, value):
    parsed = SETTINGS[name].parse(text)
    assert (parsed, type(parsed)) == (value, type(value))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("lam", "nan"),
        ("lam", "-1"),
        ("epochs", "2.5"),
        ("epochs", "inf"),
        ("k1", ""),
        ("centre", "2"),
        ("device", "tpu"),
    ],
)
def test_bad_text_is_refused_by_name(name, text):
    with pytest.raises(InputError, match=f"^{name} must be"):
        SETTINGS[name].parse(text)


def test_a_setting_that_the_method_lacks_is_explained():
    with pytest.raises(InputError, match="rbm does not use lam"):
        Settings("rbm").changed({"lam": 1})
    with pytest.raises(InputError, match="Did you mean n_hidden"):
        Settings("rbm").changed({"nhidden": 1})


def test_a_settings_name_means_one_thing_in_every_method():
    assert all(SETTINGS[row.name] is row for method in METHODS.values() for row in method.settings)


@pytest.mark.parametrize("name", CATALOGUE)
def test_every_preset_gives_valid_settings(name):
    x, y = np.zeros((2, 784), np.float32), np.arange(2)
    data = Dataset(name, x, y, x, y, ("a", "b"))
    for method in METHODS:
        for preset in presets_for(data, method):
            settings = resolve(data, method, preset)
            assert METHODS[method].learner.advice(settings) is None, (method, preset)
