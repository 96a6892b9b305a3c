"""The papers' definitions, written as plainly as can be. The fast code is tested against these."""

import itertools
import math

import torch

from rbmcore.models.classrbm import ClassRBMModel
from rbmcore.models.hybrid import HybridModel
from rbmcore.models.random_streams import RandomStreams
from rbmcore.models.rbm import RBMModel
from rbmcore.models.visible import Visible


def _randomised(model):
    random = RandomStreams(1)
    for name, parameter in model.parameters().items():
        parameter.copy_(random.weights(name, parameter.shape, 0.7))
    return model


def _visible(n_features, gaussian, centre):
    return Visible.around(torch.linspace(0.2, 0.7, n_features), gaussian=gaussian, centre=centre)


def tiny_rbm(gaussian=False, centre=False):
    return _randomised(RBMModel.start(_visible(4, gaussian, centre), 3, RandomStreams(0), 0.1))


def tiny_hybrid(gaussian=False, centre=False, n_irrelevant=2):
    return _randomised(
        HybridModel.start(_visible(4, gaussian, centre), (3, 2, n_irrelevant), RandomStreams(0), 0.1, 0)
    )


def tiny_classrbm(gaussian=False, centre=False):
    shapes = (3, 4), (3,), (3, 3), (3,)
    return _randomised(ClassRBMModel(_visible(4, gaussian, centre), *map(torch.zeros, shapes)))


def leaves(model):
    """float64 copies of the parameters, for autograd."""
    return {name: p.double().requires_grad_() for name, p in model.parameters().items()}


def states(n):
    return torch.tensor(list(itertools.product((0.0, 1.0), repeat=n)), dtype=torch.float64).reshape(2**n, n)


def seen(model, x):
    return x.double() if model.visible.centre is None else x.double() - model.visible.centre


def visible_energy(model, p, x):
    x, b = x.double(), p["visible_bias"]
    return ((x - b) ** 2).sum() / 2 if model.visible.gaussian else -(b @ x)


def rbm_energy(model, p, x, h):
    """Xie eq. 1."""
    return visible_energy(model, p, x) - h @ p["weights"] @ seen(model, x) - p["hidden_bias"] @ h


def rbm_free_energy(model, p, x):
    return -torch.stack([-rbm_energy(model, p, x, h) for h in states(len(p["hidden_bias"]))]).logsumexp(0)


def hybrid_energy(model, p, x, y, g, h):
    """Luo eq. 8, with biases."""
    shared = g @ (p["irrelevant"] @ seen(model, x) + p["irrelevant_bias"])
    own = h @ (p["relevant"][y] @ seen(model, x) + p["relevant_bias"][y])
    return visible_energy(model, p, x) - shared - own


def hybrid_free_energy(model, p, x, y):
    hidden = itertools.product(states(len(p["irrelevant"])), states(p["relevant"].shape[1]))
    return -torch.stack([-hybrid_energy(model, p, x, y, g, h) for g, h in hidden]).logsumexp(0)


def hybrid_log_posterior(model, p, x, temperature=1.0):
    """Luo eq. 13 and 21."""
    energies = torch.stack([hybrid_free_energy(model, p, x, y) for y in range(len(p["relevant"]))])
    return (-energies / temperature).log_softmax(0)


def fisher_graphs(y):
    """Xie eq. 13 and 14."""
    k = len(y)
    within, between = torch.zeros(k, k), torch.zeros(k, k)
    for i, j in itertools.product(range(k), repeat=2):
        n_c = int((y == y[i]).sum())
        within[i, j] = 1 / n_c if y[i] == y[j] else 0
        between[i, j] = 1 / k - 1 / n_c if y[i] == y[j] else 1 / k
    return within, between


def marginal_graphs(x, y, k1, k2, heat):
    """Xie eq. 18 to 21."""
    rows, y = range(len(y)), y.tolist()
    distance = {(i, j): float(((x[i] - x[j]).double() ** 2).sum()) for i in rows for j in rows}
    within, between = set(), set()
    for i in rows:
        within.update(sorted(((i, j) for j in rows if j != i and y[j] == y[i]), key=distance.get)[:k1])
    for c in set(y):
        pairs = sorted(((i, j) for i in rows for j in rows if y[i] == c != y[j]), key=distance.get)
        between.update(pairs[: k2 or None])

    def matrix(pairs):
        edges = {(min(pair), max(pair)) for pair in pairs}
        tau = sum(distance[edge] for edge in edges) / max(len(edges), 1)
        weights = torch.zeros(len(y), len(y))
        for i, j in edges:
            weights[i, j] = weights[j, i] = math.exp(-distance[i, j] / tau) if heat and tau else 1
        return weights

    return matrix(within), matrix(between)


def criterion(name, h, within, between):
    """L₂ of Xie eq. 15 or 17."""
    apart = ((h[:, None] - h[None]) ** 2).sum(2)
    return (
        (within * apart).sum() / (between * apart).sum()
        if name == "fda"
        else ((within - between) * apart).sum()
    )
