"""Wrote 957c705.zip, with commit 957c705 on the path: `python freeze_957c705.py 957c705.zip`.

It uses that commit's internals, and runs with no other. A later release gets an archive of its own.
"""

import contextlib
import json
import os
import pickle
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np

target, shells = (
    Path(sys.argv[1]).absolute(),
    Path(__file__).resolve().parents[1] / "data/readers/samples/shells.csv",
)
folder = Path(tempfile.mkdtemp())
os.chdir(folder)
os.environ |= {"RBMCORE_HOME": "home", "RBMCORE_COMMIT": "957c705"}
shutil.copy(shells, "shells.csv")


def freeze():
    import torch
    from rbmcore.experiments.reproduction.plan import Job
    from rbmcore.training.store import Keeper, RunStore
    from rbmcore.training.store.archive import export_run

    from rbmcore import FDA, MFA, RBM, HybridRBM, SubspaceRBM, load_dataset
    from rbmcore.data.storage import dataset_key, save_dataset
    from rbmcore.experiments.reproduction import runner
    from rbmcore.experiments.reproduction.results import Results
    from rbmcore.experiments.sweeps.driver import run_sweep
    from rbmcore.experiments.sweeps.plan import Plan
    from rbmcore.experiments.sweeps.sweep import Sweep
    from rbmcore.training.presets import _files, resolve
    from rbmcore.training.run import Run
    from rbmcore.training.settings import EVERY, settings_of
    from rbmcore.training.trainer import Event
    from rbmcore.viz.exports.recipes import command_line, python_snippet

    torch.set_num_threads(1)
    digits, own, store = load_dataset("digits"), load_dataset("shells.csv"), RunStore()
    small = {"n_hidden": 6, "n_relevant": 1, "n_irrelevant": 3, "n_components": 3, "n_train": 120}
    small |= {"batch_size": 40, "epochs": 4, "dip": 2, "device": "cpu"}
    facts, arrays = {"runs": {}, "presets": _files()}, {}

    def settings(data, method, **changes):
        return resolve(data, method, **{k: v for k, v in small.items() if k in settings_of(method)} | changes)

    def note(prefix, run):
        arrays.update({f"{prefix}/{k}": v.numpy().copy() for k, v in run.trainer.learner.state().items()})

    def save(name, data, method, script=(), batches=7, **changes):
        """Saved part of the way through an epoch, with the weights then and at the end."""
        keeper = Keeper(store, run := Run(data, settings(data, method, **changes), script), name)
        for _ in range(batches):
            run.advance()
            if run.trainer.epoch.is_integer():
                run.measure()
                keeper.keep(force=True)
        keeper.keep(force=True)
        note(f"{name}/saved", run)
        arrays[f"{name}/features"] = run.trainer.learner.features(run.split.test.x[:5]).numpy()
        facts["runs"][name] = {"test_accuracy": run.test_accuracy()}
        note(f"{name}/end", run.train())
        return store.read(keeper.id)

    for method in EVERY:
        save(method, digits, method)
    save("fine-tuned", digits, "hybrid", batches=13, finetune_epochs=2)
    steered = save("steered", digits, "mfa-rbm", [Event(2, {"dip": 1}), Event(4, {"lam": 3.0})], batches=12)
    on_own = save("own", own, "hybrid", batches=2, epochs=6)
    save("own-1nn", own, "mfa-rbm", batches=2, epochs=6)
    Path("own.zip").write_bytes(export_run(store, on_own.id))
    Path("steered.py").write_text(python_snippet(steered))
    Path("steered.sh").write_text(command_line(steered, digits))
    Path("own.sh").write_text(command_line(on_own, own))
    save_dataset(own, Path("home/uploads") / dataset_key(own))
    facts["upload"] = own.fingerprint

    plan = Plan.of(settings(digits, "mfa-rbm"), {"lam": "0.1,1", "dip": "1,2"})
    cut, whole = Sweep.create(digits, plan, name="cut"), Sweep.create(digits, plan, home=Path("unbroken"))
    run_sweep(cut, workers=1, report=lambda done, workers: done == 2 and cut.cancel())
    run_sweep(whole, workers=1)
    facts["sweep"] = [[trial.params, trial.scores] for trial in whole.trials()]
    note("trial 0/end", Run(digits, plan.settings(cut.trials()[0].params)).train())
    shutil.rmtree("unbroken")

    job = Job(
        "tiny", "digits", "hybrid", "default", {"epochs": 4, "n_relevant": 1, "n_irrelevant": 3}, (0, 1)
    )
    first, second = runner.plan_work([job], device="cpu")
    runner.Runner(results := Results(Path("reproduce"), "tiny")).run(first)
    runner.CHECKPOINT_SECONDS = 0
    with contextlib.suppress(ZeroDivisionError):  # interrupted half-way
        runner.Runner(results, lambda share: 1 / (share - 0.5)).run(second)
    facts["reproduction"] = Run(digits, second.settings).train().test_accuracy()

    quick, x, y = {"epochs": 2, "random_state": 0}, digits.x_train[:200], digits.y_train[:200]
    fitted = [RBM(5, **quick), SubspaceRBM(5, dip=1, centre=True, **quick), HybridRBM(1, 3, **quick)]
    fitted += [RBM(5, visible="gaussian", **quick), FDA(3), MFA(3)]
    for number, model in enumerate(fitted):
        arrays[f"estimator {number}/features"] = model.fit(x, y).transform(digits.x_test[:5])
    arrays["estimator 2/probabilities"] = fitted[2].predict_proba(digits.x_test[:5])
    Path("estimators.pickle").write_bytes(pickle.dumps(fitted))
    np.savez("expected.npz", **arrays)
    Path("expected.json").write_text(json.dumps(facts))


freeze()
shutil.make_archive(str(target.with_suffix("")), "zip", folder)
