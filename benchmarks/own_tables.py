"""The defaults for users' tables against 1-NN on the standardised columns: `python benchmarks/own_tables.py`.

Every score is on validation rows, which are drawn from the training rows by the run's seed.
"""

import tempfile
from pathlib import Path

import numpy as np
from sklearn import datasets

from rbmcore import load_dataset
from rbmcore.data.dataset import Dataset
from rbmcore.training.presets import resolve
from rbmcore.training.run import Run

METHODS = ("nn", "pca", "fda", "mfa", "hkmfa", "rbm", "fda-rbm", "mfa-rbm", "hkmfa-rbm", "hybrid")
SEEDS = range(10, 20)  # the defaults were tuned with seeds 0 to 3


def as_own_table(name: str) -> Dataset:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"{name}.csv")
        getattr(datasets, f"load_{name}")(as_frame=True).frame.to_csv(path)
        return load_dataset(path)


def score(data: Dataset, method: str) -> float:
    runs = (Run(data, resolve(data, method, seed=seed)).train(measure=False) for seed in SEEDS)
    return 100 * float(np.mean([run.validation_accuracy() or 0 for run in runs]))


def main() -> None:
    print("| Table |", " | ".join(METHODS), "|")
    for name in ("iris", "wine", "breast_cancer"):
        data = as_own_table(name)
        print(f"| {name} |", " | ".join(f"{score(data, method):.1f}" for method in METHODS), "|", flush=True)


if __name__ == "__main__":
    main()
