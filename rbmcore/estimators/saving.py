"""A fitted estimator as a model file."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from rbmcore.data.dataset import Dataset
from rbmcore.data.preprocessing import Preprocessing, Scaling
from rbmcore.data.preprocessor import Preprocessor
from rbmcore.data.readers.table import column_names
from rbmcore.models.familiarity import MOST_ROWS, copy_numbers
from rbmcore.store.model_file import model_from
from rbmcore.store.trained_model import TrainedModel
from rbmcore.training.learner import Labelled, Task
from rbmcore.training.monitor import sampled_rows
from rbmcore.training.settings import Settings

DENSE_VALUES = 2**26
"""Of a sparse matrix, a sample of this many values is made dense."""


@dataclass(frozen=True)
class FittedRows:
    """The rows of the last fit, or of the latest passes of a stream, for `save`. A pickle leaves them out."""

    tasks: tuple[Task, ...]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(None), ()

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def followed_by(self, task: Task) -> "FittedRows":
        """With another pass of a stream. The oldest pass goes once the others have enough rows."""
        tasks = (*self.tasks, task)
        is_enough = sum(len(task.train.y) for task in tasks[1:]) >= MOST_ROWS
        return FittedRows(tasks[1:] if is_enough else tasks)

    def task(self) -> Task:
        """As dense tensors."""
        last, parts = self.tasks[-1], [_dense(task.train) for task in self.tasks]
        train = parts[0]
        if len(parts) > 1:  # a stream repeats its rows
            x, y = (torch.cat(each) for each in zip(*parts, strict=True))
            first = np.sort(np.unique(copy_numbers(x.numpy()), return_index=True)[1])
            train = Labelled(x[first], y[first])
        others = last.unlabelled
        if others is not None:
            others = _dense(Labelled(others, torch.zeros(len(others), dtype=torch.int64))).x
        return Task(train, last.n_classes, last.validation and _dense(last.validation), others)


def _dense(rows: Labelled) -> Labelled:
    x, y = rows
    if not isinstance(x, Tensor):
        chosen = sampled_rows(y, max(DENSE_VALUES // x.shape[1], 1))
        x, y = x.index_select(0, chosen), y[chosen]
    return Labelled(x.cpu(), y.cpu())


def trained_model(estimator: Any, rows: FittedRows | None) -> TrainedModel:
    settings, task = Settings(method=estimator._method(), **estimator.settings_), rows and rows.task()
    tensors = estimator._model(torch.zeros(0, dtype=torch.float32)).tensors()
    preprocessor = _preprocessor(estimator, task.train.x.numpy() if task else None)
    epoch, calibration = getattr(estimator, "n_iter_", None), getattr(estimator, "calibration_", 1.0)
    model = TrainedModel(model_from(settings, tensors), settings, preprocessor, epoch, calibration)
    return model.learnt_from(task) if task else model


def _preprocessor(estimator: Any, x: NDArray[np.float32] | None) -> Preprocessor:
    """How its file reads raw rows. The training rows `x` give the values to fill with, and any polarity."""
    if estimator._run_units:
        return estimator._run_units.preprocessor
    labels = getattr(estimator, "classes_", np.zeros(0)).tolist()
    columns, shape = column_names(getattr(estimator, "feature_names_in_", ())), estimator.image_shape_
    fitted = Preprocessing(
        scaling=Scaling(**dict(estimator.scaling_)),
        features=columns,
        text_labels=any(isinstance(label, str) for label in labels),
    )
    class_names, names = tuple(map(str, labels)), None if shape else tuple(columns) or None
    visible = estimator.settings_.get("visible", "bernoulli")
    if x is None:
        return Preprocessor(class_names, names, shape, estimator.n_features_in_, visible, fitted)
    y = np.zeros(len(x), np.int64)
    return Preprocessor.of(Dataset("", x, y, x[:0], y[:0], class_names, shape, visible, names, fitted))
