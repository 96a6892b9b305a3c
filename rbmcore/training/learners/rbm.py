"""The plain RBM, and Xie's three regularised ones."""

from torch import Tensor

from rbmcore.models.criteria import fisher_slope, marginal_slope
from rbmcore.models.graphs import Graphs, fisher_graphs, marginal_graphs
from rbmcore.models.noise import Noise
from rbmcore.models.rbm import Chain, RBMModel
from rbmcore.training.learners.base import Labelled, Task
from rbmcore.training.learners.contrastive import ContrastiveLearner
from rbmcore.training.settings import Settings


class RBMLearner(ContrastiveLearner):
    def __init__(self, settings: Settings, task: Task, noise: Noise) -> None:
        super().__init__(settings, task, noise)
        self.model = RBMModel.start(self.visible, settings.n_hidden, noise, settings.init_std)

    @staticmethod
    def n_units(settings: Settings, n_features: int, n_classes: int) -> int:
        return settings.n_hidden

    def parameters(self) -> dict[str, Tensor]:
        return self.model.parameters()

    def chain(self, batch: Labelled, settings: Settings, time: float) -> Chain:
        return self.model.chain(
            batch.x, settings.cd_steps, self.noise, sample_visible=settings.sample_visible
        )

    def penalty_slope(self, batch: Labelled, h: Tensor, settings: Settings, time: float) -> Tensor | None:
        """λ · ∂L₂/∂H, while a regulariser is at work."""
        return None

    def update(self, batch: Labelled, settings: Settings, time: float) -> None:
        chain = self.chain(batch, settings, time)
        gradients = self.model.gradients(chain, self.penalty_slope(batch, chain.h, settings, time))
        self.apply(gradients, len(batch.x), settings, time)

    def features(self, x: Tensor) -> Tensor:
        return self.model.hidden_probabilities(x)

    def components(self) -> Tensor:
        return self.model.weights

    def hidden_biases(self) -> Tensor:
        return self.model.hidden_bias

    def reconstruct(self, x: Tensor) -> Tensor:
        return self.model.visible_mean(self.features(x))


class SubspaceLearner(RBMLearner):
    """Xie eq. 16: from epoch `dip` on, each batch also descends λ · L₂."""

    def graphs(self, batch: Labelled, h: Tensor, settings: Settings) -> Graphs:
        if settings.method == "fda-rbm":
            return fisher_graphs(batch.y)
        points = h if settings.graph_space == "hidden" else batch.x
        heat = settings.method == "hkmfa-rbm"
        return marginal_graphs(points, batch.y, k1=settings.k1, k2=settings.k2, heat=heat)

    def penalty_slope(self, batch: Labelled, h: Tensor, settings: Settings, time: float) -> Tensor | None:
        if time < settings.dip or not settings.lam:
            return None
        slope = fisher_slope if settings.method == "fda-rbm" else marginal_slope
        return slope(h, self.graphs(batch, h, settings)).mul_(settings.lam)

    def milestones(self, settings: Settings) -> dict[str, int]:
        return {"dip": settings.dip}

    @staticmethod
    def advice(settings: Settings) -> str | None:
        if settings.dip < settings.epochs or not settings.lam:
            return None
        return f"The labels never join in: dip is {settings.dip}, and epochs only {settings.epochs}."

    def remedy(self, settings: Settings, otherwise: str = "") -> str:
        return super().remedy(settings, f", or λ if the labels have joined in{otherwise}")
