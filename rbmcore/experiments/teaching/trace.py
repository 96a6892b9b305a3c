"""A run's next update, taken apart. It works on a copy, so the run itself does not move."""

from dataclasses import dataclass

import torch
from torch import Tensor

from rbmcore.errors import InputError
from rbmcore.models.gradient import dense
from rbmcore.models.graphs import Graphs
from rbmcore.models.hybrid import HybridChain
from rbmcore.models.rbm import Chain
from rbmcore.training.learners.base import Labelled
from rbmcore.training.learners.contrastive import ContrastiveLearner, momentum_at, rate_at
from rbmcore.training.learners.hybrid import HybridLearner, temperature_at
from rbmcore.training.learners.rbm import RBMLearner, SubspaceLearner
from rbmcore.training.methods import METHODS
from rbmcore.training.run import Run
from rbmcore.training.settings import Settings


@dataclass(frozen=True)
class Trace:
    """One update. K rows, D visible units, and hidden units in the order of the learner's `components`."""

    settings: Settings
    epoch: float
    batch: Labelled
    chain: Chain | HybridChain
    graphs: Graphs | None
    """Of a subspace method, even before its regulariser has joined in."""
    parts: dict[str, Tensor]
    """(units, D) each, in the weights' own units. They sum to `after − before`.

    `data` and `model` are CD's two phases. `regulariser` (Xie), `discriminative` (α), `decay` and
    `momentum` are there only when they are at work.
    """
    before: Tensor
    after: Tensor
    """What the trainer's own update made of the weights, not the sum of the parts."""
    note: str = ""
    """What was changed in the copy so that it had an update to show."""

    @property
    def contrastive(self) -> Tensor:
        return self.parts["data"] + self.parts["model"]

    @property
    def mismatch(self) -> float:
        """The largest difference between the parts' sum and the real update: rounding."""
        return float((torch.stack(list(self.parts.values())).sum(0) - (self.after - self.before)).abs().max())


def ready_copy(run: Run) -> tuple[Run, str]:
    """A copy whose next update is one of contrastive divergence, and a note on what that took."""
    copy, settings = run.copy(), run.settings
    trainer, learner = copy.trainer, copy.trainer.learner
    if not isinstance(learner, ContrastiveLearner):
        raise InputError(
            f"{METHODS[settings.method].title} is solved in one go, so it has no updates to slow down. "
            "Choose one of the RBMs in the lab."
        )
    trainer.failure = None
    generative = (
        learner.generative_epochs(settings) if isinstance(learner, HybridLearner) else settings.epochs
    )
    if trainer.epoch < generative:
        return copy, ""
    trainer.change({"epochs": max(int(trainer.epoch), settings.epochs) + 1})
    return copy, "The run's generative epochs are over, so this is the update that one more would begin with."


def _rbm_slopes(learner: RBMLearner, chain: Chain, penalty_slope: Tensor | None) -> dict[str, Tensor]:
    seen, end, h = learner.visible.centred(chain.x), chain.steps[-1], chain.h
    slopes = {"data": h.T @ seen, "model": -end.h.T @ learner.visible.centred(end.x)}
    if penalty_slope is not None:
        slopes["regulariser"] = -(penalty_slope * h * (1 - h)).T @ seen
    return slopes


def hybrid_layer(chain: HybridChain, h: Tensor, g: Tensor) -> Tensor:
    """(K, R) and (K, G) as whole hidden layers, (K, units): the other classes' units are off."""
    own = torch.nn.functional.one_hot(chain.y, chain.p_negative.shape[1])
    return torch.cat([(own[:, :, None] * h[:, None, :]).flatten(1), g], 1)


def _hybrid_slopes(
    learner: HybridLearner, chain: HybridChain, alpha: float, temperature: float
) -> dict[str, Tensor]:
    model, share = learner.model, chain.p_negative
    if chain.y_negative is not None:
        share = torch.nn.functional.one_hot(chain.y_negative, model.n_classes)
    negative = torch.cat(
        [(chain.input_negative.sigmoid() * share[:, :, None]).flatten(1), chain.g_negative], 1
    )
    slopes = {
        "data": hybrid_layer(chain, chain.h, chain.g).T @ learner.visible.centred(chain.x),
        "model": -negative.T @ learner.visible.centred(chain.steps[-1].x),
    }
    if alpha:
        slope = dense(
            model.discriminative_gradients(chain.x, chain.y, temperature)["relevant"], model.relevant
        )
        shared = torch.zeros_like(model.irrelevant)
        slopes["discriminative"] = torch.cat([alpha * temperature * slope.flatten(0, 1), shared])
    return slopes


def _steps(
    learner: ContrastiveLearner, slopes: dict[str, Tensor], rows: int, settings: Settings, time: float
) -> dict[str, Tensor]:
    """Slopes summed over a batch as changes of the weights, with the optimiser's own two parts."""
    weights = learner.components()
    rate = weights.new_full((len(weights), 1), rate_at(settings, time))
    rate[learner.unit_groups().get("relevant", slice(0))] *= settings.relevant_rate
    parts = {name: rate / rows * slope for name, slope in slopes.items()}
    if settings.weight_decay:
        parts["decay"] = -rate * settings.weight_decay * weights
    if momentum := momentum_at(settings, time):
        names = [name for name in learner.parameters() if not name.endswith("bias")]
        parts["momentum"] = momentum * torch.cat([learner.slot("velocity", n).flatten(0, -2) for n in names])
    return parts


def trace_update(run: Run) -> Trace:
    """The update that `run` would make next, with the very random numbers that it would draw."""
    copy, note = ready_copy(run)
    trainer, settings, time = copy.trainer, copy.settings, copy.trainer.epoch
    learner, batch, noise = trainer.learner, trainer.next_batch(), trainer.noise.state()
    chain: Chain | HybridChain
    graphs = None
    if isinstance(learner, HybridLearner):
        chain = learner.chain(batch, settings, time)
        slopes = _hybrid_slopes(learner, chain, settings.alpha, temperature_at(settings, time))
    else:
        assert isinstance(learner, RBMLearner)
        chain = learner.chain(batch, settings, time)
        slopes = _rbm_slopes(learner, chain, learner.penalty_slope(batch, chain.h, settings, time))
        if isinstance(learner, SubspaceLearner):
            graphs = learner.graphs(batch, chain.h, settings)
    parts = _steps(learner, slopes, len(batch.y), settings, time)
    before = learner.components().clone()
    trainer.noise.load_state(noise)
    learner.update(batch, settings, time)
    return Trace(settings, time, batch, chain, graphs, parts, before, learner.components(), note)
