"""A saved run as a fitted estimator."""

import math
import os
from pathlib import Path

from rbmcore.estimators import fitted_estimator
from rbmcore.estimators.base import TrainedEstimator
from rbmcore.estimators.raw_rows import RunUnits
from rbmcore.store import RunStore


def load_run(
    run: str, *, epoch: float | None = None, folder: str | os.PathLike[str] | None = None
) -> TrainedEstimator:
    """Load a saved run, by its id or name, as a fitted scikit-learn estimator.

    The estimator takes scaled rows, as `load_dataset` returns them, and its classes are the numbers in
    `y_train`. It refuses rows that are clearly raw. Use `load_model` for those.

    `epoch` picks an earlier epoch. `folder` is where the runs are, if not in RBMCORE_HOME/runs.
    """
    store = RunStore(None if folder is None else Path(folder))
    loaded = store.load(store.find(run), epoch)
    estimator = fitted_estimator(loaded.trainer, range(loaded.data.n_classes), loaded.data.image_shape)
    estimator._run_units = RunUnits.of(loaded.data)
    names = dict.fromkeys(name for point in loaded.history for name in point)
    estimator.history_ = {name: [point.get(name, math.nan) for point in loaded.history] for name in names}
    return estimator
