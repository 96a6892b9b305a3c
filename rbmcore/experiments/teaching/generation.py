"""Running a trained model downwards, from hidden units to pictures. The run's own generator is untouched."""

import torch
from torch import Tensor

from rbmcore.models.hybrid import HybridModel
from rbmcore.models.noise import Noise
from rbmcore.models.rbm import RBMModel
from rbmcore.models.visible import Visible

SHOWN_STEPS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)


def partial_reconstructions(model: HybridModel, x: Tensor, y: Tensor) -> dict[str, Tensor]:
    """Luo eq. 12 with the other kind of unit switched off: `relevant`, `irrelevant`, and `both`."""
    h, g = model.relevant_probabilities(x, y), model.irrelevant_probabilities(x)
    return {
        "relevant": model.visible_mean(h, torch.zeros_like(g), y),
        "irrelevant": model.visible_mean(torch.zeros_like(h), g, y),
        "both": model.visible_mean(h, g, y),
    }


def swap_label(model: HybridModel, x: Tensor, labels: Tensor, steps: int, seed: int = 0) -> Tensor:
    """One row redrawn under each label: Gibbs steps between h and x, while g stays as the row set it."""
    noise, mean = Noise(seed, x.device), x.expand(len(labels), -1)
    g = model.irrelevant_probabilities(mean)
    for _ in range(steps):
        mean = model.visible_mean(noise.bernoulli("h", model.relevant_probabilities(mean, labels)), g, labels)
    return mean


def noise_rows(visible: Visible, rows: int, seed: int) -> Tensor:
    """Samples of the visible layer with no hidden unit to guide it."""
    mean = visible.mean(visible.bias.repeat(rows, 1))
    return visible.sample(mean, Noise(seed + 1, mean.device))


def gibbs_chain(
    model: RBMModel | HybridModel,
    start: Tensor,
    steps: int,
    seed: int,
    y: Tensor | None = None,
    g: Tensor | None = None,
) -> dict[int, Tensor]:
    """E[x | hidden] at a few of the steps, the last among them.

    A hybrid holds its labels `y` fixed, and its irrelevant units too if `g` is given.
    """
    noise, x, shown = Noise(seed, start.device), start, {0: start}
    for step in range(1, steps + 1):
        if isinstance(model, RBMModel):
            mean = model.visible_mean(noise.bernoulli("h", model.hidden_probabilities(x)))
        else:
            assert y is not None
            h = noise.bernoulli("h", model.relevant_probabilities(x, y))
            shared = noise.bernoulli("g", model.irrelevant_probabilities(x)) if g is None else g
            mean = model.visible_mean(h, shared, y)
        x = model.visible.sample(mean, noise)
        if step in SHOWN_STEPS or step == steps:
            shown[step] = mean
    return shown
