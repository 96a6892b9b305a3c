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
        changes["learning_rate"] = _safe_rate(settings)
    return {name: value for name, value in changes.items() if name in settings.used()}


def gaussian_defaults(x: Rows, settings: Settings) -> dict[str, Any]:
    """For an estimator with Gaussian units: the values of the parameters that were left at None."""
    if settings.method == "hybrid":
        return _hybrid_on_columns(x, 0.04)
    return {"learning_rate": _safe_rate(settings), "init_std": _spread_weights(x.shape[1])}


def _safe_rate(settings: Settings) -> float:
    """A default rate made safe for Gaussian units, whose reconstructions nothing bounds."""
    return settings.learning_rate / 10


def _spread_weights(n_features: int) -> float:
    """Starting weights that keep the distances between standardised rows.

    Near-zero weights grow along the leading principal components first, and 1-NN loses the others.
    """
    return _rounded(2 / math.sqrt(n_features))


def _rounded(value: float) -> float:
    return max(float(f"{value:.2g}"), 1e-7)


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
        "init_std": _spread_weights(data.n_features) if gaussian or is_table else 0.02,
        "centre": True,
        "lam": fisher_strength if method == "fda-rbm" else 1.0,
        "k1": 3,
        "k2": 20,
    }


def _hybrid(data: Dataset) -> dict[str, Any]:
    units = {"n_relevant": 20 if data.n_classes <= 50 else 5}
    if data.image_shape is None:
        rate = 0.04 if data.visible == "gaussian" else 0.1
        return units | {"n_irrelevant": 20} | _hybrid_on_columns(data.x_train, rate)
    variance = _leading_variance(data.x_train)
    rate = 0.2 / (variance if data.visible == "gaussian" else math.sqrt(variance))
    return units | {"learning_rate": _rounded(rate), "temperature": 4, "alpha": 10}


def _hybrid_on_columns(x: Rows, rate: float) -> dict[str, Any]:
    """On a few columns the generative terms alone classify poorly, so the discriminative one leads."""
    return {
        "learning_rate": _rounded(rate / _leading_variance(x)),
        "init_std": _rounded(0.3 / math.sqrt(x.shape[1])),
        "temperature": 1,
        "alpha": 100,
    }


def _leading_variance(x: Rows) -> float:
    """About the variance along the first principal component, but 1 at least. It bounds a stable rate."""
    rows = x[np.linspace(0, len(x) - 1, min(len(x), 200), dtype=int)].astype(np.float64)
    rows -= rows.mean(axis=0)
    return max(1, float(np.linalg.eigvalsh(rows @ rows.T)[-1]) / len(rows))
