"""The scikit-learn estimators. Each fits with the one trainer, and keeps only numpy arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rbmcore.errors import InputError
from rbmcore.estimators.base import TrainedEstimator
from rbmcore.estimators.hybrid import HybridRBM
from rbmcore.estimators.linear import FDA, MFA
from rbmcore.estimators.rbm import RBM, SubspaceRBM
from rbmcore.training.settings import Settings
from rbmcore.training.trainer import Trainer

__all__ = ["FDA", "MFA", "RBM", "HybridRBM", "SubspaceRBM", "estimator_for", "fitted_estimator"]

_BY_METHOD: dict[str, tuple[type[TrainedEstimator], dict[str, Any]]] = {
    "rbm": (RBM, {}),
    "fda-rbm": (SubspaceRBM, {"criterion": "fda"}),
    "mfa-rbm": (SubspaceRBM, {"criterion": "mfa"}),
    "hkmfa-rbm": (SubspaceRBM, {"criterion": "hkmfa"}),
    "hybrid": (HybridRBM, {}),
    "fda": (FDA, {}),
    "mfa": (MFA, {}),
    "hkmfa": (MFA, {"heat_kernel": True}),
}


def estimator_for(settings: Settings) -> TrainedEstimator:
    """An unfitted estimator with these settings."""
    if settings.method not in _BY_METHOD:
        raise InputError(f"{settings.method} has no estimator here: scikit-learn has its own.")
    kind, fixed = _BY_METHOD[settings.method]
    estimator = kind(**fixed)
    values = settings.used() | {"random_state": settings.seed}
    return estimator.set_params(**{name: values[name] for name in estimator.get_params() if name in values})


def fitted_estimator(trainer: Trainer, classes: Sequence[Any]) -> TrainedEstimator:
    """A trainer's model as it stands, as a fitted estimator whose labels are `classes`."""
    return estimator_for(trainer.settings).adopt(trainer, np.asarray(classes))
