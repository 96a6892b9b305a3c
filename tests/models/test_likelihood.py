import pytest
import torch
from torch.testing import assert_close

from rbmcore.models.likelihood import pseudo_likelihood
from rbmcore.models.random_streams import RandomStreams
from tests.models import specification as spec

models = pytest.mark.parametrize("tiny", [spec.tiny_rbm, spec.tiny_hybrid, spec.tiny_classrbm])


def conditionals(model, x, values):
    """log of P(xᵢ | the others) summed over i, each normalised by a plain sum over `values`."""
    total = 0
    for i in range(len(x)):
        rows = x.repeat(len(values), 1).index_put((torch.arange(len(values)), torch.tensor(i)), values)
        total += -model.marginal_free_energy(x[None])[0] - (-model.marginal_free_energy(rows)).logsumexp(0)
    return total


@models
def test_pseudo_likelihood_of_bernoulli_units(tiny):
    model, xs = tiny(centre=True), spec.states(4).float()
    expected = torch.stack([conditionals(model, x, torch.tensor([0.0, 1.0])) for x in xs])
    assert_close(pseudo_likelihood(model, xs), expected)


@models
def test_grey_values_count_as_the_nearer_of_0_and_1(tiny):
    model, xs = tiny(centre=True), spec.states(4).float()
    assert_close(pseudo_likelihood(model, 0.3 + 0.4 * xs), pseudo_likelihood(model, xs))


@models
def test_pseudo_likelihood_of_gaussian_units(tiny):
    model, xs = tiny(gaussian=True, centre=True), RandomStreams(0).normal("x", (5, 4))
    sums = torch.stack([conditionals(model, x, torch.linspace(-20, 20, 4001)) for x in xs])
    assert_close(pseudo_likelihood(model, xs), sums - 4 * torch.tensor(0.01).log(), atol=1e-4, rtol=1e-4)


@models
def test_another_centre_is_the_same_distribution(tiny):
    model, xs = tiny(centre=True), spec.states(4).float()
    for centre in (None, torch.full((4,), 0.9)):
        assert_close(model.with_centre(centre).free_energy(xs), model.free_energy(xs))
