"""The lessons as a static site: an index, and for each lesson one page that stands alone."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from rbmcore import work
from rbmcore.data.catalogue import load_dataset
from rbmcore.errors import InputError
from rbmcore.lessons.lesson import Lesson, numbered
from rbmcore.live.frame import Frame
from rbmcore.offline.page import GENERATOR, MOST_BYTES, render
from rbmcore.offline.prose import to_html
from rbmcore.offline.recording import Recorder
from rbmcore.offline.retraining import stops
from rbmcore.stage.lesson_view import LessonView, views_of
from rbmcore.store.outputs import check_output, write_output
from rbmcore.training.declarations import Setting
from rbmcore.training.run import Run
from rbmcore.training.settings import SETTINGS, as_text

INDEX = "index.html"
STOPS = 14


class Control(NamedTuple):
    setting: Setting
    options: list[tuple[str, str]]
    """Each value, and the name of its recording."""


def record(lesson: Lesson, chosen: Mapping[str, Any], most_bytes: int) -> str:
    data = load_dataset(lesson.dataset)
    settings, overrides = lesson.group(data, chosen)
    run = Run(data, settings)
    twins = {label: run.twin_with(changes) for label, changes in overrides.items()}
    runs, shows = [run, *twins.values()], views_of(lesson)
    recorder, views = Recorder(), {title: LessonView(lesson, show) for show, title in shows.items()}
    milestones = [at for one in runs for at in one.milestones.values()]
    for epoch in work.steps(stops(run.trainer.planned_epochs, milestones, STOPS)):
        for one in runs:
            one.train(epoch, measure=False).measure()
        recorder.add_frame(Frame.of(run, {label: Frame.of(twin) for label, twin in twins.items()}), views)
        if run.trainer.done:
            break
    return recorder.recording(most_bytes)


def _take(lesson: Lesson, name: str, value: Any) -> str:
    """Names the recording in which one control has this value. That of the lesson as it is has no name."""
    return "" if value == lesson.settings[name] else f"{name}:{as_text(value)}"


def _recordings(lesson: Lesson) -> dict[str, str]:
    """One for each value of each control, with the other controls at their first values."""
    takes: dict[str, dict[str, Any]] = {"": {}}
    for name, values in lesson.controls.items():
        takes |= {_take(lesson, name, value): {name: value} for value in values}
    return {take: record(lesson, takes[take], MOST_BYTES // len(takes)) for take in work.steps([*takes])}


def _texts(lesson: Lesson) -> tuple[str, str]:
    try:
        return to_html(lesson.text), to_html(lesson.look_for)
    except InputError as error:
        raise InputError(f"In the lesson {lesson.name}.md: {error}") from None


def lesson_page(lesson: Lesson, course: Sequence[Lesson]) -> str:
    text, look_for = _texts(lesson)
    controls = [
        Control(SETTINGS[name], [(as_text(value), _take(lesson, name, value)) for value in values])
        for name, values in lesson.controls.items()
    ]
    return render(
        "lesson.html",
        title=lesson.title,
        lesson=lesson,
        course=numbered(course),
        text=text,
        look_for=look_for,
        controls=controls,
        recordings=_recordings(lesson),
    )


def _prepare(folder: Path, paths: Sequence[Path]) -> None:
    """The user names only the folder, so a page in it is replaced only if it is an earlier export."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"The folder {folder} could not be made: {error.strerror}.") from error
    for path in paths:
        check_output(path)
        if path.exists() and GENERATOR.encode() not in path.read_bytes():
            raise InputError(f"{path} is not an exported page, and would be replaced. Choose another folder.")


def export_course(course: Sequence[Lesson], folder: Path) -> Iterator[Path]:
    """Write the pages, and give each one's path when it is done. Faults are found before any training."""
    paths = [folder / f"{lesson.name}.html" for lesson in course]
    if any(path.name.lower() == INDEX for path in paths):
        raise InputError(f"A lesson named index would replace {INDEX}. Rename its file.")
    for lesson in course:
        _texts(lesson)
    _prepare(folder, [*paths, folder / INDEX])
    for lesson, path in zip(course, paths, strict=True):
        with work.job(f"Recording {lesson.name}"):
            page = lesson_page(lesson, course)
        write_output(path, page.encode())
        yield path
    index = render("index.html", title="RBM Lab: the lessons", course=numbered(course))
    write_output(folder / INDEX, index.encode())
    yield folder / INDEX
