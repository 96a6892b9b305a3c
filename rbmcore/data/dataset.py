"""The one form in which every dataset reaches the trainer and the app."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rbmcore.data.preprocessing import Preprocessing

Rows = NDArray[np.float32]
Labels = NDArray[np.int64]


def digest_of(*arrays: NDArray[Any] | None) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        if array is not None:
            digest.update(repr(array.shape).encode())
            digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()[:32]


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Scaled rows with labels 0..C-1. Loaded datasets are shared between runs: never write to the arrays."""

    name: str
    x_train: Rows
    y_train: Labels
    x_test: Rows
    y_test: Labels
    class_names: tuple[str, ...]
    image_shape: tuple[int, ...] | None = None
    """(height, width), or (views, height, width) for views drawn side by side. None for a table."""
    visible: str = "bernoulli"
    """The visible units that suit the values: "bernoulli" for 0..1, "gaussian" for standardised."""
    feature_names: tuple[str, ...] | None = None
    preprocessing: Preprocessing = Preprocessing()  # noqa: RUF009
    """How raw rows became these. A catalogue dataset has only the scaling of its published files."""
    x_unlabelled: Rows | None = None
    """Further training rows, which have no label."""
    groups: Labels | None = None
    """A number for each training row, and then each test row. Rows that share one, being copies or having
    the same id, stay on one side of every split. None if all rows are independent."""
    x_raw: NDArray[np.float64] | None = None
    """A table's training, test and unlabelled rows before filling, one-hot encoding and scaling, so that an
    evaluation can fit those on each split. A missing value is NaN, and a category is a whole number."""

    @property
    def train_groups(self) -> Labels | None:
        return None if self.groups is None else self.groups[: len(self.y_train)]

    @property
    def is_own(self) -> bool:
        """Whether the rows come from a user's own file, whatever its name."""
        return self.preprocessing.source is not None

    @property
    def n_features(self) -> int:
        return int(self.x_train.shape[1])

    @property
    def n_classes(self) -> int:
        return len(self.class_names)

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the rows, labels and groups, by which a stored run knows its data."""
        return digest_of(self.x_train, self.y_train, self.x_test, self.y_test, self.x_unlabelled, self.groups)

    def __repr__(self) -> str:
        return (
            f"Dataset({self.name!r}: {len(self.x_train)} training and {len(self.x_test)} test rows, "
            f"{self.n_features} features, {self.n_classes} classes)"
        )
