"""Running a trained model downwards, from hidden units to pictures. No run's random streams move."""

from dataclasses import replace
from itertools import islice
from typing import Any

import torch
from torch import Tensor

from rbmcore.models.base import BoltzmannModel, Classifier
from rbmcore.models.random_streams import RandomStreams
from rbmcore.models.sampling import gibbs_means
from rbmcore.models.visible import Visible

SHOWN_STEPS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)


def partial_reconstructions(model: BoltzmannModel, x: Tensor, y: Tensor) -> dict[str, Tensor]:
    """The rows rebuilt from each kind of unit with the others switched off (Luo eq. 12).

    A kind with no units is left out. Where there are two kinds, `both` has the whole rebuild.
    """
    hidden, rebuilt = model.hidden_given(x, y), {}
    kinds = {kind: units for kind, units in model.unit_groups().items() if units.stop > units.start}
    for kind, units in (kinds | ({"both": slice(None)} if len(kinds) > 1 else {})).items():
        alone = torch.zeros_like(hidden)
        alone[:, units] = hidden[:, units]
        rebuilt[kind] = model.visible_given(alone)
    return rebuilt


def shared_units(model: BoltzmannModel, x: Tensor) -> Tensor:
    """What the class-irrelevant units answer: (K, 0) if there are none."""
    return model.features(x)[:, model.unit_groups().get("irrelevant", slice(0))]


def _holding(model: BoltzmannModel, held: Tensor | None) -> BoltzmannModel:
    """The model whose irrelevant units are fixed at `held`, (G,): their share becomes visible bias."""
    if held is None or not held.numel():
        return model
    tensors = model.tensors()
    silent: dict[str, Any] = {name: tensors[name][:0] for name in ("irrelevant", model.LAYERS["irrelevant"])}
    visible = replace(model.visible, bias=model.visible.bias + held @ tensors["irrelevant"])
    return replace(model, visible=visible, **silent)


def noise_rows(visible: Visible, rows: int, seed: int) -> Tensor:
    """Where chains of that seed start. It is drawn apart from their own coins."""
    return visible.noise(rows, RandomStreams(seed + 1, visible.bias.device))


def gibbs_chain(
    model: BoltzmannModel,
    start: Tensor,
    steps: int,
    seed: int,
    y: Tensor | None = None,
    held: Tensor | None = None,
) -> dict[int, Tensor]:
    """E[x | hidden] at a few steps and the last. The labels `y` and the irrelevant units `held` stay."""
    means = gibbs_means(_holding(model, held), start, y, RandomStreams(seed, start.device))
    numbered = enumerate(islice(means, steps), 1)
    return {0: start} | {step: mean for step, mean in numbered if step in (*SHOWN_STEPS, steps)}


def complete(model: BoltzmannModel, x: Tensor, known: Tensor, chains: int, steps: int, seed: int) -> Tensor:
    """Guesses at the values of one row that are not `known`, with the others clamped: (chains, D).

    Neither those values nor the row's class are looked at. They start as noise, and before each sweep
    a classifier draws every chain's label afresh from P(y | x).
    """
    random = RandomStreams(seed, x.device)
    rows = mean = torch.where(known, x, noise_rows(model.visible, chains, seed))
    for _ in range(steps):
        y = (
            random.categorical("y", model.class_probabilities(rows))
            if isinstance(model, Classifier)
            else None
        )
        mean = next(gibbs_means(model, rows, y, random, known))
        rows = torch.where(known, x, model.visible.sample(mean, random))
    return mean
