"""What a reproduction consists of: the runs to make, and the tables and figures that show them."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from rbmcore.training.run import Run
    from rbmcore.training.split import Split


@dataclass(frozen=True)
class Job:
    """One configuration, trained once a seed. `rbmcore train` with the same words gives the same run."""

    key: str
    """Unique within its experiment, and fit for a file name."""
    dataset: str
    method: str
    preset: str = "paper"
    overrides: Mapping[str, Any] = field(default_factory=dict)
    seeds: tuple[int, ...] = (0,)
    quick: Mapping[str, Any] | None = None
    """Further overrides for quick mode, which runs the first seed only. None leaves the job out of it."""
    measure: Callable[["Run"], Mapping[str, Any]] | None = None
    """What to record from the finished run besides `test_accuracy`: JSON values, or arrays of filters."""
    rival: Callable[["Split"], Mapping[str, Any]] | None = None
    """Fits and scores a model that is not one of our methods, on the rows that `method` would get."""

    def command(self, seed: int) -> str:
        if self.rival:
            return f"rbmcore reproduce --only {self.key} --seed {seed}"
        changes = "".join(f" --set {name}={str(value).lower()}" for name, value in self.overrides.items())
        chosen = f"--dataset {self.dataset} --method {self.method} --preset {self.preset}"
        return f"rbmcore train {chosen}{changes} --seed {seed}"


@dataclass(frozen=True)
class Cell:
    """One of our figures beside the paper's. With no job it is a citation."""

    row: str
    column: str
    job: str | None = None
    value: str = "test_accuracy"
    """The name of a recorded number."""
    unit: Literal["accuracy", "error", "count", "number"] = "accuracy"
    """An accuracy and an error both show a recorded accuracy (0 to 1), in percent."""
    published: float | None = None
    """As the paper prints it: percent for an accuracy or an error."""


@dataclass(frozen=True)
class ResultsTable:
    """Rows and columns come in the order of their first cell."""

    title: str
    about: str
    cells: tuple[Cell, ...]


@dataclass(frozen=True)
class FiltersFigure:
    """A mosaic of a recorded array (units, features), from the job's first seed."""

    title: str
    about: str
    job: str
    value: str
    relevant: bool = True
    image_shape: tuple[int, ...] = (28, 28)


@dataclass(frozen=True)
class FigureLine:
    label: str
    job: str
    value: str
    """The name of a recorded list of [epoch, number] pairs."""
    relevant: bool = True
    control: bool = False
    """Drawn dashed."""


@dataclass(frozen=True)
class CurvesFigure:
    title: str
    about: str
    axis: str
    lines: tuple[FigureLine, ...]


@dataclass(frozen=True)
class PaperClaim:
    """A statement of the paper, judged from the recorded runs: that one cell is better than another."""

    text: str
    pairs: tuple[tuple[Cell, Cell], ...]
    """(said to be better, said to be worse). A higher accuracy is better; any other unit is better lower."""


@dataclass(frozen=True)
class Experiment:
    name: str
    title: str
    paper: Literal["Xie", "Luo"]
    jobs: tuple[Job, ...]
    tables: tuple[ResultsTable, ...]
    figures: tuple[FiltersFigure | CurvesFigure, ...] = ()
    claims: tuple[PaperClaim, ...] = ()
    notes: tuple[str, ...] = ()
    """What a reader should know before comparing, a sentence or two each."""

    def job(self, key: str) -> Job:
        return next(job for job in self.jobs if job.key == key)

    def chosen_jobs(self, patterns: Collection[str] = (), quick: bool = False) -> list[Job]:
        jobs = [job for job in self.jobs if job.quick is not None or not quick]
        return [job for job in jobs if not patterns or any(fnmatchcase(job.key, text) for text in patterns)]
