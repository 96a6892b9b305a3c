"""Our addition: Luo's hybrid RBM with Xie's MFA criterion, and a term that keeps the class out of g."""

from dataclasses import replace
from typing import Any

from rbmcore.data.dataset import Dataset
from rbmcore.methods.hybrid import HYBRID
from rbmcore.methods.subspace import DIP, LAM
from rbmcore.training.declarations import ESSENTIAL, Setting, Twin
from rbmcore.training.shared_settings import NEIGHBOURS

# fmt: off
MU = Setting("mu", 0.0, "Class removal",
        "Not in the papers: how hard the class is pushed out of the irrelevant units.",
        ESSENTIAL, (0, 100_000), symbol="μ", live=True, off=0)
# fmt: on
CRITERIA = {"lam": 0.1, "mu": 30, "dip": 20, "k1": 3, "k2": 20}


def _own_data_defaults(data: Dataset, schedule: dict[str, Any]) -> dict[str, Any]:
    """The hybrid's. λ grows with the discriminative term that it works beside.

    μ is larger on a standardised table, whose learning rate is a fifth of that on other data.
    """
    hybrid = HYBRID.own_data_defaults(data, schedule)
    is_standardised = data.image_shape is None and data.visible == "gaussian"
    return hybrid | {
        "lam": max(hybrid["alpha"] / 200, CRITERIA["lam"]),
        "mu": CRITERIA["mu"] * (5 if is_standardised else 1),
        "dip": (schedule | hybrid)["epochs"] // 3,
    }


def _hybrid_epochs(settings: Any) -> tuple[str, int]:
    if settings.patience:  # the stopping rule waits for dip, and the hybrid's does not
        return "hybrid", 0
    return "hybrid", min(settings.dip, settings.epochs) if settings.lam or settings.mu else settings.epochs


METHODS = [
    replace(
        HYBRID,
        name="mfa-hybrid",
        title="MFA hybrid RBM",
        about="Our addition: Luo's hybrid, with Xie's criteria to keep the class in the relevant units only.",
        learner_path=f"{__name__}.learner:MFAHybridLearner",
        estimator_path=f"{__name__}.estimator:MFAHybridRBM",
        settings=(LAM, MU, DIP, *NEIGHBOURS, *HYBRID.settings),
        defaults={**HYBRID.defaults, **CRITERIA},
        extends=HYBRID.name,
        own_data_defaults=_own_data_defaults,
        paper_defaults=None,
        twins={**HYBRID.twins, "plain-hybrid": Twin("plain hybrid", {"lam": 0.0, "mu": 0.0})},
        off={"lam": 0},
        criterion="mfa",
        after_shared_epochs={"lam": 0.0, "mu": 0.0, "dip": 0, "k1": 1, "k2": 0},
        shared_prefix=_hybrid_epochs,
    )
]
