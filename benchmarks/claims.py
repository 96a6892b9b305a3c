"""What the default demos on `mnist-5k` show, over three seeds."""

import statistics
from collections.abc import Iterator, Sequence

from benchmarks.timing import Row
from rbmcore import load_dataset
from rbmcore.training.presets import resolve
from rbmcore.training.run import Run
from rbmcore.training.settings import ONE_LAYER

SEEDS = (0, 1, 2)


def _row(work: str, runs: Sequence[Run]) -> Row:
    percent = [100 * run.test_accuracy() for run in runs]
    detail = f"{statistics.mean(run.seconds for run in runs):.0f} s a run"
    if "relevant_norm" in runs[0].history[-1]:
        detail += f"; relevant norm {statistics.mean(run.history[-1]['relevant_norm'] for run in runs):.1f}"
    result = f"{statistics.mean(percent):.1f} ± {statistics.stdev(percent):.1f} % on the test rows"
    return Row(f"{work}, {len(runs[0].split.task.train.y)} rows", result, detail)


def run() -> Iterator[Row]:
    data = load_dataset("mnist-5k")

    def trained(method: str, **changes: int) -> list[Run]:
        return [Run(data, resolve(data, method, seed=seed, **changes)).train(measure=False) for seed in SEEDS]

    yield _row("1-NN on pixels", trained("nn", n_train=resolve(data, "rbm").n_train))
    for method in ONE_LAYER:
        yield _row(method, trained(method))
    yield _row("1-NN on pixels", trained("nn"))
    yield _row("hybrid", trained("hybrid"))
    yield _row("hybrid with no irrelevant units", trained("hybrid", n_irrelevant=0))
