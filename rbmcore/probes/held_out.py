"""A trained model's answers on held-out rows, and the training rows behind them."""

from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from rbmcore import work
from rbmcore.data.dataset import Rows
from rbmcore.data.splits import balanced_order
from rbmcore.training.calibration import calibrate
from rbmcore.training.monitor import sampled_rows, steady_map, subsample
from rbmcore.training.run import Run
from rbmcore.training.scoring import Transform, in_blocks, unit_scatter

MAP_ROWS, SCATTER_ROWS = 600, 2000


class HeldOutResults:
    """A run on its held-out rows. Answers are worked out when first asked for, so it must not train on."""

    def __init__(self, run: Run) -> None:
        self.model, self.predict = run.model, run.predict
        self._task, self._settings = run.split.task, run.settings
        self.train, self.n_classes, validation, _ = run.split.task
        self.rows = validation or run.split.test
        self.scored = sampled_rows(self.rows.y, run.sample_size(self.rows))
        """The numbers of the rows that are classified: all, unless that would take too long."""

    def _classify(self, numbers: Tensor) -> Tensor:
        with work.job(f"Classifying {len(numbers):,} rows"):
            return self.predict(self.rows.x[numbers])

    @cached_property
    def predicted(self) -> Tensor:
        return self._classify(self.scored)

    @cached_property
    def calibration(self) -> float:
        """The temperature at which P(y | x) is shown."""
        return calibrate(self.model, self._task, self._settings)

    def classify_all(self) -> None:
        """In place of the sample, which stays if this is stopped."""
        every = torch.arange(len(self.rows.y), device=self.scored.device)
        self.predicted, self.scored = self._classify(every), every

    @property
    def confusion(self) -> NDArray[np.int64]:
        """Counts, a row for each true class and a column for each answer."""
        cells = self.rows.y[self.scored] * self.n_classes + self.predicted
        return cells.bincount(minlength=self.n_classes**2).view(self.n_classes, -1).cpu().numpy()

    def in_cell(self, true: int, answer: int) -> Tensor:
        return self.scored[(self.rows.y[self.scored] == true) & (self.predicted == answer)]

    def neighbours(self, x: Tensor, k: int, transform: Transform | None = None) -> Tensor:
        """(len(x), k) numbers of training rows, nearest first, by the deciding features unless told."""
        seen = transform or self.model.deciding_features
        asked = seen(x).double()
        distances = in_blocks(lambda block: torch.cdist(seen(block).double(), asked), self.train.x)
        return distances.float().T.argsort(dim=1, stable=True)[:, :k]

    @cached_property
    def separation(self) -> Tensor:
        """The share of each unit's variance that lies between classes."""
        x, y = subsample(self.train, SCATTER_ROWS)
        within, between = unit_scatter(self.model.features(x), y, self.n_classes)
        return between / (within + between + 1e-12)

    def unit_activity(self, unit: int) -> Tensor:
        """One unit's answer to every held-out row."""
        return in_blocks(lambda block: self.model.features(block)[:, unit], self.rows.x)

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
        return inputs, steady_map(self.model.deciding_features(x), inputs), labels[chosen]
