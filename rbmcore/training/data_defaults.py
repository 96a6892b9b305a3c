"""Defaults that follow from the data themselves. benchmarks/own_tables.py scores them on validation rows."""

import math
from typing import Any

import numpy as np

from rbmcore.data.dataset import Dataset, Rows
from rbmcore.training.settings import Settings

UPDATES = 600
"""Small datasets get about this many updates, however few batches an epoch has."""


def data_defaults(data: Dataset, settings: Settings, *, has_presets: bool) -> dict[str, Any]:
    """Changes to a method's defaults. `has_presets` says that a preset file will be laid over them."""
    changes: dict[str, Any] = {
        "visible": data.visible,
        "n_components": min(settings.n_components, data.n_features),
    }
    if data.preprocessing and "epochs" in settings.used():
        changes |= _schedule(len(data.y_train) * (1 - settings.validation), data.n_classes)
        if settings.method == "hybrid":
            changes |= _hybrid(data)
        else:
            changes |= _one_layer(data, settings.method, changes["batch_size"])
    elif data.visible == "gaussian" and not has_presets:
        changes["learning_rate"] = safe_rate(settings)
    return {name: value for name, value in changes.items() if name in settings.used()}


def safe_rate(settings: Settings) -> float:
    """A default rate made safe for Gaussian units, whose reconstructions nothing bounds."""
    return settings.learning_rate / 10


def spread_weights(n_features: int) -> float:
    """Starting weights that keep the distances between standardised rows.

    Near-zero weights grow along the leading principal components first, and 1-NN loses the others.
    """
    return _rounded(2 / math.sqrt(n_features))


def _rounded(value: float) -> float:
    return float(f"{value:.2g}")


def _schedule(n_rows: float, n_classes: int) -> dict[str, Any]:
    # A batch needs a few rows of each class for its graphs.
    batch_size = 100 if n_rows > 2000 or n_classes > 15 else 32 if n_rows > 64 else 16
    epochs = UPDATES / math.ceil(n_rows / batch_size)
    epochs = min(max(10 * math.ceil(epochs / 10), 30 if n_rows < 10_000 else 10), 200)
    return {"batch_size": batch_size, "epochs": epochs, "dip": epochs // 2, "rate_decay": 0.5}


def _one_layer(data: Dataset, method: str, batch_size: int) -> dict[str, Any]:
    gaussian, is_table = data.visible == "gaussian", data.image_shape is None
    fisher_strength = (1.25 if gaussian else 3) * batch_size  # Xie's update divides this term by K twice
    return {
        "learning_rate": 0.003 if gaussian else 0.015 if is_table else 0.05,
        "init_std": spread_weights(data.n_features) if gaussian or is_table else 0.02,
        "centre": True,
        "lam": fisher_strength if method == "fda-rbm" else 1.0,
        "k1": 3,
        "k2": 20,
    }


def _hybrid(data: Dataset) -> dict[str, Any]:
    """On a few columns the generative terms alone classify poorly, so the discriminative one leads."""
    variance = max(1, _leading_variance(data.x_train))
    units = {"n_relevant": 20 if data.n_classes <= 50 else 5}
    if data.visible == "bernoulli" and data.image_shape:
        return units | {"learning_rate": _rounded(0.2 / math.sqrt(variance)), "temperature": 4, "alpha": 10}
    return units | {
        "learning_rate": max(_rounded((0.04 if data.visible == "gaussian" else 0.1) / variance), 1e-6),
        "init_std": spread_weights(data.n_features),
        "n_irrelevant": 20,
        "temperature": 1,
        "alpha": 100,
    }


def _leading_variance(x: Rows) -> float:
    """About the variance along the first principal component, which bounds the stable learning rate."""
    rows = x[np.linspace(0, len(x) - 1, min(len(x), 200), dtype=int)].astype(np.float64)
    rows -= rows.mean(axis=0)
    return float(np.linalg.eigvalsh(rows @ rows.T)[-1]) / len(rows)
