"""What Luo's experiments share: how a run is described, and what is measured on it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from rbmcore.experiments.reproduction.experiment import Cell, Job

if TYPE_CHECKING:
    from rbmcore.training.run import Run

SHOWN_UNITS = 100
SEEDS = (0, 1, 2)
QUICK = {"epochs": 2, "n_train": 3000}
GENERATIVE, FINAL, PARAMETERS = "generative_accuracy", "test_accuracy", "test_parameters"
OURS = "With our additions"
NO_FINE_TUNING: dict[str, Any] = {"finetune_epochs": 0}


def count_parameters(run: "Run") -> dict[str, Any]:
    """For a model whose every unit takes part in P(y|x). The visible biases cancel in it."""
    model: Any = run.model
    return {PARAMETERS: sum(p.numel() for name, p in model.parameters().items() if name != "visible_bias")}


def measure(run: "Run") -> dict[str, Any]:
    """The model before any fine-tuning: its accuracy, its size at test time and its norms (Figure 5)."""
    from rbmcore.training.scoring import error_rate

    learner: Any = run.trainer.learner
    model, epochs = learner.generative_model(), learner.generative_epochs(run.settings)
    values: dict[str, Any] = {
        GENERATIVE: 1 - error_rate(model, *run.split.test),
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
    learner: Any = run.trainer.learner
    model = learner.generative_model()
    groups = {"class_0": model.relevant[0], "irrelevant": model.irrelevant} if run.settings.seed == 0 else {}
    filters = {name: units[:SHOWN_UNITS].cpu().numpy() for name, units in groups.items() if len(units)}
    return measure(run) | filters


def hybrid_job(key: str, dataset: str, preset: str, overrides: Mapping[str, Any], **more: Any) -> Job:
    quick = QUICK | {"finetune_epochs": min(overrides.get("finetune_epochs", 1), 1)}
    return replace(Job(key, dataset, "hybrid", preset, overrides, quick=quick, measure=measure), **more)


def error_cell(
    row: str, column: str, job: str | None, published: float | None = None, value: str = FINAL
) -> Cell:
    return Cell(row, column, job, value, "error", published)


def cited(errors: Mapping[str, float]) -> dict[str, Cell]:
    return {name: error_cell(name, "Test error", None, error) for name, error in errors.items()}
