"""The pictures and figures of a live run. They draw a frame, and hold no widgets."""

import math
from collections.abc import Callable, Sequence
from html import escape
from itertools import count
from typing import Any, Literal, TypeVar

import streamlit as st

from rbmcore.live.frame import Frame
from rbmcore.live.runner import LiveRun
from rbmcore.ui.markup import Markup, heading_html, picture_html
from rbmcore.ui.presenting import enlarged
from rbmcore.ui.text import guarded, plain
from rbmcore.viz.charts import Chart
from rbmcore.viz.filters import Panel
from rbmcore.viz.mosaic import Mosaic
from rbmcore.viz.scores import final_scores, live_scores, small_print

TICK_SECONDS = 0.5
QUEUED_TICK_SECONDS = 2.0
CHART_HEIGHT = 280

Drawing = TypeVar("Drawing")


def drawn(frame: Frame, draw: Callable[..., Drawing], *arguments: Any) -> Drawing:
    """`draw(frame, *arguments)`, worked out once for each frame."""
    if (key := (draw, arguments)) not in frame.drawn:
        frame.drawn[key] = draw(frame, *arguments)
    return frame.drawn[key]


def side_by_side(cells: Sequence[str]) -> None:
    """Pieces of HTML in a row that wraps."""
    st.html(Markup(f'<div class="panels">{"".join(cells)}</div>'))


def row(items: Sequence[Panel], height: str = "var(--panel-height)", linked: bool = False) -> None:
    """Mosaics side by side. For `linked`, see `picture_html`."""

    def cell(title: str, hint: str, colour: str, mosaic: Mosaic | None) -> str:
        letters = max(map(len, mosaic.row_labels), default=0) if mosaic else 0
        drawing = picture_html(mosaic, f"{title}. {hint}", height, linked) if mosaic else ""
        return f'<div style="--letters:{letters}">{heading_html(title, hint, colour)}{drawing}</div>'

    side_by_side([cell(*item) for item in items])


def chart(item: Chart, key: str, height: int | Literal["stretch"] = CHART_HEIGHT) -> None:
    """A chart under its heading. With "stretch" the two fill the height that their container has left."""
    with st.container(gap=None, height="stretch" if height == "stretch" else "content"):
        st.html(heading_html(item.title, item.hint))
        st.echarts_chart(enlarged(item.option), height=height, key=key, alt=f"{item.title}. {item.hint}")


def note_html(*lines: str) -> str:
    spans = "".join(f'<span title="{escape(line)}">{escape(line)}</span>' for line in lines if line)
    return f'<div class="note">{spans}</div>'


def note(*lines: str) -> None:
    """Small print at the right end of a row of controls. It gives way to them."""
    st.html(note_html(*lines))


def _activity(live: LiveRun, frame: Frame) -> str:
    if frame.failure or live.problem:
        return "Stopped"
    if progress := live.progress:
        return str(progress)
    if live.busy and live.place:
        return f"The server is busy: number {live.place} in the queue"
    if live.busy and any(twin.epoch < frame.epoch - 1 and not twin.done for twin in frame.twins.values()):
        return "The twin is catching up"
    if frame.done:
        return "Scoring" if live.busy and not frame.final else "Finished"
    if not live.playing and frame.epoch and (live.busy or frame is not live.frame):
        return "Pausing"
    if not live.playing:
        return "Paused" if frame.epoch else "Ready: press Play"
    if (left := live.seconds_left) is None:
        return "Training"
    return f"Training, about {f'{left / 60:.0f} min' if left > 90 else f'{max(left, 1):.0f} s'} left"


def figure(
    label: str, value: float | None, kind: str = "", text: Callable[[float], str] | None = None
) -> str:
    """A score under its label: in percent, unless `text` writes it otherwise."""
    shown = "–" if value is None else text(value) if text else f"{100 * value:.1f} %"
    return f'<div class="{kind}"><small>{escape(label)}</small><b>{shown}</b></div>'


def status(live: LiveRun, frame: Frame) -> None:
    """Progress and scores in one line, and below it whatever has gone wrong."""
    figures = [figure(*score) for score in live_scores(frame)]
    figures += [figure(*score, "" if place else "apart") for place, score in enumerate(final_scores(frame))]
    epoch = f"{frame.epoch:.0f}" if frame.epoch.is_integer() else f"{math.floor(10 * frame.epoch) / 10:.1f}"
    share = progress.share if (progress := live.progress) else min(frame.epoch / frame.planned_epochs, 1)
    st.html(
        f'<div class="status"><div class="progress"><b>Epoch {epoch} of {frame.planned_epochs}</b>'
        f'<span>{_activity(live, frame)}</span><div class="bar">'
        f'<div style="width:{share:.1%}"></div></div></div>'
        f"{''.join(figures)}</div>{note_html(*small_print(frame))}"
    )


def alerts(live: LiveRun) -> None:
    frame = live.frame
    if frame.failure:
        message = f"Stopped at the last good state, epoch {frame.epoch:g}. {frame.failure} Then press Play."
        st.error(plain(message), icon=":material/error:")
    if live.problem:
        st.error(plain(live.problem), icon=":material/error:")
    for label, twin in frame.twins.items():
        if twin.failure and not frame.failure:
            st.warning(plain(f"The {label} stopped at epoch {twin.epoch:g}. {twin.failure}"))
    if live.unsaved:
        st.warning(plain(live.unsaved), icon=":material/save:")


ViewState = tuple[float | None, bool, str | None]


def view_state(live: LiveRun) -> ViewState:
    """The seconds between ticks, and what the buttons and alerts depend on."""
    pace = None if not live.busy else QUEUED_TICK_SECONDS if live.place else TICK_SECONDS
    return pace, live.playing, live.unsaved


def watch(live: LiveRun, draw: Callable[[Frame], None], before: ViewState | None = None) -> None:
    """Call `draw` now, and again a few times a second for as long as the run is busy.

    `before` is the view state before the page drew its buttons: when it changes, the page reruns.
    Keep widgets out of `draw`: clicks inside a busy fragment get lost.
    """
    before, ticks = before or view_state(live), count()

    @st.fragment(run_every=before[0])
    def tick() -> None:
        changed = (
            view_state(live) != before
        )  # asked first, so that the frame drawn is no older than the answer
        with guarded():
            draw(live.frame)
        if next(ticks) and changed:  # the buttons and the tick itself belong to the whole page
            st.rerun()

    tick()
