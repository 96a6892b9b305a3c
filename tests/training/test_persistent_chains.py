import json

import numpy as np
import pytest
import torch
from matplotlib.figure import Figure
from sklearn.neighbors import KNeighborsClassifier

import rbmcore
from rbmcore import RBM, HybridRBM
from rbmcore.errors import InputError
from rbmcore.models.gradient import dense
from rbmcore.probes.trace import trace_update
from rbmcore.store import Checkpointer, RunStore
from rbmcore.training.presets import changes_for, resolve
from rbmcore.training.run import Run
from rbmcore.training.settings import methods_using
from tests.models import specification as spec
from tests.saved_runs import kept, same_weights, tiny


@pytest.mark.parametrize("method", methods_using("sampler"))
def test_chains_are_saved_resumed_branched_and_explained_bit_for_bit(digits, method):
    store, given = RunStore(), {"sampler": "pcd", "epochs": 5, "n_train": 130}  # the last batch is short
    whole = Run(digits, tiny(digits, method, **given)).train()
    saved = kept(store, digits, method, until=3, **given)
    saved.run.advance()
    saved.save(force=True)
    assert trace_update(saved.run).mismatch < 1e-5
    assert "chains" in whole.trainer.learner.state()
    assert same_weights(store.load(saved.id).train(measure=False), whole)
    assert same_weights(Checkpointer.branch(store, saved.id, 2, {}).run.train(measure=False), whole)


def test_the_hybrids_chains_keep_their_class_and_outlast_fine_tuning(digits):
    run = Run(digits, tiny(digits, "hybrid", sampler="pcd", chains_per_class=8, epochs=1, finetune_epochs=1))
    run.advance()
    before, y = run.trainer.learner.slots["chains"].clone(), run.trainer.next_batch().y
    run.advance()
    moved = (run.trainer.learner.slots["chains"] != before).any(1).view(10, 8).sum(1)
    assert moved.tolist() == y.bincount(minlength=10).clamp(max=8).tolist()
    chains = run.train(measure=False).trainer.learner.slots["chains"].clone()
    run.trainer.change({"epochs": 4})
    assert torch.equal(run.trainer.learner.slots["chains"], chains)


def test_centring_the_hidden_units_gives_the_gradient_of_the_centred_energy(digits):
    """With E = −b′ᵀx − (h − λ)ᵀW(x − μ) − cᵀh, our b is b′ − Wᵀλ."""
    run = Run(digits, tiny(digits, "rbm", sampler="pcd", n_hidden=3, init_std=0.3))
    learner, model = run.trainer.learner, run.model
    chain = learner.chain(run.trainer.next_batch(), run.settings)
    gradients = model.gradients(chain)
    mean = learner.centre_hidden(gradients, "weights", chain.h, run.settings).double()
    p = spec.leaves(model)

    def score(x):
        shared = x.double() @ p["visible_bias"] - spec.seen(model, x) @ (mean @ p["weights"])
        return (
            shared.sum()
            + torch.nn.functional.softplus(spec.seen(model, x) @ p["weights"].T + p["hidden_bias"]).sum()
        )

    (score(chain.x) - score(chain.steps[-1].x)).backward()
    expected = {
        "weights": p["weights"].grad,
        "visible_bias": p["visible_bias"].grad - mean @ p["weights"].grad,
    }
    for name, gradient in expected.items():
        torch.testing.assert_close(
            dense(gradients[name], model.parameters()[name]), gradient.float(), atol=1e-4, rtol=1e-4
        )


def test_asking_for_chains_brings_defaults_that_a_link_can_undo(digits):
    assert resolve(digits, "rbm", sampler="pcd").momentum == 0
    for settings in (
        resolve(digits, "rbm", sampler="pcd", momentum=0.9),
        resolve(digits, "hybrid", sampler="pcd"),
    ):
        assert resolve(digits, settings.method, **changes_for(digits, settings)) == settings
    assert RBM(3, sampler="pcd", epochs=1, momentum=0.3).fit(digits.x_train).settings_["momentum"] == 0.3


@pytest.mark.filterwarnings("error")
def test_persistent_chains_make_a_likelier_model(digits):
    x, unseen = ((rows > 0.5).astype(np.float32) for rows in (digits.x_train, digits.x_test))
    plain = {"centre": False, "rate_decay": 0}  # as in the papers
    cd, pcd = (
        RBM(16, epochs=30, batch_size=20, random_state=0, **how).fit(x) for how in (plain, {"sampler": "pcd"})
    )
    assert pcd.log_likelihood(unseen, steps=500).mean > cd.log_likelihood(unseen, steps=2000).mean + 0.5


def test_the_hybrid_draws_the_class_that_it_is_asked_for(digits):
    names = np.array(list("abcdefghij"))
    model = HybridRBM(6, 12, sampler="pcd", epochs=30, random_state=0).fit(
        digits.x_train, names[digits.y_train]
    )
    reader = KNeighborsClassifier(1).fit(digits.x_test, names[digits.y_test])
    assert reader.score(model.sample(100, sweeps=50), np.tile(names, 10)) > 0.9
    drawn = model.sample(20, y="d", sweeps=50, random_state=0)
    assert np.mean(reader.predict(drawn) == "d") > 0.8 and len(np.unique(drawn, axis=0)) > 10
    np.testing.assert_array_equal(drawn, model.sample(20, y="d", sweeps=50, random_state=0))
    with pytest.raises(InputError, match="no class 3"):
        model.sample(y=3)
    ax = rbmcore.plot.samples(model, Figure().subplots(), sweeps=2)
    assert [label.get_text() for label in ax.get_yticklabels()] == list(names)


def test_the_command_line_gives_a_runs_likelihood(cli, digits):
    for method in ("rbm", "pca"):
        kept(RunStore(), digits, method, name=method)
    outcome = cli("likelihood", "rbm", "--steps", 50, "--json")
    found = json.loads(outcome.out)
    assert -64 * np.log(2) < found["interval"][0] < found["mean"] < 0 and found["rows"] == "validation"
    assert found["tosses"] > 1 and "not a generative" in cli("likelihood", "pca").err
