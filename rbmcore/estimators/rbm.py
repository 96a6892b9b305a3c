"""The plain and the subspace-regularised RBM as scikit-learn transformers."""

from dataclasses import KW_ONLY, dataclass

from numpy.random import RandomState
from sklearn.utils import Tags

from rbmcore.errors import InputError
from rbmcore.estimators.base import BoltzmannEstimator
from rbmcore.training.presets import method_defaults

_DEFAULT = method_defaults("mfa-rbm")
CRITERIA = ("fda", "mfa", "hkmfa")


@dataclass(repr=False, eq=False)
class RBM(BoltzmannEstimator):
    """A Restricted Boltzmann Machine trained by CD-k. docs/settings.md describes the parameters.

    `learning_rate` and `init_std`, left at None, suit the visible units and the number of features.

    Attributes
    ----------
    components_ : (n_hidden, n_features) one row of weights a hidden unit
    intercept_hidden_ : (n_hidden,)
    intercept_visible_ : (n_features,)
    n_iter_ : the epochs done

    Examples
    --------
    >>> from rbmcore import RBM, load_dataset
    >>> RBM(n_hidden=16, epochs=2).fit_transform(load_dataset("digits").x_train).shape
    (1438, 16)
    """

    n_hidden: int = _DEFAULT.n_hidden
    _: KW_ONLY
    epochs: int = _DEFAULT.epochs
    batch_size: int = _DEFAULT.batch_size
    learning_rate: float | None = None
    cd_steps: int = _DEFAULT.cd_steps
    momentum: float = _DEFAULT.momentum
    initial_momentum: float = _DEFAULT.initial_momentum
    momentum_epochs: int = _DEFAULT.momentum_epochs
    weight_decay: float = _DEFAULT.weight_decay
    rate_decay: float = _DEFAULT.rate_decay
    visible: str = _DEFAULT.visible
    sample_visible: bool = _DEFAULT.sample_visible
    centre: bool = _DEFAULT.centre
    init_std: float | None = None
    device: str = _DEFAULT.device
    random_state: int | RandomState | None = None

    def _method(self) -> str:
        return "rbm"


@dataclass(repr=False, eq=False, kw_only=True)
class SubspaceRBM(RBM):
    """An RBM whose features are also shaped by the labels, from epoch `dip` on (Xie et al.).

    `criterion` is "fda", "mfa" or "hkmfa". `lam=None` is a strength that suits it, since their scales differ
    a thousandfold. The other parameters and the attributes are those of `RBM`, with `classes_`.

    Examples
    --------
    >>> from rbmcore import SubspaceRBM, load_dataset
    >>> data = load_dataset("digits")
    >>> model = SubspaceRBM(criterion="mfa", n_hidden=16, dip=1, epochs=2).fit(data.x_train, data.y_train)
    >>> model.transform(data.x_test).shape
    (359, 16)
    """

    criterion: str = "mfa"
    lam: float | None = None
    dip: int = _DEFAULT.dip
    k1: int = _DEFAULT.k1
    k2: int = _DEFAULT.k2
    graph_space: str = _DEFAULT.graph_space

    def _method(self) -> str:
        if self.criterion not in CRITERIA:
            raise InputError(f"criterion must be {' or '.join(CRITERIA)}, not {self.criterion!r}.")
        return f"{self.criterion}-rbm"

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
