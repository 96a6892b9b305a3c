"""How the Boltzmann estimators are fitted: from the start, from a warm start, or a pass at a time."""

import warnings
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
import torch
from numpy.random import RandomState
from numpy.typing import ArrayLike, NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_consistent_length, column_or_1d
from sklearn.utils.validation import validate_data
from torch import Tensor

from rbmcore.errors import InputError
from rbmcore.estimators.base import FLOATS, TrainedEstimator, task_of, to_array
from rbmcore.estimators.history import History, held_out_monitor, note_epoch
from rbmcore.estimators.labels import class_numbers, without_marker
from rbmcore.estimators.scaling import Units, scaled
from rbmcore.estimators.settings import given_settings, resolve_settings
from rbmcore.training.contrastive import ContrastiveLearner
from rbmcore.training.learner import Labelled, Task
from rbmcore.training.progress import progress_bar
from rbmcore.training.settings import SETTINGS, Settings
from rbmcore.training.shared_settings import MAX_EPOCHS
from rbmcore.training.split import labelled
from rbmcore.training.trainer import Callback, State, Trainer

RETRIES, RATE_CUT = 3, 5


def _one_pass(settings: Settings) -> Settings:
    """One epoch, with nothing that plans for the last one."""
    unplanned = {name: SETTINGS[name].default for name in settings.used() if SETTINGS[name].needs_an_end}
    return settings.changed(unplanned | {"epochs": 1, "validation": 0})


