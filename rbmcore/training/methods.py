"""The methods. To add one, write its learner, name it in the settings it uses, and give it a line here."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from rbmcore.training.learners.base import Learner
from rbmcore.training.learners.hybrid import HybridLearner
from rbmcore.training.learners.linear import FDALearner, MFALearner, NeighbourLearner, PCALearner
from rbmcore.training.learners.rbm import RBMLearner, SubspaceLearner


@dataclass(frozen=True)
class Method:
    name: str
    title: str
    about: str
    learner: type[Learner]
    control: Mapping[str, Any] = field(default_factory=dict)
    """The settings that switch the paper's idea off, and so make the twin. Empty when there is no twin."""
    control_title: str = ""


def _subspace(name: str, title: str, about: str) -> Method:
    return Method(name, title, about, SubspaceLearner, {"lam": 0.0}, "λ = 0")


DEFAULT_METHOD = "hybrid"
METHODS = {
    method.name: method
    for method in (
        Method(
            "hybrid",
            "Hybrid RBM",
            "Each class has units of its own; shared units take what all classes have in common (Luo).",
            HybridLearner,
            {"n_irrelevant": 0},
            "no irrelevant units",
        ),
        Method("rbm", "Plain RBM", "Learns to generate the data, and never sees a label.", RBMLearner),
        _subspace("fda-rbm", "FDA-RBM", "Draws each class to its mean, and the means apart (Xie)."),
        _subspace("mfa-rbm", "MFA-RBM", "Draws neighbours of a class together, and rivals apart (Xie)."),
        _subspace("hkmfa-rbm", "hkMFA-RBM", "MFA-RBM in which closer pairs count for more (Xie)."),
        Method("nn", "1-NN on inputs", "No learning: each input is a feature.", NeighbourLearner),
        Method("pca", "PCA", "The directions in which the rows vary most, without labels.", PCALearner),
        Method("fda", "FDA", "The directions that set the class means furthest apart.", FDALearner),
        Method("mfa", "MFA", "The directions that keep neighbours close, and rivals apart.", MFALearner),
        Method("hkmfa", "hkMFA", "MFA in which closer pairs count for more.", MFALearner),
    )
}
