"""The plain RBM as a scikit-learn transformer."""

from dataclasses import KW_ONLY, dataclass

from torch import Tensor

from rbmcore.estimators.boltzmann import BoltzmannEstimator
from rbmcore.estimators.docstrings import documented
from rbmcore.models.rbm import RBMModel
from rbmcore.training.presets import method_defaults

_DEFAULT = method_defaults("rbm")


@documented()
@dataclass(repr=False, eq=False)
class RBM(BoltzmannEstimator):
    """A Restricted Boltzmann Machine trained by CD-k or persistent chains. It never sees a label.

    Attributes
    ----------
    components_ : (n_hidden, n_features) one row of weights a hidden unit
    intercept_hidden_ : (n_hidden,)
    intercept_visible_ : (n_features,)
    n_iter_ : the epochs done
    history_ : dict of lists, a value an epoch, measured on `X_val` or else on a hundred training rows
    settings_ : dict of the settings that were used
    scaling_ : dict of the `kind`, `offset` and `scale` by which the model sees (X - offset) / scale
    image_shape_ : (height, width) if the rows look like square images, and otherwise None

    Examples
    --------
    >>> from rbmcore import RBM, load_dataset
    >>> RBM(n_hidden=16, epochs=2).fit_transform(load_dataset("digits").x_train).shape
    (1438, 16)
    """

    n_hidden: int | None = None
    _: KW_ONLY
    epochs: int | None = None
    batch_size: int | None = None
    learning_rate: float | None = None
    sampler: str = _DEFAULT.sampler
    cd_steps: int = _DEFAULT.cd_steps
    momentum: float | None = None
    initial_momentum: float = _DEFAULT.initial_momentum
    momentum_epochs: int = _DEFAULT.momentum_epochs
    weight_decay: float | None = None
    rate_decay: float | None = None
    averaging: float | None = None
    whiten: int | None = None
    visible: str | None = None
    sample_visible: bool | None = None
    centre: bool | None = None
    centre_hidden: bool | None = None
    init_std: float | None = None
    device: str = _DEFAULT.device

    def _method(self) -> str:
        return "rbm"

    def _model(self, like: Tensor) -> RBMModel:
        return RBMModel(*self._layers(like))
