"""A trainer on a dataset, with its history and scores."""

import copy
import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from torch import Tensor

from rbmcore import work
from rbmcore.data.dataset import Dataset
from rbmcore.models.base import Classifier, Model
from rbmcore.training.additions import additions
from rbmcore.training.class_balance import recall_facts
from rbmcore.training.declarations import Twin
from rbmcore.training.learner import Labelled, check_size
from rbmcore.training.methods import METHODS
from rbmcore.training.monitor import Measurement, Monitor, norms, subsample
from rbmcore.training.scoring import FinalScore, agreement, class_hits, predict, sample_size
from rbmcore.training.settings import Settings
from rbmcore.training.split import Split, split_dataset
from rbmcore.training.trainer import Callback, Event, State, Trainer
from rbmcore.training.unit_norms import UnitNorms

Point = dict[str, float]
"""One moment of a history: `epoch`, the norms, and the monitor's scores if it measured then."""


def best_point(history: Iterable[Point]) -> Point | None:
    """The first of the measured whole epochs with the highest accuracy."""
    measured = [point for point in history if "accuracy" in point and point["epoch"].is_integer()]
    return max(measured, key=lambda point: point["accuracy"], default=None)


def passed_on(changes: Mapping[str, Any], twin: Settings, overrides: Mapping[str, Any]) -> dict[str, Any]:
    """The part of a run's changes that its twin follows."""
    followed = twin.used().keys() - overrides.keys()
    return {name: value for name, value in changes.items() if name in followed}


def twins_of(settings: Settings, data: Dataset) -> dict[str, Twin]:
    """The twins that a run can have, by name. The first is the usual one, and there may be none."""
    twins = dict(METHODS[settings.method].twins)
    has_unlabelled = settings.n_labelled or data.x_unlabelled is not None
    if has_unlabelled and settings.used().get("use_unlabelled"):
        return {"no-unlabelled": Twin("no unlabelled rows", {"use_unlabelled": False})} | twins
    return twins


def twin_of(settings: Settings, data: Dataset) -> Twin:
    """A run's usual twin, which has no title and no overrides if there is none."""
    return next(iter(twins_of(settings, data).values()), Twin("", {}))


