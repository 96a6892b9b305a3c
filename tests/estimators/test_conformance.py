"""The estimators behave as scikit-learn's own do."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from rbmcore import RBM, ClassRBM, HybridRBM, SubspaceRBM
from rbmcore.estimators import estimator_for, fitted_estimator
from rbmcore.training.calibration import calibrate
from rbmcore.training.methods import METHODS
from rbmcore.training.presets import resolve
from rbmcore.training.run import Run
from rbmcore.training.settings import Settings, methods_using, settings_of


# No check is exempted.
@parametrize_with_checks(
    [
        RBM(8, epochs=2),
        SubspaceRBM(8, criterion="fda", epochs=2, dip=1, visible="gaussian"),
        SubspaceRBM(8, criterion="hkmfa", epochs=2, dip=1),
        HybridRBM(),
        ClassRBM(8),
    ]
)
def test_scikit_learns_checks(estimator, check):
    must_learn = check.func.__name__ in ("check_classifiers_train", "check_classifiers_classes")
    check(estimator if must_learn else clone(estimator).set_params(epochs=2))


@pytest.mark.parametrize("method", methods_using("epochs"))
def test_every_setting_is_a_parameter(method):
    missing = set(settings_of(method)) - set(estimator_for(Settings(method)).get_params())
    assert missing <= {"seed", "n_train", "n_labelled", "use_unlabelled", "validation"}


@pytest.mark.parametrize("method", methods_using("epochs"))
def test_an_estimator_and_a_run_learn_the_same_model(digits, method):
    dip = {"dip": 1} if "dip" in settings_of(method) else {}
    settings = resolve(digits, method, epochs=3, validation=0, seed=7, centre=True, device="cpu", **dip)
    run = Run(digits, settings).train(measure=False)
    model = estimator_for(settings).fit(digits.x_train, digits.y_train)
    np.testing.assert_array_equal(model.components_, run.model.components())
    features = run.model.features(run.split.test.x)
    np.testing.assert_allclose(model.transform(digits.x_test), features, atol=1e-5)


def test_the_hybrids_probabilities_are_the_models(digits):
    run = Run(digits, resolve(digits, "hybrid", epochs=5, device="cpu")).train(measure=False)
    model = fitted_estimator(run.trainer, list("abcdefghij"))
    expected = run.model.class_probabilities(
        run.split.test.x, calibrate(run.model, run.split.task, run.settings)
    )
    np.testing.assert_allclose(model.predict_proba(digits.x_test), expected, atol=1e-4)
    assert model.score(digits.x_test, model.classes_[digits.y_test]) == run.test_accuracy()


def test_grid_search_over_a_pipeline(digits):
    pipeline = make_pipeline(SubspaceRBM(epochs=4, dip=2, random_state=0), KNeighborsClassifier(1))
    search = GridSearchCV(pipeline, {"subspacerbm__n_hidden": [1, 40]}, cv=2)
    search.fit(digits.x_train, digits.y_train)
    assert search.best_params_ == {"subspacerbm__n_hidden": 40}
    assert search.score(digits.x_test, digits.y_test) > 0.85


def test_grid_search_over_the_hybrid(digits):
    search = GridSearchCV(HybridRBM(5, 10, epochs=15, random_state=0), {"learning_rate": [1e-6, 0.2]}, cv=2)
    assert search.fit(digits.x_train[:500], digits.y_train[:500]).best_params_ == {"learning_rate": 0.2}


def test_divergence_warns_and_leaves_a_usable_model(digits):
    with pytest.warns(ConvergenceWarning, match="Lower the learning rate"):
        model = RBM(visible="gaussian", learning_rate=5, random_state=0).fit(digits.x_train)
    assert np.isfinite(model.transform(digits.x_test)).all()


@pytest.mark.filterwarnings("error")
def test_a_derived_rate_that_diverges_is_lowered(digits, monkeypatch):
    too_fast = replace(METHODS["rbm"], own_data_defaults=lambda *_: {"learning_rate": 2})
    monkeypatch.setitem(METHODS, "rbm", too_fast)
    model = RBM(20, visible="gaussian", epochs=3, random_state=0).fit(digits.x_train)
    assert model.history_["epoch"] == [1, 2, 3] and model.settings_["learning_rate"] < 2


def test_a_regulariser_that_never_starts_warns(digits):
    with pytest.warns(UserWarning, match="never join in"):
        SubspaceRBM(4, epochs=1, dip=1).fit(digits.x_train, digits.y_train)


@pytest.mark.parametrize(("name", "value"), [("criterion", "lda"), ("k1", 0), ("lam", -1), ("epochs", 2.5)])
def test_a_bad_parameter_is_named(digits, name, value):
    with pytest.raises(ValueError, match=f"^{name} must be"):
        SubspaceRBM(**{name: value}).fit(digits.x_train, digits.y_train)
