"""Luo's experiments: MNIST (Table 1, Figures 2 to 5), Caltech101 Silhouettes and NORB.

The paper's algorithm and our additions to it never share a column.
"""

from dataclasses import replace

from rbmcore.experiments.reproduction import luo_mnist
from rbmcore.experiments.reproduction.experiment import Cell, Experiment, PaperClaim, ResultsTable
from rbmcore.experiments.reproduction.luo_jobs import (
    GENERATIVE,
    NO_FINE_TUNING,
    OURS,
    PARAMETERS,
    SEEDS,
    cited,
    error_cell,
    hybrid_job,
)


def _caltech101() -> Experiment:
    jobs = (
        hybrid_job("best", "caltech101", "best", NO_FINE_TUNING, seeds=SEEDS),
        hybrid_job("paper", "caltech101", "paper", NO_FINE_TUNING),
    )
    errors = (
        error_cell("R50IR500", "Luo's settings", "paper", 28.6),
        error_cell("R50IR500", OURS, "best", 28.6),
    )
    marlin = error_cell("Marlin et al.", "Test error", None, 34.2)
    return Experiment(
        "luo-caltech101",
        "Caltech101 Silhouettes",
        "Luo",
        jobs,
        tables=(
            ResultsTable(
                "Test error", "In percent, trained on the training and validation rows together.", errors
            ),
            ResultsTable("Other models", "Test error in percent, as Luo cites it.", (marlin,)),
        ),
        claims=tuple(
            PaperClaim(f"R50IR500 beats Marlin's result ({how}).", ((cell, marlin),))
            for cell, how in zip(errors, ("Luo's settings", OURS.lower()), strict=True)
        ),
        notes=(
            "Our additions: centred inputs, 100 times the rate for the relevant units, a falling rate, "
            "relevant units that start switched off, weight decay, and expectations in place of samples of "
            "x⁻ and y⁻.",
        ),
    )


def _norb() -> Experiment:
    small = {"n_relevant": 20, "n_irrelevant": 100}
    held_out = {"finetune_epochs": 15, "finetune_rate": 0.0003, "finetune_dropout": 0, "validation": 0.177}
    jobs = (
        hybrid_job("paper", "norb", "paper", held_out),
        hybrid_job("best", "norb", "best", {}),
        hybrid_job("paper-foveal", "norb-foveal", "paper", NO_FINE_TUNING),
        hybrid_job("best-foveal", "norb-foveal", "best", NO_FINE_TUNING),
    )
    errors = tuple(
        cell
        for column, job in (("Luo's settings", "paper"), (OURS, "best"))
        for cell in (
            error_cell("R100IR6000", column, job, 9.7, GENERATIVE),
            error_cell("R100IR6000, fine-tuned", column, job, 8.9),
            error_cell("R100IR8000, foveal", column, f"{job}-foveal", 14.2),
        )
    )
    others = cited(
        {"SVM": 11.6, "k-NN": 18.4, "DBM": 10.8, "Third-order RBM, foveal (Nair and Hinton)": 20.8}
    )
    size = Cell("R100IR8000, foveal", "Parameters", "paper-foveal", PARAMETERS, "count", 4_407_796)
    return Experiment(
        "luo-norb",
        "NORB",
        "Luo",
        tuple(replace(job, quick={**(job.quick or {}), **small}) for job in jobs),
        tables=(
            ResultsTable("Test error", "In percent, on objects that training never saw.", errors),
            ResultsTable("Other models", "Test error in percent, as Luo cites it.", tuple(others.values())),
            ResultsTable("Parameters used at test time", "Only the relevant units classify.", (size,)),
        ),
        claims=(
            PaperClaim(
                "R100IR6000 beats the SVM, k-NN and the DBM.",
                tuple((errors[0], others[name]) for name in ("SVM", "k-NN", "DBM")),
            ),
        ),
        notes=(
            "No setting of ours was tuned on NORB. They are carried over from the Yale faces, and these "
            "experiments were built on generated files in NORB's format.",
            "Batches stay at 100 rows, where Luo moves to 1000 after 40 epochs. The 4300 pairs that choose "
            "the fine-tuning epoch are kept out of the generative epochs too.",
            "500 units on 8976 inputs have 4,488,500 parameters, which is not the count that Luo prints.",
        ),
    )


EXPERIMENTS: tuple[Experiment, ...] = (luo_mnist.full(), luo_mnist.subset(), _caltech101(), _norb())
