"""Generative, discriminative and hybrid training of the classification RBM."""

from functools import partial

import torch
from torch import Tensor

from rbmcore.methods.classrbm.explanation import explain
from rbmcore.models.classrbm import CLASSES_AT_ONCE, ClassRBMModel, LabelledChain
from rbmcore.models.gradient import dense
from rbmcore.models.random_streams import RandomStreams
from rbmcore.training.contrastive import ContrastiveLearner, supervised_weight
from rbmcore.training.explanation import Explanation
from rbmcore.training.learner import Labelled, Task
from rbmcore.training.monitor import REFERENCE_ROWS
from rbmcore.training.settings import Settings

CLASS_WEIGHT_STD = 0.5
"""Near zero every class would see the same hidden layer, and P(y|x) would be slow to leave that saddle."""


def generative_share(settings: Settings) -> float:
    """The weight of log P(x, y) in the objective."""
    return {"generative": 1.0, "discriminative": 0.0, "hybrid": settings.generative_weight}[
        settings.objective
    ]


class ClassRBMLearner(ContrastiveLearner):
    model: ClassRBMModel
    model_type = ClassRBMModel

    def __init__(self, settings: Settings, task: Task, random: RandomStreams) -> None:
        super().__init__(settings, task, random)
        units, std = settings.n_hidden, settings.init_std
        weights = random.weights("weights", (units, len(self.visible.bias)), std)
        class_weights = random.weights("class weights", (task.n_classes, units), CLASS_WEIGHT_STD)
        self.model = ClassRBMModel(
            self.visible, weights, weights.new_zeros(units), class_weights, weights.new_zeros(task.n_classes)
        )

    @staticmethod
    def n_units(settings: Settings, n_features: int, n_classes: int) -> int:
        return settings.n_hidden

    @classmethod
    def bytes_needed(cls, settings: Settings, n_features: int, n_classes: int, task: Task | None) -> int:
        """P(y | x) and its gradient go through every row, class and unit."""
        rows = min(len(task.train.y), REFERENCE_ROWS) if task else 0
        scoring = rows * (2 * min(n_classes, CLASSES_AT_ONCE) + 2 * n_classes // CLASSES_AT_ONCE)
        every_class = settings.n_hidden * max(2 * settings.batch_size * n_classes, scoring)
        return super().bytes_needed(settings, n_features, n_classes, task) + 4 * every_class

    def chain(self, batch: Labelled, settings: Settings) -> LabelledChain:
        chain = partial(
            self.model.chain, *batch, settings.cd_steps, self.random, sample_visible=settings.sample_visible
        )
        if settings.sampler == "cd":
            return chain()
        chains, known = self.chains(len(batch.y)), self.slots.get("chain_labels", batch.y[:0])
        labels = self.slots["chain_labels"] = torch.cat([known, batch.y[len(known) :]])
        moved = chain(start=(chains.clone(), labels[: len(chains)]))
        chains[:], labels[: len(chains)] = moved.steps[-1].x, moved.steps[-1].y
        return moved

    def update(
        self, batch: Labelled, settings: Settings, time: float, unlabelled: Tensor | None = None
    ) -> None:
        """Unlabelled rows join the generative term alone."""
        if not (share := generative_share(settings)):
            self.apply(self.model.discriminative_gradients(*batch), len(batch.x), settings, time)
            return
        chain = self.chain(self.joined(batch, unlabelled, settings, time), settings)
        gradients = self.model.generative_gradients(chain)
        self.centre_hidden(gradients, "weights", chain.h, settings)
        if settings.objective == "hybrid":
            exact = self.model.discriminative_gradients(*batch)
            weight = supervised_weight(settings, len(chain.x), len(batch.y))
            for name, like in self.model.parameters().items():
                supervised = dense(exact[name], like).mul_(weight)
                gradients[name] = supervised.add_(dense(gradients[name], like), alpha=share)
        self.apply(gradients, len(chain.x), settings, time)

    def explain(
        self, batch: Labelled, settings: Settings, time: float, unlabelled: Tensor | None = None
    ) -> Explanation:
        share = generative_share(settings)
        chain = self.chain(self.joined(batch, unlabelled, settings, time) if share else batch, settings)
        told = explain(self.model, chain, settings, share, len(batch.y))
        told.weigh_supervised(supervised_weight(settings, len(chain.x), len(batch.y)))
        mean = self.centre_hidden(self.model.generative_gradients(chain), "weights", chain.h, settings)
        told.add_centring(None if mean is None else share * mean, chain)
        return told
