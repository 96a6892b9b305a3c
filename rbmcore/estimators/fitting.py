"""How the Boltzmann estimators are fitted: from the start, from a warm start, or a pass at a time."""

import inspect
import math
import warnings
from collections.abc import Collection
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
import torch
from numpy.random import RandomState
from numpy.typing import ArrayLike, NDArray
from sklearn.exceptions import ConvergenceWarning
from torch import Tensor

from rbmcore.data.dataset import Dataset
from rbmcore.errors import InputError
from rbmcore.estimators.base import TrainedEstimator, to_array, typical_size
from rbmcore.models.base import Classifier
from rbmcore.training.contrastive import ContrastiveLearner
from rbmcore.training.learner import Task
from rbmcore.training.methods import METHODS
from rbmcore.training.monitor import norms
from rbmcore.training.presets import resolve, sampler_defaults
from rbmcore.training.progress import progress_bar
from rbmcore.training.scoring import error_rate
from rbmcore.training.settings import SETTINGS, Settings, settings_of
from rbmcore.training.shared_settings import MAX_EPOCHS
from rbmcore.training.split import check_range, is_unit_range, make_task
from rbmcore.training.trainer import State, Trainer

FAR_FROM_STANDARD, SMALLEST_IMAGE = 5.0, 8


def _warn_of_range(x: Any, settings: Settings) -> None:
    try:
        check_range(x, settings)
    except InputError as problem:
        warnings.warn(str(problem), UserWarning, stacklevel=4)
    if settings.visible == "gaussian" and (size := typical_size(x)) > FAR_FROM_STANDARD:
        message = f"Gaussian units expect standardised columns, but these values are near ±{size:.3g}."
        warnings.warn(f"{message} Put a StandardScaler first.", UserWarning, stacklevel=4)


def _looks_like_a_marker(classes: NDArray[Any], labels: NDArray[np.int64]) -> bool:
    """Whether −1 stands as in scikit-learn's semi-supervised data, and not as in ±1 or an even −1, 0, 1."""
    if classes.dtype.kind not in "if" or len(classes) < 3 or classes[0] != -1:
        return False
    return len(classes) > 3 or bool(np.mean(labels == 0) > 0.5)


def _as_own_data(x: Any, labels: NDArray[np.int64], unlabelled: Any) -> Dataset:
    """Rows as if read from a file. From 0 to 1 and a square number wide, they are taken for images."""
    side, is_unit = math.isqrt(x.shape[1]), is_unit_range(x)
    shape = (side, side) if is_unit and side >= SMALLEST_IMAGE and side**2 == x.shape[1] else None
    names, visible = ("",) * (int(labels.max()) + 1), "bernoulli" if is_unit else "gaussian"
    return Dataset(
        "X",
        x,
        labels,
        x[:0],
        labels[:0],
        names,
        shape,
        visible,
        None,
        {"source": "X"},
        x_unlabelled=unlabelled,
    )


