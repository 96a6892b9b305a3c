"""Luo's section 6.1: Table 1 and Figures 2 to 5."""

from collections.abc import Mapping
from typing import Any

from rbmcore.experiments.reproduction.experiment import (
    Cell,
    CurvesFigure,
    Experiment,
    FigureLine,
    FiltersFigure,
    Job,
    PaperClaim,
    ResultsTable,
)
from rbmcore.experiments.reproduction.luo_jobs import (
    GENERATIVE,
    NO_FINE_TUNING,
    OURS,
    PARAMETERS,
    QUICK,
    SEEDS,
    cited,
    count_parameters,
    error_cell,
    hybrid_job,
    measure,
    measure_with_filters,
)
from rbmcore.experiments.reproduction.svm import score_svm


def full() -> Experiment:
    batched = {"batch_size": 100, "learning_rate": 0.01}  # the paper's step for each row, 100 rows at a time
    retuned = {"batch_size": 100, "learning_rate": 0.2, "cooling": 0.5}
    fine_tuning = {"finetune_epochs": 15, "finetune_dropout": 0}
    r140 = {"n_relevant": 140, "n_irrelevant": 0}
    jobs = (
        hybrid_job("robust", "mnist", "robust", {}, seeds=SEEDS),
        hybrid_job("best", "mnist", "best", {}, seeds=SEEDS, measure=measure_with_filters),
        hybrid_job("best-alpha", "mnist", "best", NO_FINE_TUNING | {"alpha": 3, "epochs": 80}),
        hybrid_job(
            "best-r140",
            "mnist",
            "best",
            NO_FINE_TUNING | r140 | {"weight_decay": 6e-5},
            measure=measure_with_filters,
        ),
        hybrid_job("best-twin", "mnist", "best", NO_FINE_TUNING | {"n_irrelevant": 0}),
        hybrid_job("paper", "mnist", "paper", batched | fine_tuning),
        hybrid_job(
            "paper-r140", "mnist", "paper", batched | NO_FINE_TUNING | r140 | {"weight_decay": 0.0002}
        ),
        hybrid_job("paper-retuned", "mnist", "paper", retuned | fine_tuning),
        Job("classrbm", "mnist", "classrbm", "best", quick=QUICK, measure=count_parameters),
        Job("svm", "mnist", "nn", "default", {"validation": 0}, quick={"n_train": 500}, rival=score_svm),
    )

    settings, tuned = "Luo's settings, in batches", "Luo's algorithm, rate retuned"
    robust, with_term = "The preset robust", "R100IR400, discriminative term"
    hybrid, third_order, fine_tuned = "R100IR400", "R140IR0", "R100IR400, fine-tuned"
    errors = (
        error_cell(hybrid, settings, "paper", 1.14, GENERATIVE),
        error_cell(hybrid, tuned, "paper-retuned", 1.14, GENERATIVE),
        error_cell(hybrid, OURS, "best", 1.14, GENERATIVE),
        error_cell(fine_tuned, settings, "paper", 1.04),
        error_cell(fine_tuned, tuned, "paper-retuned", 1.04),
        error_cell(fine_tuned, OURS, "best", 1.04),
        error_cell(fine_tuned, robust, "robust", 1.04),
        error_cell(third_order, settings, "paper-r140", 1.88),
        error_cell(third_order, OURS, "best-r140", 1.88),
        error_cell("R100IR0", OURS, "best-twin"),
        error_cell(with_term, OURS, "best-alpha"),
        error_cell(with_term, robust, "robust", value=GENERATIVE),
    )
    error = {(cell.row, cell.column): cell for cell in errors}
    ours = {"Classification RBM, hybrid objective": "classrbm", "SVM": "svm"}
    others = cited({"RBM": 3.39, "SVM": 1.4, "DBN": 1.25, "Sparse HDRBM": 1.16, "DBM": 0.95})
    others |= {
        row: error_cell(row, "Test error", job, 1.4 if job == "svm" else None) for row, job in ours.items()
    }
    counts = {"RBM": 4_770_794, "DBN": 1_665_794, "Sparse HDRBM": 2_385_794, "DBM": 904_294}
    sizes = (
        Cell(hybrid, "Parameters", "best", PARAMETERS, "count", 785_784),
        Cell(third_order, "Parameters", "best-r140", PARAMETERS, "count", 1_099_784),
        *(Cell(name, "Parameters", None, unit="count", published=count) for name, count in counts.items()),
        *(Cell(row, "Parameters", job, PARAMETERS, "count") for row, job in ours.items()),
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

    def figure_5(column: str, job: str, controls: Mapping[str, str]) -> CurvesFigure:
        lines = (
            FigureLine("R100IR400, relevant", job, "relevant_norms"),
            FigureLine("R100IR400, irrelevant", job, "irrelevant_norms", relevant=False),
            *(FigureLine(label, key, "relevant_norms", control=True) for label, key in controls.items()),
        )
        return CurvesFigure(
            f"Figure 5: {column}", "The units' mean norm as training goes on.", "Mean norm", lines
        )

    return Experiment(
        "luo-mnist",
        "MNIST",
        "Luo",
        jobs,
        tables=(
            ResultsTable("Table 1: test error", "In percent, trained on all 60,000 rows.", errors),
            ResultsTable("Table 1: other models", "Test error in percent.", tuple(others.values())),
            ResultsTable("Table 1: parameters used at test time", "Only the relevant units classify.", sizes),
            ResultsTable("Norms", "The relevant units' mean norm after the generative epochs.", norms),
        ),
        figures=(
            FiltersFigure(
                "Figure 2", "100 irrelevant units of R100IR400.", "best", "irrelevant", relevant=False
            ),
            FiltersFigure("Figure 3", "The units of the digit 0 in R100IR400.", "best", "class_0"),
            FiltersFigure("Figure 4", "100 units of the digit 0 in R140IR0.", "best-r140", "class_0"),
            figure_5(OURS, "best", {"R100IR0": "best-twin"}),
            figure_5(settings, "paper", {"R140IR0": "paper-r140"}),
        ),
        claims=(
            PaperClaim(
                "R100IR400 makes fewer errors than R140IR0, which has as many parameters.",
                tuple((error[hybrid, column], error[third_order, column]) for column in (settings, OURS)),
            ),
            PaperClaim(
                "Irrelevant units keep the relevant units' norms small.",
                ((norm[hybrid, OURS], norm["R100IR0", OURS]),),
            ),
            PaperClaim(
                "Fine-tuning lowers the error.",
                tuple(
                    (error[fine_tuned, column], error[hybrid, column]) for column in (settings, tuned, OURS)
                ),
            ),
            *(
                PaperClaim(
                    f"Trained generatively, R100IR400 beats the SVM and the DBN ({how}).",
                    tuple((error[hybrid, column], others[name]) for name in ("SVM", "DBN")),
                )
                for column, how in ((settings, settings), (OURS, OURS.lower()))
            ),
            PaperClaim(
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
            "The preset robust has those additions and two more. Its 40 epochs have a discriminative term, "
            "so they are not purely generative. That term and its fine-tuning see adversarial inputs.",
            "Fine-tuning uses Adam for 12 or 15 epochs, where Luo uses conjugate gradients.",
            "Our classification RBM has 1000 units, and so about as many parameters as R100IR400. Luo's RBM "
            "is that model trained generatively, and the sparse HDRBM adds a sparsity term that we lack.",
            "Our SVM has an RBF kernel. C and γ are the best of six pairs on 12,000 training rows, a third "
            "of them held out. Its parameters are its support vectors and their weights.",
            "Luo's parameter counts include the 784 visible biases. Ours leave them out: they cancel in "
            "P(y|x).",
        ),
    )


def subset() -> Experiment:
    """The comparisons again at the size on which Luo chose the settings, which takes minutes."""
    short = NO_FINE_TUNING | {"n_train": 10_000, "epochs": 50}
    models: dict[str, tuple[str, dict[str, Any]]] = {
        "r100-ir400": ("R100IR400", {}),
        "r140-ir0": ("R140IR0", {"n_relevant": 140, "n_irrelevant": 0, "weight_decay": 6e-5}),
        "r100-ir0": ("R100IR0", {"n_irrelevant": 0}),
        "alpha": ("R100IR400, discriminative term", {"alpha": 3}),
    }
    error = {key: error_cell(row, "Test error", key) for key, (row, _) in models.items()}
    norm = {key: Cell(row, "Norm", key, "relevant_norm", "number") for key, (row, _) in models.items()}
    lines = (
        FigureLine("R100IR400, relevant", "r100-ir400", "relevant_norms"),
        FigureLine("R100IR400, irrelevant", "r100-ir400", "irrelevant_norms", relevant=False),
        FigureLine("R100IR0", "r100-ir0", "relevant_norms", control=True),
    )
    return Experiment(
        "luo-mnist-10k",
        "MNIST, 10,000 rows",
        "Luo",
        tuple(
            hybrid_job(
                key,
                "mnist",
                "best",
                short | changes,
                measure=measure if key in ("alpha", "r100-ir0") else measure_with_filters,
            )
            for key, (_, changes) in models.items()
        ),
        tables=(
            ResultsTable("Test error", "In percent, after 50 epochs on 10,000 rows.", tuple(error.values())),
            ResultsTable("Norms", "The relevant units' mean norm at the end.", tuple(norm.values())),
        ),
        figures=(
            FiltersFigure(
                "Figure 2", "100 irrelevant units of R100IR400.", "r100-ir400", "irrelevant", relevant=False
            ),
            FiltersFigure("Figure 3", "The units of the digit 0 in R100IR400.", "r100-ir400", "class_0"),
            FiltersFigure("Figure 4", "100 units of the digit 0 in R140IR0.", "r140-ir0", "class_0"),
            CurvesFigure("Figure 5", "The units' mean norm as training goes on.", "Mean norm", lines),
        ),
        claims=(
            PaperClaim(
                "R100IR400 makes fewer errors than R140IR0.", ((error["r100-ir400"], error["r140-ir0"]),)
            ),
            PaperClaim(
                "Irrelevant units keep the relevant units' norms small.",
                ((norm["r100-ir400"], norm["r100-ir0"]),),
            ),
        ),
        notes=(
            "All four runs use our additions, with the rates chosen for full MNIST. Luo gives no figures "
            "at this size.",
        ),
    )
