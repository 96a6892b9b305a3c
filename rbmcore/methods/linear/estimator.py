"""Xie's linear baselines as scikit-learn transformers."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

from numpy.typing import NDArray
from torch import Tensor

from rbmcore.errors import InputError
from rbmcore.estimators.base import TrainedEstimator, to_array
from rbmcore.estimators.docstrings import documented
from rbmcore.estimators.scaling import Units
from rbmcore.models.projections import IdentityModel, ProjectionModel
from rbmcore.training.presets import method_defaults
from rbmcore.training.split import as_tensor
from rbmcore.training.trainer import Trainer

_DEFAULT = method_defaults("mfa")
N_COMPONENTS = "None or int\nHow many directions to keep. None is 50, or every feature if there are fewer."


@dataclass(repr=False, eq=False)
class Projection(TrainedEstimator):
    n_components: int | None = None
    _: KW_ONLY
    reg: float = _DEFAULT.reg
    unlabelled: Any = None

    _needs_labels = True

    def adopt(self, trainer: Trainer, classes: NDArray[Any], units: Units) -> Self:
        self.mean_ = to_array(trainer.learner.state()["mean"])
        return super().adopt(trainer, classes, units)

    def _model(self, like: Tensor) -> ProjectionModel:
        return ProjectionModel(as_tensor(self.components_).to(like), as_tensor(self.mean_).to(like))


class Identity(TrainedEstimator):
    """What `load_run` gives for the method `nn`: its features are its inputs."""

    def _method(self) -> str:
        return "nn"

    def _model(self, like: Tensor) -> IdentityModel:
        return IdentityModel(like.new_ones(self.n_features_in_))


class PCA(Projection):
    """What `load_run` gives for the method `pca`. For new work, scikit-learn's own is more complete."""

    _needs_labels = False

    def _method(self) -> str:
        return "pca"


@documented(n_components=N_COMPONENTS)
class FDA(Projection):
    """Fisher's discriminant analysis with a ridge `reg`, which can go on past n_classes - 1 directions.

    Attributes
    ----------
    components_ : (n_components, n_features) unit directions, best first
    mean_ : (n_features,)
    scaling_ : dict of the `kind`, `offset` and `scale` by which the model sees (X - offset) / scale
    classes_ : (n_classes,)

    Examples
    --------
    >>> from rbmcore import FDA, load_dataset
    >>> data = load_dataset("digits")
    >>> FDA(20, reg=10).fit(data.x_train, data.y_train).transform(data.x_test).shape
    (359, 20)
    """

    def _method(self) -> str:
        return "fda"


@documented(n_components=N_COMPONENTS, heat_kernel="bool\nWhether closer pairs count for more: hkMFA.")
@dataclass(repr=False, eq=False, kw_only=True)
class MFA(Projection):
    """Marginal Fisher analysis, with graphs on all rows.

    Attributes
    ----------
    Those of `FDA`.

    Examples
    --------
    >>> from rbmcore import MFA, load_dataset
    >>> data = load_dataset("digits")
    >>> MFA(20, k1=10, k2=0).fit(data.x_train, data.y_train).transform(data.x_test).shape
    (359, 20)
    """

    k1: int = _DEFAULT.k1
    k2: int = _DEFAULT.k2
    heat_kernel: bool = False

    def _method(self) -> str:
        if self.heat_kernel not in (True, False):
            raise InputError(f"heat_kernel must be True or False, not {self.heat_kernel!r}.")
        return "hkmfa" if self.heat_kernel else "mfa"
