"""Scores that a large class cannot hide a small one in, and the warning that they are needed."""

import statistics
from collections.abc import Mapping
from typing import Any

import numpy as np

from rbmcore.data.dataset import Dataset
from rbmcore.training.settings import SETTINGS, Settings

LOPSIDED = 3
"""Classes are lopsided when the largest has this many times the rows of the smallest."""
REMEDY = "balance_classes"
MAX_RECALLS = 12


def _shown(name: str) -> str:
    return "".join(filter(str.isprintable, name))[:40]


def balanced_accuracy(recalls: Mapping[str, float]) -> float:
    return statistics.fmean(recalls.values())


def recall_facts(recalls: Mapping[str, Mapping[str, float]]) -> dict[str, Any]:
    """A run's final recalls and their means as JSON gives them: None for rows that were not scored."""
    facts: dict[str, Any] = {}
    for rows in ("test", "validation"):
        found = recalls.get(rows)
        facts |= {f"{rows}_balanced_accuracy": found and balanced_accuracy(found), f"{rows}_recall": found}
    return facts


def recalls_note(recalls: Mapping[str, float]) -> str:
    """Each class's recall or, of many classes, the lowest."""
    is_cut = len(recalls) > MAX_RECALLS
    names = sorted(recalls, key=recalls.__getitem__)[:MAX_RECALLS] if is_cut else recalls
    listed = ", ".join(f"{_shown(name)} at {100 * recalls[name]:.1f} %" for name in names)
    return f"{'lowest recalls' if is_cut else 'recall'} by class: {listed}"


def balance_note(rows: str, recalls: Mapping[str, float]) -> str:
    return f"Balanced {rows} accuracy {100 * balanced_accuracy(recalls):.1f} %; {recalls_note(recalls)}."


def is_lopsided(data: Dataset) -> bool:
    """For a user's own data. The papers' datasets are scored as the papers score them."""
    counts = np.bincount(data.y_train, minlength=data.n_classes)
    return data.is_own and bool(counts.max() >= LOPSIDED * counts.min())


def usual_score(data: Dataset) -> str:
    """What sweeps and evaluations go by, unless they are told otherwise."""
    return "balanced-accuracy" if is_lopsided(data) else "accuracy"


def lopsided_warning(data: Dataset, settings: Settings, *, as_flags: bool = False) -> str | None:
    """What to tell someone who reads an accuracy on lopsided classes."""
    if not is_lopsided(data):
        return None
    counts = np.bincount(data.y_train, minlength=data.n_classes)
    large, small = (_shown(data.class_names[label]) for label in (counts.argmax(), counts.argmin()))
    warning = (
        f"The classes are lopsided: class {large} has {counts.max():,} rows and class {small} has "
        f"{counts.min():,}. Always answering {large} scores {100 * counts.max() / counts.sum():.1f} %, "
        "so go by balanced accuracy."
    )
    if settings.used().get(REMEDY) is False:
        control = f"--set {REMEDY}=true" if as_flags else f'"{SETTINGS[REMEDY].label}"'
        warning += f" {control} trains on all classes equally."
    return warning
