"""How well the models generate. Times are CPU seconds on one thread, so other work disturbs them little."""

import statistics
from collections.abc import Iterator, Sequence
from functools import cache, partial

import numpy as np
import torch
from sklearn.neural_network import BernoulliRBM
from sklearn.svm import SVC

from benchmarks.likeness import likeness
from benchmarks.timing import SEEDS, Row, cpu_seconds, mean_and_spread
from rbmcore import RBM, load_dataset
from rbmcore.data.dataset import Rows
from rbmcore.models.ais import LogLikelihood, log_likelihood
from rbmcore.models.base import BoltzmannModel
from rbmcore.models.random_streams import RandomStreams
from rbmcore.models.rbm import RBMModel
from rbmcore.models.sampling import sample
from rbmcore.models.visible import Visible
from rbmcore.training.presets import resolve
from rbmcore.training.run import Run

SAMPLES_PER_CLASS, UNITS, MINUTE = 50, 500, 60
LONG_EPOCHS = 100
RIVAL_RATES = (0.005, 0.01, 0.02)
ROWS_SEEN = (25_000, 35_000, 50_000)
AIS_STEPS = (16_000, 48_000)


def samples() -> Iterator[Row]:
    """The reader is an RBF SVM trained on the test rows, which the generator never saw."""
    data, y = load_dataset("mnist-5k"), torch.arange(10).repeat_interleave(SAMPLES_PER_CLASS)
    reader, found = SVC(C=10).fit(data.x_test, data.y_test), []
    for seed in SEEDS:
        run = Run(data, resolve(data, "hybrid", "generative", seed=seed, device="cpu"))
        seconds, (x, labels) = cpu_seconds(run.trainer.train), run.split.task.train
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


def _estimate(model: RBM | BernoulliRBM, x: Rows) -> LogLikelihood:
    """By AIS from the training rows' mean, with ever more steps until it carries no warning."""
    arrays = model.intercept_visible_, model.components_, model.intercept_hidden_, _binary_mnist()[0].mean(0)
    bias, weights, hidden_bias, mean = (torch.from_numpy(array).float() for array in arrays)
    centred = RBMModel(Visible(bias, None, gaussian=False), weights, hidden_bias).with_centre(mean)
    return log_likelihood(centred, torch.from_numpy(x), steps=AIS_STEPS)


def _how_sure(found: LogLikelihood) -> str:
    warning = ", UNRELIABLE" if found.warnings else ""
    return f"{found.steps} steps, {found.effective_chains:.0f} effective chains{warning}"


def likelihood(seeds: Sequence[int] = SEEDS) -> Iterator[Row]:
    train, _, test = _binary_mnist()
    for seed in seeds:
        model = RBM(UNITS, sampler="pcd", epochs=LONG_EPOCHS, random_state=seed, device="cpu")
        seconds, found = cpu_seconds(partial(model.fit, train)), _estimate(model, test)
        yield Row(f"Test log-likelihood, seed {seed}", str(found), f"{seconds:.0f} s; {_how_sure(found)}")


def _rival(rate: float, seed: int) -> tuple[LogLikelihood, float]:
    """BernoulliRBM after the whole epochs that come nearest to a minute, and the seconds that they took."""
    train, validation, _ = _binary_mnist()
    model = BernoulliRBM(UNITS, learning_rate=rate, batch_size=100, n_iter=1, random_state=seed)
    model.set_params(n_iter=round(MINUTE / cpu_seconds(partial(model.fit, train))))
    seconds = cpu_seconds(partial(model.fit, train))
    return _estimate(model, validation), seconds


def time_to_quality(rates: Sequence[float] = RIVAL_RATES) -> Iterator[Row]:
    """BernoulliRBM gets a minute at the best of its `rates`. Ours gets ever more rows, at its defaults.

    An estimate of ours that carries a warning does not count.
    """
    train, validation, _ = _binary_mnist()
    tried = {rate: _rival(rate, SEEDS[0]) for rate in rates}
    rate = max(tried, key=lambda rate: tried[rate][0].mean)
    RBM(UNITS, sampler="pcd", epochs=1, device="cpu").fit(train[:500])  # a warm-up
    for seed in SEEDS:
        target, theirs = tried[rate] if seed == SEEDS[0] else _rival(rate, seed)
        for rows in ROWS_SEEN:
            model = RBM(UNITS, sampler="pcd", epochs=1, random_state=seed, device="cpu")
            ours, reached = cpu_seconds(partial(model.fit, train[:rows])), _estimate(model, validation)
            if has_won := reached.mean >= target.mean and not reached.warnings:
                break
        result = f"{theirs / ours:.0f} times sooner" if has_won else "not reached"
        detail = f"{target.mean:.1f} nats in {theirs:.0f} s at rate {rate} ({_how_sure(target)}); "
        detail += f"ours {reached.mean:.1f} in {ours:.2f} s on {rows} rows ({_how_sure(reached)})"
        yield Row(f"To BernoulliRBM's best log-likelihood, seed {seed}", result, detail)
