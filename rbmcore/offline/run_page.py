"""The page of one run: the lab's views over its recording, and for a hybrid of images a square to draw on."""

from collections.abc import Iterable

from rbmcore import work
from rbmcore.live.frame import Frame
from rbmcore.offline import own_data
from rbmcore.offline.page import MOST_BYTES, Page, Table, render
from rbmcore.offline.recording import Recorder, embedded
from rbmcore.offline.retraining import SavedPast, frames_of_run, is_retrained, saved_stops
from rbmcore.offline.sketchpad import can_draw, sketchpad
from rbmcore.stage.feed import View
from rbmcore.stage.lab_view import FILTERS, LabView, views_of
from rbmcore.store import RunStore, SavedRun
from rbmcore.training.methods import METHODS
from rbmcore.training.run import Run
from rbmcore.training.settings import SETTINGS, Settings, as_text
from rbmcore.viz.units import PICTURE_TITLES, WEIGHTS


def pictures_from(show: str) -> dict[str, str]:
    """The titles of the two pictures of a unit, beginning with the one to open on."""
    return {show: PICTURE_TITLES[show]} | PICTURE_TITLES


def _lab_views(frame: Frame, show: str) -> dict[str, View]:
    units: dict[str, View] = {title: LabView(show=name) for name, title in pictures_from(show).items()}
    return units | {title: LabView(name) for name, title in views_of(frame, False).items() if name != FILTERS}


def _page(name: str, settings: Settings, frames: Iterable[Frame], show: str, with_rows: bool) -> Page:
    recorder, is_whole = Recorder(), True
    for frame in frames:
        shared: Frame | None = frame
        if with_rows or not own_data.is_own(frame.data):
            recorder.add_frame(frame, _lab_views(frame, show))
        else:
            shared = own_data.shareable(frame)
            is_whole &= shared is not None
            view = own_data.WeightsView(with_weights=shared is not None)
            recorder.add_frame(shared or frame, {PICTURE_TITLES[WEIGHTS]: view}, with_rows=False)
    drawing = embedded(sketchpad(frame)) if shared and can_draw(frame) else ""
    recording = recorder.recording(MOST_BYTES - len(drawing))
    contents = own_data.contents(own_data.is_own(frame.data), with_rows, is_whole)
    used = [(SETTINGS[key].title, as_text(value)) for key, value in settings.used().items()]
    kind = f"{METHODS[settings.method].title} on {frame.data.name}"
    html = render(
        "run.html",
        title=name or kind,
        about=f"{kind}. " * bool(name) + f"Trained on {frame.trained_on}.",
        recording=recording,
        drawing=drawing,
        tables=[Table("Settings at the start", ("Setting", "Value"), used)],
        contents=contents,
    )
    return Page(html, contents)


def saved_run_page(store: RunStore, saved: SavedRun, show: str = WEIGHTS, with_rows: bool = False) -> Page:
    """`with_rows` matters for the user's own data alone."""
    past = SavedPast(store, saved.id, is_retrained([saved]))
    frames = map(past.frame_at, work.steps(saved_stops([saved])))
    return _page(saved.name, saved.initial_settings, frames, show, with_rows)


def run_page(run: Run, show: str = WEIGHTS, with_rows: bool = False) -> Page:
    """The same for a run in memory."""
    return _page("", run.trainer.initial_settings, frames_of_run(run), show, with_rows)
