"""Xie's baselines. Each is solved at once, so its one epoch is one batch of all the rows."""

from abc import abstractmethod
from functools import cached_property
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import normalize

from rbmcore.errors import InputError
from rbmcore.models.linear import fda_directions, mfa_directions, pca_directions
from rbmcore.models.noise import Noise
from rbmcore.training.learners.base import Labelled, Learner, Task
from rbmcore.training.settings import Settings

SOLVER_MATRICES = 8
"""How many float64 matrices of features x features the eigenproblems hold at most."""


class OneStepLearner(Learner):
    def batch_size(self, settings: Settings) -> int:
        return len(self.task.train.y)

    def planned_epochs(self, settings: Settings) -> int:
        return int(self.notes.get("solutions", 1))

    def further(self, settings: Settings, epochs: int) -> dict[str, Any]:
        return {}

    def changed(self, names: set[str], settings: Settings, time: float) -> None:
        self.notes["solutions"] = int(time) + 1  # one more step solves it with the new settings


class NeighbourLearner(OneStepLearner):
    """The inputs are the features, and there is nothing to learn."""

    @staticmethod
    def n_units(settings: Settings, n_features: int, n_classes: int) -> int:
        return n_features

    def state(self) -> dict[str, Tensor]:
        return {}

    def load_state(self, tensors: dict[str, Tensor]) -> None:
        pass

    def update(self, batch: Labelled, settings: Settings, time: float) -> None:
        pass

    def features(self, x: Tensor) -> Tensor:
        return x

    @cached_property
    def _identity(self) -> Tensor:
        return torch.eye(self.task.train.x.shape[1])

    def components(self) -> Tensor:
        return self._identity


def _check_size(settings: Settings, n_features: int) -> None:
    from rbmcore.training.limits import memory_limit_mb  # that module imports every learner

    if settings.n_components > n_features:
        raise InputError(
            f"n_components is {settings.n_components}, but a projection of n_features={n_features} has at "
            f"most {n_features} directions. Lower it, or use an RBM, which can add dimensions."
        )
    needed = SOLVER_MATRICES * 8 * n_features**2 // 2**20
    if needed > memory_limit_mb():
        raise InputError(
            f"{settings.method} on {n_features} features needs about {needed} MB, over the limit of "
            f"{memory_limit_mb()} MB. Use fewer features, or raise RBMCORE_MEMORY_MB."
        )


class ProjectionLearner(OneStepLearner):
    """Centred rows on unit directions, which are random until the problem is solved."""

    def __init__(self, settings: Settings, task: Task, noise: Noise) -> None:
        super().__init__(settings, task, noise)
        n_features = task.train.x.shape[1]
        _check_size(settings, n_features)
        self.mean = task.train.x.mean(0)
        self.directions = normalize(noise.weights("weights", (settings.n_components, n_features), 1.0))

    @abstractmethod
    def solve(self, x: Tensor, y: Tensor, settings: Settings) -> Tensor:
        """All directions, best first."""

    @staticmethod
    def n_units(settings: Settings, n_features: int, n_classes: int) -> int:
        return min(settings.n_components, n_features)

    def state(self) -> dict[str, Tensor]:
        return {"directions": self.directions, "mean": self.mean}

    def load_state(self, tensors: dict[str, Tensor]) -> None:
        for name, tensor in self.state().items():
            tensor.copy_(tensors[name])

    def update(self, batch: Labelled, settings: Settings, time: float) -> None:
        x, y = self.task.train  # the batch is shuffled, and the graphs' ties go to the first row
        self.directions.copy_(self.solve(x, y, settings)[: settings.n_components])

    def features(self, x: Tensor) -> Tensor:
        return (x - self.mean) @ self.directions.T

    def components(self) -> Tensor:
        return self.directions


class PCALearner(ProjectionLearner):
    def solve(self, x: Tensor, y: Tensor, settings: Settings) -> Tensor:
        return pca_directions(x)

    def reconstruct(self, x: Tensor) -> Tensor:
        return torch.addmm(self.mean, self.features(x), self.directions)


class FDALearner(ProjectionLearner):
    def solve(self, x: Tensor, y: Tensor, settings: Settings) -> Tensor:
        return fda_directions(x, y, settings.reg)


class MFALearner(ProjectionLearner):
    def solve(self, x: Tensor, y: Tensor, settings: Settings) -> Tensor:
        return mfa_directions(x, y, settings.k1, settings.k2, settings.reg, settings.method == "hkmfa")
