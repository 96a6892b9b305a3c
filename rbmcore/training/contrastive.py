"""What the learners of Boltzmann models share: schedules, chains, the optimiser, health checks."""

import math
from abc import abstractmethod

import torch
from torch import Tensor

from rbmcore.models.base import BoltzmannModel, Classifier
from rbmcore.models.gradient import Gradients, Outer, ascend, dense
from rbmcore.models.random_streams import RandomStreams
from rbmcore.models.visible import Visible
from rbmcore.models.whitening import Whitening
from rbmcore.training.explanation import Explanation
from rbmcore.training.learner import Labelled, Learner, Task, scoring_bytes
from rbmcore.training.settings import Settings

LARGEST_WEIGHT = 1000.0
STUCK = 1e-3
"""A unit is stuck when it is this close to 0 for every probe row, or this close to 1."""
DEAD_SHARE = 0.95
HIDDEN_MEAN_RATE = 0.01
WHITENING_ROWS, WHITENING_VALUES = 3000, 20_000_000
"""The most rows that the principal components are found from, and the most values in them."""


def rate_at(settings: Settings, time: float) -> float:
    left = 1 - time / settings.epochs
    return settings.learning_rate * (max(left, 0) / settings.rate_decay if left < settings.rate_decay else 1)


def momentum_at(settings: Settings, time: float) -> float:
    early = time < settings.momentum_epochs
    return min(settings.initial_momentum, settings.momentum) if early else settings.momentum


def supervised_weight(settings: Settings, rows: int, labelled: int) -> float:
    """The factor on the terms that need labels, in an update that is divided by all its `rows`.

    It makes them means over the `labelled` rows, and so as large as in a twin without unlabelled rows.
    """
    return rows / labelled if settings.full_supervised_step else 1.0


