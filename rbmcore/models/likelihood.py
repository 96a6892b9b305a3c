"""How well a Boltzmann model explains rows, without its normalising constant."""

import torch
from torch import Tensor

from rbmcore.models.base import BoltzmannModel

TAIL, VALUES_AT_ONCE = 7, 8


def pseudo_likelihood(model: BoltzmannModel, x: Tensor, every: int = 1) -> Tensor:
    """Σᵢ log P(xᵢ | the row's other values), in nats: (K,). Any label is summed out.

    Bernoulli units see each value rounded to 0 or 1. Left grey, a value would earn more the larger the
    weights are, whether they fit or not.

    With `every` above 1 the sum is estimated from every so-manyth value.

    A Gaussian unit's conditional is a mixture of normals of variance 1, for which a sum over values one
    apart is the integral to eight digits.
    """
    x = x if model.visible.gaussian else (x > 0.5).to(x)
    inputs, visible = model.hidden_input(x)[:, None], model.visible  # (K, 1, units)
    here, total = model.label_scores(inputs).logsumexp(2), x.new_zeros(len(x))
    columns = [part[::every] for part in (x.T[:, :, None], visible.bias, model.components().T)]
    for own, bias, weights in zip(*columns, strict=True):
        if visible.gaussian:
            low, high = (float(bias + side.sum()) for side in (weights.clamp(max=0), weights.clamp(min=0)))
            values = torch.arange(low - TAIL, high + TAIL, dtype=x.dtype, device=x.device)
            odds = (
                (own - bias).square() - (values - bias).square()
            ) / 2  # (K, values), against the row's own
        else:
            values = 1 - own
            odds = (values - own) * bias
        moved = (inputs + step[:, :, None] * weights for step in (values - own).split(VALUES_AT_ONCE, 1))
        odds = odds + torch.cat([model.label_scores(part).logsumexp(2) for part in moved], 1) - here
        total -= odds.logsumexp(1) if visible.gaussian else torch.nn.functional.softplus(odds[:, 0])
    return total * (x.shape[1] / len(columns[0]))
