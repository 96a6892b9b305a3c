"""Training, sweeps, evaluations and exports on a pretend CUDA device."""

import numpy as np
import pytest
import torch

import rbmcore
from rbmcore.experiments import workers
from rbmcore.experiments.evaluation.driver import evaluate
from rbmcore.experiments.evaluation.fits import EvaluationWorker
from rbmcore.experiments.evaluation.plan import EvaluationPlan
from rbmcore.experiments.scores import SCORES
from rbmcore.experiments.sweeps.choice import choose
from rbmcore.experiments.sweeps.cost import estimate
from rbmcore.experiments.sweeps.fits import Fit, TrialWorker
from rbmcore.experiments.sweeps.models import keep_trial
from rbmcore.store import Checkpointer, RunStore
from rbmcore.training.methods import METHODS
from rbmcore.training.settings import settings_of
from rbmcore.viz.exports.menu import run_menu
from tests.pretend_cuda import pretend_cuda
from tests.saved_runs import SHELLS, kept, same_weights, swept, tiny

ON_DEVICE = [method for method in METHODS if "device" in settings_of(method)]
SHORT = {"device": "auto", "epochs": 2, "dip": 1, "finetune_epochs": 1, "n_train": 60}


def short(method, **changes):
    return {name: value for name, value in (SHORT | changes).items() if name in settings_of(method)}


@pytest.fixture(autouse=True)
def cuda():
    with pretend_cuda():
        yield


def test_the_pretend_device_refuses_what_cuda_does():
    host, there = torch.arange(3), torch.arange(3).to("cuda")
    for mistake in (there.numpy, lambda: np.asarray(there), lambda: there == host, lambda: host[there]):
        with pytest.raises((TypeError, RuntimeError)):
            mistake()
    assert (there[host] * host[1]).sort().values.is_cuda
    assert there.cpu().numpy().tolist() == [0, 1, 2]


@pytest.mark.parametrize("method", ON_DEVICE)
def test_a_run_trains_and_resumes(digits, method):
    store, changes = RunStore(), short(method, sampler="pcd", n_labelled=30, balance_classes=True, whiten=5)
    saving = kept(store, digits, method, until=1, **changes)
    resumed = Checkpointer.resume(store, saving.id).run.train()
    assert all(tensor.is_cuda for tensor in resumed.model.tensors().values())
    assert same_weights(resumed, saving.run.train())
    assert resumed.summary()["failure"] is None


@pytest.mark.parametrize("method", ["hybrid", "mfa-rbm"])
def test_a_run_is_exported_and_answers(cli, method):
    store = RunStore()
    saved = store.read(kept(store, rbmcore.load_dataset(SHELLS), method, **short(method)).id)
    for name, export in run_menu(store, saved).items():
        assert export.make(export.formats[0]), name
    for command in (("predict", saved.id, SHELLS), ("likelihood", saved.id, "--steps", 2)):
        assert cli(*command).status == 0


@pytest.mark.parametrize("score", SCORES)
def test_a_sweep_is_scored_and_chosen(digits, score):
    base = tiny(digits, **short("mfa-rbm"))
    sweep = swept(digits, {"lam": "0.1,1"}, base=base, score=score, folds=2)
    first, second = sweep.trials()
    assert estimate(digits, sweep.plan, workers=8).workers == 1
    assert None not in (first.score, second.score)
    choose(sweep, first, RunStore())
    assert RunStore().load(keep_trial(sweep, second, RunStore())).trainer.device.type == "cuda"


def test_an_evaluation_fits_every_method(digits):
    report = evaluate(digits, ",".join(ON_DEVICE), assignments=["epochs=1", "n_train=30"], repeats=1)
    assert [fit["failure"] for fit in report["fits"]] == [None] * len(ON_DEVICE)


def test_one_process_makes_all_the_fits_that_need_a_cuda_context(digits, monkeypatch):
    sizes = []

    class Pool:
        def __init__(self, size, *_):
            self._processes, self.shutdown = {}, lambda wait: None
            self.submit = lambda *_: sizes.append(size)

    monkeypatch.setattr(workers, "ProcessPoolExecutor", Pool)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    plan = EvaluationPlan.of("hybrid,rbm,pca,svm", "", ["rbm.device=cpu"], repeats=1)
    trials = [Fit(tiny(digits, device=device)) for device in ("auto", "cpu")]
    for worker, fits in ((EvaluationWorker(digits, plan), plan.cases()), (TrialWorker(digits), trials)):
        with workers.open_workers(worker, 8, None, print) as pool:
            for fit in fits:
                pool.submit(fit)
    assert sizes == [1, 8, 8, 8, 1, 8]


@pytest.mark.parametrize("name", ["MFAHybridRBM", "SubspaceRBM"])
def test_an_estimator_fits_and_answers_on_the_host(digits, name):
    x, y = digits.x_train[:80], digits.y_train[:80]
    model = getattr(rbmcore, name)(epochs=2, dip=1).fit(x, y, X_val=x[:20], y_val=y[:20])
    assert np.isfinite(model.transform(x)).all()
