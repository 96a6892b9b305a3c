"""The defaults for users' data. Every score is on validation rows."""

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer

from rbmcore import RBM, load_dataset
from rbmcore.methods.hybrid.defaults import ordinary_defaults
from rbmcore.training.additions import additions
from rbmcore.training.methods import METHODS
from rbmcore.training.presets import changes_for, presets_for, resolve
from rbmcore.training.run import Run
from rbmcore.training.settings import methods_using
from rbmcore.ui.lab_config import LabConfig
from tests.data.stand_ins import lit_patterns


def own(folder, x, y, **options):
    np.savez(folder / "own.npz", x=x, y=y)
    return load_dataset(folder / "own.npz", **options)


def trained(data, method, **changes):
    run = Run(data, resolve(data, method, **changes)).train(measure=False)
    assert run.trainer.failure is None
    return run


@pytest.mark.parametrize("method", methods_using("epochs"))
def test_features_are_about_as_good_as_the_standardised_columns(method, tmp_path):
    run = trained(own(tmp_path, *load_breast_cancer(return_X_y=True)), method, validation=0.5)
    assert run.validation_accuracy() >= run.monitor.raw_accuracy - 0.02


@pytest.mark.parametrize("method", ["rbm", "hybrid"])
def test_the_rate_is_safe_on_many_columns_that_move_together(method, tmp_path):
    rng, y = np.random.default_rng(0), np.arange(100) % 2
    x = rng.normal(size=(100, 1)) + y[:, None] * np.linspace(-1, 1, 600) + 0.2 * rng.normal(size=(100, 600))
    assert trained(own(tmp_path, x, y, scaling="standard"), method, epochs=30).validation_accuracy() > 0.8


def test_the_regulariser_starts_before_the_end_however_many_rows_there_are(tmp_path):
    for n_rows in (10, 300, 30_000):
        x = np.random.default_rng(0).normal(size=(n_rows, 2))
        settings = resolve(own(tmp_path, x, np.arange(n_rows) % 2), "mfa-rbm")
        assert 0 < settings.dip < settings.epochs


def test_a_presets_dip_and_epochs_move_only_if_the_labels_would_never_join_in(digits):
    preset = resolve(digits, "mfa-rbm")
    assert resolve(digits, "mfa-rbm", epochs=preset.dip + 1).dip == preset.dip
    for changes in ({"epochs": preset.dip}, {"epochs": 2}, {"dip": preset.epochs}):
        settings = resolve(digits, "mfa-rbm", **changes)
        assert settings.dip < settings.epochs and changes.items() <= settings.used().items()
    both = resolve(digits, "mfa-rbm", epochs=2, dip=preset.dip)
    assert resolve(digits, "mfa-rbm", **changes_for(digits, both)) == both and both.dip > both.epochs


def test_the_rate_follows_the_units_that_are_set(tmp_path):
    data = own(tmp_path, np.random.default_rng(0).integers(0, 256, (20, 8, 8)), np.arange(20) % 2)
    assert resolve(data, "rbm", visible="gaussian").learning_rate < resolve(data, "rbm").learning_rate / 10


def test_the_schedule_follows_the_rows_that_train_and_a_config_gives_it_back(tmp_path):
    x, y = np.random.default_rng(0).normal(size=(20_000, 30)), np.arange(20_000) % 2
    small, large = own(tmp_path, x[:1000], y[:1000]), own(tmp_path, x, y)
    wanted = resolve(small, "fda-rbm")
    assert resolve(large, "fda-rbm").epochs < wanted.epochs
    for changes in ({"n_train": 640}, {"n_train": 640, "epochs": 10}):
        settings = resolve(large, "fda-rbm", **changes)
        assert settings.difference(wanted) == changes | ({"dip": 5} if "epochs" in changes else {})
        assert changes == LabConfig.of("key", large, settings).changes
    assert resolve(small, "rbm", validation=0.9).epochs > wanted.epochs
    trainer = Run(small, resolve(small, "rbm", n_labelled=320)).trainer  # an epoch passes over half the rows
    assert 600 <= trainer.planned_epochs * trainer.batches_per_epoch < 700


def test_the_hybrid_follows_a_winding_boundary_on_a_long_table(tmp_path):
    x = np.random.default_rng(0).uniform(-1, 1, (2000, 2))
    data = own(tmp_path, x, (x[:, 1] > 0.7 * np.sin(5 * x[:, 0])).astype(int))
    long, ordinary = (trained(data, "hybrid", epochs=40, **rules) for rules in ({}, ordinary_defaults(data)))
    assert long.validation_accuracy() > ordinary.validation_accuracy() + 0.03


def test_the_hybrid_finds_weak_directions_in_a_wide_table(tmp_path):
    rng, y = np.random.default_rng(0), np.arange(150) % 5
    shared = 2 * rng.normal(size=(150, 4)) @ rng.normal(size=(4, 400))
    x = shared + 0.7 * rng.normal(size=(5, 400))[y] + rng.normal(size=(150, 400))
    run = trained(own(tmp_path, x, y), "hybrid", epochs=100)
    assert run.validation_accuracy() > 0.9 > 0.6 > run.monitor.raw_accuracy


@pytest.mark.parametrize("scale", [1 / 255, 0.02, 1])
def test_the_hybrid_sees_past_the_lighting_of_photographs_whatever_their_scale(tmp_path, scale):
    images, y = lit_patterns(classes=8, each=40, side=16)
    data = own(tmp_path, scale * images, y, visible="gaussian", scaling="none")
    run = trained(data, "hybrid", epochs=30, n_relevant=3, n_irrelevant=20)
    assert run.settings.whiten and run.validation_accuracy() > 0.9 > 0.6 > run.monitor.raw_accuracy


@pytest.mark.parametrize("method", ["hybrid", "classrbm"])
def test_the_rate_follows_the_whitening_that_is_set(tmp_path, method):
    data = own(tmp_path, *lit_patterns(classes=8, each=40, side=16), visible="gaussian")
    whitened, plain = resolve(data, method), resolve(data, method, whiten=0)
    assert plain.learning_rate < whitened.learning_rate / 2
    assert changes_for(data, plain) == {"whiten": 0}


def test_persistent_chains_are_whitened_at_a_rate_that_follows_the_length_of_the_fit(digits):
    short, long = (resolve(digits, "rbm", sampler="pcd", epochs=epochs) for epochs in (5, 5000))
    assert short.whiten == long.whiten > 0 and short.learning_rate > 2 * long.learning_rate
    assert changes_for(digits, long) == {"sampler": "pcd", "epochs": 5000}
    plain = resolve(digits, "rbm", sampler="pcd", whiten=0)
    stream = RBM(sampler="pcd").partial_fit(digits.x_train[:200]).settings_
    assert (plain.learning_rate, stream["learning_rate"], stream["whiten"]) == (0.2, 0.2, 0)


@pytest.mark.parametrize("method", [name for name in METHODS if name not in ("mfa-hybrid", "classrbm")])
@pytest.mark.parametrize("visible", ["bernoulli", "gaussian"])
def test_the_preset_paper_trains_on_own_data_with_none_of_our_additions(tmp_path, digits, method, visible):
    data = own(tmp_path, digits.x_train[:300].reshape(-1, 8, 8), digits.y_train[:300] % 3, visible=visible)
    settings = resolve(data, method, "paper", **{"epochs": 20} if method in methods_using("epochs") else {})
    run = Run(data, settings).train(measure=False)
    assert not additions(settings) and run.trainer.failure is None and run.validation_accuracy() > 0.5
    assert "paper" not in presets_for(data, "mfa-hybrid")
