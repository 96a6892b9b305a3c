import pytest
import torch

from rbmcore.errors import InputError
from rbmcore.probes.trace import trace_update
from rbmcore.training.presets import method_defaults
from rbmcore.training.run import Run

CD, OPTIMISER = {"data", "model"}, {"decay", "momentum"}
PCD_FEW = {"sampler": "pcd", "centre_hidden": True, "n_labelled": 30}


def started(data, method, batches=7, **changes):
    small = {"n_relevant": 3, "n_irrelevant": 5} if "hybrid" in method else {"n_hidden": 12}
    common = {"n_train": 250, "epochs": 4, "init_std": 0.1, "device": "cpu"}
    run = Run(data, method_defaults(method).changed(small | common | changes))
    run.advance(batches)
    return run


@pytest.mark.parametrize(
    ("method", "changes", "parts"),
    [
        ("rbm", {"cd_steps": 3, "sample_visible": True}, CD | OPTIMISER),
        ("rbm", {"visible": "gaussian", "centre": True, "momentum": 0, "batches": 2}, CD | {"decay"}),
        ("fda-rbm", {"dip": 1, "rate_decay": 1}, CD | OPTIMISER | {"regulariser"}),
        ("mfa-rbm", {"dip": 3}, CD | OPTIMISER),
        ("mfa-rbm", {"dip": 0, "graph_space": "hidden", "centre": True}, CD | OPTIMISER | {"regulariser"}),
        ("hkmfa-rbm", {"dip": 0, "batches": 0}, CD | OPTIMISER | {"regulariser"}),
        ("hybrid", {}, CD),
        ("hybrid", PCD_FEW | {"alpha": 2, "class_bias_rate": 3}, CD | {"discriminative", "centring"}),
        ("hybrid", {"alpha": 2, "adversarial": 0.5, "whiten": 4}, CD | {"discriminative", "whitening"}),
        ("mfa-hybrid", {"dip": 3}, CD),
        ("mfa-hybrid", {"dip": 1, "alpha": 2}, CD | {"discriminative", "regulariser", "removal"}),
        ("mfa-hybrid", PCD_FEW | {"dip": 0}, CD | {"centring", "regulariser", "removal"}),
        ("mfa-hybrid", {"dip": 0, "n_irrelevant": 0}, CD | {"regulariser"}),
        ("classrbm", PCD_FEW, CD | OPTIMISER | {"discriminative", "centring"}),
        ("mfa-rbm", PCD_FEW | {"dip": 0}, CD | OPTIMISER | {"regulariser", "centring"}),
        ("classrbm", {"cd_steps": 2}, CD | OPTIMISER | {"discriminative"}),
        ("classrbm", {"objective": "generative"}, CD | OPTIMISER),
        ("classrbm", {"objective": "discriminative"}, CD | OPTIMISER | {"discriminative"}),
        ("hybrid", {"n_irrelevant": 0, "momentum": 0.5, "weight_decay": 0.01}, CD | OPTIMISER),
        (
            "hybrid",
            {"sample_label": False, "cd_steps": 2, "cooling": 0.2, "alpha": 2},
            CD | {"discriminative"},
        ),
    ],
)
def test_the_parts_add_up_to_the_trainers_real_next_update(digits, method, changes, parts):
    run = started(digits, method, **changes)
    before, batch = run.model.components().clone(), run.trainer.next_batch()
    trace = trace_update(run)
    run.advance()
    after = run.model.components()
    assert trace.parts.keys() == parts
    assert torch.equal(trace.batch.x, batch.x) and torch.equal(trace.after, after)
    torch.testing.assert_close(sum(trace.parts.values()), after - before, atol=2e-7, rtol=1e-4)
    assert trace.mismatch < 1e-6


def test_the_regularisers_part_is_what_lambda_adds_to_the_real_update(digits):
    run = started(digits, "mfa-rbm", dip=1)
    trace, plain = trace_update(run), run.copy()
    plain.trainer.change({"lam": 0})
    plain.advance()
    added = trace.after - plain.model.components()
    assert added.abs().max() > 1e-4
    torch.testing.assert_close(trace.parts["regulariser"], added, atol=2e-7, rtol=1e-4)


@pytest.mark.parametrize("method", ["mfa-rbm", "hybrid"])
def test_tracing_leaves_the_run_alone(digits, method):
    watched, alone = started(digits, method), started(digits, method)
    trace_update(watched)
    weights = [run.train(measure=False).model.components() for run in (watched, alone)]
    assert torch.equal(*weights)


@pytest.mark.parametrize(
    ("method", "changes"), [("rbm", {"rate_decay": 1}), ("hybrid", {"finetune_epochs": 2})]
)
def test_a_finished_run_shows_the_update_of_one_more_epoch(digits, method, changes):
    run = started(digits, method, batches=1000, **changes)
    trace = trace_update(run)
    assert "one more" in trace.note
    assert trace.mismatch < 1e-6 < trace.contrastive.abs().max()
    assert run.trainer.done and not run.trainer.events


def test_a_baseline_has_no_update(digits):
    with pytest.raises(InputError, match="solved in one go"):
        trace_update(Run(digits, method_defaults("pca")))
