from dataclasses import replace

import numpy as np
import pytest
import torch
from sklearn.base import clone
from torch.testing import assert_close

from rbmcore import ClassRBM, HybridRBM, SubspaceRBM
from rbmcore.errors import InputError
from rbmcore.models.gradient import dense
from rbmcore.models.random_streams import RandomStreams
from rbmcore.probes.trace import trace_update
from rbmcore.store import RunStore
from rbmcore.training import split
from rbmcore.training.methods import METHODS
from rbmcore.training.run import Run
from rbmcore.training.settings import methods_using
from tests.models import specification as spec
from tests.saved_runs import kept, same_weights, swept, tiny


def test_labels_are_kept_evenly_even_of_lopsided_classes(digits):
    y = np.array([0] * 300 + [1] * 40 + [2] * 4)
    shown, hidden, held = split.deal(y, tiny(digits, n_train=0, n_labelled=21, validation=0.25))
    assert np.bincount(y[shown]).tolist() == [9, 9, 3]
    assert sorted([*shown, *hidden, *held]) == list(range(len(y)))
    with pytest.raises(InputError, match="n_labelled is 9"):
        Run(digits, tiny(digits, n_labelled=9))


@pytest.mark.parametrize("method", METHODS)
def test_scrambling_the_hidden_labels_changes_nothing(digits, method, monkeypatch):
    """Which labels are hidden depends on them all, so the deal is held while they are scrambled."""
    stopping = {"patience": 1, "finetune_epochs": 1, "alpha": 1} if method == "hybrid" else {}
    settings = tiny(digits, method, n_labelled=30, **stopping)
    shown, hidden, _ = dealt = split.deal(digits.y_train, settings)
    monkeypatch.setattr(split, "deal", lambda *_: dealt)

    def trained(scrambled):
        y = digits.y_train.copy()
        y[scrambled] = np.roll(y[scrambled], 1)
        return Run(replace(digits, y_train=y), settings).train()

    plain, same, other = map(trained, (hidden[:0], hidden, shown))
    assert same_weights(plain, same) and plain.history == same.history
    assert plain.final_scores() == same.final_scores() != other.final_scores()


@pytest.mark.parametrize("method", methods_using("use_unlabelled"))
def test_unlabelled_rows_train_the_run_and_not_its_twin(digits, method):
    store = RunStore()
    saved = kept(store, digits, method, n_labelled=30, until=5)
    run, twin = saved.run, saved.run.twin()
    assert trace_update(run).mismatch < 1e-5 and trace_update(run).explanation.rows > 30
    assert same_weights(store.load(saved.id).train(), run.train())
    _, hidden, _ = split.deal(digits.y_train, run.settings)
    x = digits.x_train.copy()
    x[hidden] = x[hidden, ::-1]
    mirrored = Run(replace(digits, x_train=x), run.settings)
    assert not same_weights(mirrored.train(), run)
    assert same_weights(mirrored.twin().train(), twin.train()) and twin.trainer.step == run.trainer.step


@pytest.mark.parametrize(
    ("method", "on", "off"),
    [
        ("hybrid", {"alpha": 5, "class_bias_rate": 1}, {"alpha": 0}),
        ("mfa-hybrid", {"dip": 0}, {"lam": 0, "mu": 0}),
        ("classrbm", {"generative_weight": 1}, {"objective": "generative"}),
        ("mfa-rbm", {"dip": 0}, {"lam": 0}),
    ],
)
def test_the_supervised_step_is_the_same_in_a_run_and_its_twin(digits, method, on, off):
    at_once = {} if method == "mfa-rbm" else {"unlabelled_after": 0}
    settings = tiny(digits, method, n_labelled=30, centre=False, init_std=0.3, **at_once | on)
    start = Run(digits, settings).trainer.state().tensors

    def supervised_step(**changes):
        runs = [Run(digits, settings.changed(changes | more)) for more in ({}, off)]
        for run in runs:
            run.trainer.learner.load_state(start)
            run.advance()
        assert trace_update(runs[0]).mismatch < 1e-5
        step = (runs[0].model.components() - runs[1].model.components()).flatten()
        return torch.cat([step, runs[0].model.class_bias]) if method == "hybrid" else step

    twin = supervised_step(use_unlabelled=False)
    assert_close(supervised_step(), twin)
    assert 0 < supervised_step(full_supervised_step=False).norm() < 0.5 * twin.norm()


def test_the_discriminative_term_and_the_class_biases_take_the_labelled_rows_alone():
    model, x, y = (
        spec.tiny_hybrid(centre=True),
        RandomStreams(2).uniform("x", (6, 4)),
        torch.tensor([0, 1, 2, 0, 1, 0]),
    )
    model.class_bias = torch.tensor([1.0, -2.0, 0.5])
    chain = model.chain(x, y, 1, RandomStreams(0), temperature=2, sample_visible=True, sample_label=True)
    p = spec.leaves(model)
    for row, label in zip(x[:4], y[:4], strict=True):
        energies = torch.stack([spec.hybrid_free_energy(model, p, row, k) for k in range(3)])
        (2 * ((p["class_bias"] - energies) / 2).log_softmax(0)[label]).backward()
    with_term, without = (model.gradients(chain, alpha, 2, 4) for alpha in (3, 0))
    added = dense(with_term["relevant"], model.relevant) - dense(without["relevant"], model.relevant)
    assert_close(added, 3 * p["relevant"].grad.float(), atol=1e-4, rtol=1e-4)
    assert_close(without["class_bias"], p["class_bias"].grad.float(), atol=1e-4, rtol=1e-4)


def test_a_sweeps_folds_hide_labels_too(digits):
    few, every = swept(digits, {"n_labelled": "10,150"}, base=tiny(digits, "nn"), folds=3).trials()
    assert max(few.scores) < min(every.scores) - 0.1


QUICK = {"epochs": 2, "random_state": 0}


@pytest.mark.parametrize(
    "model", [HybridRBM(2, 4, **QUICK), ClassRBM(6, **QUICK), SubspaceRBM(6, dip=1, **QUICK)], ids=repr
)
def test_estimators_take_a_marker_for_unlabelled_rows(digits, model):
    x, y = digits.x_train[:300], np.where(np.arange(300) < 40, digits.y_train[:300], -1)
    assert -1 in clone(model).set_params(unlabelled=False).fit(x, y).classes_
    marked = clone(model).set_params(unlabelled=-1).fit(x, y)
    assert marked.classes_.tolist() == list(range(10))
    assert not np.array_equal(marked.components_, clone(model).fit(x[:40], y[:40]).components_)
    words = np.array([f"d{label}" if label >= 0 else -1 for label in y], dtype=object)
    np.testing.assert_array_equal(clone(marked).fit(x, words).components_, marked.components_)
    if hasattr(model, "score"):
        assert marked.score(x, y) == marked.score(x[:40], y[:40])


def test_balanced_batches_show_a_rare_class_as_often_as_a_common_one(digits):
    rare = replace(digits, y_train=(digits.y_train == 3).astype(np.int64), class_names=("other", "three"))
    for balanced, share in ((False, 0.1), (True, 0.5)):
        batches = Run(rare, tiny(rare, "hybrid", n_train=0, balance_classes=balanced)).trainer.batches
        seen = torch.cat([batches.labelled(step).y for step in range(batches.per_epoch)])
        assert float(seen.float().mean()) == pytest.approx(share, abs=0.05)
