"""The model file: how many rows it calls unfamiliar, and its small classifier beside 1-NN."""

from collections.abc import Iterator

import numpy as np
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

from rbmcore import load_dataset
from rbmcore.models.familiarity import Familiarity
from rbmcore.store.handover import familiarity_of
from rbmcore.store.trained_model import TrainedModel
from rbmcore.training.presets import resolve
from rbmcore.training.run import Run
from rbmcore.training.split import split_dataset

SPLITS = 30


def unfamiliar() -> Iterator[tuple[str, str, str]]:
    """It depends on the training rows alone, so no model is trained. Needs MNIST and the silhouettes."""
    random, silhouettes = np.random.default_rng(0), load_dataset("caltech101").x_test
    rows: dict[str, np.ndarray] = {
        "MNIST's test digits": load_dataset("mnist").x_test,
        "uniform noise": random.random((2000, 784)),
        "noise with a digit's share of ink": random.random((2000, 784)) < 0.13,
        "Caltech silhouettes": silhouettes,
        "Caltech silhouettes, inverted": 1 - silhouettes,
    }
    for name in ("mnist-5k", "mnist"):
        data = load_dataset(name)
        familiarity = familiarity_of(split_dataset(data, resolve(data, "hybrid")).task)
        assert familiarity
        for title, x in rows.items():
            yield (
                f"Unfamiliar to {name}: {title}",
                f"{familiarity.unfamiliar(x).mean():.2%}",
                f"{len(x):,} rows",
            )
    for name, table in (("wine", load_wine().data), ("breast cancer", load_breast_cancer().data)):
        shares = []
        for seed in range(SPLITS):
            train, test = train_test_split(table, random_state=seed)
            scale = StandardScaler().fit(train).transform
            familiarity = Familiarity.fit(scale(train))
            assert familiarity
            shares.append(familiarity.unfamiliar(scale(test)).mean())
        yield f"Unfamiliar among held-out rows of {name}", f"{np.mean(shares):.2%}", f"{SPLITS} splits"


def small_classifier() -> Iterator[tuple[str, str, str]]:
    for name in ("digits", "mnist-5k", "pendigits"):
        data = load_dataset(name)
        for method in ("mfa-rbm", "pca", "nn"):
            run = Run(data, resolve(data, method, validation=0.2)).train(measure=False)
            scores = TrainedModel.of(run).without_training_features().accuracies
            assert scores
            result = f"{scores.small_classifier:.1%} against {scores.nearest_neighbour:.1%}"
            yield (
                f"Small classifier against 1-NN: {method} on {name}",
                result,
                f"{scores.n_rows:,} validation rows",
            )
