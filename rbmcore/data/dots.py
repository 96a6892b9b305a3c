"""The shapes in miniature: four pixels, so few that a model's every probability can be summed exactly."""

import numpy as np

from rbmcore.data.dataset import Dataset

CLASS_NAMES = ("high", "low")
PATTERNS = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [1, 1, 0, 1], [0, 1, 1, 1]], np.float32)
"""In reading order. The dot on the left is high or low, and the last two have a bar on the right."""


def load_dots() -> Dataset:
    n_train, n = 400, 480
    kinds = np.arange(n, dtype=np.int64) % len(PATTERNS)
    x, y = PATTERNS[kinds], kinds % len(CLASS_NAMES)
    return Dataset("dots", x[:n_train], y[:n_train], x[n_train:], y[n_train:], CLASS_NAMES, (2, 2))
