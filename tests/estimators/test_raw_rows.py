import numpy as np
import pytest
from sklearn.datasets import load_iris

from rbmcore import load_dataset, load_run
from rbmcore.errors import InputError
from rbmcore.store import RunStore
from tests.saved_runs import kept


@pytest.mark.parametrize("unit", [1000, 0.3, 0.001])
def test_a_runs_estimator_refuses_raw_rows_of_any_size_and_takes_every_scaled_one(unit, tmp_path):
    frame = load_iris(as_frame=True).frame
    frame.iloc[:, :4] *= unit
    frame.to_csv(tmp_path / "iris.csv", index=False)
    data = load_dataset(tmp_path / "iris.csv")
    model = load_run(kept(RunStore(), data, "hybrid").id)
    for raw in (frame, frame.iloc[:, :4], frame.to_numpy(), frame.to_numpy()[:, :4]):
        with pytest.raises(InputError, match="load_model"):
            model.predict(raw)
    assert [model.predict(row[None])[0] for row in data.x_test] == model.predict(data.x_test).tolist()
    with pytest.raises(InputError, match="load_model"):
        model.partial_fit(data.x_train, data.y_train).predict(frame.to_numpy()[:, :4])


def test_raw_pixels_are_refused(digits):
    model = load_run(kept(RunStore(), digits).id)
    with pytest.raises(InputError, match="load_model"):
        model.transform(digits.x_test * 16)
    assert model.transform(np.eye(64)).shape[0] == 64
