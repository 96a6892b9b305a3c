"""How often the verdicts call equal settings different, on runs that differ only by chance."""

from collections.abc import Iterator

import numpy as np

from rbmcore import load_dataset
from rbmcore.training import paired
from rbmcore.training.presets import resolve
from rbmcore.training.run import Run
from rbmcore.training.split import split_dataset
from rbmcore.training.validation_rows import validation_hits

SPLITS, COPIES, SEEDS, TRIES = 60, 6, 5, 4000


def _hits() -> np.ndarray:
    """(splits, copies, rows): small MFA-RBMs on digits. The copies share a split, and no random numbers."""
    data = load_dataset("digits")
    base = resolve(data, "mfa-rbm", epochs=8, dip=4, n_hidden=40, n_train=500, device="cpu")

    def copies(seed: int) -> Iterator[np.ndarray]:
        split = split_dataset(data, base.changed({"seed": seed}))
        for copy in range(COPIES):
            trained = Run(data, base.changed({"seed": seed * COPIES + copy}), split=split).train(
                measure=False
            )
            yield validation_hits(trained).hits

    return np.array([[*copies(seed)] for seed in range(SPLITS)])


def run() -> Iterator[tuple[str, str, str]]:
    hits, rng = _hits(), np.random.default_rng(0)
    for count in (2, COPIES):
        on_rows, over_seeds = [], []
        for _ in range(TRIES):
            splits = rng.choice(SPLITS, SEEDS, replace=False)
            drawn = np.array([hits[split, rng.permutation(COPIES)[:count]] for split in splits])
            on_rows.append(paired.behind_best_on_rows(drawn[0]))
            over_seeds.append(paired.behind_best_over_seeds(drawn.mean(2).T, hits.shape[2]))
        for name, tries in (("on the rows of one split", on_rows), (f"over {SEEDS} seeds", over_seeds)):
            share = np.mean([any(each.verdict != paired.NOISE for each in found) for found in tries])
            detail = f"{TRIES:,} draws from {SPLITS * COPIES} runs"
            yield f"{count} equal settings, judged {name}", f"{100 * share:.1f} % called different", detail
