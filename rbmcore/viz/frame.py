"""A run at one moment, holding copies of all that is drawn, so that drawing never waits for training."""

from dataclasses import dataclass, field
from typing import Any

from rbmcore.data.dataset import Dataset, Rows
from rbmcore.training.monitor import Glimpse
from rbmcore.training.run import Point, Run
from rbmcore.training.settings import TABLE, Settings
from rbmcore.training.trainer import Trainer


def marks(trainer: Trainer) -> list[tuple[float, str]]:
    """The epochs to mark on the curves, each with its label: milestones, and changes of settings."""
    milestones: dict[str, float] = dict(trainer.learner.milestones(trainer.settings))
    found: dict[float, list[str]] = {}
    for step, changes in trainer.events:
        epoch = step / trainer.batches_per_epoch
        for name, value in changes.items():
            if name in milestones and epoch <= value:
                continue  # moved ahead of the run: the milestone itself shows it
            if name in milestones and milestones[name] == value:
                milestones[name] = epoch  # moved behind the run, so it took effect at once
                continue
            shown = f"{value:g}" if isinstance(value, float) else value
            found.setdefault(epoch, []).append(f"{TABLE[name].symbol or TABLE[name].label.lower()} → {shown}")
    for label, epoch in milestones.items():
        found.setdefault(epoch, []).insert(0, label)
    return [(epoch, ", ".join(labels)) for epoch, labels in sorted(found.items())]


@dataclass(frozen=True, eq=False)
class Frame:
    data: Dataset
    settings: Settings
    epoch: float
    planned_epochs: int
    done: bool
    failure: str | None
    history: list[Point]
    marks: list[tuple[float, str]]
    filters: Rows
    unit_groups: dict[str, slice]
    glimpse: Glimpse | None
    raw_accuracy: float
    scored_on: str
    n_train: int
    subsample: tuple[int, int] | None
    """The training and held-out rows behind the curves, when those are not all of them."""
    rivals: dict[str, "Frame"] = field(default_factory=dict)
    """The runs that train alongside, such as the twin, by their label."""
    final: dict[str, float] = field(default_factory=dict)
    """Once done, accuracy on all rows: `test`, and `validation` if there are such rows."""
    drawn: dict[Any, Any] = field(default_factory=dict)
    """What has been drawn from this frame already."""

    @classmethod
    def of(
        cls, run: Run, rivals: dict[str, "Frame"] | None = None, final: dict[str, float] | None = None
    ) -> "Frame":
        trainer, monitor = run.trainer, run.monitor
        return cls(
            data=run.data,
            settings=run.settings,
            epoch=trainer.epoch,
            planned_epochs=trainer.planned_epochs,
            done=trainer.done,
            failure=trainer.failure,
            history=list(run.history),
            marks=marks(trainer),
            filters=trainer.learner.components().cpu().numpy().copy(),
            unit_groups=trainer.learner.unit_groups(),
            glimpse=run.glimpse,
            raw_accuracy=monitor.raw_accuracy,
            scored_on=run.scored_on,
            n_train=len(run.split.task.train.y),
            subsample=(len(monitor.reference.y), len(monitor.scored.y)) if monitor.is_subsample else None,
            rivals=rivals or {},
            final=final or {},
        )

    @property
    def inputs(self) -> str:
        return "raw pixels" if self.data.image_shape else "raw columns"

    def last(self, key: str) -> float | None:
        return next((point[key] for point in reversed(self.history) if key in point), None)
