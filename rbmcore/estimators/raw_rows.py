"""Telling raw rows from rows as `load_dataset` gives them, for the estimator of a saved run."""

from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from rbmcore.data.dataset import Dataset
from rbmcore.data.preprocessor import Preprocessor
from rbmcore.errors import InputError
from rbmcore.estimators.scaling import dense_sample, log_jacobian, typical_size

PLAINLY_LARGER = 3.0
NATS_A_VALUE, NATS_IN_ALL = 0.5, 5.0
"""By how much rows must be likelier as raw rows than as scaled ones before they are refused."""


def _refuse(cause: str) -> NoReturn:
    raise InputError(
        f"{cause} An estimator from load_run takes rows as load_dataset gives them. "
        "Use rbmcore.load_model, which takes raw rows."
    )


@dataclass(frozen=True, eq=False)
class RunUnits:
    """How a run's rows were made from raw ones, and what they looked like afterwards."""

    preprocessor: Preprocessor
    size: float
    mean: NDArray[np.float64]
    deviation: NDArray[np.float64]

    @classmethod
    def of(cls, data: Dataset) -> "RunUnits":
        x = dense_sample(data.x_train).astype(np.float64)
        deviation = np.maximum(x.std(0), 0.1 * x.std() or 1)
        return cls(Preprocessor.of(data), typical_size(x), x.mean(0), deviation)

    def check_columns(self, X: Any) -> None:
        own, given = self.preprocessor.preprocessing.features, getattr(X, "columns", ())
        if own and set(own) <= set(map(str, given)):
            _refuse("This frame has the columns of the run's file, so its rows are taken to be raw.")
        shape: Any = getattr(X, "shape", ())
        if len(shape) == 2 and shape[1] != len(self.mean):
            _refuse(f"X has {shape[1]} features, but the run's rows have {len(self.mean)}.")

    def check_values(self, x: Any) -> None:
        if (size := typical_size(x)) > PLAINLY_LARGER * max(self.size, 1):
            _refuse(f"The run was trained on values near ±{self.size:.2g}, but these are near ±{size:.3g}.")
        rows, scaling = dense_sample(x), self.preprocessor.preprocessing.scaling.model_dump()
        rescaled = (rows - np.asarray(scaling["offset"])) / np.asarray(scaling["scale"])
        nats = self._log_density(rescaled) + log_jacobian(scaling, len(self.mean)) - self._log_density(rows)
        if np.median(nats) > max(NATS_A_VALUE * len(self.mean), NATS_IN_ALL / len(rows)):
            _refuse("These rows look like the run's file before it was scaled.")

    def _log_density(self, x: NDArray[Any]) -> NDArray[np.float64]:
        """Of independent Cauchy columns, but for a constant. Their heavy tails forgive an outlier."""
        return -np.log1p(np.square((x - self.mean) / self.deviation)).sum(1)
