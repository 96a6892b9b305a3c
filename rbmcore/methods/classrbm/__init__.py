"""Larochelle and Bengio's classification RBM (2008), the closest rival in Luo's Table 1."""

import math
from typing import Any

from rbmcore.data.dataset import Dataset, Rows
from rbmcore.training.data_defaults import leading_variance, rounded
from rbmcore.training.declarations import ESSENTIAL, Method, Setting, Twin
from rbmcore.training.shared_settings import (
    BALANCE_CLASSES,
    CONTRASTIVE,
    FULL_SUPERVISED_STEP,
    N_HIDDEN,
    UNLABELLED_AFTER,
)

# fmt: off
SETTINGS = (
    N_HIDDEN,
    Setting("objective", "hybrid", "Objective",
            "Generative raises P(x, y), discriminative raises P(y|x), and hybrid raises both.",
            ESSENTIAL, choices=("generative", "discriminative", "hybrid"), live=True),
    Setting("generative_weight", 0.1, "Generative weight",
            "How much P(x, y) counts beside P(y|x) in the hybrid objective.",
            ESSENTIAL, (0, 100), live=True),
    *CONTRASTIVE,
    BALANCE_CLASSES,
    UNLABELLED_AFTER,
    FULL_SUPERVISED_STEP,
)
# fmt: on
DEFAULTS = {
    "learning_rate": 0.2,
    "rate_decay": 0.5,
    "centre": True,
    "init_std": 0.03,
    "weight_decay": 0.0001,
    "full_supervised_step": True,
}


def _suited_to(x: Rows, whiten: int) -> dict[str, Any]:
    """A rate that is stable along the rows' leading direction, and weights that tell them apart at once."""
    return {
        "learning_rate": rounded((0.08 if whiten else 0.3) / leading_variance(x, whiten)),
        "init_std": rounded(1 / math.sqrt(x.shape[1])),
    }


def _own_data_defaults(data: Dataset, schedule: dict[str, Any]) -> dict[str, Any]:
    if data.image_shape is None:
        return _suited_to(data.x_train, schedule["whiten"]) | {"n_hidden": 50}
    return _suited_to(data.x_train, schedule["whiten"]) if data.visible == "gaussian" else {}


METHODS = [
    Method(
        "classrbm",
        "Classification RBM",
        "One hidden layer sees both the row and its label (Larochelle and Bengio).",
        f"{__name__}.learner:ClassRBMLearner",
        f"{__name__}.estimator:ClassRBM",
        SETTINGS,
        DEFAULTS,
        own_data_defaults=_own_data_defaults,
        pcd_defaults={"generative_weight": 1, "momentum": 0, "rate_decay": 1, "centre_hidden": True},
        twins={"discriminative": Twin("no generative term", {"objective": "discriminative"})},
    )
]
