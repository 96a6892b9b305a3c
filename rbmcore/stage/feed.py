"""Makes the scenes of one live run for one stage, each when the browser is ready for it."""

import hashlib
import math
from typing import NamedTuple, Protocol

from pydantic import BaseModel

from rbmcore.live.frame import Frame
from rbmcore.live.runner import LiveRun
from rbmcore.stage.answers import answer_to
from rbmcore.stage.carryover import Carryover
from rbmcore.stage.progress import activity
from rbmcore.stage.scene import Layout, Scene, Status


class View(Protocol):
    """Decides what is shown of a run. Equal views must show the same, as layouts are cached by view."""

    def status(self, frame: Frame, carryover: Carryover) -> Status: ...

    def layout(self, now: Frame, pictured: Frame, carryover: Carryover) -> Layout:
        """Lay out the curves of `now` and the pictures of `pictured`, which may be an earlier epoch."""


class Wanted(BaseModel, frozen=True, allow_inf_nan=False):
    """The epoch that the visitor has rewound to, and what they point at."""

    epoch: float | None = None
    unit: int | None = None
    row: int | None = None


class Showing(NamedTuple):
    """What a page has put on its stage."""

    live: LiveRun
    view: View
    run: str
    """The name by which the page knows the run."""
    can_branch: bool = False


def controls_state(live: LiveRun) -> str:
    """A digest that changes whenever a page's buttons, sliders or alerts for this run need redrawing."""
    frame = live.frame
    is_past_dip = math.ceil(frame.epoch) >= live.settings.dip
    failures = [one.failure for one in (frame, *frame.twins.values()) if one.failure]
    facts = (live.playing, live.untouched, live.settings, live.twins, live.speed, live.problem, live.unsaved)
    finished = (frame.done, frame.done and live.busy, frame.sampled)
    return hashlib.sha256(repr((facts, finished, is_past_dip, failures)).encode()).hexdigest()[:12]


class Feed:
    """Makes one stage's scenes. It caches the layout, so pointing at a still picture does not redraw it."""

    def __init__(self) -> None:
        self._live: LiveRun | None = None
        self._carryover = Carryover()

    @staticmethod
    def moment(showing: Showing, wanted: Wanted) -> object:
        """A cheap value that changes whenever the scene would. It tells when a new scene is needed."""
        live, frame = showing.live, showing.live.frame
        return (
            showing,
            wanted,
            frame,
            activity(live, frame),
            live.busy,
            live.playing,
            live.speed,
            live.unsaved,
        )

    def scene(self, showing: Showing, wanted: Wanted) -> Scene:
        live, view = showing.live, showing.view
        if live is not self._live:
            self._live, self._carryover = live, Carryover()
        carryover, state, is_busy, now = self._carryover, controls_state(live), live.busy, live.frame
        live.ask_for_frame()
        carryover.at_rest = now.done or not now.epoch or not is_busy
        status = view.status(now, carryover)._replace(activity=activity(live, now))
        if progress := live.progress:
            status = status._replace(share=progress.share)
        pictured = now
        if (epoch := wanted.epoch) is not None:
            moment = epoch, tuple(now.twins), carryover.at_rest
            pictured = carryover.kept("rewound", moment, lambda: live.rewound(epoch))
            carryover.at_rest = True
        moment_drawn = view, now, pictured, carryover.at_rest
        layout = carryover.kept("layout", moment_drawn, lambda: view.layout(now, pictured, carryover))
        answer = answer_to(pictured, wanted.unit, wanted.row, carryover)
        rewound = pictured.epoch if pictured.epoch < now.epoch else None
        return Scene(layout, status, answer, rewound, showing.run, showing.can_branch, state)