@dataclass(repr=False, eq=False, kw_only=True)
class ContrastiveEstimator(TrainedEstimator):
    preset: str | None = None
    warm_start: bool = False
    verbose: bool = False
    random_state: int | RandomState | None = None

    _passed = frozenset[str]()

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        """Note which parameters are passed, so that one which equals its default is still kept."""
        self = super().__new__(cls)
        self._note_passed([*list(inspect.signature(cls).parameters)[: len(args)], *kwargs])
        return self

    def _note_passed(self, names: Collection[str]) -> None:
        # All at once are a copy of `get_params()`, which does not tell the chosen from the defaults.
        if len(names) < len(self._get_param_names()):
            self._passed = self._passed.union(names)

    def set_params(self, **params: Any) -> Self:
        """Set parameters, which `preset` and `sampler` then leave as they are."""
        super().set_params(**params)
        self._note_passed(params)
        return self

    def __sklearn_clone__(self) -> Self:
        copy = super().__sklearn_clone__()
        copy._passed = self._passed
        return copy

    def _settings(self, x: Any, labels: NDArray[np.int64]) -> Settings:
        if self.preset not in (None, "auto"):
            raise InputError(f'preset must be None or "auto", not {self.preset!r:.60}.')
        return super()._settings(x, labels)

    def _derive(self, settings: Settings, x: Any, labels: NDArray[np.int64], others: Any) -> dict[str, Any]:
        """The settings that follow from the data: with `preset="auto"` all, and otherwise a few."""
        method = METHODS[settings.method]
        if self.preset:
            given = {"validation": settings.validation} | self._chosen(settings)
            return resolve(_as_own_data(x, labels, others), method.name, **given).used()
        suited = method.gaussian_defaults(x) if settings.visible == "gaussian" else {}
        return sampler_defaults(settings) | suited

    def _chosen(self, settings: Settings) -> dict[str, Any]:
        """The settings whose parameter was passed or changed, and is not None."""
        parameters = inspect.signature(type(self)).parameters
        chosen = {
            name
            for name, value in self.get_params(deep=False).items()
            if value is not None and (name in self._passed or value != parameters[name].default)
        }
        return {name: value for name, value in settings.used().items() if name in chosen}

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Learn from X of shape (n_samples, n_features), and from its labels y if the method uses them."""
        return self._fit(X, y, None, resume=self.warm_start and hasattr(self, "components_"), one_pass=False)

    def partial_fit(self, X: ArrayLike, y: ArrayLike | None = None, classes: ArrayLike | None = None) -> Self:
        """One pass over X, from the model as it stands. The first call needs `classes` if y lacks some.

        Each call counts as an epoch. Since no end is known, nothing decays, cools, stops or is fine-tuned.
        """
        return self._fit(X, y, classes, resume=hasattr(self, "components_"), one_pass=True)

    def _fit(self, X: Any, y: Any, classes: Any, *, resume: bool, one_pass: bool) -> Self:
        known = getattr(self, "classes_", None) if resume else None
        if classes is not None:
            classes = np.unique(self._labelled(classes)[0])
        if known is not None and classes is not None and not np.array_equal(classes, known):
            raise InputError(f"classes must be those of the first call: {known.tolist()!r:.200}.")
        x, labels, classes = self._validated(X, y, classes if known is None else known, reset=not resume)
        others = None
        if (labels < 0).any():
            x, labels, others = x[labels >= 0], labels[labels >= 0], x[labels < 0]
        elif hasattr(self, "unlabelled") and _looks_like_a_marker(classes, labels):
            message = "The label -1 is taken for a class. If it marks unlabelled rows, pass unlabelled=-1."
            warnings.warn(message, UserWarning, stacklevel=3)
        settings = self._settings(x, labels)
        goes_on = resume and hasattr(self, "_derived")  # from its own fit, and not from a run's
        if not goes_on:
            self._derived = self._derive(settings, x, labels, others) | {"seed": settings.seed}
            self._derived.pop("validation", None)
        derived = {
            name: value for name, value in self._derived.items() if name in settings_of(settings.method)
        }
        settings = settings.changed(derived | self._chosen(settings))
        _warn_of_range(x, settings)
        if one_pass:
            unplanned = {
                name: SETTINGS[name].default for name in settings.used() if SETTINGS[name].needs_an_end
            }
            settings = settings.changed(unplanned | {"epochs": 1, "validation": 0})
        done = getattr(self, "n_iter_", 0) * resume
        # A stream of batches may go on for more epochs than a run is allowed, and by then all is steady.
        start = min(done, MAX_EPOCHS - settings.epochs)
        settings = settings.changed({"epochs": start + settings.epochs})
        trainer = self._trainer(settings, make_task(x, labels, len(classes), settings, others))
        if resume:
            self._resume(trainer, start)
        if not one_pass and (advice := trainer.learner.advice(settings)):
            warnings.warn(advice, UserWarning, stacklevel=3)
        history = getattr(self, "history_", {}) if goes_on else {}
        with (
            progress_bar("Epochs", "epoch {:g} of {}")
            if self.verbose
            else nullcontext(lambda *_: None) as bar
        ):
            trainer.train(
                callbacks=[partial(_note, history, trainer, done - start), partial(trainer.report_to, bar)]
            )
        self.adopt(trainer, classes)
        self.history_, self.n_iter_ = history, round(trainer.epoch) + done - start
        if trainer.failure:
            message = f"Training stopped after {self.n_iter_} good epochs. {trainer.failure}"
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        elif not one_pass:
            self._warn_of_fit(trainer)
        return self

    def _trainer(self, settings: Settings, task: Task) -> Trainer:
        return Trainer(settings, task)

    def _warn_of_fit(self, trainer: Trainer) -> None:
        """Warn if the finished model is plainly no good."""

    def adopt(self, trainer: Trainer, classes: NDArray[Any]) -> Self:
        learner = trainer.learner
        assert isinstance(learner, ContrastiveLearner)
        slots, self._before_fine_tuning = learner.slots, None
        if (generative := learner.generative_model()) is not learner.model:
            tensors = generative.with_centre(None).tensors()
            slots, self._before_fine_tuning = {}, {name: to_array(t) for name, t in tensors.items()}
        centre = {} if learner.visible.centre is None else {"centre": learner.visible.centre}
        self._carried = trainer.random.state(), {name: to_array(t) for name, t in (slots | centre).items()}
        self.n_iter_ = round(trainer.epoch)
        return super().adopt(trainer, classes)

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


def _note(history: dict[str, list[float]], trainer: Trainer, earlier: int) -> None:
    """Add an epoch, measured on the trainer's hundred probe rows."""
    model, (x, y) = trainer.learner.model, trainer.probe
    if trainer.failure or (rebuilt := model.reconstruct(x)) is None:
        return
    point = {"epoch": earlier + trainer.epoch, "reconstruction_error": float((rebuilt - x).square().mean())}
    point |= {"accuracy": 1 - error_rate(model, x, y)} if isinstance(model, Classifier) else {}
    for name, value in (point | norms(model)).items():
        history.setdefault(name, []).append(value)
