"""An estimator's settings follow from its parameters and its rows, and from nothing else."""

import numpy as np
import pytest

from rbmcore import RBM, ClassRBM, HybridRBM, MFAHybridRBM, SubspaceRBM, load_dataset
from rbmcore.estimators.settings import TrainingRows, resolve_settings
from rbmcore.training.presets import changes_for, resolve
from tests.saved_runs import SHELLS

pytestmark = pytest.mark.filterwarnings("error")
kinds = pytest.mark.parametrize("kind", [RBM, SubspaceRBM, HybridRBM, MFAHybridRBM, ClassRBM])


def rows_of(n_rows, n_features, visible="gaussian", shape=None):
    x = np.random.default_rng(0).random((n_rows, n_features), np.float32)
    return TrainingRows(x, np.arange(n_rows) % 3, range(3), None, visible, shape)


@kinds
@pytest.mark.parametrize("given", [{}, {"sampler": "pcd", "centre": False, "momentum": 0.9}], ids=str)
def test_equal_parameters_fit_equal_models(kind, given, digits):
    model = kind(epochs=2, random_state=0, **given)
    rebuilt = type(model)(**model.get_params())
    for each in (model, rebuilt):
        each.fit(digits.x_train[:100], digits.y_train[:100])
    np.testing.assert_array_equal(model.components_, rebuilt.components_)
    assert given.items() <= model.settings_.items()


@kinds
def test_no_default_parameter_hides_a_derived_setting(kind):
    images = [rows_of(100, 64, visible, (8, 8)) for visible in ("bernoulli", "gaussian")]
    for rows in (rows_of(100, 5), rows_of(2000, 5), rows_of(30, 300), *images):
        for sampler in ("cd", "pcd"):
            model, bare = kind(sampler=sampler, random_state=0), {"sampler": sampler}
            method = model._method()
            assert resolve_settings(method, model.get_params(), rows) == resolve_settings(method, bare, rows)


@pytest.mark.parametrize("preset", [None, "auto"])
def test_the_settings_are_the_command_lines(preset):
    data = load_dataset(SHELLS)
    model = HybridRBM(3, epochs=1, preset=preset, random_state=0).fit(data.x_train, data.y_train)
    assert model.settings_ == resolve(data, "hybrid", n_relevant=3, epochs=1, validation=0).used()


@pytest.mark.parametrize("method", ["mfa-rbm", "mfa-hybrid"])
@pytest.mark.parametrize("given", [{"epochs": 4}, {"dip": 500}], ids=str)
def test_the_labels_join_in_when_only_epochs_or_dip_is_set(method, given):
    data = load_dataset(SHELLS)
    settings = resolve(data, method, **given)
    assert 0 < settings.dip < settings.epochs and given.items() <= settings.used().items()
    never = resolve(data, method).changed(given)
    assert resolve(data, method, **changes_for(data, never)) == never


def test_the_first_batch_of_a_stream_is_not_taken_for_a_wide_table():
    first = resolve_settings("hybrid", {}, rows_of(50, 400), is_stream=True)
    assert first.n_relevant == resolve_settings("hybrid", {}, rows_of(900, 400)).n_relevant
    assert first.n_relevant != resolve_settings("hybrid", {}, rows_of(50, 400)).n_relevant
