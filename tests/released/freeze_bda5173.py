"""Wrote bda5173.zip, with that commit on the path: `python freeze_bda5173.py bda5173.zip`.

It uses that commit's internals, and runs with no other. A later release gets an archive of its own.
"""

import json
import os
import shutil
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

target = Path(sys.argv[1]).absolute()
folder = Path(tempfile.mkdtemp())
os.chdir(folder)
os.environ |= {"RBMCORE_HOME": "home", "RBMCORE_COMMIT": "bda5173"}


def write_inputs():
    """Made-up files: a table with ids, copies, categories, missing values and no labels; and images."""
    random = np.random.default_rng(0)

    def table(count):
        label = random.integers(2, size=count)
        return pd.DataFrame(
            {
                "patient_id": [f"P{number // 3:03}" for number in range(count)],
                "weight": (70 + 15 * label + 6 * random.standard_normal(count)).round(2),
                "pulse": (80 - 12 * label + 7 * random.standard_normal(count)).round(2),
                "ward": random.choice(["north", "south", "east"], count),
                "label": label,
            }
        )

    visits = table(90)
    visits.loc[[4, 17], "pulse"] = np.nan
    pd.concat([visits, visits[:20]]).to_csv("visits.csv", index=False)
    table(30).to_csv("visits-test.csv", index=False)
    table(60).drop(columns="label").to_csv("visits-unlabelled.csv", index=False)
    for number in range(24):
        pixels, name = random.integers(60, size=(8, 8), dtype=np.uint8), ("across", "down")[number % 2]
        (pixels.T if number % 2 else pixels)[2 + number % 3] = 255
        Path("bars", name).mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(Path("bars", name, f"{number}.png"))


def freeze():
    import torch

    from rbmcore import load_dataset, load_model
    from rbmcore.data.storage import dataset_key, save_dataset
    from rbmcore.experiments.evaluation.driver import run_evaluation
    from rbmcore.experiments.evaluation.plan import EvaluationPlan
    from rbmcore.experiments.evaluation.stored import Evaluation
    from rbmcore.experiments.sweeps.driver import run_sweep
    from rbmcore.experiments.sweeps.plan import Plan
    from rbmcore.experiments.sweeps.sweep import Sweep
    from rbmcore.store import Checkpointer, RunStore
    from rbmcore.store.archive import export_run
    from rbmcore.training.presets import resolve
    from rbmcore.training.run import Run
    from rbmcore.training.settings import settings_of
    from rbmcore.viz.exports.recipes import command_line, python_snippet

    torch.set_num_threads(1)
    digits, bars, store = load_dataset("digits"), load_dataset("bars"), RunStore()
    visits = load_dataset("visits.csv", missing="fill")
    tested = load_dataset("visits.csv", missing="fill", test="visits-test.csv")
    partly = load_dataset("visits.csv", missing="fill", unlabelled="visits-unlabelled.csv")
    small = {"n_hidden": 6, "n_relevant": 1, "n_irrelevant": 3, "n_components": 2, "chains_per_class": 2}
    small |= {"batch_size": 20, "epochs": 4, "dip": 2, "device": "cpu"}
    facts, arrays = {"runs": {}, "models": {}}, {}

    def settings(data, method, **changes):
        changes |= {} if data.is_own else {"n_train": 80}
        return resolve(data, method, **{k: v for k, v in small.items() if k in settings_of(method)} | changes)

    def note(prefix, run):
        arrays.update({f"{prefix}/{k}": v.numpy().copy() for k, v in run.trainer.learner.state().items()})

    def save(name, data, method, batches=6, **changes):
        """Saved part of the way through an epoch, with the weights then and at the end."""
        checkpointer = Checkpointer(store, run := Run(data, settings(data, method, **changes)), name)
        for _ in range(batches):
            run.advance()
            if run.trainer.epoch.is_integer():
                run.measure()
                checkpointer.save(force=True)
        checkpointer.save(force=True)
        note(f"{name}/saved", run)
        facts["runs"][name] = {"test_accuracy": run.test_accuracy()}
        note(f"{name}/end", run.train())
        return store.read(checkpointer.id)

    for method in ("rbm", "hybrid", "classrbm"):
        save(f"{method}-pcd", digits, method, sampler="pcd")
        few = save(f"{method}-few-labels", digits, method, n_labelled=20)
    save("classrbm", digits, "classrbm")
    save("mfa-rbm-few-labels", digits, "mfa-rbm", n_labelled=40)
    unlabelled = save("unlabelled", partly, "hybrid")
    copies = save("visits", visits, "hybrid")
    save("visits-1nn", visits, "mfa-rbm")
    save("visits-fda", visits, "fda", batches=1, n_components=1)
    save("bars", bars, "hybrid", batches=2)
    Path("unlabelled.zip").write_bytes(export_run(store, unlabelled.id))
    for name, saved, data in (("classrbm-few-labels", few, digits), ("visits", copies, visits)):
        Path(f"{name}.py").write_text(python_snippet(saved))
        Path(f"{name}.sh").write_text(command_line(saved, data))
    save_dataset(partly, Path("home/uploads") / dataset_key(partly))
    facts["upload"] = {"fingerprint": partly.fingerprint, "n_unlabelled": len(partly.x_unlabelled)}

    np.savetxt("digits.csv", 16 * digits.x_test[:5], "%d", ",")
    sources = dict.fromkeys(["visits", "visits-1nn", "visits-fda"], "visits-test.csv")
    for name, source in (sources | {"bars": "bars", "classrbm": "digits.csv"}).items():
        (model := load_model(name)).save(f"{name}.safetensors")
        facts["models"][name] = {"source": source, "answers": model.predict(source).tolist()}
        arrays[f"model {name}/features"] = model.transform(source)
    load_model("visits-1nn").without_training_features().save("no-features.safetensors")

    plan = Plan.of(settings(visits, "mfa-rbm"), {"lam": "0.1,1", "dip": "1,2"}, folds=3)
    cut, whole = Sweep.create(visits, plan, name="cut"), Sweep.create(visits, plan, home=Path("unbroken"))
    run_sweep(cut, workers=1, report=lambda done, workers: done == 2 and cut.cancel())
    run_sweep(whole, workers=1)
    facts["sweep"] = [[trial.params, trial.scores] for trial in whole.trials()]
    note("trial 0/end", Run(visits, plan.settings(cut.trials()[0].params)).train())

    plan = EvaluationPlan.of("hybrid,logistic", "20,all", ["epochs=3", "device=cpu"], repeats=2)
    for name in ("whole", "cut"):
        evaluation = Evaluation.create(tested, plan, name=name)
        stop = evaluation.cancel if name == "cut" else lambda: None
        run_evaluation(evaluation, workers=1, report=lambda done, workers, stop=stop: done == 3 and stop())
        facts[f"{name} evaluation"] = [asdict(result) for result in evaluation.results()]
    shutil.rmtree("unbroken")

    np.savez("expected.npz", **arrays)
    Path("expected.json").write_text(json.dumps(facts))


write_inputs()
freeze()
shutil.make_archive(str(target.with_suffix("")), "zip", folder)
