"""The MFA hybrid RBM beside Luo's hybrid, each with its default preset: test rows, three seeds.

Pendigits and Caltech20 are left out unless they have been downloaded.
"""

import time
from collections.abc import Iterator

from torch import Tensor

from benchmarks.likeness import filter_likeness
from benchmarks.swaps import Reader, crispness, swap_scores
from benchmarks.timing import SEEDS, Row, mean_and_spread
from rbmcore.data.catalogue import CATALOGUE, load_dataset
from rbmcore.data.dataset import Dataset
from rbmcore.models.hybrid import HybridModel
from rbmcore.training.monitor import subsample
from rbmcore.training.presets import resolve
from rbmcore.training.run import Run
from rbmcore.training.scoring import agreement, nearest_rows

SWAPPED_ROWS = 1000
PERCENTAGES = ("P(y|x)", "1-NN on the inputs", "1-NN, relevant", "1-NN, irrelevant", "read")


def scores(data: Dataset, method: str, seed: int) -> dict[str, float]:
    run, started = Run(data, resolve(data, method, seed=seed, device="cpu")), time.process_time()
    run.train(measure=False)
    found = {"CPU seconds": time.process_time() - started, "P(y|x)": run.test_accuracy()}
    model, train, test = run.model, run.split.task.train, run.split.test
    assert isinstance(model, HybridModel)

    def by_neighbours(train_rows: Tensor, test_rows: Tensor) -> float:
        return agreement(train.y[nearest_rows(train_rows, test_rows)], test.y)

    found["1-NN on the inputs"] = by_neighbours(train.x, test.x)
    for kind, units in model.unit_groups().items():
        found[f"1-NN, {kind}"] = by_neighbours(*(model.features(rows.x)[:, units] for rows in (train, test)))
    is_handwriting = data.name == "mnist-5k"
    shape = data.image_shape if is_handwriting else None
    found |= swap_scores(model, subsample(test, SWAPPED_ROWS), Reader(train), shape)
    if is_handwriting:
        found["crispness of real rows"] = crispness(test.x)
        found["likeness, class"], found["likeness, correlation"] = filter_likeness(run)
    return found | {"reconstruction error": float((model.reconstruct(test.x) - test.x).square().mean())}


def run() -> Iterator[Row]:
    for name in ("mnist-5k", "pendigits", "caltech20"):
        for method in ("mfa-hybrid", "hybrid") if CATALOGUE[name].is_available() else ():
            by_seed = [scores(load_dataset(name), method, seed) for seed in SEEDS]
            for measure in by_seed[0]:
                factor, digits = (100, 1) if measure in PERCENTAGES else (1, 3)
                values = [factor * found[measure] for found in by_seed]
                each = ", ".join(f"{value:.{digits}f}" for value in values)
                yield Row(
                    f"{name}, {method}: {measure.replace('|', '∣')}", mean_and_spread(values, digits), each
                )