class ContrastiveLearner(Learner):
    """The learner of a `BoltzmannModel`. It can also explain an update."""

    model: BoltzmannModel

    def __init__(self, settings: Settings, task: Task, random: RandomStreams) -> None:
        super().__init__(settings, task, random)
        gaussian = settings.visible == "gaussian"
        mean = task.train.x.mean(0)
        if task.unlabelled is not None and settings.use_unlabelled:
            mean = mean.lerp(
                task.unlabelled.mean(0), len(task.unlabelled) / (len(task.unlabelled) + len(task.train.y))
            )
        self.visible = Visible.around(mean, gaussian=gaussian, centre=settings.centre)

    @classmethod
    def bytes_needed(cls, settings: Settings, n_features: int, n_classes: int, task: Task | None) -> int:
        units = cls.n_units(settings, n_features, n_classes)
        rows = settings.batch_size * (2 if task and task.unlabelled is not None else 1)
        copies = 8 if settings.averaging else 6  # momentum, any average, their last good state, one on show
        weights = copies * units * n_features
        chain = rows * (units + n_features) * (2 * settings.cd_steps + 6)
        each = settings.used().get("chains_per_class")
        persistent = (n_classes * each if each else rows) * n_features * (settings.sampler == "pcd")
        graphs = 16 * settings.batch_size**2
        sample = min(WHITENING_ROWS * n_features, WHITENING_VALUES)
        whitening = 3 * sample + 6 * settings.whiten * n_features if settings.whiten else 0
        return 4 * (weights + chain + 6 * persistent + graphs + whitening) + scoring_bytes(units, task)

    @abstractmethod
    def explain(
        self, batch: Labelled, settings: Settings, time: float, unlabelled: Tensor | None = None
    ) -> Explanation:
        """The update on `batch`, taken apart. It moves the chains and random streams as that would."""

    def joined(self, batch: Labelled, unlabelled: Tensor | None, settings: Settings, time: float) -> Labelled:
        """The batch, and after it the unlabelled rows. A classifier draws their labels from P(y | x)."""
        if unlabelled is None or not settings.use_unlabelled:
            return batch
        if not isinstance(self.model, Classifier):
            drawn = batch.y.new_full((len(unlabelled),), -1)
        elif time < settings.unlabelled_after * settings.epochs:
            return batch
        else:
            drawn = self.random.categorical("unlabelled", self.model.class_probabilities(unlabelled))
        return Labelled(torch.cat([batch.x, unlabelled]), torch.cat([batch.y, drawn]))

    def chains(self, count: int) -> Tensor:
        """The first `count` persistent chains, to read and to write to. New ones start as noise."""
        chains = self.slots.get("chains", self.visible.bias.new_empty(0, len(self.visible.bias)))
        if len(chains) < count:
            chains = self.slots["chains"] = torch.cat(
                [chains, self.visible.noise(count - len(chains), self.random)]
            )
        return chains[:count]

    def centre_hidden(self, gradients: Gradients, layer: str, h: Tensor, settings: Settings) -> Tensor | None:
        """Make `gradients` those of a model whose `layer` acts as h − its running mean, and give that mean.

        Like centring the inputs, this changes the gradient and not the family of models, so it is done here:
        ΔW loses mean ⊗ Δb, and b then makes up for what ΔW adds to the mean's reconstruction.
        """
        if not settings.centre_hidden or not h.numel():
            return None
        mean = self.slots.setdefault("hidden_mean", h.mean(0)).lerp_(h.mean(0), HIDDEN_MEAN_RATE)
        weights, bias = gradients[layer], gradients["visible_bias"]
        assert isinstance(weights, Outer) and isinstance(bias, Tensor)
        positive, negative = weights.hidden.chunk(2)
        positive.sub_(mean)
        negative.add_(mean)
        bias.sub_(weights.hidden @ mean @ weights.visible)
        return mean

    def whitening(self, settings: Settings) -> Whitening | None:
        """Fitted to a sample of the training rows at the first update, and from then on part of the state."""
        if not settings.whiten:
            return None
        keys = [f"whitening.{settings.whiten}.{field}" for field in Whitening._fields]
        if keys[0] not in self.slots:
            fitted = Whitening.fit(self.visible.centred(self._some_rows(settings)), settings.whiten)
            self.slots |= zip(keys, fitted, strict=True)
        return Whitening(*(self.slots[key] for key in keys))

    def _some_rows(self, settings: Settings) -> Tensor:
        """A fixed draw from the rows that train, with or without a label."""
        parts = [self.task.train.x]
        if self.task.unlabelled is not None and settings.use_unlabelled:
            parts.append(self.task.unlabelled)
        share = min(WHITENING_ROWS, WHITENING_VALUES / len(self.visible.bias)) / sum(map(len, parts))
        order = RandomStreams(0).host("whitening rows").permutation
        drawn = [torch.from_numpy(order(len(x))[: math.ceil(share * len(x))]) for x in parts]
        device = self.random.device
        return torch.cat([x.index_select(0, rows.to(device)) for x, rows in zip(parts, drawn, strict=True)])

    def whitened(self, gradients: Gradients, settings: Settings) -> Gradients:
        """The gradients with the rows' leading components shrunk.

        A parameter that does not meet the visible units, such as a hidden bias, is a weight on an input of
        size 1. It is shrunk as a component of variance 1 would be.
        """
        if (whitening := self.whitening(settings)) is None:
            return gradients
        share, changed = whitening.level.clamp(max=1), Gradients()
        for name, parameter in self.model.parameters().items():
            if name in self.model.LAYERS or name == "visible_bias":
                changed[name] = whitening.gradient(gradients[name])
            else:
                changed[name] = share * dense(gradients[name], parameter)
        return changed

    def generative_epochs(self, settings: Settings) -> int:
        """The epochs of contrastive divergence. Any after them train only for classifying."""
        return settings.epochs

    def generative_model(self) -> BoltzmannModel:
        """The model as the generative epochs left it; until they end, the model itself."""
        return self.model

    def rate_factor(self, parameter: str, settings: Settings) -> float:
        return 1.0

    def slot(self, kind: str, name: str) -> Tensor:
        """The optimiser's tensor of one kind for one parameter, zero at first."""
        if (key := f"{kind}.{name}") not in self.slots:
            self.slots[key] = torch.zeros_like(self.model.parameters()[name])
        return self.slots[key]

    def apply(self, gradients: Gradients, rows: int, settings: Settings, time: float) -> None:
        """One step uphill. Biases are not decayed."""
        rate, momentum = rate_at(settings, time), momentum_at(settings, time)
        gradients = self.whitened(gradients, settings)
        for name, parameter in self.model.parameters().items():
            if not momentum:
                self.slots.pop(f"velocity.{name}", None)
            ascend(
                parameter,
                gradients[name],
                self.slot("velocity", name) if momentum else None,
                rows=rows,
                rate=rate * self.rate_factor(name, settings),
                momentum=momentum,
                decay=0 if name.endswith("bias") else settings.weight_decay,
            )

    def remedy(self, settings: Settings, otherwise: str = "") -> str:
        return f"Lower the learning rate (try {settings.learning_rate / 5:.2g}){otherwise}."

    def health_check(self, probe: Labelled, settings: Settings) -> str | None:
        extremes = [torch.stack(p.aminmax()) for p in self.model.parameters().values() if p.numel()]
        if not torch.cat(extremes).abs().max() < LARGEST_WEIGHT:  # true of NaN too
            scale = ", or standardise the data" if self.visible.gaussian else ""
            return f"The weights diverged. {self.remedy(settings, scale)}"
        h = self.model.features(probe.x)
        stuck = ((h.amax(0) < STUCK) | (h.amin(0) > 1 - STUCK)).float().mean()
        if stuck >= DEAD_SHARE and bool((probe.x != probe.x[0]).any()):
            return (
                f"{stuck:.0%} of the units died: they give every row the same answer. {self.remedy(settings)}"
            )
        return None
