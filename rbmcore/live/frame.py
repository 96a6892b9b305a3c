"""A snapshot of a live run with copies of everything that is drawn, so drawing never waits for training."""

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
    """The epochs at which a setting such as dip really took effect or ceased to, each with its label.

    The setting names a starting epoch. If it was moved mid-run, its last value does not say when that was.
    """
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
    """The epoch at which unlabelled rows join the training.

    None if they do not join partway, or if a change of settings has moved that epoch.
    """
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
    """Copy the trainer's model, and the model to sample from (None if the method cannot generate).

    The two copies are the same object unless the model is being fine-tuned.
    """
    learner = trainer.learner
    if not isinstance(learner, ContrastiveLearner):
        return _copy(learner.model, False), None
    generator = learner.generative_model()
    copy = _copy(generator, gaussian := generator.visible.gaussian)
    return copy if generator is learner.model else _copy(learner.model, gaussian), copy


@dataclass(frozen=True, eq=False)
class Frame:
    """Everything that a view needs to draw a run and its twins at one moment."""

    data: Dataset
    settings: Settings
    epoch: float
    planned_epochs: int
    """The epoch at which the run will end. It is never before the present epoch."""
    done: bool
    failure: str | None
    history: list[Point]
    marks: list[tuple[float, str]]
    task: Task
    rows: Rows
    """The training rows that the curves are measured with. They are shared, so never write to them."""
    held_out: Labelled
    """The held-out rows that the curves are scored on. They are shared too."""
    examples: Tensor
    """Indices into `held_out` of the rows to show, cycling through the classes."""
    model: Model
    generator: BoltzmannModel | None
    """The model to draw samples from. During fine-tuning it has the weights from before."""
    separation: Rows | None
    """How well each unit separated the classes, when that was last measured."""
    hits: NDArray[np.bool_] | None
    """For each held-out row, whether the model classifies it correctly. None if that is out of date."""
    raw_accuracy: float
    scored_on: str
    n_train: int
    """The number of training rows that have a label."""
    n_unlabelled: int
    """The number of training rows that have none, whether or not the run learns from them."""
    subsample: tuple[int, int] | None
    """The numbers of training and held-out rows behind the curves, if the curves use only a sample."""
    twins: dict[str, "Frame"] = field(default_factory=dict)
    """The runs that train alongside, such as the twin, by their label."""
    final: dict[str, float] = field(default_factory=dict)
    """Once done, the accuracy on `test`, and on `validation` if there are such rows."""
    sampled: dict[str, tuple[int, int]] = field(default_factory=dict)
    """For each score in `final` that was taken on a sample: the rows scored, and the rows in all."""
    recalls: dict[str, dict[str, float]] = field(default_factory=dict)
    """For each score in `final`, the recall of each class on the same rows."""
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
        """Whether some training rows have no label.

        A linear method is never given such rows, so for it the setting `n_labelled` tells.
        """
        return bool(self.n_unlabelled or self.n_train == self.settings.n_labelled)

    @property
    def trained_on(self) -> str:
        """The rows that the run learns from, in words."""
        if self.n_unlabelled and self.settings.use_unlabelled:
            return f"{self.n_train} labelled and {self.n_unlabelled} unlabelled rows"
        return f"{self.n_train} {'labelled ' * self.lacks_labels}rows"

    def last(self, key: str) -> float | None:
        """The latest value of a metric in the history, or None if it was never measured."""
        return next((point[key] for point in reversed(self.history) if key in point), None)
