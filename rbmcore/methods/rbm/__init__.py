"""The plain RBM."""

import math
from typing import Any

from rbmcore.data.dataset import Dataset
from rbmcore.training.data_defaults import rounded
from rbmcore.training.declarations import Method
from rbmcore.training.shared_settings import CONTRASTIVE, N_HIDDEN


def _spread_weights(n_features: int) -> float:
    """Starting weights that keep the distances between standardised rows.

    Near-zero weights grow along the leading principal components first, and 1-NN loses the others.
    """
    return rounded(2 / math.sqrt(n_features))


def own_data_defaults(data: Dataset, schedule: dict[str, Any]) -> dict[str, Any]:
    gaussian, is_table = data.visible == "gaussian", data.image_shape is None
    return {
        "learning_rate": 0.003 if gaussian else 0.015 if is_table else 0.05,
        "init_std": _spread_weights(data.n_features) if gaussian or is_table else 0.02,
        "centre": True,
    }


PLAIN = Method(
    "rbm",
    "Plain RBM",
    "Learns to generate the data, and never sees a label.",
    f"{__name__}.learner:RBMLearner",
    f"{__name__}.estimator:RBM",
    (N_HIDDEN, *CONTRASTIVE),
    own_data_defaults=own_data_defaults,
    pcd_defaults={
        "learning_rate": 0.2,
        "rate_decay": 1,
        "momentum": 0,
        "weight_decay": 0,
        "centre": True,
        "centre_hidden": True,
    },
    shared_prefix=lambda settings: ("rbm", settings.epochs),
)
METHODS = [PLAIN]
