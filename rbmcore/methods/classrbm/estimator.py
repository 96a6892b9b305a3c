"""The classification RBM as a scikit-learn classifier and transformer."""

from dataclasses import dataclass
from typing import Any, Self

from numpy.typing import NDArray
from torch import Tensor

from rbmcore.estimators.base import to_array
from rbmcore.estimators.boltzmann import BoltzmannClassifier
from rbmcore.estimators.docstrings import documented
from rbmcore.estimators.scaling import Units
from rbmcore.methods.rbm.estimator import RBM
from rbmcore.models.classrbm import ClassRBMModel
from rbmcore.training.presets import method_defaults
from rbmcore.training.split import as_tensor
from rbmcore.training.trainer import Trainer

_DEFAULT = method_defaults("classrbm")


@documented()
@dataclass(repr=False, eq=False, kw_only=True)
class ClassRBM(BoltzmannClassifier, RBM):
    """The classification RBM (Larochelle and Bengio): one hidden layer that sees the row and its label.

    Attributes
    ----------
    class_weights_ : (n_classes, n_hidden)
    intercept_class_ : (n_classes,)
    classes_ : (n_classes,)
    calibration_ : the temperature that `predict_proba` divides the class scores by
    And those of `RBM`.

    Examples
    --------
    >>> from rbmcore import ClassRBM, load_dataset
    >>> data = load_dataset("digits")
    >>> ClassRBM(50, random_state=0).fit(data.x_train, data.y_train).score(data.x_test, data.y_test) > 0.9
    True
    """

    objective: str = _DEFAULT.objective
    generative_weight: float | None = None
    balance_classes: bool = _DEFAULT.balance_classes
    unlabelled: Any = None
    full_supervised_step: bool = _DEFAULT.full_supervised_step
    unlabelled_after: float = _DEFAULT.unlabelled_after

    def _method(self) -> str:
        return "classrbm"

    def adopt(self, trainer: Trainer, classes: NDArray[Any], units: Units) -> Self:
        tensors = trainer.learner.model.tensors()
        self.class_weights_, self.intercept_class_ = (
            to_array(tensors["class_weights"]),
            to_array(tensors["class_bias"]),
        )
        return super().adopt(trainer, classes, units)

    def _model(self, like: Tensor) -> ClassRBMModel:  # type: ignore[override]
        own = (as_tensor(array).to(like) for array in (self.class_weights_, self.intercept_class_))
        return ClassRBMModel(*self._layers(like), *own)
