"""A run at one moment, holding copies of all that is drawn, so that drawing never waits for training."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from rbmcore.data.dataset import Dataset, Rows
from rbmcore.models.base import BoltzmannModel, Model
from rbmcore.training.contrastive import ContrastiveLearner
from rbmcore.training.learner import Labelled, Task
from rbmcore.training.run import Point, Run
from rbmcore.training.settings import SETTINGS, Settings
from rbmcore.training.trainer import Trainer

AnyModel = TypeVar("AnyModel", bound=Model)


def _switches(trainer: Trainer, name: str) -> Iterator[tuple[float, str]]:
    """Where a setting that is a starting epoch, such as dip, really took hold or let go as it was moved."""
    moves = [(0.0, getattr(trainer.initial_settings, name))]
    moves += [(step / trainer.batches_per_epoch, made[name]) for step, made in trainer.events if name in made]
    is_on = False
    for (since, start), (until, _) in pairwise([*moves, (math.inf, 0)]):
        if is_on and start > since:
            yield since, f"{name} → {start}"
        if start < until and not (is_on and start <= since):
            yield max(start, since), name
        is_on = start < until


def _joining(trainer: Trainer) -> float | None:
    """The epoch at which unlabelled rows join a run that waits for them, unless steering has moved it."""
    first = trainer.initial_settings
    if trainer.task.unlabelled is None or not (first.use_unlabelled and first.used().get("unlabelled_after")):
        return None
    epoch = first.unlabelled_after * first.epochs
    before = [made for step, made in trainer.events if step <= epoch * trainer.batches_per_epoch]
    return None if any(made.keys() & {"epochs", "unlabelled_after"} for made in before) else epoch


def marks(trainer: Trainer) -> list[tuple[float, str]]:
    """The epochs to mark on the curves, each with its label: milestones, and changes of settings."""
    milestones = trainer.learner.milestones(trainer.settings)
    found: dict[float, list[str]] = defaultdict(list)
    for name, planned in milestones.items():
        for epoch, label in _switches(trainer, name) if name in SETTINGS else [(planned, name)]:
            found[epoch].append(label)
    if joining := _joining(trainer):
        found[joining].append("unlabelled rows")
    for step, changes in trainer.events:
        for name, value in changes.items():
            if name not in milestones:
                shown = f"{value:g}" if isinstance(value, float) else value
                title = SETTINGS[name].symbol or SETTINGS[name].label.lower()
                found[step / trainer.batches_per_epoch].append(f"{title} → {shown}")
    return [(epoch, ", ".join(labels)) for epoch, labels in sorted(found.items())]


def _copy(model: AnyModel, gaussian: bool) -> AnyModel:
    return model.from_tensors({name: tensor.clone() for name, tensor in model.tensors().items()}, gaussian)


def models_of(trainer: Trainer) -> tuple[Model, BoltzmannModel | None]:
    """Copies of the model and of the one that generates. They are one object unless there is fine-tuning."""
    learner = trainer.learner
    if not isinstance(learner, ContrastiveLearner):
        return _copy(learner.model, False), None
    generator = learner.generative_model()
    copy = _copy(generator, gaussian := generator.visible.gaussian)
    return copy if generator is learner.model else _copy(learner.model, gaussian), copy


@dataclass(frozen=True, eq=False)
class Frame:
    data: Dataset
    settings: Settings
    epoch: float
    planned_epochs: int
    """Where the run will end: where it stands, if the plan has been cut to less than that."""
    done: bool
    failure: str | None
    history: list[Point]
    marks: list[tuple[float, str]]
    task: Task
    rows: Rows
    """The training rows behind the curves, shared and never written to."""
    held_out: Labelled
    """The rows that the curves are scored on, likewise."""
    examples: Tensor
    """The numbers of the held-out rows to show, the classes in turn."""
    model: Model
    generator: BoltzmannModel | None
    """The model to draw samples from, which fine-tuning leaves as it was."""
    separation: Rows | None
    """How well each unit separated the classes, when that was last measured."""
    hits: NDArray[np.bool_] | None
    """Which held-out rows it gets right, if it has been measured as it stands."""
    raw_accuracy: float
    scored_on: str
    n_train: int
    """The training rows that have a label."""
    n_unlabelled: int
    """Those that have none, whether or not the run learns from them."""
    subsample: tuple[int, int] | None
    """The training and held-out rows behind the curves, when those are not all of them."""
    twins: dict[str, "Frame"] = field(default_factory=dict)
    """The runs that train alongside, such as the twin, by their label."""
    final: dict[str, float] = field(default_factory=dict)
    """Once done, the accuracy on `test`, and on `validation` if there are such rows."""
    sampled: dict[str, tuple[int, int]] = field(default_factory=dict)
    """Those of `final` that are not on all rows: how many were scored, and of how many."""
    recalls: dict[str, dict[str, float]] = field(default_factory=dict)
    """With `final`, each class's recall on the same rows."""
    additions: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(
        cls, run: Run, twins: dict[str, "Frame"] | None = None, final: dict[str, float] | None = None
    ) -> "Frame":
        trainer, monitor = run.trainer, run.monitor
        unlabelled, scores = run.split.task.unlabelled, run.known_scores if final else {}
        (model, generator), measured = models_of(trainer), run.measurement
        return cls(
            data=run.data,
            settings=run.settings,
            epoch=trainer.epoch,
            planned_epochs=max(trainer.planned_epochs, math.ceil(trainer.epoch)),
            done=trainer.done,
            failure=trainer.failure,
            history=list(run.history),
            marks=marks(trainer),
            task=run.split.task,
            rows=monitor.reference_rows,
            held_out=monitor.scored,
            examples=monitor.examples,
            model=model,
            generator=generator,
            separation=measured.separation if measured else None,
            hits=measured.hits if measured and run.is_measured else None,
            raw_accuracy=monitor.raw_accuracy,
            scored_on=run.scored_on,
            n_train=len(run.split.task.train.y),
            n_unlabelled=0 if unlabelled is None else len(unlabelled),
            subsample=(len(monitor.reference.y), len(monitor.scored.y)) if monitor.is_subsample else None,
            twins=twins or {},
            final=final or {},
            sampled={part: (one.n_scored, one.n_rows) for part, one in scores.items() if one.is_sample},
            recalls={part: one.recalls for part, one in scores.items()},
            additions=run.additions,
        )

    @cached_property
    def filters(self) -> Rows:
        return self.model.filters()

    @property
    def unit_groups(self) -> dict[str, slice]:
        return self.model.unit_groups()

    @property
    def inputs(self) -> str:
        return "raw pixels" if self.data.image_shape else "raw columns"

    @property
    def lacks_labels(self) -> bool:
        """Whether some training rows have no label. A linear method is not even dealt those."""
        return bool(self.n_unlabelled or self.n_train == self.settings.n_labelled)

    @property
    def trained_on(self) -> str:
        """The rows that the run learns from, in words."""
        if self.n_unlabelled and self.settings.use_unlabelled:
            return f"{self.n_train} labelled and {self.n_unlabelled} unlabelled rows"
        return f"{self.n_train} {'labelled ' * self.lacks_labels}rows"

    def last(self, key: str) -> float | None:
        return next((point[key] for point in reversed(self.history) if key in point), None)