class Run:
    """Curves are scored on the validation rows or, when there are none, on the test rows (`scored_on`).

    Points are replaced, never changed, so a shallow copy of `history` is safe to hand to another thread.
    """

    def __init__(
        self, data: Dataset, settings: Settings, script: Iterable[Event] = (), split: Split | None = None
    ) -> None:
        check_size(settings, data.n_features, data.n_classes)
        split = split or split_dataset(data, settings)
        self.data = data
        self.trainer = Trainer(settings, split.task, script)
        task = self.trainer.task
        self.split = Split(task, self.trainer.on_device(split.test))
        self.scored_on = "test" if task.validation is None else "validation"
        self.monitor = Monitor(task.train, task.validation or self.split.test, task.n_classes)
        self.history: list[Point] = []
        self.measurement: Measurement | None = None
        """The latest."""
        self.unit_norms = UnitNorms()
        self.may_sample = False
        """Whether the final scores of a very large 1-NN may be on a sample, as in the app and commands."""
        self._scores: tuple[object, dict[str, FinalScore]] = (None, {})
        self._record({})

    @property
    def settings(self) -> Settings:
        return self.trainer.settings

    @property
    def model(self) -> Model:
        return self.trainer.learner.model

    @property
    def seconds(self) -> float:
        """Time spent training, without the measurements."""
        return self.trainer.seconds

    @property
    def milestones(self) -> dict[str, int]:
        return self.trainer.learner.milestones(self.settings)

    @property
    def is_measured(self) -> bool:
        return self.history[-1]["epoch"] == self.trainer.epoch and "within_scatter" in self.history[-1]

    def _record(self, scores: Point) -> None:
        point = {"epoch": self.trainer.epoch} | norms(self.model) | scores
        if self.history and self.history[-1]["epoch"] == point["epoch"]:
            point = self.history.pop() | point
        if all(map(math.isfinite, point.values())):
            self.history.append(point)
            self.unit_norms = self.unit_norms.noted(point["epoch"], self.model.filter_norms())

    def _note_epoch(self) -> None:
        if self.trainer.failure:
            self.history = [point for point in self.history if point["epoch"] <= self.trainer.epoch]
        self._record({})

    def advance(self, batches: int = 1) -> None:
        """Train on that many batches, noting the norms after each whole epoch."""
        self.trainer.advance(batches, [self._note_epoch])

    def measure(self) -> None:
        """Score the model as it stands."""
        if measured := self.monitor.measure(self.model):
            self.measurement = measured
            self._record(measured.scores)

    def note_measurement(self, epoch: float, measurement: Measurement) -> None:
        """Take in what the monitor made of the model as it was after an earlier, whole `epoch`."""
        scores = measurement.scores
        if epoch <= self.trainer.epoch and all(map(math.isfinite, scores.values())):
            self.measurement = measurement
            self.history = [point | scores if point["epoch"] == epoch else point for point in self.history]

    def measure_briefly(self) -> None:
        """Note the accuracy alone, if the model has a classifier of its own and so needs no neighbours."""
        if isinstance(self.model, Classifier):
            self._record({"accuracy": self.accuracy(self.monitor.scored)})

    def measuring(self, every: int = 1) -> Callback:
        """A callback that measures every so many epochs, and at the end."""

        def measure_if_due() -> None:
            if (self.trainer.epoch % every == 0 or self.trainer.done) and not self.is_measured:
                self.measure()

        return measure_if_due

    def train(
        self, until: float = math.inf, *, measure: bool = True, callbacks: Iterable[Callback] = ()
    ) -> "Run":
        """Train to the planned end, or to the end of epoch `until`. By default each epoch is measured."""
        if measure and not self.is_measured:
            self.measure()
        self.trainer.train(until, [self._note_epoch, *[self.measure] * measure, *callbacks])
        return self

    def predict(self, x: Tensor) -> Tensor:
        return predict(self.model, x, self.split.task.train)

    def accuracy(self, rows: Labelled) -> float:
        return agreement(self.predict(rows.x), rows.y)

    def validation_accuracy(self) -> float | None:
        """On all validation rows. This is the score to choose settings by."""
        rows = self.split.task.validation
        return None if rows is None else self.accuracy(rows)

    def test_accuracy(self) -> float:
        """On all test rows. Report it; never choose by it."""
        return self.accuracy(self.split.test)

    @property
    def held_out(self) -> dict[str, Labelled]:
        parts = {"test": self.split.test, "validation": self.split.task.validation}
        return {name: rows for name, rows in parts.items() if rows}

    def sample_size(self, rows: Labelled) -> int:
        """How many of these rows a final score takes, where it may be on a sample."""
        by_neighbours = not isinstance(self.model, Classifier)
        return sample_size(len(self.split.task.train.y) * by_neighbours, len(rows.y))

    @property
    def known_scores(self) -> dict[str, FinalScore]:
        """Those that have been worked out for the model as it stands."""
        moment, scores = self._scores
        return scores if moment == (self.trainer.step, self.settings) else {}

    @known_scores.setter
    def known_scores(self, scores: dict[str, FinalScore]) -> None:
        self._scores = (self.trainer.step, self.settings), scores

    def score(self) -> dict[str, FinalScore]:
        """The scores on `test`, and on `validation` if there are such rows. See `may_sample`."""
        names = self.data.class_names
        for part, rows in self.held_out.items():
            count = self.sample_size(rows) if self.may_sample else len(rows.y)
            if part in self.known_scores and self.known_scores[part].n_scored >= count:
                continue
            x, y = subsample(rows, count)
            with work.job(f"Scoring {count:,} {part} rows"):
                predicted = self.predict(x)
            recalls = {names[label]: hits / of for label, (hits, of) in class_hits(predicted, y).items()}
            score = FinalScore(agreement(predicted, y), recalls, count, len(rows.y))
            self.known_scores = self.known_scores | {part: score}
        return self.known_scores

    def final_scores(self) -> dict[str, float]:
        """The accuracies of `score`: on all rows, unless `may_sample` has been set."""
        return {part: score.accuracy for part, score in self.score().items()}

    def final_recalls(self) -> dict[str, dict[str, float]]:
        """On the same rows, the share of each class that is found, by its name."""
        return {part: score.recalls for part, score in self.score().items()}

    @property
    def additions(self) -> dict[str, Any]:
        """The settings beyond the papers that have had a part in it."""
        return additions(self.trainer.initial_settings, (event.changes for event in self.trainer.events))

    def twin_with(self, overrides: Mapping[str, Any]) -> "Run":
        """A run at step 0 with the same rows, random numbers and steering, but for `overrides`."""
        settings = replace(self.trainer.initial_settings, **overrides)
        script = [
            Event(step, passed_on(changes, settings, overrides))
            for step, changes in self.trainer.events + self.trainer.script
        ]
        return Run(self.data, settings, script, self.split)

    def twin(self) -> "Run":
        """The twin with the idea on trial switched off."""
        return self.twin_with(twin_of(self.settings, self.data).overrides)

    def summary(self) -> dict[str, Any]:
        """The run's results as JSON-ready values."""
        task, scores = self.split.task, self.score()
        lengths = norms(self.model)
        return {
            "dataset": self.data.name,
            "method": self.settings.method,
            "test_accuracy": self.final_scores()["test"],
            "validation_accuracy": self.final_scores().get("validation"),
            **recall_facts(self.final_recalls()),
            "not_in_papers": self.additions,
            "n_train": len(task.train.y),
            "n_unlabelled": 0 if task.unlabelled is None else len(task.unlabelled),
            "n_validation": 0 if task.validation is None else len(task.validation.y),
            "n_test": len(self.split.test.y),
            "n_validation_scored": scores["validation"].n_scored if task.validation else 0,
            "n_test_scored": scores["test"].n_scored,
            "n_features": self.data.n_features,
            "classes": list(self.data.class_names),
            "epochs": self.trainer.epoch,
            "seconds": self.seconds,
            **{f"{name}_norm": 0.0 for name in self.model.unit_groups()},
            **lengths,
            "failure": self.trainer.failure,
            "settings": self.settings.used(),
        }

    def state(self) -> State:
        record, tensors = self.trainer.state()
        record |= {"history": list(self.history), "seconds": self.seconds}
        return State(record, tensors | self.unit_norms.tensors())

    def load_state(self, state: State) -> None:
        tensors = dict(state.tensors)
        self.unit_norms = UnitNorms.taken_from(tensors)
        self.trainer.load_state(State(state.record, tensors))
        self.history, self.trainer.seconds = list(state.record["history"]), state.record["seconds"]

    @classmethod
    def from_state(cls, data: Dataset, state: State, split: Split | None = None) -> "Run":
        run = cls(data, Settings(**state.record["initial_settings"]), split=split)
        run.load_state(state)
        return run

    def adopt(self, other: "Run") -> None:
        """As `Trainer.adopt`, with the measurements."""
        if self.trainer.step != other.trainer.step:
            self.trainer.adopt(other.trainer)
        self.history, self.unit_norms, self.measurement = (
            list(other.history),
            other.unit_norms,
            other.measurement,
        )

    def copy(self) -> "Run":
        """An independent run at the same point. Only the data are shared."""
        other = copy.copy(self)
        other.trainer, other.history = self.trainer.copy(), list(self.history)
        return other
