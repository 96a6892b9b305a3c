"""Cross-validate the linear baselines within Xie's ranges: python -m benchmarks.xie_settings.linear"""

import json
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import torch

from benchmarks.xie_settings.folds import HEADLINE, fold_accuracy, folds
from rbmcore.models.linear import best_ratios, fda_directions, mfa_scatters, pca_directions

GRAPHS = ((5, 0), (30, 0), (100, 0), (30, 1000))


def candidates(x: torch.Tensor, y: torch.Tensor) -> Iterator[tuple[dict[str, object], torch.Tensor]]:
    yield {"method": "pca"}, pca_directions(x)
    for reg in (30, 150, 500):
        yield {"method": "fda", "reg": reg}, fda_directions(x, y, reg)
    for method, graphs in (("mfa", GRAPHS), ("hkmfa", GRAPHS[1:3])):
        for k1, k2 in graphs:
            scatters = mfa_scatters(x, y, k1, k2, heat_kernel=method == "hkmfa")
            for reg in (100, 2000, 20000):
                yield {"method": method, "k1": k1, "k2": k2, "reg": reg}, best_ratios(*scatters, reg)


def main() -> None:
    for name in HEADLINE:
        dimensions = (25, 50, 100) if name == "pendigits" else (15, 25, 50, 300)
        scores = defaultdict(list)
        for fold in folds(name, 3):
            for settings, directions in candidates(torch.tensor(fold.x_train), torch.tensor(fold.y_train)):
                axes = directions[: dimensions[-1]].float().numpy().T
                train, held_out = fold.x_train @ axes, fold.x_test @ axes
                scores[json.dumps(settings)].append(
                    [fold_accuracy(fold, train[:, :n], held_out[:, :n]) for n in dimensions]
                )
        for label, rows in scores.items():
            print(
                name,
                label,
                dict(zip(dimensions, np.mean(rows, 0).round(2).tolist(), strict=True)),
                flush=True,
            )


if __name__ == "__main__":
    main()
