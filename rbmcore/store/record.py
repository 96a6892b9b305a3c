"""What run.json says of a run: everything but its tensors."""

import json
import os
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    FiniteFloat,
    NonNegativeInt,
    PositiveInt,
    ValidateAs,
    model_validator,
)

from rbmcore.data.catalogue import CATALOGUE, load_dataset
from rbmcore.data.dataset import Dataset
from rbmcore.data.storage import dataset_key, open_dataset
from rbmcore.errors import InputError
from rbmcore.records import FAULTS, Amount, Moment, read_record, unreadable
from rbmcore.store.files import TENSOR_FILE
from rbmcore.store.outputs import source_files
from rbmcore.training.additions import additions
from rbmcore.training.class_balance import balance_note
from rbmcore.training.methods import METHODS
from rbmcore.training.naming import Attempt
from rbmcore.training.run import Point, best_point
from rbmcore.training.settings import Settings
from rbmcore.training.steering import Event, settings_after, trained_part

FORMAT_VERSION = 1
RECORD_FILE, NAME_FILE = "run.json", "name.txt"
LONGEST_NAME = 80


def clean_name(name: str) -> str:
    """One line of printable text."""
    return "".join(filter(str.isprintable, " ".join(name.split())))[:LONGEST_NAME]


Name = Annotated[str, BeforeValidator(clean_name)]
TensorFile = Annotated[str, Field(pattern=f"^{TENSOR_FILE.pattern}$")]


class _TrainerRecord(BaseModel, extra="allow"):
    """The part of a trainer's record that is read without a trainer."""

    initial_settings: dict[str, Any]
    settings: dict[str, Any]
    step: NonNegativeInt
    events: list[tuple[NonNegativeInt, dict[str, Any]]]
    script: list[tuple[NonNegativeInt, dict[str, Any]]]
    failure: str | None

    def checked(self) -> dict[str, Any]:
        settings = Settings(**self.settings)
        for _, changes in self.events + self.script:
            settings.changed(changes)
        if Settings(**self.initial_settings).method != settings.method:
            raise ValueError("the method changed")
        return dict(self)


@dataclass(frozen=True)
class Checkpoint:
    """A trainer's state: its record, and the file with its tensors."""

    epoch: float
    file: TensorFile
    record: Annotated[dict[str, Any], ValidateAs(_TrainerRecord, _TrainerRecord.checked)]


@dataclass(frozen=True)
class SampledScore:
    accuracy: FiniteFloat
    recalls: Annotated[dict[str, FiniteFloat], Field(min_length=1)]
    n_scored: PositiveInt
    n_rows: PositiveInt

    def __str__(self) -> str:
        return f"{100 * self.accuracy:.1f} % on a sample of {self.n_scored:,} of {self.n_rows:,} rows"


@dataclass(frozen=True)
class DataNote:
    """Which data a run used."""

    name: str
    fingerprint: str
    preprocessing: dict[str, Any]
    copy: Annotated[str, Field(pattern="^[0-9a-f]{32}$")] | None
    """The store's own copy, by its key. None for a dataset of the catalogue."""

    def __post_init__(self) -> None:
        if self.copy is None and self.name not in CATALOGUE:
            raise ValueError("unknown data")

    @classmethod
    def of(cls, data: Dataset) -> "DataNote":
        known = data.name in CATALOGUE and not data.is_own
        preprocessing = data.preprocessing.record() if data.is_own else {}
        return cls(data.name, data.fingerprint, preprocessing, None if known else dataset_key(data))

    @property
    def files(self) -> list[Path]:
        """What the data were read from, for `write_output`. Where the place is unknown, also its name."""
        if self.copy is None:
            source = CATALOGUE[self.name].source
            return [path.absolute() for path in source.paths] if source else []
        paths = source_files(self.preprocessing)
        unplaced = [path for path in paths if not (path.is_absolute() and os.path.exists(path))]  # noqa: PTH110
        return [path for path in paths if path.name] + [Path(path.name or self.name) for path in unplaced]

    def open(self, copy: Path, user: str) -> Dataset:
        """The very rows that `user` was trained on: the catalogue's, or those in the folder `copy`."""
        data = load_dataset(self.name) if self.copy is None else open_dataset(copy)
        if data.fingerprint != self.fingerprint:
            raise InputError(
                f"The dataset {self.name!r} here is not the one that {user} was trained on. "
                "Restore its files, or start afresh."
            )
        return data


