"""Xie's baselines. Each is solved at once, so its one epoch is one batch of all the rows."""

from abc import abstractmethod
from typing import Any, ClassVar

import torch
from torch import Tensor
from torch.nn.functional import normalize

from rbmcore import work
from rbmcore.errors import InputError
from rbmcore.models import full_graphs
from rbmcore.models.linear import fda_directions, lifted, mfa_directions, pca_directions, row_basis
from rbmcore.models.projections import IdentityModel, PCAModel, ProjectionModel
from rbmcore.models.random_streams import RandomStreams
from rbmcore.training.learner import Labelled, Learner, Task, scoring_bytes
from rbmcore.training.settings import Settings

BLOCK_BYTES, PAIR_BYTES = 24, 96
"""The room that one value of a block of rows takes while it is worked on, and one of a block of distances."""
WIDE = 1024
"""Up to this many features a problem is solved directly, however few its rows: that is quick."""


def solved_size(settings: Settings, n_rows: int, n_features: int) -> int:
    """The side of the eigenproblem. It is less than `n_features` if that is solved in the rows' span."""
    return n_features if n_features <= WIDE else min(max(n_rows, settings.n_components), n_features)


class OneStepLearner(Learner):
    def batch_size(self, settings: Settings) -> int:
        return len(self.task.train.y)

    def planned_epochs(self, settings: Settings) -> int:
        return int(self.notes.get("solutions", 1))

    def further(self, settings: Settings, epochs: int) -> dict[str, Any]:
        return {}

    def changed(self, names: set[str], settings: Settings, time: float) -> None:
        self.notes["solutions"] = int(time) + 1  # one more step solves it with the new settings


class IdentityLearner(OneStepLearner):
    """The inputs are the features, and there is nothing to learn or to store."""

    model_type = IdentityModel

    def __init__(self, settings: Settings, task: Task, random: RandomStreams) -> None:
        super().__init__(settings, task, random)
        self.model = IdentityModel(torch.ones(task.train.x.shape[1]))

    @staticmethod
    def n_units(settings: Settings, n_features: int, n_classes: int) -> int:
        return n_features

    @classmethod
    def bytes_needed(cls, settings: Settings, n_features: int, n_classes: int, task: Task | None) -> int:
        return 4 * n_features * (len(task.train.y) if task else 0) + scoring_bytes(n_features, task)

    def state(self) -> dict[str, Tensor]:
        return {}

    def load_state(self, tensors: dict[str, Tensor]) -> None:
        pass

    def update(
        self, batch: Labelled, settings: Settings, time: float, unlabelled: Tensor | None = None
    ) -> None:
        pass


class ProjectionLearner(OneStepLearner):
    """Its directions are random until the problem is solved."""

    model: ProjectionModel
    model_type: ClassVar[type[ProjectionModel]] = ProjectionModel
    memory_advice = "Use fewer rows or features"
    square_matrices = 8
    """How many float64 matrices as large as the eigenproblem it holds at most."""
    copies_of_rows = 0
    """And how many as large as the rows."""

    def __init__(self, settings: Settings, task: Task, random: RandomStreams) -> None:
        super().__init__(settings, task, random)
        n_features = task.train.x.shape[1]
        if settings.n_components > n_features:
            raise InputError(
                f"n_components is {settings.n_components}, but a projection of n_features={n_features} has "
                f"at most {n_features} directions. Lower it, or use an RBM, which can add dimensions."
            )
        directions = normalize(random.weights("weights", (settings.n_components, n_features), 1.0))
        self.model = self.model_type(directions, task.train.x.mean(0))

    @abstractmethod
    def solve(self, x: Tensor, points: Tensor, y: Tensor, settings: Settings) -> Tensor:
        """All directions among `points`, best first. Those are the rows `x`, perhaps in another basis."""

    @staticmethod
    def n_units(settings: Settings, n_features: int, n_classes: int) -> int:
        return min(settings.n_components, n_features)

    @classmethod
    def bytes_needed(cls, settings: Settings, n_features: int, n_classes: int, task: Task | None) -> int:
        units, rows = cls.n_units(settings, n_features, n_classes), len(task.train.y) if task else 0
        size = solved_size(settings, rows, n_features)
        basis = (2 * size + 3 * units) * n_features if size < n_features else 0
        solving = 8 * (basis + cls.square_matrices * size**2 + cls.copies_of_rows * rows * size)
        blocks = BLOCK_BYTES * min(rows * n_features, full_graphs.BLOCK_VALUES)
        return 4 * (6 * units + rows) * n_features + max(solving + blocks, scoring_bytes(units, task))

    def update(
        self, batch: Labelled, settings: Settings, time: float, unlabelled: Tensor | None = None
    ) -> None:
        x, y = self.task.train  # the batch is shuffled, and the graphs' ties go to the first row
        with work.job("Solving"):
            x, size = x[:], solved_size(settings, *x.shape)
            basis, points = row_basis(x, size) if size < x.shape[1] else (None, x)
            directions = self.solve(x, points, y, settings)[: settings.n_components]
            directions = directions if basis is None else lifted(directions, basis)
        self.model.directions.copy_(directions)


class PCALearner(ProjectionLearner):
    model_type = PCAModel
    square_matrices = 6

    def solve(self, x: Tensor, points: Tensor, y: Tensor, settings: Settings) -> Tensor:
        return pca_directions(points)


class FDALearner(ProjectionLearner):
    square_matrices, copies_of_rows = 14, 1

    def solve(self, x: Tensor, points: Tensor, y: Tensor, settings: Settings) -> Tensor:
        return fda_directions(points, y, settings.reg)


class MFALearner(ProjectionLearner):
    memory_advice = "Lower k1 or k2, or use fewer rows or features"
    copies_of_rows = 2

    @classmethod
    def bytes_needed(cls, settings: Settings, n_features: int, n_classes: int, task: Task | None) -> int:
        needed = super().bytes_needed(settings, n_features, n_classes, task)
        if task is None:
            return needed
        y, an_edge = task.train.y, 16 if settings.method == "hkmfa" else 8
        blocks = PAIR_BYTES * min(len(y) ** 2, full_graphs.BLOCK_VALUES + settings.k2)
        return needed + blocks + an_edge * max(full_graphs.most_edges(y, settings.k1, settings.k2))

    def solve(self, x: Tensor, points: Tensor, y: Tensor, settings: Settings) -> Tensor:
        heat_kernel = settings.method == "hkmfa"
        return mfa_directions(x, y, settings.k1, settings.k2, settings.reg, heat_kernel, points)
