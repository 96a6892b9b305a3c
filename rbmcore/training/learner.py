"""What the trainer needs from any method."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple

from torch import Tensor

from rbmcore.memory import check_memory
from rbmcore.models.base import Classifier, Model
from rbmcore.models.random_streams import RandomStreams
from rbmcore.training.methods import METHODS
from rbmcore.training.scoring import BLOCK
from rbmcore.training.settings import Settings


class Labelled(NamedTuple):
    x: Tensor  # (N, D) float32
    y: Tensor  # (N,) int64


class Task(NamedTuple):
    """The rows that a learner may use. Test rows and hidden labels never get this far."""

    train: Labelled
    n_classes: int
    validation: Labelled | None = None
    unlabelled: Tensor | None = None  # (U, D)


class Learner(ABC):
    """A model with its optimiser. Time is given in epochs: 2.5 is half-way through the third."""

    model: Model
    model_type: ClassVar[type[Model]]
    memory_advice: ClassVar[str] = "Use fewer units, smaller batches, or fewer Gibbs steps or chains"

    def __init__(self, settings: Settings, task: Task, random: RandomStreams) -> None:
        self.task = task
        self.random = random
        self.notes: dict[str, Any] = {}
        """State that is not a tensor, as JSON-ready values."""
        self.slots: dict[str, Tensor] = {}
        """Tensors beside the model's, such as the optimiser's."""

    @staticmethod
    @abstractmethod
    def n_units(settings: Settings, n_features: int, n_classes: int) -> int:
        """How many features it would give, so that a model too large is refused before it is built."""

    @classmethod
    @abstractmethod
    def bytes_needed(cls, settings: Settings, n_features: int, n_classes: int, task: Task | None) -> int:
        """The most that a run holds beyond its data. With no task, what grows with the rows is left out."""

    def state(self) -> dict[str, Tensor]:
        """Every tensor that training changes, not copied."""
        return self.model.tensors() | self.slots

    def load_state(self, tensors: dict[str, Tensor]) -> None:
        """Take copies of the tensors that `state` gave."""
        own = self.model.tensors()
        for name, tensor in own.items():
            tensor.copy_(tensors[name])
        device = self.random.device
        self.slots = {
            name: tensor.to(device, copy=True) for name, tensor in tensors.items() if name not in own
        }

    @abstractmethod
    def update(
        self, batch: Labelled, settings: Settings, time: float, unlabelled: Tensor | None = None
    ) -> None:
        """Learn from one batch, and from the unlabelled rows that come with it if the method can."""

    def batch_size(self, settings: Settings) -> int:
        return settings.batch_size

    def planned_epochs(self, settings: Settings) -> int:
        return settings.epochs

    def further(self, settings: Settings, epochs: int) -> dict[str, Any]:
        """The changes that lengthen the run by `epochs`; none if the method cannot go on."""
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

    def health_check(self, probe: Labelled, settings: Settings) -> str | None:
        """What has gone wrong and what to change, if anything has."""
        return None


def classifies(method: str) -> bool:
    """Whether a method's model has a P(y | x) of its own."""
    return issubclass(METHODS[method].learner.model_type, Classifier)


def scoring_bytes(n_units: int, task: Task | None) -> int:
    """Blocks of features, in both precisions, and of the distances between them."""
    rows = min(len(task.train.y), BLOCK) if task else 0
    return 32 * rows * n_units + 16 * rows**2


def bytes_needed(settings: Settings, n_features: int, n_classes: int, task: Task | None = None) -> int:
    """An estimate of what one run holds beyond its data. `python -m benchmarks guards` measures it."""
    return METHODS[settings.method].learner.bytes_needed(settings, n_features, n_classes, task)


def check_size(settings: Settings, n_features: int, n_classes: int, task: Task | None = None) -> None:
    needed = bytes_needed(settings, n_features, n_classes, task)
    check_memory(needed, "These settings need", METHODS[settings.method].learner.memory_advice)
