"""The hybrid's settings for data that have no presets. benchmarks/own_tables.py scores them."""

import math
from typing import Any

from rbmcore.data.dataset import Dataset, Rows
from rbmcore.training.data_defaults import leading_variance, rounded

LONG_ROWS, NARROW_COLUMNS, LONG_UPDATES = 1000, 40, 2400
WIDE_COLUMNS, WIDE_COLUMNS_PER_ROW = 200, 2


def own_data_defaults(data: Dataset, schedule: dict[str, Any]) -> dict[str, Any]:
    if data.n_features >= max(WIDE_COLUMNS, WIDE_COLUMNS_PER_ROW * schedule["n_rows"]):
        return _wide(data)
    is_standardised = data.image_shape is None and data.visible == "gaussian"
    if is_standardised and data.n_features <= NARROW_COLUMNS and schedule["n_labels"] >= LONG_ROWS:
        return ordinary_defaults(data) | _long(data.x_train, schedule)
    return ordinary_defaults(data)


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
