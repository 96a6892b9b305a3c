"""AIS and Gibbs sampling against exact sums on tiny models."""

import math

import pytest
import torch

from rbmcore.models import ais
from rbmcore.models.ais import log_likelihood
from rbmcore.models.random_streams import RandomStreams
from rbmcore.models.sampling import gibbs_means, sample
from tests.models import specification as spec


def biased_hybrid(**kind):
    model = spec.tiny_hybrid(**kind)
    model.class_bias = torch.tensor([1.0, -2.0, 0.5])
    return model


def exact_log_partition(model):
    """Over every visible state or, for Gaussian units, a grid on which the sum is the integral."""
    values = torch.arange(-9.0, 9.5) if model.visible.gaussian else torch.tensor([0.0, 1.0])
    return float((-model.marginal_free_energy(torch.cartesian_prod(*[values] * 4))).logsumexp(0))


@pytest.mark.parametrize("gaussian", [False, True])
@pytest.mark.parametrize("tiny", [spec.tiny_rbm, biased_hybrid, spec.tiny_classrbm])
def test_ais_finds_the_exact_log_likelihood(tiny, gaussian):
    model, x = tiny(gaussian=gaussian, centre=True), spec.states(4).float()
    exact = float(-model.marginal_free_energy(x).mean()) - exact_log_partition(model)
    found = log_likelihood(model, x, chains=600, steps=150)
    low, high = found.interval
    assert found.mean == pytest.approx(exact, abs=0.06)
    assert low < found.mean < high < low + 0.2 and not found.warnings


@pytest.mark.parametrize("centre", [False, True])
def test_the_rows_have_no_part_in_the_partition_function(centre):
    model = spec.tiny_rbm(centre=centre)
    found = [log_likelihood(model, torch.full((1000, 4), value), steps=100) for value in (0.0, 0.3, 1.0)]
    assert len({each.log_partition for each in found}) == 1
    assert found[0].log_partition == pytest.approx(exact_log_partition(model), abs=0.1)


def test_the_interval_covers_the_coin_tosses(monkeypatch):
    monkeypatch.setattr(ais, "TOSSED_ROWS", 40)  # so that the tosses, and not Z, decide its width
    model, x = spec.tiny_rbm(centre=True), torch.full((4, 4), 0.5)
    exact = float(-model.marginal_free_energy(spec.states(4).float()).mean()) - exact_log_partition(model)
    found = [log_likelihood(model, x, steps=20, seed=seed) for seed in range(20)]
    assert sum(each.interval[0] < exact < each.interval[1] for each in found) >= 17
    assert not any(each.warnings for each in found)


def test_most_chains_go_to_a_label_that_has_nearly_all_the_probability():
    model = biased_hybrid(centre=True)
    model.class_bias[1] = 20
    found = log_likelihood(model, torch.zeros(1, 4), chains=60, steps=200)
    assert found.effective_chains > 30
    assert found.log_partition == pytest.approx(exact_log_partition(model), abs=0.15)


def test_more_steps_are_taken_until_the_estimate_is_reliable():
    model, x = spec.tiny_rbm(gaussian=True, centre=True), torch.zeros(3, 4)
    model.weights *= 3
    assert "unreliable" in log_likelihood(model, x, steps=1).warnings[0]
    found = log_likelihood(model, x, steps=(1, 300, 5000))
    assert (found.steps, found.warnings) == (300, ())


@pytest.mark.parametrize("tiny", [spec.tiny_rbm, spec.tiny_hybrid, spec.tiny_classrbm])
def test_samples_have_the_models_mean_and_clamped_ones_its_conditional_mean(tiny):
    model, xs, label = tiny(centre=True), spec.states(4).float(), 0 if tiny is spec.tiny_rbm else 1
    y, scores, n = torch.full((4000,), label), -model.free_energy(xs)[:, label], 4000
    drawn = sample(model, n, y, RandomStreams(0), sweeps=10)
    torch.testing.assert_close(drawn.mean(0), scores.softmax(0) @ xs, atol=0.02, rtol=0)
    chains = gibbs_means(
        model, torch.ones(n, 4), y, RandomStreams(0), torch.tensor([True, True, False, False])
    )
    given = scores.masked_fill(xs[:, :2].sum(1) < 2, -math.inf).softmax(0) @ xs
    torch.testing.assert_close([next(chains) for _ in range(10)][-1].mean(0), given, atol=0.02, rtol=0)
