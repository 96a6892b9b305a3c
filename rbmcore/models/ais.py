"""The log-likelihood of any Boltzmann model, by annealed importance sampling (Neal, 2001).

Chains start in a model of independent visible units, whose partition function Z is known, and are led to
the real one through models whose parameters lie in between. Their weights estimate the ratio of the two Z.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import softplus

from rbmcore import work
from rbmcore.errors import InputError
from rbmcore.memory import check_memory
from rbmcore.models.base import BoltzmannModel
from rbmcore.models.random_streams import RandomStreams

CHAINS, STEPS = 100, 5000
MIN_CHAINS_PER_CLASS, MIN_EFFECTIVE_CHAINS, RESAMPLES, BLOCK = 20, 10, 1000, 2048
BINARISED = "Bernoulli units need 0 or 1, so each value between was tossed as a coin with that chance of 1."


class LogLikelihood(NamedTuple):
    """In nats a row, with any label summed out."""

    mean: float
    interval: tuple[float, float]
    """Of 95 %, from resampling the chains. It covers the estimate of Z, and not the choice of rows."""
    log_partition: float
    effective_chains: float
    warnings: tuple[str, ...]

    def shifted(self, nats: float) -> "LogLikelihood":
        """The same estimate with a constant added, as by a change of units."""
        low, high = self.interval
        return self._replace(mean=self.mean + nats, interval=(low + nats, high + nats))

    def __str__(self) -> str:
        return "{:.2f} nats a row (95 % interval {:.2f} to {:.2f})".format(self.mean, *self.interval)


def _tempered(model: BoltzmannModel, beta: float, base_bias: Tensor) -> BoltzmannModel:
    """The model at inverse temperature β: at 0, independent visible units with `base_bias`."""
    scaled = {name: beta * tensor for name, tensor in model.parameters().items()}
    scaled["visible_bias"] += (1 - beta) * base_bias
    return model.from_tensors(model.tensors() | scaled, model.visible.gaussian)


def _chains(model: BoltzmannModel, chains: int) -> tuple[int, int]:
    """How many labels there are, and how many chains each gets."""
    labels = len(model.label_scores(model.hidden_biases()))
    return labels, chains if labels == 1 else max(chains // labels, MIN_CHAINS_PER_CLASS)


def bytes_needed(model: BoltzmannModel, chains: int) -> int:
    """For the tempered models, the chains' states and the resampling of their weights."""
    (labels, each), (units, n_features) = _chains(model, chains), model.components().shape
    a_chain = 4 * (6 * n_features + 4 * labels + units * model.COPIES_OF_UNITS) + 24 * RESAMPLES
    return 4 * 4 * units * n_features + labels * each * a_chain


def log_weights(
    model: BoltzmannModel, mean: Tensor, chains: int, steps: int, random: RandomStreams
) -> Tensor:
    """Estimates of log Z for each label: (C, chains a label). Labels stay fixed, as they hardly ever mix."""
    gaussian = model.visible.gaussian
    base_bias = mean if gaussian else torch.logit(mean, eps=1e-3)
    before = _tempered(model, 0, base_bias)
    hidden = before.label_scores(torch.zeros_like(model.hidden_biases()))  # (C,)
    each = _chains(model, chains)[1]
    y = torch.arange(len(hidden), device=mean.device).repeat_interleave(each)
    visible = len(mean) * math.log(2 * math.pi) / 2 if gaussian else softplus(base_bias).sum()
    weights, x = (hidden + visible).double()[y], before.visible.noise(len(y), random)
    for step in work.steps(range(1, steps + 1)):
        now = _tempered(model, step / steps, base_bias)
        weights += (before.free_energy(x) - now.free_energy(x)).gather(1, y[:, None])[:, 0]
        x, before = now.visible.sample(now.sweep(x, y, random), random).to(x), now
    return weights.view(len(hidden), each).cpu()


def log_likelihood(
    model: BoltzmannModel, x: Tensor, *, chains: int = CHAINS, steps: int = STEPS, seed: int = 0
) -> LogLikelihood:
    """The mean log P(x) of these rows. Too few `steps` flatter a model."""
    if chains < 2 or steps < 1:
        raise InputError(f"AIS needs 2 chains and 1 step at least, not {chains} and {steps}.")
    check_memory(bytes_needed(model, chains), "These chains need", "Use fewer chains or a smaller model")
    random, warnings, energy = RandomStreams(seed, model.visible.bias.device), [], 0.0
    total, is_binary = torch.zeros_like(model.visible.bias), True
    for start in range(0, len(x), BLOCK):
        work.give_way()
        rows = x[start : start + BLOCK]
        if not model.visible.gaussian:
            is_binary &= bool(((rows == 0) | (rows == 1)).all())
            rows = random.bernoulli("binary", rows).to(rows)
        energy += float(model.marginal_free_energy(rows).double().sum()) / len(x)
        total += rows.sum(0)
    if not is_binary:
        warnings.append(BINARISED)

    with work.job("Annealing"):
        weights = log_weights(model, total / len(x), chains, steps, random)
    labels, each = weights.shape
    drawn = torch.from_numpy(random.host("resample").integers(each, size=(RESAMPLES, labels, each)))
    again = weights.expand(RESAMPLES, -1, -1).gather(2, drawn).logsumexp((1, 2)) - math.log(each)
    high, low = (-energy - float(again.quantile(share)) for share in (0.025, 0.975))
    log_partition = float(weights.logsumexp((0, 1))) - math.log(each)
    effective = 1 / float(weights.flatten().softmax(0).square().sum())
    if not effective >= MIN_EFFECTIVE_CHAINS:
        warnings.append(
            f"The estimate is unreliable, and probably too high: only {effective:.1f} of its "
            f"{weights.numel()} chains carry weight. Raise the steps."
        )
    return LogLikelihood(-energy - log_partition, (low, high), log_partition, effective, tuple(warnings))
