"""Lessons: Markdown files that begin with a TOML block between `+++` lines. See docs/lessons.md."""

import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from rbmcore.data.catalogue import find_entry
from rbmcore.data.dataset import Dataset
from rbmcore.errors import InputError
from rbmcore.lessons.claims import MEASURES, START, Claim, Verdict, judge
from rbmcore.live.frame import Frame
from rbmcore.live.samples import ChainSamples
from rbmcore.paths import asset, home_dir
from rbmcore.training.declarations import DATA, Setting
from rbmcore.training.group import Twins
from rbmcore.training.presets import method_defaults
from rbmcore.training.settings import SETTINGS, Settings, find_setting, methods_using, settings_of

LOOK_FOR = "## What to look for"
MAX_RUNS = 4

PANELS = (
    *("filters", "reconstructions", "parts", "swap", "graphs", "samples", "map", "machine"),
    *("accuracy", "irrelevant", "error", "norms", "likelihood"),
)
_FIELDS = {
    "title": str,
    "question": str,
    "dataset": str,
    "panels": list,
    "settings": dict,
    "controls": dict,
    "runs": dict,
    "claims": list,
}


class RunRecipe(NamedTuple):
    """One of a lesson's runs. Its own settings win over the shared ones and over the controls."""

    label: str
    method: str
    settings: dict[str, Any]


@dataclass(frozen=True)
class Lesson:
    name: str
    title: str
    question: str
    text: str
    look_for: str
    dataset: str
    settings: dict[str, Any]
    controls: dict[str, list[Any]]
    """The values on offer for each control. It starts at its value in `settings`."""
    runs: dict[str, RunRecipe]
    panels: tuple[str, ...]
    claims: tuple[Claim, ...]

    def settings_for(self, data: Dataset, chosen: Mapping[str, Any]) -> dict[str, Settings]:
        """Each run's settings, by its name, with `chosen` laid over the shared ones."""
        shared, found = {"visible": data.visible} | self.settings | dict(chosen), {}
        for name, recipe in self.runs.items():  # no preset, so that a better one cannot spoil a lesson
            used = {key: shared[key] for key in shared.keys() & settings_of(recipe.method).keys()}
            found[name] = method_defaults(recipe.method).changed(used | recipe.settings)
        return found

    def group(self, data: Dataset, chosen: Mapping[str, Any]) -> tuple[Settings, Twins]:
        """The first run's settings, and how each of the others differs from them, by its label."""
        (_, first), *others = self.settings_for(data, chosen).items()
        return first, {
            self.runs[name].label: {
                key: value for key, value in vars(other).items() if value != getattr(first, key)
            }
            for name, other in others
        }

    def checked(self, name: str, text: str) -> Any:
        """A setting's value as a link gives it."""
        return _setting(name, self.runs).parse(text)

    def judge(self, frames: Sequence[Frame], samples: Sequence[ChainSamples | None] = ()) -> list[Verdict]:
        """The verdicts on the runs' last frames. Any `samples` that a claim needs are drawn, if not given."""
        return judge(self.claims, dict(zip(self.runs, frames, strict=True)), samples)


def _recipe(name: str, table: Any) -> RunRecipe:
    if not isinstance(table, dict) or not isinstance(table.get("method"), str):
        raise InputError(f'[runs.{name}] needs a line such as method = "rbm".')
    own = {key: value for key, value in table.items() if key not in ("label", "method")}
    method_defaults(table["method"]).changed(own)
    dealing = {name for name, row in SETTINGS.items() if row.group == DATA} - {
        "use_unlabelled",
        "unlabelled_after",
    }
    if shared := [key for key in own if key in ("epochs", "batch_size", *dealing)]:
        raise InputError(f"The runs train in step on the same rows, so {shared[0]} belongs in [settings].")
    return RunRecipe(str(table.get("label", name)), table["method"], own)


def _claim(table: Any, runs: Mapping[str, RunRecipe]) -> Claim:
    if not isinstance(table, dict) or not {"says", "higher", "lower"} <= table.keys():
        raise InputError("Each of the [[claims]] needs says, higher and lower.")
    sides = []
    for side in (table["higher"], table["lower"]):
        run, _, measure = str(side).partition(".")
        if run not in (*runs, START) or measure not in MEASURES:
            raise InputError(
                f"A claim compares {side!r:.60}. Write RUN.MEASURE, with one of {', '.join([*runs, START])} "
                f"and one of {', '.join(MEASURES)}."
            )
        sides.append((run, measure))
    if not isinstance(by := table.get("by", 0), int | float):
        raise InputError("A claim's by must be a number.")
    return Claim(str(table["says"]), sides[0], sides[1], by)


