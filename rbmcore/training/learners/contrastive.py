"""What the learners that use contrastive divergence share: schedules, the optimiser and health checks."""

from abc import abstractmethod

import torch
from torch import Tensor

from rbmcore.models.gradient import Gradients, ascend
from rbmcore.models.noise import Noise
from rbmcore.models.visible import Visible
from rbmcore.training.learners.base import Labelled, Learner, Task
from rbmcore.training.settings import Settings

LARGEST_WEIGHT = 1000.0
STUCK = 1e-3
"""A unit is stuck when it is this close to 0 for every probe row, or this close to 1."""
DEAD_SHARE = 0.95


def rate_at(settings: Settings, time: float) -> float:
    left = 1 - time / settings.epochs
    return settings.learning_rate * (max(left, 0) / settings.rate_decay if left < settings.rate_decay else 1)


def momentum_at(settings: Settings, time: float) -> float:
    early = time < settings.momentum_epochs
    return min(settings.initial_momentum, settings.momentum) if early else settings.momentum


class ContrastiveLearner(Learner):
    def __init__(self, settings: Settings, task: Task, noise: Noise) -> None:
        super().__init__(settings, task, noise)
        gaussian = settings.visible == "gaussian"
        self.visible = Visible.around(task.train.x.mean(0), gaussian=gaussian, centre=settings.centre)
        self.optimiser: dict[str, Tensor] = {}

    @abstractmethod
    def parameters(self) -> dict[str, Tensor]: ...

    @abstractmethod
    def hidden_biases(self) -> Tensor:
        """One a unit, in the order of `components`."""

    def _model_state(self) -> dict[str, Tensor]:
        centre = self.visible.centre
        return self.parameters() | ({} if centre is None else {"centre": centre})

    def state(self) -> dict[str, Tensor]:
        return self._model_state() | self.optimiser

    def load_state(self, tensors: dict[str, Tensor]) -> None:
        own = self._model_state()
        for name, tensor in own.items():
            tensor.copy_(tensors[name])
        self.optimiser = {
            name: tensor.to(self.noise.device, copy=True)
            for name, tensor in tensors.items()
            if name not in own
        }

    def slot(self, kind: str, name: str) -> Tensor:
        """The optimiser's tensor of one kind for one parameter, zero at first."""
        if (key := f"{kind}.{name}") not in self.optimiser:
            self.optimiser[key] = torch.zeros_like(self.parameters()[name])
        return self.optimiser[key]

    def apply(self, gradients: Gradients, rows: int, settings: Settings, time: float) -> None:
        """One step uphill. Biases are not decayed."""
        rate, momentum = rate_at(settings, time), momentum_at(settings, time)
        for name, parameter in self.parameters().items():
            if not momentum:
                self.optimiser.pop(f"velocity.{name}", None)
            ascend(
                parameter,
                gradients[name],
                self.slot("velocity", name) if momentum else None,
                rows=rows,
                rate=rate * (settings.relevant_rate if name.startswith("relevant") else 1),
                momentum=momentum,
                decay=0 if name.endswith("bias") else settings.weight_decay,
            )

    def remedy(self, settings: Settings, otherwise: str = "") -> str:
        return f"Lower the learning rate (try {settings.learning_rate / 5:.2g}){otherwise}."

    def trouble(self, probe: Labelled, settings: Settings) -> str | None:
        extremes = [torch.stack(p.aminmax()) for p in self.parameters().values() if p.numel()]
        if not torch.cat(extremes).abs().max() < LARGEST_WEIGHT:  # true of NaN too
            scale = ", or standardise the data" if self.visible.gaussian else ""
            return f"The weights diverged. {self.remedy(settings, scale)}"
        h = self.features(probe.x)
        stuck = ((h.amax(0) < STUCK) | (h.amin(0) > 1 - STUCK)).float().mean()
        if stuck >= DEAD_SHARE and bool((probe.x != probe.x[0]).any()):
            return (
                f"{stuck:.0%} of the units died: they give every row the same answer. {self.remedy(settings)}"
            )
        return None
