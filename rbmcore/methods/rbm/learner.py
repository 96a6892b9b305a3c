"""Contrastive divergence for the plain RBM."""

from torch import Tensor

from rbmcore.methods.rbm.explanation import explain
from rbmcore.models.random_streams import RandomStreams
from rbmcore.models.rbm import Chain, RBMModel
from rbmcore.training.contrastive import ContrastiveLearner, supervised_weight
from rbmcore.training.explanation import Explanation
from rbmcore.training.learner import Labelled, Task
from rbmcore.training.settings import Settings


class RBMLearner(ContrastiveLearner):
    model: RBMModel
    model_type = RBMModel

    def __init__(self, settings: Settings, task: Task, random: RandomStreams) -> None:
        super().__init__(settings, task, random)
        self.model = RBMModel.start(self.visible, settings.n_hidden, random, settings.init_std)

    @staticmethod
    def n_units(settings: Settings, n_features: int, n_classes: int) -> int:
        return settings.n_hidden

    def chain(self, batch: Labelled, settings: Settings) -> Chain:
        chains = self.chains(len(batch.x)) if settings.sampler == "pcd" else None
        start = None if chains is None else chains.clone()
        chain = self.model.chain(
            batch.x, settings.cd_steps, self.random, sample_visible=settings.sample_visible, start=start
        )
        if chains is not None:
            chains.copy_(chain.steps[-1].x)
        return chain

    def penalty_slope(self, batch: Labelled, h: Tensor, settings: Settings, time: float) -> Tensor | None:
        """λ · ∂L₂/∂H, while a regulariser is at work."""
        return None

    def update(
        self, batch: Labelled, settings: Settings, time: float, unlabelled: Tensor | None = None
    ) -> None:
        chain = self.chain(self.joined(batch, unlabelled, settings, time), settings)
        if (slope := self.penalty_slope(batch, chain.h, settings, time)) is not None:
            slope.mul_(supervised_weight(settings, len(chain.x), len(batch.y)))
        gradients = self.model.gradients(chain, slope)
        self.centre_hidden(gradients, "weights", chain.h, settings)
        self.apply(gradients, len(chain.x), settings, time)
        if settings.averaging:
            self._add_to_average(is_due=time >= (1 - settings.averaging) * settings.epochs)

    def _add_to_average(self, is_due: bool) -> None:
        """Keep the parameters' mean (Polyak and Juditsky, 1992). It starts afresh if the end moves away.

        With persistent chains the weights swing between favouring one mode and another. Their mean does not.
        """
        count = self.notes["averaged"] = self.notes.get("averaged", 0) + 1 if is_due else 0
        for name, parameter in self.model.parameters().items() if is_due else ():
            self.slot("average", name).lerp_(parameter, 1 / count)

    def end_epoch(self, settings: Settings, epochs_done: int) -> None:
        if epochs_done == settings.epochs and self.notes.pop("averaged", 0):
            for name, parameter in self.model.parameters().items():
                parameter.copy_(self.slots.pop(f"average.{name}"))

    def explain(
        self, batch: Labelled, settings: Settings, time: float, unlabelled: Tensor | None = None
    ) -> Explanation:
        chain = self.chain(rows := self.joined(batch, unlabelled, settings, time), settings)
        told = explain(self.model, chain, settings)
        told.join(rows, len(batch.y))
        self.explain_penalty(told, batch, chain, time)
        told.weigh_supervised(supervised_weight(settings, len(chain.x), len(batch.y)))
        told.add_centring(
            self.centre_hidden(self.model.gradients(chain), "weights", chain.h, settings), chain
        )
        return told

    def explain_penalty(self, told: Explanation, batch: Labelled, chain: Chain, time: float) -> None:
        """Add any regulariser's term."""
