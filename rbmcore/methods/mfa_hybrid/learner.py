"""The hybrid's learner with two criteria, one for each kind of unit."""

from torch import Tensor

from rbmcore.methods.hybrid.learner import HybridLearner
from rbmcore.methods.mfa_hybrid.explanation import add_criteria
from rbmcore.models.criteria import between_class_slope, marginal_slope
from rbmcore.models.graphs import Graphs, batch_graphs
from rbmcore.models.hybrid import HybridChain, Penalty
from rbmcore.training.explanation import Explanation
from rbmcore.training.learner import Labelled
from rbmcore.training.settings import Settings


def _has_criteria(settings: Settings) -> bool:
    return bool(settings.lam or settings.mu)


def _graphs(s: Tensor, y: Tensor, settings: Settings) -> Graphs:
    return batch_graphs(s, y, "mfa", settings.k1, settings.k2)


class MFAHybridLearner(HybridLearner):
    """From epoch `dip` on, each batch also descends λ · L₂(s) + μ · ½ Σₙ ‖ḡ(yₙ) − ḡ‖².

    s is the activity of all classes' relevant units, and L₂ is Xie eq. 17 with graphs built on s. The second
    term is the irrelevant units' scatter between classes (Xie eq. 12), which Xie raises and we lower.
    Unlabelled rows have no part in either.
    """

    def penalty(self, batch: Labelled, chain: HybridChain, settings: Settings, time: float) -> Penalty:
        if time < settings.dip:
            return Penalty()
        relevant = irrelevant = None
        if settings.lam:
            s = self.model.deciding_features(batch.x)  # (K, C·R)
            relevant = marginal_slope(s, _graphs(s, batch.y, settings)).mul_(s * (1 - s)).mul_(settings.lam)
        if settings.mu and settings.n_irrelevant:
            g = chain.g[: len(batch.y)]  # (K, G)
            irrelevant = between_class_slope(g, batch.y).mul_(g * (1 - g)).mul_(settings.mu)
        return Penalty(relevant, irrelevant)

    def explain_penalty(self, told: Explanation, batch: Labelled, chain: HybridChain, time: float) -> None:
        told.graphs = _graphs(self.model.deciding_features(batch.x), batch.y, told.settings)
        add_criteria(told, self.model, batch.x, self.penalty(batch, chain, told.settings, time))

    def may_stop(self, settings: Settings, epochs_done: int) -> bool:
        return epochs_done > settings.dip or not _has_criteria(settings)

    def milestones(self, settings: Settings) -> dict[str, int]:
        return {"dip": settings.dip} | super().milestones(settings)

    @staticmethod
    def advice(settings: Settings) -> str | None:
        if settings.dip < settings.epochs or not _has_criteria(settings):
            return None
        return f"λ and μ never join in: dip is {settings.dip}, and epochs only {settings.epochs}."

    def remedy(self, settings: Settings, otherwise: str = "") -> str:
        return super().remedy(settings, f", or λ and μ if they have joined in{otherwise}")
