"""What a fitted Boltzmann estimator can do, and what a classifier can besides."""

import warnings
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import torch
from numpy.random import RandomState
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils import check_array, check_consistent_length
from sklearn.utils.validation import check_is_fitted
from torch import Tensor

from rbmcore.errors import InputError
from rbmcore.estimators.base import FLOATS, to_array
from rbmcore.estimators.fitting import ContrastiveEstimator
from rbmcore.estimators.labels import check_minus_one, without_marker
from rbmcore.estimators.scaling import Units, log_jacobian, typical_size
from rbmcore.estimators.settings import as_seed
from rbmcore.models import ais, sampling
from rbmcore.models.base import BoltzmannModel, Classifier
from rbmcore.models.likelihood import pseudo_likelihood
from rbmcore.models.random_streams import RandomStreams
from rbmcore.models.visible import Visible
from rbmcore.training.calibration import calibrate
from rbmcore.training.scoring import in_blocks, predict
from rbmcore.training.split import as_tensor
from rbmcore.training.trainer import Trainer

FAR_FROM_UNIT, REMEMBERED_ROWS = 2.0, 1000
Seed = int | RandomState | None


class BoltzmannEstimator(ContrastiveEstimator):
    _is_bernoulli = True

    def adopt(self, trainer: Trainer, classes: NDArray[Any], units: Units) -> Self:
        assert isinstance(trainer.learner.model, BoltzmannModel)
        model = trainer.learner.model.with_centre(None)
        self.intercept_visible_ = to_array(model.visible.bias)
        self.intercept_hidden_ = to_array(model.hidden_biases())
        self._is_bernoulli = not model.visible.gaussian
        self._random = RandomStreams(trainer.settings.seed + 1)
        return super().adopt(trainer, classes, units)

    def _layers(self, like: Tensor) -> tuple[Visible, Tensor, Tensor]:
        """The visible layer, and the hidden units' filters and biases."""
        arrays = self.intercept_visible_, self.components_, self.intercept_hidden_
        bias, weights, hidden_bias = (as_tensor(array).to(like) for array in arrays)
        return Visible(bias, None, not self._is_bernoulli), weights, hidden_bias

    def _check_units(self, x: Any) -> None:
        super()._check_units(x)
        # New rows may stray from the range that a scaler was fitted on. Unscaled ones stray far.
        if self._is_bernoulli and self._scaling["kind"] == "none" and typical_size(x) > FAR_FROM_UNIT:
            raise InputError(
                f"The model was trained on values from 0 to 1, but these run from {x.min():.4g} to "
                f"{x.max():.4g}. Scale them as the training rows were."
            )

    def _log_jacobian(self) -> float:
        """Gaussian units give a density, which depends on the units of the rows."""
        return 0.0 if self._is_bernoulli else log_jacobian(self._scaling, self.components_.shape[1])

    def inverse_transform(self, X: ArrayLike) -> NDArray[Any]:
        """The mean rows that features from `transform` stand for: (n_samples, n_features)."""
        check_is_fitted(self, "components_")
        h = as_tensor(check_array(X, dtype=FLOATS))
        if h.shape[1] != len(self.components_):
            raise InputError(f"X has {h.shape[1]} columns, but the model has {len(self.components_)} units.")
        return self._unscaled(in_blocks(self._model(h).invert, h))

    def free_energy(self, X: ArrayLike) -> NDArray[Any]:
        """−log of each row's unnormalised probability, with any label summed out. Lower is likelier."""
        return self._apply(lambda model, x: model.marginal_free_energy(x), X, generative=True).numpy()

    def score_samples(self, X: ArrayLike) -> NDArray[Any]:
        """Each row's pseudo-likelihood in nats: the sum over its features of log P(feature | the others).

        Bernoulli units see each value rounded to 0 or 1. `BernoulliRBM` estimates the same sum from one
        random feature a row.
        """
        return self._apply(pseudo_likelihood, X, generative=True).numpy() + self._log_jacobian()

    def log_likelihood(
        self,
        X: ArrayLike,
        *,
        steps: int | Sequence[int] = ais.UNTIL_RELIABLE,
        chains: int = ais.CHAINS,
        random_state: Seed = 0,
    ) -> ais.LogLikelihood:
        """The rows' log-likelihood by annealed importance sampling: `.mean` in nats a row, and `.interval`.

        Several numbers of `steps` are tried in turn until the estimate is reliable. It warns if none is.
        """
        x = self._rows(X)
        model, seed = self._generative_model(x[:1]), as_seed(random_state)
        if hasattr(self, "_carried") and (centre := self._carried[1].get("centre")) is not None:
            model = model.with_centre(as_tensor(centre).to(x[:1]))  # the chains start there
        found = ais.log_likelihood(model, x, chains=chains, steps=steps, seed=seed)
        for warning in found.warnings:
            warnings.warn(warning, UserWarning, stacklevel=2)
        return found.shifted(self._log_jacobian())

    def sample(
        self,
        n: int = 1,
        y: Any = None,
        *,
        sweeps: int = sampling.SWEEPS,
        free_chain: bool = False,
        random_state: Seed = None,
    ) -> NDArray[Any]:
        """`n` new rows, as the means of Gibbs chains that start from noise: (n, n_features).

        A classifier draws the class `y`, or a class for each row; by default all its classes in turn.
        The model must have been trained with `sampler="pcd"`. Other models' chains fade to blanks and blots,
        which `free_chain=True` shows.
        """
        check_is_fitted(self, "components_")
        if not free_chain and (cause := sampling.why_it_cannot_draw(getattr(self, "settings_", {}))):
            raise InputError(f"{cause} To see where its chains drift, pass free_chain=True.")
        if n < 1 or sweeps < 1:
            raise InputError(f"n and sweeps must be 1 at least, not {n} and {sweeps}.")
        model, labels = self._generative_model(torch.zeros(0)), None
        if isinstance(model, Classifier):
            labels = sampling.class_numbers(self.classes_.tolist(), y, n)
        elif y is not None:
            raise InputError(f"{type(self).__name__} has no labels to draw from. Leave y out.")
        assert isinstance(model, BoltzmannModel)
        return self._unscaled(sampling.sample(model, n, labels, self._streams(random_state), sweeps))

    def _streams(self, seed: Seed = None) -> RandomStreams:
        """New streams from a seed, or else the estimator's own, which move on with each use."""
        self._random = getattr(self, "_random", None) or RandomStreams(0)
        return self._random if seed is None else RandomStreams(as_seed(seed))

    def gibbs(self, X: ArrayLike) -> NDArray[Any]:
        """The rows after one Gibbs sweep. A model with labels draws one for each row first."""
        random = self._streams()

        def sweep(model: BoltzmannModel, x: Tensor) -> Tensor:
            y = (
                random.categorical("y", model.class_probabilities(x))
                if isinstance(model, Classifier)
                else None
            )
            return model.visible.sample(model.sweep(x, y, random), random).to(x)

        return self._unscaled(self._apply(sweep, X, generative=True))


