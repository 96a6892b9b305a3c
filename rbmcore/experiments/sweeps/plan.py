"""What a sweep will try, and how it scores each trial."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from rbmcore.data.dataset import Dataset, Labels
from rbmcore.data.splits import equal_parts, split_by_class
from rbmcore.errors import InputError
from rbmcore.experiments.scores import ACCURACY, SCORES, SweepScore, scores_for
from rbmcore.experiments.sweeps.axes import Axis, parse_axis
from rbmcore.training.additions import additions
from rbmcore.training.class_balance import lopsided_warning, usual_score
from rbmcore.training.learner import Task, check_size
from rbmcore.training.methods import METHODS
from rbmcore.training.settings import SETTINGS, Settings
from rbmcore.training.shared_prefix import shared_prefix
from rbmcore.training.split import check_range, make_task

SEARCHES = ("grid", "tpe")
MAX_TRIALS, MAX_FOLDS, MAX_SEEDS = 10_000, 20, 20
Params = dict[str, Any]


@dataclass(frozen=True)
class Plan:
    """A trial is one choice of values. It is trained once for each fold and seed: its repeats."""

    base: Settings
    axes: tuple[Axis, ...]
    search: str = "grid"
    tpe_trials: int = 40
    folds: int = 1
    """1 scores on the validation split."""
    seeds: int = 1
    prune: bool = True
    """For TPE: stop trials that fall below the median of the earlier ones."""
    score: str = ""
    """A name in `SCORES`. If it is empty, `for_data` chooses when the sweep is created."""
    only: Sequence[str] = ()
    """If given, the grid's only trials, each as its axes' values with commas between."""

    def __post_init__(self) -> None:
        if self.search not in SEARCHES:
            raise InputError(f"The search must be grid or tpe, not {self.search!r:.60}.")
        if not self.axes:
            raise InputError("Nothing is swept. Name a setting and its values, such as lam=0.1,0.5,1.")
        if self.score and self.score not in (offered := scores_for(self.base.method)):
            raise InputError(
                f"{self.base.method} has no score {self.score!r:.60}. Choose from {', '.join(offered)}."
            )
        object.__setattr__(self, "only", tuple(self.only))
        if not self.metric.is_percent and "visible" in self.names:
            raise InputError(
                "Gaussian units give densities and Bernoulli units probabilities, so their likelihoods "
                "cannot be compared. Keep visible fixed, or score by accuracy."
            )
        for word, count, most in (
            ("trials", self.n_trials, MAX_TRIALS),
            ("folds", self.folds, MAX_FOLDS),
            ("seeds", self.seeds, MAX_SEEDS),
        ):
            if not 1 <= count <= most:
                raise InputError(f"A sweep has from 1 to {most} {word}, but this one has {count}.")

    @classmethod
    def of(cls, base: Settings, vary: Mapping[str, str], **options: Any) -> "Plan":
        """From each swept setting's values as text, such as `{"lam": "0.01:10:log"}`.

        Fine-tuning keeps its last epoch, since picking the best would use the rows that score the trial.
        """
        axes = _parse_axes(base, vary)
        if base.used().get("finetune_epochs") or "finetune_epochs" in vary:
            base = base.changed({"finetune_keep": "last"})
        return cls(base, axes, **options)

    def for_data(self, data: Dataset) -> "Plan":
        """The plan with the score that suits the data, unless it names one."""
        return replace(self, score=self.score or usual_score(data))

    @property
    def names(self) -> list[str]:
        return [axis.name for axis in self.axes]

    @property
    def metric(self) -> SweepScore:
        return SCORES[self.score or ACCURACY]

    @property
    def n_trials(self) -> int:
        if self.search == "tpe":
            return self.tpe_trials
        return len(self.only) or math.prod(len(axis.values) for axis in self.axes)

    @property
    def repeats(self) -> int:
        return self.folds * self.seeds

    @property
    def scoring(self) -> str:
        rows = f"{self.folds}-fold cross-validation" if self.folds > 1 else "the validation split"
        return rows + (f" over {self.seeds} seeds" if self.seeds > 1 else "")

    @property
    def additions(self) -> dict[str, Any]:
        """The settings beyond the papers that are on in any trial. A swept one is given by its values."""
        lowest = self.settings({axis.name: axis.values[0] for axis in self.axes})
        found = additions(lowest, ({axis.name: axis.values[-1]} for axis in self.axes))
        return found | {axis.name: axis.text for axis in self.axes if axis.name in found}

    def _point(self, text: str) -> tuple[Any, ...]:
        return tuple(axis.setting.parse(word) for axis, word in zip(self.axes, text.split(","), strict=True))

    def grid(self) -> list[Params]:
        """Every trial: those that share epochs are neighbours, and those that share the fewest come first."""
        rows = [*map(self._point, self.only)] or itertools.product(*(axis.values for axis in self.axes))

        def place(params: Params) -> tuple[list[Any], int]:
            early = [
                value
                for name, value in params.items()
                if name not in METHODS[self.base.method].after_shared_epochs
            ]
            return early, shared_epochs(self.settings(params))

        return sorted((dict(zip(self.names, row, strict=True)) for row in rows), key=place)

    def settings(self, params: Params, repeat: int = 0) -> Settings:
        """With folds, the first repeat is an ordinary run that holds out one fold's share."""
        share = 1 / self.folds if self.folds > 1 else self.base.validation or SETTINGS["validation"].default
        seed = (self.base.seed + repeat // self.folds) % 2**32
        return self.base.changed(params | {"validation": share, "seed": seed})

    def check(self, data: Dataset) -> None:
        """Refuse now what would stop every trial, or the largest."""
        largest = self.settings({axis.name: axis.values[-1] for axis in self.axes})
        check_size(largest, data.n_features, data.n_classes)
        check_range(data.x_train, largest)
        y, units = data.y_train, "training rows"
        if (groups := data.train_groups) is not None:
            y, units = np.unique([y, groups], axis=1)[0], "groups of copies or of one id"
        counts = np.bincount(y, minlength=data.n_classes)
        if self.folds > 1 and counts.min() < self.folds:
            raise InputError(
                f"The class {data.class_names[counts.argmin()]!r:.60} has {counts.min()} {units}, too "
                f"few for {self.folds} folds. Use fewer folds, or the validation split."
            )
        if data.groups is not None and not all(map(len, held_out_folds(data, largest, self.folds))):
            raise InputError(
                f"The training rows form {len(np.unique(data.groups[: len(data.y_train)]))} groups of copies "
                "or of one id, too few to score trials on. Use fewer folds, or add rows from other groups."
            )
        if not len(held_out_folds(data, largest, 1)[0]):
            raise InputError("No rows are left to score trials on. Raise the validation share.")

    def advice(self) -> str | None:
        """A warning about the most extreme trial, such as a dip past the last epoch."""
        extreme = self.settings(
            {axis.name: axis.values[0 if axis.name == "epochs" else -1] for axis in self.axes}
        )
        warning = METHODS[extreme.method].learner.advice(extreme)
        return warning and f"In some trials: {warning}"

    def warnings(self, data: Dataset, *, as_flags: bool = False) -> list[str]:
        """The advice, and whatever about these data would make the scores mislead."""
        found = [self.advice()]
        if self.score == ACCURACY and (lopsided := lopsided_warning(data, self.base, as_flags=as_flags)):
            control = "--score balanced-accuracy" if as_flags else '"Score"'
            found.append(f"{lopsided} {control} changes what ranks the trials.")
        if data.is_own and "n_train" in self.names and "epochs" in self.base.used().keys() - self.names:
            found.append(
                f"Every trial has {self.base.epochs} epochs, so those with fewer rows get fewer updates. "
                "Vary the epochs too, or raise them."
            )
        return [*filter(None, found)]

    def record(self) -> dict[str, Any]:
        values = {name: value for name, value in vars(self).items() if name not in ("base", "axes")}
        values["only"] = [*self.only]
        return values | {"base": vars(self.base), "vary": {axis.name: axis.text for axis in self.axes}}

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Plan":
        options = dict(record)
        base, vary = Settings(**options.pop("base")), options.pop("vary")
        return cls(base, _parse_axes(base, vary), **options)


def _parse_axes(base: Settings, vary: Mapping[str, str]) -> tuple[Axis, ...]:
    return tuple(parse_axis(base.method, name, text) for name, text in vary.items())


def shared_epochs(settings: Settings) -> int:
    """The epochs that a trial has in common with those that differ only from dip on."""
    return shared_prefix(settings)[1] if METHODS[settings.method].after_shared_epochs else 0


def held_out_folds(data: Dataset, settings: Settings, folds: int) -> list[Labels]:
    """Stratified folds that hold out each training row once. Fold 0 is the run's own validation split."""
    rest, first = split_by_class(data.y_train, settings.validation, settings.seed, data.train_groups)
    return [first, *reversed(equal_parts(rest, folds - 1, data.train_groups))] if folds > 1 else [first]


def fold_task(data: Dataset, settings: Settings, fold: int, folds: int) -> Task:
    held = held_out_folds(data, settings, folds)[fold] if fold else None
    return make_task(
        data.x_train, data.y_train, data.n_classes, settings, data.x_unlabelled, held, data.train_groups
    )


class GridPreset(NamedTuple):
    title: str
    methods: tuple[str, ...]
    vary: Callable[[Settings], dict[str, str]]
    folds: int = 5


def _second_half(base: Settings) -> str:
    return f"{base.epochs // 2}:{base.epochs - 1}:1" if base.epochs > 2 else str(base.epochs // 2)


def _one_then(step: int, last: int) -> str:
    return ",".join(map(str, (1, *range(step, last + 1, step))))


GRID_PRESETS = {  # Xie, section VI-A, step 2
    "xie-lam": GridPreset(
        "Xie's five-fold grid: dip × λ",
        ("fda-rbm",),
        lambda base: {"dip": _second_half(base), "lam": _one_then(50, 500)},
    ),
    "xie-k2": GridPreset(
        "Xie's five-fold grid: dip × k₂",
        ("mfa-rbm", "hkmfa-rbm"),
        lambda base: {"dip": _second_half(base), "k2": _one_then(100, 3000)},
    ),
}


def grid_preset(name: str, method: str | None = None) -> GridPreset:
    if name not in GRID_PRESETS:
        raise InputError(f"There is no grid {name!r:.60}. Choose from {', '.join(GRID_PRESETS)}.")
    preset = GRID_PRESETS[name]
    if method is not None and method not in preset.methods:
        raise InputError(f"The grid {name} is for {' and '.join(preset.methods)}, not {method}.")
    return preset
