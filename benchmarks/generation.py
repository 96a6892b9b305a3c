"""How well the models generate. Times are CPU seconds on one thread, so other work disturbs them little."""

import statistics
import time
from collections.abc import Callable, Iterator
from functools import cache

import numpy as np
import torch
from sklearn.neural_network import BernoulliRBM
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from benchmarks.likeness import likeness
from benchmarks.timing import SEEDS, Row, mean_and_spread
from rbmcore import RBM, load_dataset
from rbmcore.data.dataset import Rows
from rbmcore.experiments.workers import one_thread
from rbmcore.models.base import BoltzmannModel
from rbmcore.models.random_streams import RandomStreams
from rbmcore.models.sampling import sample
from rbmcore.training.presets import resolve
from rbmcore.training.run import Run

SAMPLES_PER_CLASS, UNITS, MINUTE = 50, 500, 60
LONG_FIT = {"epochs": 45}
RIVAL_RATES, OUR_RATES = (0.005, 0.01, 0.02), (0.2, 0.5, 1)
SHARES_OF_AN_EPOCH = (0.3, 0.4, 0.5, 0.7, 1, 2, 3)


def _cpu_seconds(work: Callable[[], object]) -> float:
    with one_thread(), threadpool_limits(1):
        started = time.process_time()
        work()
        return time.process_time() - started


def samples() -> Iterator[Row]:
    """The reader is an RBF SVM trained on the test rows, which the generator never saw."""
    data, y = load_dataset("mnist-5k"), torch.arange(10).repeat_interleave(SAMPLES_PER_CLASS)
    reader, found = SVC(C=10).fit(data.x_test, data.y_test), []
    for seed in SEEDS:
        run = Run(data, resolve(data, "hybrid", "generative", seed=seed, device="cpu"))
        seconds, (x, labels) = _cpu_seconds(run.trainer.train), run.split.task.train
        assert isinstance(run.model, BoltzmannModel)
        drawn = sample(run.model, len(y), y, RandomStreams(seed))
        variety = statistics.mean(
            float(drawn[y == c].var(0).sum() / x[labels == c].var(0).sum()) for c in range(10)
        )
        nearness = [likeness(*rows, x, labels)[1] for rows in ((drawn, y), run.split.test)]
        found.append((100 * reader.score(drawn, y), 100 * run.test_accuracy(), variety, *nearness, seconds))
    read, accuracy, varied, ours, real, took = (
        mean_and_spread(column, 2) for column in zip(*found, strict=True)
    )
    yield Row("Samples from noise read as their class", f"{read} %", f"{took} s of training")
    yield Row("Their variance within a class, over the data's", varied, "")
    yield Row("Their correlation with the nearest training row", ours, f"unseen real digits: {real}")
    yield Row("Test accuracy", f"{accuracy} %", "")


@cache
def _binary_mnist() -> tuple[Rows, Rows, Rows]:
    """50,000 training, 10,000 validation and 10,000 test rows, each pixel drawn once as a coin."""
    data, coins = load_dataset("mnist"), np.random.default_rng(0)
    train, test = (
        (coins.random(x.shape, np.float32) < x).astype(np.float32) for x in (data.x_train, data.x_test)
    )
    return train[:50_000], train[50_000:], test


def _nats(model: RBM | BernoulliRBM, x: Rows, steps: int = 4000) -> float:
    ours = RBM()
    for name in ("components_", "intercept_hidden_", "intercept_visible_"):
        setattr(ours, name, getattr(model, name))
    return ours.log_likelihood(x, steps=steps, chains=50).mean


def likelihood() -> Iterator[Row]:
    train, _, test = _binary_mnist()
    for seed in SEEDS:
        model = RBM(UNITS, sampler="pcd", random_state=seed, device="cpu").set_params(**LONG_FIT)
        seconds, found = _cpu_seconds(lambda: model.fit(train)), model.log_likelihood(test, steps=8000)  # noqa: B023
        yield Row(
            f"Test log-likelihood, seed {seed}",
            str(found),
            f"{seconds:.0f} s; {found.effective_chains:.0f} effective chains",
        )


def time_to_quality() -> Iterator[Row]:
    """BernoulliRBM gets a minute, and ours ever longer fits until one is as good. Both rates are tuned."""
    train, validation, _ = _binary_mnist()
    an_epoch = _cpu_seconds(lambda: BernoulliRBM(UNITS, batch_size=100, n_iter=1).fit(train))

    def rival(rate: float, seed: int) -> tuple[float, float, float]:
        model = BernoulliRBM(
            UNITS, learning_rate=rate, batch_size=100, n_iter=round(MINUTE / an_epoch), random_state=seed
        )
        seconds = _cpu_seconds(lambda: model.fit(train))
        return _nats(model, validation), seconds, rate

    def our_fit(rate: float, seed: int, share: float) -> tuple[float, float]:
        epochs = max(int(share), 1)
        model = RBM(UNITS, sampler="pcd", learning_rate=rate, epochs=epochs, random_state=seed, device="cpu")
        seconds = _cpu_seconds(lambda: model.fit(train[: int(share * len(train))]))
        return _nats(model, validation), seconds

    tuned = max(rival(rate, SEEDS[0]) for rate in RIVAL_RATES)
    our_rate = max(OUR_RATES, key=lambda rate: our_fit(rate, SEEDS[0], 0.5))
    for seed in SEEDS:
        target, theirs, rate = rival(tuned[2], seed) if seed != SEEDS[0] else tuned
        for share in SHARES_OF_AN_EPOCH:
            reached, ours = our_fit(our_rate, seed, share)
            if reached >= target:
                break
        result = f"{theirs / ours:.1f} times sooner" if reached >= target else "not reached"
        detail = f"{target:.1f} nats in {theirs:.0f} s at rate {rate}; "
        detail += f"ours {reached:.1f} in {ours:.1f} s at rate {our_rate}"
        yield Row(f"To BernoulliRBM's best log-likelihood, seed {seed}", result, detail)
