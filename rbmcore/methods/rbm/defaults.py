"""The plain RBM's settings that follow from the data."""

import math
from typing import Any

from rbmcore.data.dataset import Dataset
from rbmcore.training.data_defaults import (
    is_photographs,
    leading_variance,
    most_whitened,
    principal_variances,
    rounded,
    rows_that_train,
    variance_left,
)

STRONG_VARIANCE = 0.45
"""Independent Bernoulli units vary by up to 0.25 in any direction. Whitening far below that gains nothing."""
SHORT_FIT = 1600
"""Up to this many updates, persistent chains take their highest rate. A higher one leaves spurious modes."""
AVERAGED = 0.3
"""The last share of a fit with persistent chains, in which the rate falls and the weights are averaged."""


def _spread_weights(n_features: int) -> float:
    """Starting weights that keep the distances between standardised rows.

    Near-zero weights grow along the leading principal components first, and 1-NN loses the others.
    """
    return rounded(2 / math.sqrt(n_features))


def own_data_defaults(data: Dataset, schedule: dict[str, Any]) -> dict[str, Any]:
    gaussian, is_table = data.visible == "gaussian", data.image_shape is None
    rate = 0.003 if gaussian else 0.015 if is_table else 0.05
    if schedule["whiten"] and is_photographs(data):
        rate = min(rate, 0.03 / leading_variance(data.x_train, schedule["whiten"]))
    elif schedule["whiten"] and not gaussian:
        rate *= 2
    return {
        "learning_rate": rounded(rate),
        "init_std": _spread_weights(data.n_features) if gaussian or is_table or schedule["whiten"] else 0.02,
        "centre": True,
    }


def paper_defaults(data: Dataset) -> dict[str, Any]:
    """Xie's optimiser for MNIST. Xie has no Gaussian units, whose rate must follow the data."""
    gaussian = data.visible == "gaussian"
    rate = min(0.003, 0.3 / leading_variance(data.x_train, centred=False)) if gaussian else 0.05
    return {"learning_rate": rounded(rate), "cd_steps": 3, "init_std": 0.01}


def pcd_data_defaults(data: Dataset, settings: Any, whiten: int | None) -> dict[str, Any]:
    """A whitened and averaged update for Bernoulli units, at a rate that is lower the longer the fit.

    A short fit needs large steps to get anywhere. In a long one they outrun the chains, which then stop
    following the model. Small batches and many units call for smaller steps too.
    """
    variances, (_, n_rows) = principal_variances(data.x_train), rows_that_train(data, settings.used())
    if whiten is None:
        whiten = min(most_whitened(data, n_rows), int((variances > STRONG_VARIANCE).sum()))
    if not whiten:
        return {}
    left = max(variance_left(variances, whiten), STRONG_VARIANCE)
    stable = min(0.5, 0.3 / left) * math.sqrt(min(settings.batch_size / 100, 1))
    stable *= (500 / settings.n_hidden) ** (1 / 2 if settings.n_hidden > 500 else 1 / 4)
    updates = settings.epochs * math.ceil(n_rows / settings.batch_size)
    calm = math.sqrt(SHORT_FIT / updates)
    return {
        "whiten": whiten,
        "learning_rate": rounded(stable * min(calm, 1)),
        "rate_decay": AVERAGED,
        "averaging": AVERAGED,
        "weight_decay": 5e-5,
        "init_std": rounded(min(1.4 / math.sqrt(data.n_features), 0.1)),
    }
