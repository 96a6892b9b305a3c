"""The supervised contrastive loss of docs/python.md against MFA, by 1-NN on 1000 digits of `mnist-5k`."""

import doctest
from collections.abc import Iterator
from typing import Any

from sklearn.neighbors import KNeighborsClassifier

from benchmarks.timing import SEEDS, Row, mean_and_spread
from rbmcore import SubspaceRBM, load_dataset
from rbmcore.paths import app_dir
from rbmcore.training.presets import resolve
from rbmcore.training.split import split_dataset

STRENGTHS = {"mfa": (0.5, 1, 2), "contrastive": (15, 30, 60)}


def _documented_loss() -> Any:
    names: dict[str, Any] = {}
    for example in doctest.DocTestParser().get_examples((app_dir() / "docs/python.md").read_text("utf-8")):
        if example.source.startswith(("import torch", "def contrastive")):
            exec(example.source, names)
    return names["contrastive"]


def run() -> Iterator[Row]:
    """Each λ is chosen on the first seed's validation rows."""
    data, criteria = load_dataset("mnist-5k"), {"mfa": "mfa", "contrastive": _documented_loss()}

    def scores(name: str, lam: float, seed: int) -> list[float]:
        task, test = split_dataset(data, resolve(data, "mfa-rbm", seed=seed))
        assert task.validation is not None
        (x, y), *held_out = ([part.numpy() for part in rows] for rows in (task.train, task.validation, test))
        model = SubspaceRBM(
            500, criterion=criteria[name], lam=lam, dip=60, epochs=80, sample_visible=True, random_state=seed
        ).set_params(k1=5, k2=100, batch_size=100, init_std=0.01, centre=False, rate_decay=0)  # the preset's
        nearest = KNeighborsClassifier(1).fit(model.fit_transform(x, y), y)
        return [100 * nearest.score(model.transform(rows), labels) for rows, labels in held_out]

    for name, strengths in STRENGTHS.items():
        tried = {lam: scores(name, lam, SEEDS[0]) for lam in strengths}
        lam = max(tried, key=lambda lam: tried[lam][0])
        tests = [tried[lam][1], *(scores(name, lam, seed)[1] for seed in SEEDS[1:])]
        yield Row(f"SubspaceRBM, {name}", f"{mean_and_spread(tests)} % on the test rows", f"λ = {lam}")
