"""Any fitted estimator saves a model file that answers as it does."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_wine
from sklearn.exceptions import NotFittedError

from rbmcore import (
    FDA,
    MFA,
    RBM,
    ClassRBM,
    HybridRBM,
    MFAHybridRBM,
    SubspaceRBM,
    load_dataset,
    load_model,
    load_run,
)
from rbmcore.errors import InputError
from rbmcore.store import RunStore
from tests.saved_runs import SHELLS, kept

X, Y = load_wine(return_X_y=True, as_frame=True)
SHORT = {"epochs": 3, "random_state": 0}


@pytest.fixture
def saved(tmp_path):
    def save_and_load(estimator, *rows, **options):
        estimator.save(tmp_path / "m.safetensors", *rows, **options)
        return load_model(tmp_path / "m.safetensors")

    return save_and_load


@pytest.mark.parametrize(
    ("estimator", "labels"),
    [
        (HybridRBM(finetune_epochs=1, **SHORT), [5, 10, -3]),
        (MFAHybridRBM(dip=1, **SHORT), ["1", "2", "10"]),
        (ClassRBM(8, visible="bernoulli", **SHORT), [True, False, False]),
        (SubspaceRBM(20, dip=1, **SHORT), ["a", "007", "+"]),
        (FDA(2), [1.0, 2.0, 3.0]),
        (MFA(4), [0, 1, 2]),
    ],
)
def test_the_file_takes_the_same_raw_rows_and_gives_the_same_labels(saved, estimator, labels):
    y = np.array(labels)[Y]
    model = saved(estimator.fit(X, y))
    table = model.prediction_table(X.iloc[:, ::-1])
    np.testing.assert_allclose(model.transform(X.to_numpy()), estimator.transform(X), atol=1e-4)
    assert [*map(repr, model.classes_.tolist())] == [*map(repr, estimator.classes_.tolist())]
    assert model.neighbours is None and table["unfamiliar"].mean() < 0.03
    with pytest.warns(UserWarning, match="values|Values"):
        assert model.unfamiliar(X.assign(alcohol=400)).all()
    if hasattr(estimator, "predict"):
        assert table["prediction"].tolist() == estimator.predict(X).tolist()
        np.testing.assert_allclose(model.predict_proba(X), estimator.predict_proba(X), atol=1e-4)
    else:
        assert np.mean(table["prediction"] == y) > 0.9
        assert saved(estimator, with_training_rows=True).predict(X).tolist() == y.tolist()


def test_untidy_column_names_still_match(saved):
    frame = X.rename(columns=lambda name: {"ash": "", "hue": "alcohol"}.get(name, f" {name}\n"))
    estimator = FDA(2).fit(frame, Y)
    np.testing.assert_allclose(saved(estimator).transform(frame), estimator.transform(frame), atol=1e-4)


@pytest.mark.parametrize(
    "y", [Y.astype("Int64"), (Y > 0).astype("boolean"), Y + 2**60], ids=lambda y: y.dtype
)
def test_nullable_and_long_labels_keep_their_type(saved, y):
    assert [*map(repr, saved(FDA(1).fit(X, y)).classes_.tolist())] == [*map(repr, sorted(set(y.tolist())))]


def test_a_model_without_labels_only_transforms(saved, digits):
    with pytest.raises(NotFittedError):
        saved(RBM())
    estimator = RBM(8, **SHORT).fit(sparse.csr_array(digits.x_train))
    model = saved(estimator)
    np.testing.assert_allclose(model.transform(digits.x_test), estimator.transform(digits.x_test), atol=1e-5)
    assert model.unfamiliar(np.random.default_rng(0).random((20, 64))).all()
    with pytest.raises(InputError, match="can only transform"):
        model.predict(digits.x_test)


def test_a_pickle_holds_no_rows_so_save_takes_them_again(saved, digits):
    content = pickle.dumps(FDA(9).fit(digits.x_train, digits.y_train))
    assert len(content) < digits.x_train.nbytes / 20
    estimator = pickle.loads(content)
    assert not saved(estimator).can_predict
    assert (
        np.mean(saved(estimator, digits.x_train, digits.y_train).predict(digits.x_test) == digits.y_test)
        > 0.9
    )


def test_a_stream_is_saved_from_more_than_its_last_batch(saved, digits):
    estimator = SubspaceRBM(20, dip=1, **SHORT)
    for label in range(0, 10, 2):
        rows = digits.y_train // 2 == label // 2
        estimator.partial_fit(digits.x_train[rows], digits.y_train[rows], classes=range(10))
    assert set(saved(estimator).predict(digits.x_test)) == set(range(10))


def test_a_runs_estimator_saves_the_runs_model_for_raw_rows(saved):
    run_id, rows = kept(RunStore(), load_dataset(SHELLS), "hybrid").id, pd.read_csv(SHELLS)
    expected = load_model(run_id).prediction_table(rows)
    pd.testing.assert_frame_equal(saved(load_run(run_id)).prediction_table(rows), expected, atol=1e-5)
