"""Drawing rows from any Boltzmann model by Gibbs sampling."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np
import torch
from torch import Tensor

from rbmcore import work
from rbmcore.errors import InputError
from rbmcore.models.base import BoltzmannModel
from rbmcore.models.random_streams import RandomStreams

SWEEPS = 500


def gibbs_means(
    model: BoltzmannModel, x: Tensor, y: Tensor | None, random: RandomStreams, clamped: Tensor | None = None
) -> Iterator[Tensor]:
    """E[x | hidden] after each sweep from `x`, without end. The labels, and the `clamped` values, stay."""
    start = x
    while True:
        mean = model.sweep(x, y, random)
        x = model.visible.sample(mean, random).to(mean)
        if clamped is not None:
            mean, x = torch.where(clamped, start, mean), torch.where(clamped, start, x)
        yield mean
        work.give_way()


def sample(
    model: BoltzmannModel, n: int, y: Tensor | None, random: RandomStreams, sweeps: int = SWEEPS
) -> Tensor:
    """The means of `n` chains that start from noise: (n, D)."""
    chains = gibbs_means(model, model.visible.noise(n, random), y, random)
    return deque(islice(chains, sweeps), maxlen=1)[0]


def why_it_cannot_draw(settings: Mapping[str, Any]) -> str | None:
    """Why chains that start from noise end nowhere near the data of a model with these settings, if so."""
    if settings.get("objective") == "discriminative":
        return 'This model learnt only to classify. Fit it with objective="hybrid" and sampler="pcd" to draw.'
    if settings.get("sampler") == "cd":
        return 'Contrastive divergence does not teach a model to draw from noise. Fit it with sampler="pcd".'
    return None


def class_numbers(classes: Sequence[Any], y: Any, n: int) -> Tensor:
    """The labels of `n` chains, from one of `classes`, one for each chain, or None for all in turn."""
    if y is None:
        return torch.arange(n) % len(classes)
    wanted = np.ravel(np.asarray(y, dtype=object)).tolist()
    if len(wanted) not in (1, n):
        raise InputError(f"y must be one class, or {n} of them, not {len(wanted)}.")
    if unknown := [label for label in wanted if label not in classes]:
        raise InputError(f"There is no class {unknown[0]!r:.60}. Choose from {list(classes)!r:.200}.")
    return torch.tensor([classes.index(label) for label in wanted]).expand(n)
