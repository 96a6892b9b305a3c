"""What every estimator shares: checking input, fitting with the trainer, and answering with its model."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Self, cast

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_consistent_length
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data
from torch import Tensor

from rbmcore.data.dataset import Labels
from rbmcore.data.groups import find_groups
from rbmcore.errors import InputError
from rbmcore.estimators.labels import check_minus_one, class_numbers, in_own_type, without_marker
from rbmcore.estimators.raw_rows import RunUnits
from rbmcore.estimators.saving import FittedRows, trained_model
from rbmcore.estimators.scaling import UNSCALED, Units, choose_units, scaled, unscaled
from rbmcore.estimators.settings import TrainingRows, resolve_settings
from rbmcore.models.module import TorchModule
from rbmcore.training.learner import Task
from rbmcore.training.scoring import in_blocks
from rbmcore.training.settings import SETTINGS, Settings
from rbmcore.training.split import as_tensor, make_task
from rbmcore.training.trainer import Trainer

FLOATS = (np.float64, np.float32)


def to_array(tensor: Tensor) -> NDArray[Any]:
    return tensor.cpu().numpy().copy()


def task_of(rows: TrainingRows, settings: Settings) -> Task:
    """If rows are held out, copies of a row stay on one side."""
    groups = find_groups(rows.x) if settings.validation else None
    return make_task(rows.x, rows.y, len(rows.classes), settings, rows.unlabelled, groups=groups)


@dataclass(repr=False, eq=False, kw_only=True)
class TrainedEstimator(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Parameters are rows of the table of settings. The fitted attributes are numpy arrays."""

    scaling: str | None = None

    _needs_labels = False
    _run_units = cast(RunUnits | None, None)  # with an annotation, these would be parameters
    """The `RunUnits` of the saved run that this estimator came from, if it did."""
    _before_fine_tuning = cast(dict[str, NDArray[Any]] | None, None)
    """The model's tensors from then, as arrays, if it was fine-tuned."""
    _fitted_rows = cast(FittedRows | None, None)

    def _method(self) -> str:
        raise NotImplementedError

    def _model(self, like: Tensor) -> Any:
        """The fitted attributes as a torch model, in the precision of `like`."""
        raise NotImplementedError

    def _generative_model(self, like: Tensor) -> Any:
        """The model from before any fine-tuning, which spoils it for all but classifying."""
        model = self._model(like)
        if not self._before_fine_tuning:
            return model
        tensors = {name: as_tensor(array).to(like) for name, array in self._before_fine_tuning.items()}
        return model.from_tensors(tensors, model.visible.gaussian)

    @property
    def _scaling(self) -> Mapping[str, Any]:
        """`scaling_`, which an estimator lacks if its weights were assigned to it."""
        return getattr(self, "scaling_", UNSCALED)

    @property
    def _marker(self) -> Any:
        return getattr(self, "unlabelled", None)

    def _validated(
        self, X: ArrayLike, y: ArrayLike | None, classes: ArrayLike | None = None, reset: bool = True
    ) -> tuple[Any, Labels, NDArray[Any]]:
        """The rows, their labels from 0 (or −1 for none), and the classes: those of y unless given."""
        checks = {"accept_sparse": "csr", "dtype": FLOATS, "reset": reset}
        if not self._needs_labels:
            x = validate_data(self, X, **checks)
            return x, np.zeros(x.shape[0], np.int64), np.zeros(1)
        targets, has_label = without_marker(y, self._marker)
        if has_label is None:
            x, targets = validate_data(self, X, in_own_type(y), **checks)
        else:
            x = validate_data(self, X, **checks)
            check_consistent_length(x, has_label)
        check_classification_targets(targets)
        classes = np.unique(targets if classes is None else classes)
        check_minus_one({*classes.tolist(), *np.unique(targets).tolist()}, self._marker)
        if len(classes) < 2:
            raise InputError(f"{type(self).__name__} needs two classes or more, but y has only one class.")
        labels = np.full(x.shape[0], -1)
        labels[slice(None) if has_label is None else has_label] = class_numbers(targets, classes)
        return x, labels, classes

    def _choose_units(self, x: Any, *, is_stream: bool = False) -> Units:
        if (visible := getattr(self, "visible", None)) is not None:
            SETTINGS["visible"].check(visible)
        return choose_units(x, self.scaling, visible, is_stream=is_stream)

    @staticmethod
    def _training_rows(x: Any, labels: Labels, classes: NDArray[Any], units: Units) -> TrainingRows:
        x, others = scaled(x, units.scaling), None
        if (labels < 0).any():
            x, labels, others = x[labels >= 0], labels[labels >= 0], x[labels < 0]
        return TrainingRows(x, labels, classes, others, units.visible, units.image_shape)

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Learn from X of shape (n_samples, n_features), and from its labels y if the method uses them."""
        x, labels, classes = self._validated(X, y)
        units = self._choose_units(x)
        rows = self._training_rows(x, labels, classes, units)
        settings = resolve_settings(self._method(), self.get_params(), rows)
        trainer = Trainer(settings, task_of(rows, settings))
        trainer.train()
        return self.adopt(trainer, classes, units)

    def adopt(self, trainer: Trainer, classes: NDArray[Any], units: Units) -> Self:
        """Become fitted, with a copy of the trainer's model. `units` say how its rows were scaled."""
        self.components_ = trainer.learner.model.filters()
        self._n_features_out, self.n_features_in_ = self.components_.shape
        self.settings_ = trainer.settings.used()
        self.scaling_, self.image_shape_ = units.scaling, units.image_shape
        self._run_units, self._fitted_rows = None, FittedRows((trainer.task,))
        if self._needs_labels:
            self.classes_ = classes
        return self

    def _check_units(self, x: Any) -> None:
        """Refuse new rows that plainly are not in the units of the training rows."""
        if self._run_units:
            self._run_units.check_values(x)

    def _rows(self, X: ArrayLike) -> Any:
        """New rows as a tensor in the model's units."""
        check_is_fitted(self, "components_")
        if self._run_units:
            self._run_units.check_columns(X)
        x = validate_data(self, X, accept_sparse="csr", dtype=FLOATS, reset=False)
        self._check_units(x)
        return as_tensor(scaled(x, self._scaling, x.dtype))

    def _unscaled(self, x: Tensor) -> NDArray[Any]:
        """Rows that the model made, as an array in the units of the training rows."""
        return unscaled(x.numpy(), self._scaling)

    def _apply(
        self, answer: Callable[[Any, Tensor], Tensor], X: ArrayLike, generative: bool = False
    ) -> Tensor:
        """`answer(model, rows)` for all of X, a block of rows at a time."""
        x = self._rows(X)
        model = self._generative_model(x[:1]) if generative else self._model(x[:1])
        return in_blocks(partial(answer, model), x)

    def transform(self, X: ArrayLike) -> NDArray[Any]:
        """Each unit's answer: (n_samples, n_units), in the order of `components_`."""
        return self._apply(lambda model, x: model.features(x), X).numpy()

    def to_torch(self) -> TorchModule:
        """A trainable copy as a `torch.nn.Module`, which takes the same rows as the estimator.

        It gives class logits if it has any, and else features.
        """
        check_is_fitted(self, "components_")
        model, calibration = self._model(torch.zeros(0)), getattr(self, "calibration_", 1.0)
        return TorchModule(model, calibration, self._scaling)

    def save(
        self,
        path: str | os.PathLike[str],
        X: ArrayLike | None = None,
        y: ArrayLike | None = None,
        *,
        with_training_rows: bool = False,
    ) -> None:
        """Write a model file for `rbmcore.load_model`, which takes raw rows. It holds no training rows.

        The training rows are needed to tell unfamiliar rows, and to fit a transformer's classifier. Give them
        as X and y if the estimator has been pickled since its fit. `with_training_rows` keeps an exact 1-NN,
        which gives those rows away.
        """
        check_is_fitted(self, "settings_")
        kept = self._fitted_rows
        if X is not None:
            x, labels, classes = self._validated(X, y, getattr(self, "classes_", None), reset=False)
            self._check_units(x)
            rows = self._training_rows(x, labels, classes, Units(self.scaling_, "", self.image_shape_))
            kept = FittedRows((task_of(rows, Settings(validation=0)),))
        trained_model(self, kept).save(path, with_training_rows=with_training_rows)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        tags.target_tags.required = self._needs_labels
        return tags
