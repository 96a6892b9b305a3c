"""Xie's RBMs, regularised by FDA, MFA or heat-kernel MFA."""

from dataclasses import replace
from functools import partial
from typing import Any

from rbmcore.data.dataset import Dataset
from rbmcore.methods.rbm import PLAIN
from rbmcore.training.declarations import ESSENTIAL, MODEL, Method, Setting, Twin
from rbmcore.training.shared_settings import BALANCE_CLASSES, FULL_SUPERVISED_STEP, NEIGHBOURS

# fmt: off
LAM = Setting("lam", 0.5, "Regulariser strength",
        "How hard the labels pull each class's features together; 0 switches that off.",
        ESSENTIAL, (0, 100_000), symbol="λ", live=True)
DIP = Setting("dip", 30, "Plain epochs first",
        "The regulariser joins in once this many epochs are done.",
        ESSENTIAL, (0, 100_000), symbol="dip", live=True)
GRAPHS = (
    *NEIGHBOURS,
    Setting("graph_space", "input", "Graphs are built on",
            "Xie finds neighbours among inputs; hidden is not in the paper.",
            MODEL, choices=("input", "hidden"), live=True, off="input"),
)
# fmt: on


def _own_data_defaults(criterion: str, data: Dataset, schedule: dict[str, Any]) -> dict[str, Any]:
    # Xie's update divides the Fisher term by K twice.
    fisher_strength = (1.25 if data.visible == "gaussian" else 3) * schedule["batch_size"]
    own = {"lam": fisher_strength if criterion == "fda" else 1.0, "dip": schedule["epochs"] // 2}
    return PLAIN.own_data_defaults(data, schedule) | own | {"k1": 3, "k2": 20}


def _plain_epochs(settings: Any) -> tuple[str, int]:
    if settings.balance_classes:  # then the labels decide the batches from the start
        return "rbm", 0
    return "rbm", min(settings.dip, settings.epochs) if settings.lam else settings.epochs


def _method(criterion: str, title: str, about: str, graphs: tuple[Setting, ...], **defaults: Any) -> Method:
    return replace(
        PLAIN,
        name=f"{criterion}-rbm",
        title=title,
        about=about,
        learner_path=f"{__name__}.learner:SubspaceLearner",
        estimator_path=f"{__name__}.estimator:SubspaceRBM",
        settings=(LAM, DIP, *graphs, *PLAIN.settings, BALANCE_CLASSES, FULL_SUPERVISED_STEP),
        defaults=defaults | {"full_supervised_step": True},
        estimator_parameters={"criterion": criterion},
        own_data_defaults=partial(_own_data_defaults, criterion),
        pcd_data_defaults=lambda data, settings, whiten: {},  # λ is sized for the unwhitened rate
        twins={"plain-rbm": Twin("λ = 0", {"lam": 0.0})},
        criterion=criterion,
        after_shared_epochs={"lam": 0.0, "dip": 0, "k1": 1, "k2": 0, "graph_space": "input"},
        shared_prefix=_plain_epochs,
    )


METHODS = [
    _method("fda", "FDA-RBM", "Draws each class to its mean, and the means apart (Xie).", (), lam=500),
    _method("mfa", "MFA-RBM", "Draws neighbours of a class together, and rivals apart (Xie).", GRAPHS),
    _method("hkmfa", "hkMFA-RBM", "MFA-RBM in which closer pairs count for more (Xie).", GRAPHS),
]
