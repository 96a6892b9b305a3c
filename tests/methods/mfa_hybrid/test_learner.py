import pytest
import torch
from torch.testing import assert_close

from rbmcore.models.gradient import dense
from rbmcore.models.random_streams import RandomStreams
from rbmcore.store import RunStore
from rbmcore.training.learner import Labelled
from rbmcore.training.presets import method_defaults
from rbmcore.training.run import Run, twins_of
from tests.models import specification as spec
from tests.saved_runs import kept, same_weights

SMALL = {"n_relevant": 3, "n_irrelevant": 5, "n_train": 300, "epochs": 4, "device": "cpu"}
VARIANTS = [
    {},
    {"visible": "gaussian", "learning_rate": 0.01, "momentum": 0.5},
    {"sampler": "pcd", "centre_hidden": True, "alpha": 2, "class_bias_rate": 3},
    {"n_labelled": 30, "sample_label": False},
    {"n_irrelevant": 0, "finetune_epochs": 1},
]


def new_run(data, method="mfa-hybrid", **changes):
    return Run(data, method_defaults(method).changed(SMALL | changes))


def trained(data, method="mfa-hybrid", **changes):
    return new_run(data, method, **changes).train(measure=False)


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_it_is_the_hybrid_bit_for_bit_without_its_criteria_and_before_dip(digits, variant):
    plain, joint = new_run(digits, "hybrid", **variant), new_run(digits, dip=2, **variant)
    assert same_weights(plain.train(2, measure=False), joint.train(2, measure=False))
    assert not same_weights(plain.train(measure=False), joint.train(measure=False))
    assert joint.trainer.failure is None
    assert same_weights(plain, trained(digits, lam=0, mu=0, dip=0, **variant))


@pytest.mark.parametrize("gaussian", [False, True])
@pytest.mark.parametrize(("lam", "mu", "unlabelled"), [(0.7, 0, 0), (0, 3, 0), (0.7, 3, 4)])
def test_both_slopes_are_those_of_autograd(digits, gaussian, lam, mu, unlabelled):
    run = new_run(digits, lam=lam, mu=mu, dip=0, k1=2, k2=3)
    learner, y = run.trainer.learner, torch.tensor([0, 1, 2, 0, 1, 0, 2, 0, 1, 1, 2, 0, 1])
    model = learner.model = spec.tiny_hybrid(gaussian, centre=True)
    x, labelled = RandomStreams(2).uniform("x", (len(y), 4)), len(y) - unlabelled
    chain = model.chain(x, y, 1, RandomStreams(0), temperature=2, sample_visible=True, sample_label=True)
    x, y = x[:labelled], y[:labelled]

    p = spec.leaves(model)
    s = (spec.seen(model, x) @ p["relevant"].flatten(0, 1).T + p["relevant_bias"].flatten()).sigmoid()
    g = (spec.seen(model, x) @ p["irrelevant"].T + p["irrelevant_bias"]).sigmoid()
    scatter = sum((g[y == label].mean(0) - g.mean(0)).square().sum() for label in y)
    criterion = spec.criterion("mfa", s, *spec.marginal_graphs(s.detach(), y, 2, 3, heat=False))
    (lam * criterion + mu * scatter / 2).backward()

    penalty = learner.penalty(Labelled(x, y), chain, run.settings, 0)
    joint, plain = model.gradients(chain, labelled=labelled, penalty=penalty), model.gradients(chain)
    for name, parameter in model.parameters().items():
        expected = torch.zeros_like(parameter) if name == "visible_bias" else -p[name].grad.float()
        assert_close(
            dense(joint[name], parameter) - dense(plain[name], parameter), expected, atol=1e-4, rtol=1e-4
        )


@pytest.mark.parametrize("change", [{"lam": 1.0}, {"mu": 0.0}, {"dip": 3}, {"k1": 1}, {"k2": 0}], ids=str)
def test_steering_acts_at_once_and_survives_saving(digits, change):
    store = RunStore()
    saved = kept(store, digits, "mfa-hybrid", dip=1, until=2)
    steered, alone = saved.run, saved.run.copy()
    steered.trainer.change(change)
    saved.save(force=True)
    for run in (steered, alone):
        run.advance()
    assert not same_weights(steered, alone)
    assert same_weights(store.load(saved.id).train(measure=False), steered.train(measure=False))


def test_the_plain_twin_stays_the_hybrid_however_the_criteria_are_steered(digits):
    run = new_run(digits, dip=1).train(2, measure=False)
    run.trainer.change({"lam": 2.0, "mu": 5.0, "k1": 1})
    twin = run.twin_with(twins_of(run.settings, digits)["plain-hybrid"].overrides)
    assert same_weights(twin.train(measure=False), trained(digits, "hybrid"))


def test_the_stopping_rule_waits_for_dip(digits):
    stuck = {"epochs": 20, "patience": 2, "learning_rate": 1e-7, "dip": 5}
    assert trained(digits, **stuck).trainer.epoch == 8
    assert trained(digits, **stuck, lam=0, mu=0).trainer.epoch == 3


def test_either_criterion_is_named_as_an_addition(digits):
    assert {"lam", "mu"} <= new_run(digits).additions.keys()
    assert new_run(digits, lam=0, mu=0).additions == new_run(digits, "hybrid").additions
