"""Supervised Restricted Boltzmann Machines: the core of RBM Lab."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rbmcore import plot
    from rbmcore.data.catalogue import load_dataset
    from rbmcore.estimators.saved import load_run
    from rbmcore.methods.classrbm.estimator import ClassRBM
    from rbmcore.methods.hybrid.estimator import HybridRBM
    from rbmcore.methods.linear.estimator import FDA, MFA
    from rbmcore.methods.mfa_hybrid.estimator import MFAHybridRBM
    from rbmcore.methods.rbm.estimator import RBM
    from rbmcore.methods.subspace.estimator import SubspaceRBM
    from rbmcore.store.trained_model import load_model

__all__ = [
    "FDA",
    "MFA",
    "RBM",
    "ClassRBM",
    "HybridRBM",
    "MFAHybridRBM",
    "SubspaceRBM",
    "load_dataset",
    "load_model",
    "load_run",
    "plot",
]

# Imported on first use: torch takes seconds to load, and `rbmcore --help` does not need it.
_HOMES = {
    "RBM": "rbmcore.methods.rbm.estimator",
    "SubspaceRBM": "rbmcore.methods.subspace.estimator",
    "HybridRBM": "rbmcore.methods.hybrid.estimator",
    "MFAHybridRBM": "rbmcore.methods.mfa_hybrid.estimator",
    "ClassRBM": "rbmcore.methods.classrbm.estimator",
    "FDA": "rbmcore.methods.linear.estimator",
    "MFA": "rbmcore.methods.linear.estimator",
    "load_dataset": "rbmcore.data.catalogue",
    "load_model": "rbmcore.store.trained_model",
    "load_run": "rbmcore.estimators.saved",
}


def __getattr__(name: str) -> Any:
    if name == "plot":
        return import_module("rbmcore.plot")
    if name not in _HOMES:
        raise AttributeError(f"module 'rbmcore' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
