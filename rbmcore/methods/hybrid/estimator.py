"""Luo's hybrid RBM as a scikit-learn classifier and transformer."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor

from rbmcore.errors import InputError
from rbmcore.estimators.base import to_array
from rbmcore.estimators.boltzmann import BoltzmannClassifier
from rbmcore.estimators.docstrings import documented
from rbmcore.estimators.scaling import Units
from rbmcore.models import sampling, swap
from rbmcore.models.hybrid import HybridModel
from rbmcore.training.presets import method_defaults
from rbmcore.training.scoring import BLOCK
from rbmcore.training.split import as_tensor
from rbmcore.training.trainer import Trainer

_DEFAULT = method_defaults("hybrid")


@documented(
    validation="None, or a share from 0 to 0.9\nThe rows held out to choose the best fine-tuning epoch."
    " None is 0.2 when there is fine-tuning and no `X_val`, and otherwise none."
)
@dataclass(repr=False, eq=False)
class HybridRBM(BoltzmannClassifier):
    """The hybrid third-order RBM (Luo et al.).

    The derived settings use the discriminative term, which is not in the paper. `alpha=0` leaves it out.

    Attributes
    ----------
    components_ : (n_classes * n_relevant + n_irrelevant, n_features) the relevant units class by class,
        then the irrelevant
    intercept_hidden_ : (n_classes * n_relevant + n_irrelevant,)
    intercept_visible_ : (n_features,)
    intercept_class_ : (n_classes,) or None
    classes_ : (n_classes,)
    calibration_ : the temperature that `predict_proba` divides the class scores by
    n_iter_ : the epochs done
    history_ : dict of lists, a value an epoch, measured on `X_val` or else on a hundred training rows
    settings_ : dict of the settings that were used
    scaling_ : dict of the `kind`, `offset` and `scale` by which the model sees (X - offset) / scale
    image_shape_ : (height, width) if the rows look like square images, and otherwise None

    Examples
    --------
    >>> from rbmcore import HybridRBM, load_dataset
    >>> data = load_dataset("digits")
    >>> HybridRBM(5, 10, epochs=20).fit(data.x_train, data.y_train).predict_proba(data.x_test).shape
    (359, 10)
    """

    n_relevant: int | None = None
    n_irrelevant: int | None = None
    _: KW_ONLY
    temperature: float | None = None
    cooling: float | None = None
    epochs: int | None = None
    patience: int = _DEFAULT.patience
    batch_size: int | None = None
    learning_rate: float | None = None
    relevant_rate: float | None = None
    rate_decay: float | None = None
    sampler: str = _DEFAULT.sampler
    chains_per_class: int = _DEFAULT.chains_per_class
    cd_steps: int = _DEFAULT.cd_steps
    momentum: float | None = None
    initial_momentum: float = _DEFAULT.initial_momentum
    momentum_epochs: int = _DEFAULT.momentum_epochs
    weight_decay: float | None = None
    whiten: int | None = None
    visible: str | None = None
    sample_visible: bool | None = None
    sample_label: bool = _DEFAULT.sample_label
    alpha: float | None = None
    adversarial: float | None = None
    centre: bool | None = None
    centre_hidden: bool | None = None
    class_bias_rate: float | None = None
    init_std: float | None = None
    relevant_bias: float | None = None
    irrelevant_bias: float | None = None
    finetune_epochs: int = _DEFAULT.finetune_epochs
    finetune_keep: str = _DEFAULT.finetune_keep
    finetune_rate: float = _DEFAULT.finetune_rate
    finetune_temperature: float = _DEFAULT.finetune_temperature
    finetune_dropout: float = _DEFAULT.finetune_dropout
    finetune_adversarial: float = _DEFAULT.finetune_adversarial
    balance_classes: bool = _DEFAULT.balance_classes
    unlabelled: Any = None
    full_supervised_step: bool = _DEFAULT.full_supervised_step
    unlabelled_after: float = _DEFAULT.unlabelled_after
    validation: float | None = None
    device: str = _DEFAULT.device

    def _method(self) -> str:
        return "hybrid"

    def adopt(self, trainer: Trainer, classes: NDArray[Any], units: Units) -> Self:
        self._relevant = trainer.learner.model.unit_groups()["relevant"]
        bias = trainer.learner.model.tensors().get("class_bias")
        self.intercept_class_ = None if bias is None else to_array(bias)
        return super().adopt(trainer, classes, units)

    def _model(self, like: Tensor) -> HybridModel:
        visible, *layer = self._layers(like)
        weights, bias = (part[self._relevant].unflatten(0, (len(self.classes_), -1)) for part in layer)
        shared, shared_bias = (part[self._relevant.stop :] for part in layer)
        class_bias = None if self.intercept_class_ is None else as_tensor(self.intercept_class_).to(like)
        return HybridModel(visible, weights, bias, shared, shared_bias, class_bias)

    def swap_class(self, X: ArrayLike, y: Any) -> NDArray[Any]:
        """The rows redrawn as the class `y`, or as a class for each row: (n_samples, n_features).

        Only what the irrelevant units hold of a row is carried over. This is not in the papers.
        """
        x = self._rows(X)
        if y is None:
            raise InputError("y must be a class, or a class for each row.")
        model, labels = (
            self._generative_model(x[:1]),
            sampling.class_numbers(self.classes_.tolist(), y, len(x)),
        )
        blocks = (slice(start, start + BLOCK) for start in range(0, len(x), BLOCK))
        return self._unscaled(torch.cat([swap.swap_class(model, x[rows], labels[rows]) for rows in blocks]))

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[Any]:
        """Each unit's kind and class, such as `relevant_7_0` and `irrelevant_12`."""
        super().get_feature_names_out(input_features)  # for its checks
        return np.array(self._model(torch.zeros(0)).feature_names(self.classes_.tolist()), dtype=object)
