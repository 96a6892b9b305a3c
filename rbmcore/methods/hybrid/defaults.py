"""The hybrid's settings for data that have no presets. benchmarks/own_tables.py scores them."""

import math
from typing import Any

from rbmcore.data.dataset import Dataset, Rows
from rbmcore.training.data_defaults import (
    is_photographs,
    leading_variance,
    principal_variances,
    rounded,
    variance_left,
)

LONG_ROWS, NARROW_COLUMNS, LONG_UPDATES = 1000, 40, 2400
PHOTOGRAPH_UPDATES, DISCRIMINATIVE_STEP = 1500, 6
WIDE_COLUMNS, WIDE_COLUMNS_PER_ROW = 200, 2


def own_data_defaults(data: Dataset, schedule: dict[str, Any]) -> dict[str, Any]:
    if schedule["whiten"] and is_photographs(data):
        return _photographs(data, schedule)
    if data.n_features >= max(WIDE_COLUMNS, WIDE_COLUMNS_PER_ROW * schedule["n_rows"]):
        return _wide(data)
    is_standardised = data.image_shape is None and data.visible == "gaussian"
    if is_standardised and data.n_features <= NARROW_COLUMNS and schedule["n_labels"] >= LONG_ROWS:
        return ordinary_defaults(data) | _long(data.x_train, schedule)
    return ordinary_defaults(data)


def paper_defaults(data: Dataset) -> dict[str, Any]:
    """Luo's optimiser. His rates differ a thousandfold between datasets, so ours follows the data."""
    variance = leading_variance(data.x_train, centred=False)
    rate = min(0.01, 1 / variance) if data.visible == "gaussian" else min(0.1, 2 / variance)
    plain = {"temperature": 10, "momentum": 0, "sample_visible": True, "init_std": 0.01}
    return plain | {"learning_rate": rounded(rate)}


def _photographs(data: Dataset, schedule: dict[str, Any]) -> dict[str, Any]:
    """With a whitened update. The steps and the starting weights follow the rows' scale.

    The rate is set by the variance that whitening leaves, up to what a hundred irrelevant units can bear.
    Gaussian units have a variance of 1, so the generative term suits standardised rows only. On rows that
    vary far more or far less, α rises, and the discriminative step stays the same relative to their variance.
    """
    variances, whiten = principal_variances(data.x_train), schedule["whiten"]
    spread, detail = math.sqrt(variances.sum()) or 1, math.sqrt(abs(variances[whiten:].sum()))
    left = variance_left(variances, whiten) or 1
    rate = min(0.15 / left, 0.05)
    strength = DISCRIMINATIVE_STEP / (rate * left)  # α times the relevant units' rate factor
    alpha = min(max(strength, 50 * spread**2 / data.n_features), 1000)
    batch_size = min(schedule["batch_size"], 50)
    epochs = 10 * math.ceil(PHOTOGRAPH_UPDATES / math.ceil(schedule["n_rows"] / batch_size) / 10)
    return {
        "n_relevant": 20 if data.n_classes <= 15 else 5,
        "batch_size": batch_size,
        "epochs": min(epochs, 200),
        "learning_rate": rounded(rate),
        "relevant_rate": rounded(min(strength / alpha, 4)),
        "alpha": rounded(alpha),
        "adversarial": min(rounded(min(0.09 * spread, 0.33 * detail)), 1e6),
        "temperature": 1,
        "sample_visible": False,
        "relevant_bias": 0,
        "irrelevant_bias": -1,
        "init_std": rounded(min(0.5 / spread, 1)),
    }


def ordinary_defaults(data: Dataset) -> dict[str, Any]:
    units = {"n_relevant": 20 if data.n_classes <= 50 else 5}
    if data.image_shape is None:
        rate = 0.04 if data.visible == "gaussian" else 0.1
        return units | {"n_irrelevant": 20} | _on_columns(rate, data.x_train)
    variance = leading_variance(data.x_train)
    rate = 0.2 / (variance if data.visible == "gaussian" else math.sqrt(variance))
    return units | {"learning_rate": rounded(rate), "temperature": 4, "alpha": 10}


def _on_columns(rate: float, x: Rows) -> dict[str, Any]:
    """On a few columns the generative terms alone classify poorly, so the discriminative one leads."""
    return {
        "learning_rate": rounded(rate / leading_variance(x)),
        "init_std": rounded(0.3 / math.sqrt(x.shape[1])),
        "temperature": 1,
        "alpha": 100,
    }


def _long(x: Rows, schedule: dict[str, Any]) -> dict[str, Any]:
    """Many rows of few columns can support winding boundaries, which take steep units and more updates."""
    epochs = 10 * math.ceil(LONG_UPDATES / math.ceil(schedule["n_rows"] / 100) / 10)
    return {
        "learning_rate": rounded(0.012 / leading_variance(x)),
        "init_std": rounded(3 / math.sqrt(x.shape[1])),
        "alpha": 1000,
        "batch_size": 100,
        "epochs": max(epochs, schedule["epochs"]),
        "rate_decay": 1,
    }


def _wide(data: Dataset) -> dict[str, Any]:
    """Few rows of many columns support little more than a linear boundary, so the units start on and small.

    The classes often differ along weak directions, while the leading one caps the rate: hence the momentum.
    """
    rate = 0.004 if data.visible == "gaussian" else 0.02
    return {
        "n_relevant": 5,
        "n_irrelevant": 20,
        "learning_rate": rounded(rate / leading_variance(data.x_train)),
        "relevant_rate": rounded(0.0003 / rate),
        "momentum": 0.9,
        "init_std": 0.003,
        "relevant_bias": 2,
        "temperature": 1,
        "alpha": 1000,
    }
