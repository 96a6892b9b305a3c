"""The classification RBM: E(x, y, h) = −bᵀx − d_y − hᵀ(Wx + c + U_y). K rows, C classes, F hidden units."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import one_hot, softplus

from rbmcore.models.base import BoltzmannModel, Classifier
from rbmcore.models.gradient import Gradients, Outer
from rbmcore.models.random_streams import RandomStreams

CLASSES_AT_ONCE = 16
"""Scoring needs a number for each row, class and unit, so it takes the classes a few at a time."""


class LabelledStep(NamedTuple):
    h_sample: Tensor  # (K, F)
    x: Tensor  # (K, D) x⁻: its mean, or a sample
    p: Tensor  # (K, C) P(y | the sampled h)
    y: Tensor  # (K,) drawn from it
    h: Tensor  # (K, F) P(h | x⁻, y⁻)


class LabelledChain(NamedTuple):
    x: Tensor
    y: Tensor
    h: Tensor  # (K, F) P(h | x, y)
    steps: list[LabelledStep]
    start: Tensor | None = None
    """The rows of the persistent chains that the steps lead on from instead."""


@dataclass
class ClassRBMModel(Classifier, BoltzmannModel):
    weights: Tensor  # (F, D) W
    hidden_bias: Tensor  # (F,) c
    class_weights: Tensor  # (C, F) U
    class_bias: Tensor  # (C,) d
    LAYERS: ClassVar = {"weights": "hidden_bias"}
    COPIES_OF_UNITS: ClassVar = 2 * CLASSES_AT_ONCE + 5

    def label_scores(self, inputs: Tensor) -> Tensor:
        parts = self.class_weights.split(CLASSES_AT_ONCE)
        return (
            torch.cat([softplus(inputs[..., None, :] + part).sum(-1) for part in parts], -1) + self.class_bias
        )

    def class_scores(self, x: Tensor) -> Tensor:
        return self.label_scores(self.hidden_input(x))

    def hidden_given(self, x: Tensor, y: Tensor | None) -> Tensor:
        return (self.hidden_input(x) + self.class_weights[y]).sigmoid_()

    def features(self, x: Tensor) -> Tensor:
        """P(h = 1 | x): each label's answer, weighted by P(y | x)."""
        inputs = self.hidden_input(x)
        shares = self.label_scores(inputs).softmax(1).split(CLASSES_AT_ONCE, 1)
        parts = zip(shares, self.class_weights.split(CLASSES_AT_ONCE), strict=True)
        return torch.stack([(p[:, None] @ (inputs[:, None] + u).sigmoid())[:, 0] for p, u in parts]).sum(0)

    def chain(
        self,
        x: Tensor,
        y: Tensor,
        n_steps: int,
        random: RandomStreams,
        *,
        sample_visible: bool,
        start: tuple[Tensor, Tensor] | None = None,
    ) -> LabelledChain:
        """Gibbs sampling from the data or the persistent chains `start`. Labels are drawn again too."""
        chain = LabelledChain(x, y, self.hidden_given(x, y), [], start and start[0])
        h = self.hidden_given(*start) if start else chain.h
        for _ in range(n_steps):
            h_sample = random.bernoulli("h", h)
            x, p = (
                self.visible_given(h_sample),
                torch.addmm(self.class_bias, h_sample, self.class_weights.T).softmax(1),
            )
            x, y = (
                self.visible.sample(x, random) if sample_visible or start else x,
                random.categorical("y", p),
            )
            h = self.hidden_given(x, y)
            chain.steps.append(LabelledStep(h_sample, x, p, y, h))
        return chain

    def generative_gradients(self, chain: LabelledChain) -> Gradients:
        """CD's estimate of ∇ Σ log P(x, y)."""
        end = chain.steps[-1]
        hidden = torch.cat([chain.h, -end.h])  # (2K, F)
        labels = one_hot(torch.cat([chain.y, end.y]), len(self.class_bias)).to(hidden)  # (2K, C)
        return {
            "weights": Outer(hidden, self.visible.centred(torch.cat([chain.x, end.x]))),
            "hidden_bias": hidden.sum(0),
            "class_weights": labels.T @ hidden,
            "class_bias": labels[: len(end.y)].sum(0) - labels[len(end.y) :].sum(0),
            "visible_bias": (chain.x - end.x).sum(0),
        }

    def discriminative_gradients(self, x: Tensor, y: Tensor) -> Gradients:
        """∇ Σ log P(y | x), exactly."""
        inputs = self.hidden_input(x)
        miss = one_hot(y, len(self.class_bias)) - self.label_scores(inputs).softmax(1)  # (K, C)
        slope = (inputs[:, None] + self.class_weights).sigmoid_().mul_(miss[:, :, None])  # (K, C, F)
        return {
            "weights": Outer(hidden := slope.sum(1), self.visible.centred(x)),
            "hidden_bias": hidden.sum(0),
            "class_weights": slope.sum(0),
            "class_bias": miss.sum(0),
            "visible_bias": torch.zeros_like(self.visible.bias),
        }
