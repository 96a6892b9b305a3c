"""Luo's experiments: MNIST (Table 1, Figures 2 to 5), Caltech101 Silhouettes and NORB.

The paper's algorithm and our additions to it never share a column.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from rbmcore.experiments.reproduction.plan import Cell, Claim, Curves, Experiment, Filters, Job, Line, Table

if TYPE_CHECKING:
    from rbmcore.training.run import Run

SHOWN_UNITS = 100
SEEDS = (0, 1, 2)
QUICK = {"epochs": 2, "n_train": 3000}
GENERATIVE, FINAL, PARAMETERS = "generative_accuracy", "test_accuracy", "test_parameters"
OURS = "With our additions"
NO_FINE_TUNING: dict[str, Any] = {"finetune_epochs": 0}


def measure(run: "Run") -> dict[str, Any]:
    """The model before any fine-tuning: its accuracy, its size at test time and its norms (Figure 5)."""
    from rbmcore.training.learners.hybrid import HybridLearner
    from rbmcore.training.metrics import error_rate

    learner = run.trainer.learner
    assert isinstance(learner, HybridLearner)
    model, epochs = learner.generative_model(), learner.generative_epochs(run.settings)
    values: dict[str, Any] = {
        GENERATIVE: 1 - error_rate(model.class_probabilities, *run.split.test),
        PARAMETERS: model.relevant.numel() + model.relevant_bias.numel(),
        "generative_epochs": epochs,
    }
    history = [point for point in run.history if point["epoch"] <= epochs]
    for name in ("relevant_norm", "irrelevant_norm"):
        if curve := [[point["epoch"], round(point[name], 3)] for point in history if name in point]:
            values |= {name: curve[-1][1], f"{name}s": curve}
    return values


def measure_with_filters(run: "Run") -> dict[str, Any]:
    """Also Figures 2 to 4, from the first seed alone, since no other is shown."""
    from rbmcore.training.learners.hybrid import HybridLearner

    assert isinstance(run.trainer.learner, HybridLearner)
    model = run.trainer.learner.generative_model()
    groups = {"class_0": model.relevant[0], "irrelevant": model.irrelevant} if run.settings.seed == 0 else {}
    filters = {name: units[:SHOWN_UNITS].cpu().numpy() for name, units in groups.items() if len(units)}
    return measure(run) | filters


def _job(key: str, dataset: str, preset: str, overrides: Mapping[str, Any], **more: Any) -> Job:
    quick = QUICK | {"finetune_epochs": min(overrides.get("finetune_epochs", 1), 1)}
    return replace(Job(key, dataset, "hybrid", preset, overrides, quick=quick, measure=measure), **more)


def _error(
    row: str, column: str, job: str | None, published: float | None = None, value: str = FINAL
) -> Cell:
    return Cell(row, column, job, value, "error", published)


def _cited(errors: Mapping[str, float]) -> dict[str, Cell]:
    return {name: _error(name, "Test error", None, error) for name, error in errors.items()}


def _mnist() -> Experiment:
    batched = {"batch_size": 100, "learning_rate": 0.01}  # the paper's step for each row, 100 rows at a time
    retuned = {"batch_size": 100, "learning_rate": 0.2, "cooling": 0.5}
    fine_tuning = {"finetune_epochs": 15, "finetune_dropout": 0}
    r140 = {"n_relevant": 140, "n_irrelevant": 0}
    jobs = (
        _job("best", "mnist", "best", {}, seeds=SEEDS, measure=measure_with_filters),
        _job("best-alpha", "mnist", "best", NO_FINE_TUNING | {"alpha": 3, "epochs": 80}),
        _job(
            "best-r140",
            "mnist",
            "best",
            NO_FINE_TUNING | r140 | {"weight_decay": 6e-5},
            measure=measure_with_filters,
        ),
        _job("best-twin", "mnist", "best", NO_FINE_TUNING | {"n_irrelevant": 0}),
        _job("paper", "mnist", "paper", batched | fine_tuning),
        _job("paper-r140", "mnist", "paper", batched | NO_FINE_TUNING | r140 | {"weight_decay": 0.0002}),
        _job("paper-retuned", "mnist", "paper", retuned | fine_tuning),
    )

    settings, tuned = "Luo's settings, in batches", "Luo's algorithm, rate retuned"
    hybrid, third_order, fine_tuned = "R100IR400", "R140IR0", "R100IR400, fine-tuned"
    errors = (
        _error(hybrid, settings, "paper", 1.14, GENERATIVE),
        _error(hybrid, tuned, "paper-retuned", 1.14, GENERATIVE),
        _error(hybrid, OURS, "best", 1.14, GENERATIVE),
        _error(fine_tuned, settings, "paper", 1.04),
        _error(fine_tuned, tuned, "paper-retuned", 1.04),
        _error(fine_tuned, OURS, "best", 1.04),
        _error(third_order, settings, "paper-r140", 1.88),
        _error(third_order, OURS, "best-r140", 1.88),
        _error("R100IR0", OURS, "best-twin"),
        _error("R100IR400, discriminative term", OURS, "best-alpha"),
    )
    error = {(cell.row, cell.column): cell for cell in errors}
    others = _cited({"RBM": 3.39, "SVM": 1.4, "DBN": 1.25, "Sparse HDRBM": 1.16, "DBM": 0.95})
    counts = {"RBM": 4_770_794, "DBN": 1_665_794, "Sparse HDRBM": 2_385_794, "DBM": 904_294}
    sizes = (
        Cell(hybrid, "Parameters", "best", PARAMETERS, "count", 785_784),
        Cell(third_order, "Parameters", "best-r140", PARAMETERS, "count", 1_099_784),
        *(Cell(name, "Parameters", None, unit="count", published=count) for name, count in counts.items()),
    )
    norms = tuple(
        Cell(row, column, job, "relevant_norm", "number")
        for row, column, job in (
            (hybrid, settings, "paper"),
            (third_order, settings, "paper-r140"),
            (hybrid, OURS, "best"),
            (third_order, OURS, "best-r140"),
            ("R100IR0", OURS, "best-twin"),
        )
    )
    norm = {(cell.row, cell.column): cell for cell in norms}

    def figure_5(column: str, job: str, controls: Mapping[str, str]) -> Curves:
        lines = (
            Line("R100IR400, relevant", job, "relevant_norms"),
            Line("R100IR400, irrelevant", job, "irrelevant_norms", relevant=False),
            *(Line(label, key, "relevant_norms", control=True) for label, key in controls.items()),
        )
        return Curves(f"Figure 5: {column}", "The units' mean norm as training goes on.", "Mean norm", lines)

    return Experiment(
        "luo-mnist",
        "MNIST",
        "Luo",
        jobs,
        tables=(
            Table("Table 1: test error", "In percent, trained on all 60,000 rows.", errors),
            Table("Table 1: other models", "Test error in percent, as Luo cites it.", tuple(others.values())),
            Table("Table 1: parameters used at test time", "Only the relevant units classify.", sizes),
            Table("Norms", "The relevant units' mean norm after the generative epochs.", norms),
        ),
        figures=(
            Filters("Figure 2", "100 irrelevant units of R100IR400.", "best", "irrelevant", relevant=False),
            Filters("Figure 3", "The units of the digit 0 in R100IR400.", "best", "class_0"),
            Filters("Figure 4", "100 units of the digit 0 in R140IR0.", "best-r140", "class_0"),
            figure_5(OURS, "best", {"R100IR0": "best-twin"}),
            figure_5(settings, "paper", {"R140IR0": "paper-r140"}),
        ),
        claims=(
            Claim(
                "R100IR400 makes fewer errors than R140IR0, which has as many parameters.",
                tuple((error[hybrid, column], error[third_order, column]) for column in (settings, OURS)),
            ),
            Claim(
                "Irrelevant units keep the relevant units' norms small.",
                ((norm[hybrid, OURS], norm["R100IR0", OURS]),),
            ),
            Claim(
                "Fine-tuning lowers the error.",
                tuple(
                    (error[fine_tuned, column], error[hybrid, column]) for column in (settings, tuned, OURS)
                ),
            ),
            *(
                Claim(
                    f"Trained generatively, R100IR400 beats the SVM and the DBN ({how}).",
                    tuple((error[hybrid, column], others[name]) for name in ("SVM", "DBN")),
                )
                for column, how in ((settings, settings), (OURS, OURS.lower()))
            ),
            Claim(
                "R100IR400 uses the fewest parameters at test time.",
                tuple((sizes[0], cell) for cell in sizes[1:]),
            ),
        ),
        notes=(
            "Luo trains one row at a time for 38 hours, which we have not repeated. The first column takes "
            "the same step for each row, 100 rows at a time, for at most 140 epochs.",
            "Our additions: centred inputs, a higher rate for the relevant units, a falling rate, relevant "
            "units that start switched off, a little weight decay, and input dropout while fine-tuning. "
            "Figures 2 to 4 come from these runs.",
            "Fine-tuning uses Adam for 15 epochs, where Luo uses conjugate gradients.",
            "Luo's parameter counts include the 784 visible biases. Ours leave them out: they cancel in "
            "P(y|x).",
        ),
    )


def _caltech101() -> Experiment:
    jobs = (
        _job("best", "caltech101", "best", NO_FINE_TUNING, seeds=SEEDS),
        _job("paper", "caltech101", "paper", NO_FINE_TUNING),
    )
    errors = (_error("R50IR500", "Luo's settings", "paper", 28.6), _error("R50IR500", OURS, "best", 28.6))
    marlin = _error("Marlin et al.", "Test error", None, 34.2)
    return Experiment(
        "luo-caltech101",
        "Caltech101 Silhouettes",
        "Luo",
        jobs,
        tables=(
            Table("Test error", "In percent, trained on the training and validation rows together.", errors),
            Table("Other models", "Test error in percent, as Luo cites it.", (marlin,)),
        ),
        claims=tuple(
            Claim(f"R50IR500 beats Marlin's result ({how}).", ((cell, marlin),))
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
        _job("paper", "norb", "paper", held_out),
        _job("best", "norb", "best", {}),
        _job("paper-foveal", "norb-foveal", "paper", NO_FINE_TUNING),
        _job("best-foveal", "norb-foveal", "best", NO_FINE_TUNING),
    )
    errors = tuple(
        cell
        for column, job in (("Luo's settings", "paper"), (OURS, "best"))
        for cell in (
            _error("R100IR6000", column, job, 9.7, GENERATIVE),
            _error("R100IR6000, fine-tuned", column, job, 8.9),
            _error("R100IR8000, foveal", column, f"{job}-foveal", 14.2),
        )
    )
    others = _cited(
        {"SVM": 11.6, "k-NN": 18.4, "DBM": 10.8, "Third-order RBM, foveal (Nair and Hinton)": 20.8}
    )
    size = Cell("R100IR8000, foveal", "Parameters", "paper-foveal", PARAMETERS, "count", 4_407_796)
    return Experiment(
        "luo-norb",
        "NORB",
        "Luo",
        tuple(replace(job, quick={**(job.quick or {}), **small}) for job in jobs),
        tables=(
            Table("Test error", "In percent, on objects that training never saw.", errors),
            Table("Other models", "Test error in percent, as Luo cites it.", tuple(others.values())),
            Table("Parameters used at test time", "Only the relevant units classify.", (size,)),
        ),
        claims=(
            Claim(
                "R100IR6000 beats the SVM, k-NN and the DBM.",
                tuple((errors[0], others[name]) for name in ("SVM", "k-NN", "DBM")),
            ),
        ),
        notes=(
            "No setting of ours was tuned on NORB: these experiments were built on generated files in its "
            "format.",
            "Batches stay at 100 rows, where Luo moves to 1000 after 40 epochs. The 4300 pairs that choose "
            "the fine-tuning epoch are kept out of the generative epochs too.",
            "500 units on 8976 inputs have 4,488,500 parameters, which is not the count that Luo prints.",
        ),
    )


EXPERIMENTS: tuple[Experiment, ...] = (_mnist(), _caltech101(), _norb())