@dataclass(repr=False, eq=False, kw_only=True)
class ContrastiveEstimator(TrainedEstimator):
    preset: str | None = None
    warm_start: bool = False
    verbose: bool = False
    random_state: int | RandomState | None = None

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike | None = None,
        *,
        X_val: ArrayLike | None = None,
        y_val: ArrayLike | None = None,
    ) -> Self:
        """Learn from X of shape (n_samples, n_features), and from its labels y if the method uses them.

        With validation rows, `history_` has the lab's held-out curves. A classifier also calibrates its
        probabilities on them, and fine-tuning keeps the epoch that is best on them.
        """
        if X_val is None and y_val is not None:
            raise InputError("y_val needs its rows. Pass X_val too.")
        resume = self.warm_start and hasattr(self, "components_")
        return self._fit(X, y, None, X_val, y_val, resume=resume, one_pass=False)

    def partial_fit(self, X: ArrayLike, y: ArrayLike | None = None, classes: ArrayLike | None = None) -> Self:
        """One pass over X, from the model as it stands. The first call needs `classes` if y lacks some.

        Each call counts as an epoch. Since no end is known, nothing decays, cools, stops or is fine-tuned.
        """
        return self._fit(X, y, classes, None, None, resume=hasattr(self, "components_"), one_pass=True)

    def _fit(
        self, X: Any, y: Any, classes: Any, X_val: Any, y_val: Any, *, resume: bool, one_pass: bool
    ) -> Self:
        if self.preset not in (None, "auto"):
            raise InputError(f'preset must be None or "auto", not {self.preset!r:.60}.')
        if resume and self._run_units:
            self._run_units.check_columns(X)
        x, labels, classes = self._validated(X, y, self._classes(classes, resume), reset=not resume)
        if resume:
            self._check_units(x)
        units = self._fitted_units() if resume else self._choose_units(x, is_stream=one_pass)
        rows = self._training_rows(x, labels, classes, units)

        # A fit that goes on keeps what the first one derived.
        method, parameters = self._method(), self.get_params() | ({} if X_val is None else {"validation": 0})
        first: Settings | None = getattr(self, "_first_settings", None) if resume else None
        if first is not None and first.method == method:
            planned = first.changed(given_settings(method, parameters))
        else:
            planned = resolve_settings(method, parameters, rows, is_stream=one_pass)
        settings = _one_pass(planned) if one_pass else planned
        done = getattr(self, "n_iter_", 0) * resume
        # A stream of batches may go on for more epochs than a run is allowed, and by then all is steady.
        start = min(done, MAX_EPOCHS - settings.epochs)
        settings = settings.changed({"epochs": start + settings.epochs})

        task, monitored = task_of(rows, settings), None
        if X_val is not None:
            monitored = self._monitored(task.train, y, X_val, y_val, classes, units)
            task = task._replace(validation=monitored[1] if self._needs_labels else None)
        trainer = self._trainer(settings, task)
        if resume:
            self._resume(trainer, start)
        if not one_pass and (advice := trainer.learner.advice(settings)):
            warnings.warn(advice, UserWarning, stacklevel=3)
        monitor = monitored and held_out_monitor(trainer, *monitored)
        # Curves go on only where they are of the same kind of rows.
        history: History = getattr(self, "history_", {})
        if first is None or ("pseudo_likelihood" in history) != (monitor is not None):
            history = {}
        self._train(trainer, partial(note_epoch, history, trainer, monitor, done - start))

        run_units, earlier = (self._run_units, self._fitted_rows) if resume else (None, None)
        self.adopt(trainer, classes, units)
        if one_pass and earlier:
            self._fitted_rows = earlier.followed_by(trainer.task)
        self._first_settings = planned.changed({"learning_rate": trainer.settings.learning_rate})
        self._run_units = run_units
        self.history_, self.n_iter_ = history, round(trainer.epoch) + done - start
        if trainer.failure:
            message = f"Training stopped after {self.n_iter_} good epochs. {trainer.failure}"
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        return self

    def _classes(self, given: Any, resume: bool) -> Any:
        """The classes that are known before y is read, if any are."""
        known = getattr(self, "classes_", None) if resume else None
        if given is not None:
            given = np.unique(without_marker(given, self._marker)[0])
        if known is not None and given is not None and not np.array_equal(given, known):
            raise InputError(f"classes must be those of the first call: {known.tolist()!r:.200}.")
        return given if known is None else known

    def _fitted_units(self) -> Units:
        visible = "gaussian" if self._model(torch.zeros(0)).visible.gaussian else "bernoulli"
        return Units(dict(self._scaling), visible, getattr(self, "image_shape_", None))

    def _monitored(
        self, train: Labelled, y: Any, X_val: Any, y_val: Any, classes: NDArray[Any], units: Units
    ) -> tuple[Labelled, Labelled]:
        """The training and validation rows for the curves. Here even a plain RBM uses labels, if given."""
        if y_val is None and self._needs_labels:
            raise InputError("X_val needs its labels. Pass y_val too.")
        x = scaled(validate_data(self, X_val, accept_sparse="csr", dtype=FLOATS, reset=False), units.scaling)
        if y_val is None or y is None:
            return train, labelled(x, np.zeros(x.shape[0], np.int64))
        check_consistent_length(x, y_val)
        if not self._needs_labels:
            check_consistent_length(train.y, y)
            classes, numbers = np.unique(column_or_1d(y), return_inverse=True)
            train = train._replace(y=torch.from_numpy(numbers))
        targets, has_label = without_marker(y_val, self._marker)
        x = x if has_label is None else x[has_label]
        return train, labelled(x, class_numbers(column_or_1d(targets), classes, "y_val"))

    def _trainer(self, settings: Settings, task: Task) -> Trainer:
        return Trainer(settings, task)

    def _train(self, trainer: Trainer, note: Callback) -> None:
        """After a failed epoch the trainer steps back. If the rate was derived, it goes on at a lower one."""
        bar: Any = (
            progress_bar("Epochs", "epoch {:g} of {}") if self.verbose else nullcontext(lambda *_: None)
        )
        with bar as show:
            callbacks: list[Callback] = [note, partial(trainer.report_to, show)]
            trainer.train(callbacks=callbacks)
            for _ in range(RETRIES if self.get_params()["learning_rate"] is None else 0):
                if trainer.failure:
                    trainer.change({"learning_rate": max(trainer.settings.learning_rate / RATE_CUT, 1e-7)})
                    trainer.train(callbacks=callbacks)

    def adopt(self, trainer: Trainer, classes: NDArray[Any], units: Units) -> Self:
        learner = trainer.learner
        assert isinstance(learner, ContrastiveLearner)
        slots, self._before_fine_tuning = learner.slots, None
        if (generative := learner.generative_model()) is not learner.model:
            tensors = generative.with_centre(None).tensors()
            slots, self._before_fine_tuning = {}, {name: to_array(t) for name, t in tensors.items()}
        centre = {} if learner.visible.centre is None else {"centre": learner.visible.centre}
        self._carried = trainer.random.state(), {name: to_array(t) for name, t in (slots | centre).items()}
        self.n_iter_ = round(trainer.epoch)
        return super().adopt(trainer, classes, units)

    def _resume(self, trainer: Trainer, epochs: int) -> None:
        """Give a new trainer the fitted attributes, with the optimiser and random streams that led there."""
        record, fresh = trainer.state()
        streams, arrays = getattr(self, "_carried", (record["noise"], {}))
        slots = {name: torch.from_numpy(array) for name, array in arrays.items()}
        centre: Tensor | None = slots.pop("centre", fresh.get("centre"))
        centre = centre.cpu() if centre is not None and "centre" in fresh else None
        tensors = self._generative_model(torch.zeros(0)).with_centre(centre).tensors()
        if any(tensor.shape != fresh[name].shape for name, tensor in tensors.items()):
            raise InputError("The numbers of units cannot change once fitted. Fit a clone instead.")
        record |= {"step": epochs * trainer.batches_per_epoch, "noise": streams}
        trainer.load_state(State(record, slots | tensors))
