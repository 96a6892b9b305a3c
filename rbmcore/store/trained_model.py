"""A trained model on its own: it takes raw rows, and lives in one file with no training rows in it."""

import os
import warnings
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray

from rbmcore import work
from rbmcore.data.preprocessor import NewRows, Preprocessor
from rbmcore.errors import InputError
from rbmcore.models.base import Classifier, Model
from rbmcore.models.module import TorchModule
from rbmcore.records import FAULTS
from rbmcore.store.files import pack, unpack, write_whole
from rbmcore.store.folder import RunStore
from rbmcore.training.learner import Labelled
from rbmcore.training.methods import METHODS
from rbmcore.training.run import Run
from rbmcore.training.scoring import in_blocks, predict
from rbmcore.training.settings import Settings
from rbmcore.training.split import as_tensor

FORMAT_VERSION, KIND, SUFFIX = 1, "rbmcore model", ".safetensors"
FEATURES, LABELS = "training_features", "training_labels"


@dataclass(frozen=True, eq=False, repr=False)
class TrainedModel:
    """Weights, preprocessing and names. `rbmcore.load_model` gives one.

    Its methods take raw rows: a DataFrame, whose columns are matched by name, an array, or the path of any
    file that `load_dataset` reads, with that function's options. Labels are not needed.
    """

    model: Model
    settings: Settings
    preprocessor: Preprocessor
    neighbours: Labelled | None = None
    """The training rows' features and labels, if the model classifies by 1-NN."""

    @classmethod
    def of(cls, run: Run) -> "TrainedModel":
        """A copy of a run's model as it stands."""
        tensors = {name: tensor.cpu().clone() for name, tensor in run.model.tensors().items()}
        model, neighbours = _model(run.settings, tensors), None
        if not isinstance(model, Classifier):
            x, y = run.split.task.train
            neighbours = Labelled(in_blocks(run.model.features, x).cpu(), y.cpu())
        return cls(model, run.settings, Preprocessor.of(run.data), neighbours)

    def __repr__(self) -> str:
        sizes = f"{self.preprocessor.n_features} features, {len(self.classes_)} classes"
        return f"TrainedModel({METHODS[self.settings.method].title}: {sizes})"

    @property
    def classes_(self) -> NDArray[Any]:
        return np.array(self.preprocessor.class_names, dtype=object)

    def read(self, rows: Any, **options: Any) -> NewRows:
        """Raw rows in the model's units. Whatever was ignored or converted is warned of."""
        if isinstance(rows, NewRows):
            return rows
        read = self.preprocessor.read(rows, **options)
        for note in read.notes:
            warnings.warn(note, UserWarning, stacklevel=3)
        return read

    def transform(self, rows: Any, **options: Any) -> NDArray[np.float32]:
        """The features: (n_rows, n_units)."""
        return in_blocks(self.model.features, as_tensor(self.read(rows, **options).x)).numpy()

    def predict(self, rows: Any, **options: Any) -> NDArray[Any]:
        """Each row's class name."""
        if self.neighbours is None and not isinstance(self.model, Classifier):
            raise InputError(
                "This model classifies by the nearest training row, but was exported without its training "
                "features, so it can only transform. Export it again with them."
            )
        x = as_tensor(self.read(rows, **options).x)
        with work.job("Classifying"):
            predicted = predict(self.model, x, self.neighbours, as_features=True)
        return self.classes_[predicted.numpy()]

    def predict_proba(self, rows: Any, **options: Any) -> NDArray[np.float32]:
        """P(y | x): (n_rows, n_classes), in the order of `classes_`."""
        if not isinstance(self.model, Classifier):
            title = METHODS[self.settings.method].title
            raise InputError(f"{title} classifies by the nearest training row, and has no probabilities.")
        return in_blocks(self.model.class_probabilities, as_tensor(self.read(rows, **options).x)).numpy()

    def prediction_table(self, rows: Any, **options: Any) -> pd.DataFrame:
        """Each row's id, its `prediction` and, where the model has them, a `p_CLASS` for each class."""
        read = self.read(rows, **options)
        table = pd.DataFrame({"prediction": self.predict(read)})
        if isinstance(self.model, Classifier):
            names = [f"p_{name}" for name in self.classes_]
            table = table.join(pd.DataFrame(self.predict_proba(read), columns=names))
        return _with_ids(table, read)

    def feature_table(self, rows: Any, **options: Any) -> pd.DataFrame:
        """Each row's id and its features."""
        read = self.read(rows, **options)
        names = self.model.feature_names(self.preprocessor.class_names)
        return _with_ids(pd.DataFrame(self.transform(read), columns=names), read)

    def to_torch(self) -> TorchModule:
        """A trainable copy as a `torch.nn.Module`. It takes rows in the model's units: `read(rows).x`."""
        return TorchModule(self.model)

    def without_training_features(self) -> "TrainedModel":
        return replace(self, neighbours=None)

    def to_bytes(self) -> bytes:
        return pack(
            self.model.tensors() | dict(zip((FEATURES, LABELS), self.neighbours or (), strict=False)),
            format=FORMAT_VERSION,
            kind=KIND,
            settings={"method": self.settings.method} | self.settings.used(),
            preprocessor=self.preprocessor.record(),
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        write_whole(Path(path), self.to_bytes())

    @classmethod
    def from_bytes(cls, content: bytes) -> "TrainedModel":
        """The model in a file, checked so that it cannot fail later."""
        try:
            tensors, fields = unpack(content)
            if fields["kind"] == KIND and fields["format"] > FORMAT_VERSION:
                raise InputError("This model was exported by a newer RBM Lab. Upgrade to open it.")
            settings, preprocessor = (
                Settings(**fields["settings"]),
                Preprocessor.from_record(fields["preprocessor"]),
            )
            neighbours = Labelled(tensors.pop(FEATURES), tensors.pop(LABELS)) if FEATURES in tensors else None
            found = cls(_model(settings, tensors), settings, preprocessor, neighbours)
            if fields["kind"] == KIND and found._is_sound():
                return found
        except InputError:
            raise
        except FAULTS:
            pass
        raise InputError("This file is not an exported model, or is damaged. Export the model again.")

    def _is_sound(self) -> bool:
        model, x = self.model, torch.zeros(1, self.preprocessor.n_features)
        width, n_classes = model.features(x).shape[1], len(self.classes_)
        if not all(tensor.isfinite().all() for tensor in model.tensors().values()):
            return False
        if isinstance(model, Classifier):
            return model.class_scores(x).shape[1] == n_classes
        if self.neighbours is None:
            return True
        features, y = self.neighbours
        is_labels = y.dtype == torch.int64 and y.ndim == 1 and 0 <= y.min() <= y.max() < n_classes
        return bool(is_labels and features.shape == (len(y), width) and features.isfinite().all())


def _model(settings: Settings, tensors: dict[str, torch.Tensor]) -> Model:
    return METHODS[settings.method].learner.model_type.from_tensors(tensors, settings.visible == "gaussian")


def _with_ids(table: pd.DataFrame, rows: NewRows) -> pd.DataFrame:
    table.insert(0, f"id_{rows.id_name}" if rows.id_name in table else rows.id_name, rows.ids)
    return table


def load_model(
    model: str | os.PathLike[str], *, epoch: float | None = None, folder: str | os.PathLike[str] | None = None
) -> TrainedModel:
    """The model in an exported .safetensors file, or that of the run with this id or name.

    It takes raw rows and answers with class names. `epoch` and `folder` are for a run, as in `load_run`.
    """
    path = Path(model).expanduser()
    if isinstance(model, str) and path.suffix.lower() != SUFFIX and not os.path.isfile(path):  # noqa: PTH113
        store = RunStore(None if folder is None else Path(folder))
        return TrainedModel.of(store.load(store.find(model), epoch))
    if epoch is not None:
        raise InputError("A model file holds one epoch. Leave the epoch out, or name a run.")
    try:
        return TrainedModel.from_bytes(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check its path.") from error
