import itertools

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from rbmcore.models.gradient import dense
from rbmcore.models.random_streams import RandomStreams
from rbmcore.models.routing import Masked, Stacked
from tests.models import specification as spec

X, Y = RandomStreams(2).uniform("x", (6, 4)), torch.tensor([0, 1, 2, 0, 1, 0])
kinds = pytest.mark.parametrize(
    "kind", [{}, {"centre": True, "n_irrelevant": 0}, {"gaussian": True, "centre": True}], ids=str
)


def assert_gradients(model, gradients, p):
    for name, gradient in gradients.items():
        expected = p[name].grad.float()
        assert_close(dense(gradient, model.parameters()[name]), expected, atol=1e-4, rtol=1e-4)


@kinds
def test_free_energy_and_posterior_by_enumeration(kind):
    model = spec.tiny_hybrid(**kind)
    p = spec.leaves(model)
    exact = [[spec.hybrid_free_energy(model, p, x, y).item() for y in range(3)] for x in X]
    assert_close(model.free_energy(X), torch.tensor(exact))
    for temperature in (1, 7):
        posterior = torch.stack([spec.hybrid_log_posterior(model, p, x, temperature) for x in X]).exp()
        assert_close(model.class_probabilities(X, temperature), posterior.float())


def test_the_conditionals_are_those_of_the_energy():
    model, xs, two = spec.tiny_hybrid(centre=True), spec.states(4), spec.states(2)
    p, y = spec.leaves(model), torch.full((16,), 1)
    pairs = list(itertools.product(two, two))
    gs, hs = map(torch.stack, zip(*pairs, strict=True))
    energy = torch.tensor([[spec.hybrid_energy(model, p, x, 1, g, h).item() for g, h in pairs] for x in xs])
    assert_close(model.irrelevant_probabilities(xs.float()), (-energy).softmax(1) @ gs.float())
    assert_close(model.relevant_probabilities(xs.float(), y), (-energy).softmax(1) @ hs.float())
    assert_close(model.visible_mean(hs.float(), gs.float(), y), (-energy).softmax(0).T @ xs.float())


@kinds
@pytest.mark.parametrize(
    ("sample_label", "alpha", "step"),
    [(True, 0, 0), (False, 0, 1), (True, 2, 0), (False, 2, 0), (True, 2, 0.5)],
)
def test_the_gradient_is_that_of_the_papers_objective(kind, sample_label, alpha, step):
    model, temperature = spec.tiny_hybrid(**kind), 3
    chain = model.chain(
        X, Y, 2, RandomStreams(0), temperature=temperature, sample_visible=True, sample_label=sample_label
    )
    p, objective = spec.leaves(model), 0
    for n, (x, y, negative) in enumerate(zip(X, Y, chain.steps[-1].x, strict=True)):
        energies = torch.stack([spec.hybrid_free_energy(model, p, negative, label) for label in range(3)])
        share = spec.hybrid_log_posterior(model, p, negative, temperature).exp().detach()
        assert_close(chain.p_negative[n], share.float())
        objective += energies[chain.y_negative[n]] if sample_label else share @ energies  # Luo eq. 20
        objective -= spec.hybrid_free_energy(model, p, x, y)
        moved = model.adversarial(X, Y, temperature, step)[n]
        objective += alpha * temperature * spec.hybrid_log_posterior(model, p, moved, temperature)[y]
    objective.backward()
    gradients = model.gradients(chain, alpha, temperature, adversarial=step)
    assert gradients.keys() == p.keys()
    assert_gradients(model, gradients, p)


@kinds
def test_fine_tuning_ascends_the_conditional_likelihood(kind):
    model = spec.tiny_hybrid(**kind)
    p = spec.leaves(model)
    sum(spec.hybrid_log_posterior(model, p, x, 2)[y] for x, y in zip(X, Y, strict=True)).backward()
    assert_gradients(model, model.discriminative_gradients(X, Y, 2), p)


def test_an_adversarial_step_goes_down_the_slope_of_the_rows_own_class():
    model, x = spec.tiny_hybrid(), X.clone().requires_grad_()
    p = spec.leaves(model)
    sum(spec.hybrid_log_posterior(model, p, row, 2)[y] for row, y in zip(x, Y, strict=True)).backward()
    assert_close(model.adversarial(X, Y, 2, 0.5), X - 0.5 * x.grad / x.grad.norm(dim=1, keepdim=True))


def test_rows_that_the_model_is_sure_of_take_the_whole_adversarial_step():
    model = spec.tiny_hybrid()
    model.class_bias = torch.zeros(model.n_classes).index_fill(0, torch.tensor(0), 1000)
    moved = model.adversarial(X, torch.zeros_like(Y), 1, 0.5)
    assert_close((moved - X).norm(dim=1), torch.full((len(X),), 0.5))


def test_the_negative_row_is_made_with_the_datas_label():
    model = spec.tiny_hybrid()
    step = model.chain(
        X, Y, 1, RandomStreams(0), temperature=1, sample_visible=False, sample_label=True
    ).steps[0]
    assert_close(step.x, model.visible_mean(step.h_sample, step.g_sample, Y))


def test_huge_inputs_still_give_probabilities():
    model = spec.tiny_hybrid()
    model.relevant *= 1e6
    assert_close(model.class_probabilities(X).sum(1), torch.ones(6))


@given(st.lists(st.integers(0, 4), min_size=1, max_size=30))
def test_both_routes_give_each_row_its_own_class(labels):
    y, random = torch.tensor(labels), RandomStreams(0)
    weights, x, h = (
        random.normal("w", (5, 3, 4)),
        random.normal("x", (len(y), 4)),
        random.normal("h", (len(y), 3)),
    )
    for route in (Masked(y, 5), Stacked(y, 5)):
        assert_close(route.up(x, weights), torch.einsum("krd,kd->kr", weights[y], x))
        assert_close(route.down(h, weights), torch.einsum("krd,kr->kd", weights[y], h))
        summed = torch.zeros_like(weights).index_add_(0, y, h[:, :, None] * x[:, None])
        assert_close(dense(route.outer(h, x), weights), summed)
