"""What was detected in a user's data, in words, for the preview on the command line and in the app."""

import numpy as np

from rbmcore.data.dataset import Dataset
from rbmcore.data.preprocessing import SCALINGS


def shape_text(shape: tuple[int, ...] | None) -> str:
    """A shape as the option `image_shape` writes it, such as "28x28" or "none"."""
    return "x".join(map(str, shape)) if shape else "none"


def class_counts(data: Dataset) -> list[tuple[str, int, int]]:
    """Each class with its training and test rows."""
    train, test = (np.bincount(y, minlength=data.n_classes).tolist() for y in (data.y_train, data.y_test))
    return list(zip(data.class_names, train, test, strict=True))


def detected(data: Dataset) -> dict[str, str]:
    scaling, split = data.preprocessing.scaling.kind, data.preprocessing.split
    origin = f"split by class, seed {split.seed}" if split else "as given"
    return {
        "label": data.preprocessing.label or "the folders' names",
        "features": f"{data.n_features:,}",
        "image shape": shape_text(data.image_shape),
        "scaling": f"{scaling} ({SCALINGS[scaling]})",
        "visible units": data.visible,
        "rows": f"{len(data.y_train):,} training and {len(data.y_test):,} test ({origin})",
    }
