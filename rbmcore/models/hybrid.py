"""Luo's hybrid third-order RBM. K rows, D visible units, C classes with R relevant units h each, and
G class-irrelevant units g."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import linear, normalize, pad, softplus

from rbmcore.models.base import BoltzmannModel, Classifier
from rbmcore.models.gradient import Gradients, Outer
from rbmcore.models.random_streams import RandomStreams
from rbmcore.models.routing import Masked, Route, route, spread
from rbmcore.models.visible import Visible


class HybridStep(NamedTuple):
    h_sample: Tensor  # (K, R)
    g_sample: Tensor  # (K, G)
    x: Tensor  # (K, D) x⁻, made with the data's label


class HybridChain(NamedTuple):
    """Everything that Luo's Algorithm 1 computes for one batch."""

    x: Tensor  # (K, D)
    y: Tensor  # (K,)
    h: Tensor  # (K, R) P(h | x, y)
    g: Tensor  # (K, G) P(g | x)
    steps: list[HybridStep]
    input_negative: Tensor  # (K, C, R) what x⁻ sends to every class's units
    g_negative: Tensor  # (K, G) P(g | x⁻)
    p_negative: Tensor  # (K, C) P(y | x⁻) at the temperature
    y_negative: Tensor | None  # (K,) drawn from it; None when its expectation is used
    start: Tensor | None = None  # (K, D) the persistent chains that the steps lead on from, if any


class Penalty(NamedTuple):
    """The slopes of a further loss by each unit's input, for the labelled rows. None stands for zero."""

    relevant: Tensor | None = None  # (K, C·R)
    irrelevant: Tensor | None = None  # (K, G)


NO_PENALTY = Penalty()


