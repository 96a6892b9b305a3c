"""The log-likelihood of any Boltzmann model, by annealed importance sampling (Neal, 2001).

Chains start in a model of independent visible units, whose partition function Z is known, and are led to
the real one through models whose parameters lie in between. Their weights estimate the ratio of the two Z.
Z belongs to the model, so the rows that are scored have no part in it.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import softplus

from rbmcore import work
from rbmcore.errors import InputError
from rbmcore.memory import check_memory
from rbmcore.models.base import BoltzmannModel, Classifier
from rbmcore.models.random_streams import RandomStreams

CHAINS, STEPS, PILOT_STEPS = 100, 5000, 200
UNTIL_RELIABLE = (STEPS, 4 * STEPS)
MIN_CHAINS_PER_CLASS, MIN_EFFECTIVE_CHAINS, RESAMPLES, BLOCK = 20, 10, 1000, 2048
TOSSED_ROWS = 4000
"""Rows with grey values are tossed twice, or as often as gives this many rows of 0 and 1."""


class LogLikelihood(NamedTuple):
    """In nats a row, with any label summed out."""

    mean: float
    interval: tuple[float, float]
    """Of 95 %. It covers the estimate of Z and any coin tosses, but not the choice of rows."""
    log_partition: float
    effective_chains: float
    warnings: tuple[str, ...]
    steps: int
    tosses: int
    """How often each row was turned into 0 and 1, with its values as the chances. 0 if none had to be."""

    def shifted(self, nats: float) -> "LogLikelihood":
        """The same estimate with a constant added, as by a change of units."""
        low, high = self.interval
        return self._replace(mean=self.mean + nats, interval=(low + nats, high + nats))

    def __str__(self) -> str:
        return "{:.2f} nats a row (95 % interval {:.2f} to {:.2f})".format(self.mean, *self.interval)


def _is_centred_rbm(model: BoltzmannModel) -> bool:
    return model.visible.centre is not None and not isinstance(model, Classifier)


def _beta(model: BoltzmannModel, share: float) -> float:
    """β after that share of the steps. A centred RBM's chains change most near 1, so most steps go there."""
    return 1 - (1 - share) ** 3 if _is_centred_rbm(model) else share


def _tempered(model: BoltzmannModel, beta: float, base_bias: Tensor) -> BoltzmannModel:
    """The model at inverse temperature β: at 0, independent visible units with `base_bias`.

    A centred model with no label keeps its hidden biases, which are its units' inputs at the mean row. Scaled
    to 0, they would switch half the units on, and the chains would fade to blanks on the way.
    """
    kept = model.LAYERS.values() if _is_centred_rbm(model) else ()
    scaled = {name: beta * tensor for name, tensor in model.parameters().items() if name not in kept}
    scaled["visible_bias"] += (1 - beta) * base_bias
    return model.from_tensors(model.tensors() | scaled, model.visible.gaussian)


