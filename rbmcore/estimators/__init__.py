"""What the scikit-learn estimators share. Each method's own estimator is in its folder."""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Any

import numpy as np

from rbmcore.estimators.base import TrainedEstimator
from rbmcore.estimators.scaling import UNSCALED, Units
from rbmcore.training.methods import METHODS
from rbmcore.training.settings import Settings
from rbmcore.training.trainer import Trainer


def estimator_for(settings: Settings) -> TrainedEstimator:
    """An unfitted estimator with these settings, for rows that are in the model's units."""
    method = METHODS[settings.method]
    estimator = resolve_name(method.estimator_path)(**method.estimator_parameters)
    values = settings.used() | {"random_state": settings.seed, "scaling": "none"}
    return estimator.set_params(**{name: values[name] for name in estimator.get_params() if name in values})


def fitted_estimator(
    trainer: Trainer, classes: Sequence[Any], image_shape: tuple[int, ...] | None = None
) -> TrainedEstimator:
    """A trainer's model as it stands, as a fitted estimator whose labels are `classes`."""
    units = Units(dict(UNSCALED), trainer.settings.visible, image_shape)
    return estimator_for(trainer.settings).adopt(trainer, np.asarray(classes), units)