@dataclass
class HybridModel(Classifier, BoltzmannModel):
    relevant: Tensor  # (C, R, D)
    relevant_bias: Tensor  # (C, R)
    irrelevant: Tensor  # (G, D)
    irrelevant_bias: Tensor  # (G,)
    class_bias: Tensor | None = None  # (C,) not in the paper
    route: Callable[[Tensor, int], Route] = route
    LAYERS: ClassVar = {"relevant": "relevant_bias", "irrelevant": "irrelevant_bias"}

    @classmethod
    def start(
        cls,
        visible: Visible,
        shape: tuple[int, int, int],
        random: RandomStreams,
        std: float,
        relevant_bias: float,
        irrelevant_bias: float = 0.0,
    ) -> "HybridModel":
        """A new model of `shape` (C, R, G)."""
        n_classes, n_relevant, n_irrelevant = shape
        relevant = random.weights("relevant", (n_classes, n_relevant, len(visible.bias)), std)
        irrelevant = random.weights("irrelevant", (n_irrelevant, len(visible.bias)), std)
        bias = relevant.new_full((n_classes, n_relevant), relevant_bias)
        return cls(visible, relevant, bias, irrelevant, relevant.new_full((n_irrelevant,), irrelevant_bias))

    @property
    def n_classes(self) -> int:
        return len(self.relevant)

    def unit_groups(self) -> dict[str, slice]:
        split = self.relevant_bias.numel()
        return {"relevant": slice(0, split), "irrelevant": slice(split, split + len(self.irrelevant))}

    def relevant_input(self, x: Tensor) -> Tensor:
        """What x sends to every class's units: (K, C, R)."""
        flat = linear(self.visible.centred(x), self.relevant.flatten(0, 1), self.relevant_bias.flatten())
        return flat.view(len(x), *self.relevant_bias.shape)

    def irrelevant_input(self, x: Tensor) -> Tensor:
        return linear(self.visible.centred(x), self.irrelevant, self.irrelevant_bias)

    def irrelevant_probabilities(self, x: Tensor) -> Tensor:
        """P(g = 1 | x), Luo eq. 10."""
        return self.irrelevant_input(x).sigmoid_()

    def relevant_probabilities(self, x: Tensor, y: Tensor) -> Tensor:
        """P(h = 1 | x, y), Luo eq. 11."""
        own = self.route(y, self.n_classes).up(self.visible.centred(x), self.relevant)
        return own.add_(self.relevant_bias[y]).sigmoid_()

    def visible_mean(self, h: Tensor, g: Tensor, y: Tensor) -> Tensor:
        """E[x | g, h, y], Luo eq. 12."""
        drive = self.route(y, self.n_classes).down(h, self.relevant)
        return self.visible.mean(drive.add_(self.visible.bias).addmm_(g, self.irrelevant))

    def features(self, x: Tensor) -> Tensor:
        """Every class's units answer as if the row were theirs."""
        return torch.cat([self.relevant_input(x).flatten(1), self.irrelevant_input(x)], 1).sigmoid_()

    def deciding_features(self, x: Tensor) -> Tensor:
        return self.relevant_input(x).flatten(1).sigmoid_()

    def hidden_given(self, x: Tensor, y: Tensor | None) -> Tensor:
        assert y is not None
        return self._one_class(self.features(x), y)

    def invert(self, features: Tensor) -> Tensor:
        """Through the likeliest class's units alone, which softplus(a) = −log(1 − σ(a)) tells."""
        h = features[:, : self.relevant_bias.numel()].unflatten(1, self.relevant_bias.shape)
        return self.visible_given(self._one_class(features, (1 - h).clamp(min=1e-7).log().sum(2).argmin(1)))

    def reconstruct(self, x: Tensor) -> Tensor:
        return self.visible_given(self.hidden_given(x, self.class_scores(x).argmax(1)))

    def _one_class(self, hidden: Tensor, y: Tensor) -> Tensor:
        """(K, units) with the other classes' units switched off."""
        own = self._one_hot(y).repeat_interleave(self.relevant.shape[1], 1)
        return hidden * pad(own, (0, len(self.irrelevant)), value=1)

    def class_scores(self, x: Tensor) -> Tensor:
        """Luo eq. 13. The irrelevant units cancel out of it."""
        return self._scores(self.relevant_input(x))

    def _scores(self, relevant_input: Tensor) -> Tensor:
        scores = softplus(relevant_input).sum(-1)
        return scores if self.class_bias is None else scores + self.class_bias

    def _posterior(self, relevant_input: Tensor, temperature: float) -> Tensor:
        """P(y | x) from the (K, C, R) inputs: Luo eq. 21, which is eq. 13 at temperature 1."""
        return self._scores(relevant_input).div_(temperature).softmax(1)

    def label_scores(self, inputs: Tensor) -> Tensor:
        relevant, irrelevant = (inputs[..., units] for units in self.unit_groups().values())
        shared = softplus(irrelevant).sum(-1, keepdim=True)
        return self._scores(relevant.unflatten(-1, self.relevant_bias.shape)) + shared

    def chain(
        self,
        x: Tensor,
        y: Tensor,
        n_steps: int,
        random: RandomStreams,
        *,
        temperature: float,
        sample_visible: bool,
        sample_label: bool,
        start: Tensor | None = None,
    ) -> HybridChain:
        """Luo's Algorithm 1: sample g and h, then x⁻ with y fixed, then y⁻ from P(y | x⁻).

        With `start`, a persistent chain of each row's class, the steps lead on from those, and y⁻ is y.
        """
        h = h_data = self.relevant_probabilities(x, y)
        g = g_data = self.irrelevant_probabilities(x)
        if start is not None:
            h, g = self.relevant_probabilities(start, y), self.irrelevant_probabilities(start)
        steps = []
        for left in reversed(range(n_steps)):
            h_sample, g_sample = random.bernoulli("h", h), random.bernoulli("g", g)
            x_negative = self.visible_mean(h_sample, g_sample, y)
            if sample_visible or start is not None:
                x_negative = self.visible.sample(x_negative, random)
            steps.append(HybridStep(h_sample, g_sample, x_negative))
            g = self.irrelevant_probabilities(x_negative)
            if left:
                h = self.relevant_probabilities(x_negative, y)
        input_negative = self.relevant_input(x_negative)
        p_negative = self._posterior(input_negative, temperature)
        y_negative = y if start is not None else random.categorical("y", p_negative) if sample_label else None
        return HybridChain(x, y, h_data, g_data, steps, input_negative, g, p_negative, y_negative, start)

    def gradients(
        self,
        chain: HybridChain,
        alpha: float = 0.0,
        temperature: float = 1.0,
        labelled: int | None = None,
        penalty: Penalty = NO_PENALTY,
        adversarial: float = 0.0,
    ) -> Gradients:
        """K times the updates of Luo eq. 15 and 16, plus α · T · ∇log P(y | x), which is not in the paper.

        That term, the class biases' T · ∇log P(y | x) and the `penalty`, which is descended, take only the
        first `labelled` rows. They join the positive phase's product, as in Xie's Algorithm 1. With an
        `adversarial` step P(y | x) is taken at rows moved that far, which are further rows of the product.
        """
        x_negative, x_seen, y_seen = chain.steps[-1].x, chain.x[:labelled], chain.y[:labelled]
        if is_moved := bool(alpha and adversarial):
            x_seen = self.adversarial(x_seen, y_seen, temperature, adversarial)
        x = self.visible.centred(torch.cat([chain.x, x_negative]))  # (2K, D)
        g = torch.cat([chain.g, -chain.g_negative])  # (2K, G)
        if penalty.irrelevant is not None:
            g[: len(penalty.irrelevant)] -= penalty.irrelevant
        shared: Gradients = {
            "irrelevant": Outer(g, x),
            "irrelevant_bias": g.sum(0),
            "visible_bias": (chain.x - x_negative).sum(0),
        }
        if alpha or self.class_bias is not None:
            slope, miss = self._label_slope(x_seen, y_seen, temperature)
            shared |= {} if self.class_bias is None else {"class_bias": temperature * miss.sum(0)}
        if chain.y_negative is not None and not alpha and penalty.relevant is None:
            # Each row touches one class's units.
            rows = torch.arange(len(chain.y), device=x.device)
            h = torch.cat([chain.h, -chain.input_negative[rows, chain.y_negative].sigmoid_()])  # (2K, R)
            y = torch.cat([chain.y, chain.y_negative])
            return shared | {
                "relevant": self.route(y, self.n_classes).outer(h, x),
                "relevant_bias": self._one_hot(y).T @ h,
            }
        positive = spread(chain.h, self._one_hot(chain.y))
        if alpha and not is_moved:
            positive[:labelled] += alpha * temperature * slope
        if penalty.relevant is not None:
            positive[:labelled] -= penalty.relevant.unflatten(1, self.relevant_bias.shape)
        share = chain.p_negative if chain.y_negative is None else self._one_hot(chain.y_negative)
        h = torch.cat([positive, chain.input_negative.sigmoid().mul_(-share[:, :, None])])  # (2K, C, R)
        if is_moved:
            h, x = torch.cat([h, alpha * temperature * slope]), torch.cat([x, self.visible.centred(x_seen)])
        return shared | {"relevant": Outer(h.flatten(1), x), "relevant_bias": h.sum(0)}

    def discriminative_gradients(self, x: Tensor, y: Tensor, temperature: float) -> Gradients:
        """∇ Σ log P(y | x), which fine-tuning ascends (Luo, section 6.1)."""
        slope, _ = self._label_slope(x, y, temperature)
        return {"relevant": Outer(slope.flatten(1), self.visible.centred(x)), "relevant_bias": slope.sum(0)}

    def adversarial(self, x: Tensor, y: Tensor, temperature: float, length: float) -> Tensor:
        """Each row moved by a Euclidean `length` in the direction that lowers log P(y | x) fastest.

        The slope is divided by 1 − P(y | x), which keeps its direction where that rounds to zero.
        """
        inputs, own = self.relevant_input(x), self._one_hot(y)
        rivals = self._scores(inputs).div_(temperature).masked_fill_(own.bool(), -torch.inf).softmax(1)
        slope = inputs.sigmoid_().mul_((rivals - own)[:, :, None]).flatten(1) @ self.relevant.flatten(0, 1)
        return x + length * normalize(slope)

    def _label_slope(self, x: Tensor, y: Tensor, temperature: float) -> tuple[Tensor, Tensor]:
        """∂ log P(y | x) by each relevant unit's input, (K, C, R), and by each class's score, (K, C)."""
        inputs = self.relevant_input(x)
        miss = (self._one_hot(y) - self._posterior(inputs, temperature)) / temperature
        return inputs.sigmoid_().mul_(miss[:, :, None]), miss

    def _one_hot(self, y: Tensor) -> Tensor:
        return Masked(y, self.n_classes).mask
