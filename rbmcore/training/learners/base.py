"""What the trainer, the measurements and the app need from any method."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from torch import Tensor

from rbmcore.models.noise import Noise
from rbmcore.training.settings import Settings


class Labelled(NamedTuple):
    x: Tensor  # (N, D) float32
    y: Tensor  # (N,) int64


class Task(NamedTuple):
    """The rows that a learner may use. Test rows never get this far."""

    train: Labelled
    n_classes: int
    validation: Labelled | None = None


class Learner(ABC):
    """A model with its optimiser. Time is given in epochs: 2.5 is half-way through the third."""

    def __init__(self, settings: Settings, task: Task, noise: Noise) -> None:
        self.task = task
        self.noise = noise
        self.notes: dict[str, Any] = {}
        """State that is not a tensor, as JSON-ready values."""

    @staticmethod
    @abstractmethod
    def n_units(settings: Settings, n_features: int, n_classes: int) -> int:
        """How many features it would give, so that a model too large is refused before it is built."""

    @abstractmethod
    def state(self) -> dict[str, Tensor]:
        """Every tensor that training changes, not copied."""

    @abstractmethod
    def load_state(self, tensors: dict[str, Tensor]) -> None:
        """Take copies of the tensors that `state` gave."""

    @abstractmethod
    def update(self, batch: Labelled, settings: Settings, time: float) -> None:
        """Learn from one batch."""

    @abstractmethod
    def features(self, x: Tensor) -> Tensor:
        """(N, units)."""

    @abstractmethod
    def components(self) -> Tensor:
        """One row of weights a unit: (units, D)."""

    def unit_groups(self) -> dict[str, slice]:
        """The kinds of unit, where there is more than one."""
        return {}

    def batch_size(self, settings: Settings) -> int:
        return settings.batch_size

    def planned_epochs(self, settings: Settings) -> int:
        return settings.epochs

    def further(self, settings: Settings, epochs: int) -> dict[str, Any]:
        """The changes that add `epochs` to the plan; none if the method cannot go on."""
        return {"epochs": settings.epochs + epochs}

    def changed(self, names: set[str], settings: Settings, time: float) -> None:  # noqa: B027
        """Hear of a mid-run change."""

    def end_epoch(self, settings: Settings, epochs_done: int) -> None:  # noqa: B027
        """Apply stopping rules."""

    def milestones(self, settings: Settings) -> dict[str, int]:
        """The epochs after which training changes its nature, by their label on the curves."""
        return {}

    @staticmethod
    def advice(settings: Settings) -> str | None:
        """A word of warning about settings that are legal but cannot be what was meant."""
        return None

    def trouble(self, probe: Labelled, settings: Settings) -> str | None:
        """What has gone wrong and what to change, if anything has."""
        return None

    def class_probabilities(self, x: Tensor) -> Tensor | None:
        """P(y | x), for a model that has one."""
        return None

    def reconstruct(self, x: Tensor) -> Tensor | None:
        """The model's mean reconstruction, for a model that has one."""
        return None
