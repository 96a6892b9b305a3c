"""Xie's Tables I to III: 1-NN accuracy on each method's features, at five dimensions."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any

from rbmcore.experiments.reproduction.experiment import Cell, Experiment, Job, PaperClaim, ResultsTable

LINEAR = {"PCA": "pca", "FDA": "fda", "MFA": "mfa", "hkMFA": "hkmfa"}
REGULARISED = {"FDA-RBM": "fda-rbm", "MFA-RBM": "mfa-rbm", "hkMFA-RBM": "hkmfa-rbm"}
RBMS = {"RBM": "rbm", **REGULARISED}
SEEDS = (0, 1, 2)
QUICK = {"epochs": 12, "cd_steps": 1}
BEYOND = {
    "rbm": "RBM, tuned on its own",
    "fda-rbm": "FDA-RBM, λ past the paper's range",
    "mfa-rbm": "MFA-RBM, graphs on the features",
    "hkmfa-rbm": "hkMFA-RBM, graphs on the features",
}

# The paper's figures, in percent. A row ends where the dimension passes the number of pixels.
TABLE_I = {
    "NN": (87.00,) * 5,
    "PCA": (86.80, 87.00),
    "FDA": (91.50, 91.40),
    "MFA": (88.60, 88.60),
    "RBM": (90.70, 90.90, 90.50, 90.60, 90.40),
    "FDA-RBM": (92.40, 92.00, 92.20, 91.70, 92.40),
    "MFA-RBM": (92.10, 92.40, 92.30, 92.30, 92.70),
    "hkMFA-RBM": (92.00, 92.00, 92.30, 92.50, 92.20),
}
TABLE_II = {
    "NN": (85.22,) * 5,
    "PCA": (89.42, 86.45, 85.65),
    "FDA": (92.65, 92.51, 90.94),
    "MFA": (94.60, 93.65, 93.45),
    "RBM": (91.77, 92.11, 92.37, 92.05, 92.48),
    "FDA-RBM": (93.25, 93.74, 92.94, 92.68, 93.62),
    "MFA-RBM": (93.88, 94.17, 94.77, 94.71, 94.63),
    "hkMFA-RBM": (93.74, 94.25, 94.17, 94.00, 94.10),
}
TABLE_III = {
    "NN": (77.13,) * 5,
    "PCA": (77.67, 77.75),
    "FDA": (80.48, 79.16),
    "MFA": (79.86, 78.77),
    "RBM": (80.33, 80.56, 80.25, 80.17, 80.41),
    "FDA-RBM": (81.11, 80.80, 80.80, 81.11, 80.80),
    "MFA-RBM": (81.65, 81.03, 81.03, 81.11, 80.56),
    "hkMFA-RBM": (81.19, 82.28, 81.42, 81.42, 81.11),
}


def _quick(method: str) -> dict[str, Any]:
    return QUICK | {"dip": 8} if method in REGULARISED.values() else QUICK


def _jobs(dataset: str, dimensions: Sequence[int], n_linear: int, headline: int) -> tuple[Job, ...]:
    jobs = [Job("nn", dataset, "nn", quick={})]
    for size in dimensions[:n_linear]:
        quick: dict[str, Any] | None = {} if size == dimensions[0] else None
        for method in LINEAR.values():
            jobs.append(
                Job(f"{method}-{size}", dataset, method, overrides={"n_components": size}, quick=quick)
            )
    for size in dimensions:
        seeds = SEEDS if size == headline else SEEDS[:1]
        for method in reversed(RBMS.values()):  # the plain one last: it carries on from the others' `dip`
            short = _quick(method) if size == dimensions[0] else None
            jobs.append(Job(f"{method}-{size}", dataset, method, "paper", {"n_hidden": size}, seeds, short))
    jobs += [Job(f"best-{method}", dataset, method, "best", seeds=SEEDS) for method in reversed(BEYOND)]
    return tuple(jobs)


def _cells(
    dimensions: Sequence[int], published: Mapping[str, Sequence[float]]
) -> dict[tuple[str, int], Cell]:
    cells = {}
    for row, method in ({"NN": "nn"} | LINEAR | RBMS).items():
        figures: Sequence[float | None] = published.get(row) or [None for _ in published["PCA"]]
        for size, figure in zip(dimensions, figures, strict=False):
            job = "nn" if method == "nn" else f"{method}-{size}"
            cells[row, size] = Cell(row, str(size), job, published=figure)
    return cells


def _claims(cells: Mapping[tuple[str, int], Cell]) -> tuple[PaperClaim, ...]:
    def claim(text: str, twins: Mapping[str, str]) -> PaperClaim:
        pairs = [
            (cell, cells[twins[row], size])
            for (row, size), cell in cells.items()
            if (twins.get(row), size) in cells
        ]
        return PaperClaim(text, tuple(pairs))

    return (
        claim("Each regularised RBM beats the plain RBM.", dict.fromkeys(REGULARISED, "RBM")),
        claim("Each beats its linear counterpart.", {row: row.removesuffix("-RBM") for row in REGULARISED}),
        claim("The heat kernel improves MFA-RBM.", {"hkMFA-RBM": "MFA-RBM"}),
    )


def _experiment(
    dataset: str,
    title: str,
    dimensions: Sequence[int],
    headline: int,
    published: Mapping[str, Sequence[float]],
    *notes: str,
    more: Mapping[str, Job] = MappingProxyType({}),
) -> Experiment:
    """`more` has further rows beyond the paper, by their titles."""
    cells = _cells(dimensions, published)
    beyond = tuple(Cell(row, str(headline), f"best-{method}") for method, row in BEYOND.items())
    beyond += tuple(Cell(row, str(headline), job.key) for row, job in more.items())
    return Experiment(
        f"xie-{dataset}",
        title,
        "Xie",
        _jobs(dataset, dimensions, len(published["PCA"]), headline) + tuple(more.values()),
        (
            ResultsTable(
                "The paper's methods", "1-NN test accuracy (%) by number of features.", tuple(cells.values())
            ),
            ResultsTable("Beyond the paper", "1-NN test accuracy (%) with the preset named best.", beyond),
        ),
        claims=_claims(cells),
        notes=notes,
    )


WIDE = (300, 500, 1000, 1500, 2000)
EXPERIMENTS = (
    _experiment(
        "mnist-1k", "Table I: MNIST subset", WIDE, 500, TABLE_I,
        "The paper's draw of 1000 + 1000 digits is unpublished, so compare gains over the plain RBM, "
        "not the figures themselves. One test digit is 0.1 points.",
    ),
    _experiment(
        "pendigits", "Table II: Pendigits", (50, 100, 200, 300, 500), 200, TABLE_II,
        "The paper chose the settings of FDA, MFA and the plain RBM on the test set. Ours come from "
        "cross-validation on the training rows.",
    ),
    _experiment(
        "caltech20", "Table III: Caltech20", WIDE, 500, TABLE_III,
        "The paper chose every setting in this table on the test set. Ours come from cross-validation.",
        "A quarter of the test rows are two classes of faces that the outlines barely tell apart. Luck "
        "among them moves a cell by about 0.7 points.",
        "The rows beyond the paper also centre the inputs, let the rate fall, and use less weight decay "
        "and one Gibbs step.",
        "The last row is Luo's hybrid with the preset robust. It has 500 units, and classifies by P(y|x).",
        more={"Hybrid, adversarial fine-tuning": Job("robust", "caltech20", "hybrid", "robust", seeds=SEEDS)},
    ),
)  # fmt: skip