class BoltzmannClassifier(ClassifierMixin, BoltzmannEstimator):
    _needs_labels = True

    def adopt(self, trainer: Trainer, classes: NDArray[Any], units: Units) -> Self:
        self.calibration_ = calibrate(trainer.learner.model, trainer.task, trainer.settings)
        return super().adopt(trainer, classes, units)

    def partial_fit(self, X: ArrayLike, y: ArrayLike | None = None, classes: ArrayLike | None = None) -> Self:
        """One pass over X, from the model as it stands. The first call needs `classes` if y lacks some.

        Each call counts as an epoch. Since no end is known, nothing decays, cools, stops or is fine-tuned.
        """
        before = getattr(self, "calibration_", None)
        super().partial_fit(X, y, classes)
        if before is not None:  # a small batch says little, so it moves the calibration little
            share = min(len(np.asarray(y)) / REMEMBERED_ROWS, 1)
            self.calibration_ = before ** (1 - share) * self.calibration_**share
        return self

    def predict_log_proba(self, X: ArrayLike) -> NDArray[Any]:
        """Calibrated log P(y | x): (n_samples, n_classes), in the order of `classes_`."""
        scores = self._apply(lambda model, x: model.class_scores(x), X)
        return (scores.double() / self.calibration_).log_softmax(1).numpy()

    def predict_proba(self, X: ArrayLike) -> NDArray[Any]:
        """Calibrated P(y | x): (n_samples, n_classes), in the order of `classes_`."""
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The most probable class of each row."""
        best = self._apply(predict, X).numpy()
        return self.classes_[best]

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The accuracy on the rows that have a label."""
        targets, has_label = without_marker(y, self._marker)
        predicted = self.predict(X)
        check_minus_one({*self.classes_.tolist(), *np.ravel(targets).tolist()}, self._marker)
        if has_label is not None:
            check_consistent_length(predicted, has_label, sample_weight)
            predicted = predicted[has_label]
            sample_weight = None if sample_weight is None else np.asarray(sample_weight)[has_label]
        return float(accuracy_score(targets, predicted, sample_weight=sample_weight))
