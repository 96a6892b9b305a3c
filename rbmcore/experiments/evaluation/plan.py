"""What an evaluation fits: each method, under each budget of labels, on each split."""

import difflib
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from rbmcore.data.dataset import Dataset
from rbmcore.errors import InputError
from rbmcore.experiments.evaluation.rivals import BALANCED, RIVALS, Rival
from rbmcore.experiments.evaluation.splits import comes_with_test_rows, dealt, repeat_data
from rbmcore.experiments.scores import ACCURACY
from rbmcore.training.class_balance import REMEDY, lopsided_warning, usual_score
from rbmcore.training.devices import pick_device, usable_device
from rbmcore.training.learner import check_size
from rbmcore.training.methods import METHODS
from rbmcore.training.presets import DEFAULT, presets_for, resolve
from rbmcore.training.settings import SETTINGS, Settings, find_setting, settings_of
from rbmcore.training.split import check_range

TITLES = {name: method.title for name, method in METHODS.items()} | {
    name: rival.title for name, rival in RIVALS.items()
}
COMPARED_SCORES = (ACCURACY, BALANCED)
MAX_REPEATS, MAX_BUDGETS = 100, 12
ALL = 0
"""The budget that keeps every label."""
DEALT = {
    "n_labelled": "Give it as a budget of labels (--labels), which holds for every method",
    "validation": "Our methods train on all their labels, and the rivals hold out their own validation rows",
}
"""The settings that the evaluation decides, and what to do instead."""
SHARED = ("n_train", "seed")
"""The settings that hold for every method, the rivals too."""


class Case(NamedTuple):
    """One fit. To the sweeps' machinery it is a trial."""

    method: str
    labels: int
    repeat: int


@dataclass(frozen=True)
class EvaluationPlan:
    methods: tuple[str, ...]
    labels: tuple[int, ...] = (ALL,)
    repeats: int = 5
    seed: int = 0
    n_train: int = 0
    """At most this many training rows, with or without a label; 0 is all."""
    score: str = ""
    """What the rivals are tuned by, and what the differences are in. If it is empty, `for_data` chooses."""
    preset: str = DEFAULT
    changes: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By method, the settings that differ from the preset."""
    rules_of_format_1: bool = False
    """An evaluation that was stored in format 1 goes on as it began. It pools any test rows with the rest,
    only the SVM and logistic regression weigh their classes, and `full_supervised_step` is off."""

    def __post_init__(self) -> None:
        _check_methods(self.methods)
        if not 1 <= self.repeats <= MAX_REPEATS:
            raise InputError(f"An evaluation has from 1 to {MAX_REPEATS} repeats, not {self.repeats}.")
        if not 1 <= len(self.labels) == len(set(self.labels)) <= MAX_BUDGETS:
            raise InputError(f"An evaluation has from 1 to {MAX_BUDGETS} different budgets of labels.")
        if self.score and self.score not in COMPARED_SCORES:
            raise InputError(f"The score must be {' or '.join(COMPARED_SCORES)}, not {self.score!r:.60}.")
        Settings(seed=self.seed, n_train=self.n_train)
        for method, changes in self.changes.items():
            Settings(method).changed(changes)

    @classmethod
    def of(
        cls, methods: str, labels: str = "", assignments: Iterable[str] = (), **options: Any
    ) -> "EvaluationPlan":
        """From text, such as "hybrid,svm", "100,all" and `["epochs=20", "hybrid.alpha=3"]`."""
        names = tuple(methods.lower().replace(",", " ").split())
        _check_methods(names)
        shared, changes = _parse_changes([name for name in names if name in METHODS], assignments)
        return cls(names, _parse_labels(labels), changes=changes, **shared | options)

    def for_data(self, data: Dataset) -> "EvaluationPlan":
        """The plan with the score that suits the data, unless it names one."""
        return replace(self, score=self.score or usual_score(data))

    @property
    def ours(self) -> list[str]:
        return [method for method in self.methods if method in METHODS]

    @property
    def rivals(self) -> list[str]:
        return [method for method in self.methods if method in RIVALS]

    @property
    def n_trials(self) -> int:
        return len(self.methods) * len(self.labels) * self.repeats

    @property
    def size(self) -> str:
        return f"{self.n_trials:,} fit{'s' * (self.n_trials > 1)}"

    def cases(self) -> list[Case]:
        """Split by split, so that what is finished can be paired."""
        return [
            Case(method, labels, repeat)
            for repeat in range(self.repeats)
            for labels in self.labels
            for method in self.methods
        ]

    def seed_of(self, repeat: int) -> int:
        return (self.seed + repeat) % 2**32

    def rows(self, data: Dataset, labels: int, repeat: int = 0) -> Dataset:
        return repeat_data(data, self.seed_of(repeat), labels, self.n_train, self.keeps_test_rows(data))

    def keeps_test_rows(self, data: Dataset) -> bool:
        return comes_with_test_rows(data) and not self.rules_of_format_1

    def weighs_classes(self, method: str) -> bool:
        """Under balanced accuracy, every method that can treat the classes equally does so."""
        if self.score != BALANCED:
            return False
        if self.rules_of_format_1:
            return method in ("svm", "logistic")
        return method in RIVALS or REMEDY in settings_of(method)

    def rival(self, method: str) -> Rival:
        return RIVALS[method].weighing_classes() if self.weighs_classes(method) else RIVALS[method]

    def uses_cuda(self, method: str) -> bool:
        """Whether its fits would take a CUDA device, if there is one."""
        is_able = method in METHODS and "device" in settings_of(method)
        return is_able and self.changes.get(method, {}).get("device") != "cpu"

    def preset_of(self, data: Dataset, method: str) -> str:
        return self.preset if self.preset in presets_for(data, method) else DEFAULT

    def settings(self, rows: Dataset, method: str, repeat: int = 0) -> Settings:
        """For one of our methods. It trains on all of a split's `rows`, whatever its preset says."""
        fixed = {"n_train": 0, "n_labelled": 0, "validation": 0, "seed": self.seed_of(repeat)}
        changes: dict[str, Any] = {REMEDY: True} if self.weighs_classes(method) else {}
        changes |= self.changes.get(method, {})
        if self.rules_of_format_1 and "full_supervised_step" in settings_of(method):
            changes["full_supervised_step"] = False
        if self.rules_of_format_1 and "whiten" in settings_of(method):
            changes["whiten"] = 0
        if "device" in changes:
            changes["device"] = usable_device(changes["device"])
        return resolve(rows, method, self.preset_of(rows, method), **changes | fixed)

    def check(self, data: Dataset) -> None:
        """Refuse now what would stop every fit of a method or a budget."""
        train, _, test = dealt(data, self.seed, n_train=self.n_train, same_test=self.keeps_test_rows(data))
        if not len(test):
            units = "rows" if data.groups is None else "groups of copies or of one id"
            raise InputError(f"{data.name} has too few {units} to hold any out for testing. Add more.")
        for word, count in (("training rows", self.n_train), *(("labels", each) for each in self.labels)):
            if count and count < data.n_classes:
                raise InputError(
                    f"{count} {word} are too few: each of the {data.n_classes} classes needs one."
                )
        if max(self.labels) > len(train):
            raise InputError(
                f"A split has {len(train):,} training rows, too few for {max(self.labels):,} labels. "
                'Ask for fewer labels, or for "all".'
            )
        offered = dict.fromkeys([DEFAULT, *(name for ours in self.ours for name in presets_for(data, ours))])
        if self.preset not in offered:
            raise InputError(
                f"None of these methods has a preset {self.preset!r:.60} on {data.name}. "
                f"Try {', '.join(offered)}."
            )
        rows = self.rows(data, self.labels[0])
        for method in self.ours:
            check_size(settings := self.settings(rows, method), data.n_features, data.n_classes)
            check_range(rows.x_train, settings)
            if self.changes.get(method, {}).get("device") == "cuda":
                pick_device(Settings(method, device="cuda"))

    def warnings(self, data: Dataset, *, as_flags: bool = False) -> list[str]:
        """Whatever would make the results mislead."""
        found = []
        if self.score == ACCURACY and (lopsided := lopsided_warning(data, Settings())):
            control = f"--score {BALANCED}" if as_flags else '"Compare by"'
            found.append(f"{lopsided} {control} tunes the rivals by it, and takes the differences in it.")
        rows = self.rows(data, self.labels[0])
        for method in self.ours:
            if advice := METHODS[method].learner.advice(self.settings(rows, method)):
                found.append(f"{TITLES[method]}: {advice}")
        if len(np.unique(rows.y_test)) < data.n_classes:
            found.append("Some classes are too small to have test rows, so no score says anything of them.")
        return found

    def record(self) -> dict[str, Any]:
        return asdict(self)


