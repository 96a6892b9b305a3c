"""Runs that differ only from `dip` on share the epochs before it: their stem."""

from dataclasses import replace
from typing import Any

from rbmcore.training.settings import ONE_LAYER, SUBSPACE, Settings
from rbmcore.training.trainer import State

AFTER_DIP: dict[str, Any] = {"lam": 0.0, "dip": 0, "k1": 1, "k2": 0, "graph_space": "input"}
"""The settings that nothing reads before dip, at values that leave a plain RBM."""


def shared_start(settings: Settings) -> tuple[Settings, int]:
    """The plain run that a regularised one is identical to at first, and for how many epochs."""
    if settings.method not in SUBSPACE:
        return settings, 0
    epochs = min(settings.dip, settings.epochs) if settings.lam else settings.epochs
    return replace(settings, **AFTER_DIP), epochs


def stem_of(settings: Settings) -> tuple[Settings | None, int]:
    """The same across methods and lengths, as a key: runs with equal keys train alike for those epochs."""
    if settings.method not in ONE_LAYER:
        return None, 0
    key = replace(settings, method="rbm", **AFTER_DIP)
    epochs = shared_start(settings)[1] if settings.method in SUBSPACE else settings.epochs
    return key if key.rate_decay else replace(key, epochs=1), epochs  # only a decaying rate looks ahead


def grafted(stem: State, settings: Settings) -> State:
    """A stem's state, as if a run with `settings` had trained that far itself."""
    own = dict(vars(settings))
    return State(stem.record | {"initial_settings": own, "settings": own}, stem.tensors)
