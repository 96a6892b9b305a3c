"""The hybrid on the Yale faces: by its preset, and by the settings that are derived for a user's own file."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.timing import SEEDS, Row, cpu_seconds, mean_and_spread
from rbmcore import load_dataset
from rbmcore.data import sources
from rbmcore.data.dataset import Dataset
from rbmcore.training.presets import resolve
from rbmcore.training.run import Run
from rbmcore.training.split import split_dataset


def _row(work: str, accuracies: list[float], detail: str = "") -> Row:
    return Row(work, f"{mean_and_spread([100 * accuracy for accuracy in accuracies])} %", detail)


def _trained(work: str, data: Dataset, method: str = "hybrid", **changes: Any) -> Row:
    runs = [Run(data, resolve(data, method, seed=seed, **changes)) for seed in SEEDS]
    seconds = np.mean([cpu_seconds(run.trainer.train) for run in runs])
    return _row(work, [run.test_accuracy() for run in runs], f"{seconds:.0f} CPU s a run")


def _logistic(data: Dataset, seed: int) -> float:
    train = split_dataset(data, resolve(data, "hybrid", seed=seed)).task.train
    return LogisticRegression(max_iter=1000).fit(*map(np.asarray, train)).score(data.x_test, data.y_test)


def run() -> Iterator[Row]:
    if sources.YALE_B.missing():
        yield Row("Photographs", "not run", "run `rbmcore data fetch yale-b`")
        return
    data, own = load_dataset("yale-b"), load_dataset(sources.YALE_B.paths[0], visible="gaussian")
    yield _trained("Hybrid on yale-b, default preset", data, device="cpu")
    yield _row("Logistic regression on the same rows", [_logistic(data, seed) for seed in SEEDS])
    yield _trained("1-NN on the same rows", data, "nn", validation=resolve(data, "hybrid").validation)
    yield _trained("Hybrid on the same file as a user's own", own, device="cpu")
    yield _trained("The same with whiten=0", own, device="cpu", whiten=0)
