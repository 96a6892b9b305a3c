"""A trained model's answers on held-out rows, and the training rows behind them."""

from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from rbmcore.data.dataset import Rows
from rbmcore.data.splits import balanced_order
from rbmcore.training.learners.base import Labelled, Learner
from rbmcore.training.metrics import Transform, in_blocks, nearest_rows, unit_scatter
from rbmcore.training.monitor import steady_map, subsample

MAP_ROWS, SCATTER_ROWS = 600, 2000


class Survey:
    """Each answer is worked out when first asked for, so the learner must no longer train."""

    def __init__(self, learner: Learner, rows: Labelled) -> None:
        self.learner, self.rows = learner, rows
        self.train, self.n_classes = learner.task.train, learner.task.n_classes
        self.has_probabilities = learner.class_probabilities(rows.x[:1]) is not None

    def deciding_features(self, x: Tensor) -> Tensor:
        """The features that classify: of a hybrid, its relevant units."""
        return self.learner.features(x)[:, self.learner.unit_groups().get("relevant", slice(None))]

    def _most_likely(self, x: Tensor) -> Tensor:
        probabilities = self.learner.class_probabilities(x)
        assert probabilities is not None
        return probabilities.argmax(1)

    def predict(self, x: Tensor) -> Tensor:
        """By the rule of the run's accuracy: P(y|x) where there is one, and otherwise 1-NN."""
        if self.has_probabilities:
            return in_blocks(self._most_likely, x)
        return self.train.y[nearest_rows(self.train.x, x, self.learner.features)]

    @cached_property
    def predicted(self) -> Tensor:
        return self.predict(self.rows.x)

    @cached_property
    def confusion(self) -> NDArray[np.int64]:
        """Counts, a row for each true class and a column for each answer."""
        cells = self.rows.y * self.n_classes + self.predicted
        return cells.bincount(minlength=self.n_classes**2).view(self.n_classes, -1).cpu().numpy()

    def in_cell(self, true: int, answer: int) -> Tensor:
        return ((self.rows.y == true) & (self.predicted == answer)).nonzero()[:, 0]

    def neighbours(self, x: Tensor, k: int, transform: Transform | None = None) -> Tensor:
        """(len(x), k) numbers of training rows, nearest first, by the deciding features unless told."""
        seen = transform or self.deciding_features
        asked = seen(x).double()
        distances = in_blocks(lambda block: torch.cdist(seen(block).double(), asked), self.train.x)
        return distances.float().T.argsort(dim=1, stable=True)[:, :k]

    @cached_property
    def separation(self) -> Tensor:
        """The share of each unit's variance that lies between classes."""
        x, y = subsample(self.train, SCATTER_ROWS)
        within, between = unit_scatter(self.learner.features(x), y, self.n_classes)
        return between / (within + between + 1e-12)

    def unit_activity(self, unit: int) -> Tensor:
        """One unit's answer to every held-out row."""
        return in_blocks(lambda block: self.learner.features(block)[:, unit], self.rows.x)

    def by_class(self, activity: Tensor) -> list[float | None]:
        """The mean of each class; None where it has no held-out row."""
        groups = [activity[self.rows.y == label] for label in range(self.n_classes)]
        return [float(group.mean()) if len(group) else None for group in groups]

    @cached_property
    def maps(self) -> tuple[Rows, Rows, NDArray[np.int64]]:
        """The same rows on the leading principal components of the inputs and of the features; labels."""
        labels = self.rows.y.cpu().numpy()
        chosen = balanced_order(labels, seed=0)[:MAP_ROWS]
        x = self.rows.x[chosen]
        inputs = steady_map(x, None)
        return inputs, steady_map(self.deciding_features(x), inputs), labels[chosen]