@dataclass(frozen=True)
class SavedRun:
    id: str
    created: Moment
    updated: Moment
    data: DataNote
    scored_on: Annotated[str, Field(pattern="^(validation|test)$")]
    planned_epochs: NonNegativeInt
    batches_per_epoch: PositiveInt
    milestones: dict[str, int]
    history: Annotated[list[dict[str, FiniteFloat]], Field(min_length=1)]
    seconds: Amount
    last: Checkpoint
    checkpoints: list[Checkpoint]
    """Earlier whole epochs, in order."""
    snapshots: Annotated[dict[Amount, TensorFile], Field(min_length=1), BeforeValidator(dict)]
    """The file of filters for each epoch that has one, in order."""
    threads: Annotated[int, Field(ge=1, le=1024)] = 1
    """How many trained it. Another number sums in another order, and can end at other weights."""
    origin: str = ""
    """Where the run came from, in words, if it is a branch or a trial."""
    final_scores: dict[str, FiniteFloat] = field(default_factory=dict)
    """A finished run's accuracy on all `validation` and `test` rows, if it was scored."""
    final_recalls: dict[str, Annotated[dict[str, FiniteFloat], Field(min_length=1)]] = field(
        default_factory=dict
    )
    """On the same rows, each class's recall by its name. Released runs have none."""
    sampled_scores: dict[str, SampledScore] = field(default_factory=dict)
    """In place of a final score and its recalls, where only a sample of those rows was scored."""
    history_on_all_rows: bool = False
    """Whether the history is known to be scored on all rows, and not on the monitor's sample."""
    name: Name = ""
    """Lives in a file of its own, so that renaming never races with training."""
    apart: str = ""
    """In a list of runs, the settings that tell it from the others. It is not stored."""

    @model_validator(mode="after")
    def _has_its_epochs(self) -> "SavedRun":
        points = (*self.checkpoints, self.last)
        if any(point.epoch != point.record["step"] / self.batches_per_epoch for point in points):
            raise ValueError("a checkpoint is at another step")
        if min(point["epoch"] for point in self.history) < 0:
            raise ValueError("the history starts before the run")
        return self

    @cached_property
    def _trained_part(self) -> tuple[Settings, list[Event]]:
        record = self.last.record
        return trained_part(
            Settings(**record["initial_settings"]),
            [Event(*event) for event in record["events"]],
            record["step"],
            finished=self.status == "finished",
            failed=bool(self.failure),
            epoch=self.epoch,
        )

    @cached_property
    def settings(self) -> Settings:
        """Those of its last batch."""
        return settings_after(*self._trained_part)

    @property
    def initial_settings(self) -> Settings:
        return self._trained_part[0]

    @property
    def events(self) -> list[Event]:
        """Its mid-run changes, without those that trained no batch."""
        return self._trained_part[1]

    @property
    def attempt(self) -> Attempt:
        changes = [(step / self.batches_per_epoch, made) for step, made in self.events]
        return Attempt(self.initial_settings, changes, self.data.name)

    @property
    def additions(self) -> dict[str, Any]:
        return additions(self.initial_settings, (event.changes for event in self.events))

    def check_epoch(self, epoch: float | None) -> None:
        """Refuse an epoch that the run has not been at. None stands for its last."""
        batches = self.batches_per_epoch  # a run in training is saved, and shown, within an epoch too
        if epoch is not None and not (0 <= epoch <= self.epoch and round(epoch * batches) / batches == epoch):
            raise InputError(f"The epoch must be a whole number from 0 to {int(self.epoch)}, not {epoch:g}.")

    def settings_at(self, epoch: float) -> Settings:
        step = round(epoch * self.batches_per_epoch)
        return settings_after(self.initial_settings, (event for event in self.events if event.step <= step))

    @property
    def epoch(self) -> float:
        return self.last.epoch

    @property
    def failure(self) -> str | None:
        return self.last.record["failure"]

    @property
    def status(self) -> str:
        if self.failure:
            return "diverged"
        return "finished" if self.epoch >= self.planned_epochs else "unfinished"

    @property
    def title(self) -> str:
        kind = f"{METHODS[self.settings.method].title} on {self.data.name}"
        return self.name or (f"{self.apart} · {kind}" if self.apart else kind)

    @property
    def best(self) -> Point | None:
        return best_point(self.history)

    @property
    def latest(self) -> Point | None:
        """The last measured point."""
        return next((point for point in reversed(self.history) if "accuracy" in point), None)

    @property
    def balance_notes(self) -> list[str]:
        """How each class fares in the final scores, the validation rows first."""
        recalls = self.final_recalls | {f"{k} sample": v.recalls for k, v in self.sampled_scores.items()}
        return [balance_note(*part) for part in sorted(recalls.items(), reverse=True)]

    @property
    def files(self) -> set[str]:
        return {self.last.file, *(point.file for point in self.checkpoints), *self.snapshots.values()}

    def to_json(self) -> bytes:
        record = {
            f.name: getattr(self, f.name) for f in fields(self) if f.name not in ("id", "name", "apart")
        }
        record = {"format": FORMAT_VERSION} | record | {"snapshots": list(self.snapshots.items())}
        return json.dumps(record, separators=(",", ":"), default=vars).encode()


def damaged(run_id: str, error: Exception | None = None) -> InputError:
    return unreadable(f"The run {run_id}", error, "No other run is affected: import it again, or delete it.")


def parse_record(content: bytes, run_id: str, name: str = "") -> SavedRun:
    """Checks everything that a list, a chart or a path is later made from."""
    try:
        return read_record(
            SavedRun, content, FORMAT_VERSION, f"The run {run_id}", id=run_id, name=name, apart=""
        )
    except FAULTS as error:
        raise damaged(run_id, error) from error
