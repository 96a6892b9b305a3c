"""Luo's hybrid RBM as a scikit-learn classifier and transformer."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor

from rbmcore.estimators.base import to_array
from rbmcore.estimators.boltzmann import BoltzmannClassifier
from rbmcore.estimators.docstrings import documented
from rbmcore.models.hybrid import HybridModel
from rbmcore.training.presets import method_defaults
from rbmcore.training.settings import Settings
from rbmcore.training.split import as_tensor
from rbmcore.training.trainer import Trainer

_DEFAULT = method_defaults("hybrid")


@documented(
    validation="None, or a share from 0 to 0.9\nThe rows held out to choose the best fine-tuning epoch."
    " None is 0.2 when there is fine-tuning, and otherwise none."
)
@dataclass(repr=False, eq=False)
class HybridRBM(BoltzmannClassifier):
    """The hybrid third-order RBM (Luo et al.).

    With Gaussian units, `alpha=None` switches on the discriminative term, which is not in the paper.

    Attributes
    ----------
    components_ : (n_classes * n_relevant + n_irrelevant, n_features) the relevant units class by class,
        then the irrelevant
    intercept_hidden_ : (n_classes * n_relevant + n_irrelevant,)
    intercept_visible_ : (n_features,)
    intercept_class_ : (n_classes,) or None
    classes_ : (n_classes,)
    n_iter_ : the epochs done
    history_ : dict of lists, a value an epoch, measured on a hundred training rows
    settings_ : dict of the settings that were used

    Examples
    --------
    >>> from rbmcore import HybridRBM, load_dataset
    >>> data = load_dataset("digits")
    >>> HybridRBM(5, 10, epochs=20).fit(data.x_train, data.y_train).predict_proba(data.x_test).shape
    (359, 10)
    """

    n_relevant: int = _DEFAULT.n_relevant
    n_irrelevant: int = _DEFAULT.n_irrelevant
    _: KW_ONLY
    temperature: float | None = None
    cooling: float = _DEFAULT.cooling
    epochs: int = _DEFAULT.epochs
    patience: int = _DEFAULT.patience
    batch_size: int = _DEFAULT.batch_size
    learning_rate: float | None = None
    relevant_rate: float = _DEFAULT.relevant_rate
    rate_decay: float = _DEFAULT.rate_decay
    sampler: str = _DEFAULT.sampler
    chains_per_class: int = _DEFAULT.chains_per_class
    cd_steps: int = _DEFAULT.cd_steps
    momentum: float = _DEFAULT.momentum
    initial_momentum: float = _DEFAULT.initial_momentum
    momentum_epochs: int = _DEFAULT.momentum_epochs
    weight_decay: float = _DEFAULT.weight_decay
    visible: str = _DEFAULT.visible
    sample_visible: bool = _DEFAULT.sample_visible
    sample_label: bool = _DEFAULT.sample_label
    alpha: float | None = None
    centre: bool = _DEFAULT.centre
    centre_hidden: bool = _DEFAULT.centre_hidden
    class_bias_rate: float = _DEFAULT.class_bias_rate
    init_std: float | None = None
    relevant_bias: float = _DEFAULT.relevant_bias
    irrelevant_bias: float = _DEFAULT.irrelevant_bias
    finetune_epochs: int = _DEFAULT.finetune_epochs
    finetune_rate: float = _DEFAULT.finetune_rate
    finetune_temperature: float = _DEFAULT.finetune_temperature
    finetune_dropout: float = _DEFAULT.finetune_dropout
    finetune_adversarial: float = _DEFAULT.finetune_adversarial
    balance_classes: bool = _DEFAULT.balance_classes
    unlabelled: Any = None
    unlabelled_after: float = _DEFAULT.unlabelled_after
    validation: float | None = None
    device: str = _DEFAULT.device

    def _method(self) -> str:
        return "hybrid"

    def _settings(self, x: Any, labels: NDArray[np.int64]) -> Settings:
        settings = super()._settings(x, labels)
        if self.validation is None and settings.finetune_epochs:
            return settings.changed({"validation": _DEFAULT.validation})
        return settings

    def adopt(self, trainer: Trainer, classes: NDArray[Any]) -> Self:
        self._relevant = trainer.learner.model.unit_groups()["relevant"]
        bias = trainer.learner.model.tensors().get("class_bias")
        self.intercept_class_ = None if bias is None else to_array(bias)
        return super().adopt(trainer, classes)

    def _model(self, like: Tensor) -> HybridModel:
        visible, *layer = self._layers(like)
        weights, bias = (part[self._relevant].unflatten(0, (len(self.classes_), -1)) for part in layer)
        shared, shared_bias = (part[self._relevant.stop :] for part in layer)
        class_bias = None if self.intercept_class_ is None else as_tensor(self.intercept_class_).to(like)
        return HybridModel(visible, weights, bias, shared, shared_bias, class_bias)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[Any]:
        """Each unit's kind and class, such as `relevant_7_0` and `irrelevant_12`."""
        super().get_feature_names_out(input_features)  # for its checks
        return np.array(self._model(torch.zeros(0)).feature_names(self.classes_.tolist()), dtype=object)
