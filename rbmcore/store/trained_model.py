"""A trained model on its own: it answers raw rows, and is saved as one file."""

import os
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from torch import Tensor

from rbmcore import work
from rbmcore.data.preprocessor import NewRows, Preprocessor
from rbmcore.errors import InputError
from rbmcore.models.base import Classifier, Model
from rbmcore.models.module import TorchModule
from rbmcore.store import handover
from rbmcore.store.folder import RunStore
from rbmcore.store.model_file import SUFFIX, ModelFile, decode, encode, model_from
from rbmcore.store.outputs import source_files, write_output
from rbmcore.training.calibration import calibrate
from rbmcore.training.learner import Labelled, Task
from rbmcore.training.methods import METHODS
from rbmcore.training.run import Run
from rbmcore.training.scoring import in_blocks, nearest_rows
from rbmcore.training.split import as_tensor


@dataclass(frozen=True, eq=False, repr=False)
class TrainedModel(ModelFile):
    """A trained model with its preprocessing and class names. `rbmcore.load_model` returns one.

    Its methods take `rows` in the units of the training file, with or without labels. They may be a
    DataFrame, whose columns are matched by name, an array, or the path of any file that `load_dataset` reads.
    `options` say how such a file is laid out, as in `load_dataset`.
    """

    task: Task | None = None
    """The rows that a run's model learnt from. They are used to make its file, and are not written."""
    sources: tuple[Path, ...] = ()
    """The files of those rows, which `save` never replaces."""

    @classmethod
    def of(cls, run: Run) -> "TrainedModel":
        """A copy of a run's model as it stands. It answers as the run does, by 1-NN if the run does."""
        model = model_from(run.settings, {name: t.cpu().clone() for name, t in run.model.tensors().items()})
        calibration = calibrate(run.model, run.split.task, run.settings)
        known = cls(model, run.settings, Preprocessor.of(run.data), run.trainer.epoch, calibration)
        sources = tuple(source_files(run.data.preprocessing.record()))
        return replace(known.learnt_from(run.split.task), sources=sources)

    def learnt_from(self, task: Task) -> "TrainedModel":
        """Add what depends on the training rows: the test for unfamiliar rows, and 1-NN's neighbours."""
        task, neighbours = _on_cpu(task), None
        if self.preprocessor.class_names and not isinstance(self.model, Classifier):
            neighbours = Labelled(in_blocks(self.model.features, task.train.x), task.train.y)
        return replace(self, task=task, neighbours=neighbours, familiarity=handover.familiarity_of(task))

    def __repr__(self) -> str:
        sizes = f"{self.preprocessor.n_features} features, {len(self.classes_)} classes"
        return f"TrainedModel({METHODS[self.settings.method].title}: {sizes})"

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels, with the type that they had in training."""
        return self.preprocessor.classes

    @property
    def can_predict(self) -> bool:
        return isinstance(self.model, Classifier) or bool(self.classifier or self.neighbours)

    def read(self, rows: Any, **options: Any) -> NewRows:
        """Preprocess rows into the model's units, and return them as the attribute `x` of a `NewRows`.

        Anything that was ignored, filled or converted raises a UserWarning.
        """
        if isinstance(rows, NewRows):
            return rows
        read = self.read_quietly(rows, **options)
        for note in read.notes:
            warnings.warn(note, UserWarning, stacklevel=3)
        return read

    def read_quietly(self, rows: Any, **options: Any) -> NewRows:
        """Like `read`, but the notes are only listed in the result."""
        read = self.preprocessor.read(rows, **options)
        if self.familiarity is None or options.get("scaled"):
            return read
        return self.preprocessor.with_negatives_inverted(read, self.familiarity.unfamiliar)

    @cached_property
    def _in_float64(self) -> Model:
        """The model in float64. In float32, a row's last digits would depend on the size of its batch."""
        return model_from(self.settings, {name: t.double() for name, t in self.model.tensors().items()})

    def _apply(self, answer: Callable[[Any, Tensor], Tensor], rows: NewRows) -> Tensor:
        return in_blocks(lambda x: answer(self._in_float64, x.double()), as_tensor(rows.x))

    def transform(self, rows: Any, **options: Any) -> NDArray[np.float32]:
        """Compute the rows' features, as an array of shape (n_rows, n_units)."""
        return self._apply(lambda model, x: model.features(x).float(), self.read(rows, **options)).numpy()

    def _class_numbers(self, rows: NewRows) -> NDArray[np.int64]:
        if not self.can_predict:
            raise InputError("This model was saved without labels or a classifier, so it can only transform.")
        with work.job("Classifying"):
            if self.neighbours:
                found = self.neighbours.y[nearest_rows(self.neighbours.x, as_tensor(self.transform(rows)))]
            elif small := self.classifier:
                found = self._apply(lambda model, x: small.predict(model.features(x)), rows)
            else:
                found = self._apply(lambda model, x: model.class_scores(x).argmax(1), rows)
        return found.numpy()

    def predict(self, rows: Any, **options: Any) -> NDArray[Any]:
        """Predict each row's label, one of `classes_`."""
        return self.classes_[self._class_numbers(self.read(rows, **options))]

    def predict_proba(self, rows: Any, **options: Any) -> NDArray[np.float32]:
        """Compute the calibrated P(y|x), as an array of shape (n_rows, n_classes) in the order of `classes_`.

        Only the hybrid RBMs and ClassRBM have probabilities.
        """
        if not isinstance(self.model, Classifier):
            title = METHODS[self.settings.method].title
            raise InputError(f"{title} has no P(y | x) of its own, and so no probabilities. Use predict.")
        read = self.read(rows, **options)
        return self._apply(
            lambda model, x: model.class_probabilities(x, self.calibration).float(), read
        ).numpy()

    def unfamiliar(self, rows: Any, **options: Any) -> NDArray[np.bool_]:
        """Flag the rows that are unlike the training rows. About 1 % of ordinary rows are flagged too."""
        if self.familiarity is None:
            raise InputError(
                "This model cannot tell unfamiliar rows: it is from RBM Lab 0.1, or had too few rows."
            )
        read = self.read(rows, **options)
        return self.familiarity.unfamiliar(read.x) | read.far_out

    def prediction_table(self, rows: Any, *, as_text: bool = False, **options: Any) -> pd.DataFrame:
        """Return a DataFrame with each row's id, its `prediction`, and any probabilities as `p_CLASS`.

        The columns `unfamiliar` and `filled` flag the rows that are unlike the training rows, or had a
        missing value. With `as_text`, labels are spelled as in the training file, such as +1 or 1.50.
        """
        read = self.read(rows, **options)
        labels = np.array(self.preprocessor.class_names, object) if as_text else self.classes_
        table = pd.DataFrame({"prediction": labels[self._class_numbers(read)]})
        if isinstance(self.model, Classifier):
            names = [f"p_{name}" for name in self.preprocessor.class_names]
            table = table.join(pd.DataFrame(self.predict_proba(read), columns=names))
        if self.familiarity:
            table["unfamiliar"] = self.unfamiliar(read)
        table["filled"] = read.filled
        return _with_ids(table, read)

    def feature_table(self, rows: Any, **options: Any) -> pd.DataFrame:
        """Return a DataFrame with each row's id and its features."""
        read = self.read(rows, **options)
        names = self.model.feature_names(self.preprocessor.class_names)
        return _with_ids(pd.DataFrame(self.transform(read), columns=names), read)

    def to_torch(self) -> TorchModule:
        """Return a trainable copy as a `torch.nn.Module`. Its input is `read(rows).x`, not raw rows."""
        return TorchModule(self.model, self.calibration)

    def without_training_features(self) -> "TrainedModel":
        """Return the model as `save` writes it by default, with a small classifier in place of any 1-NN."""
        return replace(handover.without_training_rows(self, self.task), task=None)

    def to_bytes(self, *, with_training_rows: bool = False) -> bytes:
        return encode(self if with_training_rows else self.without_training_features())

    def save(self, path: str | os.PathLike[str], *, with_training_rows: bool = False) -> None:
        """Write the model to a .safetensors file, which `load_model` opens.

        A model that classifies by 1-NN is saved with a small classifier in its place. `with_training_rows`
        keeps the exact 1-NN, but the training rows can then be rebuilt from the file.
        """
        content = self.to_bytes(with_training_rows=with_training_rows)
        write_output(Path(path).expanduser(), content, self.sources)

    @classmethod
    def from_bytes(cls, content: bytes) -> "TrainedModel":
        return cls(**vars(decode(content)))


def _on_cpu(task: Task) -> Task:
    train, validation = (
        rows and Labelled(rows.x.cpu(), rows.y.cpu()) for rows in (task.train, task.validation)
    )
    assert train
    return Task(train, task.n_classes, validation, None if task.unlabelled is None else task.unlabelled.cpu())


def _with_ids(table: pd.DataFrame, rows: NewRows) -> pd.DataFrame:
    table.insert(0, f"id_{rows.id_name}" if rows.id_name in table else rows.id_name, rows.ids)
    return table


def load_model(
    model: str | os.PathLike[str], *, epoch: float | None = None, folder: str | os.PathLike[str] | None = None
) -> TrainedModel:
    """Load a `TrainedModel`, which takes raw rows and predicts their labels.

    `model` is the path of an exported .safetensors file, or the id or name of a saved run. For a run, `epoch`
    picks an earlier epoch, and `folder` is where the runs are, if not in RBMCORE_HOME/runs.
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
