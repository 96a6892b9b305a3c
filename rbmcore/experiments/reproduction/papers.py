"""The experiments of both papers, by name."""

from collections.abc import Sequence

from rbmcore.errors import InputError
from rbmcore.experiments.reproduction import luo, xie
from rbmcore.experiments.reproduction.experiment import Experiment

EXPERIMENTS = {experiment.name: experiment for experiment in (*xie.EXPERIMENTS, *luo.EXPERIMENTS)}
CITATIONS = {
    "Xie": "Xie, Zhang, Zhang and Liu: Integrating Supervised Subspace Criteria with Restricted Boltzmann "
    "Machine for Feature Extraction.",
    "Luo": "Luo, Shen, Niu and Ullrich: Learning Class-relevant Features and Class-irrelevant Features via a "
    "Hybrid third-order RBM. AISTATS 2011.",
}


def find_experiments(names: Sequence[str]) -> list[Experiment]:
    """By an experiment's name or a paper's ("xie", "luo"). No name at all means every one."""
    found: dict[str, Experiment] = {}
    for name in names:
        matches = {key: one for key, one in EXPERIMENTS.items() if name.lower() in (key, one.paper.lower())}
        if not matches:
            raise InputError(
                f"There is no experiment {name!r}. Choose from xie, luo, {', '.join(EXPERIMENTS)}."
            )
        found |= matches
    return list((found or EXPERIMENTS).values())
