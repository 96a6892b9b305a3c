"""The classification RBM against its energy, by enumeration and autograd."""

import pytest
import torch
from torch.testing import assert_close

from rbmcore.models import classrbm as classrbm
from rbmcore.models.gradient import dense
from rbmcore.models.random_streams import RandomStreams
from rbmcore.training.presets import resolve
from rbmcore.training.run import Run
from tests.models import specification as spec

X, Y = RandomStreams(2).uniform("x", (6, 4)), torch.tensor([0, 1, 2, 0, 1, 0])
kinds = pytest.mark.parametrize("kind", [{}, {"gaussian": True, "centre": True}], ids=str)


@pytest.fixture(autouse=True)
def classes_in_two_parts(monkeypatch):
    monkeypatch.setattr(classrbm, "CLASSES_AT_ONCE", 2)


def energy(model, p, x, y, h):
    drive = p["weights"] @ spec.seen(model, x) + p["hidden_bias"] + p["class_weights"][y]
    return spec.visible_energy(model, p, x) - p["class_bias"][y] - h @ drive


def joint(model, p, x):
    """−E for each label and each hidden state: (3, 8)."""
    return torch.stack([torch.stack([-energy(model, p, x, y, h) for h in spec.states(3)]) for y in range(3)])


@kinds
def test_free_energy_posterior_and_features_by_enumeration(kind):
    model = spec.tiny_classrbm(**kind)
    exact = torch.stack([joint(model, spec.leaves(model), x) for x in X]).detach().float()
    hidden = spec.states(3).float()
    assert_close(model.free_energy(X), -exact.logsumexp(2))
    assert_close(model.class_probabilities(X), exact.logsumexp(2).softmax(1))
    assert_close(model.hidden_given(X, Y), exact[range(6), Y].softmax(1) @ hidden)
    assert_close(model.features(X), exact.logsumexp(1).softmax(1) @ hidden)


def test_the_chain_draws_the_row_and_the_label_from_the_energys_conditionals():
    model, xs = spec.tiny_classrbm(centre=True), spec.states(4)
    step, p = model.chain(X, Y, 1, RandomStreams(0), sample_visible=False).steps[0], spec.leaves(model)
    for h, mean, odds in zip(step.h_sample.double(), step.x, step.p, strict=True):
        weights = torch.tensor([[-energy(model, p, x, y, h).item() for y in range(3)] for x in xs])
        assert_close(mean, weights.logsumexp(1).softmax(0) @ xs.float())
        assert_close(odds, weights.logsumexp(0).softmax(0))


@kinds
@pytest.mark.parametrize("objective", ["generative", "discriminative"])
def test_the_gradients_are_those_of_the_objectives(kind, objective):
    model = spec.tiny_classrbm(**kind)
    p, chain = spec.leaves(model), model.chain(X, Y, 2, RandomStreams(0), sample_visible=True)

    def total(rows, labels, normalise=lambda scores: scores):
        return sum(normalise(joint(model, p, x).logsumexp(1))[y] for x, y in zip(rows, labels, strict=True))

    if objective == "generative":
        (total(X, Y) - total(chain.steps[-1].x, chain.steps[-1].y)).backward()
        gradients = model.generative_gradients(chain)
    else:
        total(X, Y, lambda scores: scores.log_softmax(0)).backward()
        gradients = model.discriminative_gradients(X, Y)
    for name, parameter in model.parameters().items():
        assert_close(dense(gradients[name], parameter), p[name].grad.float(), atol=1e-4, rtol=1e-4)


def test_the_hybrid_objective_is_the_weighted_sum_of_the_other_two(digits):
    def step(**changes):
        run = Run(digits, resolve(digits, "classrbm", n_hidden=8, weight_decay=0, device="cpu", **changes))
        before = run.model.weights.clone()
        run.advance()
        return run.model.weights - before

    expected = step(objective="discriminative") + 0.3 * step(objective="generative")
    assert_close(step(generative_weight=0.3), expected, atol=1e-7, rtol=1e-4)


@pytest.mark.parametrize("objective", ["generative", "discriminative", "hybrid"])
def test_each_objective_learns_the_digits(digits, objective):
    run = Run(digits, resolve(digits, "classrbm", objective=objective, n_hidden=40, epochs=20))
    assert run.train(measure=False).validation_accuracy() > 0.9