def _chains(model: BoltzmannModel, chains: int) -> tuple[int, int]:
    """How many labels there are, and how many chains each gets on average."""
    labels = len(model.label_scores(model.hidden_biases()))
    return labels, chains if labels == 1 else max(chains // labels, MIN_CHAINS_PER_CLASS)


def bytes_needed(model: BoltzmannModel, chains: int) -> int:
    """For the tempered models, the chains' states and the resampling of their weights."""
    (labels, each), (units, n_features) = _chains(model, chains), model.components().shape
    a_chain = 4 * (6 * n_features + 4 * labels + units * model.COPIES_OF_UNITS) + 24 * RESAMPLES
    return 4 * 4 * units * n_features + labels * each * a_chain


def anneal(
    model: BoltzmannModel, mean: Tensor, counts: list[int], steps: int, random: RandomStreams
) -> tuple[list[Tensor], Tensor]:
    """Lead `counts` chains for each label from independent units at `mean` to the model.

    It gives each label's log weights, whose exponentials sum to its part of Z, and the chains' last mean.
    Labels stay fixed, as they hardly ever mix.
    """
    gaussian = model.visible.gaussian
    base_bias = mean if gaussian else torch.logit(mean, eps=1e-3)
    before = _tempered(model, 0, base_bias)
    hidden = before.label_scores(before.hidden_biases())  # (C,)
    y = torch.arange(len(counts)).repeat_interleave(torch.tensor(counts)).to(mean.device)
    visible = len(mean) * math.log(2 * math.pi) / 2 if gaussian else softplus(base_bias).sum()
    weights, x = (hidden + visible).double()[y], before.visible.noise(len(y), random)
    for step in work.steps(range(1, steps + 1)):
        now = _tempered(model, _beta(model, step / steps), base_bias)
        weights += (before.free_energy(x) - now.free_energy(x)).gather(1, y[:, None])[:, 0]
        expected = now.sweep(x, y, random)
        x, before = now.visible.sample(expected, random).to(x), now
    return [own - math.log(len(own)) for own in weights.cpu().split(counts)], expected.mean(0)


def _shared_out(weights: list[Tensor], each: int) -> list[int]:
    """The chains for each label. Often one label has nearly all of Z, and then most chains should be its own.

    The earlier `weights` are rough, so the shares follow their square root, and every label keeps a few.
    """
    shares = (torch.stack([own.logsumexp(0) for own in weights]) / 2).nan_to_num().softmax(0)
    kept = max(each // 4, 2)
    return [kept + round(float(share) * (each - kept) * len(weights)) for share in shares]


def _free_energy(model: BoltzmannModel, x: Tensor, random: RandomStreams) -> tuple[float, float, int]:
    """The rows' mean free energy, its standard error from coin tosses, and the tosses of a grey row."""
    total, variance, tosses = 0.0, 0.0, 0
    for start in range(0, len(x), BLOCK):
        work.give_way()
        rows = x[start : start + BLOCK]
        if model.visible.gaussian or bool(((rows == 0) | (rows == 1)).all()):
            total += float(model.marginal_free_energy(rows).double().sum())
            continue
        tosses = max(2, TOSSED_ROWS // len(x))
        tossed = (random.bernoulli("binary", rows).to(rows) for _ in work.steps(range(tosses)))
        energies = torch.stack([model.marginal_free_energy(each) for each in tossed]).double()
        total += float(energies.mean(0).sum())
        variance += float(energies.var(0).sum()) / tosses
    return total / len(x), math.sqrt(variance) / len(x), tosses


def log_likelihood(
    model: BoltzmannModel,
    x: Tensor,
    *,
    chains: int = CHAINS,
    steps: int | Sequence[int] = UNTIL_RELIABLE,
    seed: int = 0,
) -> LogLikelihood:
    """The mean log P(x) of these rows. Bernoulli units take a value between 0 and 1 as a coin's chance of 1.

    Too few `steps` flatter a model. Several numbers are tried in turn, until enough chains carry weight.
    """
    attempts = list(steps) if isinstance(steps, Sequence) else [steps]
    if chains < 2 or min(attempts, default=0) < 1:
        raise InputError(f"AIS needs 2 chains and 1 step at least, not {chains} and {steps}.")
    check_memory(bytes_needed(model, chains), "These chains need", "Use fewer chains or a smaller model")
    random = RandomStreams(seed, model.visible.bias.device)
    energy, toss_error, tosses = _free_energy(model, x, random)
    (labels, each), visible = _chains(model, chains), model.visible
    # The nearer the chains start to the model's own mean, the fewer steps they need. A centred model holds
    # its training rows' mean. A pilot finds a mean for the others, and which labels matter.
    mean = visible.mean(visible.bias.clone()) if visible.centre is None else visible.centre
    with work.job("Annealing a pilot"):
        weights, reached = anneal(model, mean, [each] * labels, min(PILOT_STEPS, attempts[0]), random)
    mean = reached if visible.centre is None else mean
    for taken in attempts:
        with work.job(f"Annealing in {taken:,} steps"):
            weights = anneal(model, mean, _shared_out(weights, each), taken, random)[0]
        pooled = torch.cat(weights)
        effective = 1 / float(pooled.softmax(0).square().sum())
        if is_reliable := effective >= MIN_EFFECTIVE_CHAINS:
            break

    host = random.host("resample")
    drawn = [own[host.integers(len(own), size=(RESAMPLES, len(own)))] for own in weights]
    again = torch.cat(drawn, 1).logsumexp(1)
    again += torch.from_numpy(host.normal(0, toss_error, RESAMPLES))
    high, low = (-energy - float(again.quantile(share)) for share in (0.025, 0.975))
    log_partition = float(pooled.logsumexp(0))
    unreliable = (
        f"The estimate is unreliable, and probably too high: after {taken:,} steps only {effective:.1f} of "
        f"its {len(pooled)} chains carry weight. Raise the steps."
    )
    warnings = () if is_reliable else (unreliable,)
    return LogLikelihood(
        -energy - log_partition, (low, high), log_partition, effective, warnings, taken, tosses
    )