def _setting(name: str, runs: Mapping[str, RunRecipe]) -> Setting:
    methods = [recipe.method for recipe in runs.values()]
    users = [method for method in methods if name in SETTINGS and method in methods_using(name)]
    return find_setting(name, (users or methods)[0])


def parse_lesson(name: str, source: str) -> Lesson:
    before, *blocks = f"\n{source}\n".replace("\r\n", "\n").split("\n+++\n", 2)
    if before.strip() or len(blocks) != 2:
        raise InputError("A lesson must begin with its settings, between two lines of +++.")
    head: dict[str, Any] = {"settings": {}, "controls": {}, "claims": []}
    try:
        head |= tomllib.loads("\n" + blocks[0])
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"Its settings are not valid TOML: {error}.") from None
    if unknown := sorted(head.keys() - _FIELDS.keys()):
        raise InputError(f"A lesson has no {unknown[0]!r:.60}. It has {', '.join(_FIELDS)}.")
    for field, kind in _FIELDS.items():
        if not isinstance(head.get(field), kind):
            wanted = {str: "text in quotes", list: "a list", dict: "a table"}[kind]
            raise InputError(f"A lesson needs {field}, as {wanted}.")
    find_entry(head["dataset"])
    runs = {run: _recipe(run, table) for run, table in head["runs"].items()}
    if not 1 <= len({recipe.label for recipe in runs.values()}) == len(runs) <= MAX_RUNS or START in runs:
        raise InputError(f"A lesson has 1 to {MAX_RUNS} runs, with different labels and none named {START}.")
    if not head["panels"] or any(panel not in PANELS for panel in head["panels"]):
        raise InputError(f"Choose the panels from {', '.join(PANELS)}.")
    settings = {key: _setting(key, runs).check(value) for key, value in head["settings"].items()}
    controls = {}
    for key, values in head["controls"].items():
        if key not in settings or not isinstance(values, list):
            raise InputError(
                f"The control {key:.60} needs a list of values, and a first value in [settings]."
            )
        controls[key] = sorted({settings[key], *(_setting(key, runs).check(value) for value in values)})
        if len(controls[key]) < 2:
            raise InputError(f"The control {key} needs two values or more.")
    text, _, look_for = blocks[1].partition(LOOK_FOR)
    return Lesson(
        name=name,
        title=head["title"],
        question=head["question"],
        text=text.strip(),
        look_for=look_for.strip(),
        dataset=head["dataset"],
        settings=settings,
        controls=controls,
        runs=runs,
        panels=tuple(dict.fromkeys(head["panels"])),
        claims=tuple(_claim(table, runs) for table in head["claims"]),
    )


def read_lesson(path: Path) -> Lesson:
    try:
        return parse_lesson(path.stem, path.read_text("utf-8-sig"))
    except (OSError, UnicodeDecodeError):
        raise InputError(f"The lesson {path.name} cannot be read. Save it as UTF-8 text.") from None
    except InputError as error:
        raise InputError(f"In the lesson {path.name}: {error}") from None


def numbered(course: Iterable[Lesson]) -> list[tuple[int, Lesson]]:
    """Each lesson with the number that begins its file's name or, if that is taken or missing, the next."""
    found: list[tuple[int, Lesson]] = []
    for lesson in course:
        own = lesson.name.partition("-")[0]
        following = found[-1][0] + 1 if found else 0
        found.append((max(int(own), following) if own.isdecimal() else following or 1, lesson))
    return found


def find_lessons() -> tuple[dict[str, Lesson], list[str]]:
    """The lessons in the order of their file names, and what is wrong with each file that is left out.

    A file in the user's own `lessons` folder replaces a bundled one of the same name.
    """
    folders = (asset("lessons"), home_dir() / "lessons")
    paths = {path.stem: path for folder in folders for path in folder.glob("[!.]*.md")}
    lessons, faults = {}, []
    for name in sorted(paths, key=lambda name: (name.partition("-")[0].zfill(9), name)):  # 9 before 10
        try:
            lessons[name] = read_lesson(paths[name])
        except InputError as error:
            faults.append(str(error))
    return lessons, faults