def _check_methods(names: tuple[str, ...]) -> None:
    if not names:
        raise InputError("Name the methods to evaluate, such as hybrid,svm.")
    for name in names:
        if name not in TITLES:
            close = "".join(f"Did you mean {each}? " for each in difflib.get_close_matches(name, TITLES, n=1))
            raise InputError(f"There is no method {name!r:.60}. {close}Choose from {', '.join(TITLES)}.")
        if names.count(name) > 1:
            raise InputError(f"The method {name} is named twice. Name each once.")


def _parse_labels(text: str) -> tuple[int, ...]:
    """Rising, with all labels last."""
    budgets = set()
    for word in text.lower().replace(",", " ").split() or ["all"]:
        if word != "all" and not (word.isdecimal() and len(word) < 9 and int(word)):
            raise InputError(
                f'A budget of labels is a whole number above 0 or "all", not {word!r:.60}. '
                "Write such as 100,1000,all."
            )
        budgets.add(ALL if word == "all" else int(word))
    return tuple(sorted(budgets, key=lambda labels: (labels == ALL, labels)))


def _parse_changes(
    ours: list[str], assignments: Iterable[str]
) -> tuple[dict[str, Any], dict[str, dict[str, Any]]]:
    """The values that all share, and each method's. A plain name is for every method that has the setting."""
    shared: dict[str, Any] = {}
    changes: dict[str, dict[str, Any]] = {}
    for assignment in sorted(assignments, key=lambda each: "." in each.partition("=")[0]):
        key, equals, text = assignment.partition("=")
        method, _, name = key.strip().rpartition(".")
        if not equals:
            raise InputError(f"A change is KEY=VALUE or METHOD.KEY=VALUE, not {assignment!r:.60}.")
        if name in DEALT:
            raise InputError(f"{name} cannot be set in an evaluation. {DEALT[name]}.")
        if name in SHARED:
            if method:
                raise InputError(f"{name} is the same for every method. Give it as {name}={text:.20}.")
            shared[name] = SETTINGS[name].parse(text)
            continue
        if not (named := [each for each in ours if method in ("", each)]):
            raise InputError(
                f"{key!r:.60} is for none of our methods in this evaluation. The rivals' settings are tuned."
            )
        for each in [each for each in named if name in settings_of(each)] or named:
            changes.setdefault(each, {})[name] = find_setting(name, each).parse(text)
    return shared, changes
